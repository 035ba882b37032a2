"""Judges new mail, and journals what should happen to it."""

from collections.abc import Sequence
from typing import NamedTuple

from imapksvm.classifier.classifier import Classifier
from imapksvm.classifier.verdict import Ground, Judgement
from imapksvm.config import Config
from imapksvm.imap.folders import Layout
from imapksvm.imap.values import Fetched
from imapksvm.mail.envelope import Envelope
from imapksvm.policy import protection
from imapksvm.policy.arrivals import Times
from imapksvm.policy.digests import is_digest
from imapksvm.policy.protection import Case, Conditions, Gap, Lists, Ruling, Sender
from imapksvm.store.decisions import Decision, short_id
from imapksvm.store.ledger import Ledger
from imapksvm.store.places import Folder
from imapksvm.sync.arrivals import envelope_of, event_of
from imapksvm.sync.senders import Senders
from imapksvm.sync.teaching import sample_of, standing
from imapksvm.terms import Reason, Step, Trouble

# Deliveries that overlap can be stamped slightly out of order.
_ORDER_SECONDS = 5


class Screened(NamedTuple):
    identity: int
    mail: Fetched
    envelope: Envelope
    judgement: Judgement
    ruling: Ruling
    sample: bytes


def screen(
    config: Config,
    classifier: Classifier,
    ledger: Ledger,
    senders: Senders,
    batch: Sequence[tuple[int, Fetched]],
    times: Times,
    gap: Gap,
) -> list[Screened]:
    """Changes neither the store nor the mailbox. `batch` pairs identities with mail."""
    batch = [(key, mail) for key, mail in batch if not is_digest(mail.raw)]
    judgements = classifier.judge([mail.raw for _, mail in batch], config.lost_ham_cost)
    verdicts = [
        judgement.verdict for judgement in judgements if judgement.ground is not Ground.STOPPED
    ]
    suspects = sum(judgement.verdict == "spam" for judgement in judgements)
    is_surge = suspects > 0 and protection.is_surge(
        verdicts, ledger.decisions.recent_model_verdicts(protection.SURGE_HISTORY)
    )
    conditions = Conditions(Lists(config.allow, config.block), classifier.needs is None, is_surge)
    envelopes, touchable = [], {}
    for index, ((_, mail), by_model) in enumerate(zip(batch, judgements, strict=True)):
        envelopes.append(envelope := by_model.envelope or envelope_of(mail.raw))
        if imitates := senders.imitated(envelope, mail.raw, classifier):
            judgements[index] = by_model._replace(imitates=imitates)
        # No other rule touches ham.
        if by_model.verdict != "ham" or judgements[index].imitates or config.block:
            touchable[index] = mail.raw
    found = senders.describe_all([envelopes[index] for index in touchable], [*touchable.values()])
    described, newest, screened = dict(zip(touchable, found, strict=True)), times.newest_arrival, []
    for index, (key, mail) in enumerate(batch):
        envelope, judgement = envelopes[index], judgements[index]
        case = Case(judgement, Sender(envelope.sender), mail.flags)
        if index in described:
            is_late = mail.arrived_at < newest - _ORDER_SECONDS
            case = case._replace(
                sender=described[index],
                is_vouched_for=standing(ledger, key).is_vouched_for,
                may_be_rescued=protection.may_be_rescued(
                    gap, mail.flags, is_out_of_order=is_late, suspects=suspects
                ),
            )
        ruling = protection.rule(case, conditions)
        newest = max(newest, min(mail.arrived_at, times.now))
        screened.append(Screened(key, mail, envelope, judgement, ruling, sample_of(mail.raw)))
    return screened


def record(
    ledger: Ledger, layout: Layout, folder: Folder, screened: Sequence[Screened], now: float
) -> None:
    with ledger.db.transaction():
        for item in screened:
            _record(ledger, layout, folder, item, now)
            if kind := item.judgement.fault:
                cause = f"Message {short_id(item.identity)} could not be judged ({kind})."
                remedy = "It was not moved to Junk. Other mail is filtered."
                ledger.notices.report(Trouble.FAULTY, cause, remedy, now)
        if any(item.ruling.reason is Reason.SURGE for item in screened):
            cause = (
                "Far more mail than usual looks like spam, so mail that resembles yours is held."
            )
            remedy = "Go through it with `imapksvm review`."
            ledger.notices.report(Trouble.SURGE, cause, remedy, now)


def _record(ledger: Ledger, layout: Layout, folder: Folder, item: Screened, now: float) -> None:
    key, mail, envelope, judgement, ruling, sample = item
    if ledger.messages.get(key) is None:  # A sweep judges mail that has not just arrived.
        ledger.stories.add(key, event_of(Step.ARRIVED, folder, mail, now))
    ledger.messages.add(
        key, envelope, arrived_at=mail.arrived_at, now=now, origin="watched", side="kept"
    )
    ledger.messages.mark_screened(key)
    ledger.places.add(folder, mail.uid, key)
    ledger.labels.keep_sample(key, sample, now)
    ledger.decisions.add(
        Decision(
            *(key, now, folder.name, judgement.score, judgement.verdict, *ruling),
            "pending" if ruling.calls_for_action else "left",
            "" if ruling.verdict == "ham" else judgement.imitates,
        )
    )
    if ruling.calls_for_action and ruling.verdict != "ham":
        stays = ledger.account.action == "tag" or ruling.reason is Reason.MAYBE_RESCUED
        target = layout.junk if ruling.verdict == "spam" else layout.unsure
        ledger.journal.add(folder, mail.uid, key, ruling.verdict, None if stays else target)
