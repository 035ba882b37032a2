"""Questions in the terminal. Prompts go to stderr, so that stdout holds only results."""

import sys

from imapksvm.errors import UsageError


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def read_key(choices: str) -> str:
    """One of `choices`, without Enter. Ctrl-D counts as Ctrl-C."""
    import click

    while True:
        try:
            key = click.getchar() if is_interactive() else sys.stdin.read(1)
        except EOFError:
            raise KeyboardInterrupt from None
        if not key:
            raise UsageError("The input ended before an answer.", "Run this in a terminal.")
        if key.lower() in set(choices):
            return key.lower()


def confirm(question: str, default: bool) -> bool:
    """The end of the input means no."""
    while True:
        print(f"{question} [{'Y/n' if default else 'y/N'}] ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        answer = line.strip().lower()
        if not line or answer in ("n", "no"):
            return False
        if answer in ("", "y", "yes"):
            return bool(answer) or default
