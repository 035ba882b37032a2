"""The bounded text that features are made from."""

from collections import Counter

from msgspec import Struct

from imapksvm.mail import headers as chosen
from imapksvm.mail.folding import fold, plain
from imapksvm.mail.message import Mail

_SUBJECT_CHARS = 200
_START_CHARS = 3000
_END_CHARS = 2000
_LINKS = 12
_LINK_CHARS = 80
_ATTACHMENTS = 5
_NAME_CHARS = 60


class Extract(Struct, frozen=True):
    """In lower case, and with disguises undone: see `folding`."""

    headers: str
    subject: str
    text: str
    links: str


def extract_of(mail: Mail) -> Extract:
    headers = f"{chosen.sender(mail)} {_structure(mail)} {chosen.route(mail)}"
    # The links of plain text are in the text.
    links = [link[:_LINK_CHARS] for link in (*mail.links, *mail.images)] if mail.has_html else []
    return Extract(
        plain(headers).replace("\t", " "),
        fold(chosen.subject(mail))[:_SUBJECT_CHARS],
        ends(fold(_without_repeats(mail.text)), _START_CHARS, _END_CHARS),
        fold(" ".join(list(dict.fromkeys(links))[:_LINKS])),
    )


def ends(text: str, start: int, end: int) -> str:
    """`text` without its middle. Keeping the end means that padding cannot push everything out."""
    return text if len(text) <= start + end else f"{text[:start]} {text[-end:]}"


def _without_repeats(text: str) -> str:
    """A repeated line adds no features, so it must not use up the room for text."""
    if len(text) <= _START_CHARS:
        return text
    counts = Counter(filter(None, text.splitlines()))
    # A line whose copies would fill that room by themselves is padding.
    lines = [line for line, times in counts.items() if (times - 1) * len(line) <= _START_CHARS]
    return "\n".join(lines if any(map(str.strip, lines)) else counts)


def _structure(mail: Mail) -> str:
    """Attachments by type and name, and whether the text is HTML."""
    attached = mail.attachments[:_ATTACHMENTS]
    facts = [f"{kind[:_NAME_CHARS]} {name[-_NAME_CHARS:]}" for kind, name in attached]
    return " ".join([*facts, "text/html"] if mail.has_html else facts)
