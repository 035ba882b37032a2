"""How much of a message is read. No message is refused; docs/reading.md says what gives way."""

import re

# Kept of each message. A larger one is shortened, and keeps its text.
MAX_BYTES = 256 * 1024
# Searched for text, in a file. Providers refuse mail long before this.
MAX_FILE_BYTES = 64 * 1024 * 1024
# More than fit in MAX_BYTES, so only a larger file meets these two.
MAX_PARTS = 66_000
MAX_HEADER_BYTES = 2 * MAX_BYTES
MAX_TEXT_PARTS = 200
MAX_ATTACHED_DEPTH = 8
MAX_FIELD_CHARS = 8192
MAX_TAGS_AT_ONCE = 6000
MAX_LINKS = 1000

BLANK_LINE = re.compile(rb"\n\r?\n")
_LONGEST_LINE = 1000


def has_cr_line_ends(raw: bytes) -> bool:
    """As in the files of old Macs."""
    return raw.find(b"\n", 0, _LONGEST_LINE) < 0 and raw.count(b"\r", 0, _LONGEST_LINE) > 1


def with_lf(raw: bytes) -> bytes:
    return raw.replace(b"\r", b"\n" if has_cr_line_ends(raw) else b"")


def header_of(raw: bytes) -> bytes:
    blank = BLANK_LINE.search(raw)
    return raw[: blank.start() + 1] if blank else raw


def capped(raw: bytes) -> bytes:
    return with_lf(raw[:MAX_BYTES])
