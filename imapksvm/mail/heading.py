"""What a message's header says, as a mail program shows it."""

from collections.abc import Mapping

from msgspec import Struct

from imapksvm.mail.domains import domain_of
from imapksvm.mail.fields import Headers, prepared, read_headers, subject_of
from imapksvm.mail.mime import split
from imapksvm.mail.people import Person, read_sender
from imapksvm.mail.results import NO_RESULTS, Results, results_of


class Heading(Struct):
    headers: Mapping[str, list[str]]  # Names in lower case; values unfolded, not decoded.
    sender: Person
    is_sender_ambiguous: bool
    reply_to: str
    subject: str
    results: Results


def read_heading(raw: bytes) -> Heading:
    message = prepared(raw)
    return heading_of(read_headers(message, split(message)), raw)


def heading_of(headers: Headers, raw: bytes) -> Heading:
    sender, is_ambiguous = read_sender(headers.get("from", []))
    domain = "" if is_ambiguous else domain_of(sender.address)
    return Heading(
        headers,
        sender,
        is_ambiguous,
        read_sender(headers["reply-to"])[0].address if "reply-to" in headers else "",
        subject_of(headers),
        results_of(raw, domain) if "authentication-results" in headers else NO_RESULTS,
    )
