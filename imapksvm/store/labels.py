"""What one model has been taught: the label log, and the mail behind it."""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import zstandard

from imapksvm.errors import ImapksvmError
from imapksvm.store.database import Database
from imapksvm.terms import Label, Source, Trust

__all__ = ["Label", "Labels", "Lesson", "Taught", "pack"]

_PAGE = 500


class Lesson(NamedTuple):
    identity: int
    label: Label | None  # None: forget it.
    trust: Trust
    source: Source


class Taught(NamedTuple):
    identity: int
    label: Label | None
    is_correction: bool
    raw: bytes


class _Zstd(threading.local):
    """Setting one up takes half as long as a message does, and threads cannot share one."""

    def __init__(self) -> None:
        self.packer = zstandard.ZstdCompressor(level=1, write_checksum=True)
        self.unpacker = zstandard.ZstdDecompressor()


_zstd = _Zstd()


def pack(trimmed: bytes) -> bytes:
    return _zstd.packer.compress(trimmed)


class Labels:
    def __init__(self, db: Database, model: str, account: str | None = None) -> None:
        self._db = db
        self.model = model
        self.account = account

    def keep_sample(self, identity: int, packed: bytes, now: float) -> None:
        self._db.run(
            "INSERT INTO samples VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET at = excluded.at",
            *(self.model, identity, now, packed),
        )

    def sample(self, identity: int) -> bytes | None:
        packed = self._db.value(
            "SELECT packed FROM samples WHERE model = ? AND identity = ?", self.model, identity
        )
        return packed and self._unpack(packed)

    def has_sample(self, identity: int) -> bool:
        sql = "SELECT 1 FROM samples WHERE model = ? AND identity = ?"
        return bool(self._db.value(sql, self.model, identity))

    def drop_sample(self, identity: int) -> None:
        self._db.run("DELETE FROM samples WHERE model = ? AND identity = ?", self.model, identity)

    def current(self, identity: int) -> Lesson | None:
        """None if it has no label."""
        for label, trust, source in self._db.run(
            "SELECT label, trust, source FROM labels"
            " WHERE model = ? AND identity = ? ORDER BY seq DESC LIMIT 1",
            *(self.model, identity),
        ):
            if label:
                return Lesson(identity, label, Trust(trust), Source(source))
        return None

    def append(self, lesson: Lesson, now: float) -> None:
        """Only for `sync.teaching`, which derives every label from a story."""
        self._db.run(
            "INSERT INTO labels (model, identity, label, trust, source, account, at)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(self.model, *lesson, self.account, now),
        )

    def moved_in_bulk(self, since: float) -> dict[int, float]:
        """The account's labels that rest on a bulk move, with the time of each."""
        return dict(
            self._db.run(
                "SELECT identity, at FROM current_labels"
                " WHERE model = ? AND account = ? AND trust = ? AND source = ? AND at >= ?",
                *(self.model, self.account, Trust.BULK, Source.MOVE, since),
            )
        )

    def last_seq(self) -> int:
        return self._db.value("SELECT max(seq) FROM labels WHERE model = ?", self.model) or 0

    def count_after(self, seq: int) -> int:
        sql = "SELECT count(*) FROM labels WHERE model = ? AND seq > ?"
        return int(self._db.value(sql, self.model, seq))

    def between(self, after: int, until: int) -> Iterator[Taught]:
        """The labels in that stretch of the log that still hold, read a page at a time."""
        while rows := self._db.run(
            "SELECT seq, identity, label, trust = ?, packed FROM current_labels"
            " LEFT JOIN samples USING (model, identity)"
            " WHERE model = ? AND seq > ? AND seq <= ? ORDER BY seq LIMIT ?",
            *(Trust.CORRECTION, self.model, after, until, _PAGE),
        ):
            after = rows[-1][0]
            for _, identity, label, is_correction, packed in rows:
                raw = self._unpack(packed) if packed else b""
                yield Taught(identity, label if packed else None, bool(is_correction), raw)

    def listed(self, until: int) -> list[tuple[int, bool, bool]]:
        """The labels that hold, oldest first: the identity, if spam, and if a correction."""
        rows = self._db.run(
            "SELECT identity, label = 'spam', trust = ? FROM current_labels"
            " CROSS JOIN samples USING (model, identity)"
            " WHERE model = ? AND seq <= ? AND label IS NOT NULL ORDER BY seq",
            *(Trust.CORRECTION, self.model, until),
        )
        return [(key, bool(is_spam), bool(by_user)) for key, is_spam, by_user in rows]

    def counts(self) -> dict[Label, int]:
        rows = self._db.run(
            "SELECT label, count(*) FROM current_labels WHERE model = ? AND label IS NOT NULL"
            " GROUP BY label",
            self.model,
        )
        return {"ham": 0, "spam": 0, **dict(rows)}

    def corrections(self) -> dict[Label, int]:
        """Those made in the account's mailbox, not from files."""
        rows = self._db.run(
            "SELECT label, count(*) FROM current_labels WHERE model = ? AND account = ?"
            " AND trust != ? AND label IS NOT NULL GROUP BY label",
            *(self.model, self.account, Trust.HISTORY),
        )
        return {"ham": 0, "spam": 0, **dict(rows)}

    def _unpack(self, packed: bytes) -> bytes:
        try:
            return _zstd.unpacker.decompress(packed)
        except zstandard.ZstdError:
            cause = f"A stored message in {self._db.path} is damaged."
            raise ImapksvmError(cause, "Restore the file from a backup.") from None
