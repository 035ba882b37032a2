"""The SVMs, the word counts and the two neighbour sets: everything that gives an opinion."""

from dataclasses import dataclass

import numpy as np

from imapksvm.model.counts import Counts
from imapksvm.model.exemplars import FORGOTTEN, Exemplars
from imapksvm.model.neighbours import COMPARED_VIEWS, Found, Space, search
from imapksvm.model.rows import Floats, Indices, Rows
from imapksvm.model.settings import Settings
from imapksvm.model.svm import ViewSvms

# An update adjusts the new example, its neighbours and this many of the latest examples.
_LATEST = 16
_SWEEPS = 2
_TOLERANCE = 0.05


@dataclass
class Committee:
    svms: ViewSvms
    counts: Counts
    exemplars: Exemplars
    feature_space: Space
    sample_space: Space

    def opinions(self, rows: Rows) -> Floats:
        """For each row: its margin in each view, and then its word-count score."""
        words = rows.take(range(len(rows)), views=1)
        return np.column_stack([self.svms.margins(rows), self.counts.scores(words)])

    def neighbours(self, rows: Rows, asked: Indices, count: int) -> Found:
        """Up to `count` of each class from each space, for each of the `asked` rows."""
        queries = [rows.row(index, views=COMPARED_VIEWS) for index in asked.tolist()]
        spaces = (self.feature_space, self.sample_space)
        return search(queries, self.exemplars, spaces, self.svms.squared_scales, count)

    def learn(
        self, key: int, row: Rows, is_spam: bool, is_correction: bool, settings: Settings
    ) -> None:
        signed_margins = self.svms.margins(row)[0] * (1 if is_spam else -1)
        violated = np.flatnonzero(signed_margins < 1 - _TOLERANCE)
        compared = row.row(0, views=COMPARED_VIEWS)
        others = self._working_set(compared, settings) if len(violated) else []
        index = self.exemplars.append(key, row, is_spam, is_correction)
        self.counts.add(row.row(0), is_spam, 1)
        is_support = signed_margins[0] < settings.support_margin
        self.feature_space.add(compared, self.svms.squared_scales, is_spam, is_support)
        is_near = is_correction or signed_margins[0] < settings.sample_margin
        self.sample_space.add(compared, None, is_spam, is_near)
        for view in violated.tolist():
            self._descend(view, [index, *others], settings)

    def forget(self, index: int, settings: Settings) -> None:
        """Takes an exemplar's share out of every part, and lets its neighbours fill the gap."""
        exemplars = self.exemplars
        is_spam = bool(exemplars.is_spam[index])
        exemplars.keys[index] = FORGOTTEN
        self.counts.add(exemplars.row(index), is_spam, -1)
        for space in (self.feature_space, self.sample_space):
            space.pruned = space.pruned.without(index)
        others = self._working_set(exemplars.row(index, views=COMPARED_VIEWS), settings)
        for view in np.flatnonzero(exemplars.alphas[index]).tolist():
            share = exemplars.alphas[index, view] * (1 if is_spam else -1)
            self.svms.shift(view, exemplars.row(index, view), -share)
            self._descend(view, others, settings)

    def _working_set(self, columns: Indices, settings: Settings) -> list[int]:
        """The exemplars that a change at `columns` disturbs most, and the latest ones."""
        squares = self.svms.squared_scales
        [nearest] = self.feature_space.shortlist([columns], squares, settings.shortlist)
        latest = range(len(self.exemplars.rows), len(self.exemplars))[-_LATEST:]
        members = sorted({*nearest.tolist(), *latest})
        return [index for index in members if self.exemplars.keys[index] != FORGOTTEN]

    def _descend(self, view: int, members: list[int], settings: Settings) -> None:
        exemplars = self.exemplars
        exemplars.alphas[members, view] = self.svms.descend(
            view,
            [exemplars.row(index, view) for index in members],
            np.where(exemplars.is_spam[members], 1.0, -1.0),
            exemplars.alphas[members, view],
            settings.cost,
            _TOLERANCE,
            _SWEEPS,
        )
