"""The batch fit of a committee. Only this module of the mail model needs scikit-learn."""

import importlib
import threading
import warnings
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from imapksvm.model.committee import Committee
from imapksvm.model.counts import Counts
from imapksvm.model.exemplars import Exemplars
from imapksvm.model.neighbours import (
    COMPARED_VIEWS,
    DIMENSIONS,
    FOLDED_COLUMNS,
    Space,
    column_weights,
    unit_length,
)
from imapksvm.model.postings import Postings
from imapksvm.model.pruning import near_boundary
from imapksvm.model.rows import Flags, Floats, Indices, Rows, gather
from imapksvm.model.settings import Settings
from imapksvm.model.svm import BIAS_FEATURE, ViewSvms, duals
from imapksvm.model.trees import PrunedSet
from imapksvm.parallel import two_at_a_time

# Dual variables are read off the margins, so a model that will be updated needs exact ones.
EXACT = 0.01
ROUGH = 0.3
_MAX_EPOCHS = 60
_ROWS_FOR_PROJECTION = 600
_NOBODY = np.zeros(0, np.intp)
# liblinear has one random generator, so two fits at once would not be reproducible.
_SOLVER_TURN = threading.Lock()


class Labelled(NamedTuple):
    rows: Rows
    keys: Indices
    is_spam: Flags
    is_correction: Flags


def load_solvers(is_spam: Flags) -> None:
    """Importing scikit-learn takes most of a second, and one class alone has no use for it."""
    if _has_both_classes(is_spam):
        importlib.import_module("sklearn.svm")


def fit_committee(
    examples: Labelled,
    chosen: Indices,
    settings: Settings,
    tolerance: float,
    doubted: Indices = _NOBODY,
) -> Committee:
    """Fits to the `chosen` examples. The `doubted` ones only join sample space."""
    rows, is_spam = examples.rows, examples.is_spam[chosen]
    svms = ViewSvms(np.zeros((rows.edges[-1], 2), np.float32), np.zeros(rows.views))

    def fit_view(view: int) -> tuple[Counts, Floats, Floats]:
        in_view = rows.take(chosen, view, views=1)
        counts = Counts.of(in_view, is_spam)
        svms.squared_scales[slice(*in_view.edges)] = counts.importance() ** settings.sharpness[view]
        return counts, *_fit_view(svms, view, in_view, is_spam, settings.cost, tolerance)

    counts, margins, lengths = zip(*two_at_a_time(fit_view, range(rows.views)), strict=True)
    signed = np.column_stack(margins) * np.where(is_spam, 1, -1)[:, None]
    is_support, is_kept = (
        near_boundary(signed[:, 0], is_spam, limit, settings.max_kept_per_class)
        for limit in (settings.support_margin, settings.sample_margin)
    )
    kept = np.append(chosen[is_kept], doubted)
    alphas = duals(signed[is_kept], settings.cost) * _has_both_classes(is_spam)
    exemplars = Exemplars(
        rows.take(kept),
        examples.keys[kept],
        examples.is_spam[kept],
        examples.is_correction[kept],
        np.arange(len(kept)) >= len(alphas),
        np.pad(alphas / np.column_stack(lengths)[is_kept], [(0, len(doubted)), (0, 0)]),
    )
    everywhere = Counts(np.concatenate([each.seen for each in counts]), counts[0].totals)
    compared = rows.take(kept, views=COMPARED_VIEWS)
    spaces = two_at_a_time(
        partial(_fit_space, compared, exemplars.is_spam),
        (np.pad(is_support[is_kept], (0, len(doubted))), np.ones(len(kept), np.bool_)),
        (everywhere, None),
    )
    return Committee(svms, everywhere, exemplars, Postings.of(compared), *spaces)


def _has_both_classes(is_spam: Flags) -> bool:
    return bool(is_spam.any() and not is_spam.all())


def _fit_view(
    svms: ViewSvms, view: int, rows: Rows, is_spam: Flags, cost: float, tolerance: float
) -> tuple[Floats, Floats]:
    """Fills in one view's weights. Returns the margins of `rows`, and their scaled lengths."""
    if not _has_both_classes(is_spam):
        return np.zeros(len(rows)), np.ones(len(rows))
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    first, end = rows.edges.tolist()
    scales = np.sqrt(svms.squared_scales[first:end], dtype=np.float64)
    columns = rows.columns - first
    values = gather(scales, columns)
    lengths = np.sqrt(rows.sums(values * values)).ravel()
    values /= lengths.repeat(rows.sizes.ravel())
    vectors = _matrix(values, columns, rows.bounds, end - first)
    solver = LinearSVC(
        C=cost,
        dual=True,
        tol=tolerance,
        max_iter=_MAX_EPOCHS,
        intercept_scaling=BIAS_FEATURE,
        random_state=0,
    )
    # A view with no signal converges slowly, and the fusion ignores it anyway.
    with _SOLVER_TURN, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        solver.fit(vectors, is_spam)
    svms.table[first:end, 0] = solver.coef_[0] * scales
    svms.biases[view] = solver.intercept_[0]
    return vectors @ solver.coef_[0] + solver.intercept_[0], lengths


def _fit_space(rows: Rows, is_spam: Flags, is_member: Flags, counts: Counts | None) -> Space:
    weights = column_weights(rows.columns, counts)
    lengths = np.sqrt(rows.sums(weights).sum(axis=1))
    values = np.sqrt(weights) / lengths.repeat(rows.sizes.sum(axis=1))
    folded = rows.columns & (FOLDED_COLUMNS - 1)
    vectors = _matrix(values, folded, rows.bounds[::COMPARED_VIEWS], FOLDED_COLUMNS)[is_member]
    projection = _main_directions(vectors, is_spam)
    points = unit_length(vectors @ projection)
    pruned = PrunedSet(np.flatnonzero(is_member), points, is_spam[is_member])
    return Space(projection, pruned, lengths)


def _main_directions(vectors: Any, is_spam: Flags) -> Floats:
    """Until there is a boundary and enough for an SVD, random directions still find near copies."""
    if vectors.shape[0] <= DIMENSIONS or not _has_both_classes(is_spam):
        return np.random.default_rng(0).standard_normal((FOLDED_COLUMNS, DIMENSIONS), np.float32)
    from sklearn.utils.extmath import randomized_svd

    # Rows are in the order of their digests, so the first ones are a fair and stable sample.
    sample = vectors[:_ROWS_FOR_PROJECTION]
    _, _, directions = randomized_svd(sample, DIMENSIONS, n_iter=2, random_state=0)
    return np.ascontiguousarray(directions.T, np.float32)


def _matrix(values: Floats, columns: Indices, bounds: Indices, width: int) -> Any:
    shape = (len(bounds) - 1, width)
    return csr_array((values, columns.astype(np.int32, copy=False), bounds.astype(np.int32)), shape)
