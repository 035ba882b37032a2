"""Takes the store out of its folder, and puts one in. SQLite's backup is one transaction."""

import sqlite3
from contextlib import closing
from pathlib import Path

import zstandard

from imapksvm.errors import ImapksvmError, TemporaryError
from imapksvm.store.database import BUSY_SECONDS, FILE_NAME, Database
from imapksvm.store.schema import MIGRATIONS
from imapksvm.terms import Label, Trouble

# These describe one computer, and may quote the programs that it ran.
_LOCAL_TROUBLES = (Trouble.FAILURE, Trouble.CRASH, Trouble.NOTIFY, Trouble.FIT)
_COLUMNS = "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class UnsoundStoreError(Exception):
    """Its text completes a sentence about the file."""


def copy_out(state: Path, folder: Path) -> None:
    """The store is not migrated, so a watcher of an older version can go on beside this."""
    try:
        _copy(state / FILE_NAME, folder / FILE_NAME)
    except sqlite3.Error as error:
        if _is_damage(error):
            raise UnsoundStoreError(f"is damaged: {error}") from None
        raise TemporaryError(f"Cannot copy {state / FILE_NAME}: {error}.") from None


def make_portable(folder: Path) -> None:
    """Checks a copy, migrates it, and takes out what belongs to the computer that wrote it."""
    try:
        with closing(sqlite3.connect(folder / FILE_NAME)) as copy:
            _check(copy)
    except (sqlite3.Error, UnicodeDecodeError, zstandard.ZstdError) as error:
        raise UnsoundStoreError(f"is damaged: {error}") from None
    with Database(folder) as db:
        with db.transaction():
            db.run("DELETE FROM snapshots")
            db.run("DELETE FROM fits")
            db.run_many("DELETE FROM notices WHERE kind = ?", zip(_LOCAL_TROUBLES))
            # Two computers with one id would each take the other's claims for its own.
            db.run("UPDATE computer SET id = lower(hex(randomblob(4)))")
        db.shrink()


def count_labels(state: Path) -> dict[Label, int] | None:
    """Of all models. None if the store cannot be read."""
    counts: dict[Label, int] = {"ham": 0, "spam": 0}
    if not (state / FILE_NAME).exists():
        return counts
    try:
        with closing(sqlite3.connect(state / FILE_NAME, timeout=BUSY_SECONDS)) as db:
            sql = "SELECT label, count(*) FROM current_labels WHERE label NOT NULL GROUP BY 1"
            return counts | dict(db.execute(sql))
    except sqlite3.Error:
        return None


def copy_in(folder: Path, state: Path) -> None:
    """A program that has the store open, such as the add-on's host, sees the new content."""
    if not (state / FILE_NAME).exists():
        with Database(state):  # It makes the folder and the file private.
            pass
    try:
        try:
            _copy(folder / FILE_NAME, state / FILE_NAME)
        except sqlite3.Error as error:
            if not _is_damage(error):
                raise
            for suffix in ("-wal", "-shm", ""):
                (state / f"{FILE_NAME}{suffix}").unlink(missing_ok=True)
            (state / FILE_NAME).touch(mode=0o600)
            _copy(folder / FILE_NAME, state / FILE_NAME)
    except sqlite3.Error as error:
        remedy = "Check that the disk has room, and that no other program uses the file."
        raise ImapksvmError(f"Cannot write {state / FILE_NAME}: {error}.", remedy) from None


def _copy(source: Path, target: Path) -> None:
    with (
        closing(sqlite3.connect(source, timeout=BUSY_SECONDS)) as original,
        closing(sqlite3.connect(target, timeout=BUSY_SECONDS)) as copy,
    ):
        original.backup(copy, progress=_give_up_if_locked)


def _give_up_if_locked(status: int, *_: int) -> None:
    """Python would try again for ever."""
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("another program has locked it")


def _is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE


def _check(copy: sqlite3.Connection) -> None:
    (found,) = copy.execute("PRAGMA user_version").fetchone()
    if found > len(MIGRATIONS):
        raise UnsoundStoreError(f"was written by a newer imapksvm (format {found})")
    has_labels = copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'labels'").fetchone()
    if found < 1 or not has_labels:
        raise UnsoundStoreError("holds no state of imapksvm")
    if copy.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise UnsoundStoreError("is damaged: its tables do not agree")
    with closing(sqlite3.connect(":memory:")) as fresh:
        fresh.executescript(";".join(MIGRATIONS[:found]))
        if not set(fresh.execute(_COLUMNS)) <= set(copy.execute(_COLUMNS)):
            raise UnsoundStoreError("is damaged: it lacks a table or a column")
    for (packed,) in copy.execute("SELECT CAST(packed AS BLOB) FROM samples"):
        zstandard.decompress(packed)  # Each has a checksum.
