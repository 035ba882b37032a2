"""Which exemplars have each rare column.

The Kd-trees see only what many messages share. Close neighbours mostly share rare columns, and
these lists find them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from imapksvm.model.common import Overlaps, Sets
from imapksvm.model.rows import Indices, gather

# Bounds the memory of a search. Lists are long where more columns are common than have bits.
_ENTRIES_AT_ONCE = 1 << 14


@dataclass
class Postings:
    starts: Indices  # Where each column's list starts in `members`, and then the end.
    members: Indices
    # Of the lessons since the batch fit, by column. Kept apart, so that a lesson copies little.
    later_columns: Indices
    later_members: Indices

    @classmethod
    def of(cls, batches: Sequence[tuple[Indices, Indices]], width: int, count: int) -> Self:
        """Each batch has columns, and for each the one of `count` exemplars that has it."""
        kind, starts = np.min_scalar_type(width * (count + 1)), np.zeros(width + 1, np.int32)
        keys, end = np.empty(sum(len(columns) for columns, _ in batches), kind), 0
        for columns, members in batches:
            np.add.at(starts[1:], columns, np.int32(1))
            keys[end : end + len(columns)] = columns.astype(np.int64) * count + members
            end += len(columns)
        keys.sort()
        keys %= max(count, 1)
        members = keys.astype(np.min_scalar_type(count))
        return cls(starts.cumsum(dtype=np.int32), members, *np.zeros((2, 0), np.int32))

    def add(self, member: int, columns: Indices) -> None:
        columns = np.sort(columns)
        at = self.later_columns.searchsorted(columns)
        self.later_columns = np.insert(self.later_columns, at, columns)
        self.later_members = np.insert(self.later_members, at, member)

    def overlaps(self, queries: Sets, count: int) -> Overlaps:
        """In the rare columns: for each query and view, with each of `count` exemplars."""
        sums = np.zeros((*queries.sizes.shape, count), np.complex64)
        starts, ends = gather(self.starts, queries.rare), gather(self.starts[1:], queries.rare)
        _add_lists(sums, queries, self.members, starts, ends)
        if len(later := self.later_columns):
            starts, ends = (later.searchsorted(queries.rare + each) for each in (0, 1))
            _add_lists(sums, queries, self.later_members, starts, ends)
        return sums


def _add_lists(
    sums: Overlaps, queries: Sets, members: Indices, starts: Indices, ends: Indices
) -> None:
    known = np.flatnonzero(ends > starts)
    sizes = np.subtract(gather(ends, known), gather(starts, known), dtype=np.intp)
    totals = sizes.cumsum()
    # From an entry's number among those of all these lists to its place in `members`.
    shifts = gather(ends, known) - totals
    rows, values = gather(queries.owners, known) * sums.shape[-1], gather(queries.values, known)
    cuts = np.flatnonzero(np.diff(totals // _ENTRIES_AT_ONCE, prepend=-1)).tolist()
    for first, end in pairwise([*cuts, len(known)]):
        some = sizes[first:end]
        places = shifts[first:end].repeat(some)
        places += np.arange(totals[first] - some[0], totals[end - 1])
        slots = rows[first:end].repeat(some)
        slots += gather(members, places)
        np.add.at(sums.ravel(), slots, values[first:end].repeat(some))
