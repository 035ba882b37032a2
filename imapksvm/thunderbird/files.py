"""Reads and writes a profile's text files so that every byte we did not mean to change survives."""

from pathlib import Path

from imapksvm.errors import ImapksvmError


def read_text(path: Path) -> str:
    """A missing file is empty."""
    try:
        return path.read_bytes().decode(errors="surrogateescape")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise ImapksvmError(f"Cannot read {path}: {error.strerror}.") from None
