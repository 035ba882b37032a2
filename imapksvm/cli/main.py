"""The entry point. Only the chosen command's module is imported, so that start-up stays short.

A command module has `add_arguments(parser)` and `run(args) -> exit code`.
"""

import argparse
import atexit
import gc
import importlib
import io
import logging
import os
import sys
from collections.abc import Container, Sequence

from imapksvm import __version__
from imapksvm.errors import ImapksvmError
from imapksvm.text import printable
from imapksvm.threads import use_one_thread

COMMANDS = {
    "demo": "watch the whole loop on a built-in server; needs no account",
    "setup": "add an account and learn from its mailbox",
    "watch": "filter new mail and learn from your moves",
    "status": "show what the filter is doing, and what needs attention",
    "log": "list recent decisions",
    "explain": "show why a message got its verdict",
    "review": "go through doubtful mail, one key a message",
    "undo": "bring moved mail back",
    "allow": "never move a sender's mail, or show the allow list",
    "block": "always move a sender's mail, or show the block list",
    "senders": "show whom the filter trusts or has stopped, and why",
    "sweep": "filter mail that is already in the inbox",
    "report": "write an HTML page on how the filter has done",
    "learn": "teach from files",
    "classify": "give a verdict on files",
    "filter": "add a verdict to one message, from stdin to stdout",
    "retrain": "collect corrections and update the model",
    "doctor": "check everything and name the remedies",
    "service": "run in the background from login",
    "thunderbird": "install or remove the Thunderbird companion",
    "remove": "remove an account and erase its data",
    "backup": "save the settings and all that was learned in one file",
    "restore": "bring a backup back, on this machine or another",
    "evaluate": "replay a labelled corpus and report the errors",
    "completion": "print a shell completion script",
}


def build_parser(detailed: Container[str] = COMMANDS) -> argparse.ArgumentParser:
    """The parser, with the arguments of the `detailed` commands."""
    parser = argparse.ArgumentParser(
        prog="imapksvm", description="A personal spam filter for any IMAP mailbox."
    )
    config_help = "the config file (default: $IMAPKSVM_CONFIG, or the platform's config folder)"
    parser.add_argument("--config", metavar="FILE", help=config_help)
    parser.add_argument("--version", action="version", version=f"imapksvm {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        is_detailed = name in detailed
        command = commands.add_parser(name, help=summary, description=summary, add_help=is_detailed)
        if is_detailed:
            command.add_argument(
                "--config", metavar="FILE", default=argparse.SUPPRESS, help=config_help
            )
            module = importlib.import_module(f"imapksvm.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


class _OneLineFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(record.message)


def _log_to_stderr() -> None:
    """Only our own logger: the libraries' logs can quote mail and secrets."""
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLineFormatter())
    logger = logging.getLogger("imapksvm")
    logger.handlers = [handler]
    logger.setLevel(logging.INFO)


def _spare_start_up() -> None:
    use_one_thread()
    # The collector would walk the libraries' objects again and again, and once more at the exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    _spare_start_up()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    args = build_parser(words).parse_args(words)
    _log_to_stderr()
    try:
        exit_code: int = args.run(args)
        sys.stdout.flush()
    except ImapksvmError as error:
        print(f"imapksvm: {printable(error.cause)}", file=sys.stderr)
        for line in error.remedy.splitlines():
            print(printable(line), file=sys.stderr)
        return error.exit_code
    except BrokenPipeError:
        # Python flushes stdout again on exit, which would fail in the same way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        print(f"imapksvm: {printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return exit_code
