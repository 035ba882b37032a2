"""The user's history with each sender, list and name, as the labels tell it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from imapksvm.mail.origin import Origin
from imapksvm.mail.results import is_receivers, usual_receiver
from imapksvm.model.roll import Roll
from imapksvm.model.rows import Flags, Indices

_PROOFS = ("fail", "none", "pass")
_UNCHECKED, _FAIL, _NONE, _PASS = range(-1, len(_PROOFS))
_ENTRY = np.dtype(
    [
        ("key", "i8"),
        ("turn", "i8"),  # Its place in the order of teaching.
        ("is_spam", "?"),
        ("is_correction", "?"),
        ("proof", "i1"),
        ("is_on_top", "?"),
        *(
            (name, "u8")
            for name in ("authserv", "party", "name", "carrier", "discussion", "stream")
        ),
        ("shown", "S48"),  # The party, for the user to read.
    ]
)
_MAX_REMEMBERED = 10_000
_MAX_NAME_WORDS = 6


class Label(NamedTuple):
    key: int
    is_spam: bool
    is_correction: bool  # A correction is never doubted; history may be.


class Standing(NamedTuple):
    """What the history says of a message's sender."""

    is_checked: bool  # Its results are the receiver's own.
    is_proven: bool
    is_accountable: bool  # From a domain that answers for it, and checked without a failure.
    is_known: bool  # Its sender's mail, or its list's, is kept, and it came the usual way.
    lean: float  # From -1, if all of much mail was kept, to 1, if all was junked.
    is_stopped: bool  # The user's last word on this stream of bulk mail was to junk it,
    is_admitted: bool  # or to rescue it.
    imitates: str


@dataclass
class Records:
    entries: Roll
    counts: Indices  # Of ham and of spam.
    turns: Indices  # One number: the next label's place in the order of teaching.
    _index: "Index | None" = field(default=None, init=False)

    @classmethod
    def none(cls) -> Self:
        return cls(Roll.of(np.zeros(0, _ENTRY)), np.zeros(2, np.int64), np.zeros(1, np.int64))

    def add(self, labels: Sequence[Label], turns: Sequence[int], origins: Sequence[Origin]) -> None:
        new = np.array(list(map(_entry, labels, turns, origins)), _ENTRY)
        self.entries.add(new)
        self.counts = self.counts + np.bincount(new["is_spam"], minlength=2)
        self.turns, self._index = np.maximum(self.turns, max(turns, default=-1) + 1), None

    def remove(self, key: int) -> None:
        if len(old := self.entries.pop(key)):
            self.counts, self._index = self.counts - np.bincount(old["is_spam"], minlength=2), None

    @property
    def index(self) -> "Index":
        self._index = self._index or Index(self.entries)
        return self._index

    def is_unsubscription(self, label: Label, origin: Origin) -> bool:
        """Junking a stream from a sender whose mail was kept says nothing about its words."""
        if not (label.is_spam and label.is_correction and origin.stream):
            return False
        standing = self.index.standing(origin)
        return standing.is_proven and standing.is_known

    def author_of(self, keys: list[int]) -> str:
        """Who sent these messages. What several senders have sent belongs to none."""
        entries = self.entries.where(np.isin(self.entries.keys, keys))
        return _shown(entries) if len(set(entries["party"].tolist())) == 1 else ""


