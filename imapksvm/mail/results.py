"""What a receiving server said about the sender (RFC 8601), and whether it really said so.

A sender can write any header, but only below those of the receiver. So the topmost results are
the receiver's if they stand above every Received line, or name the server that heads the user's
kept mail. Such a server deletes results that arrive under its name (section 5).
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeVar

from imapksvm.mail.domains import site_of
from imapksvm.mail.limits import header_of

Proof = Literal["pass", "fail", "none"]
_Server = TypeVar("_Server")

_MAX_HEADER = 64 * 1024
_MAX_FIELD = 8192
_MAX_FIELDS = 16
_RESULTS = re.compile(rb"\nauthentication-results:(.*+(?:\n[ \t].*+|(?!))*+)")
_RECEIVED = b"\nreceived:"
# A receiver writes all of its results in one place, with none of these between.
_AUTHORS_FIELD = re.compile(rb"\n(?:from|subject|date|message-id):")
# Comments and quoted strings repeat the sender's words, which could imitate a result.
_REMARK = re.compile(r'\((?:[^()\\]++|\\.|\([^()]*+\)|(?!))*+\)|"(?:[^"\\]++|\\.|(?!))*+"')
_RESULT = re.compile(r"\s*+(spf|dkim|dmarc)\s*+=\s*+(\w++)")
_DOMAIN = re.compile(r"\s(?:header\.(?:d|i|from)|smtp\.mailfrom)=(?:\S*@)?([\w.-]++)")


class Results(NamedTuple):
    authserv: str | None = None  # The domain of the server that they name. None: there are none.
    proof: Proof = "none"  # Of the From domain.
    is_on_top: bool = False
    # Such as "spf=softfail". A pass for the From domain also gives "dkim=own" or "spf=own".
    outcomes: frozenset[str] = frozenset()


NO_RESULTS = Results()


def results_of(raw: bytes, sender_domain: str) -> Results:
    """From the bytes as they came: with a stray CR dropped, a sender's field could pass for one."""
    header = b"\n" + header_of(raw[:_MAX_HEADER]).lower()
    first = _RESULTS.search(header)
    if first is None:
        return NO_RESULTS
    end = (header + _RECEIVED).find(_RECEIVED, first.end())
    if authors := _AUTHORS_FIELD.search(header, first.end(), end):
        end = authors.start()
    fields = [
        _REMARK.sub(" ", field[:_MAX_FIELD].decode("latin-1"))
        for field in _RESULTS.findall(header, first.start(), end)[:_MAX_FIELDS]
    ]
    authserv = _authserv(fields[0])
    if not authserv and _AUTHORS_FIELD.search(header, 0, first.start()):
        return NO_RESULTS  # Microsoft also writes these into the mail that it sends.
    own = [fields[0], *(field for field in fields[1:] if _authserv(field) == authserv)]
    outcomes = _outcomes(own, site_of(sender_domain).domain)
    is_on_top = _RECEIVED not in header[: first.start()]
    return Results(authserv, _proof(outcomes), is_on_top, outcomes)


def server_family(authserv: str) -> str:
    """mx1.example.org and spf.eu.example.org are one receiver."""
    return site_of(authserv.lower()).domain


def usual_receiver(authservs: Iterable[_Server]) -> _Server | None:
    """The server that heads most of the kept mail. Give each sender or list once."""
    counts = Counter(authservs)
    return next((name for name, n in counts.most_common(1) if n > counts.total() / 2), None)


def is_receivers(authserv: _Server | None, is_on_top: bool, receiver: _Server | None) -> bool:
    return authserv is not None and (is_on_top or authserv == receiver)


def _authserv(field: str) -> str:
    """Microsoft leaves the id out, and starts with the first result."""
    words = field.partition(";")[0].split()
    return server_family(words[0]) if words and "=" not in words[0] else ""


def _outcomes(fields: Iterable[str], sender_site: str) -> frozenset[str]:
    """A pass counts only in the first field that reports its method, which is surely genuine.

    DKIM is the exception: some servers write a field for each signature.
    """
    outcomes, reported = set(), set[str]()
    for field in fields:
        clauses = [(found, each) for each in field.split(";") if (found := _RESULT.match(each))]
        for found, clause in clauses:
            method, outcome = found.groups()
            is_repeated = method in reported and (method != "dkim" or len(reported) > 1)
            if outcome == "pass" and is_repeated:
                continue
            named = _DOMAIN.search(clause)
            is_own = site_of(named[1]).domain == sender_site if named else method == "dmarc"
            outcomes.add(f"{method}={outcome}")
            if outcome == "pass" and is_own and sender_site:
                outcomes.add(f"{method}=own")
        reported.update(found[1] for found, _ in clauses)
    return frozenset(outcomes)


def _proof(outcomes: frozenset[str]) -> Proof:
    if "dmarc=fail" in outcomes:
        return "fail"
    if outcomes & {"dmarc=own", "dkim=own", "spf=own"}:
        return "pass"
    return "fail" if "spf=fail" in outcomes and "dkim=pass" not in outcomes else "none"
