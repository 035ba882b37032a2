"""How often each column was seen in spam and in ham, and what follows from that alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from imapksvm.model.rows import Flags, Floats, Indices, Rows, gather

# Each column starts with this many imaginary sightings, shared as the classes are.
_SMOOTHING = 0.3
_NEUTRAL_EVIDENCE = 5
_SCALE_FLOOR = 0.3


@dataclass
class Counts:
    seen: Indices  # For each column: in how much ham, and in how much spam.
    totals: Floats

    @classmethod
    def of(cls, rows: Rows, is_spam: Flags) -> Self:
        """`rows` has one view."""
        first, end = rows.edges
        slots = (rows.columns - first) * 2 + is_spam.repeat(rows.sizes.ravel())
        seen = np.bincount(slots, minlength=2 * (end - first))
        return cls(
            _bounded(seen).reshape(-1, 2), np.bincount(is_spam, minlength=2).astype(np.float32)
        )

    def add(self, columns: Indices, is_spam: bool, times: int) -> None:
        side = int(is_spam)
        self.seen[columns, side] = _bounded(self.seen[columns, side] + np.int32(times))
        self.totals[side] = max(0, self.totals[side] + times)

    def log_ratios(self, seen: Indices) -> Floats:
        """The naive Bayes log-count ratio, which is 0 for a column that was never seen."""
        ham_worth, spam_worth = (self.totals.sum() + 2) / (_SMOOTHING * (self.totals + 1))
        ratios: Floats = np.log((seen[:, 1] * spam_worth + 1) / (seen[:, 0] * ham_worth + 1))
        return ratios

    def importance(self, columns: Indices | None = None) -> Floats:
        """Rare columns and one-sided columns matter most (Wang and Manning, 2012)."""
        seen = self.seen if columns is None else gather(self.seen, columns)
        rarity = np.log((self.totals.sum() + 1) / (seen[:, 0] + np.float32(1) + seen[:, 1])) + 0.5
        importance: Floats = (np.abs(self.log_ratios(seen)) + _SCALE_FLOOR) * rarity
        return importance

    def scores(self, rows: Rows) -> Floats:
        """The mean log ratio of each row, weighted towards its most telling columns."""
        ratios = self.log_ratios(gather(self.seen, rows.columns))
        strengths = np.abs(ratios)
        scores: Floats = rows.sums(ratios * strengths) / _total_evidence(rows.sums(strengths))
        return scores.ravel()

    def contributions(self, columns: Indices) -> Floats:
        """What each column of a row adds to its score."""
        ratios = self.log_ratios(self.seen[columns])
        return ratios * np.abs(ratios) / _total_evidence(np.abs(ratios).sum())


def _bounded(seen: Indices) -> Indices:
    bounded: Indices = seen.clip(0, np.iinfo(np.uint16).max).astype(np.uint16)
    return bounded


def _total_evidence(strength: Floats) -> Floats:
    # The factor brings scores to the range of an SVM's margins.
    return 2 * (strength + _NEUTRAL_EVIDENCE)
