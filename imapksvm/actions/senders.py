"""Whom the filter trusts or has stopped, and why. It asks the rules that judge the mail."""

import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

from imapksvm.config import Config
from imapksvm.mail.domains import domain_of, is_within
from imapksvm.mail.envelope import Envelope
from imapksvm.policy.protection import REGULAR_MESSAGES, Lists, Sender, standing_by_rule
from imapksvm.sync.arrivals import envelope_of
from imapksvm.sync.cycle import run_cycle
from imapksvm.sync.origins import read_origin
from imapksvm.sync.session import Session
from imapksvm.terms import Reason
from imapksvm.text import printable


class Known(NamedTuple):
    standing: Literal["stopped", "trusted", "untrusted"]
    sender: str  # An address, or a list's entry.
    why: str
    name: str = ""
    account: str | None = None  # None: the lists hold for all.

    def matches(self, words: str) -> bool:
        """A listed domain matches the addresses that it covers."""
        text, words = f"{self.name} {self.sender}".casefold(), printable(words).casefold().strip()
        domain = self.sender.lstrip("*@").casefold()
        return all(word in text for word in words.split()) or is_within(domain_of(words), domain)


def listed_senders(config: Config) -> list[Known]:
    blocked = [Known("stopped", entry, Reason.BLOCKED.text) for entry in config.block]
    return blocked + [Known("trusted", entry, Reason.ALLOWED.text) for entry in config.allow]


def learned_senders(session: Session) -> list[Known]:
    """Those whom a list decides on are left out: the list's entry stands for them."""
    run_cycle(session, is_filtering=False)
    lists = Lists(session.config.allow, session.config.block)
    found = [*_streams(session, lists), *_people(session, lists)]
    return [known._replace(account=session.account.name) for known in found]


def _streams(session: Session, lists: Lists) -> Iterator[Known]:
    ledger, index = session.ledger, session.models.current().records.index
    latest = {}
    for key, at in ledger.messages.corrected().items():
        origin = read_origin(raw := ledger.labels.sample(key) or b"")
        if origin.stream and (found := index.standing(origin)).is_proven:
            latest[origin.stream] = found, envelope_of(raw), at
    for stream, (found, envelope, at) in latest.items():
        if standing_by_rule(Sender(envelope.sender), lists):
            continue
        list_name = stream.partition(" ")[2]
        what = "its bulk mail" if list_name == envelope.sender else f"the list {list_name}"
        day = time.strftime("%Y-%m-%d", time.localtime(at))
        if found.is_stopped:
            yield Known("stopped", envelope.sender, f"you junked {what} on {day}", envelope.name)
        elif found.is_admitted:
            yield Known("trusted", envelope.sender, f"you rescued {what} on {day}", envelope.name)


def _people(session: Session, lists: Lists) -> Iterator[Known]:
    senders, messages = session.senders(), session.ledger.messages
    written_to = messages.names("correspondent")
    for address, name in senders.correspondents.items():
        [sender] = senders.describe_all([Envelope(address, "")])
        reason = standing_by_rule(sender, lists)
        why = "you wrote to them" if address in written_to else "in your address book"
        if reason is Reason.CORRESPONDENT:
            yield Known("trusted", address, why, name)
        elif reason is Reason.NONE and not sender.is_own:
            yield Known("untrusted", address, f"{why}, but you junked their mail", name)
    latest = messages.latest_kept(at_least=REGULAR_MESSAGES)
    for message, sender in zip(latest, senders.describe_all(latest), strict=True):
        if standing_by_rule(sender, lists) is Reason.REGULAR:
            yield Known("trusted", message.sender, Reason.REGULAR.text, message.name)
