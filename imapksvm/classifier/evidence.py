"""Traces a score back to the facts, words and headers that made it."""

import re
from collections import Counter
from itertools import accumulate

import numpy as np

from imapksvm.classifier import wording
from imapksvm.classifier.verdict import Evidence
from imapksvm.mail import features
from imapksvm.mail.extract import Extract
from imapksvm.mail.facts import FACT_NAMES
from imapksvm.model.rows import Floats
from imapksvm.model.svm import ViewSvms

_SHOWN = 12
# Chinese has no spaces, so it is shown in short runs.
_PIECE = re.compile(r" *(?:[\u2e80-\ud7ff]{1,4}|[^ \u2e80-\ud7ff]{1,60})")


def about_sender(fact_log_odds: Floats) -> list[Evidence]:
    said = zip(FACT_NAMES, fact_log_odds.tolist(), strict=True)
    found = [Evidence("sender", wording.FACTS[n], w) for n, w in said if w and n in wording.FACTS]
    return sorted(found, key=lambda each: -abs(each.weight))[: _SHOWN // 2]


def strongest(mail: Extract, svms: ViewSvms, opinion_weights: Floats) -> list[Evidence]:
    """The pieces of text that moved the log-odds most, in the views that have a weight."""
    totals: Counter[tuple[str, str]] = Counter()
    for index, view in enumerate(features.VIEWS[: len(opinion_weights)]):
        pieces = _PIECE.findall(view.text(mail))
        shares = _shares(mail, index, pieces, svms, opinion_weights)
        for piece, share in zip(pieces, shares.tolist(), strict=True):
            if word := piece.strip(" |.,:;!?()<>\"'"):
                totals[_where(word, view.name, mail), word] += share
    ranked = sorted(totals.items(), key=lambda item: -abs(item[1]))[:_SHOWN]
    return [Evidence(where, word, weight) for (where, word), weight in ranked if weight]


def _shares(
    mail: Extract, view: int, pieces: list[str], svms: ViewSvms, opinion_weights: Floats
) -> Floats:
    """What the features that start in each piece add to the log-odds."""
    found, offsets = features.located(mail, view)
    columns, which, repeats = np.unique(found, return_inverse=True, return_counts=True)
    worth = opinion_weights[view] * svms.contributions(columns)
    edges = np.array([0, *accumulate(len(piece.encode()) for piece in pieces)])
    # The first and last sums are of features that start outside the text.
    sums = np.bincount(edges.searchsorted(offsets, "right"), (worth / repeats)[which], len(edges))
    return np.asarray(sums[1 : len(edges)], np.float64)


def _where(word: str, view_name: str, mail: Extract) -> str:
    if view_name == "headers":
        return "header"
    if word in mail.subject.split() or word not in f"{mail.text} {mail.links}":
        return "subject"
    return "text" if word in mail.text else "link"
