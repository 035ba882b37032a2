"""The cooperative model: the SVMs settle clear cases, and neighbours help in the critical zone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from imapksvm.model.ensemble import FIRST_VIEWS, Ensemble
from imapksvm.model.exemplars import FORGOTTEN
from imapksvm.model.fusion import Fusion
from imapksvm.model.rows import Flags, Floats, Indices, Rows
from imapksvm.model.settings import Settings
from imapksvm.model.votes import closest, spam_lead


class Cases(NamedTuple):
    """Messages to assess."""

    rows: Rows  # The first views.
    other_views: Callable[[Indices], Rows]  # Called only for the cases in the zone.
    facts: Flags
    history: Floats  # The log-odds of the sender's record.
    may_imitate: Flags  # The neighbours are asked however good it looks.
    breadth: Indices  # From how many senders ham is known, and spam.


class Consultation(NamedTuple):
    """What a closer look found. All is 0 where there was none."""

    opinions: Floats  # The margin in each view, and then the vote of each space.
    likeness: Floats  # To known ham and to known spam, in feature space.
    precedent: Floats  # 1 for a near copy of mail corrected to spam, and -1 to ham.
    originals: Indices  # The keys of the ham of which it is a near copy, filled up with FORGOTTEN.

    @classmethod
    def none(cls, size: int, views: int, voters: int) -> Self:
        blank = np.zeros((size, views + 2)), np.zeros((size, 2)), np.zeros(size)
        return cls(*blank, np.full((size, voters), FORGOTTEN))


class Assessment(NamedTuple):
    """The log-odds of spam are the sum of the first three."""

    content: Floats
    sender: Floats
    history: Floats
    in_zone: Flags
    is_unfamiliar: Flags
    found: Consultation

    @property
    def log_odds(self) -> Floats:
        return self.content + self.sender + self.history


@dataclass
class Calibration:
    quick: Fusion  # Of the first views.
    close: Fusion  # Of all views and the votes.
    familiar: Floats  # One number: mail with less likeness to known spam is unfamiliar.
    ham_tail: Floats  # One number: nearly all held-out ham had lower log-odds.

    def is_in_zone(self, margins: Floats, cases: Cases, settings: Settings) -> Flags:
        content, sender = self.quick.of_content(margins), self.quick.of_sender(cases.facts)
        log_odds = _limited(content, np.zeros(2), cases.breadth, settings) + sender + cases.history
        is_clear_ham = (log_odds < settings.zone_from) & ~cases.may_imitate
        # Two middling opinions may both be wrong about mail of a new kind, so one must be sure.
        is_clear_spam = np.minimum(log_odds, np.maximum(content, sender)) > settings.zone_to
        return np.asarray(~is_clear_ham & ~is_clear_spam)

    def assess(
        self, found: Consultation, in_zone: Flags, cases: Cases, settings: Settings
    ) -> Assessment:
        quick, close = self.quick, self.close
        margins = found.opinions[:, :FIRST_VIEWS]
        closely = _limited(
            close.of_content(found.opinions), found.likeness, cases.breadth, settings
        )
        return Assessment(
            np.where(in_zone, closely, quick.of_content(margins)),
            np.where(in_zone, close.of_sender(cases.facts), quick.of_sender(cases.facts)),
            cases.history,
            in_zone,
            in_zone & (found.likeness[:, 1] < self.familiar) & (found.precedent <= 0),
            found,
        )


@dataclass
class CooperativeModel:
    ensemble: Ensemble
    calibration: Calibration

    def assess(self, cases: Cases, settings: Settings) -> Assessment:
        found, in_zone = self.look(cases, settings)
        return self.calibration.assess(found, in_zone, cases, settings)

    def look(self, cases: Cases, settings: Settings) -> tuple[Consultation, Flags]:
        """The opinions on each case, and whether it is in the zone."""
        svms = self.ensemble.svms
        found, margins = (
            Consultation.none(len(cases.rows), len(svms.biases), settings.voters),
            svms.margins(cases.rows),
        )
        found.opinions[:, :FIRST_VIEWS] = margins
        in_zone = self.calibration.is_in_zone(margins, cases, settings)
        if in_zone.any():
            _consult(self.ensemble, cases, np.flatnonzero(in_zone), found, settings)
        return found, in_zone


def _consult(
    ensemble: Ensemble, cases: Cases, asked: Indices, said: Consultation, settings: Settings
) -> None:
    said.opinions[asked, FIRST_VIEWS:-2] = ensemble.svms.margins(
        cases.other_views(asked), FIRST_VIEWS
    )
    members, *spaces, in_words = ensemble.neighbours(cases.rows.take(asked), settings)
    if not members.size:
        return
    exemplars = ensemble.neighbourhood.exemplars
    is_spam = exemplars.is_spam[members]
    nearest = [
        [closest(each, side, settings.voters) for side in (~is_spam, is_spam)] for each in spaces
    ]
    said.likeness[asked] = np.column_stack(nearest[0])
    votes = [spam_lead(spam, ham, settings.abstaining) for ham, spam in nearest]
    said.opinions[asked, -2:] = np.column_stack(votes)
    copies = np.where(in_words >= settings.near_copy, in_words, 0)
    corrected = exemplars.is_correction[members]
    junked, rescued = (closest(copies, corrected & side) for side in (is_spam, ~is_spam))
    said.precedent[asked] = np.sign(junked - rescued)
    of_ham = copies * ~is_spam
    best = np.argsort(-of_ham, axis=1)[:, : settings.voters]
    keys = np.where(of_ham > 0, exemplars.keys[members], FORGOTTEN)
    said.originals[asked, : best.shape[1]] = np.take_along_axis(keys, best, axis=1)


def content_limit(breadth: int, likeness: Floats, settings: Settings) -> Floats:
    """The most log-odds that content can give for a class.

    `breadth` counts the known senders of the *other* class: mail from a sender of a new kind may
    look like anything. `likeness` is to known mail of the class itself.
    """
    by_breadth = settings.limit_per_breadth * np.log1p(breadth) + settings.limit_offset
    limit: Floats = np.maximum(0, by_breadth + settings.limit_per_likeness * likeness)
    return limit


def _limited(content: Floats, likeness: Floats, breadth: Indices, settings: Settings) -> Floats:
    for_ham, for_spam = (
        content_limit(breadth[1 - side], likeness[..., side], settings) for side in range(2)
    )
    return np.asarray(np.clip(content, -for_ham, for_spam))
