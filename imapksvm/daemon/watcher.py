"""Keeps one account filtered for as long as the process lives.

A temporary failure is retried after a growing pause. A permanent one is retried so seldom that a
rejected password cannot lock the account.
"""

import gc
import logging
import random
import threading
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from imapksvm.classifier import health
from imapksvm.classifier.background import BackgroundModels, Fitter
from imapksvm.classifier.models import Models
from imapksvm.config import Account, Config
from imapksvm.daemon.alerts import Notifier
from imapksvm.daemon.digest import send_digest_if_due
from imapksvm.errors import ImapksvmError, TemporaryError
from imapksvm.imap.folders import Layout
from imapksvm.imap.mailbox import Mailbox
from imapksvm.imap.values import RefusedError, ThrottledError
from imapksvm.policy.notices import deserves_notification
from imapksvm.store.database import Database
from imapksvm.store.erasure import expire
from imapksvm.store.ledger import Ledger
from imapksvm.store.notices import Notice
from imapksvm.sync.cycle import run_cycle
from imapksvm.sync.session import AddressBook, Observer, Session, no_contacts, sign_in
from imapksvm.terms import DAY, HOUR, MINUTE, Trouble

log = logging.getLogger(__name__)

_THOROUGH_SECONDS = 10 * MINUTE
_THROTTLED_PAUSE = 5
_STOPS = (Trouble.FAILURE, Trouble.CRASH)
_PERMANENT_PAUSES = (5 * MINUTE, 30 * MINUTE, 2 * HOUR, 6 * HOUR)


class _CrashError(TemporaryError):
    def __init__(self, error: Exception) -> None:
        """The exception's text may quote mail, so only the log has it."""
        if isinstance(error, MemoryError):
            super().__init__("imapksvm ran out of memory.", "Free some, or add swap.")
        else:
            cause = f"Unexpected failure ({type(error).__name__})."
            super().__init__(cause, "The watcher's log has the details.")


def pause_after(failures: int, *, is_temporary: bool) -> float:
    if is_temporary:
        return float(min(2 ** min(failures - 1, 6), MINUTE))
    return _PERMANENT_PAUSES[min(failures, len(_PERMANENT_PAUSES)) - 1]


