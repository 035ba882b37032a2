"""The SQLite connection: opening, migrating, transactions, and failures in the user's terms."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from imapksvm.errors import ImapksvmError, TemporaryError
from imapksvm.store.schema import MIGRATIONS

FILE_NAME = "state.sqlite"
BUSY_SECONDS = 15


class Database:
    """One connection, for one thread. Several processes may use the file at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME
        if sqlite3.sqlite_version_info < (3, 35):
            cause = f"This Python has SQLite {sqlite3.sqlite_version}, and imapksvm needs 3.35."
            raise ImapksvmError(cause, "Install it with a newer Python.")
        _make_private(folder, self.path)
        try:
            self._connection = sqlite3.connect(
                self.path, timeout=BUSY_SECONDS, isolation_level=None
            )
        except sqlite3.Error as error:
            raise self._explained(error) from None
        # SQLite's own lower() knows only ASCII.
        self._connection.create_function("casefold", 1, str.casefold, deterministic=True)
        self._on_commit: list[Callable[[], None]] = []
        self._migrate()
        # FULL: a journal entry must outlive a power cut. secure_delete: erased mail is gone.
        for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            self.run(f"PRAGMA {pragma}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def run(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            try:
                self._connection.executemany(sql, rows)
            except sqlite3.Error as error:
                raise self._explained(error) from None

    def value(self, sql: str, *values: object) -> Any:
        rows = self.run(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. An inner transaction joins the outer one."""
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        finally:
            self._connection.rollback()
            announcements, self._on_commit = self._on_commit, []
        for announce in announcements:
            announce()

    def after_commit(self, announce: Callable[[], None]) -> None:
        """Within a transaction: for news that must not go out unless it has been stored."""
        self._on_commit.append(announce)

    def copy_to(self, folder: Path) -> None:
        try:
            with closing(sqlite3.connect(folder / FILE_NAME)) as copy:
                self._connection.backup(copy)
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def shrink(self) -> None:
        """Returns freed pages to the system, and empties the write-ahead log of erased mail."""
        self.run("VACUUM")
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def _migrate(self) -> None:
        if self._format() == len(MIGRATIONS):
            return
        from filelock import FileLock

        # Switching to WAL does not wait for a busy file, so first users take turns.
        with FileLock(self.folder / "migration.lock"):
            self.run("PRAGMA journal_mode = WAL")
            with self.transaction():
                for migration in MIGRATIONS[self._format() :]:
                    for statement in migration.split(";"):
                        self.run(statement)
                self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _format(self) -> int:
        found: int = self.value("PRAGMA user_version")
        if found > len(MIGRATIONS):
            raise ImapksvmError(
                f"{self.path} was written by a newer imapksvm (format {found}).",
                "Upgrade imapksvm. The store was not changed.",
            )
        return found

    def _explained(self, error: sqlite3.Error) -> ImapksvmError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            cause = f"{self.path} is locked by another program."
            return TemporaryError(cause, "Close that program and try again.")
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            cause = f"Cannot write to {self.path}: {error}."
            return TemporaryError(cause, "The disk may be full: free some space.")
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return ImapksvmError(
                f"{self.path} is damaged: {error}. It was left as it is, and your mail is safe.",
                "Restore it from a backup, or move it away to learn anew from the mailbox.",
            )
        remedy = "Check that it is imapksvm's store, and that you may write to it."
        return ImapksvmError(f"Cannot use {self.path}: {error}.", remedy)


def _make_private(folder: Path, file: Path) -> None:
    # Closing a descriptor of the file would drop SQLite's locks, so an existing one is not opened.
    if file.exists():
        return
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not folder.stat().st_mode & 0o1000:  # A shared folder such as /tmp is not ours to close.
            folder.chmod(0o700)
        file.touch(mode=0o600)
    except OSError as error:
        cause = f"Cannot keep the state in {folder}: {error.strerror}."
        raise ImapksvmError(cause, "Set state_dir to a folder that you can write to.") from None
