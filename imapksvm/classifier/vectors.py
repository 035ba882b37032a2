"""Where raw mail becomes the rows and facts of `model`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from imapksvm.isolation import Fault, attempt
from imapksvm.mail import features
from imapksvm.mail.domains import domain_of
from imapksvm.mail.extract import Extract, extract_of
from imapksvm.mail.facts import FROM_RESULTS, Facts, facts_of
from imapksvm.mail.message import read
from imapksvm.mail.origin import Origin, origin_of
from imapksvm.mail.results import Results, results_of
from imapksvm.model.rows import Flags, Rows

EDGES = np.array(features.EDGES)
ALL_VIEWS = range(len(features.VIEWS))


class Description(NamedTuple):
    extract: Extract
    facts: Facts
    origin: Origin


class Vectors(NamedTuple):
    """Of those messages of a batch that can be read."""

    is_readable: list[bool]
    rows: Rows
    facts: Flags
    origins: list[Origin]


def describe(raw: bytes) -> Description:
    mail = read(raw)
    extract = extract_of(mail)
    domain = "" if mail.is_sender_ambiguous else domain_of(mail.sender.address)
    has_results = "authentication-results" in mail.headers
    results = results_of(raw, domain) if has_results else Results()
    facts = facts_of(mail, f"{extract.subject} {extract.text}", results)
    return Description(extract, facts, origin_of(mail, results))


def rows_of(mails: Sequence[Extract], views: range = ALL_VIEWS) -> Rows:
    edges = EDGES[views.start : views.stop + 1]
    return Rows(*features.columns(mails, views), edges) if mails else Rows.join([], edges)


def fact_table(facts: Sequence[Facts]) -> Flags:
    return np.frombuffer(bytearray().join(map(bytes, facts)), np.bool_).reshape(
        -1, len(Facts._fields)
    )


def believed(facts: Flags, is_checked: Flags) -> Flags:
    """Results that the receiver did not write count for nothing."""
    facts[~is_checked, FROM_RESULTS] = False
    return facts


def vectorise(raws: Sequence[bytes]) -> Vectors:
    attempts = [attempt(describe, raw) for raw in raws]
    mails = [mail for mail in attempts if not isinstance(mail, Fault)]
    return Vectors(
        [not isinstance(mail, Fault) for mail in attempts],
        rows_of([mail.extract for mail in mails]),
        fact_table([mail.facts for mail in mails]),
        [mail.origin for mail in mails],
    )
