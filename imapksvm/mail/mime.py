"""Where each MIME part lies in a message that may break any rule (RFC 2045, 2046).

Only boundaries are searched for, in one pass, so no nesting is too deep and an attachment costs
next to nothing. Lines end in LF or CRLF.
"""

import re
from urllib.parse import unquote_to_bytes

from imapksvm.mail.charsets import decode_words, to_text
from imapksvm.mail.limits import BLANK_LINE, MAX_FIELD_CHARS, MAX_HEADER_BYTES, MAX_PARTS

_CONTENT_FIELD = re.compile(
    rb"\n[cC](?i:ontent-(type|transfer-encoding|disposition))[ \t]*+:(.*+(?:\n[ \t].*+|(?!))*+)"
)
_FIELD_LINES = re.compile(rb"(?:[!-9;-~]++[ \t]*+:.*+(?:\n[ \t].*+|(?!))*+(?:\n|\Z)|(?!))*+")
_STARTS_WITH_FIELD = re.compile(rb"[!-9;-~]++[ \t]*+:")
_BLANK_OR_DASHES = re.compile(rb"\n(?:\r*+\n|--)")
_LINE_END = re.compile(rb"\r*+\n")
_TYPE = re.compile(rb"""[\s"']*+([\w.+-]++/[\w.+-]++)""")
_PARAMETER = re.compile(
    rb"""[;\s]([\w-]++)(?:\*(\d{1,3}+)|(?!))?+(\*?+)\s*+=\s*+(?:"((?:[^"\\]++|\\.|(?!))*+)"?|([^;\n]*+))"""
)
_CHARSET = re.compile(rb"""charset\*?\s*+=[\s"']*+(?:[\w-]++'\w*+'(?=\w))?([\w:.-]{1,40})""")
_LONGEST_DELIMITER = 1000
_MAX_DASHED_LINES = 2 * MAX_PARTS

PLAIN, HTML, CALENDAR, MESSAGE = "text/plain", "text/html", "text/calendar", "message/rfc822"
_BY_TYPE = {
    HTML: HTML,
    "application/xhtml+xml": HTML,
    CALENDAR: CALENDAR,
    "application/ics": CALENDAR,
    MESSAGE: MESSAGE,
    "message/global": MESSAGE,
}
_BY_SUFFIX = {
    "htm": HTML, "html": HTML, "shtml": HTML, "xhtml": HTML, "ics": CALENDAR, "eml": MESSAGE,
}  # fmt: skip


class Part:
    """`message[start:body_start]` is the header, and `message[body_start:end]` the body."""

    __slots__ = ("_fields", "body_start", "content_type", "end", "has_parts", "parent", "start")

    def __init__(self, header: bytes, start: int = 0, parent: "Part | None" = None) -> None:
        self.start, self.parent, self.has_parts = start, parent, False
        self.body_start = self.end = start + len(header)
        fields = _CONTENT_FIELD.findall(b"\n" + header[:MAX_HEADER_BYTES].replace(b"\r", b""))
        self._fields: dict[bytes, bytes] = {
            name.lower(): value[:MAX_FIELD_CHARS] for name, value in reversed(fields)
        }
        if declared := _TYPE.match(self._fields.get(b"type", b"")):
            self.content_type = declared[1].decode().lower()
        else:
            is_in_digest = parent and parent.content_type == "multipart/digest"
            self.content_type = MESSAGE if is_in_digest else PLAIN

    @property
    def boundary(self) -> bytes:
        is_multipart = self.content_type.startswith("multipart/")
        return self._parameter(b"type", b"boundary")[0].strip() if is_multipart else b""

    @property
    def charset(self) -> str:
        """Empty for MIME's default, which says nothing about 8-bit text."""
        found = _CHARSET.search(self._fields.get(b"type", b"").lower())
        return found[1].decode() if found and found[1] != b"us-ascii" else ""

    @property
    def encoding(self) -> str:
        return self._fields.get(b"transfer-encoding", b"").decode("latin-1").lower()

    @property
    def filename(self) -> str:
        name, charset = self._parameter(b"disposition", b"filename")
        if not name:
            name, charset = self._parameter(b"type", b"name")
        return decode_words(to_text(name.replace(b"\n", b""), charset)).strip() if name else ""

    @property
    def is_attachment(self) -> bool:
        return self._fields.get(b"disposition", b"").lstrip()[:10].lower() == b"attachment"

    @property
    def joins_flowed_lines(self) -> bool:
        """RFC 3676: the space at the end of a line was put there by the sender's program."""
        return self._parameter(b"type", b"delsp")[0].lower() == b"yes"

    @property
    def reads_as(self) -> str | None:
        """How to get text out of it, or None if that cannot be done."""
        kind = self.content_type
        if self.has_parts:
            return None
        if kind in _BY_TYPE:
            return _BY_TYPE[kind]
        # A multipart without parts is shown as text.
        if (kind == PLAIN or kind.startswith("multipart/")) and not self.is_attachment:
            return PLAIN
        if name := self.filename:
            return _BY_SUFFIX.get(name.rpartition(".")[2].lower())
        is_text = kind.startswith("text/") and not kind.endswith("html")  # Not AMP's copy.
        return PLAIN if is_text and not self.is_attachment else None

    def _parameter(self, field: bytes, name: bytes) -> tuple[bytes, str]:
        """The value, and the charset that it names for itself (RFC 2231)."""
        text = self._fields.get(field, b"")
        if name not in text.lower():
            return b"", ""
        pieces: dict[int, bytes] = {}
        charset = b""
        for found, number, is_extended, quoted, bare in _PARAMETER.findall(text):
            if found.lower() != name:
                continue
            value = quoted.replace(b'\\"', b'"') or bare.strip()
            if is_extended:
                if value.count(b"'") >= 2 and not int(number or 0):
                    charset, _, value = value.split(b"'", 2)
                pieces[int(number or 0)] = unquote_to_bytes(value)
            else:
                pieces.setdefault(int(number or 0), value)
        return b"".join([pieces[n] for n in sorted(pieces)]), charset.decode("latin-1")


