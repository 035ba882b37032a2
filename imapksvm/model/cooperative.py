"""The cooperative model: the SVMs settle clear cases, and neighbours help in the critical zone."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from imapksvm.model.committee import Committee
from imapksvm.model.fusion import Fusion
from imapksvm.model.rows import Flags, Floats, Indices, Rows
from imapksvm.model.settings import Settings
from imapksvm.model.votes import closest, spam_lead

# At this cosine in sample space, a message is a near copy of an example.
_NEAR_COPY = 0.7
# Mail resembles ham when a known ham is this similar, and has this share of the best spam's.
_RESEMBLANCE = 0.4
_RIVALRY = 0.8
# Doubted ham speaks for mail that it is closer to than any spam is, by this much.
_DOUBTED_LEAD = 0.1
_VOTERS = 3
_TYPICAL_SIMILARITY = 0.25
# A higher score makes up for some lack of a similar spam: this much for each unit of log-odds.
_FAMILIARITY_PER_LOG_ODDS = 0.01


class Consultation(NamedTuple):
    """What the neighbours say of each row. All is 0 where they were not asked."""

    # The mean similarity of the few nearest of each class: in feature space, then in sample space.
    nearest_spam: Floats
    nearest_ham: Floats
    # 1 for a near copy of mail corrected to spam. -1 for one of mail corrected to ham, and for
    # mail that is most like doubted ham.
    precedent: Floats
    resembles_ham: Flags

    @property
    def likeness(self) -> Floats:
        """How close known spam is."""
        likeness: Floats = self.nearest_spam.mean(axis=1)
        return likeness

    @property
    def votes(self) -> Floats:
        """The vote of each space, and then the likeness."""
        leads = spam_lead(self.nearest_spam, self.nearest_ham)
        return np.column_stack([leads, self.likeness - _TYPICAL_SIMILARITY])

    def familiarity(self, log_odds: Floats) -> Floats:
        return self.likeness + _FAMILIARITY_PER_LOG_ODDS * log_odds


class Assessment(NamedTuple):
    log_odds: Floats
    opinions: Floats
    in_zone: Flags
    neighbours: Consultation
    is_unfamiliar: Flags

    def arrays(self) -> list[NDArray[Any]]:
        return [self.log_odds, self.opinions, self.in_zone, *self.neighbours, self.is_unfamiliar]


@dataclass
class Calibration:
    without_votes: Fusion
    with_votes: Fusion
    # Nearly all held-out spam that scored high had at least this familiarity.
    familiar: Floats
    # Extra log-odds that a spam verdict takes, because of what held-out ham scored.
    caution: Floats

    def assess(self, opinions: Floats, asked: Flags, neighbours: Consultation) -> Assessment:
        helped = self.with_votes.log_odds(np.hstack([opinions, neighbours.votes]))
        log_odds = np.where(asked, helped, self.without_votes.log_odds(opinions))
        is_unfamiliar = asked & (neighbours.familiarity(log_odds) < self.familiar)
        return Assessment(log_odds, opinions, asked, neighbours, is_unfamiliar)


@dataclass
class CooperativeModel:
    committee: Committee
    calibration: Calibration
    keys: Indices  # Of every example, pruned or not.
    is_spam: Flags
    settings: Settings = field(default_factory=Settings, init=False)

    def assess(self, rows: Rows) -> Assessment:
        opinions = self.committee.opinions(rows)
        asked = in_zone(self.calibration.without_votes.log_odds(opinions), self.settings)
        neighbours = consult(self.committee, rows, asked, self.settings)
        return self.calibration.assess(opinions, asked, neighbours)

    def learn(self, key: int, row: Rows, is_spam: bool, is_correction: bool) -> None:
        if self.committee.exemplars.find(key) is None:
            # Pruning kept no columns for a known key, but they are the same as the new ones.
            for was_spam in self.is_spam[self.keys == key]:
                self.committee.count(row, was_spam, -1, self.settings)
        self.forget(key)
        self.committee.learn(key, row, is_spam, is_correction, self.settings)
        self.keys = np.append(self.keys, key)
        self.is_spam = np.append(self.is_spam, is_spam)

    def forget(self, key: int) -> None:
        """A pruned example had next to no say. What it had goes at the next batch fit."""
        if (index := self.committee.exemplars.find(key)) is not None:
            self.committee.forget(index, self.settings)
        others = self.keys != key
        self.keys, self.is_spam = self.keys[others], self.is_spam[others]


def in_zone(log_odds: Floats, settings: Settings) -> Flags:
    return (settings.zone[0] < log_odds) & (log_odds < settings.zone[1])


def consult(committee: Committee, rows: Rows, asked: Flags, settings: Settings) -> Consultation:
    size = len(rows)
    said = Consultation(
        np.zeros((size, 2)), np.zeros((size, 2)), np.zeros(size), np.zeros(size, np.bool_)
    )
    if not asked.any():
        return said
    exemplars = committee.exemplars
    found = committee.neighbours(rows, np.flatnonzero(asked), settings.shortlist)
    is_spam, is_doubted = exemplars.is_spam[found.members], exemplars.is_doubted[found.members]
    for space, similarities in enumerate((found.in_feature_space, found.in_sample_space)):
        said.nearest_spam[asked, space] = closest(similarities, is_spam, _VOTERS)
        said.nearest_ham[asked, space] = closest(similarities, ~is_spam & ~is_doubted, _VOTERS)
    is_copy = exemplars.is_correction[found.members] & (found.in_sample_space >= _NEAR_COPY)
    spam_copy = closest(found.in_sample_space, is_copy & is_spam)
    ham_copy = closest(found.in_sample_space, is_copy & ~is_spam)
    ham, spam, doubted = (
        closest(found.in_sample_space, side) for side in (~is_spam, is_spam, is_doubted)
    )
    is_shielded = (doubted > spam + _DOUBTED_LEAD) & (spam_copy == 0)
    said.precedent[asked] = np.where(is_shielded, -1, np.sign(spam_copy - ham_copy))
    said.resembles_ham[asked] = ham >= np.maximum(_RESEMBLANCE, _RIVALRY * spam)
    return said
