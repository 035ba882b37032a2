"""What each part of the model adds: each row switches one off. Cells are lost, moved, 1−ROCA."""

import math
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from msgspec import structs

from benchmarks import accuracy_today
from benchmarks.accuracy_old import with_wrong_labels
from benchmarks.corpora import DEVELOPMENT, Corpus, row, table
from benchmarks.today import HISTORIES, Today
from imapksvm.classifier import fitting
from imapksvm.classifier.thresholds import Thresholds
from imapksvm.evaluation.metrics import Figures
from imapksvm.evaluation.replay import Learner
from imapksvm.model.settings import DEFAULT

_TODAY = ("100 spam", "480 spam", "narrow")


def _ignoring(**blank):
    decide = Thresholds.decide
    return patch.object(
        Thresholds, "decide", lambda self, c: decide(self, structs.replace(c, **blank))
    )


def _without_prior():
    blank = 0 * fitting.fact_prior()
    return patch.object(fitting, "fact_prior", lambda: blank)


_PARTS = {
    "Nothing": ({}, nullcontext),
    "The facts about the sender": ({"fact_pull": 1e6}, _without_prior),
    "The sender's record": ({"history_weight": 0}, nullcontext),
    "The limit on content": ({"limit_offset": 1e3}, nullcontext),
    "The critical zone's closer look": ({"zone_to": -math.inf}, nullcontext),
    "The Kd-trees": ({"from_trees": 0}, nullcontext),
    "Pruning": ({"sample_margin": math.inf, "max_kept_per_class": 10**9}, nullcontext),
    "Holding unfamiliar mail": ({}, lambda: _ignoring(is_unfamiliar=False)),
    "Holding a good sender's mail": ({}, lambda: _ignoring(is_accountable=False)),
    "Allowing for wrong labels": ({"least_noise": 1e-9, "most_noise": 1e-9}, nullcontext),
}


def compare(corpora: Path) -> None:
    today, old = Today(corpora / "today-dev"), {}
    for name, size in DEVELOPMENT.items():
        corpus = Corpus(corpora, name)
        history, later = corpus.messages[:size], corpus.messages[size:]
        old[name] = history, later
        if name == "spamassassin":
            old["no newsletter known"] = corpus.without_newsletters()
        if name == "enron-dev":
            old[f"{name}, wrong labels"] = with_wrong_labels(history, 0), later
    table(__doc__, "Without", *_TODAY, *old)
    for name, (changes, switch) in _PARTS.items():
        settings, cells = replace(DEFAULT, **changes), []
        with switch():
            for history in (each for each in HISTORIES if each.name in _TODAY):
                folds = [accuracy_today.judge(s, settings) for s in today.splits(history)]
                lost, _, moved, _, error, *_ = accuracy_today.figures(folds).values()
                cells.append(f"{lost}, {moved}, {error}")
            for history, later in old.values():
                said = Figures.of(Learner(history, settings=settings).judge(later))
                cells.append(f"{said.lost}, {said.moved:.1f}%, {said.ranking_error:.3f}%")
        row(name, *(cell.replace("%", "") for cell in cells))
