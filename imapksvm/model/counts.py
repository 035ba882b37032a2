"""How often each column was seen in spam and in ham, and what follows from that alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from imapksvm.model.rows import Floats, Indices

_MOST = np.iinfo(np.uint16).max
_ONE = np.uint16(1)


@dataclass
class Counts:
    seen: Indices  # In how much ham each column was, and then in how much spam.
    totals: Floats

    @classmethod
    def none(cls, width: int) -> Self:
        return cls(np.zeros((2, width), np.uint16), np.zeros(2, np.float32))

    def add(self, columns: Indices, is_spam: bool) -> None:
        side = self.seen[int(is_spam)]
        if self.totals[int(is_spam)] >= _MOST:
            side[columns] = np.minimum(side[columns], _MOST - 1)
        np.add.at(side, columns, _ONE)
        self.totals[int(is_spam)] += 1

    def remove(self, columns: Indices, is_spam: bool) -> None:
        side = self.seen[int(is_spam)]
        side[columns] = np.maximum(side[columns], 1) - 1
        self.totals[int(is_spam)] -= 1

    def importance(self, columns: Indices | slice, smoothing: float) -> Floats:
        """Rare columns and one-sided columns matter most (Wang and Manning, 2012)."""
        ham, spam = (side[columns].astype(np.float32) for side in self.seen)
        everything = self.totals.sum() + 2
        ham_worth, spam_worth = everything / (smoothing * (self.totals + 1))
        one_sidedness = np.abs(np.log((spam * spam_worth + 1) / (ham * ham_worth + 1)))
        rarity = np.log(everything / (ham + spam + 1)) + smoothing
        importance: Floats = (one_sidedness + smoothing) * rarity
        return importance
