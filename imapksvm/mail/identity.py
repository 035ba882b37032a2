"""Recognises a message wherever it turns up.

The identity is the same for a capped fetch and the whole file, for LF and CRLF, and for a copy to
which a client added status headers. It covers the top Received line, which a sender cannot
predict, so that spam cannot inherit a rescue by repeating a Message-ID.

Stores are keyed by it: any change to this file needs a store migration.
"""

import hashlib
import re

# Enough for nearly every message; `is_identifiable` tells when it is not.
IDENTITY_BYTES = 24 * 1024
_WINDOW = 64 * 1024
_BODY_WINDOW = 4096
_BODY_START = 2048

_BLANK_LINE = re.compile(rb"\n\r?\n")
_FIELD = re.compile(rb"(?i)\n(received|message-id|date|from|to|subject):(.*+(?:\n[ \t].*+)*+)")
# mbox files quote lines with ">", and servers send NUL as 0x80.
_UNSTABLE = b" \t\r\n>\x00\x80"


def split_header(raw: bytes) -> tuple[bytes, bytes]:
    """The header, with LF before every field, and the start of the body."""
    blank = _BLANK_LINE.search(raw, 0, 2 * _WINDOW)
    end = blank.end() + 2 * _BODY_WINDOW if blank else 2 * _WINDOW
    text = (b"\n" + raw[:end].replace(b"\r\n", b"\n"))[:_WINDOW]
    header, _, body = text.partition(b"\n\n")
    return header, body[:_BODY_WINDOW]


def is_identifiable(prefix: bytes) -> bool:
    """Whether the rest of the message cannot change its identity."""
    blank = _BLANK_LINE.search(prefix)
    return blank is not None and len(prefix) - blank.end() >= 2 * _BODY_WINDOW


def identity(raw: bytes) -> int:
    """A 63-bit digest, which fits SQLite's and numpy's integers."""
    header, body = split_header(raw)
    fields = {name.lower(): value for name, value in reversed(_FIELD.findall(header))}
    parts = [name + b":" + fields[name].translate(None, _UNSTABLE) for name in sorted(fields)]
    parts.append(body.translate(None, _UNSTABLE)[:_BODY_START])
    return int.from_bytes(hashlib.sha256(b"\n".join(parts)).digest()[:8]) >> 1
