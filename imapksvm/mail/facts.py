"""Facts about a message's sender and form. They are in no language, so their weights can ship."""

import re
from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct

from imapksvm.mail import headers
from imapksvm.mail.domains import Site, domain_of, is_mail_provider, site_of
from imapksvm.mail.message import Mail
from imapksvm.mail.naming import naming_of


class Facts(Struct):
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


FACT_NAMES = Facts.__struct_fields__
FROM_RESULTS = slice(FACT_NAMES.index("any_sender"))

_HOST = re.compile(r"(?i:https?:)?//(?:(?=[^/?#\\@]*+@)[^/?#\\]*@)?([^/?#:\\]+)")
_NUMERIC_HOST = re.compile(r"(?i:https?:)?//[\d.]++(?:[:/]|$)")
_SHORTENED = re.compile(r"https?://(?:\w{1,5}\.\w\w|tinyurl\.com)/[\w-]{4,12}/?(?:[?#]|$)")
# Mathematical and enclosed letters, and Greek or Cyrillic ones inside a Latin word.
_FANCY = re.compile(
    "[\U0001d400-\U0001d7ff\u24b6-\u24e9\U0001f130-\U0001f189]"
    "|[a-zA-Z][\u0391-\u03c9\u0400-\u04ff]|[\u0391-\u03c9\u0400-\u04ff][a-zA-Z]"
)
_FEW_CHARS = 300
_MAX_LINKS = 40
_MAX_CHARS = 300


def facts_of(mail: Mail, text: str) -> Facts:
    """`text` is the folded subject and text."""
    naming, results = naming_of(mail.sender), mail.results
    site, is_provided, said = naming.site, naming.is_provided, results.outcomes
    is_discussed = headers.is_discussion(mail)
    is_malformed = mail.is_sender_ambiguous or not site.is_valid
    is_diverted = mail.reply_to not in ("", mail.sender.address) and not is_discussed
    reply_elsewhere = is_diverted and site_of(domain_of(mail.reply_to)) != site
    links = mail.links[:_MAX_LINKS]
    hosts = [found[1] for found in map(_HOST.match, links) if found]
    sites = {host: site_of(host.lower()) for host in set(hosts)}
    foreign = {host: other for host, other in sites.items() if other.label != site.label}
    all_lead_away = 0 < len(foreign) == len(sites) and not _is_carriers(sites.values(), mail)
    no_links_own = all_lead_away and mail.has_html
    heading = f"{mail.sender.name[:_MAX_CHARS]} {mail.subject[:_MAX_CHARS]}"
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
        random_domain=naming.is_domain_random,
        random_address=naming.is_address_random,
        name_in_domain=naming.is_in_domain,
        name_in_address=naming.is_in_address,
        name_unrelated=naming.is_unrelated,
        decorated_name=naming.is_decorated,
        domain_in_text=bool(naming.brand) and naming.brand in text.encode().translate(None, b" -"),
        reply_elsewhere=reply_elsewhere,
        reply_to_provider=is_diverted and is_mail_provider(mail.reply_to),
        all_agree=naming.is_in_domain
        and not (is_malformed or site.is_tenant or reply_elsewhere or no_links_own),
        most_links_own=not is_provided and 2 * sum(map(hosts.count, foreign)) < len(hosts),
        no_links_own=no_links_own,
        one_foreign_site=all_lead_away and len(hosts) > 1 and len(set(sites.values())) == 1,
        link_to_number=any(map(_NUMERIC_HOST.match, links + mail.images[:_MAX_LINKS])),
        link_to_tenant=any(map(attrgetter("is_tenant"), foreign.values())),
        link_shortened=any(map(_SHORTENED.match, links)),
        html_only=mail.has_html and not mail.has_plain,
        hardly_any_text=bool(mail.images) and len(text) < _FEW_CHARS,
        recipient_in_subject="@" in recipient and recipient in heading.lower(),
        fancy_letters=not heading.isascii() and bool(_FANCY.search(heading)),
        hides_text=mail.hides_text,
        discussion=is_discussed,
    )


def _is_carriers(linked: Iterable[Site], mail: Mail) -> bool:
    """Whether any is. A mailing service counts its clicks on the domain from which it sends."""
    carriers = [headers.bounce_domain(mail), *headers.signers(mail)]
    labels = {site_of(domain).label for domain in carriers}
    return not labels.isdisjoint(map(attrgetter("label"), linked))
