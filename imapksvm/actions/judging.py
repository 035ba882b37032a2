"""Judges mail that comes from files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from imapksvm.batches import batched
from imapksvm.classifier.classifier import Classifier
from imapksvm.classifier.models import Models
from imapksvm.classifier.verdict import Verdict
from imapksvm.mail.sources import Item, Loaded, Unreadable, load
from imapksvm.model.rows import BATCH
from imapksvm.parallel import map_batches
from imapksvm.store.database import Database


class Judged(Struct):
    source: str
    verdict: Verdict
    score: float


class Judge:
    def __init__(self, state: Path, model: str, lost_ham_cost: float | None) -> None:
        self._arguments = (state, model, lost_ham_cost)
        self._cost = lost_ham_cost
        with Database(state) as db:
            self.classifier: Classifier = Models(db, model).current()

    def __reduce__(self) -> tuple[object, ...]:
        """A spawned worker maps the snapshot itself."""
        return type(self), self._arguments

    def __call__(self, items: list[Item]) -> list[Judged | Unreadable]:
        loaded = [load(item) for item in items]
        raws = [mail.raw for mail in loaded if isinstance(mail, Loaded)]
        judgements = iter(self.classifier.judge(raws, self._cost))
        results: list[Judged | Unreadable] = []
        for mail in loaded:
            if isinstance(mail, Loaded):
                judgement = next(judgements)
                results.append(Judged(mail.source, judgement.verdict, judgement.score))
            else:
                results.append(mail)
        return results

    def all(self, items: Iterable[Item]) -> Iterator[list[Judged | Unreadable]]:
        return map_batches(self, batched(items, BATCH))
