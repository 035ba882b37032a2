"""The SVMs, the word counts and the two neighbour sets: everything that gives an opinion."""

from dataclasses import dataclass

import numpy as np

from imapksvm.model.counts import Counts
from imapksvm.model.exemplars import FORGOTTEN, Exemplars
from imapksvm.model.neighbours import COMPARED_VIEWS, Found, Space, search
from imapksvm.model.postings import Postings
from imapksvm.model.rows import Floats, Indices, Rows
from imapksvm.model.settings import Settings
from imapksvm.model.svm import ViewSvms

_SWEEPS = 2
_TOLERANCE = 0.02
# A label under this mean margin disturbs examples far around, so more of them are adjusted.
_SURPRISING_MARGIN = 0.9
_WIDENING = 3


@dataclass
class Committee:
    svms: ViewSvms
    counts: Counts
    exemplars: Exemplars
    postings: Postings
    feature_space: Space
    sample_space: Space

    def opinions(self, rows: Rows) -> Floats:
        """For each row: its margin in each view, and then its word-count score."""
        words = rows.take(range(len(rows)), views=1)
        return np.column_stack([self.svms.margins(rows), self.counts.scores(words)])

    def neighbours(self, rows: Rows, asked: Indices, count: int) -> Found:
        """At least `count` of each class, if there are so many, for each of the `asked` rows."""
        queries = [rows.row(index, views=COMPARED_VIEWS) for index in asked.tolist()]
        return self._search(queries, count)

    def learn(
        self, key: int, row: Rows, is_spam: bool, is_correction: bool, settings: Settings
    ) -> None:
        self.count(row, is_spam, 1, settings)
        signed_margins = self.svms.margins(row)[0] * (1 if is_spam else -1)
        compared = row.row(0, views=COMPARED_VIEWS)
        is_surprising = signed_margins.mean() < _SURPRISING_MARGIN
        others = self._working_set(compared, settings, is_wide=is_surprising)
        index = self.exemplars.append(key, row, is_spam, is_correction)
        is_support = signed_margins[0] < settings.support_margin
        self.feature_space.add(compared, self.counts, is_spam, is_support)
        is_near = is_correction or signed_margins[0] < settings.sample_margin
        self.sample_space.add(compared, None, is_spam, is_near)
        if is_near:
            self.postings = self.postings.with_member(index, compared)
        for view in range(row.views):
            self._descend(view, [index, *others], settings)

    def forget(self, index: int, settings: Settings) -> None:
        """Takes an exemplar's share out of every part, and lets its neighbours fill the gap."""
        exemplars, views = self.exemplars, self.exemplars.rows.views
        is_spam = bool(exemplars.is_spam[index])
        exemplars.keys[index] = FORGOTTEN
        for view, share in enumerate(exemplars.shares[index].tolist()):
            self.svms.shift(exemplars.row(index, view), -share if is_spam else share)
        if not exemplars.is_doubted[index]:
            self.count(exemplars.whole(index), is_spam, -1, settings)
        for space in (self.feature_space, self.sample_space):
            space.pruned = space.pruned.without(index)
        compared = exemplars.row(index, views=COMPARED_VIEWS)
        others = self._working_set(compared, settings, is_wide=True)
        for view in range(views):
            self._descend(view, others, settings)

    def count(self, row: Rows, is_spam: bool, times: int, settings: Settings) -> None:
        """The scales of its columns follow at once. The others hardly change."""
        self.counts.add(row.columns, is_spam, times)
        powers = np.array(settings.sharpness[: row.views], np.float32).repeat(row.sizes[0])
        self.svms.rescale(row.columns, self.counts.importance(row.columns) ** powers)

    def _search(self, queries: list[Indices], count: int) -> Found:
        spaces = (self.feature_space, self.sample_space)
        return search(queries, self.exemplars, spaces, self.postings, self.counts, count)

    def _working_set(self, columns: Indices, settings: Settings, *, is_wide: bool) -> list[int]:
        """The exemplars that a change at `columns` disturbs most."""
        count = settings.shortlist * (_WIDENING if is_wide else 1)
        members = self._search([columns], count).members[0]
        return sorted(set(members[~self.exemplars.is_doubted[members]].tolist()))

    def _descend(self, view: int, members: list[int], settings: Settings) -> None:
        exemplars = self.exemplars
        exemplars.shares[members, view] = self.svms.descend(
            view,
            [exemplars.row(index, view) for index in members],
            np.where(exemplars.is_spam[members], 1.0, -1.0),
            exemplars.shares[members, view],
            settings.cost,
            _TOLERANCE,
            _SWEEPS,
        )
