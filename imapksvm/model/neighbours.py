"""Nearest neighbours among sparse rows: Kd-trees and postings shortlist, and cosines decide.

The paper has two spaces. Here, feature space weighs columns by importance, and in sample space
all count the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from imapksvm.model.common import CommonColumns, Overlaps, Sets, Weigh, as_vectors
from imapksvm.model.exemplars import FORGOTTEN, Exemplars
from imapksvm.model.postings import Postings
from imapksvm.model.rows import Flags, Floats, Indices, Rows, gather
from imapksvm.model.settings import Settings
from imapksvm.model.spaces import Space


class Found(NamedTuple):
    """A row for each query. A member that is listed again has similarity 0 there."""

    members: Indices
    in_feature_space: Floats
    in_sample_space: Floats
    in_words: Floats  # As in sample space, for view 0 alone. Short mail is mostly headers.


@dataclass
class Neighbourhood:
    exemplars: Exemplars
    common: CommonColumns
    postings: Postings
    feature_space: Space
    sample_space: Space

    @classmethod
    def of(
        cls,
        batches: Sequence[Rows],
        labels: tuple[Indices, Flags, Flags],
        is_support: Flags,
        weigh: Weigh,
        settings: Settings,
    ) -> Self:
        """At least one batch. `labels` has the keys, classes, and whether they are corrections."""
        edges, is_spam = batches[0].edges, labels[1]
        common = CommonColumns.of(batches, edges, weigh, settings.max_sharing)
        bits, sizes, rare, count = [], [], [], 0
        for rows in batches:
            sets = common.sets(rows, weigh)
            bits.append(sets.bits)
            sizes.append(sets.sizes)
            members = sets.owners // rows.views + count
            rare.append((sets.rare, members.astype(np.min_scalar_type(len(is_spam)))))
            count += len(rows)
        exemplars = Exemplars(*labels, np.concatenate(bits), np.concatenate(sizes))
        feature_space, sample_space = (
            Space.of(exemplars.bits, weights, is_spam, joins, settings.dimensions)
            for weights, joins in (
                (common.weights, is_support),
                (np.ones_like(common.weights), np.ones_like(is_support)),
            )
        )
        postings = Postings.of(rare, int(edges[-1]), count)
        return cls(exemplars, common, postings, feature_space, sample_space)

    def search(self, queries: Sets, settings: Settings) -> Found:
        """Each way to shortlist misses some true neighbours, so both spaces see all shortlists."""
        in_rare = self.postings.overlaps(queries, len(self.exemplars))
        vectors = as_vectors(queries.bits)
        fitted, lessons = self._sharing_rare_columns(in_rare, settings.voters)
        spaces = (self.feature_space, self.sample_space)
        members = np.hstack([fitted, *(s.shortlist(vectors, settings.from_trees) for s in spaces)])
        if lessons.size:
            # No fit has calibrated for these. Where the user only junks, they alone share recent
            # details such as a new relay, and would draw good mail towards spam.
            is_copy = self.compare(queries, in_rare, lessons).in_words >= settings.near_copy
            members = np.hstack([members, np.where(is_copy, lessons, members[:, :1])])
        return self.compare(queries, in_rare, np.sort(members, axis=1))

    def compare(self, queries: Sets, in_rare: Overlaps, members: Indices) -> Found:
        """`members` has a row for each query, with any repeats side by side."""
        shared = gather(self.exemplars.bits, members)
        shared &= queries.bits[:, None]
        overlaps = self.common.overlaps(shared)
        overlaps += in_rare[np.arange(len(members))[:, None], :, members]
        overlaps[np.diff(members, axis=1, prepend=-1) == 0] = 0
        ours, theirs = queries.sizes[:, None], self.exemplars.sizes[members]
        both, our_whole, their_whole = (_all_views(each) for each in (overlaps, ours, theirs))
        return Found(
            members,
            both.real / np.sqrt(our_whole.real * their_whole.real),
            both.imag / np.sqrt(our_whole.imag * their_whole.imag),
            overlaps[..., 0].imag / np.sqrt(ours[..., 0].imag * theirs[..., 0].imag),
        )

    def add(
        self, key: int, row: Sets, is_spam: bool, is_correction: bool, is_support: bool
    ) -> None:
        member, vector = len(self.exemplars), as_vectors(row.bits)
        self.exemplars.append(key, is_spam, is_correction, row)
        self.postings.add(member, row.rare)
        self.sample_space.add(member, vector, is_spam)
        if is_support:
            self.feature_space.add(member, vector, is_spam)

    def forget(self, key: int) -> None:
        if len(members := np.flatnonzero(self.exemplars.keys == key)):
            self.exemplars.keys[members] = FORGOTTEN
            for space in (self.feature_space, self.sample_space):
                space.pruned = space.pruned.without(members)

    def _sharing_rare_columns(self, in_rare: Overlaps, count: int) -> tuple[Indices, Indices]:
        """Of the fitted exemplars and of the lessons, by the part of their cosine that is rare."""
        cosines = _all_views(in_rare.real.swapaxes(1, 2))
        cosines /= np.sqrt(_all_views(self.exemplars.sizes.real))
        members, is_spam = self.sample_space.pruned.members, self.sample_space.pruned.is_spam
        is_fitted = members < self.postings.later_members.min(initial=len(self.exemplars))
        fitted, lessons = (
            _best_of_each_class(cosines, members[among], is_spam[among], count)
            for among in (is_fitted, ~is_fitted)
        )
        return fitted, lessons


def _best_of_each_class(cosines: Floats, among: Indices, is_spam: Flags, count: int) -> Indices:
    queries = np.arange(len(cosines))
    best: list[Indices] = [np.zeros((len(queries), 0), np.intp)]
    for members in (among[~is_spam], among[is_spam]):
        left = cosines.take(members, axis=1, mode="clip")
        for _ in range(min(count, len(members))):  # Far quicker than a partition.
            places = left.argmax(axis=1)
            left[queries, places] = -1
            best.append(members[places, None])
    return np.hstack(best)


def _all_views(overlaps: NDArray[Any]) -> NDArray[Any]:
    """numpy is slow to sum along a short axis."""
    total: NDArray[Any] = reduce(np.add, np.moveaxis(overlaps, -1, 0))
    return total
