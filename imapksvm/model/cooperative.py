"""The cooperative model: the SVMs settle clear cases, and neighbours help in the critical zone."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from imapksvm.model.committee import Committee
from imapksvm.model.fusion import Fusion
from imapksvm.model.rows import Flags, Floats, Indices, Rows
from imapksvm.model.settings import Settings
from imapksvm.model.votes import closest, spam_lead

# At this cosine in sample space, a message is a near copy of an example.
_NEAR_COPY = 0.7


class Consultation(NamedTuple):
    """What the neighbours say of each row. All is 0 where they were not asked."""

    votes: Floats  # Feature space's, then sample space's.
    nearest_spam: Floats
    nearest_ham: Floats
    copied_correction: Floats  # 1 for a near copy of mail corrected to spam, -1 to ham.


class Assessment(NamedTuple):
    log_odds: Floats
    opinions: Floats
    in_zone: Flags
    neighbours: Consultation


@dataclass
class Calibration:
    without_votes: Fusion
    with_votes: Fusion
    # Nearly all held-out spam was at least this similar to some known spam.
    familiar: Floats

    def in_zone(self, opinions: Floats, settings: Settings) -> Flags:
        log_odds = self.without_votes.log_odds(opinions)
        return (settings.zone[0] < log_odds) & (log_odds < settings.zone[1])

    def log_odds(self, opinions: Floats, in_zone: Flags, votes: Floats) -> Floats:
        helped = self.with_votes.log_odds(np.hstack([opinions, votes]))
        return np.where(in_zone, helped, self.without_votes.log_odds(opinions))


@dataclass
class CooperativeModel:
    committee: Committee
    calibration: Calibration
    keys: Indices  # Of every example, pruned or not.
    is_spam: Flags
    settings: Settings = field(default_factory=Settings, init=False)

    def assess(self, rows: Rows) -> Assessment:
        opinions = self.committee.opinions(rows)
        in_zone = self.calibration.in_zone(opinions, self.settings)
        neighbours = consult(self.committee, rows, in_zone, self.settings)
        log_odds = self.calibration.log_odds(opinions, in_zone, neighbours.votes)
        return Assessment(log_odds, opinions, in_zone, neighbours)

    def learn(self, key: int, row: Rows, is_spam: bool, is_correction: bool) -> None:
        if self.committee.exemplars.find(key) is None:
            # Pruning kept no columns for a known key, but they are the same as the new ones.
            for was_spam in self.is_spam[self.keys == key]:
                self.committee.counts.add(row.row(0), was_spam, -1)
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


def consult(committee: Committee, rows: Rows, in_zone: Flags, settings: Settings) -> Consultation:
    count = len(rows)
    said = Consultation(np.zeros((count, 2)), np.zeros(count), np.zeros(count), np.zeros(count))
    if not in_zone.any():
        return said
    found = committee.neighbours(rows, np.flatnonzero(in_zone), settings.shortlist)
    for space, (members, similarities) in enumerate(found):
        said.votes[in_zone, space] = spam_lead(similarities, committee.exemplars.is_spam[members])
    members, similarities = found[1]
    is_spam = committee.exemplars.is_spam[members]
    said.nearest_spam[in_zone] = closest(similarities, is_spam)
    said.nearest_ham[in_zone] = closest(similarities, ~is_spam)
    is_copy = committee.exemplars.is_correction[members] & (similarities >= _NEAR_COPY)
    said.copied_correction[in_zone] = np.sign(spam_lead(similarities * is_copy, is_spam))
    return said
