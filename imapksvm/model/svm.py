"""One linear soft-margin SVM for each view, with warm-started updates.

A row's vector in a view has a fixed scale in each column that is set, and unit length. The
loss is the squared hinge and the bias is a constant feature, as in scikit-learn's LinearSVC.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from imapksvm.model.rows import Floats, Indices, Rows, gather

BIAS_FEATURE = 0.3


@dataclass
class ViewSvms:
    # For each column: its weight times its scale, and its scale squared. Side by side, both
    # come with one read from memory, which is most of the cost of a margin.
    table: Floats
    biases: Floats

    @property
    def squared_scales(self) -> Floats:
        return self.table[:, 1]

    @property
    def _pairs(self) -> NDArray[np.complex64]:
        return self.table.view(np.complex64).ravel()

    def margins(self, rows: Rows) -> Floats:
        """f(x) for each view of each row."""
        sums = rows.sums(gather(self._pairs, rows.columns))
        margins: Floats = sums.real / np.sqrt(sums.imag) + self.biases
        return margins

    def contributions(self, columns: Indices) -> Floats:
        """What each column of one view of a row adds to its margin."""
        weights, squares = self.table[columns].T
        shares: Floats = weights / np.sqrt(squares.sum())
        return shares

    def running_totals(self, columns: Indices) -> tuple[Floats, Floats]:
        """The weight and length of the first of `columns` alone, of the first two, and so on."""
        sums = gather(self._pairs, columns).cumsum()
        return sums.real, np.sqrt(sums.imag)

    def rescale(self, columns: Indices, squares: Floats) -> None:
        """Every example keeps its share, which now counts as the new scales say."""
        weights, old = gather(self.table, columns).T
        self.table[columns] = np.column_stack([weights * (squares / old), squares])

    def shift(self, columns: Indices, share: float) -> None:
        """Adds `share` times a row's scaled columns to the weights."""
        self.table[:, 0][columns] += self.squared_scales[columns] * np.float32(share)

    def descend(
        self,
        view: int,
        members: Sequence[Indices],
        signs: Floats,
        shares: Floats,
        cost: float,
        tolerance: float,
        max_sweeps: int,
    ) -> Floats:
        """Coordinate descent on the dual variables of `members`; returns their new shares.

        A share is a dual variable over the length of its vector. See Hsieh et al., ICML 2008,
        algorithm 1. The bias stays: every example holds it in place, so a few must not move it.
        """
        pairs, bias = self._pairs, float(self.biases[view])
        ridge = 1 / (2 * cost)
        found = shares.tolist()
        for _ in range(max_sweeps):
            is_settled = True
            for index, (columns, sign) in enumerate(zip(members, signs.tolist(), strict=True)):
                sums = complex(gather(pairs, columns).sum())
                length = sums.imag**0.5
                dual = found[index] * length
                gradient = sign * (sums.real / length + bias) - 1 + ridge * dual
                step = max(-gradient / (1 + ridge), -dual)
                if abs(step) > tolerance:
                    self.shift(columns, sign * step / length)
                    found[index] += step / length
                    is_settled = False
            if is_settled:
                break
        return np.array(found)


def duals(signed_margins: Floats, cost: float) -> Floats:
    """At the optimum, the squared hinge ties each dual variable to its example's margin."""
    return 2 * cost * np.maximum(0, 1 - signed_margins)
