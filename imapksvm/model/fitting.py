"""The whole batch fit: calibrate on held-out folds, set wrong labels aside, fit to the rest."""

import zlib
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from imapksvm.model.calibration import FOLDS, cross_validate, uncalibrated
from imapksvm.model.cooperative import Calibration, CooperativeModel
from imapksvm.model.rows import Flags, Floats, Indices
from imapksvm.model.settings import Settings
from imapksvm.model.training import EXACT, Labelled, fit_committee

# This quantile of held-out ham seldom has higher log-odds than these.
_HAM_TAIL = 0.9975
_USUAL_TAIL = 1.8
_MAX_CAUTION = 0.7
# Spam labelled ham hides how high real ham can score. In log-odds, for all spam so labelled.
_CAUTION_FOR_NOISE = 28
# Folds that learn many wrong labels misjudge which opinions to trust, and more ham is lost.
_NOISE_WORTH_A_REPEAT = 0.02


class _Review(NamedTuple):
    """What held-out predictions say of the labels. The flags are in the canonical order."""

    calibration: Calibration
    is_doubted: Flags
    may_be_ham: Flags  # Doubted ham that is not clear spam.
    noise: float  # The share of all spam that seems to be labelled ham.


def fit_model(examples: Labelled, prior: Floats, settings: Settings) -> CooperativeModel:
    """`prior` has a weight for each opinion. The order of the examples makes no difference."""
    order, folds = _canonical_order(examples)
    if np.bincount(examples.is_spam, minlength=2).min() < FOLDS:
        calibration, trusted, doubted_ham = uncalibrated(prior), order, order[:0]
    else:
        review = _review(examples, order, folds, np.zeros(len(order), np.bool_), prior, settings)
        if review.noise > _NOISE_WORTH_A_REPEAT:
            review = _review(examples, order, folds, review.is_doubted, prior, settings)
        calibration, trusted = review.calibration, order[~review.is_doubted]
        doubted_ham = order[review.may_be_ham][: settings.max_kept_per_class]
    committee = fit_committee(examples, trusted, settings, EXACT, doubted_ham)
    model = CooperativeModel(committee, calibration, examples.keys[order], examples.is_spam[order])
    model.settings = settings
    return model


def _canonical_order(examples: Labelled) -> tuple[Indices, Indices]:
    """An order and folds that follow from the content, so that copies share a fold."""
    rows = examples.rows
    digests = np.array([zlib.crc32(rows.row(i).tobytes()) for i in range(len(rows))], np.int64)
    whole = [zlib.crc32(rows.row(i, views=rows.views).tobytes()) for i in range(len(rows))]
    order = np.lexsort(np.array([examples.keys, examples.is_spam, whole, digests], np.int64))
    return order, digests[order] % FOLDS


def _review(
    examples: Labelled,
    order: Indices,
    folds: Indices,
    is_left_out: Flags,
    prior: Floats,
    settings: Settings,
) -> _Review:
    """Every example is judged, but those that are left out teach no fold."""
    splits = [(order[(folds != n) & ~is_left_out], order[folds == n]) for n in range(FOLDS)]
    calibration, found = cross_validate(examples, splits, prior, bool(is_left_out.any()), settings)
    back = np.argsort(np.argsort(folds, kind="stable"))
    log_odds, is_spam = found.log_odds[back], examples.is_spam[order]
    is_doubted = calibration.without_votes.doubts(log_odds, is_spam)
    for_tail = _caution(log_odds[~is_spam & ~is_doubted])
    # Odd ham that resembles no spam is just what the model most needs to learn.
    is_doubted &= ~examples.is_correction[order] & (is_spam | ~found.is_unfamiliar[back])
    noise = float((is_doubted & ~is_spam).sum() / max(1, (is_doubted | is_spam).sum()))
    # With wrong labels the tail is itself spam, which must not count twice.
    caution = max(for_tail, _CAUTION_FOR_NOISE * noise)
    may_be_ham = is_doubted & ~is_spam & found.in_zone[back]
    return _Review(replace(calibration, caution=np.array([caution])), is_doubted, may_be_ham, noise)


def _caution(ham_log_odds: Floats) -> float:
    """Some people get much good mail that looks like spam, which a mean fit does not show."""
    tail = np.quantile(np.append(ham_log_odds, 0), _HAM_TAIL)
    return float(np.clip(tail - _USUAL_TAIL, 0, _MAX_CAUTION))
