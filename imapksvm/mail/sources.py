"""Reads mail from .eml files, folders of them, mbox files, Maildirs and standard input."""

import codecs
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from imapksvm.errors import ImapksvmError
from imapksvm.mail.limits import MAX_BYTES

STDIN = "-"
# Room for the mbox separator and for quoting, which the server's copy lacks.
_READ_BYTES = MAX_BYTES + 8192
_CHUNK_BYTES = 1 << 20
_MAX_SEPARATOR = 1024

# A body line may start with "From " too, so a separator needs a time and a header after it.
_SEPARATOR = re.compile(rb"\nFrom (?:- ?|[^\n]{0,400}\d:\d\d[^\n]{0,100})\r?\n(?=[!-9;-~]{1,80}:)")
_QUOTED_FROM = re.compile(rb"\n>(>*+From )")
_FIELD = re.compile(rb"^[A-Za-z][\w-]*+[ \t]*+:", re.MULTILINE)
_OTHER_FORMATS = {
    codecs.BOM_UTF16_LE: "UTF-16 text",
    codecs.BOM_UTF16_BE: "UTF-16 text",
    b"\xd0\xcf\x11\xe0": "an Outlook .msg file",
    b"!BDN": "an Outlook .pst file",
    b"\x1f\x8b": "compressed",
    b"PK\x03\x04": "a zip archive",
    b"\xfd7zXZ": "compressed",
}
_OTHER_MAGIC = tuple(_OTHER_FORMATS)


class Loaded(NamedTuple):
    source: str
    raw: bytes


class Unreadable(NamedTuple):
    source: str
    cause: str


# A plain name is a file with one message. It is read later, perhaps by another process.
Item = str | Loaded | Unreadable


def find_mail(paths: Iterable[str]) -> Iterator[Item]:
    """Fails at once, before any work, if a path does not exist."""
    paths = list(paths)
    for path in paths:
        if path != STDIN and not os.access(path, os.F_OK):
            raise ImapksvmError(f"There is no file or folder {path}.")
    return (item for path in paths for item in _expand(path))


def load(item: Item) -> Loaded | Unreadable:
    if not isinstance(item, str):
        return item
    try:
        with open(item, "rb", buffering=0) as file:  # noqa: PTH123 - Path costs as much as the read
            return _cleaned(item, file.read(_READ_BYTES))
    except OSError as error:
        return Unreadable(item, error.strerror or str(error))


def looks_like_mail(raw: bytes) -> bool:
    return b"\0" not in raw[:64] and _FIELD.search(raw, 0, 2048) is not None


def _expand(path: str) -> Iterator[Item]:
    try:
        if path == STDIN:
            yield from _split(path, sys.stdin.buffer)
        elif os.path.isdir(path):  # noqa: PTH112
            yield from _folder(path)
        else:
            yield from _file(path)
    except OSError as error:
        yield Unreadable(path, error.strerror or str(error))


def _file(path: str) -> Iterator[Item]:
    if path[-4:].lower() == ".eml":
        yield path
    else:
        with Path(path).open("rb") as file:
            yield from _split(path, file)


def _folder(path: str) -> Iterator[Item]:
    """Hidden entries are left out. Among them are a Maildir's subfolders, such as .Junk."""
    entries = _entries(path)
    maildir = [entry.path for entry in entries if entry.name in ("cur", "new") and entry.is_dir()]
    if maildir:
        yield from (entry.path for part in maildir for entry in _entries(part) if entry.is_file())
        return
    for entry in entries:
        if entry.is_file() and entry.name.endswith(".eml"):
            yield entry.path
        elif entry.is_file() or entry.is_dir(follow_symlinks=False):
            yield from _expand(entry.path)


def _entries(path: str) -> list[os.DirEntry[str]]:
    with os.scandir(path) as entries:
        return sorted((e for e in entries if not e.name.startswith(".")), key=lambda e: e.name)


def _split(name: str, stream: BinaryIO) -> Iterator[Item]:
    """The messages of an mbox as NAME:1, NAME:2 and so on, or else the one message."""
    start = stream.read(_READ_BYTES)
    if not _without_lead(start).startswith(b"From "):
        yield _cleaned(name, start)
        while name == STDIN and stream.read(_CHUNK_BYTES):  # The writer must not get SIGPIPE.
            pass
        return
    for number, (raw, is_last) in enumerate(_mbox_messages(start, stream), 1):
        source = name if is_last and number == 1 else f"{name}:{number}"
        yield _cleaned(source, _QUOTED_FROM.sub(rb"\n\1", raw))


def _mbox_messages(buffer: bytes, stream: BinaryIO) -> Iterator[tuple[bytes, bool]]:
    """The standard library's mbox reads whole messages, splits at every "From ", and must seek."""
    buffer, start = _without_lead(buffer), 0
    while True:
        while separator := _SEPARATOR.search(buffer, start):
            yield buffer[start : separator.start()][:_READ_BYTES], False
            start = separator.start() + 1
        buffer, start = buffer[start:], 0
        if len(buffer) > _READ_BYTES + _MAX_SEPARATOR:
            buffer = buffer[:_READ_BYTES] + b"\0" + buffer[-_MAX_SEPARATOR:]
        if not (chunk := stream.read(_CHUNK_BYTES)):
            yield buffer[:_READ_BYTES], True
            return
        buffer += chunk


def _without_lead(raw: bytes) -> bytes:
    """Editors add a byte-order mark, and pasting adds blank lines."""
    return raw.removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n")


def _cleaned(source: str, raw: bytes) -> Loaded | Unreadable:
    if raw.startswith(_OTHER_MAGIC):
        kind = next(kind for magic, kind in _OTHER_FORMATS.items() if raw.startswith(magic))
        return Unreadable(source, f"it is {kind}; save the mail as .eml or mbox")
    raw = _without_lead(raw)
    if raw.startswith(b"From ") and not _FIELD.match(raw):
        raw = raw.partition(b"\n")[2]
    return Loaded(source, raw[:MAX_BYTES])
