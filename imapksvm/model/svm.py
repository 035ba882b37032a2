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

    def running_margins(self, view: int, columns: Indices) -> Floats:
        """The margin of the first of `columns` alone, of the first two, and so on."""
        sums = gather(self._pairs, columns).cumsum()
        margins: Floats = sums.real / np.sqrt(sums.imag) + self.biases[view]
        return margins

    def shift(self, view: int, columns: Indices, amount: float) -> None:
        """Adds `amount` times a row's vector to the weights."""
        squares = self.squared_scales[columns]
        self.table[:, 0][columns] += squares * np.float32(amount / np.sqrt(squares.sum()))
        self.biases[view] += amount * BIAS_FEATURE**2

    def descend(
        self,
        view: int,
        members: Sequence[Indices],
        signs: Floats,
        alphas: Floats,
        cost: float,
        tolerance: float,
        max_sweeps: int,
    ) -> Floats:
        """Coordinate descent on the dual variables of `members`; returns their new values.

        All other examples keep theirs. See Hsieh et al., ICML 2008, algorithm 1.
        """
        pairs = self._pairs
        ridge = 1 / (2 * cost)
        curvature = 1 + BIAS_FEATURE**2 + ridge
        duals = alphas.tolist()
        for _ in range(max_sweeps):
            is_settled = True
            for index, (columns, sign) in enumerate(zip(members, signs.tolist(), strict=True)):
                sums = complex(gather(pairs, columns).sum())
                margin = sums.real / sums.imag**0.5 + float(self.biases[view])
                gradient = sign * margin - 1 + ridge * duals[index]
                step = max(-gradient / curvature, -duals[index])
                if abs(step) > tolerance:
                    self.shift(view, columns, sign * step)
                    duals[index] += step
                    is_settled = False
            if is_settled:
                break
        return np.array(duals)


def duals(signed_margins: Floats, cost: float) -> Floats:
    """At the optimum, the squared hinge ties each dual variable to its example's margin."""
    return 2 * cost * np.maximum(0, 1 - signed_margins)
