"""Fits the fusions to what committees say of examples that were held out from them."""

import numpy as np

from imapksvm.model.committee import Committee
from imapksvm.model.cooperative import (
    Assessment,
    Calibration,
    Consultation,
    consult,
    in_zone,
)
from imapksvm.model.fusion import Fusion, Prior, class_skew, fit_fusion
from imapksvm.model.rows import Flags, Floats, Indices, Rows
from imapksvm.model.settings import Settings
from imapksvm.model.training import ROUGH, Labelled, fit_committee
from imapksvm.parallel import two_at_a_time

FOLDS = 3
# Fitting two folds at once saves a tenth of the time, and takes a third more memory.
_MAX_FOR_TWO_FOLDS = 8000
_VOTE_PRIOR = (3.0, 1.0, 3.0)
_PULL = 0.15
# The highest real ham sets how steep a fusion is, and wrong labels hide it. So a history with many
# is held harder, to a prior as steep as the fits of clean histories.
_NOISY_PULL = 0.7
_NOISY_STEEPNESS = 1.15
_NOISY_VOTE_PRIOR = (5.0, 2.0, 7.0)
# This share of the held-out spam above these log-odds counts as unfamiliar.
_UNFAMILIAR_SHARE = 0.04
_HIGH_LOG_ODDS = 3
_ALWAYS_FAMILIAR = 0.5
# Between the mean opinions on the two classes: what chance gives, and what earns the full prior.
_CHANCE_GAP = 0.1
_TELLING_GAP = 0.3


def uncalibrated(prior: Floats) -> Calibration:
    fusions = (Fusion(np.append(w, 0), np.zeros(2)) for w in (prior, np.append(prior, _VOTE_PRIOR)))
    without_votes, with_votes = fusions
    return Calibration(without_votes, with_votes, np.array([_ALWAYS_FAMILIAR]), np.zeros(1))


def cross_validate(
    examples: Labelled,
    splits: list[tuple[Indices, Indices]],
    prior: Floats,
    is_noisy: bool,
    settings: Settings,
) -> tuple[Calibration, Assessment]:
    """Each split has examples to learn and examples to judge, which are assessed in that order."""

    def hold_out(split: tuple[Indices, Indices]) -> _Fold:
        learned, held = split
        return _Fold(fit_committee(examples, learned, settings, ROUGH), examples.rows, held)

    for_each = two_at_a_time if len(examples.keys) <= _MAX_FOR_TWO_FOLDS else map
    is_spam = np.concatenate([examples.is_spam[held] for _, held in splits])
    return _calibrate(list(for_each(hold_out, splits)), is_spam, prior, is_noisy, settings)


class _Fold:
    """A committee's opinions on the examples that were held out from it."""

    def __init__(self, committee: Committee, rows: Rows, held: Indices) -> None:
        self.committee = committee
        self.rows = rows.take(held)
        self.opinions = committee.opinions(self.rows)

    def consult(self, without_votes: Fusion, settings: Settings) -> Consultation:
        asked = in_zone(without_votes.log_odds(self.opinions), settings)
        return consult(self.committee, self.rows, asked, settings)


def _calibrate(
    folds: list[_Fold], is_spam: Flags, prior: Floats, is_noisy: bool, settings: Settings
) -> tuple[Calibration, Assessment]:
    opinions = np.concatenate([fold.opinions for fold in folds])
    prior = _shared_out(prior, _informative(opinions, is_spam))
    prior[-1] *= settings.uses_counts
    skew = class_skew(is_spam)
    without_votes = fit_fusion(opinions, is_spam, Prior(prior, _PULL), skew)
    asked = in_zone(without_votes.log_odds(opinions), settings)
    said = two_at_a_time(lambda fold: fold.consult(without_votes, settings), folds)
    neighbours = Consultation(*map(np.concatenate, zip(*said, strict=True)))
    inputs = np.hstack([opinions, neighbours.votes])
    # Wrong labels show among the clear cases, and the zone has few of those.
    vote_prior = _with_votes(prior, without_votes.noise, is_noisy)
    with_votes = fit_fusion(inputs[asked], is_spam[asked], vote_prior, skew)
    log_odds = with_votes.log_odds(inputs)
    familiarity = np.where(asked, neighbours.familiarity(log_odds), _ALWAYS_FAMILIAR)
    of_clear_spam = np.append(familiarity[is_spam & (log_odds > _HIGH_LOG_ODDS)], _ALWAYS_FAMILIAR)
    familiar = np.quantile(np.minimum(of_clear_spam, _ALWAYS_FAMILIAR), [_UNFAMILIAR_SHARE])
    calibration = Calibration(without_votes, with_votes, familiar, np.zeros(1))
    return calibration, calibration.assess(opinions, asked, neighbours)


def _with_votes(prior: Floats, noise: Floats, is_noisy: bool) -> Prior:
    if is_noisy:
        return Prior(np.append(prior * _NOISY_STEEPNESS, _NOISY_VOTE_PRIOR), _NOISY_PULL, noise)
    return Prior(np.append(prior, _VOTE_PRIOR), _PULL, noise)


def _shared_out(prior: Floats, worth: Floats) -> Floats:
    """The other opinions inherit the weight of a blank view, up to a point."""
    kept = prior * worth
    shared: Floats = kept * prior.sum() / max(kept.sum(), prior.sum() / 2)
    return shared


def _informative(opinions: Floats, is_spam: Flags) -> Floats:
    """1 for an opinion that tells the classes apart, and 0 for that of a blank view."""
    gap = opinions[is_spam].mean(axis=0) - opinions[~is_spam].mean(axis=0)
    shares: Floats = np.clip((gap - _CHANCE_GAP) / (_TELLING_GAP - _CHANCE_GAP), 0, 1)
    return shares
