"""The SVMs and the two neighbour sets: everything that gives an opinion on a message's content."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from imapksvm.model.common import Sets
from imapksvm.model.counts import Counts
from imapksvm.model.neighbours import Found, Neighbourhood
from imapksvm.model.rows import Flags, Floats, Indices, Rows
from imapksvm.model.settings import Settings
from imapksvm.model.svm import ViewSvms

# The first views settle clear mail, and are those on which neighbours are compared.
FIRST_VIEWS = 2


@dataclass
class Ensemble:
    svms: ViewSvms
    counts: Counts
    neighbourhood: Neighbourhood
    # Of every example that was learned, pruned or not.
    keys: Indices
    is_spam: Flags
    shares: Floats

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
        for view in range(row.views if self.shares.any() else 0):
            self.svms.sweep(
                view, row, [0], np.array([is_spam]), shares[:, view], settings, moves_bias=False
            )
        self.keys, self.is_spam = np.append(self.keys, key), np.append(self.is_spam, is_spam)
        self.shares = np.vstack([self.shares, shares])
        if is_correction or margin < settings.sample_margin:
            compared = self._sets(row.take([0], views=FIRST_VIEWS), settings)
            self.neighbourhood.add(key, compared, is_spam, is_correction, is_support=margin < 1)

    def forget(self, key: int, row: Rows | None, settings: Settings) -> None:
        """Without its `row`, an example's share stays in the weights until the next batch fit."""
        self.neighbourhood.forget(key)
        if not (is_it := self.keys == key).any():
            return
        if row is not None:
            for view, share in enumerate(self.shares[is_it][0].tolist()):
                self.svms.withdraw(row.row(0, view), share)
            self.counts.remove(row.columns, self.is_spam[is_it][0])
            self._rescale(row.columns, settings)
        others = ~is_it
        self.keys, self.is_spam = self.keys[others], self.is_spam[others]
        self.shares = self.shares[others]

    def _sets(self, rows: Rows, settings: Settings) -> Sets:
        return self.neighbourhood.common.sets(rows, partial(self.svms.importance, settings))

    def _rescale(self, columns: Indices, settings: Settings) -> None:
        """Follows a change in their counts."""
        self.svms.rescale(settings, columns, self.counts.importance(columns, settings.smoothing))
