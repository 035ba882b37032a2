"""Logistic regression with a prior, bounds, and labels that may be wrong.

It is fitted by Fisher scoring. scipy's optimisers would double the installed size, and take a
quarter of the address space of a small machine.
"""

from typing import NamedTuple

import numpy as np

from imapksvm.model.rows import Flags, Floats

_MAX_STEPS = 100
_TOLERANCE = 1e-5


class Prior(NamedTuple):
    """For each weight: where it starts, how hard it is held there, and its bounds."""

    centre: Floats
    pull: Floats
    lowest: Floats
    highest: Floats


def probability(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def fit_logistic(
    design: Floats,
    is_spam: Flags,
    prior: Prior,
    noise_range: tuple[float, float],
    offset: float = 0,
    worth: Floats | float = 1,
) -> tuple[Floats, Floats]:
    """The likeliest weights, and the share of each class that carries the other's label."""
    least, most = noise_range
    # The two shares are two more values, which a pull of 1 hardly moves.
    centre, pull, lowest, highest = (
        np.append(each, [more] * 2)
        for each, more in zip(prior, (least, 1, least, most), strict=True)
    )

    def chances(values: Floats) -> tuple[Floats, Floats]:
        """That each is spam, and that it is labelled so."""
        spam = probability(design @ values[:-2] + offset)
        return spam, spam * (1 - values[-1]) + (1 - spam) * values[-2]

    def loss(values: Floats) -> float:
        labelled = chances(values)[1]
        surprise = -np.log(np.where(is_spam, labelled, 1 - labelled))
        return float((worth * surprise).sum() + pull @ (values - centre) ** 2 / 2)

    def direction(values: Floats) -> Floats:
        spam, labelled = chances(values)
        steepness = spam * (1 - spam) * (1 - values[-2:].sum())
        slopes = np.column_stack([design * steepness[:, None], 1 - spam, -spam])
        weighted = slopes.T * (worth / (labelled * (1 - labelled)))
        downhill = weighted @ (is_spam - labelled) - pull * (values - centre)
        free = np.where(downhill > 0, values < highest, values > lowest)
        information, step = weighted @ slopes + np.diag(pull), np.zeros(len(values))
        step[free] = np.linalg.solve(information[np.ix_(free, free)], downhill[free])
        return step

    values, best = centre, loss(centre)
    for _ in range(_MAX_STEPS):
        step = direction(values)
        tries = (np.clip(values + step / 2**halvings, lowest, highest) for halvings in range(20))
        better = next((each for each in tries if loss(each) < best - _TOLERANCE), None)
        if better is None:
            break
        values, best = better, loss(better)
    return values[:-2], values[-2:]
