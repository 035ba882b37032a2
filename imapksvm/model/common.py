"""The columns that many exemplars share, as bits. They are few, but make up half of every row."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from imapksvm.model.rows import Floats, Indices, Rows, gather

Bits = NDArray[np.uint64]
# Of two rows, in one view: the weight of the columns that they share, and as the imaginary part
# their number.
Overlaps = NDArray[np.complex64]
Weigh = Callable[[Indices], Floats]

_WORD = 64
_MAX_COLUMNS = 8192
_MIN_WORDS = 16  # Of a view. In fewer, the weights would differ too much.


class Sets(NamedTuple):
    """Rows in the form in which they are compared."""

    bits: Bits
    rare: Indices  # The other columns.
    owners: Indices  # For each of those: its row times the number of views, plus its view.
    values: Overlaps  # What each of those adds to an overlap.
    sizes: Overlaps  # Of each view of each row with itself.


@dataclass(frozen=True)
class CommonColumns:
    """The bits are in order of weight, so those of one machine word can count as equal."""

    places: Indices  # Each column's bit. The first word stands for the rare ones, and is not kept.
    values: Overlaps  # For each word and view: what one of its bits adds to an overlap.

    @classmethod
    def of(cls, batches: Sequence[Rows], edges: Indices, weigh: Weigh, max_sharing: int) -> Self:
        sharing = np.zeros(edges[-1], np.int32)
        for rows in batches:
            np.add.at(sharing, rows.columns, np.int32(1))
        shared = np.flatnonzero(sharing > max_sharing)
        shared = shared[np.argsort(-sharing[shared], kind="stable")[:_MAX_COLUMNS]]
        shared = shared[np.argsort(weigh(shared), kind="stable")]
        views, in_view = np.eye(len(edges) - 1), edges.searchsorted(shared, "right") - 1
        places, values = np.zeros(edges[-1], np.uint16), [0 * views[0]]
        for view, only in enumerate(views):
            columns = shared[in_view == view]
            for word in np.array_split(columns, max(_MIN_WORDS, math.ceil(len(columns) / _WORD))):
                places[word] = np.arange(len(word)) + _WORD * len(values)
                values.append(only * (weigh(word).sum() / max(len(word), 1) + 1j))
        return cls(places, np.array(values[1:], np.complex64))

    @property
    def weights(self) -> Floats:
        """Of each bit."""
        weights: Floats = self.values.real.sum(axis=1).repeat(_WORD)
        return weights

    def sets(self, rows: Rows, weigh: Weigh) -> Sets:
        places, width = gather(self.places, rows.columns), _WORD * (len(self.values) + 1)
        flags = np.zeros((len(rows), width), np.bool_)
        row_sizes = np.diff(rows.bounds[:: rows.views])
        flags.ravel()[np.arange(0, flags.size, width).repeat(row_sizes) + places] = True
        bits = np.packbits(flags[:, _WORD:], axis=1).view(np.uint64)
        at_rare = np.flatnonzero(places == 0)
        rare, counts = gather(rows.columns, at_rare), np.diff(at_rare.searchsorted(rows.bounds))
        owners, weights = np.arange(len(counts)).repeat(counts), weigh(rare)
        sizes = self.overlaps(bits[:, None])[:, 0]
        sizes += (np.bincount(owners, weights, len(counts)) + 1j * counts).reshape(sizes.shape)
        return Sets(bits, rare, owners, weights + np.complex64(1j), sizes)

    def overlaps(self, shared: Bits) -> Overlaps:
        """`shared` has a matrix for each query, so that rounding does not depend on the others."""
        counts = np.bitwise_count(shared).astype(np.float32)
        overlaps: Overlaps = (counts @ self.values.view(np.float32)).view(np.complex64)
        return overlaps


def as_vectors(bits: Bits) -> NDArray[np.float32]:
    return np.unpackbits(bits.view(np.uint8), axis=1).astype(np.float32)
