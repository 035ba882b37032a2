"""Runs an account's password_command. What the program prints is never quoted."""

import subprocess
from collections.abc import Sequence

from imapksvm.errors import ImapksvmError, TemporaryError

# Long enough to answer a password manager's own prompt.
TIMEOUT_SECONDS = 120


def run_password_command(command: Sequence[str]) -> str:
    """The first line of the output: `pass` keeps notes on the others."""
    name, remedy = f"password_command ({command[0]})", "Run it yourself to see why."
    try:
        result = subprocess.run(
            command,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired:
        raise TemporaryError(f"{name} did not finish.", remedy) from None
    except (OSError, ValueError) as error:
        raise ImapksvmError(
            f"Cannot run {name}: {getattr(error, 'strerror', error)}.",
            'Give the program and each argument separately: ["pass", "show", "mail"].',
        ) from None
    if result.returncode:
        # Usually a password store that is still locked. No server has seen a wrong password.
        raise TemporaryError(f"{name} failed with exit code {result.returncode}.", remedy)
    return first_line(result.stdout, name)


def first_line(output: bytes, origin: str) -> str:
    try:
        secret = output.partition(b"\n")[0].removesuffix(b"\r").decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ImapksvmError(f"The secret from {origin} is not UTF-8 text.") from None
    if not secret:
        raise ImapksvmError(f"No secret came from {origin}.", "It belongs on the first line.")
    return secret
