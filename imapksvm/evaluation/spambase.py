"""The paper's experiment (its Table 1) on UCI Spambase."""

import copy
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from imapksvm.errors import UsageError
from imapksvm.evaluation.corpus import numbered_lines
from imapksvm.evaluation.metrics import total_cost_ratio
from imapksvm.model.estimator import CooperativeClassifier
from imapksvm.model.rows import Flags, Floats

FIELDS = 58
_COST = 2
_SPLITS = 40
_METHODS = {"M1": {"feature_weight": 0.5}, "M2": {"feature_weight": 1.0}, "SVM": {"zone": 0.0}}


class Errors(NamedTuple):
    spam: int
    lost: int
    missed: int

    @property
    def recall(self) -> float:
        return 1 - self.missed / self.spam

    @property
    def ratio(self) -> float:
        return total_cost_ratio(self.spam, self.lost, self.missed, _COST)


class Run(NamedTuple):
    train: tuple[int, int]  # Ham, then spam.
    test: tuple[int, int]
    errors: dict[str, Errors]
    support_vectors: int


PRINTED = (
    Run((670, 420), (30, 29), {"M1": Errors(29, 1, 1), "M2": Errors(29, 1, 2)}, 217),
    Run((675, 425), (29, 23), {"M1": Errors(23, 0, 2), "M2": Errors(23, 2, 3)}, 219),
    Run((640, 420), (30, 20), {"M1": Errors(20, 0, 0), "M2": Errors(20, 1, 2)}, 213),
    Run((680, 445), (34, 31), {"M1": Errors(31, 1, 1), "M2": Errors(31, 1, 1)}, 221),
)


def read_spambase(path: Path) -> tuple[Floats, Flags]:
    """The paper gives no scaling. This one matches its number of support vectors."""
    # Spreadsheets leave separators at the ends of lines, and on empty ones.
    lines = [(where, line.rstrip(",;\t ")) for where, line in numbered_lines(path)]
    table = np.array([_row(line, where) for where, line in lines if line]).reshape(-1, FIELDS)
    is_spam = table[:, -1] == 1
    needed = np.max([np.add(run.train, run.test) for run in PRINTED], axis=0)
    found = np.bincount(is_spam, minlength=2)
    if (found < needed).any():
        raise UsageError(
            f"{path} has {found[0]} ham and {found[1]} spam.",
            f"The paper's runs need {needed[0]} and {needed[1]}: pass the whole spambase.data.",
        )
    return normalize(np.log1p(table[:, :-1])), is_spam


def _row(line: str, where: str) -> list[float]:
    cells = re.split(r"[,;\t]", line)
    if len(cells) != FIELDS:
        raise UsageError(
            f"{where}: expected {FIELDS} comma-separated numbers, but found {len(cells)} fields."
        )
    row = [_number(cell, where) for cell in cells]
    if row[-1] not in (0, 1):
        raise UsageError(f"{where}: the last field must be 1 (spam) or 0, not {cells[-1][:40]!r}.")
    return row


def _number(cell: str, where: str) -> float:
    try:
        value = float(cell.strip(' "'))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        remedy = "The file must hold numbers only, with no heading."
        raise UsageError(f"{where}: {cell[:40]!r} is not a number of 0 or more.", remedy)
    return value


def repeat(points: Floats, is_spam: Flags, like: Run, seed: int, tests_rest: bool = False) -> Run:
    """A random split of the sizes of `like`. With `tests_rest`, all other rows are the test."""
    random = np.random.default_rng(seed)
    train, test = [], []
    for side in (0, 1):
        chosen, rest = np.split(
            random.permutation(np.flatnonzero(is_spam == side)), [like.train[side]]
        )
        train.append(chosen)
        test.append(rest if tests_rest else rest[: like.test[side]])
    taught, asked = np.concatenate(train), np.concatenate(test)
    model = CooperativeClassifier().fit(points[taught], is_spam[taught])
    errors = {
        name: _errors(is_spam[asked], _variant(model, changes).predict(points[asked]))
        for name, changes in _METHODS.items()
    }
    return Run(like.train, (len(test[0]), len(test[1])), errors, len(model.svm_.support_))


