"""Gathers what the mailbox and the address book say about a sender."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import starmap, zip_longest

from imapksvm.classifier.classifier import Classifier
from imapksvm.imap.mailbox import Mailbox
from imapksvm.mail.envelope import Envelope
from imapksvm.mail.results import Proof, is_receivers, server_family, usual_receiver
from imapksvm.policy import keeping
from imapksvm.policy.keeping import Doubt
from imapksvm.policy.names import Names
from imapksvm.policy.protection import (
    REGULAR_MESSAGES,
    REGULAR_SECONDS,
    Sender,
    Sending,
    reflects_on,
)
from imapksvm.store.ledger import Ledger
from imapksvm.store.messages import Message
from imapksvm.store.places import Place
from imapksvm.sync.fetch import check_places
from imapksvm.sync.origins import read_origin
from imapksvm.terms import Label, Trust

_MAX_MESSAGES = 200
_Junked = list[tuple[Message, Trust, float]]


class Senders:
    """For one look at the mailbox: it remembers some of what it has read."""

    def __init__(
        self,
        mailbox: Mailbox,
        ledger: Ledger,
        contacts: Callable[[], Mapping[str, str]],
        now: float,
    ) -> None:
        self._mailbox, self._ledger, self._messages = mailbox, ledger, ledger.messages
        self._read_contacts = contacts
        self._now = now
        self._is_bulk = cache(lambda key: _is_bulk(ledger.labels.sample(key) or b""))
        self._taught = cache(self._read_taught)

    def describe_all(
        self, messages: Sequence[Envelope | Message], raws: Sequence[bytes] = ()
    ) -> list[Sender]:
        """With one question to the server for each folder. `raws` are for mail not stored yet."""
        each = zip_longest(messages, raws, fillvalue=b"")
        return self._with_regulars(list(starmap(self._as_stored, each)))

    def imitated(self, envelope: Envelope, raw: bytes, classifier: Classifier) -> str:
        """The correspondent whose name or address the mail uses, if it is not theirs.

        A list or a service whose mail the user keeps may pass on anyone's name.
        """
        address, is_forged = envelope.sender, self._is_forged(envelope)
        if address in self.correspondents:
            whom = address if is_forged and not self.is_own(address) else ""
        else:
            whom = self._names.borrowed_from(envelope.name, address, is_forged=is_forged)
        return whom and (
            "" if classifier.records.index.standing(read_origin(raw)).is_known else whom
        )

    def is_own(self, address: str) -> bool:
        is_login = address == self._ledger.account.user.lower()
        return is_login or self._messages.address_noted_at("own", address) is not None

    def is_welcome(self, message: Message) -> bool:
        return self._is_welcome(self._as_stored(message))

    def doubt(self, message: Message) -> Doubt:
        logged = self._ledger.decisions.get(message.identity)
        if logged is None or logged.correction == "ham":
            return Doubt.NONE
        decision = logged.decision
        return keeping.doubt_of(decision.model_verdict, decision.verdict, decision.reason)

    @cached_property
    def correspondents(self) -> dict[str, str]:
        """Everyone in Sent and the address book, with their names."""
        people = dict(self._contacts)
        written_to = self._messages.names("correspondent").items()
        return people | {address: name or people.get(address, "") for address, name in written_to}

    @cached_property
    def _names(self) -> Names:
        return _index_of(tuple(self.correspondents.items()))

    def _as_stored(self, envelope: Envelope | Message, raw: bytes = b"") -> Sender:
        """Only the user's own word on a message costs its sender any trust."""
        address = envelope.sender
        if not address:
            return Sender(address)
        kinds, junked = self._taught(address, self._ledger.labels.last_seq())
        junkings = dict(self._junkings(envelope, raw, junked))
        written_at = self._messages.address_noted_at("correspondent", address)
        if written_at is None and address in self._contacts:
            written_at = 0
        junked_at = junkings.get(Trust.CORRECTION, -1)
        return Sender(
            address,
            is_forged=self._is_forged(envelope),
            is_own=self.is_own(address),
            is_correspondent=written_at is not None and written_at > junked_at,
            has_ham="ham" in kinds,
            has_spam="spam" in kinds,
            is_junked=bool(junkings),
            is_proven=self._is_proven(envelope),
        )

    def _read_taught(self, address: str, _last_label: int) -> tuple[set[Label], _Junked]:
        """This goes through all of the sender's mail, so it is kept until there is a new label."""
        messages = self._messages
        return messages.labels_of_sender(address), messages.junked_from(address, _MAX_MESSAGES)

    def _junkings(
        self, envelope: Envelope | Message, raw: bytes, junked: _Junked
    ) -> Iterator[tuple[Trust, float]]:
        """How and when the user junked mail that reflects on this one, oldest first."""
        if not junked:
            return
        is_bulk = (
            self._is_bulk(envelope.identity) if isinstance(envelope, Message) else _is_bulk(raw)
        )
        this = Sending(self._proof(envelope), is_bulk)
        for message, trust, at in junked:
            if reflects_on(this, Sending(self._proof(message), self._is_bulk(message.identity))):
                yield trust, at

    @cached_property
    def _contacts(self) -> Mapping[str, str]:
        return self._read_contacts()

    @cached_property
    def _receiver(self) -> str | None:
        if configured := self._ledger.account.authserv_id:
            return server_family(configured)
        return usual_receiver(map(_family, self._messages.recent_authservs(_MAX_MESSAGES)))

    def _is_receivers(self, envelope: Envelope | Message) -> bool:
        is_on_top = bool(envelope.is_proof_on_top)
        return is_receivers(_family(envelope.authserv), is_on_top, self._receiver)

    def _is_proven(self, envelope: Envelope | Message) -> bool:
        return envelope.proof == "pass" and self._is_receivers(envelope)

    def _is_forged(self, envelope: Envelope | Message) -> bool:
        """Believing a failure only withdraws a favour, so it needs no known receiver."""
        return envelope.proof == "fail" and (self._is_receivers(envelope) or self._receiver is None)

    def _proof(self, envelope: Envelope | Message) -> Proof:
        return (
            "pass" if self._is_proven(envelope) else "fail" if self._is_forged(envelope) else "none"
        )

    def _on_kept_side(self, address: str) -> list[Message]:
        return self._messages.kept_from(address, _MAX_MESSAGES)

    def _is_welcome(self, sender: Sender) -> bool:
        undoubted = (m for m in self._on_kept_side(sender.address) if self.doubt(m) is Doubt.NONE)
        return keeping.is_welcome(sender, [message.arrived_at for message in undoubted])

    def _with_regulars(self, senders: list[Sender]) -> list[Sender]:
        hopeful = {s for s in senders if s.is_proven and not s.is_junked}
        old = {s: found for s in hopeful if len(found := self._old_mail(s)) >= REGULAR_MESSAGES}
        if not old:
            return senders
        places = (place for found in old.values() for place in found)
        shown = check_places(self._mailbox, self._ledger.places.folders(), places).flags
        kept = defaultdict[Sender, set[int]](set)
        for sender, found in old.items():
            is_welcome = self._is_welcome(sender)
            for place, message in found.items():
                flags, age = shown.get(place), self._now - message.arrived_at
                if flags is not None and keeping.is_kept(
                    flags, age, self.doubt(message), is_welcome=is_welcome
                ):
                    kept[sender].add(place.identity)
        return [s._replace(is_regular=len(kept[s]) >= REGULAR_MESSAGES) for s in senders]

    def _old_mail(self, sender: Sender) -> dict[Place, Message]:
        return {
            place: message
            for message in self._on_kept_side(sender.address)
            if self._is_proven(message) and message.arrived_at < self._now - REGULAR_SECONDS
            for place in self._ledger.places.of(message.identity)
        }


@lru_cache(maxsize=4)
def _index_of(people: tuple[tuple[str, str], ...]) -> Names:
    """A watcher asks at every delivery, and the people seldom change."""
    return Names(dict(people))


def _is_bulk(raw: bytes) -> bool:
    return bool(read_origin(raw).stream)


def _family(authserv: str | None) -> str | None:
    """Older stores hold longer names. Microsoft's is empty, and stays so."""
    return authserv and server_family(authserv)
