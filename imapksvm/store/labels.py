"""What one model has been taught: the label log, the mail behind it, and its latest snapshot."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import zstandard

from imapksvm.errors import ImapksvmError
from imapksvm.store.database import Database

Label = Literal["ham", "spam"]
# The source of labels given wholesale. They override history like any correction, but a pile of
# mail holds some mistakes, so the model may doubt them.
BULK = "bulk"
_PAGE = 500


class Lesson(NamedTuple):
    identity: int
    label: Label | None  # None: forget it.
    is_correction: bool
    source: str


class Taught(NamedTuple):
    identity: int
    label: Label | None
    is_correction: bool
    raw: bytes


class Snapshot(NamedTuple):
    file: str
    last_label: int
    is_stale: bool  # It holds labels that have since been erased.


def pack(trimmed: bytes) -> bytes:
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(trimmed)


class Labels:
    def __init__(self, db: Database, model: str, account: str | None = None) -> None:
        self._db = db
        self.model = model
        self._account = account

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

    def current(self, identity: int) -> Lesson | None:
        rows = self._db.run(
            "SELECT identity, label, is_correction, source FROM labels"
            " WHERE model = ? AND identity = ? ORDER BY seq DESC LIMIT 1",
            *(self.model, identity),
        )
        return Lesson(*rows[0]) if rows else None

    def teach(self, lesson: Lesson, now: float) -> bool:
        """Appends the lesson unless it is known. History never overrides a correction."""
        with self._db.transaction():
            known = self.current(lesson.identity)
            if not _is_news(lesson, known):
                return False
            self._db.run(
                "INSERT INTO labels (model, identity, label, is_correction, source, account, at)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                *(self.model, *lesson, self._account, now),
            )
            if lesson.label is None:
                self._db.run(
                    "DELETE FROM samples WHERE model = ? AND identity = ?",
                    *(self.model, lesson.identity),
                )
        return True

    def last_seq(self) -> int:
        return self._db.value("SELECT max(seq) FROM labels WHERE model = ?", self.model) or 0

    def count_after(self, seq: int) -> int:
        sql = "SELECT count(*) FROM labels WHERE model = ? AND seq > ?"
        return int(self._db.value(sql, self.model, seq))

    def between(self, after: int, until: int) -> Iterator[Taught]:
        """The labels in that stretch of the log that still hold, read a page at a time."""
        while rows := self._db.run(
            "SELECT seq, identity, label, is_correction AND source != ?, packed FROM current_labels"
            " LEFT JOIN samples USING (model, identity)"
            " WHERE model = ? AND seq > ? AND seq <= ? ORDER BY seq LIMIT ?",
            *(BULK, self.model, after, until, _PAGE),
        ):
            after = rows[-1][0]
            for _, identity, label, is_correction, packed in rows:
                raw = self._unpack(packed) if packed else b""
                yield Taught(identity, label if packed else None, bool(is_correction), raw)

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
            "SELECT label, count(*) FROM labels WHERE model = ? AND account = ? AND is_correction"
            " GROUP BY label",
            *(self.model, self._account),
        )
        return {"ham": 0, "spam": 0, **dict(rows)}

    def snapshot(self) -> Snapshot | None:
        sql = "SELECT file, last_label, is_stale FROM snapshots WHERE model = ?"
        rows = self._db.run(sql, self.model)
        return Snapshot(*rows[0]) if rows else None

    def publish(self, file: str, last_label: int) -> None:
        self._db.run("REPLACE INTO snapshots VALUES (?, ?, ?, 0)", self.model, file, last_label)

    def _unpack(self, packed: bytes) -> bytes:
        try:
            return zstandard.decompress(packed)
        except zstandard.ZstdError:
            cause = f"A stored message in {self._db.path} is damaged."
            raise ImapksvmError(cause, "Restore the file from a backup.") from None


def _is_news(lesson: Lesson, known: Lesson | None) -> bool:
    if known is None:
        return lesson.label is not None
    if lesson.is_correction != known.is_correction:
        return lesson.is_correction
    is_singled_out = lesson.label is not None and known.source == BULK != lesson.source
    return lesson.label != known.label or is_singled_out