def split(message: bytes) -> list[Part]:
    """The message itself, and then its parts in order. An attached message is one part."""
    root = Part(message[: header_end(message)])
    root.end = len(message)
    is_multipart = root.content_type.startswith("multipart/")
    return _Splitter(message).parts(root) if is_multipart else [root]


def header_end(message: bytes) -> int:
    """Past the blank line. Without one, the header lasts as long as its lines are fields."""
    if blank := _LINE_END.match(message) or BLANK_LINE.search(message):
        return blank.end()
    return fields.end() if (fields := _FIELD_LINES.match(message, 0, MAX_HEADER_BYTES)) else 0


class _Splitter:
    def __init__(self, message: bytes) -> None:
        self._message = message
        self._header_bytes = 0
        # The multiparts that have not ended yet, outermost first, and which has each boundary.
        self._open: list[tuple[bytes, Part]] = []
        self._depths: dict[bytes, list[int]] = {}

    def parts(self, root: Part) -> list[Part]:
        message, parts = self._message, [root]
        self._enter(root)
        # From the very top, as some senders leave out the blank line before the first boundary.
        position = 0
        for _ in range(_MAX_DASHED_LINES):
            position = message.find(self._sought(), position)
            if position < 0 or len(parts) > MAX_PARTS or self._header_bytes > MAX_HEADER_BYTES:
                break
            depth, is_last, line_end = self._delimiter(position)
            if depth is not None:
                if len(parts) > 1 and parts[-1].end == len(message):
                    parts[-1].end = max(position, parts[-1].body_start)
                parent = self._open[depth][1]
                # A multipart stays open past its last delimiter: clients show parts after it.
                self._leave_down_to(depth + 1)
                if not is_last:
                    parts.append(self._part(line_end + 1, parent))
                    line_end = parts[-1].body_start - 1
                elif depth:
                    self._leave_down_to(depth)
            position = max(line_end, position + 1)
        return parts

    def _sought(self) -> bytes:
        """A longer string is found sooner."""
        return b"\n--" + self._open[0][0] if len(self._open) == 1 else b"\n--"

    def _part(self, start: int, parent: Part) -> Part:
        part = Part(self._message[start : self._body_start(start)], start, parent)
        part.end = len(self._message)
        parent.has_parts = True
        self._header_bytes += part.body_start - start
        self._enter(part)
        return part

    def _body_start(self, start: int) -> int:
        message = self._message
        if not _STARTS_WITH_FIELD.match(message, start, start + _LONGEST_DELIMITER):
            return blank.end() if (blank := _LINE_END.match(message, start)) else start
        for found in _BLANK_OR_DASHES.finditer(message, start, start + MAX_HEADER_BYTES):
            if found[0] != b"\n--":
                return found.end()
            if self._delimiter(found.start())[0] is not None:
                return found.start() + 1
        return len(message)

    def _delimiter(self, position: int) -> tuple[int | None, bool, int]:
        """For the line after `position`: whose delimiter it is, if the last, and its end."""
        end = self._message.find(b"\n", position + 1)
        end = end if end >= 0 else len(self._message)
        name = self._message[position + 3 : end].rstrip()
        if depths := self._depths.get(name):
            return depths[-1], False, end
        if name.endswith(b"--") and (depths := self._depths.get(name[:-2])):
            return depths[-1], True, end
        return None, False, end

    def _enter(self, part: Part) -> None:
        if boundary := part.boundary:
            self._depths.setdefault(boundary, []).append(len(self._open))
            self._open.append((boundary, part))

    def _leave_down_to(self, size: int) -> None:
        while len(self._open) > size:
            self._depths[self._open.pop()[0]].pop()
