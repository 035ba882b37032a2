"""The examples that survive pruning, and those learned since the last batch fit."""

from dataclasses import dataclass

import numpy as np

from imapksvm.model.common import Bits, Overlaps, Sets
from imapksvm.model.rows import Flags, Indices

FORGOTTEN = -1


@dataclass
class Exemplars:
    """Their rare columns are in the postings."""

    keys: Indices
    is_spam: Flags
    is_correction: Flags
    bits: Bits
    sizes: Overlaps

    def __len__(self) -> int:
        return len(self.keys)

    def append(self, key: int, is_spam: bool, is_correction: bool, row: Sets) -> None:
        self.keys = np.append(self.keys, key)
        self.is_spam = np.append(self.is_spam, is_spam)
        self.is_correction = np.append(self.is_correction, is_correction)
        self.bits = np.vstack([self.bits, row.bits])
        self.sizes = np.vstack([self.sizes, row.sizes])
