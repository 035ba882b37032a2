"""The addresses in Thunderbird's address books."""

import logging
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from imapksvm.errors import ImapksvmError
from imapksvm.thunderbird.receipts import installed_profiles

log = logging.getLogger(__name__)

# history.sqlite holds the collected addresses: people the user has written to.
_BOOKS = ("abook*.sqlite", "history.sqlite")
_ATTEMPTS = 3
_FOLD = re.compile(r"\r?\n[ \t]")
_VCARD_ADDRESS = re.compile(r"(?im)^(?:[\w-]+\.)?EMAIL(?:;[^:\n]*)?:(?:mailto:)?(.*)$")

Stamp = tuple[tuple[int, int], ...]


class _Reading(NamedTuple):
    stamp: Stamp
    addresses: frozenset[str]


_books: dict[Path, list[Path]] = {}
_readings: dict[Path, _Reading] = {}


def known_addresses(state_dir: Path) -> frozenset[str]:
    """In lower case, from the profiles that `install` was run on.

    Whatever cannot be read now counts as it did at the last good reading.
    """
    with suppress(ImapksvmError, OSError):
        profiles = installed_profiles(state_dir)
        _books[state_dir] = [book for p in profiles for name in _BOOKS for book in p.glob(name)]
    return frozenset().union(*map(_addresses_in, _books.get(state_dir, ())))


def _addresses_in(book: Path) -> frozenset[str]:
    for _ in range(_ATTEMPTS):
        try:
            stamp = _stamp(book)
            if book in _readings and _readings[book].stamp == stamp:
                break
            addresses = _read_copy(book)
            if _stamp(book) == stamp:  # Otherwise the copy may be torn.
                _readings[book] = _Reading(stamp, addresses)
        except (OSError, sqlite3.Error) as error:
            log.debug("Cannot read %s: %s", book, error)
    return _readings[book].addresses if book in _readings else frozenset()


def _files_of(book: Path) -> list[Path]:
    wal = book.with_name(f"{book.name}-wal")
    return [book, wal] if wal.exists() else [book]


def _stamp(book: Path) -> Stamp:
    return tuple((stat.st_mtime_ns, stat.st_size) for stat in map(Path.stat, _files_of(book)))


def _read_copy(book: Path) -> frozenset[str]:
    """A running Thunderbird locks the book, and keeps recent changes in its write-ahead log."""
    with tempfile.TemporaryDirectory() as scratch:
        for file in _files_of(book):
            shutil.copyfile(file, Path(scratch, file.name))
        with closing(sqlite3.connect(Path(scratch, book.name))) as copy:
            rows = copy.execute(
                "SELECT name, value FROM properties WHERE typeof(value) = 'text'"
                " AND name IN ('PrimaryEmail', 'SecondEmail', '_vCard')"
            ).fetchall()
    found = (address for name, value in rows for address in _addresses_of(name, value))
    return frozenset(address.strip().lower() for address in found if "@" in address)


def _addresses_of(name: str, value: str) -> list[str]:
    return _VCARD_ADDRESS.findall(_FOLD.sub("", value)) if name == "_vCard" else [value]
