"""A message as a mail program shows it."""

from msgspec.structs import astuple

from imapksvm.mail.body import Body
from imapksvm.mail.fields import prepared, read_headers
from imapksvm.mail.heading import Heading, heading_of
from imapksvm.mail.limits import MAX_LINKS
from imapksvm.mail.links import unwrap
from imapksvm.mail.mime import split


class Mail(Heading):
    text: str
    links: list[str]
    images: list[str]
    attachments: list[tuple[str, str]]  # Content type and file name.
    has_html: bool
    has_plain: bool
    hides_text: bool


def read(raw: bytes) -> Mail:
    message = prepared(raw)
    parts = split(message)
    body = Body(message, parts)
    shown = body.shown
    return Mail(  # type: ignore[misc]
        *astuple(heading_of(read_headers(message, parts), raw)),
        text="\n".join(shown.texts),
        links=list(map(unwrap, shown.links[:MAX_LINKS])),
        images=shown.images[:MAX_LINKS],
        attachments=body.attachments,
        has_html=shown.has_html,
        has_plain=body.has_plain,
        hides_text=shown.hides_text,
    )
