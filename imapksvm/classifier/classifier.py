"""Raw mail in, verdicts out: joins what `mail` reads to the model and the senders' records."""

import mmap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from imapksvm.batches import batched
from imapksvm.classifier import thresholds, wording
from imapksvm.classifier.records import Label, Records
from imapksvm.classifier.thresholds import Case, Decision, Thresholds
from imapksvm.classifier.vectors import (
    ALL_VIEWS,
    Description,
    believed,
    describe,
    fact_table,
    rows_of,
    vectorise,
)
from imapksvm.classifier.verdict import Explanation, Ground, Judgement, Neighbour
from imapksvm.isolation import Fault, attempt, attempt_each
from imapksvm.mail import features
from imapksvm.model import snapshot
from imapksvm.model.cooperative import Assessment, Cases, CooperativeModel
from imapksvm.model.ensemble import FIRST_VIEWS
from imapksvm.model.exemplars import FORGOTTEN
from imapksvm.model.logistic import probability
from imapksvm.model.rows import BATCH, Indices, Rows
from imapksvm.model.settings import DEFAULT, Settings
from imapksvm.model.snapshot import DamagedModelError

__all__ = ["Classifier", "DamagedModelError", "Example", "Explanation", "Judgement", "Label"]

_VERSION = f"features {features.VERSION}, model 8"
_OPINIONS = (*(view.name for view in features.VIEWS), "feature space vote", "sample space vote")
_NEIGHBOURS_SHOWN = 5


class Example(NamedTuple):
    key: int
    raw: bytes
    is_spam: bool
    is_correction: bool

    @property
    def label(self) -> Label:
        return Label(self.key, self.is_spam, self.is_correction)


class _Findings(NamedTuple):
    cases: Cases
    assessment: Assessment
    decisions: list[Decision]
    imitated: list[str]


