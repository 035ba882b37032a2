"""From the model's numbers and the sender's standing to a verdict."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

from msgspec import Struct

from imapksvm.classifier.verdict import Ground, Verdict
from imapksvm.model.settings import Settings


class Case(Struct):
    """The first three are parts of the log-odds."""

    content: float
    sender: float
    history: float = 0
    is_unfamiliar: bool = False
    precedent: float = 0  # What the user did with mail just like it: 1 for junked, -1 for rescued.
    is_accountable: bool = False  # As in `Standing`.
    is_imitation: bool = False
    is_stopped: bool = False
    is_admitted: bool = False


class Decision(NamedTuple):
    verdict: Verdict
    ground: Ground
    log_odds: float


def needs(ham_count: int, settings: Settings) -> str | None:
    missing = settings.min_ham - ham_count
    return f"{missing} more ham" if missing > 0 else None


@dataclass(frozen=True)
class Thresholds:
    unsure: float  # In log-odds, like `spam`.
    spam: float
    is_ready: bool

    @classmethod
    def of(
        cls, lost_ham_cost: float | None, ham_tail: float, ham_count: int, settings: Settings
    ) -> Self:
        cost = settings.lost_ham_cost if lost_ham_cost is None else lost_ham_cost
        for_tail = max(0, ham_tail - math.log(settings.lost_ham_cost))
        for_few = settings.few_ham_caution / math.sqrt(max(ham_count, 1))
        is_ready = needs(ham_count, settings) is None
        return cls(math.log(settings.unsure_odds), math.log(cost) + for_tail + for_few, is_ready)

    def decide(self, case: Case) -> Decision:
        log_odds = case.content + case.sender + case.history
        if case.is_admitted:
            return Decision("ham", Ground.ADMITTED, min(log_odds, self.unsure))
        if case.is_stopped and self.is_ready:
            return Decision("spam", Ground.STOPPED, max(log_odds, self.spam))
        ground = self._doubt(case, log_odds)
        if ground is Ground.SCORE:
            return Decision("ham" if log_odds < self.unsure else "spam", ground, log_odds)
        return Decision("unsure", ground, log_odds)

    def _doubt(self, case: Case, log_odds: float) -> Ground:
        if case.is_imitation and log_odds < self.spam:
            return Ground.IMITATION
        if log_odds < self.unsure:
            is_trusted = case.is_accountable and case.history < 0
            return Ground.LIKE_JUNKED if case.precedent > 0 and not is_trusted else Ground.SCORE
        if not self.is_ready:
            return Ground.LEARNING
        if log_odds < self.spam:
            return Ground.BETWEEN
        if case.precedent < 0 and not case.is_imitation:
            return Ground.LIKE_RESCUED
        if case.is_unfamiliar:
            return Ground.UNFAMILIAR
        # Phishing copies the words of real sign-in codes and parcel notices.
        if case.is_accountable and case.sender + case.history < 0:
            return Ground.GOOD_SENDER
        return Ground.SCORE
