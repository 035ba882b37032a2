"""Judges one message for a delivery pipeline."""

from typing import NamedTuple

from imapksvm.actions.judging import Judge
from imapksvm.config import Config
from imapksvm.mail.envelope import read_envelope
from imapksvm.policy.protection import Case, Conditions, Lists, Sender, rule
from imapksvm.terms import Reason


class Filtered(NamedTuple):
    verdict: str
    score: float
    reason: Reason


def judge_delivery(config: Config, account: str | None, raw: bytes) -> Filtered:
    """The model's verdict, after the allow and block lists. Nothing is logged or learned."""
    cost = config.lost_ham_cost
    classifier = Judge(config.state_path, config.select_model(account), cost).classifier
    [judgement] = classifier.judge([raw], cost)
    envelope = read_envelope(raw)
    sender = Sender(envelope.sender, is_forged=envelope.proof == "fail")
    conditions = Conditions(Lists(config.allow, config.block), classifier.needs is None)
    ruling = rule(Case(judgement, sender), conditions)
    return Filtered(ruling.verdict, judgement.score, ruling.reason)
