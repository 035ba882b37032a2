"""The list and the stream that a message belongs to, from its header alone."""

from imapksvm.isolation import Fault, attempt
from imapksvm.mail.domains import domain_of
from imapksvm.mail.identity import split_header
from imapksvm.mail.message import read
from imapksvm.mail.origin import Origin, origin_of
from imapksvm.mail.results import results_of


def read_origin(raw: bytes) -> Origin:
    origin = attempt(_origin, raw)
    return _origin(b"") if isinstance(origin, Fault) else origin


def proven_stream(raw: bytes | None) -> str:
    """Empty for mail that is not bulk, or not proven."""
    origin = read_origin(raw or b"")
    return origin.stream if origin.results.proof == "pass" else ""


def _origin(raw: bytes) -> Origin:
    mail = read(split_header(raw)[0][1:] + b"\n\n")
    return origin_of(mail, results_of(raw, domain_of(mail.sender.address)))
