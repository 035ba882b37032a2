"""The whole batch fit: calibrate on held-out folds, drop wrong labels, then fit to the rest."""

import zlib
from collections.abc import Iterator

import numpy as np

from imapksvm.model.cooperative import Calibration, Consultation, CooperativeModel, consult
from imapksvm.model.fusion import fit_fusion
from imapksvm.model.rows import Flags, Floats, Indices
from imapksvm.model.settings import Settings
from imapksvm.model.training import EXACT, ROUGH, Labelled, fit_committee

_FOLDS = 3
# Further folds are skipped once this many examples of each class were held out.
_ENOUGH_HELD_OUT = 1000
_MAX_HELD_OUT = 4000
_VOTE_PRIOR = (2.0, 2.0)
_UNFAMILIAR_SHARE = 0.04
_ALWAYS_FAMILIAR = 0.5


def fit_model(examples: Labelled, prior: Floats, settings: Settings) -> CooperativeModel:
    """`prior` has a weight for each opinion. The order of the examples makes no difference."""
    order, folds = _canonical_order(examples)
    held, opinions, neighbours = _held_out(examples, order, folds, settings)
    is_spam = examples.is_spam[held]
    prior = prior * _informative(opinions, is_spam)
    if not settings.uses_counts:
        prior[-1] = 0
    calibration = _calibrate(opinions, neighbours, is_spam, prior)
    log_odds = calibration.with_votes.log_odds(np.hstack([opinions, neighbours.votes]))
    is_wrong = calibration.with_votes.doubts(log_odds, is_spam) & ~examples.is_correction[held]
    # Odd ham that resembles no spam is just what the model most needs to learn.
    is_wrong &= is_spam | (neighbours.nearest_spam >= calibration.familiar)
    trusted = order[~np.isin(order, held[is_wrong])]
    committee = fit_committee(examples, trusted, settings, EXACT)
    model = CooperativeModel(committee, calibration, examples.keys[order], examples.is_spam[order])
    model.settings = settings
    return model


def _canonical_order(examples: Labelled) -> tuple[Indices, Indices]:
    """An order and folds that follow from the content, so that copies share a fold."""
    rows = examples.rows
    digests = np.array([zlib.crc32(rows.row(i).tobytes()) for i in range(len(rows))], np.int64)
    whole = [zlib.crc32(rows.row(i, views=rows.views).tobytes()) for i in range(len(rows))]
    order = np.lexsort(np.array([examples.keys, examples.is_spam, whole, digests], np.int64))
    return order, digests[order] % _FOLDS


def _held_out(
    examples: Labelled, order: Indices, folds: Indices, settings: Settings
) -> tuple[Indices, Floats, Consultation]:
    """Some examples, with what a committee that never saw them says of them."""
    held, opinions, said = zip(*_fold_results(examples, order, folds, settings), strict=True)
    neighbours = Consultation(*map(np.concatenate, zip(*said, strict=True)))
    return np.concatenate(held), np.concatenate(opinions), neighbours


def _fold_results(
    examples: Labelled, order: Indices, folds: Indices, settings: Settings
) -> Iterator[tuple[Indices, Floats, Consultation]]:
    for fold in range(_FOLDS):
        committee = fit_committee(examples, order[folds != fold], settings, ROUGH)
        held = order[folds == fold]
        rows = examples.rows.take(held)
        everyone = np.ones(len(held), np.bool_)
        yield held, committee.opinions(rows), consult(committee, rows, everyone, settings)


def _informative(opinions: Floats, is_spam: Flags) -> Floats:
    """Near 1 for an opinion that tells the classes apart, and near 0 for a blank view."""
    if min(is_spam.sum(), (~is_spam).sum()) < _FOLDS:
        return np.ones(opinions.shape[1])
    gap = opinions[is_spam].mean(axis=0) - opinions[~is_spam].mean(axis=0)
    shares: Floats = np.clip(gap / 0.3, 0, 1)
    return shares


def _calibrate(
    opinions: Floats, neighbours: Consultation, is_spam: Flags, prior: Floats
) -> Calibration:
    similarities = np.append(neighbours.nearest_spam[is_spam], _ALWAYS_FAMILIAR)
    familiar = min(np.quantile(similarities, _UNFAMILIAR_SHARE), _ALWAYS_FAMILIAR)
    return Calibration(
        fit_fusion(opinions, is_spam, prior),
        fit_fusion(np.hstack([opinions, neighbours.votes]), is_spam, np.append(prior, _VOTE_PRIOR)),
        np.array([familiar]),
    )
