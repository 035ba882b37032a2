"""A space in which Kd-trees can search: a projection of the common columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from imapksvm.batches import batched
from imapksvm.model.common import Bits, as_vectors
from imapksvm.model.rows import BATCH, Flags, Floats, Indices
from imapksvm.model.trees import PrunedSet

# Exemplars enough to show the main directions.
_SAMPLE = 256
# The projection has whole numbers up to this. Their sums are exact, however a batch orders them.
_PRECISION = 1000
# A tree may offer a point that is twice as far as the nearest. It seldom does, and is much quicker.
_SLACK = 1.0


@dataclass
class Space:
    projection: Floats
    pruned: PrunedSet

    @classmethod
    def of(cls, bits: Bits, weights: Floats, is_spam: Flags, joins: Flags, dimensions: int) -> Self:
        scales, members = np.sqrt(weights), np.flatnonzero(joins)
        sample = _unit_length(as_vectors(bits[:: len(bits) // _SAMPLE + 1]) * scales)
        projection = _main_directions(sample, dimensions) * scales[:, None]
        projection = np.rint(projection * (_PRECISION / np.abs(projection).max(initial=1e-9)))
        points = [as_vectors(bits[batch]) @ projection for batch in batched(members, BATCH)]
        joined = _unit_length(np.concatenate([projection[:0], *points]))
        return cls(projection, PrunedSet(members, joined, is_spam[joins]))

    def shortlist(self, vectors: Floats, count: int) -> Indices:
        members, _ = self.pruned.nearest(_unit_length(vectors @ self.projection), count, _SLACK)
        return members

    def add(self, member: int, vector: Floats, is_spam: bool) -> None:
        point = _unit_length(vector @ self.projection)
        self.pruned = self.pruned.with_member(member, point, is_spam)


def _main_directions(vectors: Floats, dimensions: int) -> Floats:
    """A basis near the top singular vectors, by a randomised range finder (Halko et al., 2011).

    A little of the random start stays, so that there are directions even with no vectors.
    """
    width = vectors.shape[1]
    start = np.random.default_rng(0).standard_normal((width, dimensions), np.float32)
    spanning: Floats = start
    for _ in range(2):
        spanning = vectors.T @ (vectors @ spanning) + start / width
    return np.ascontiguousarray(np.linalg.qr(spanning).Q, np.float32)


def _unit_length(points: Floats) -> Floats:
    scaled: Floats = points / np.sqrt((points * points).sum(axis=-1, keepdims=True) + 1e-12)
    return scaled
