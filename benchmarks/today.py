"""A corpus of today's mail, and the histories on which it is judged. docs/accuracy.md has both."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

FOLDS = 3
GOOD = ("newsletter", "notice", "template", "stranger")
FAKES = ("imitation", "forgery")
_RESULTS = re.compile(rb"\nAuthentication-Results:.*(?:\n\t.*)*")


class Entry(NamedTuple):
    raw: bytes
    kind: str
    sender: str

    @property
    def fold(self) -> int:
        return hashlib.sha256(self.sender.encode()).digest()[0] % FOLDS


class History(NamedTuple):
    name: str
    spam: int
    is_narrow: bool = False
    lures: int = 0
    has_results: bool = True


HISTORIES = (
    *(History(f"{count} spam", count) for count in (0, 30, 100, 480)),
    History("narrow", 100, is_narrow=True),
    History("lures", 100, lures=5),
    History("no results", 100, has_results=False),
)


class Split(NamedTuple):
    learned: list[Entry]
    junked: list[Entry]  # As corrections.
    judged: list[Entry]


class Today:
    def __init__(self, folder: Path) -> None:
        lines = (folder / "mail.tsv").read_text(encoding="utf-8").splitlines()
        rows = [line.split("\t") for line in lines]
        self.paths = [folder / path for path, *_ in rows]
        self.entries = [Entry((folder / path).read_bytes(), *rest) for path, *rest in rows]
        spam = self.of_kind("spam")
        self.early_spam, self.late_spam = spam[: len(spam) * 3 // 5], spam[len(spam) * 3 // 5 :]

    def of_kind(self, *kinds: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind in kinds]

    @property
    def learnable(self) -> list[Entry]:
        """The good mail that a history or the prior may hold."""
        return self.of_kind("list", "newsletter", "notice", "stranger")

    def splits(self, history: History) -> Iterator[Split]:
        for fold in range(FOLDS):
            is_varied = not history.is_narrow
            kept = [e for e in self.learnable if e.kind == "list" or (is_varied and e.fold != fold)]
            fakes = [e for e in self.of_kind(*FAKES) if is_varied and e.fold != fold]
            tried = [e for e in fakes if (e.fold + 1) % FOLDS == fold]
            lures = [e for e in fakes if e.kind == "imitation" and e not in tried]
            strangers = [e for e in self.of_kind(*GOOD) if e.fold == fold]
            split = Split(
                kept + self.early_spam[len(self.early_spam) - history.spam :],
                lures[len(lures) - history.lures :],
                strangers + tried + self.late_spam[fold::FOLDS],
            )
            yield split if history.has_results else Split(*map(_unchecked, split))


def _unchecked(entries: list[Entry]) -> list[Entry]:
    return [entry._replace(raw=_RESULTS.sub(b"", entry.raw, count=1)) for entry in entries]
