"""Accuracy on the corpora that have a whole mailbox's mail in order."""

import random
from pathlib import Path
from statistics import mean

from benchmarks import disguises
from benchmarks.bogofilter import Bogofilter
from benchmarks.corpora import DEVELOPMENT, Corpus, row, table
from imapksvm.classifier.vectors import describe
from imapksvm.evaluation.metrics import Figures
from imapksvm.evaluation.protocols import PROTOCOLS
from imapksvm.evaluation.replay import WARM_UP, Learner
from imapksvm.model.settings import DEFAULT

_DRAWS = 5
_WRONG_SHARE = 0.05
_MARKS = {
    "verdict headers": disguises.with_verdict_headers,
    "a subject tag": disguises.with_subject_tag,
    "recent dates": disguises.with_recent_dates,
}


def summary(figures: Figures) -> str:
    lost = f"{figures.lost} of {figures.count(False):,}"
    return f"{lost}, {figures.moved:.1f}%, {figures.ranking_error:.3f}%"


def replays(corpora: Path) -> None:
    table("Lost, moved, 1−ROCA", "Corpus", "Protocol", "imapksvm", "Ham unsure", "bogofilter")
    for name, size in DEVELOPMENT.items():
        corpus = Corpus(corpora, name)
        for protocol, start in (("online", WARM_UP), ("mailbox", size), ("frozen", size)):
            _replay(corpus, protocol, protocol, corpus.messages[:start], corpus.messages[start:])
        if name == "spamassassin":
            _replay(corpus, "frozen, no newsletter known", "frozen", *corpus.without_newsletters())


def _replay(corpus: Corpus, title: str, protocol: str, history, scored) -> None:
    def run(learner) -> Figures:
        return Figures.of(list(PROTOCOLS[protocol](learner, scored)))

    ours = run(Learner(history))
    peer = "" if protocol == "mailbox" else summary(run(Bogofilter(corpus.folder, history)))
    row(corpus.name, title, summary(ours), f"{ours.share(False, 'unsure'):.1f}%", peer)


def with_wrong_labels(history, seed: int):
    chance = random.Random(seed)
    return [m._replace(is_spam=m.is_spam and chance.random() > _WRONG_SHARE) for m in history]


def wrong_labels(corpora: Path) -> None:
    table("5% of the spam labelled ham", "Corpus", "Lost", "Moved")
    for name, size in DEVELOPMENT.items():
        messages = Corpus(corpora, name).messages
        histories = (with_wrong_labels(messages[:size], seed) for seed in range(_DRAWS))
        draws = [Figures.of(Learner(history).judge(messages[size:])) for history in histories]
        row(name, f"{mean(f.lost for f in draws):.1f}", f"{mean(f.moved for f in draws):.1f}%")


def changed_verdicts(corpora: Path) -> None:
    messages, size = Corpus(corpora, "spamassassin").messages, DEVELOPMENT["spamassassin"]
    history, later = messages[:size], messages[size:]
    table("Verdicts that change", "Change", "Any", "To or from spam")

    def compare(name: str, one: Learner, other: Learner) -> None:
        pairs = zip(one.judge(later), other.judge(later), strict=True)
        changes = [{a.verdict, b.verdict} for a, b in pairs if a.verdict != b.verdict]
        of_spam = sum("spam" in change for change in changes)
        row(name, f"{len(changes) / len(later):.2%}", f"{of_spam / len(later):.2%}")

    fitted = Learner(history)
    for name, mark in _MARKS.items():
        marked = [m._replace(raw=mark(m.raw)) if m.is_spam else m for m in history]
        compare(f"The history's spam has {name}", fitted, Learner(marked))
    for end in (1000, size):
        start = end - DEFAULT.refit_after
        taught = Learner(history[:start])
        for message in history[start:end]:
            taught.learn(message, is_correction=False)
        compare(f"The batch fit that is due at {end:,} labels", taught, Learner(history[:end]))


def evasion(corpora: Path) -> None:
    table("Evasion", "Corpus", "Disguise", "Moved", "Moved or unsure")
    names = list(disguises.EVASIONS)
    for name, chosen in (("spamassassin", names), ("enron-dev", names[-2:])):
        messages, size = Corpus(corpora, name).messages, DEVELOPMENT[name]
        learner, spam = Learner(messages[:size]), [m for m in messages[size:] if m.is_spam]
        texts = [describe(m.raw).extract.text for m in messages[size:] if not m.is_spam] * 3
        prose = [" ".join(texts[3 * i : 3 * i + 30])[:4000] for i in range(len(spam))]
        for title in ("none", *chosen):
            disguise = disguises.EVASIONS.get(title, lambda raw, _: raw)
            sly = [
                m._replace(raw=disguise(m.raw, text)) for m, text in zip(spam, prose, strict=True)
            ]
            figures = Figures.of(learner.judge(sly))
            row(name, title, f"{figures.moved:.1f}%", f"{100 - figures.share(True, 'ham'):.1f}%")
