"""Nearest neighbours among sparse rows: Kd-trees shortlist, and exact cosines decide.

The paper has two spaces. Here, feature space has the SVMs' column scales, and in sample space
all columns count the same. `squares` holds the squared scales; None stands for sample space.
"""

from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from imapksvm.model.exemplars import Exemplars
from imapksvm.model.rows import Flags, Floats, Indices, gather
from imapksvm.model.trees import PrunedSet

# Neighbours are compared on the first views only.
COMPARED_VIEWS = 2
DIMENSIONS = 32
# Columns are folded to this many before projecting, which keeps the projection small.
FOLDED_COLUMNS = 1 << 13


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

    def shortlist(self, queries: list[Indices], squares: Floats | None, count: int) -> Indices:
        points = np.array([self._project(query, squares) for query in queries])
        members, _ = self.pruned.nearest(unit_length(points), count)
        return members

    def add(self, columns: Indices, squares: Floats | None, is_spam: bool, joins: bool) -> None:
        """Records the next exemplar, which only becomes a neighbour if it `joins`."""
        if joins:
            point = unit_length(self._project(columns, squares))
            self.pruned = self.pruned.with_member(len(self.lengths), point, is_spam)
        self.lengths = np.append(self.lengths, np.sqrt(column_weights(columns, squares).sum()))

    def _project(self, columns: Indices, squares: Floats | None) -> Floats:
        directions = gather(self.projection, columns & (FOLDED_COLUMNS - 1))
        point: Floats = np.sqrt(column_weights(columns, squares)) @ directions
        return point


def search(
    queries: list[Indices],
    exemplars: Exemplars,
    spaces: tuple[Space, Space],
    squares: Floats,
    count: int,
) -> Found:
    """A projection misses some true neighbours, so each space also sees the other's shortlist."""
    feature_space, sample_space = spaces
    shortlists = (
        feature_space.shortlist(queries, squares, count),
        sample_space.shortlist(queries, None, count),
    )
    members = np.sort(np.hstack(shortlists), axis=1)
    is_first = np.diff(members, axis=1, prepend=-1) != 0
    products = np.zeros(members.shape, np.complex64)
    if members.size:
        products[is_first] = _products(queries, members, is_first, exemplars, squares)
    return Found(
        members,
        products.real / feature_space.lengths[members],
        products.imag / sample_space.lengths[members],
    )


def _products(
    queries: list[Indices], members: Indices, wanted: Flags, exemplars: Exemplars, squares: Floats
) -> NDArray[np.complex64]:
    """Each unit-length query times its members: real in feature space, imaginary in the other."""
    spread = np.zeros(exemplars.rows.edges[COMPARED_VIEWS], np.complex64)
    rows = {
        each: exemplars.row(each, views=COMPARED_VIEWS) for each in set(members[wanted].tolist())
    }
    products = []
    for query, candidates, is_wanted in zip(queries, members, wanted, strict=True):
        others = [rows[member] for member in candidates[is_wanted].tolist()]
        starts = [0, *accumulate(map(len, others[:-1]))]
        weights = squares[query]
        spread[query] = weights / np.sqrt(weights.sum()) + 1j / len(query) ** 0.5
        products.append(np.add.reduceat(gather(spread, np.concatenate(others)), starts))
        spread[query] = 0
    return np.concatenate(products)


def column_weights(columns: Indices, squares: Floats | None) -> Floats:
    return np.ones(len(columns), np.float32) if squares is None else squares[columns]


def unit_length(points: Floats) -> Floats:
    scaled: Floats = points / np.sqrt((points * points).sum(axis=-1, keepdims=True) + 1e-12)
    return scaled
