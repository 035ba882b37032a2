"""Batch fits in a child process, for the watcher."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from imapksvm.classifier import health
from imapksvm.classifier.models import Models
from imapksvm.errors import ImapksvmError
from imapksvm.store.database import Database
from imapksvm.store.fits import Fits
from imapksvm.terms import MINUTE

# The child's exit codes.
REPORTED, INTERRUPTED = 75, 130
# After a failed fit, when there is no model to filter with meanwhile.
_URGENT_PAUSE = 5 * MINUTE


class Fitter:
    """The watcher's child process. It outlives a connection, and the `Models` that goes with it."""

    def __init__(self, state: Path, name: str) -> None:
        self._state, self._name = state, name
        self._child: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        if self._child is None:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.refit", str(self._state), self._name],
                stdin=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def collect(self, fits: Fits, *, waits: bool) -> None:
        """Records the end of a child that had no chance to."""
        child = self._child
        if child and (code := child.wait() if waits else child.poll()) is not None:
            is_ours, self._child = self._child is child, None
            if is_ours and code not in (0, REPORTED, INTERRUPTED):
                fits.fail(health.KILLED, time.time())

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:  # A service manager may have ended it already.
            child.kill()
            child.wait()
            with suppress(ImapksvmError), Database(self._state) as db:
                Fits(db, self._name).call_off()


class BackgroundModels(Models):
    """For the watcher: a child process fits, so that memory stays low and mail does not wait."""

    def __init__(self, db: Database, name: str, fitter: Fitter) -> None:
        super().__init__(db, name)
        self._fitter = fitter

    def maintain(self) -> None:
        self._fitter.collect(self._fits, waits=False)
        super().maintain()

    def release_memory(self) -> None:
        if self._classifier:
            self._classifier.release_memory()

    def _fit_now(self) -> None:
        self._fitter.collect(self._fits, waits=True)
        if (self._load() is None or self._is_far_behind()) and not self._is_pausing(_URGENT_PAUSE):
            self._fitter.start()
            self._fitter.collect(self._fits, waits=True)

    def _fit_soon(self) -> None:
        self._fitter.start()
