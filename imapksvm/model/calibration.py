"""The whole batch fit: calibrate on held-out folds, drop wrong labels, then fit to the rest."""

import zlib
from dataclasses import replace

import numpy as np

from imapksvm.model.committee import Committee
from imapksvm.model.cooperative import (
    Assessment,
    Calibration,
    Consultation,
    CooperativeModel,
    consult,
    in_zone,
)
from imapksvm.model.fusion import Fusion, class_skew, fit_fusion
from imapksvm.model.rows import Flags, Floats, Indices, Rows
from imapksvm.model.settings import Settings
from imapksvm.model.training import EXACT, ROUGH, Labelled, fit_committee
from imapksvm.parallel import two_at_a_time

_FOLDS = 3
# Fitting two folds at once saves a tenth of the time, and takes a third more memory.
_MAX_FOR_TWO_FOLDS = 8000
_VOTE_PRIOR = (3.0, 1.0, 3.0)
# This share of the held-out spam above these log-odds counts as unfamiliar.
_UNFAMILIAR_SHARE = 0.04
_HIGH_LOG_ODDS = 3
_ALWAYS_FAMILIAR = 0.5
# Between the mean opinions on the two classes: what chance gives, and what earns the full prior.
_CHANCE_GAP = 0.1
_TELLING_GAP = 0.3
# This quantile of held-out ham seldom has higher log-odds than these.
_HAM_TAIL = 0.9975
_USUAL_TAIL = 1.8
_MAX_CAUTION = 0.7
# Spam labelled ham hides how high real ham can score. In log-odds, for all spam so labelled.
_CAUTION_FOR_NOISE = 22
# Dropping real ham costs more than keeping spam labelled ham, by these log-odds.
_BENEFIT_OF_DOUBT = 5


def fit_model(examples: Labelled, prior: Floats, settings: Settings) -> CooperativeModel:
    """`prior` has a weight for each opinion. The order of the examples makes no difference."""
    order, folds = _canonical_order(examples)
    if np.bincount(examples.is_spam, minlength=2).min() < _FOLDS:
        calibration, is_wrong = _uncalibrated(prior), np.zeros(len(order), np.bool_)
    else:
        calibration, is_wrong = _cross_validated(examples, order, folds, prior, settings)
    committee = fit_committee(examples, order[~is_wrong[order]], settings, EXACT)
    model = CooperativeModel(committee, calibration, examples.keys[order], examples.is_spam[order])
    model.settings = settings
    return model


def _share_of_spam(is_wrong: Flags, is_spam: Flags) -> float:
    """The share of all spam that was labelled ham."""
    return float((is_wrong & ~is_spam).sum() / max(1, (is_wrong | is_spam).sum()))


def _canonical_order(examples: Labelled) -> tuple[Indices, Indices]:
    """An order and folds that follow from the content, so that copies share a fold."""
    rows = examples.rows
    digests = np.array([zlib.crc32(rows.row(i).tobytes()) for i in range(len(rows))], np.int64)
    whole = [zlib.crc32(rows.row(i, views=rows.views).tobytes()) for i in range(len(rows))]
    order = np.lexsort(np.array([examples.keys, examples.is_spam, whole, digests], np.int64))
    return order, digests[order] % _FOLDS


def _uncalibrated(prior: Floats) -> Calibration:
    fusions = (Fusion(np.append(w, 0), np.zeros(2)) for w in (prior, np.append(prior, _VOTE_PRIOR)))
    without_votes, with_votes = fusions
    return Calibration(without_votes, with_votes, np.array([_ALWAYS_FAMILIAR]), np.zeros(1))


def _cross_validated(
    examples: Labelled, order: Indices, folds: Indices, prior: Floats, settings: Settings
) -> tuple[Calibration, Flags]:
    """The calibration, and whether each example's label seems wrong."""
    held = [order[folds == fold] for fold in range(_FOLDS)]

    def hold_out(fold: int) -> _Fold:
        committee = fit_committee(examples, order[folds != fold], settings, ROUGH)
        return _Fold(committee, examples.rows, held[fold])

    for_each = two_at_a_time if len(order) <= _MAX_FOR_TWO_FOLDS else map
    judges = list(for_each(hold_out, range(_FOLDS)))
    everyone = np.concatenate(held)
    is_spam = examples.is_spam[everyone]
    calibration, found = _calibrate(judges, is_spam, prior, settings)
    doubted = calibration.without_votes.doubts(found.log_odds, is_spam)
    caution = _caution(found.log_odds[~is_spam & ~doubted])
    # Odd ham that resembles no spam is just what the model most needs to learn.
    doubted &= ~examples.is_correction[everyone] & (is_spam | ~found.is_unfamiliar)
    is_wrong = np.zeros(len(order), np.bool_)
    is_sure = calibration.without_votes.doubts(found.log_odds - _BENEFIT_OF_DOUBT, is_spam)
    is_wrong[everyone] = doubted & is_sure
    caution += _CAUTION_FOR_NOISE * _share_of_spam(doubted, is_spam)
    return replace(calibration, caution=np.array([caution])), is_wrong


def _caution(ham_log_odds: Floats) -> float:
    """Some people get much good mail that looks like spam, which a mean fit does not show."""
    tail = np.quantile(np.append(ham_log_odds, 0), _HAM_TAIL)
    return float(np.clip(tail - _USUAL_TAIL, 0, _MAX_CAUTION))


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
    folds: list[_Fold], is_spam: Flags, prior: Floats, settings: Settings
) -> tuple[Calibration, Assessment]:
    opinions = np.concatenate([fold.opinions for fold in folds])
    prior = _shared_out(prior, _informative(opinions, is_spam))
    prior[-1] *= settings.uses_counts
    skew = class_skew(is_spam)
    without_votes = fit_fusion(opinions, is_spam, prior, skew)
    asked = in_zone(without_votes.log_odds(opinions), settings)
    said = two_at_a_time(lambda fold: fold.consult(without_votes, settings), folds)
    neighbours = Consultation(*map(np.concatenate, zip(*said, strict=True)))
    inputs = np.hstack([opinions, neighbours.votes])
    with_votes = fit_fusion(inputs[asked], is_spam[asked], np.append(prior, _VOTE_PRIOR), skew)
    log_odds = with_votes.log_odds(inputs)
    familiarity = np.where(asked, neighbours.familiarity(log_odds), _ALWAYS_FAMILIAR)
    of_clear_spam = np.append(familiarity[is_spam & (log_odds > _HIGH_LOG_ODDS)], _ALWAYS_FAMILIAR)
    familiar = np.quantile(np.minimum(of_clear_spam, _ALWAYS_FAMILIAR), [_UNFAMILIAR_SHARE])
    calibration = Calibration(without_votes, with_votes, familiar, np.zeros(1))
    return calibration, calibration.assess(opinions, asked, neighbours)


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
