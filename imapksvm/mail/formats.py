"""The formats in which mail is saved: a bare message, Apple's .emlx, and mbox, perhaps gzipped."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO, NamedTuple

from imapksvm.mail import mbox
from imapksvm.mail.limits import BLANK_LINE, MAX_FILE_BYTES, has_cr_line_ends, header_of
from imapksvm.mail.shortening import shortened
from imapksvm.mail.unwanted import Unwanted

_CHUNK_BYTES = 1 << 20
_GZIP = b"\x1f\x8b"
_OTHER_FORMATS = {
    codecs.BOM_UTF16_LE: "UTF-16 text",
    codecs.BOM_UTF16_BE: "UTF-16 text",
    b"\xd0\xcf\x11\xe0": "an Outlook .msg file",
    b"!BDN": "an Outlook .pst file",
    b"// <!-- <mdb:mork": "Thunderbird's index of a folder",
    b"PK\x03\x04": "a zip archive",
    **dict.fromkeys((_GZIP, b"\xfd7zXZ", b"BZh9", b"\x28\xb5\x2f\xfd"), "compressed"),
}
_OTHER_MAGIC = tuple(_OTHER_FORMATS)
_EMLX_LENGTH = re.compile(rb"(\d{1,10}) *+\r?\n")
_SEPARATORS = re.compile(rb"(?:>?From (?![ \t]*+:).*+\n|(?!))++")
_FIELD = re.compile(rb"[ \t]*+[A-Za-z][!-9;-~]*+[ \t]*+:")
# Notes and settings have lines with colons too.
_MAIL_FIELD = re.compile(
    rb"(?im)^[ \t]*+(?:from|to|subject|date|received|return-path|message-id|delivered-to"
    rb"|mime-version|content-type|content-transfer-encoding)[ \t]*+:"
)


class Loaded(NamedTuple):
    source: str
    raw: bytes


class Unreadable(NamedTuple):
    source: str
    cause: str


# A plain name is a file with one message. It is read later, perhaps by another process.
Item = str | Loaded | Unreadable


def messages_in(name: str, stream: IO[bytes], unwanted: Unwanted | None) -> Iterator[Item]:
    """The messages of an mbox as NAME:1, NAME:2 and so on, or else the one message."""
    chunks: Iterator[bytes] = iter(partial(stream.read, _CHUNK_BYTES), b"")
    start = next(chunks, b"")
    if not start.startswith(_GZIP):
        yield from _split(name, start, chunks, unwanted)
        return
    import gzip
    import zlib

    try:
        with gzip.GzipFile(fileobj=_Resumed(start, stream)) as unpacked:  # type: ignore[call-overload]
            chunks = iter(partial(unpacked.read, _CHUNK_BYTES), b"")
            yield from _split(name, next(chunks, b""), chunks, unwanted)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield Unreadable(name, "its compressed data is damaged or cut short")


class _Resumed:
    """A stream whose start has already been read. Standard input cannot seek."""

    def __init__(self, start: bytes, stream: IO[bytes]) -> None:
        self._start, self._stream = start, stream

    def read(self, size: int) -> bytes:
        data, self._start = self._start[:size], self._start[size:]
        return data or self._stream.read(size)


def _split(
    name: str, start: bytes, rest: Iterator[bytes], unwanted: Unwanted | None
) -> Iterator[Item]:
    chunks: Iterator[bytes] = chain([_without_lead(start)], rest)
    if start[257:262] == b"ustar":
        yield Unreadable(name, "it is a tar archive; unpack it first")
    elif not mbox.starts_mbox(_without_lead(start)):
        whole = bytearray()
        for chunk in chunks:
            if len(whole) < MAX_FILE_BYTES:
                whole += chunk
            elif name != "-":  # A pipe's writer must not get SIGPIPE.
                break
        yield one_message(name, bytes(whole))
    else:
        if has_cr_line_ends(start):
            chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)
        for number, (raw, is_last) in enumerate(mbox.messages(chunks), 1):
            header = header_of(raw)
            if not (mbox.is_deleted(header) or (unwanted and unwanted.leaves_out_message(header))):
                source = name if is_last and number == 1 else f"{name}:{number}"
                yield one_message(source, mbox.unquoted(raw))


def one_message(source: str, raw: bytes) -> Loaded | Unreadable:
    if raw.startswith(_OTHER_MAGIC):
        kind = next(kind for magic, kind in _OTHER_FORMATS.items() if raw.startswith(magic))
        return Unreadable(source, f"it is {kind}; save the mail as .eml or mbox")
    raw = _without_lead(raw)
    if has_cr_line_ends(raw):
        raw = raw.replace(b"\r", b"\n")
    if length := _EMLX_LENGTH.match(raw):
        raw = _without_plist(raw[length.end() :], int(length[1]))
    if separators := _SEPARATORS.match(raw):
        raw = raw[separators.end() :]
    if not raw or raw.isspace():
        return Unreadable(source, "it is empty")
    if b"\0" in raw[:64] or not _has_mail_header(raw):
        return Unreadable(source, "it has no mail header")
    return Loaded(source, shortened(raw))


def _has_mail_header(raw: bytes) -> bool:
    field = _MAIL_FIELD.search(raw)
    if field is None or BLANK_LINE.search(raw, 0, field.start()):
        return False
    # A stray line in front is forgiven, and a page of prose that quotes a header is not.
    return bool(_FIELD.match(raw)) or raw.count(b"\n", 0, field.start()) <= 2


def _without_plist(emlx: bytes, length: int) -> bytes:
    """The stated length is wrong once anything has changed the file's line ends."""
    if emlx.startswith(b"<?xml", length):
        return emlx[:length]
    plist = emlx.rfind(b"<?xml")
    return emlx[:plist] if plist >= 0 and b"<plist" in emlx[plist : plist + 300] else emlx


def _without_lead(raw: bytes) -> bytes:
    """Editors add a byte-order mark, and pasting adds blank lines."""
    return raw.removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n")
