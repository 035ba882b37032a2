"""The examples that survive pruning, and those learned since the last batch fit."""

from dataclasses import dataclass, field, replace

import numpy as np

from imapksvm.model.rows import Flags, Floats, Indices, Rows

FORGOTTEN = -1


@dataclass
class Exemplars:
    rows: Rows  # From the batch fit, and usually mapped from a file.
    keys: Indices
    is_spam: Flags
    is_correction: Flags
    is_doubted: Flags  # Ham that seems to be spam. It is not counted, has no shares and no vote.
    shares: Floats  # In each view: the dual variable over the length of the vector.
    # Kept apart, so that learning one example does not copy all the others.
    recent: list[Rows] = field(default_factory=list, init=False)

    def __len__(self) -> int:
        return len(self.keys)

    def row(self, index: int, view: int = 0, views: int = 1) -> Indices:
        rows, place = self._locate(index)
        return rows.row(place, view, views)

    def whole(self, index: int) -> Rows:
        rows, place = self._locate(index)
        return rows.take([place])

    def find(self, key: int) -> int | None:
        found = np.flatnonzero(self.keys == key)
        return int(found[0]) if len(found) else None

    def append(self, key: int, row: Rows, is_spam: bool, is_correction: bool) -> int:
        self.recent.append(row)
        self.keys = np.append(self.keys, key)
        self.is_spam = np.append(self.is_spam, is_spam)
        self.is_correction = np.append(self.is_correction, is_correction)
        self.is_doubted = np.append(self.is_doubted, False)
        self.shares = np.vstack([self.shares, np.zeros(row.views)])
        return len(self) - 1

    def merged(self) -> "Exemplars":
        """The same examples with none kept apart, for saving."""
        rows = Rows.join([self.rows, *self.recent], self.rows.edges) if self.recent else self.rows
        return replace(self, rows=rows)

    def _locate(self, index: int) -> tuple[Rows, int]:
        past_fitted = index - len(self.rows)
        return (self.rows, index) if past_fitted < 0 else (self.recent[past_fitted], 0)
