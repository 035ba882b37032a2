"""Nearest neighbours among sparse rows: a Kd-tree shortlists, and exact cosines decide."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from imapksvm.model.exemplars import Exemplars
from imapksvm.model.rows import Floats, Indices, gather
from imapksvm.model.trees import PrunedSet

# Neighbours are compared on the first views only.
COMPARED_VIEWS = 2
DIMENSIONS = 24
# Columns are folded to this many before projecting, which keeps the projection small.
FOLDED_COLUMNS = 1 << 13


class Found(NamedTuple):
    """A row for each query."""

    members: Indices
    similarities: Floats


@dataclass
class Space:
    """One of the paper's two spaces. Methods take `squares`, the squared scale of each column.

    Feature space has the SVMs' scales. Sample space has None: all columns count the same.
    """

    projection: Floats
    pruned: PrunedSet
    lengths: Floats  # Of each exemplar's vector.

    def search(
        self, queries: list[Indices], exemplars: Exemplars, squares: Floats | None, count: int
    ) -> Found:
        weights = [column_weights(query, squares) for query in queries]
        points = np.zeros((len(queries), DIMENSIONS))
        for index, query in enumerate(queries):
            points[index] = self._point(query, weights[index])
        members, _ = self.pruned.nearest(points, count)
        return Found(members, self.compare(queries, weights, members, exemplars))

    def compare(
        self, queries: list[Indices], weights: list[Floats], members: Indices, exemplars: Exemplars
    ) -> Floats:
        """The cosine between each query and each of its `members`."""
        products = np.zeros(members.shape)
        if not members.size:
            return products
        spread = np.zeros(exemplars.rows.edges[COMPARED_VIEWS], np.float32)
        rows = {
            member: exemplars.row(member, views=COMPARED_VIEWS)
            for member in set(members.ravel().tolist())
        }
        for index, query in enumerate(queries):
            others = [rows[member] for member in members[index].tolist()]
            starts = np.cumsum([0, *map(len, others[:-1])])
            spread[query] = weights[index] / np.sqrt(weights[index].sum())
            products[index] = np.add.reduceat(gather(spread, np.concatenate(others)), starts)
            spread[query] = 0
        return products / self.lengths[members]

    def add(self, columns: Indices, squares: Floats | None, is_spam: bool, joins: bool) -> None:
        """Records the next exemplar, which only becomes a neighbour if it `joins`."""
        weights = column_weights(columns, squares)
        if joins:
            point = self._point(columns, weights)
            self.pruned = self.pruned.with_member(len(self.lengths), point, is_spam)
        self.lengths = np.append(self.lengths, np.sqrt(weights.sum()))

    def _point(self, columns: Indices, weights: Floats) -> Floats:
        directions = gather(self.projection, columns & (FOLDED_COLUMNS - 1))
        return unit_length(np.sqrt(weights) @ directions)


def column_weights(columns: Indices, squares: Floats | None) -> Floats:
    return np.ones(len(columns), np.float32) if squares is None else squares[columns]


def unit_length(points: Floats) -> Floats:
    scaled: Floats = points / np.sqrt((points * points).sum(axis=-1, keepdims=True) + 1e-12)
    return scaled
