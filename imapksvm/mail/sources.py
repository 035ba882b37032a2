"""Finds mail in files, in the folders that mail programs leave, and on standard input."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from imapksvm.errors import ImapksvmError
from imapksvm.mail.formats import Item, Loaded, Unreadable, messages_in, one_message
from imapksvm.mail.limits import MAX_BYTES, MAX_FILE_BYTES
from imapksvm.mail.unwanted import Unwanted

__all__ = ["STDIN", "Item", "Loaded", "NoMailError", "Unreadable", "find_mail", "load"]

STDIN = "-"
_ONE_MESSAGE = (".eml", ".emlx")
# Indexes and settings that Thunderbird, Apple Mail, Evolution and Dovecot keep beside the mail.
_BOOKKEEPING = re.compile(
    r".*\.(?:msf|dat|plist|emlxpart|mozmsgs|wdseml|cmeta|ibex\.index(?:\.data)?|sqlite|db|json)"
    r"|table_of_contents|filterlog\.html|junklog\.html|dovecot[.-].*|subscriptions|maildirfolder"
)


class NoMailError(ImapksvmError):
    def __init__(self) -> None:
        super().__init__("No mail was found.", "Give .eml files, an mbox or a Maildir.")


def find_mail(paths: Iterable[str], unwanted: Unwanted | None = None) -> Iterator[Item]:
    """Fails at once, before any work, if a path does not exist.

    With `unwanted`, Junk and Trash below a path are left out, and noted there.
    """
    paths = list(paths)
    for path in paths:
        if path != STDIN and not os.access(path, os.F_OK):
            raise ImapksvmError(f"There is no file or folder {path}.")
    return (item for path in paths for item in _expand(path, unwanted, is_named=True))


def load(item: Item) -> Loaded | Unreadable:
    if not isinstance(item, str):
        return item
    try:
        with open(item, "rb", buffering=0) as file:  # noqa: PTH123 - Path costs as much as the read
            raw = file.read(MAX_BYTES)
            if len(raw) == MAX_BYTES:
                size = file.seek(0, os.SEEK_END)
                file.seek(0)
                raw = file.read(min(size, MAX_FILE_BYTES))
    except OSError as error:
        return Unreadable(item, error.strerror or str(error))
    return one_message(item, raw)


def _expand(path: str, unwanted: Unwanted | None, *, is_named: bool = False) -> Iterator[Item]:
    try:
        if path == STDIN:
            yield from messages_in(path, sys.stdin.buffer, unwanted)
        elif os.path.isdir(path):  # noqa: PTH112
            yield from _folder(path, unwanted)
        elif path.lower().endswith(_ONE_MESSAGE):
            yield path
        # Thunderbird leaves an empty file for each folder with no mail.
        elif is_named or Path(path).stat().st_size:
            with Path(path).open("rb") as file:
                yield from messages_in(path, file, unwanted)
    except OSError as error:
        yield Unreadable(path, error.strerror or str(error))


def _folder(path: str, unwanted: Unwanted | None) -> Iterator[Item]:
    """Hidden entries are left out. Among them are a Maildir's subfolders, such as .Junk."""
    entries = _entries(path)
    maildir = [entry.path for entry in entries if entry.name in ("cur", "new") and entry.is_dir()]
    if maildir:
        if unwanted:
            for hidden in sorted(Path(path).glob(".?*/cur")):  # Only so that the user is told.
                unwanted.leaves_out_folder(str(hidden.parent))
        files = (entry for part in maildir for entry in _entries(part) if entry.is_file())
        yield from (entry.path for entry in files if not _is_trashed(entry.name))
        return
    is_apples = ".mbox" in path
    for entry in entries:
        name = entry.name
        if name.endswith(_ONE_MESSAGE) and entry.is_file():
            yield entry.path
        elif _BOOKKEEPING.fullmatch(name.lower()) or (is_apples and name == "Attachments"):
            continue
        elif entry.is_file() or entry.is_dir(follow_symlinks=False):
            is_unwanted = unwanted and unwanted.leaves_out_folder(entry.path)
            yield from () if is_unwanted else _expand(entry.path, unwanted)


def _is_trashed(name: str) -> bool:
    """A Maildir's T flag: deleted, and not yet purged."""
    return "T" in name and re.search(r"[:;!]2,[A-S]*T[A-Za-z]*$", name) is not None


def _entries(path: str) -> list[os.DirEntry[str]]:
    with os.scandir(path) as entries:
        return sorted((e for e in entries if not e.name.startswith(".")), key=lambda e: e.name)
