"""Where raw mail becomes the rows and facts of `model`."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from imapksvm.isolation import Fault, attempt
from imapksvm.mail import features
from imapksvm.mail.envelope import Envelope, envelope_from
from imapksvm.mail.extract import Extract, extract_of
from imapksvm.mail.facts import FACT_NAMES, FROM_RESULTS, Facts, facts_of
from imapksvm.mail.message import read
from imapksvm.mail.origin import Origin, origin_of
from imapksvm.model.rows import Flags, Rows

EDGES = np.array(features.EDGES)
ALL_VIEWS = range(len(features.VIEWS))


class Description(Struct):
    extract: Extract
    facts: Facts
    origin: Origin
    envelope: Envelope


class Vectors(NamedTuple):
    """Of those messages of a batch that can be read."""

    is_readable: list[bool]
    rows: Rows
    facts: Flags
    origins: list[Origin]


def describe(raw: bytes) -> Description:
    mail = read(raw)
    extract = extract_of(mail)
    facts = facts_of(mail, f"{extract.subject} {extract.text}")
    return Description(extract, facts, origin_of(mail), envelope_from(mail))


def rows_of(mails: Sequence[Extract], views: range = ALL_VIEWS) -> Rows:
    edges = EDGES[views.start : views.stop + 1]
    return Rows(*features.columns(mails, views), edges) if mails else Rows.join([], edges)


def fact_table(facts: Sequence[Facts]) -> Flags:
    flags = bytearray(chain.from_iterable(map(astuple, facts)))
    return np.frombuffer(flags, np.bool_).reshape(-1, len(FACT_NAMES))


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
