"""Fits an ensemble to blocks of examples, in memory that does not grow with their number.

Each block is solved together with the hardest examples so far. The others keep their shares and
lose their rows (Chang and Roth, KDD 2011). The examples that remain are the pruned sets.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from imapksvm.batches import batched
from imapksvm.model.counts import Counts
from imapksvm.model.ensemble import FIRST_VIEWS, Ensemble, learned_records
from imapksvm.model.neighbours import Neighbourhood
from imapksvm.model.pruning import near_boundary
from imapksvm.model.roll import Roll
from imapksvm.model.rows import BATCH, Flags, Floats, Indices, Rows
from imapksvm.model.settings import Settings
from imapksvm.model.svm import ViewSvms


class Block(NamedTuple):
    rows: Rows
    facts: Flags
    keys: Indices
    is_spam: Flags
    is_correction: Flags


class _Part(NamedTuple):
    """Some of the rows of a block."""

    block: Block
    members: Indices
    shares: Floats  # For every row of the block.


class Trainer:
    def __init__(self, edges: Indices, settings: Settings) -> None:
        self._edges, self._settings = edges, settings
        self.svms, self._counts = ViewSvms.blank(edges), Counts.none(edges[-1])
        self._parts: list[_Part] = []
        self._margins: Floats = np.zeros(0)  # Of the members of the parts, towards their labels.
        self._settled: list[NDArray[Any]] = []

    def absorb(self, block: Block, chosen: Indices) -> None:
        self._parts = [_compacted(part) for part in self._parts]
        for index in chosen.tolist():
            self._counts.add(block.rows.whole(index), block.is_spam[index])
        importance = self._counts.importance(slice(None), self._settings.smoothing)
        self.svms.rescale(self._settings, slice(None), importance)
        self._parts.append(_Part(block, chosen, np.zeros((len(block.keys), block.rows.views))))
        if self._counts.totals.all():
            for view in range(block.rows.views):
                self._solve(view)
        self._prune()

    def finish(self) -> Ensemble:
        """After at least one block."""
        parts, settings = self._parts, self._settings
        batches = [
            part.block.rows.take(batch, views=FIRST_VIEWS)
            for part in parts
            for batch in batched(part.members, BATCH)
        ]
        keys, is_spam, is_correction = _labels(parts)
        neighbourhood = Neighbourhood.of(
            batches or [Rows.join([], self._edges[: FIRST_VIEWS + 1])],
            (keys, is_spam, is_correction),
            self._margins < 1,
            partial(self.svms.importance, settings),
            settings,
        )
        learned = [*self._settled, *(_record(part, part.members) for part in parts)]
        return Ensemble(self.svms, self._counts, neighbourhood, Roll.of(np.concatenate(learned)))

    def _solve(self, view: int) -> None:
        """After a first pass over the new block, only support vectors are likely to move."""
        chance = np.random.default_rng(view)
        for sweep in range(self._settings.sweeps):
            for block, members, shares in self._parts[::-1] if sweep else self._parts[-1:]:
                is_due = shares[members, view] != 0 if sweep % 2 else slice(None)
                order = chance.permutation(members[is_due]).tolist()
                self.svms.sweep(
                    *(view, block.rows, order, block.is_spam, shares[:, view], self._settings),
                    moves_bias=True,
                )

    def _prune(self) -> None:
        """Corrections always stay, as precedents."""
        settings, parts = self._settings, self._parts
        _, is_spam, is_correction = _labels(parts)
        margins = [
            self.svms.margins(part.block.rows.take(batch, views=1))[:, 0]
            for part in parts
            for batch in batched(part.members, BATCH)
        ]
        signed = np.concatenate([np.zeros(0), *margins]) * np.where(is_spam, 1, -1)
        hardness = np.where(is_correction, -np.inf, signed)
        is_kept = near_boundary(
            hardness, is_spam, settings.sample_margin, settings.max_kept_per_class
        )
        self._margins, self._parts = signed[is_kept], []
        ends = np.cumsum([len(part.members) for part in parts])
        for part, stays in zip(parts, np.split(is_kept, ends[:-1]), strict=True):
            self._settled.append(_record(part, part.members[~stays]))
            self._parts.append(part._replace(members=part.members[stays]))


def _labels(parts: list[_Part]) -> list[NDArray[Any]]:
    """The members' keys, classes, and whether they are corrections."""
    each = [[column[members] for column in block[2:]] for block, members, _ in parts]
    return list(map(np.concatenate, zip(*each, strict=True)))


def _record(part: _Part, members: Indices) -> NDArray[Any]:
    block = part.block
    return learned_records(block.keys[members], block.is_spam[members], part.shares[members])


def _compacted(part: _Part) -> _Part:
    block, members, shares = part
    if len(members) == len(block.keys):
        return part
    smaller = Block._make([block.rows.take(members), *(column[members] for column in block[1:])])
    return _Part(smaller, np.arange(len(members)), shares[members])
