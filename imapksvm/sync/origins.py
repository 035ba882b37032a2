"""The list and the stream that a message belongs to, from its header alone."""

from imapksvm.isolation import Fault, attempt
from imapksvm.mail.heading import read_heading
from imapksvm.mail.origin import Origin, origin_of


def read_origin(raw: bytes) -> Origin:
    heading = attempt(read_heading, raw)
    return origin_of(read_heading(b"") if isinstance(heading, Fault) else heading)


def proven_stream(raw: bytes | None) -> str:
    """Empty for mail that is not bulk, or not proven."""
    origin = read_origin(raw or b"")
    return origin.stream if origin.results.proof == "pass" else ""
