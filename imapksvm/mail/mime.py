"""A message's headers and leaf parts, from bytes that may break any rule."""

import binascii
import codecs
import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from fast_mail_parser import ParseError, PyLazyMimePart, parse_email_tree, walk

from imapksvm.mail.limits import MAX_ENCODED_WORDS, MAX_PARTS

Headers = dict[str, list[str]]
_READABLE_TYPES = ("text/plain", "text/html")

# The parser refuses a part with one bad base64 line, and drops 8-bit text from quoted-printable.
# With the header renamed, it hands over the bytes as they are.
_TRANSFER_ENCODING = re.compile(rb"\n(?i:content-transfer-encoding):")
_ENCODING_HEADER = "content-transfer-coding"
_RENAMED = f"\n{_ENCODING_HEADER}:".encode()
_LONG_MESSAGE = 20_000
_BASE64_LINES = re.compile(rb"[A-Za-z0-9+/\s]*+(?:=|\Z)|(?:[A-Za-z0-9+/]*+[ \t]*+\n)*+")
_CHARSET = re.compile(r"""charset\s{0,9}=\s{0,9}["']?([\w:.-]{1,40})""", re.IGNORECASE)
# Mail programs label text with the narrower set, and then use the wider one.
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252", "euc_kr": "cp949"}
_NOT_CHARSETS = ("ascii", "idna", "punycode", "undefined", "unicode-escape", "raw-unicode-escape")


class Part(NamedTuple):
    content_type: str
    filename: str
    text: str | None  # None for an attachment


def parse(message: bytes) -> tuple[Headers, list[Part]]:
    """Header names come back in lower case. `message` has LF line ends."""
    message = message.removeprefix(codecs.BOM_UTF8).lstrip(b" \t")
    if len(message) > _LONG_MESSAGE and message.count(b"=?") > MAX_ENCODED_WORDS:
        message = message.replace(b"=?", b"= ?")  # The parser is quadratic in unclosed ones.
    # The line in front lets the pattern match a message's very first header.
    message = _TRANSFER_ENCODING.sub(_RENAMED, b"\n" + message)[1:]
    try:
        root = parse_email_tree(message, mode="lazy")
    except ParseError:
        return _parse_flat(message)
    headers = _headers(root)
    if not root.children:
        return headers, [_part(root, headers, root.content or _body(message))]
    leaves = (node for node in islice(walk(root), MAX_PARTS) if not node.children)
    return headers, [_part(leaf, _headers(leaf), leaf.content or b"") for leaf in leaves]


def _parse_flat(message: bytes) -> tuple[Headers, list[Part]]:
    """A structure that cannot be parsed is read as one piece of HTML."""
    head = message.partition(b"\n\n")[0]
    try:
        headers = _headers(parse_email_tree(head, mode="lazy"))
    except ParseError:
        headers = {}
    return headers, [Part("text/html", "", _decode_text(_body(message), ""))]


def _body(message: bytes) -> bytes:
    return message.partition(b"\n\n")[2]


def _headers(node: PyLazyMimePart) -> Headers:
    return {name.lower(): values for name, values in node.headers.items()}


def _part(node: PyLazyMimePart, headers: Headers, content: bytes) -> Part:
    kind = node.content_type
    # A multipart with no parts, or a type that is not one, is shown as text.
    readable = kind in _READABLE_TYPES or kind.startswith("multipart/") or "/" not in kind
    if not readable or node.disposition == "attachment":
        return Part(kind, node.filename, None)
    encoding = headers.get(_ENCODING_HEADER, ("",))[0].lower()
    charset = _CHARSET.search(headers.get("content-type", ("",))[0])
    content = _decode_transfer(content, encoding)
    return Part(kind, "", _decode_text(content, charset[1] if charset else ""))


def _decode_transfer(content: bytes, encoding: str) -> bytes:
    if "quoted-printable" in encoding:
        return binascii.a2b_qp(content)
    if "base64" not in encoding:
        return content
    # Mailing lists append a plain footer, and some text only claims to be base64.
    lines = _BASE64_LINES.match(content)
    end = lines.end() if lines else 0
    try:
        return binascii.a2b_base64(content[:end] + b"==") + content[end:].lstrip(b"=\n")
    except binascii.Error:
        return content


def _decode_text(content: bytes, charset: str) -> str:
    if codec := _codec(charset):
        return content.decode(codec, "replace")
    # The same rule as the parser has for raw headers. Latin-1 keeps unknown bytes distinct.
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content.decode("latin-1")


@lru_cache(maxsize=256)
def _codec(charset: str) -> str | None:
    try:
        name = codecs.lookup(charset).name
        if name in _NOT_CHARSETS:
            return None
        b"a".decode(name, "replace")  # Refuses codecs that are not for text, such as zlib.
    except LookupError:
        return None
    return _WIDER.get(name, name)
