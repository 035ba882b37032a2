"""The SVMs and the two neighbour sets: everything that gives an opinion on a message's content."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from imapksvm.model.common import Sets
from imapksvm.model.counts import Counts
from imapksvm.model.neighbours import Found, Neighbourhood
from imapksvm.model.roll import Roll
from imapksvm.model.rows import Flags, Floats, Indices, Rows
from imapksvm.model.settings import Settings
from imapksvm.model.svm import ViewSvms

# The first views settle clear mail, and are those on which neighbours are compared.
FIRST_VIEWS = 2


def learned_records(keys: Indices, is_spam: Flags, shares: Floats) -> NDArray[Any]:
    """What it takes to forget each example, pruned or not."""
    fields = [("key", "i8"), ("is_spam", "?"), ("shares", "f8", shares.shape[1:])]
    records = np.zeros(len(keys), fields)
    records["key"], records["is_spam"], records["shares"] = keys, is_spam, shares
    return records


@dataclass
class Ensemble:
    svms: ViewSvms
    counts: Counts
    neighbourhood: Neighbourhood
    learned: Roll  # See `learned_records`.

    def neighbours(self, rows: Rows, settings: Settings) -> Found:
        """`rows` has the first views."""
        return self.neighbourhood.search(self._sets(rows, settings), settings)

    def learn(
        self, key: int, row: Rows, is_spam: bool, is_correction: bool, settings: Settings
    ) -> None:
        """One step of the solver. The scales of its columns follow; the others hardly change."""
        self.counts.add(row.columns, is_spam)
        self._rescale(row.columns, settings)
        margin = self.svms.margins(row)[0, 0] * (1 if is_spam else -1)
        shares = np.zeros((1, row.views))
        # Without a boundary to adjust, all mail would lean to the one class that has shares.
        for view in range(row.views if self.svms.biases.any() else 0):
            self.svms.sweep(
                view, row, [0], np.array([is_spam]), shares[:, view], settings, moves_bias=False
            )
        self.learned.add(learned_records(np.array([key]), np.array([is_spam]), shares))
        if is_correction or margin < settings.sample_margin:
            compared = self._sets(row.take([0], views=FIRST_VIEWS), settings)
            self.neighbourhood.add(key, compared, is_spam, is_correction, is_support=margin < 1)

    def forget(self, key: int, row: Rows | None, settings: Settings) -> None:
        """Without its `row`, an example's share stays in the weights until the next batch fit."""
        self.neighbourhood.forget(key)
        records = self.learned.pop(key)
        if len(records) and row is not None:
            for view, share in enumerate(records["shares"][0].tolist()):
                self.svms.withdraw(row.row(0, view), share)
            self.counts.remove(row.columns, records["is_spam"][0])
            self._rescale(row.columns, settings)

    def _sets(self, rows: Rows, settings: Settings) -> Sets:
        return self.neighbourhood.common.sets(rows, partial(self.svms.importance, settings))

    def _rescale(self, columns: Indices, settings: Settings) -> None:
        """Follows a change in their counts."""
        self.svms.rescale(settings, columns, self.counts.importance(columns, settings.smoothing))
