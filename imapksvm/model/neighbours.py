"""Nearest neighbours among sparse rows: Kd-trees and postings shortlist, and exact cosines decide.

The paper has two spaces. Here, feature space weighs columns by importance, and in sample space
all count the same. Where a function takes `counts`, None stands for sample space.
"""

from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from imapksvm.model.counts import Counts
from imapksvm.model.exemplars import Exemplars
from imapksvm.model.postings import Postings
from imapksvm.model.rows import Flags, Floats, Indices, gather
from imapksvm.model.trees import PrunedSet

# Neighbours are compared on the first views only.
COMPARED_VIEWS = 2
DIMENSIONS = 16
# Columns are folded to this many before projecting, which keeps the projection small.
FOLDED_COLUMNS = 1 << 13
# The rare columns offer this many times as many candidates as a tree.
_SHARING = 3


class Found(NamedTuple):
    """A row for each query. A member that is listed again has similarity 0 there."""

    members: Indices
    in_feature_space: Floats
    in_sample_space: Floats


@dataclass
class Space:
    projection: Floats
    pruned: PrunedSet
    lengths: Floats  # Of each exemplar's vector.

    def shortlist(self, queries: list[Indices], weights: list[Floats], count: int) -> Indices:
        points = np.array(list(map(self._project, queries, weights)))
        members, _ = self.pruned.nearest(unit_length(points), count)
        return members

    def add(self, columns: Indices, counts: Counts | None, is_spam: bool, joins: bool) -> None:
        """Records the next exemplar, which only becomes a neighbour if it `joins`."""
        weights = column_weights(columns, counts)
        if joins:
            point = unit_length(self._project(columns, weights))
            self.pruned = self.pruned.with_member(len(self.lengths), point, is_spam)
        self.lengths = np.append(self.lengths, np.sqrt(weights.sum()))

    def _project(self, columns: Indices, weights: Floats) -> Floats:
        directions = gather(self.projection, columns & (FOLDED_COLUMNS - 1))
        point: Floats = np.sqrt(weights) @ directions
        return point


def search(
    queries: list[Indices],
    exemplars: Exemplars,
    spaces: tuple[Space, Space],
    postings: Postings,
    counts: Counts,
    count: int,
) -> Found:
    """Each way to shortlist misses some true neighbours, so both spaces see all the shortlists."""
    feature_space, sample_space = spaces
    weights = [column_weights(query, counts) for query in queries]
    shortlists = (
        feature_space.shortlist(queries, weights, count),
        sample_space.shortlist(queries, [column_weights(query, None) for query in queries], count),
        postings.shortlist(
            queries, weights, feature_space.lengths, sample_space.pruned, _SHARING * count
        ),
    )
    members = np.sort(np.hstack(shortlists), axis=1)
    is_first = np.diff(members, axis=1, prepend=-1) != 0
    products = np.zeros(members.shape, np.complex64)
    if members.size:
        products[is_first] = _products(queries, members, is_first, exemplars, weights)
    return Found(
        members,
        products.real / feature_space.lengths[members],
        products.imag / sample_space.lengths[members],
    )


def _products(
    queries: list[Indices],
    members: Indices,
    wanted: Flags,
    exemplars: Exemplars,
    weighting: list[Floats],
) -> NDArray[np.complex64]:
    """Each unit-length query times its members: real in feature space, imaginary in the other."""
    # For each column, its place in the query. Unlike a table of values, this fits in the cache.
    places = np.zeros(exemplars.rows.edges[COMPARED_VIEWS], np.uint16)
    rows = {
        each: exemplars.row(each, views=COMPARED_VIEWS) for each in set(members[wanted].tolist())
    }
    products = []
    for query, weights, candidates, is_wanted in zip(
        queries, weighting, members, wanted, strict=True
    ):
        others = [rows[member] for member in candidates[is_wanted].tolist()]
        starts = [0, *accumulate(map(len, others[:-1]))]
        values = np.zeros(len(query) + 1, np.complex64)
        values[1:] = weights / np.sqrt(weights.sum()) + 1j / len(query) ** 0.5
        places[query] = np.arange(1, len(values))
        shared = gather(values, gather(places, np.concatenate(others, dtype=np.intp)))
        products.append(np.add.reduceat(shared, starts))
        places[query] = 0
    return np.concatenate(products)


def column_weights(columns: Indices, counts: Counts | None) -> Floats:
    return np.ones(len(columns), np.float32) if counts is None else counts.importance(columns)


def unit_length(points: Floats) -> Floats:
    scaled: Floats = points / np.sqrt((points * points).sum(axis=-1, keepdims=True) + 1e-12)
    return scaled
