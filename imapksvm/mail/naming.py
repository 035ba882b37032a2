"""What a sender's name and address say about each other."""

import re
from functools import lru_cache

from msgspec import Struct

from imapksvm.mail.domains import Site, is_mail_provider, site_of
from imapksvm.mail.folding import words_of
from imapksvm.mail.people import Person

# Unpronounceable, letters and digits in turns, or a numbered subdomain.
_RANDOM = re.compile(r"[b-df-hj-np-tv-xz]{6}|[a-z]\d++[a-z]++\d|[a-z]{3}\d{1,3}\.[^.]++\.")
_RANDOM_MAILBOX = re.compile(r"\d{5}|[b-df-hj-np-tv-xz]{7}")
_DECORATION = re.compile(r"[!$%*_\u2600-\u27bf\U0001f000-\U0001faff]")
_MAX_CHARS = 300


class Naming(Struct, frozen=True):
    site: Site
    is_provided: bool
    brand: bytes  # The domain's own name, as it would stand in a text without spaces.
    is_domain_random: bool
    is_address_random: bool
    is_in_domain: bool
    is_in_address: bool
    is_unrelated: bool
    is_decorated: bool


def naming_of(sender: Person) -> Naming:
    return _naming_of(sender.name[:_MAX_CHARS], sender.address[-_MAX_CHARS:])


@lru_cache(maxsize=1024)  # Most mail comes from a few senders.
def _naming_of(name: str, address: str) -> Naming:
    local, _, host = address.rpartition("@")
    site, is_provided = site_of(host), is_mail_provider(address)
    words, local_words = words_of(name), words_of(local)
    brand = site.label.replace("-", "") if site.is_valid and not is_provided else ""
    in_domain = bool(brand) and _is_made_from(words or local_words, site.label)
    mailbox = "".join(local_words)
    return Naming(
        site,
        is_provided,
        brand=brand.encode(errors="replace") if len(brand) > 2 else b"",
        is_domain_random=bool(_RANDOM.search(host)),
        is_address_random=bool(_RANDOM_MAILBOX.search(local)),
        is_in_domain=in_domain,
        is_in_address=not in_domain and _is_personal(words, mailbox),
        is_unrelated=bool(words) and not (in_domain or _is_made_from(words, mailbox)),
        is_decorated=bool(_DECORATION.search(name)),
    )


def _is_made_from(words: list[str], label: str) -> bool:
    """Whether `label` is in the name, holds a word of it, or starts with its initials."""
    parts, label = label.split("-"), label.replace("-", "")
    if len(label) > 2 and label in "".join(words):
        return True
    if any(
        (len(word) > 3 and word in label) or (len(word) > 1 and word in parts) for word in words
    ):
        return True
    initials = iter([word[0] for word in words])
    return 2 < len(label) < 6 and all(letter in initials for letter in label[:3])


def _is_personal(words: list[str], mailbox: str) -> bool:
    """As in jane.doe or jdoe. Any sender can match one word, as in "Support" <support@…>."""
    return len(words) > 1 and all(word[0] in mailbox for word in words) and words[-1] in mailbox
