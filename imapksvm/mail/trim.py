"""What the store keeps of a message: enough to compute its features again."""

import re

from imapksvm.mail.limits import MAX_PARTS, capped
from imapksvm.mail.mime import parse

_MIGHT_HAVE_ATTACHMENT = re.compile(
    rb"\n(?i:content-(?:type:\s{0,9}+(?!text/(?:plain|html)|multipart/|message/rfc822)"
    rb"|disposition:\s{0,9}+attachment))"
)
_BOUNDARY = re.compile(rb'(?i:boundary)\s{0,9}=\s{0,9}"?([^";\n]{1,200})')


def trim(raw: bytes) -> bytes:
    """`raw`, capped and without the bodies of its attachments."""
    message = capped(raw)
    if not _MIGHT_HAVE_ATTACHMENT.search(message):
        return message
    trimmed = b"".join(_without_attachment(piece) for piece in _pieces(message))
    # The parser has the last word: a structure that it reads differently is kept whole.
    return trimmed if parse(trimmed) == parse(message) else message


def _pieces(message: bytes) -> list[bytes]:
    """`message`, cut in front of each MIME boundary."""
    boundaries = tuple(found.strip() for found in _BOUNDARY.findall(message)[:MAX_PARTS])
    starts = [0]
    starts += [
        line.start()
        for line in re.finditer(rb"\n--", message)
        if message.startswith(boundaries, line.end())
    ]
    return [message[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _without_attachment(piece: bytes) -> bytes:
    head, blank_line, _ = piece.partition(b"\n\n")
    return head + blank_line if _MIGHT_HAVE_ATTACHMENT.search(b"\n" + head) else piece