class Watcher:
    def __init__(
        self,
        config: Config,
        account: Account,
        observer: Observer,
        address_book: AddressBook = no_contacts,
        *,
        is_dry: bool = False,
    ) -> None:
        self._config, self._account = config.for_account(account), account
        self._observer = observer
        self._address_book, self._is_dry = address_book, is_dry
        self._stop, self._wake = threading.Event(), threading.Event()
        self._config_fault: ImapksvmError | None = None
        self._fitter = Fitter(config.state_path, account.model_name)
        self._notifier = Notifier(self._config)
        self._failures = Counter[bool]()  # By whether they were temporary.
        self._notice: Notice | None = None
        self.has_worked = False
        self.fatal: ImapksvmError | None = None  # The latest failure, if it needs the user.

    def run_once(self) -> None:
        with Database(self._config.state_path) as db:
            try:
                with sign_in(self._account) as mailbox:
                    models = Models(db, self._account.model_name)
                    session = self._session(db, mailbox, models)
                    run_cycle(session)
                    self._keep_house(session, is_thorough=True)
            except ImapksvmError as error:
                self._record(error)
                raise
            except Exception as error:  # One account's fault must not end the others.
                log.exception("%s: unexpected failure", self._account.name)
                self._record(crash := _CrashError(error))
                raise crash from None

    def run(self) -> None:
        while not self._stop.is_set():
            gc.collect()  # A broken connection's buffers and model hang in reference cycles.
            try:
                self._connect_and_watch()
            except ImapksvmError as error:
                self._stop.wait(self._failed(error))
            except Exception as error:
                log.exception("%s: unexpected failure", self._account.name)
                self._stop.wait(self._failed(_CrashError(error)))

    def stop(self) -> None:
        self._stop.set()
        self._wake.set()
        self._fitter.stop()

    def adopt(self, config: Config, fault: ImapksvmError | None) -> None:
        """From another thread: the keys for all accounts, and why they may not be the file's."""
        self._config, self._config_fault = config.for_account(self._account), fault
        self._notifier.adopt(self._config)
        self._wake.set()

    def _connect_and_watch(self) -> None:
        with Database(self._config.state_path) as db, sign_in(self._account) as mailbox:
            models = BackgroundModels(db, self._account.model_name, self._fitter)
            session = self._session(db, mailbox, models)
            thorough_at = 0.0
            while not self._stop.is_set():
                self._wake.clear()
                session.config = self._config
                is_thorough = abs(time.time() - thorough_at) >= _THOROUGH_SECONDS
                thorough_at = time.time() if is_thorough else thorough_at
                scan = run_cycle(session, is_thorough=is_thorough)
                if not self.has_worked:
                    log.info(
                        "%s: watching %s.", self._account.name, ", ".join(session.layout.watch)
                    )
                self._keep_house(session, is_thorough=is_thorough)
                models.release_memory()
                self._wait(mailbox, session.layout, scan.cursors)
                self._worked()

    def _session(self, db: Database, mailbox: Mailbox, models: Models) -> Session:
        ledger = Ledger(db, self._account)
        return Session(
            *(self._config, self._account, mailbox, ledger, models),
            *(self._observer, self._address_book, self._is_dry),
        )

    def _keep_house(self, session: Session, *, is_thorough: bool) -> None:
        ledger, models = session.ledger, session.models
        self.has_worked, self.fatal, now = True, None, time.time()
        if abs(now - ledger.progress().expired_at) >= DAY:
            expire(ledger.db, self._config.retention_days, now)
            ledger.update(expired_at=now)
        if fault := models.fault():  # Before the next try, which may kill this process too.
            ledger.notices.report(Trouble.FIT, fault, health.REMEDY, now)
        if wrong := self._config_fault:
            cause = f"The watcher keeps its earlier settings. {wrong.cause}"
            ledger.notices.report(Trouble.CONFIG, cause, wrong.remedy, now)
        else:
            ledger.notices.clear(Trouble.CONFIG)
        if not self._is_dry:
            if is_thorough:
                send_digest_if_due(session, self._notifier, now)
            self._notifier.announce(ledger.notices, self._account.name, now)
            self._notifier.report_on(ledger.notices, now)
        models.maintain()
        if fault := models.fault():
            ledger.notices.report(Trouble.FIT, fault, health.REMEDY, now)
        else:
            ledger.notices.clear(Trouble.FIT)

    def _wait(self, mailbox: Mailbox, layout: Layout, cursors: Mapping[str, int]) -> None:
        """Returns when there may be something to do."""
        seconds = self._account.poll_seconds
        for name in (layout.junk, layout.watch[0]):  # IDLE tells only of what happens after this.
            if mailbox.uids(mailbox.open(name), above=cursors[name]):
                return
        if self._stop.is_set():
            return
        if "IDLE" in mailbox.capabilities:
            with suppress(RefusedError):
                mailbox.idle(seconds, self._wake.is_set)
                return
        self._wake.wait(seconds)

    def _worked(self) -> None:
        """Only after a wait: a server that hangs up at every IDLE must not make us spin."""
        if self._failures:
            log.info("%s: working again.", self._account.name)
        self._failures.clear()
        self._notice = None

    def _failed(self, error: ImapksvmError) -> float:
        """Reports the failure, and returns the pause before the next try."""
        is_temporary = isinstance(error, TemporaryError)
        self._failures[is_temporary] += 1
        log.warning("%s: %s", self._account.name, error)
        self._record(error)
        self.fatal = None if is_temporary else error
        pause = pause_after(self._failures[is_temporary], is_temporary=is_temporary)
        if isinstance(error, ThrottledError):
            return max(pause, _THROTTLED_PAUSE, error.seconds)
        return pause * random.uniform(0.8, 1)

    def _record(self, error: ImapksvmError) -> None:
        """Leaves a notice for `status`, and notifies once. The store may be what has failed."""
        now, earlier, is_new_account = time.time(), self._notice, False
        kind = Trouble.CRASH if isinstance(error, _CrashError) else Trouble.FAILURE
        with suppress(ImapksvmError), Database(self._config.state_path) as db:
            ledger = Ledger(db, self._account)
            earlier = earlier or next((n for n in ledger.notices.open() if n.kind in _STOPS), None)
            is_new_account = not ledger.progress().has_history
        since, is_told = (min(earlier.at, now), earlier.is_told) if earlier else (now, False)
        is_due = not isinstance(error, TemporaryError) or deserves_notification(kind, now - since)
        # Someone who is still setting up sees the error in the terminal.
        has_audience = self._config.notify_command or not is_new_account
        if is_due and has_audience and not is_told and not self._is_dry:
            title = f"imapksvm is not filtering {self._account.name}"
            is_told = self._notifier.send(title, str(error))
        self._notice = Notice(kind, since, error.cause, error.remedy, is_told)
        with suppress(ImapksvmError), Database(self._config.state_path) as db, db.transaction():
            ledger = Ledger(db, self._account)
            ledger.register()
            ledger.notices.clear(*_STOPS)
            ledger.notices.put(self._notice)
