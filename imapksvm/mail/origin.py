"""Who a message says it is from, in the terms in which a user's history is kept."""

from msgspec import Struct

from imapksvm.mail import headers
from imapksvm.mail.domains import domain_of, party_of, site_of
from imapksvm.mail.folding import words_of
from imapksvm.mail.heading import Heading
from imapksvm.mail.results import Results

_MAX_NAME_CHARS = 120


class Origin(Struct, frozen=True):
    party: str  # See `party_of`. Empty if clients would disagree on the address.
    name: str  # The folded words of the display name, or else of the address.
    is_name_telling: bool  # Unlike "Support", it stands for this sender.
    carrier: str  # The domain to which it would bounce.
    discussion: str  # The list through which it came, if readers can write to it.
    stream: str  # For bulk mail: its list, or else its address.
    results: Results


def origin_of(mail: Heading) -> Origin:
    name, address = mail.sender
    party = "" if mail.is_sender_ambiguous else party_of(address)
    words = words_of((name or address)[:_MAX_NAME_CHARS])
    is_discussion = headers.is_discussion(mail)
    list_id = headers.first(mail, "list-id").rpartition("<")[2].rstrip("> ")
    is_bulk = list_id or "list-unsubscribe" in mail.headers
    is_in_a_thread = "in-reply-to" in mail.headers
    is_stream = party and is_bulk and not (is_discussion or is_in_a_thread)
    return Origin(
        party,
        " ".join(words),
        len(words) > 1 or words == [site_of(domain_of(address)).label],
        site_of(headers.bounce_domain(mail)).domain,
        headers.first(mail, "list-post") if is_discussion else "",
        f"{party} {list_id or address}" if is_stream else "",
        mail.results,
    )
