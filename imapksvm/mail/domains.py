"""Domain names: who registered them, and who shares them."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from publicsuffixlist import PSLFILE, PublicSuffixList

# Anyone can have an address here, so the domain says nothing about who writes.
_MAIL_PROVIDERS = frozenset(
    """
    gmail.com googlemail.com outlook.com outlook.de outlook.fr outlook.es hotmail.com hotmail.co.uk
    hotmail.de hotmail.fr hotmail.es hotmail.it live.com live.co.uk live.de live.fr live.nl msn.com
    yahoo.com yahoo.co.uk yahoo.co.jp yahoo.com.br yahoo.de yahoo.fr yahoo.es yahoo.it ymail.com
    aol.com icloud.com me.com mac.com proton.me protonmail.com pm.me tutanota.com tuta.io zoho.com
    fastmail.com mail.com gmx.com gmx.net gmx.de gmx.at gmx.ch web.de t-online.de freenet.de
    posteo.de mailbox.org orange.fr free.fr laposte.net libero.it seznam.cz wp.pl o2.pl onet.pl
    mail.ru yandex.ru yandex.com ukr.net qq.com 163.com 126.com sina.com naver.com daum.net
    uol.com.br bol.com.br rediffmail.com comcast.net att.net verizon.net btinternet.com
    """.split()  # noqa: SIM905
)
# Services that hand out subdomains to anyone, and that the public suffix list leaves out.
_LANDLORDS = frozenset({"onmicrosoft.com", "zendesk.com", "freshdesk.com", "windows.net"})
_LONGEST_NAME = 253


class Site(NamedTuple):
    """The part of a host name that has one owner."""

    domain: str  # example.co.uk
    label: str  # example
    is_valid: bool  # It ends in a suffix that exists.
    is_tenant: bool  # A hosting service gave it out.


def domain_of(address: str) -> str:
    return address.rpartition("@")[2]


def is_within(domain: str, parent: str) -> bool:
    return domain == parent or domain.endswith(f".{parent}")


def site_of(host: str) -> Site:
    """`host` is in lower case."""
    return _site_of(host[-_LONGEST_NAME:])


def is_mail_provider(address: str) -> bool:
    return domain_of(address) in _MAIL_PROVIDERS


def party_of(address: str) -> str:
    """Who answers for an address: its domain's owner, or at a mail provider, its own."""
    return address if is_mail_provider(address) else site_of(domain_of(address)).domain


@lru_cache(maxsize=4096)
def _site_of(host: str) -> Site:
    domain = _suffixes(_top(host)).privatesuffix(host) or host
    if domain in _LANDLORDS:
        domain = ".".join(host.split(".")[-3:])
    label, _, suffix = domain.partition(".")
    return Site(domain, label, *_suffix_facts(suffix if label else ""))


@lru_cache(maxsize=256)
def _suffix_facts(suffix: str) -> tuple[bool, bool]:
    """Whether it exists, and whether it is a hosting service's."""
    second, _, top = suffix.rpartition(".")
    # A registry's own second level is short and under a country, as in co.uk or com.br.
    is_tenant = bool(second) and (len(top) > 2 or len(second) > 4)
    known = _suffixes(_top(suffix)).publicsuffix(suffix, False)
    return top.startswith("xn--") or known is not None, is_tenant


def _top(host: str) -> str:
    return host.rstrip(".").rpartition(".")[2]


@lru_cache(maxsize=256)
def _suffixes(top: str) -> PublicSuffixList:
    """Only the rules under one top-level name: parsing them all would slow every command."""
    return PublicSuffixList(_rules().get(top, []), accept_encoded_idn=False)


@cache
def _rules() -> dict[str, list[str]]:
    by_top = defaultdict(list)
    for rule in re.findall(r"\n([^/\s]\S*)", Path(PSLFILE).read_text(encoding="utf-8")):
        by_top[rule.rpartition(".")[2]].append(rule)
    return by_top
