"""A pruned set of points, with a Kd-tree for each class (section 3.3 of the paper)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pykdtree.kdtree import KDTree

from imapksvm.model.rows import Flags, Floats, Indices


@dataclass(frozen=True)
class PrunedSet:
    """With a tree for each class, the nearest of both are found however lopsided the area is."""

    members: Indices  # The caller's number for each point.
    points: Floats
    is_spam: Flags

    def nearest(self, queries: Floats, count: int, slack: float = 0) -> tuple[Indices, Floats]:
        """The members and distances of up to `count` ham and `count` spam for each query.

        None is further than 1 + `slack` times the one that belongs in its place.
        """
        members, distances = [np.zeros((len(queries), 0), np.intp)], [np.zeros((len(queries), 0))]
        for numbers, tree in self._trees:
            if wanted := min(count, tree.n):
                found_distances, found = tree.query(
                    queries.astype(self.points.dtype), wanted, slack
                )
                members.append(numbers[found].reshape(-1, wanted))
                distances.append(found_distances.reshape(-1, wanted))
        return np.hstack(members), np.hstack(distances)

    def with_member(self, member: int, point: Floats, is_spam: bool) -> "PrunedSet":
        return PrunedSet(
            np.append(self.members, member),
            np.vstack([self.points, point]),
            np.append(self.is_spam, is_spam),
        )

    def without(self, members: Indices) -> "PrunedSet":
        kept = ~np.isin(self.members, members)
        return PrunedSet(self.members[kept], self.points[kept], self.is_spam[kept])

    @cached_property
    def _trees(self) -> list[tuple[Indices, KDTree]]:
        return [
            (self.members[side], KDTree(self.points[side]))
            for side in (~self.is_spam, self.is_spam)
            if side.any()
        ]
