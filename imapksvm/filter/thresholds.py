"""From the model's numbers to a verdict."""

import math
from typing import NamedTuple

from imapksvm.filter.verdict import Verdict

DEFAULT_LOST_HAM_COST = 35.0
MIN_HAM = 20
MIN_SPAM = 10
# Mail is unsure from a score of 0.25.
_UNSURE_LOG_ODDS = math.log(1 / 3)
# A short history hides most kinds of ham, so its scores need this much more, over the root of
# the number of ham.
_SHORT_HISTORY_CAUTION = 10


class Case(NamedTuple):
    log_odds: float
    is_unfamiliar: bool
    copied_correction: float  # 1 for a near copy of mail corrected to spam, -1 to ham.


def needs(ham_count: int, spam_count: int) -> str | None:
    missing = {"ham": MIN_HAM - ham_count, "spam": MIN_SPAM - spam_count}
    return " and ".join(f"{n} more {name}" for name, n in missing.items() if n > 0) or None


def spam_log_odds(lost_ham_cost: float | None, ham_count: int) -> float:
    """Moving pays when the odds of spam exceed the cost of lost ham, counted in missed spam."""
    cost = DEFAULT_LOST_HAM_COST if lost_ham_cost is None else lost_ham_cost
    return math.log(cost) + _SHORT_HISTORY_CAUTION / math.sqrt(max(ham_count, 1))


def decide(case: Case, threshold: float, still_needs: str | None) -> tuple[Verdict, str]:
    """The verdict, and the reason if the score alone would have given another."""
    if case.log_odds < _UNSURE_LOG_ODDS:
        if case.copied_correction > 0:
            return "unsure", "It is a near copy of mail that you marked as spam."
        return "ham", ""
    if still_needs:
        return "unsure", f"Nothing is called spam until the filter has {still_needs}."
    if case.log_odds < threshold:
        return "unsure", ""
    if case.copied_correction < 0:
        return "unsure", "It is a near copy of mail that you marked as ham."
    if case.is_unfamiliar:
        return "unsure", "It scores as spam, but is unlike any known spam."
    return "spam", ""
