"""A record for each label, in a form that a lesson can change without copying the others."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from imapksvm.model.rows import Flags, Indices


@dataclass
class Roll:
    """Of a structured type with a field "key"."""

    fitted: NDArray[Any]  # Never changed, and usually mapped from a file.
    later: NDArray[Any]
    # Of the records that hold: their keys, and their places in the two arrays as one.
    keys: Indices
    places: Indices

    @classmethod
    def of(cls, records: NDArray[Any]) -> Self:
        places = np.arange(len(records), dtype=np.int32)
        return cls(records, records[:0], records["key"].copy(), places)

    def column(self, name: str) -> NDArray[Any]:
        return np.concatenate([self.fitted[name], self.later[name]]).take(self.places, axis=0)

    def where(self, is_wanted: Flags) -> NDArray[Any]:
        places, count = self.places[is_wanted], len(self.fitted)
        fitted, later = np.split(places, [places.searchsorted(count)])
        return _joined(self.fitted.take(fitted), self.later.take(later - count))

    def add(self, records: NDArray[Any]) -> None:
        first = len(self.fitted) + len(self.later)
        self.later, self.keys = _joined(self.later, records), np.append(self.keys, records["key"])
        self.places = np.append(self.places, first + np.arange(len(records), dtype=np.int32))

    def pop(self, key: int) -> NDArray[Any]:
        """Its record, or none."""
        is_it = self.keys == key
        found = self.where(is_it)
        if len(found):
            self.keys, self.places = self.keys[~is_it], self.places[~is_it]
        return found

    def merged(self) -> "Roll":
        return Roll.of(self.where(np.ones(len(self.keys), np.bool_)))


def _joined(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    """As bytes, since numpy copies records a field at a time."""
    return np.concatenate([first.view(np.uint8), second.view(np.uint8)]).view(first.dtype)