@dataclass
class Classifier:
    model: CooperativeModel
    records: Records
    fitted_counts: Indices  # The ham and the spam in the last batch fit.
    changes: Indices  # One number: the labels learned or forgotten since.
    unreadable: Indices  # The keys of the examples that were left out, because reading failed.
    settings: Settings = field(default=DEFAULT, init=False)
    _mapping: mmap.mmap | None = field(default=None, init=False)
    _never_changed: Sequence[NDArray[Any]] = field(default=(), init=False)

    @classmethod
    def fit_stored(
        cls, labels: Sequence[Label], load: Callable[[int], bytes], settings: Settings = DEFAULT
    ) -> Self:
        """A batch fit to labels with distinct keys, oldest first. `load` gives a key's mail."""
        from imapksvm.classifier.fitting import fit

        model, records = fit(labels, load, settings)
        keys = np.array([label.key for label in labels], np.int64)
        unreadable = np.setdiff1d(keys, records.entries.keys)
        classifier = cls(model, records, records.counts, np.zeros(1, np.int64), unreadable)
        classifier.settings = settings
        return classifier

    @classmethod
    def fit(cls, examples: Iterable[Example], settings: Settings = DEFAULT) -> Self:
        by_key = {example.key: example for example in examples}
        labels = [example.label for example in by_key.values()]
        return cls.fit_stored(labels, lambda key: by_key[key].raw, settings)

    @classmethod
    def load(cls, path: Path) -> Self:
        classifier, mapping = snapshot.read(path, cls, _VERSION)
        ensemble = classifier.model.ensemble
        near = ensemble.neighbourhood
        classifier._mapping = mapping
        # A lesson leaves these alone, or replaces them with copies.
        classifier._never_changed = [
            *(near.exemplars.bits, near.common.places, near.postings.starts, near.postings.members),
            *(classifier.records.entries.fitted, ensemble.learned.fitted),
        ]
        return classifier

    def save(self, path: Path) -> None:
        snapshot.write(path, self, _VERSION)

    @property
    def ham_count(self) -> int:
        return int(self.records.counts[0])

    @property
    def spam_count(self) -> int:
        return int(self.records.counts[1])

    @property
    def needs(self) -> str | None:
        """What must still be learned before any verdict is spam."""
        return thresholds.needs(self.ham_count, self.settings)

    @property
    def wants_refit(self) -> bool:
        """Lessons keep the calibration and the biases, which go stale as labels change."""
        counts, fitted = self.records.counts, self.fitted_counts
        is_newly_ready = fitted[0] < self.settings.min_ham <= counts[0]
        is_transformed = 2 * np.abs(counts - fitted) > fitted  # A class has changed by half.
        is_due = self.changes[0] >= self.settings.refit_after
        return bool(is_due or is_newly_ready or is_transformed.any())

    def learn(self, example: Example) -> None:
        """Takes effect at once, and replaces any earlier label of the same key."""
        key, label = example.key, example.label
        [is_readable], row, _, origins = vectorise([example.raw])
        self._remove(key, row if is_readable else None)
        if not is_readable:
            self.unreadable = np.append(self.unreadable, key)
            return
        self.records.add([label], self.records.turns.tolist(), origins)
        if not self.records.is_unsubscription(label, origins[0]):
            self.model.ensemble.learn(key, row, label.is_spam, label.is_correction, self.settings)

    def forget(self, key: int, raw: bytes | None = None) -> None:
        """Without the mail, only a batch fit can take its words out, so one falls due."""
        row = vectorise([raw] if raw else []).rows
        if not len(row) and key in self.model.ensemble.learned.keys:
            self.changes += self.settings.refit_after
        self._remove(key, row if len(row) else None)

    def judge(self, raws: Sequence[bytes], lost_ham_cost: float | None = None) -> list[Judgement]:
        """A message that cannot be judged is unsure, and says so in `fault`."""
        return [
            Judgement(0.5, "unsure", False, said.kind, Ground.UNREADABLE)
            if isinstance(said, Fault)
            else said
            for batch in batched(raws, BATCH)
            for said in attempt_each(lambda some: self._judge(some, lost_ham_cost), batch)
        ]

    def explain(self, raw: bytes, lost_ham_cost: float | None = None) -> Explanation:
        said = attempt(lambda message: self._explain(describe(message), lost_ham_cost), raw)
        if isinstance(said, Fault):
            note = wording.note(Ground.UNREADABLE, "", 0, None)
            return Explanation(0.5, "unsure", Ground.UNREADABLE, note)
        return said

    def release_memory(self) -> None:
        """A watcher would in time have touched the whole file. Changed pages have to stay."""
        if self._mapping is not None:
            for array in self._never_changed if self.changes[0] else [None]:
                snapshot.release(self._mapping, array)

    def _remove(self, key: int, row: Rows | None) -> None:
        self.changes += 1
        self.records.remove(key)
        self.model.ensemble.forget(key, row, self.settings)
        self.unreadable = self.unreadable[self.unreadable != key]

    def _thresholds(self, lost_ham_cost: float | None) -> Thresholds:
        ham_tail = float(self.model.calibration.ham_tail[0])
        return Thresholds.of(lost_ham_cost, ham_tail, self.ham_count, self.settings)

    def _examine(self, mails: list[Description], lost_ham_cost: float | None) -> _Findings:
        index, limits = self.records.index, self._thresholds(lost_ham_cost)
        standings = [index.standing(mail.origin) for mail in mails]
        extracts = [mail.extract for mail in mails]
        is_checked = np.array([standing.is_checked for standing in standings])
        cases = Cases(
            rows_of(extracts, ALL_VIEWS[:FIRST_VIEWS]),
            lambda asked: rows_of([extracts[each] for each in asked], ALL_VIEWS[FIRST_VIEWS:]),
            believed(fact_table([mail.facts for mail in mails]), is_checked),
            self.settings.history_weight * np.array([standing.lean for standing in standings]),
            np.array([not standing.is_known for standing in standings]),
            index.breadth,
        )
        said = self.model.assess(cases, self.settings)
        imitated = [
            standing.imitates
            or ("" if standing.is_known or keys[0] == FORGOTTEN else self.records.author_of(keys))
            for standing, keys in zip(standings, said.found.originals.tolist(), strict=True)
        ]
        each_case = map(
            Case,
            *(part.tolist() for part in (said.content, said.sender, said.history)),
            said.is_unfamiliar.tolist(),
            said.found.precedent.tolist(),
            [standing.is_accountable for standing in standings],
            map(bool, imitated),
            [standing.is_stopped for standing in standings],
            [standing.is_admitted for standing in standings],
        )
        decisions = list(map(limits.decide, each_case))
        return _Findings(cases, said, decisions, imitated)

    def _judge(self, raws: Sequence[bytes], lost_ham_cost: float | None) -> list[Judgement]:
        mails = list(map(describe, raws))
        _, said, decisions, imitated = self._examine(mails, lost_ham_cost)
        scores = probability(np.array([decision.log_odds for decision in decisions])).tolist()
        to_ham, to_spam = said.found.likeness.T
        return [
            Judgement(score, verdict, resembles_ham, "", ground, imitates, mail.envelope)
            for score, (verdict, ground, _), resembles_ham, imitates, mail in zip(
                scores, decisions, (2 * to_ham > to_spam).tolist(), imitated, mails, strict=True
            )
        ]

    def _explain(self, mail: Description, lost_ham_cost: float | None) -> Explanation:
        from imapksvm.classifier import evidence

        cases, said, [(verdict, ground, log_odds)], [imitates] = self._examine(
            [mail], lost_ham_cost
        )
        calibration, asked = self.model.calibration, bool(said.in_zone[0])
        fusion = calibration.close if asked else calibration.quick
        weights = fusion.weights[:-1]
        parts = {name: float(getattr(said, name)[0]) for name in ("content", "sender", "history")}
        threshold = float(probability(np.array(self._thresholds(lost_ham_cost).spam)))
        return Explanation(
            score=float(probability(np.array([log_odds]))[0]),
            verdict=verdict,
            ground=ground,
            note=wording.note(ground, imitates, threshold, self.needs),
            imitates=imitates,
            parts=parts | {"corrections": log_odds - sum(parts.values())},
            margins=dict(
                zip(_OPINIONS[: len(weights)], said.found.opinions[0].tolist(), strict=False)
            ),
            neighbours_asked=asked,
            neighbours=self._nearest(cases.rows),
            evidence=sorted(
                evidence.about_sender(cases.facts[0] * fusion.fact_weights)
                + evidence.strongest(mail.extract, self.model.ensemble.svms, weights),
                key=lambda each: -abs(each.weight),
            ),
        )

    def _nearest(self, row: Rows) -> list[Neighbour]:
        ensemble = self.model.ensemble
        found = ensemble.neighbours(row, self.settings)
        is_similar = found.in_sample_space > 0
        exemplars, members = ensemble.neighbourhood.exemplars, found.members[is_similar]
        neighbours = map(
            Neighbour,
            exemplars.keys[members].tolist(),
            exemplars.is_spam[members].tolist(),
            np.minimum(found.in_sample_space[is_similar], 1).tolist(),
        )
        return sorted(neighbours, key=lambda near: -near.similarity)[:_NEIGHBOURS_SHOWN]
