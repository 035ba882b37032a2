"""Facts about a message's sender and form. They are in no language, so their weights can ship."""

import re
from typing import NamedTuple

from imapksvm.mail import headers
from imapksvm.mail.domains import Site, domain_of, is_mail_provider, site_of
from imapksvm.mail.folding import words_of
from imapksvm.mail.message import Mail
from imapksvm.mail.results import Results


class Facts(NamedTuple):
    # What the receiving server found. Where it writes no results, none of these holds.
    checked: bool
    proven: bool
    signed_by_own_domain: bool
    dmarc_fails: bool
    spf_fails: bool
    broken_signature: bool
    nothing_passes: bool
    # The address.
    any_sender: bool
    malformed_sender: bool
    mail_provider: bool
    tenant: bool
    random_domain: bool
    random_address: bool
    # Whether the parts agree.
    name_in_domain: bool
    name_in_address: bool
    name_unrelated: bool
    decorated_name: bool
    domain_in_text: bool
    reply_elsewhere: bool
    reply_to_provider: bool
    all_agree: bool
    # The links.
    most_links_own: bool
    no_links_own: bool
    one_foreign_site: bool
    link_to_number: bool
    link_to_tenant: bool
    link_shortened: bool
    # The form.
    html_only: bool
    hardly_any_text: bool
    recipient_in_subject: bool
    fancy_letters: bool
    hides_text: bool
    discussion: bool


FROM_RESULTS = slice(Facts._fields.index("any_sender"))

_HOST = re.compile(r"(?i:https?:)?//(?:(?=[^/?#\\@]*+@)[^/?#\\]*@)?([^/?#:\\]+)")
_NUMERIC_HOST = re.compile(r"(?i:https?:)?//[\d.]++(?:[:/]|$)")
_SHORTENED = re.compile(r"https?://(?:\w{1,5}\.\w\w|tinyurl\.com)/[\w-]{4,12}/?(?:[?#]|$)")
# Unpronounceable, letters and digits in turns, or a numbered subdomain.
_RANDOM = re.compile(r"[b-df-hj-np-tv-xz]{6}|[a-z]\d++[a-z]++\d|[a-z]{3}\d{1,3}\.[^.]++\.")
_RANDOM_MAILBOX = re.compile(r"\d{5}|[b-df-hj-np-tv-xz]{7}")
_DECORATION = re.compile(r"[!$%*_\u2600-\u27bf\U0001f000-\U0001faff]")
# Mathematical and enclosed letters, and Greek or Cyrillic ones inside a Latin word.
_FANCY = re.compile(
    "[\U0001d400-\U0001d7ff\u24b6-\u24e9\U0001f130-\U0001f189]"
    "|[a-zA-Z][\u0391-\u03c9\u0400-\u04ff]|[\u0391-\u03c9\u0400-\u04ff][a-zA-Z]"
)
_FEW_CHARS = 300
_MAX_LINKS = 40
_MAX_CHARS = 300


def facts_of(mail: Mail, text: str, results: Results) -> Facts:
    """`text` is the folded subject and text."""
    name, address = mail.sender.name[:_MAX_CHARS], mail.sender.address[-_MAX_CHARS:]
    local, _, host = address.rpartition("@")
    site, words, said = site_of(host), words_of(name), results.outcomes
    is_provided, is_discussed = is_mail_provider(address), headers.is_discussion(mail)
    is_malformed = mail.is_sender_ambiguous or not site.is_valid
    label = site.label.replace("-", "") if site.is_valid and not is_provided else ""
    in_domain = bool(label) and _is_made_from(words or words_of(local), site.label)
    mailbox = "".join(words_of(local))
    is_related = in_domain or _is_made_from(words, mailbox)
    is_diverted = mail.reply_to not in ("", address) and not is_discussed
    reply_elsewhere = is_diverted and site_of(domain_of(mail.reply_to)) != site
    links = mail.links[:_MAX_LINKS]
    hosts = [found[1] for found in map(_HOST.match, links) if found]
    sites = {host: site_of(host.lower()) for host in set(hosts)}
    linked = list(map(sites.__getitem__, hosts))
    foreign = [other for other in linked if other.label != site.label]
    all_lead_away = bool(linked) and len(_strange(foreign, mail)) == len(linked)
    no_links_own = all_lead_away and mail.has_html
    heading = f"{name} {mail.subject[:_MAX_CHARS]}"
    recipient = headers.first(mail, "to").rpartition("<")[2].partition(">")[0]
    return Facts(
        checked=results.authserv is not None,
        proven=results.proof == "pass",
        signed_by_own_domain="dkim=own" in said and not is_provided,
        dmarc_fails="dmarc=fail" in said,
        spf_fails="spf=fail" in said or "spf=softfail" in said,
        broken_signature="dkim=fail" in said and "dkim=pass" not in said,
        nothing_passes=bool(said) and "spf=pass" not in said and "dkim=pass" not in said,
        any_sender=True,
        malformed_sender=is_malformed,
        mail_provider=is_provided,
        tenant=site.is_tenant,
        random_domain=bool(_RANDOM.search(host)),
        random_address=bool(_RANDOM_MAILBOX.search(local)),
        name_in_domain=in_domain,
        name_in_address=not in_domain and _is_personal(words, mailbox),
        name_unrelated=bool(words) and not is_related,
        decorated_name=bool(_DECORATION.search(name)),
        domain_in_text=len(label) > 2 and label.encode(errors="replace") in _run_together(text),
        reply_elsewhere=reply_elsewhere,
        reply_to_provider=is_diverted and is_mail_provider(mail.reply_to),
        all_agree=in_domain
        and not (is_malformed or site.is_tenant or reply_elsewhere or no_links_own),
        most_links_own=not is_provided and 2 * len(foreign) < len(linked),
        no_links_own=no_links_own,
        one_foreign_site=all_lead_away and len(linked) > 1 and len(set(linked)) == 1,
        link_to_number=any(map(_NUMERIC_HOST.match, links + mail.images[:_MAX_LINKS])),
        link_to_tenant=any(other.is_tenant for other in foreign),
        link_shortened=any(map(_SHORTENED.match, links)),
        html_only=mail.has_html and not mail.has_plain,
        hardly_any_text=bool(mail.images) and len(text) < _FEW_CHARS,
        recipient_in_subject="@" in recipient and recipient in heading.lower(),
        fancy_letters=not heading.isascii() and bool(_FANCY.search(heading)),
        hides_text=mail.hides_text,
        discussion=is_discussed,
    )


def _run_together(text: str) -> bytes:
    return text.encode().translate(None, b" -")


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


def _strange(foreign: list[Site], mail: Mail) -> list[Site]:
    """A mailing service counts its clicks on the domain from which it sends."""
    carriers = [headers.bounce_domain(mail), *headers.signers(mail)] if foreign else []
    labels = {site_of(domain).label for domain in carriers}
    return [other for other in foreign if other.label not in labels]
