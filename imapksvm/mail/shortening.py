"""Fits a large message into the byte limit without losing its text.

The result is a MIME message that starts with the same bytes, and so has the same identity. After
them come the other parts' headers and text, without attachments and preambles. A file and a
server's copy are shortened by the same rules.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from imapksvm.mail.identity import IDENTITY_BYTES, identity, is_identifiable
from imapksvm.mail.limits import (
    MAX_BYTES,
    MAX_FIELD_CHARS,
    MAX_FILE_BYTES,
    MAX_TEXT_PARTS,
    with_lf,
)
from imapksvm.mail.mime import Part, split

KEY_FIELDS = (
    "content-type", "content-transfer-encoding", "content-disposition",
    "from", "reply-to", "subject",
)  # fmt: skip
_KEY_FIELD = re.compile(
    rf"\n(?i:({'|'.join(KEY_FIELDS)}))[ \t]*+:.*+(?:\n[ \t].*+|(?!))*+".encode()
)
_ROOM_FOR_HEADERS = MAX_BYTES // 8
_LONGEST_LINE = 1000


class Piece(NamedTuple):
    part: Part
    header: bytes
    size: int  # Of the body, if it is read.


class Span(NamedTuple):
    number: int  # The part's place in the order of `split`.
    offset: int
    length: int


ReadSpans = Callable[[Sequence[Span]], Sequence[bytes]]


def shortened(raw: bytes) -> bytes:
    if len(raw) <= MAX_BYTES:
        return raw
    message = raw[:MAX_FILE_BYTES]
    # Changing the line ends of a large attachment would take longer than all else.
    if len(message) <= 2 * MAX_BYTES:
        message = with_lf(message)
        if len(message) <= MAX_BYTES:
            return message
    parts = dict(enumerate(split(message)))
    texts = {n: _lf(message, p.body_start, p.end) for n, p in parts.items() if p.reads_as}
    pieces = {
        n: Piece(part, _lf(message, part.start, part.body_start), len(texts.get(n, b"")))
        for n, part in parts.items()
    }

    def read(spans: Sequence[Span]) -> list[bytes]:
        return [texts[number][offset : offset + length] for number, offset, length in spans]

    return rebuilt(raw[:MAX_BYTES], pieces, read) or raw[:MAX_BYTES]


def _lf(message: bytes, start: int, end: int) -> bytes:
    return message[start:end].replace(b"\r", b"")


def rebuilt(prefix: bytes, pieces: Mapping[int, Piece], read: ReadSpans) -> bytes | None:
    """None if the pieces do not continue the prefix, as when a server parses it another way."""
    start = opening(prefix)
    seen = split(start)
    number, last = len(seen) - 1, seen[-1]
    if number not in pieces:
        return None
    # The part in which the opening ends is completed, and those after it are added.
    cut = pieces[number]
    head = start[: last.start] + _completed(start[last.start : last.body_start], cut.header)
    is_unfinished = bool(cut.part.reads_as) and last.end == len(start)
    headers = {number: head if is_unfinished else head + start[last.body_start :]}
    headers |= _later_headers(pieces, number)
    sizes = {n: pieces[n].size for n in headers if pieces[n].part.reads_as}
    if not is_unfinished:
        sizes.pop(number, None)
    spans = list(_spans(sizes, MAX_BYTES - sum(map(len, headers.values()))))
    bodies = dict.fromkeys(headers, b"")
    for span, data in zip(spans, read(spans), strict=True):
        bodies[span.number] += _whole_lines(with_lf(data), span, sizes[span.number])
    result = b"".join([headers[n] + bodies[n] for n in headers])[:MAX_BYTES]
    return result if identity(result) == identity(prefix) else None


def opening(prefix: bytes) -> bytes:
    """Whole lines, and enough of them to settle the identity."""
    start = with_lf(prefix[:MAX_BYTES])
    is_enough = is_identifiable(start[: IDENTITY_BYTES - _LONGEST_LINE])
    start = start[: IDENTITY_BYTES if is_enough else MAX_BYTES // 3]
    return start[: start.rfind(b"\n", -_LONGEST_LINE) + 1 or None]


def _completed(seen: bytes, header: bytes) -> bytes:
    """A header that was cut off gets those of its remaining fields that say how to read on."""
    if seen.endswith(b"\n\n") or seen == header:
        return seen
    if len(header) <= MAX_FIELD_CHARS:
        return header
    # From is repeated, so that it earns no trust: another may lie in what is left out.
    known = {name.lower() for name in _KEY_FIELD.findall(b"\n" + seen)} - {b"from"}
    return seen.removesuffix(b"\n") + _key_fields(header, known) + b"\n\n"


def _key_fields(header: bytes, known: Iterable[bytes] = ()) -> bytes:
    fields = dict.fromkeys(known, b"")
    for field in _KEY_FIELD.finditer(b"\n" + header[:MAX_BYTES] + header[MAX_BYTES:][-MAX_BYTES:]):
        fields.setdefault(field[1].lower(), field[0][:MAX_FIELD_CHARS])
    return b"".join(fields.values())


def _later_headers(pieces: Mapping[int, Piece], after: int) -> dict[int, bytes]:
    """Each with its delimiter. Where room is short, the longest texts come first."""

    def rank(number: int) -> int:
        part, _, size = pieces[number]
        return -size if part.reads_as else 0

    room, chosen = _ROOM_FOR_HEADERS, {}
    for number in sorted((n for n in pieces if n > after), key=rank)[:MAX_TEXT_PARTS]:
        fields = _key_fields(pieces[number].header)
        if len(fields) <= room:
            chosen[number] = fields
            room -= len(fields)
    headers: dict[int, bytes] = {}
    # The parts of a multipart that was left out go to the one around it.
    boundaries: dict[Part | None, bytes] = {None: b""}
    for number, (part, _, _) in pieces.items():
        outer = boundaries[part.parent]
        is_kept = number <= after or number in chosen
        boundaries[part] = part.boundary if is_kept and part.has_parts else outer
        if number in chosen:
            headers[number] = b"\n--" + outer + chosen[number] + b"\n\n"
    return headers


def _spans(sizes: Mapping[int, int], room: int) -> Iterable[Span]:
    """Texts share the room evenly. One that is too long keeps both its ends."""
    for done, number in enumerate(sorted(sizes, key=sizes.__getitem__)):
        size = sizes[number]
        share = min(size, max(0, room) // (len(sizes) - done))
        room -= share
        if 0 < share == size:
            yield Span(number, 0, size)
        elif share >= 4:
            yield Span(number, 0, share - share // 4)
            yield Span(number, size - share // 4, share // 4)


def _whole_lines(data: bytes, span: Span, size: int) -> bytes:
    """So that base64 stays in step across the gap."""
    if span.offset:
        return data[data.find(b"\n", 0, _LONGEST_LINE) + 1 :]
    return data if span.length == size else data[: data.rfind(b"\n", -_LONGEST_LINE) + 1 or None]
