"""Who a message is from and to, and what a receiving server said about the sender."""

from dataclasses import dataclass

from imapksvm.mail.domains import domain_of
from imapksvm.mail.fields import Headers, prepared, read_headers, subject_of
from imapksvm.mail.mime import split
from imapksvm.mail.people import read_people, read_sender
from imapksvm.mail.results import Proof, results_of

_MAX_SHOWN = 200


@dataclass(frozen=True, slots=True)
class Envelope:
    sender: str  # Empty where clients would disagree on it, so that it earns no trust.
    subject: str
    # From Authentication-Results (RFC 8601), which a sender may have written.
    authserv: str | None = None
    proof: Proof = "none"
    # Only the receiving server can write above the top Received line.
    is_proof_on_top: bool = False
    name: str = ""  # The display name.


def read_envelope(raw: bytes) -> Envelope:
    headers = _headers(raw)
    person, is_ambiguous = read_sender(headers.get("from", []))
    sender = "" if is_ambiguous else person.address[:_MAX_SHOWN]
    results = results_of(raw, domain_of(sender))
    return Envelope(
        sender,
        subject_of(headers)[:_MAX_SHOWN],
        results.authserv,
        results.proof,
        results.is_on_top,
        person.name[:_MAX_SHOWN],
    )


def read_recipients(raw: bytes) -> dict[str, str]:
    """Whom the user chose to write to, as address: name. An out-of-office reply chooses nobody."""
    headers = _headers(raw)
    if not headers.get("auto-submitted", ["no"])[0].lower().startswith("no"):
        return {}
    people = read_people([value for name in ("to", "cc", "bcc") for value in headers.get(name, ())])
    return {person.address: person.name[:_MAX_SHOWN] for person in people}


def _headers(raw: bytes) -> Headers:
    message = prepared(raw)
    return read_headers(message, split(message))
