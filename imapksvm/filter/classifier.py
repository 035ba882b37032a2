"""Raw mail in, verdicts out."""

import zipfile
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from imapksvm.errors import ImapksvmError
from imapksvm.filter.verdict import Evidence, Explanation, Judgement, Neighbour, Verdict
from imapksvm.mail.extract import extract

__all__ = ["Classifier", "DamagedModelError", "Example", "Explanation", "Judgement"]

_BUCKETS = 1 << 18
_MIN_EACH = 20


class DamagedModelError(ImapksvmError):
    """The snapshot cannot be used, and must be rebuilt from the labels."""


class Example(NamedTuple):
    key: int
    raw: bytes
    is_spam: bool
    is_correction: bool


def _bucket(word: str) -> int:
    return zlib.crc32(word.encode()) % _BUCKETS


def _words(raw: bytes) -> list[str]:
    return sorted(set(" ".join(extract(raw)).split())) or [""]


def _features(raw: bytes) -> NDArray[np.int64]:
    return np.unique([_bucket(word) for word in _words(raw)])


class Classifier:
    """A linear SVM over hashed words."""

    def __init__(self) -> None:
        self._weights = np.zeros(_BUCKETS)
        self._rows: dict[int, NDArray[np.int64]] = {}
        self._signs: dict[int, int] = {}
        self._alphas: dict[int, float] = {}
        self._changes = 0

    @classmethod
    def fit(cls, examples: Iterable[Example]) -> Self:
        classifier = cls()
        for example in sorted(examples):
            classifier._add(example)
        classifier._descend(5)
        return classifier

    def learn(self, example: Example) -> None:
        self.forget(example.key)
        self._add(example)
        self._descend(2)

    def forget(self, key: int) -> None:
        self._changes += 1
        if key in self._rows:
            self._set_alpha(key, 0)
            del self._rows[key], self._signs[key], self._alphas[key]

    @property
    def wants_refit(self) -> bool:
        return self._changes >= max(10, len(self._rows) // 10)

    @property
    def spam_count(self) -> int:
        return sum(sign > 0 for sign in self._signs.values())

    @property
    def ham_count(self) -> int:
        return len(self._signs) - self.spam_count

    @property
    def needs(self) -> str | None:
        counts = {"ham": self.ham_count, "spam": self.spam_count}
        short = [f"{_MIN_EACH - n} more {name}" for name, n in counts.items() if n < _MIN_EACH]
        return " and ".join(short) or None

    def judge(self, raws: Sequence[bytes], lost_ham_cost: float | None = None) -> list[Judgement]:
        cost, ready = lost_ham_cost or 20, self.needs is None
        judgements = []
        for raw in raws:
            score = float(1 / (1 + np.exp(-6 * self._margin(_features(raw)))))
            verdict: Verdict = "ham" if score <= 0.5 else "unsure"
            if ready and score > cost / (1 + cost):
                verdict = "spam"
            judgements.append(Judgement(score, verdict, self._nearest_is_ham(raw, verdict)))
        return judgements

    def explain(self, raw: bytes, lost_ham_cost: float | None = None) -> Explanation:
        score, verdict, _ = self.judge([raw], lost_ham_cost)[0]
        evidence = [Evidence("text", w, float(self._weights[_bucket(w)])) for w in _words(raw)]
        evidence.sort(key=lambda item: -abs(item.weight))
        margins = {"words": self._margin(_features(raw))}
        note = f"It needs {self.needs}." if self.needs else ""
        return Explanation(score, verdict, margins, False, self._nearest(raw), evidence[:10], note)

    def save(self, path: Path) -> None:
        rows = list(self._rows.values())
        with path.open("wb") as file:
            np.savez(
                file,
                keys=np.array(list(self._rows), np.int64),
                signs=list(self._signs.values()),
                alphas=list(self._alphas.values()),
                ends=np.cumsum([len(row) for row in rows], dtype=np.int64),
                columns=np.concatenate([np.zeros(0, np.int64), *rows]),
                changes=self._changes,
            )

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path) as file:
                saved = dict(file)
        except (ValueError, EOFError, zipfile.BadZipFile) as error:
            raise DamagedModelError(f"{path} is damaged.") from error
        classifier = cls()
        classifier._changes = int(saved["changes"])
        rows = np.split(saved["columns"], saved["ends"])
        for i, key in enumerate(saved["keys"].tolist()):
            classifier._rows[key], classifier._signs[key] = rows[i], int(saved["signs"][i])
            classifier._alphas[key] = 0
            classifier._set_alpha(key, float(saved["alphas"][i]))
        return classifier

    def _nearest(self, raw: bytes) -> list[Neighbour]:
        query = np.zeros(_BUCKETS)
        query[_features(raw)] = 1
        query /= np.linalg.norm(query)
        found = [
            Neighbour(key, self._signs[key] > 0, float(query[row].sum() / len(row) ** 0.5))
            for key, row in self._rows.items()
        ]
        return sorted(found, key=lambda neighbour: -neighbour.similarity)[:5]

    def _nearest_is_ham(self, raw: bytes, verdict: Verdict) -> bool:
        return verdict != "ham" and any(not near.is_spam for near in self._nearest(raw)[:1])

    def _add(self, example: Example) -> None:
        self._rows[example.key] = _features(example.raw)
        self._signs[example.key] = 1 if example.is_spam else -1
        self._alphas[example.key] = 0

    def _margin(self, row: NDArray[np.int64]) -> float:
        return float(self._weights[row].sum() / len(row) ** 0.5)

    def _descend(self, epochs: int) -> None:
        for key in list(self._rows) * epochs:
            shortfall = 1 - self._signs[key] * self._margin(self._rows[key])
            self._set_alpha(key, min(10, max(0, self._alphas[key] + shortfall)))

    def _set_alpha(self, key: int, alpha: float) -> None:
        row = self._rows[key]
        self._weights[row] += (alpha - self._alphas[key]) * self._signs[key] / len(row) ** 0.5
        self._alphas[key] = alpha
