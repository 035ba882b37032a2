"""Which exemplars have each rare column.

The Kd-trees see only what many messages share. Close neighbours mostly share rare columns, and
these lists find them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from imapksvm.model.common import Overlaps, Sets
from imapksvm.model.rows import Indices, gather

_MEMBER_BITS = 32


@dataclass
class Postings:
    starts: Indices  # Where each column's list starts in `members`, and then the end.
    members: Indices
    # Of the lessons since the batch fit, by column. Kept apart, so that a lesson copies little.
    later_columns: Indices
    later_members: Indices

    @classmethod
    def of(cls, batches: Sequence[tuple[Indices, Indices]], width: int) -> Self:
        """Each batch has columns, and for each the exemplar that has it."""
        keys = np.concatenate([c.astype(np.int64) << _MEMBER_BITS | m for c, m in batches])
        keys.sort()
        members = keys.astype(np.uint32)
        keys >>= _MEMBER_BITS
        starts = np.zeros(width + 1, np.int32)
        np.cumsum(np.bincount(keys, minlength=width), out=starts[1:])
        smallest = np.min_scalar_type(members.max(initial=0))
        return cls(starts, members.astype(smallest), *np.zeros((2, 0), np.int32))

    def add(self, member: int, columns: Indices) -> None:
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
    ends = gather(ends, known)
    sizes = np.subtract(ends, gather(starts, known), dtype=np.intp)
    places = (ends - sizes.cumsum()).repeat(sizes)
    places += np.arange(len(places))
    slots = (gather(queries.owners, known) * sums.shape[-1]).repeat(sizes)
    slots += gather(members, places)
    np.add.at(sums.ravel(), slots, gather(queries.values, known).repeat(sizes))
