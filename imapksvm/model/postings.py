"""Which exemplars have each column.

The Kd-trees see a projection, which keeps what many messages share and loses the rest. Close
neighbours mostly share rare columns, and these lists find them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from imapksvm.model.rows import Floats, Indices, Rows, gather
from imapksvm.model.trees import PrunedSet

# A column in more exemplars than this is left to the trees, which bounds the cost of a query.
_MAX_SHARING = 60


@dataclass(frozen=True)
class Postings:
    starts: Indices  # Where each column's list starts in `members`, and then the end.
    members: Indices

    @classmethod
    def of(cls, rows: Rows) -> Self:
        from scipy.sparse import csr_array

        bounds = rows.bounds[:: rows.views].astype(np.int32)
        ones = np.ones(len(rows.columns), np.bool_)
        lists = csr_array((ones, rows.columns, bounds), (len(rows), rows.edges[-1])).tocsc()
        return cls(lists.indptr, lists.indices.astype(np.min_scalar_type(len(rows))))

    def with_member(self, member: int, columns: Indices) -> Self:
        """`member` is the highest so far, and `columns` ascend."""
        members = self.members.astype(np.min_scalar_type(member), copy=False)
        runs = np.diff(columns + 1, prepend=0, append=len(self.starts))
        added_before = np.arange(len(runs), dtype=self.starts.dtype).repeat(runs)
        return type(self)(
            self.starts + added_before, np.insert(members, self.starts[columns + 1], member)
        )

    def shortlist(
        self,
        queries: list[Indices],
        weights: list[Floats],
        lengths: Floats,
        among: PrunedSet,
        count: int,
    ) -> Indices:
        """Up to `count` of each class, by the part of their cosine that is in rare columns."""
        overlaps = [
            self._overlaps(*query, len(lengths)) for query in zip(queries, weights, strict=True)
        ]
        cosines = np.array(overlaps) / lengths
        best = []
        for members in (among.members[~among.is_spam], among.members[among.is_spam]):
            if len(members) <= count:
                best.append(np.tile(members, (len(queries), 1)))
            else:
                best.append(members[np.argpartition(-cosines[:, members], count)[:, :count]])
        return np.hstack(best)

    def _overlaps(self, columns: Indices, weights: Floats, count: int) -> Floats:
        """For each of `count` exemplars, the weight of the rare `columns` that it has."""
        firsts = gather(self.starts, columns)
        sizes = gather(self.starts[1:], columns) - firsts
        sizes[sizes > _MAX_SHARING] = 0
        ends = sizes.cumsum()
        places = (firsts + sizes - ends).repeat(sizes) + np.arange(ends[-1])
        sums = np.bincount(gather(self.members, places), weights.repeat(sizes), count)
        return sums.astype(np.float32)
