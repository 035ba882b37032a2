"""One linear soft-margin SVM for each view, solved by coordinate descent on the dual.

A row's vector in a view has a fixed scale in each column that is set, and unit length. The loss is
the squared hinge and the bias is a constant feature. See Hsieh et al., ICML 2008, algorithm 1.
An example's *share* is its dual variable over the length of its vector, negative for ham. A
column's weight is the sum of the shares of the examples that have it, so scales can change freely.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from imapksvm.model.rows import Flags, Floats, Indices, Rows, gather
from imapksvm.model.settings import Settings


@dataclass
class ViewSvms:
    # For each column: its weight, and as the imaginary part its scale squared. Side by side, both
    # come with one read from memory, which is most of the cost of a margin.
    table: NDArray[np.complex64]
    biases: Floats

    @classmethod
    def blank(cls, edges: Indices) -> Self:
        return cls(np.full(edges[-1], 1j, np.complex64), np.zeros(len(edges) - 1))

    def margins(self, rows: Rows, first_view: int = 0) -> Floats:
        """f(x) for each view of each row."""
        pairs = gather(self.table, rows.columns)
        pairs.real *= pairs.imag
        sums = rows.sums(pairs)
        margins: Floats = sums.real / np.sqrt(sums.imag) + self.biases[first_view:][: rows.views]
        return margins

    def contributions(self, columns: Indices) -> Floats:
        """What each column of one view of a row adds to its margin."""
        pairs = self.table[columns]
        contributions: Floats = pairs.real * pairs.imag / np.sqrt(pairs.imag.sum())
        return contributions

    def rescale(self, settings: Settings, columns: Indices | slice, importance: Floats) -> None:
        self.table.imag[columns] = importance**settings.sharpness

    def importance(self, settings: Settings, columns: Indices) -> Floats:
        """As last given to `rescale`. After the margins, these columns are in the cache."""
        squares = np.ascontiguousarray(gather(self.table, columns).imag)
        importance: Floats = squares ** (1 / settings.sharpness)
        return importance

    def withdraw(self, columns: Indices, share: float) -> None:
        self.table.real[columns] -= share

    def sweep(
        self,
        view: int,
        rows: Rows,
        members: Iterable[int],
        is_spam: Flags,
        shares: Floats,
        settings: Settings,
        *,
        moves_bias: bool,
    ) -> None:
        """One exact step for each of the `members`. `shares` is this view's, and is updated.

        Every example holds the bias in place, so a lesson on its own must not move it.
        """
        table, bias = self.table, float(self.biases[view])
        ones = np.ones(rows.sizes[:, view].max(initial=0), np.complex64)
        ridge, bias_square = 1 / (2 * settings.cost), settings.bias_feature**2 * moves_bias
        edges, signs = rows.bounds[view:].tolist(), np.where(is_spam, 1.0, -1.0).tolist()
        views = rows.views
        for index in members:
            start, sign = index * views, signs[index]
            columns = rows.columns[edges[start] : edges[start + 1]].astype(np.intp)
            pairs = table.take(columns)
            # Products of whole pairs are the quickest. A pair's square has 2 * weight * scale².
            length = complex(pairs.dot(ones[: len(pairs)])).imag ** 0.5
            margin = complex(pairs.dot(pairs)).imag / 2 / length + bias
            dual = sign * shares.item(index) * length
            gradient = sign * margin - 1 + ridge * dual
            if step := sign * max(-gradient / (1 + ridge + bias_square), -dual):
                pairs += step / length
                table[columns] = pairs
                shares[index] = sign * max(0.0, dual + sign * step) / length
                bias += step * bias_square
        self.biases[view] = bias