def _variant(model: CooperativeClassifier, changes: dict[str, float]) -> CooperativeClassifier:
    """The methods differ only in how they predict, so they share one fit."""
    variant: CooperativeClassifier = copy.copy(model).set_params(**changes)
    return variant


def _errors(is_spam: Flags, said_spam: Flags) -> Errors:
    return Errors(
        *(int(each.sum()) for each in (is_spam, said_spam & ~is_spam, is_spam & ~said_spam))
    )


def pooled(runs: Iterable[Run], method: str) -> Errors:
    return Errors(*map(sum, zip(*(run.errors[method] for run in runs), strict=True)))


def experiment(points: Floats, is_spam: Flags, splits: int = _SPLITS) -> str:
    ours = [repeat(points, is_spam, run, seed) for seed, run in enumerate(PRINTED)]
    many = [
        repeat(points, is_spam, PRINTED[seed % len(PRINTED)], seed, tests_rest=True)
        for seed in range(splits)
    ]
    sections = [
        ["Table 1 as printed (RBF, C = 100, sigma = 0.75; TCR at cost 2)", *_table(PRINTED)],
        ["Table 1 repeated, on seeded splits of the same sizes", *_table(ours)],
        [f"{splits} seeded splits, each tested on all other rows (95% of splits)", *_spread(many)],
        [_comparison(many)],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections)


def _table(runs: Sequence[Run]) -> list[str]:
    line = "{:<5}{:>16}{:>15}{:>12}{:>14}{:>13}{:>13}{:>17}".format
    headings = ("Train ham/spam", "Test ham/spam", "Lost M1/M2", "Missed M1/M2", "R M1/M2")
    lines = [line("Run", *headings, "TCR M1/M2", "Support vectors")]
    for number, run in enumerate(runs, start=1):
        sizes = ["{}/{}".format(*pair) for pair in (run.train, run.test)]
        figures = _side_by_side(run.errors["M1"], run.errors["M2"])
        lines.append(line(number, *sizes, *figures, run.support_vectors))
    totals = _side_by_side(pooled(runs, "M1"), pooled(runs, "M2"))
    return [*lines, line("All", "", "", *totals, "").rstrip()]


def _side_by_side(m1: Errors, m2: Errors) -> list[str]:
    return [
        f"{m1.lost}/{m2.lost}",
        f"{m1.missed}/{m2.missed}",
        f"{m1.recall:.3f}/{m2.recall:.3f}",
        f"{m1.ratio:.2f}/{m2.ratio:.2f}",
    ]


def _spread(runs: Sequence[Run]) -> list[str]:
    line = "{:<8}{:>26}{:>26}{:>26}{:>26}".format
    lines = [line("Method", "Ham lost, %", "R", "TCR", "Support vectors")]
    for method in _METHODS:
        lines.append(
            line(
                method,
                _interval([100 * run.errors[method].lost / run.test[0] for run in runs], 2),
                _interval([run.errors[method].recall for run in runs], 3),
                _interval([run.errors[method].ratio for run in runs], 2),
                _interval([run.support_vectors for run in runs], 0),
            )
        )
    return lines


def _interval(values: Sequence[float], decimals: int) -> str:
    low, middle, high = np.percentile(values, [2.5, 50, 97.5], method="nearest")
    return f"{middle:.{decimals}f} ({low:.{decimals}f} to {high:.{decimals}f})"


def _comparison(runs: Sequence[Run]) -> str:
    printed, found = pooled(PRINTED, "M1").ratio, pooled(runs, "M1").ratio
    wins = {
        rival: sum(run.errors["M1"].ratio > run.errors[rival].ratio for run in runs)
        for rival in ("M2", "SVM")
    }
    reached = sum(run.errors["M1"].ratio >= printed for run in runs)
    tested = sum(sum(run.test) for run in PRINTED)
    return (
        f"The paper's M1 has a pooled TCR of {printed:.1f}, from {tested} test messages. Here it "
        f"is {found:.1f}, and {reached} of {len(runs)} splits reach the paper's figure.\n"
        f"M1 beats M2 in {wins['M2']} splits, and the SVM alone in {wins['SVM']}."
    )
