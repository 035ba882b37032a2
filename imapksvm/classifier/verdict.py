"""What the classifier says about a message."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from imapksvm.mail.envelope import Envelope

Verdict = Literal["ham", "unsure", "spam"]


class Ground(StrEnum):
    """What settled a verdict."""

    SCORE = "score"
    STOPPED = "stopped"
    ADMITTED = "admitted"
    # The rest make it unsure.
    BETWEEN = "between"
    LEARNING = "learning"
    IMITATION = "imitation"
    LIKE_JUNKED = "like junked"
    LIKE_RESCUED = "like rescued"
    UNFAMILIAR = "unfamiliar"
    GOOD_SENDER = "good sender"
    UNREADABLE = "unreadable"


class Judgement(NamedTuple):
    score: float
    verdict: Verdict
    resembles_ham: bool
    fault: str = ""  # The kind of exception, if the message could not be judged.
    ground: Ground = Ground.SCORE
    imitates: str = ""  # The kept sender whose name or mail it copies.
    envelope: "Envelope | None" = None  # So that the header need not be read again.


@dataclass(frozen=True)
class Neighbour:
    key: int
    is_spam: bool
    similarity: float


@dataclass(frozen=True)
class Evidence:
    where: str
    text: str
    weight: float  # Positive speaks for spam.


@dataclass(frozen=True)
class Explanation:
    score: float
    verdict: Verdict
    ground: Ground
    note: str
    imitates: str = ""
    # Log-odds, which add up to those of the score: content, sender, history and corrections.
    parts: dict[str, float] = field(default_factory=dict)
    margins: dict[str, float] = field(default_factory=dict)
    neighbours_asked: bool = False
    neighbours: list[Neighbour] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
