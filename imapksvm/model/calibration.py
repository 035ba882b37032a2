"""Fits the fusions and the threshold to what ensembles say of examples held out from them."""

import numpy as np

from imapksvm.batches import batched
from imapksvm.model.cooperative import (
    Assessment,
    Calibration,
    Cases,
    Consultation,
    CooperativeModel,
)
from imapksvm.model.ensemble import FIRST_VIEWS
from imapksvm.model.fusion import class_skew, fit_fusion, unfitted
from imapksvm.model.rows import BATCH, Flags, Floats, Indices
from imapksvm.model.settings import Settings
from imapksvm.model.training import Block, Trainer


def calibrate(
    block: Block,
    chosen: Indices,
    folds: Indices,
    fact_prior: Floats,
    breadth: Indices,
    settings: Settings,
) -> tuple[Calibration, Flags]:
    """Also says which of the `chosen` labels are doubted. `folds` has the fold of each."""
    views, is_spam = block.rows.views, block.is_spam[chosen]
    quick, close = (unfitted(n, fact_prior, settings) for n in (FIRST_VIEWS, views + 2))
    calibration = Calibration(quick, close, np.zeros(1), np.zeros(1))
    found, in_zone = (
        Consultation.none(len(chosen), views, settings.voters),
        np.ones(len(chosen), np.bool_),
    )
    for fold in range(settings.folds if is_spam.any() and not is_spam.all() else 0):
        trainer = Trainer(block.rows.edges, settings)
        trainer.absorb(block, chosen[folds != fold])
        model = CooperativeModel(trainer.finish(), calibration)
        for held in batched(np.flatnonzero(folds == fold).tolist(), BATCH):
            cases = as_cases(block, chosen[held], breadth)
            said, in_zone[held] = model.look(cases, settings)
            for whole, part in zip(found, said, strict=True):
                whole[held] = part
        del trainer, model
    facts, skew = block.facts[chosen], class_skew(is_spam, settings)
    margins = found.opinions[:, :FIRST_VIEWS]
    calibration.quick = fit_fusion(margins, facts, is_spam, quick, skew, settings)
    in_the_zone = found.opinions[in_zone], facts[in_zone], is_spam[in_zone]
    calibration.close = fit_fusion(*in_the_zone, close, skew, settings)
    cases = as_cases(block, chosen[:0], breadth)._replace(facts=facts, history=np.zeros(len(facts)))
    held_out = calibration.assess(found, in_zone, cases, settings)
    log_odds = held_out.log_odds
    is_caught = in_zone & is_spam & (log_odds > np.log(settings.lost_ham_cost))
    to_spam = found.likeness[:, 1]
    # Where a few campaigns make up the history, new spam is far less like it than held-out spam.
    of_typical_ham = _quantile(to_spam[in_zone & ~is_spam], 0.5) or np.inf
    of_odd_spam = _quantile(to_spam[is_caught], settings.unfamiliar_share)
    calibration.familiar[0] = min(of_typical_ham, of_odd_spam)
    is_doubted = doubted(calibration, held_out, block, chosen)
    calibration.ham_tail[0] = _quantile(log_odds[~is_spam & ~is_doubted], settings.ham_tail)
    return calibration, is_doubted


def doubted(calibration: Calibration, held_out: Assessment, block: Block, rows: Indices) -> Flags:
    """A correction is never doubted. Nor is odd ham that resembles no spam: it teaches most."""
    is_spam = block.is_spam[rows]
    is_unlikely = calibration.quick.doubts(held_out.log_odds, is_spam)
    is_odd = held_out.in_zone & (held_out.found.likeness[:, 1] <= calibration.familiar)
    return np.asarray(is_unlikely & ~block.is_correction[rows] & (is_spam | ~is_odd))


def as_cases(block: Block, rows: Indices, breadth: Indices) -> Cases:
    """Each as the first message of its sender."""
    others = block.rows.views - FIRST_VIEWS
    return Cases(
        block.rows.take(rows, views=FIRST_VIEWS),
        lambda asked: block.rows.take(rows[asked], FIRST_VIEWS, others),
        block.facts[rows],
        np.zeros(len(rows)),
        np.zeros(len(rows), np.bool_),
        breadth,
    )


def _quantile(values: Floats, share: float) -> float:
    return float(np.quantile(values, share)) if len(values) else 0