class Index:
    """Answers until the entries change."""

    def __init__(self, entries: Roll) -> None:
        self._entries, column = entries, entries.column
        self._parties, self._carriers = column("party"), column("carrier")
        self._streams, self._is_kept = column("stream"), ~column("is_spam")
        discussions, authservs = column("discussion"), column("authserv")
        circles = np.where(discussions, discussions, self._parties)
        _, first = np.unique(circles[self._is_kept], return_index=True)
        self._receiver = usual_receiver(authservs[self._is_kept][first].tolist())
        is_own = column("is_on_top") | (authservs == (self._receiver or 0))
        self._proofs = np.where(is_own & (authservs != 0), column("proof"), _UNCHECKED)
        self._names = np.where(self._is_kept, column("name"), 0)
        self._kept_names = set(_distinct(self._names).tolist()) - {0}
        is_listed = self._is_kept & (discussions != 0)
        # Each with the way by which it came, as one number.
        self._kept_lists = set(_distinct((discussions ^ self._carriers)[is_listed]).tolist())
        self._last_words = self._corrected_streams()
        self.breadth = _breadth(circles[self._is_kept], circles[~self._is_kept], discussions)
        self._answers: dict[Origin, Standing] = {}

    def standing(self, origin: Origin) -> Standing:
        if (answer := self._answers.get(origin)) is None:
            if len(self._answers) >= _MAX_REMEMBERED:
                self._answers.clear()
            answer = self._answers[origin] = self._standing(origin)
        return answer

    def is_checked(self, origin: Origin) -> bool:
        authserv, _, is_on_top, _ = origin.results
        return is_receivers(_authserv(authserv) or None, is_on_top, self._receiver)

    def _standing(self, origin: Origin) -> Standing:
        is_checked = self.is_checked(origin)
        proof = _PROOFS.index(origin.results.proof) if is_checked else _UNCHECKED
        is_proven, carrier = proof == _PASS, _digest(origin.carrier)
        stream = _digest(origin.stream)
        is_by_kept_list = (_digest(origin.discussion) ^ carrier) in self._kept_lists
        is_kept, lean, imitates = False, 0.0, ""
        if origin.party and len(rows := np.flatnonzero(self._parties == _digest(origin.party))):
            proofs, kept, streams = self._proofs[rows], self._is_kept[rows], self._streams[rows]
            # Unproven mail is the sender's only if theirs has come the same way, no better proven.
            is_usual = (proofs == _UNCHECKED) | (proofs <= proof) & (
                self._carriers[rows] == carrier
            )
            is_theirs = not is_checked or is_proven or is_by_kept_list or (is_usual & kept).any()
            is_kept = bool(is_theirs and kept.any())
            imitates = origin.party if kept.any() and not is_theirs else ""
            # What a forger sent, or a stream that was stopped, tells nothing of their other mail.
            is_alike = (proofs == _PASS) == is_proven
            is_alike &= ~(is_proven & (streams != 0)) | (streams == stream)
            lean = _lean(int(kept.sum()) * is_kept, int((is_alike & ~kept).sum()))
        is_known = is_kept or is_by_kept_list
        last_word = self._last_words.get(stream)
        return Standing(
            is_checked=is_checked,
            is_proven=is_proven,
            is_accountable=proof > _FAIL and "@" not in origin.party,
            is_known=is_known,
            lean=lean,
            is_stopped=last_word is True,
            is_admitted=last_word is False and is_proven,
            imitates=imitates or ("" if is_known else self._namesake(origin.name)),
        )

    def _namesake(self, name: str) -> str:
        """The kept sender whose name is in `name`."""
        words = name.split()[:_MAX_NAME_WORDS]
        for start in range(len(words)):
            for end in range(len(words), start, -1):
                if (part := _digest(" ".join(words[start:end]))) in self._kept_names:
                    return _shown(self._entries.where(self._names == part))
        return ""

    def _corrected_streams(self) -> dict[int, bool]:
        """For each stream, whether its latest proven correction is to spam."""
        is_said = self._entries.column("is_correction") & (self._streams != 0)
        said = self._entries.where(is_said & (self._proofs == _PASS))
        return dict(np.sort(said, order="turn")[["stream", "is_spam"]].tolist())


def checked(index: Index, origins: Sequence[Origin]) -> Flags:
    return np.array([index.is_checked(origin) for origin in origins], np.bool_)


def _breadth(of_ham: Indices, of_spam: Indices, discussions: Indices) -> Indices:
    """From how many senders or lists there is ham, and spam.

    An address that has sent both, such as a contact form's, counts once for each message.
    """
    (ham, hams), (spam, spams) = (np.unique(each, return_counts=True) for each in (of_ham, of_spam))
    both, in_ham, in_spam = np.intersect1d(ham, spam, assume_unique=True, return_indices=True)
    is_address = ~np.isin(both, _distinct(discussions), assume_unique=True)
    more = (hams[in_ham[is_address]] - 1).sum(), (spams[in_spam[is_address]] - 1).sum()
    return np.asarray(np.add([len(ham), len(spam)], more))


def _distinct(values: Indices) -> Indices:
    """With the counts, numpy sorts, which is quicker here and spares an import."""
    return np.unique(values, return_counts=True)[0]


def _lean(kept: int, junked: int) -> float:
    """A mixed record says nothing."""
    return 0.0 if kept and junked else (junked - kept) / (junked + kept + 1)


def _entry(label: Label, turn: int, origin: Origin) -> tuple[object, ...]:
    authserv, proof, is_on_top, _ = origin.results
    name = " ".join(origin.name.split()[:_MAX_NAME_WORDS]) if origin.is_name_telling else ""
    texts = (origin.party, name, origin.carrier, origin.discussion, origin.stream)
    return (
        *(label.key, turn, label.is_spam, label.is_correction, _PROOFS.index(proof), is_on_top),
        *(_authserv(authserv), *map(_digest, texts), _utf8(origin.party)),
    )


def _authserv(name: str | None) -> int:
    """Microsoft's is the empty name."""
    return 0 if name is None else _digest(f"@{name}")


@lru_cache(maxsize=1024)
def _digest(text: str) -> int:
    """0 for no text. A sender must not be able to make up a name with another's digest."""
    return int.from_bytes(blake2b(_utf8(text), digest_size=8).digest()) if text else 0


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def _shown(entries: NDArray[Any]) -> str:
    return str(entries["shown"][0].decode(errors="ignore")) if len(entries) else ""
