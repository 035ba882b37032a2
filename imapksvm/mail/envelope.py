"""Who a message is from and to, and what a receiving server said about the sender."""

from msgspec import Struct

from imapksvm.mail.heading import Heading, read_heading
from imapksvm.mail.people import read_people
from imapksvm.mail.results import Proof

_MAX_SHOWN = 200


class Envelope(Struct, frozen=True):
    sender: str  # Empty where clients would disagree on it, so that it earns no trust.
    subject: str
    # From Authentication-Results (RFC 8601), which a sender may have written.
    authserv: str | None = None
    proof: Proof = "none"
    # Only the receiving server can write above the top Received line.
    is_proof_on_top: bool = False
    name: str = ""  # The display name.


def read_envelope(raw: bytes) -> Envelope:
    return envelope_from(read_heading(raw))


def envelope_from(mail: Heading) -> Envelope:
    name, address = mail.sender
    authserv, proof, is_on_top, _ = mail.results
    sender = "" if mail.is_sender_ambiguous else address[:_MAX_SHOWN]
    return Envelope(
        sender, mail.subject[:_MAX_SHOWN], authserv, proof, is_on_top, name[:_MAX_SHOWN]
    )


def read_recipients(raw: bytes) -> dict[str, str]:
    """Whom the user chose to write to, as address: name. An out-of-office reply chooses nobody."""
    headers = read_heading(raw).headers
    if not headers.get("auto-submitted", ["no"])[0].lower().startswith("no"):
        return {}
    people = read_people([value for name in ("to", "cc", "bcc") for value in headers.get(name, ())])
    return {person.address: person.name[:_MAX_SHOWN] for person in people}
