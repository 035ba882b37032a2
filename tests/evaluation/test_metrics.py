import math

import pytest

from imapksvm.evaluation.metrics import Figures
from imapksvm.evaluation.replay import Outcome
from imapksvm.evaluation.report import report

OUTCOMES = [
    *[Outcome(False, 0.1, "ham")] * 8,
    Outcome(False, 0.5, "unsure"),
    Outcome(False, 0.97, "spam"),
    Outcome(True, 0.5, "unsure"),
    *[Outcome(True, 0.99, "spam")] * 3,
]


def test_figures_match_a_count_by_hand():
    figures = Figures.of(OUTCOMES)
    assert figures.ranking_error == pytest.approx(100 * 1.5 / 40)
    assert (figures.lost, figures.moved, figures.share(False, "unsure")) == (1, 75, 10)
    assert (figures.missed_at(0.1), figures.missed_at(20)) == (25, 0)
    assert figures.total_cost_ratio(9) == pytest.approx(4 / 10)
    low, high = figures.ranking_interval()
    assert 0 <= low < figures.ranking_error < high


def test_one_class_gives_no_ranking():
    figures = Figures.of(OUTCOMES[:8])
    assert math.isnan(figures.ranking_error)
    assert "n/a" in report(figures) and "nan" not in report(figures)
