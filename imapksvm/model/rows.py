"""Sparse binary vectors, each split into views."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Indices = NDArray[np.integer[Any]]

# Rows at a time: few enough for their arrays to stay in the processor's cache.
BATCH = 96


def gather(table: NDArray[Any], indices: Indices) -> NDArray[Any]:
    """`table[indices]`, a third quicker for not checking the bounds."""
    return table.take(indices, axis=0, mode="clip")


@dataclass(frozen=True)
class Rows:
    """The columns that are 1, by row and then by view, in any order. No view of a row is empty.

    View 0 is the principal one: its margins decide the pruning.
    """

    columns: Indices
    bounds: Indices  # Where each view of each row starts in `columns`, and then the end.
    edges: Indices  # The first column of each view, and then the number of columns.

    @classmethod
    def join(cls, parts: Sequence[Self], edges: Indices) -> Self:
        columns = np.concatenate([np.zeros(0, np.int32), *(part.columns for part in parts)])
        sizes = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)])
        return cls(columns, sizes.cumsum(), edges)

    @property
    def views(self) -> int:
        return len(self.edges) - 1

    @property
    def sizes(self) -> Indices:
        """The number of columns in each view of each row."""
        return np.diff(self.bounds).reshape(-1, self.views)

    def __len__(self) -> int:
        return (len(self.bounds) - 1) // self.views

    def row(self, index: int, view: int = 0, views: int = 1) -> Indices:
        """The columns of one row in `views` views, from `view` on."""
        start = index * self.views + view
        return self.columns[self.bounds[start] : self.bounds[start + views]]

    def whole(self, index: int) -> Indices:
        return self.row(index, 0, self.views)

    def digests(self, indices: Indices) -> Indices:
        """Of view 0, so that copies of a message have the same."""
        rows = (np.sort(self.row(index)) for index in indices.tolist())
        return np.array([zlib.crc32(row.data) for row in rows], np.int64)

    def take(self, indices: Iterable[int] | Indices, view: int = 0, views: int = 0) -> Self:
        """These rows, with all their views or with `views` of them."""
        views = views or self.views
        chosen = np.fromiter(indices, np.intp)
        pieces = [self.row(index, view, views) for index in chosen.tolist()]
        sizes = self.sizes[chosen, view : view + views]
        return type(self)(
            np.concatenate([self.columns[:0], *pieces]),
            np.append(0, sizes.cumsum()),
            self.edges[view : view + views + 1],
        )

    def sums(self, values: NDArray[Any]) -> NDArray[Any]:
        """Adds up one value for each entry of `columns`, for each view of each row."""
        return np.add.reduceat(values, self.bounds[:-1]).reshape(-1, self.views)
