"""Logistic fusion: opinions in, calibrated log-odds of spam out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from imapksvm.model.rows import Flags, Floats

# How hard the intercept is held to 0.
_INTERCEPT_PULL = 0.2
# The least and the most of each class that carries the other's label.
_LABEL_NOISE = ((0.001, 0.001), (0.15, 0.15))
# The ratio of the classes in a history says more about how often Junk is emptied than about
# what will arrive, so the odds of spam that the score assumes stay within these.
_ASSUMED_ODDS = (0.4, 1.0)


class Prior(NamedTuple):
    weights: Floats  # An input whose weight is 0 here is switched off.
    pull: float  # How hard the fitted weights are held to these.
    noise: Floats | None = None  # As in `Fusion`, where it is already known.


@dataclass(frozen=True)
class Fusion:
    weights: Floats  # One for each input, and then the intercept.
    noise: Floats  # The estimated share of ham labelled spam, and of spam labelled ham.

    def log_odds(self, inputs: Floats) -> Floats:
        # Not a matrix product, whose rounding depends on the size of the batch.
        log_odds: Floats = (inputs * self.weights[:-1]).sum(axis=1) + self.weights[-1]
        return log_odds

    def doubts(self, log_odds: Floats, is_spam: Flags) -> Flags:
        """Whether each label is more probably wrong than right."""
        against = np.where(is_spam, -log_odds, log_odds)
        return np.asarray(against > -np.log(np.where(is_spam, *self.noise)))


def probability(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def class_skew(is_spam: Flags) -> float:
    """The log-odds of spam in a history, less those that the score assumes."""
    odds = (is_spam.sum() + 1) / ((~is_spam).sum() + 1)
    return float(np.log(odds / np.clip(odds, *_ASSUMED_ODDS)))


def fit_fusion(inputs: Floats, is_spam: Flags, prior: Prior, skew: float) -> Fusion:
    """Fits to out-of-sample `inputs`. Weights stay non-negative, and near `prior` for few rows."""
    from scipy.optimize import minimize

    design = np.column_stack([inputs, np.ones(len(inputs))])
    centre = np.append(prior.weights, 0)
    pull = np.append(np.full(len(prior.weights), prior.pull), _INTERCEPT_PULL)

    def loss(values: Floats) -> tuple[float, Floats]:
        weights, (ham_noise, spam_noise) = values[:-2], np.exp(values[-2:])
        spam = probability(design @ weights + skew)
        labelled_spam = spam * (1 - spam_noise) + (1 - spam) * ham_noise
        likelihood = np.where(is_spam, labelled_spam, 1 - labelled_spam)
        slope = np.where(is_spam, -1, 1) / likelihood
        by_weight = (slope * spam * (1 - spam) * (1 - ham_noise - spam_noise)) @ design
        by_noise = [slope @ (1 - spam) * ham_noise, -slope @ spam * spam_noise]
        offset = weights - centre
        total = -np.log(likelihood).sum() + pull @ offset**2 / 2
        return total, np.append(by_weight + pull * offset, by_noise)

    least, most = np.log(_LABEL_NOISE if prior.noise is None else (prior.noise, prior.noise))
    weight_bounds = [(0, None if weight else 0) for weight in prior.weights]
    bounds = [*weight_bounds, (None, None), *zip(least, most, strict=True)]
    start = np.append(centre, least)
    best = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    return Fusion(best[:-2], np.exp(best[-2:]))
