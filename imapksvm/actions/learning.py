"""Learns mail that comes from files."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from imapksvm.batches import batched
from imapksvm.classifier.models import Models
from imapksvm.mail.sources import Item, Loaded, Unreadable, load
from imapksvm.mail.unwanted import Unwanted
from imapksvm.parallel import map_batches
from imapksvm.store.database import Database
from imapksvm.sync.teaching import Prepared, prepare, teach
from imapksvm.terms import Label, Source

# The fit that follows starts its workers from this process, which must stay small.
_BATCH_TO_LEARN = 32
_BATCH_TO_STORE = 512  # Each waits for the disk once.
# More than this at once are a folder, not messages that the user picked.
_MAX_CHOSEN_MESSAGES = 25
# A batch fit does not depend on the order of teaching; a few lessons are not worth its time.
_MAX_LESSONS_WITHOUT_FIT = 10


class Learned(NamedTuple):
    read: int
    new: int
    unreadable: list[Unreadable]
    counts: dict[Label, int]
    needs: str | None


def junk_and_trash() -> Unwanted:
    def by_name(name: str) -> bool:
        from imapclient import imap_utf7

        from imapksvm.imap.folders import is_junk_or_trash

        # mbsync, OfflineIMAP and Dovecot may keep a name as it is on the wire.
        with suppress(ValueError):
            name = imap_utf7.decode(name.encode("ascii")) if "&" in name else name
        return is_junk_or_trash(name)

    return Unwanted(by_name)


def learn_files(state: Path, model: str, items: Iterable[Item], label: Label | None) -> Learned:
    read, new, unreadable = 0, 0, []
    with Database(state) as db:
        models = Models(db, model)
        each = chain.from_iterable(map_batches(_prepare, batched(items, _BATCH_TO_LEARN)))
        for batch in batched(each, _BATCH_TO_STORE):
            prepared = [item for item in batch if isinstance(item, Prepared)]
            unreadable += [item for item in batch if isinstance(item, Unreadable)]
            read += len(prepared)
            source = Source.BULK if read > _MAX_CHOSEN_MESSAGES else Source.LEARN
            new += teach(db, models.labels, prepared, label, source)
        if new > _MAX_LESSONS_WITHOUT_FIT:
            models.save(refit=True)
        models.maintain()
        return Learned(read, new, unreadable, models.labels.counts(), models.current().needs)


def _prepare(items: list[Item]) -> list[Prepared | Unreadable]:
    return [_prepare_one(load(item)) for item in items]


def _prepare_one(mail: Loaded | Unreadable) -> Prepared | Unreadable:
    return mail if isinstance(mail, Unreadable) else prepare(mail.raw)
