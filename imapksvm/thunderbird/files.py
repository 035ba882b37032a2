"""Reads a profile's files so that every byte we did not mean to change can be written back."""

from pathlib import Path

from imapksvm.errors import ImapksvmError


def read_bytes(path: Path) -> bytes | None:
    """None if there is no such file."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ImapksvmError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: Path) -> str:
    return (read_bytes(path) or b"").decode(errors="surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def with_lines(text: str, added: str) -> str:
    """`added` goes at the end, with the line ends that `text` uses."""
    if added and text and not text.endswith("\n"):
        added = f"\n{added}"
    return text + (added.replace("\n", "\r\n") if "\r\n" in text else added)
