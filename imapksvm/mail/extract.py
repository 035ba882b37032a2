"""The bounded text that features are made from."""

from typing import NamedTuple

from imapksvm.mail.folding import fold
from imapksvm.mail.html import render
from imapksvm.mail.limits import capped
from imapksvm.mail.mime import parse


class Extract(NamedTuple):
    headers: str
    text: str


def extract(raw: bytes) -> Extract:
    headers, parts = parse(capped(raw))
    kept = ("from", "reply-to", "to", "list-id", "x-mailer")
    texts = [
        render(p.text).text if p.content_type == "text/html" else p.text for p in parts if p.text
    ]
    return Extract(
        fold(" ".join(f"{name}:{headers[name][0][:240]}" for name in kept if name in headers)),
        fold(" ".join([*headers.get("subject", [])[:1], *texts]))[:3000],
    )
