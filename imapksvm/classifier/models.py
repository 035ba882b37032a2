"""Keeps a classifier in step with the label log, which is the durable record.

A snapshot is an immutable file with the labels up to some point in the log. Only a batch fit writes
one, and each reader applies the later labels in memory. A missing or damaged one is fitted anew.
"""

import logging
import os
import time
from contextlib import suppress
from functools import partial

from imapksvm.classifier import health
from imapksvm.classifier.classifier import Classifier, DamagedModelError, Example, Label
from imapksvm.errors import ImapksvmError, TemporaryError
from imapksvm.isolation import attempt
from imapksvm.store.database import Database
from imapksvm.store.fits import Fits, model_folder
from imapksvm.store.labels import Labels, Taught
from imapksvm.terms import HOUR

log = logging.getLogger(__name__)

# Past this many new labels, a batch fit is quicker than learning them one by one.
_MAX_CATCH_UP = 500
# After a failed fit.
_PAUSE = HOUR


class Models:
    """For short-lived processes, which fit in place."""

    def __init__(self, db: Database, name: str) -> None:
        self.labels = Labels(db, name)
        self._db, self._fits = db, Fits(db, name)
        self._folder = model_folder(db.folder, name)
        self._classifier: Classifier | None = None
        self._file: str | None = None
        self._applied = 0

    def current(self) -> Classifier:
        """With every label applied, even while fits fail."""
        if self._load() is None or (self._is_far_behind() and not self._is_pausing(_PAUSE)):
            self._fit_now()
        classifier = self._load()
        if classifier is None:
            cause = self.fault() or f"Cannot rebuild the model in {self._folder}."
            raise TemporaryError(cause, "Nothing is filtered until a fit succeeds.")
        self._catch_up(classifier)
        return classifier

    def fault(self) -> str | None:
        return health.fit_fault(self._db, self.labels.model)

    def maintain(self) -> None:
        """Starts a batch fit if one is due."""
        if self._is_due(self.current()) and not self._is_pausing(_PAUSE):
            self._fit_soon()

    def save(self, *, refit: bool = False) -> None:
        """A batch fit, if it is asked for or still due when its turn comes."""
        with health.fit_lock(self._db.folder, self.labels.model):
            classifier = None if refit or self._is_stale() else self._load()
            if classifier and not self._is_far_behind() and self._fits.attempt().begun_at is None:
                self._catch_up(classifier)
                if not classifier.wants_refit:
                    return
            self._fits.begin(time.time())
            try:
                while not self._fit():
                    pass
            except KeyboardInterrupt:
                self._fits.call_off()
                raise
            except Exception as error:
                raise self._failed(error) from None

    def _fit_now(self) -> None:
        try:
            self.save()
        except ImapksvmError:
            if self._load() is None:
                raise

    def _fit_soon(self) -> None:
        self._fit_now()

    def _fit(self) -> bool:
        """False if labels were erased meanwhile."""
        erasures, last = self._fits.attempt().erasures, self.labels.last_seq()
        classifier = fit_to(self.labels, labelled(self.labels, last))
        path = self._folder / f"{last}-{os.urandom(4).hex()}.model"
        try:
            classifier.save(path)
            path.chmod(0o600)
        except OSError as error:
            path.unlink(missing_ok=True)
            cause = f"Cannot write the model to {self._folder}: {error.strerror or error}."
            raise TemporaryError(cause, "The disk may be full. Your labels are kept.") from None
        if not self._fits.publish(path.name, last, erasures):
            path.unlink()
            return False
        self._classifier, self._file, self._applied = classifier, path.name, last
        for old in set(self._folder.glob("*.model")) - {path}:
            with suppress(OSError):  # Windows keeps a file that a reader has mapped.
                old.unlink()
        return True

    def _failed(self, error: Exception) -> ImapksvmError:
        """Records why. The text of an unexpected exception may quote mail, so it is left out."""
        if not isinstance(error, ImapksvmError):
            cause = f"The last fit of the model failed ({type(error).__name__})."
            # Without address space, a library cannot be mapped, and a worker dies.
            is_memory = isinstance(error, MemoryError) or "failed to map" in str(error)
            is_killed = type(error).__name__ == "BrokenProcessPool"
            cause = health.OUT_OF_MEMORY if is_memory else health.KILLED if is_killed else cause
            error = TemporaryError(cause, health.REMEDY)
        with suppress(ImapksvmError):
            self._fits.fail(error.cause, time.time())
        return error

    def _load(self) -> Classifier | None:
        while (snapshot := self._fits.snapshot()) and snapshot.file != self._file:
            self._file, self._classifier, self._applied = snapshot.file, None, snapshot.last_label
            try:
                self._classifier = Classifier.load(self._folder / snapshot.file)
            except (DamagedModelError, FileNotFoundError):
                if self._fits.snapshot() == snapshot:  # Otherwise a newer one replaced it.
                    log.warning("The model file is damaged or outdated; rebuilding it from labels.")
        if snapshot is None:  # It may have been withdrawn with an account's mail.
            self._classifier = self._file = None
        return self._classifier

    def _is_due(self, classifier: Classifier) -> bool:
        return self._is_stale() or classifier.wants_refit or self.fault() is not None

    def _is_stale(self) -> bool:
        snapshot = self._fits.snapshot()
        return snapshot is not None and snapshot.is_stale

    def _is_far_behind(self) -> bool:
        return self.labels.count_after(self._applied) > _MAX_CATCH_UP

    def _is_pausing(self, seconds: float) -> bool:
        begun_at = self._fits.attempt().begun_at
        return begun_at is not None and abs(time.time() - begun_at) < seconds and bool(self.fault())

    def _catch_up(self, classifier: Classifier) -> None:
        last = max(self._applied, self.labels.last_seq())
        for taught in self.labels.between(self._applied, last):
            attempt(partial(_apply, classifier), taught)  # The next fit reports what fails here.
        self._applied = last


def _apply(classifier: Classifier, taught: Taught) -> None:
    if taught.label:
        is_spam = taught.label == "spam"
        classifier.learn(Example(taught.identity, taught.raw, is_spam, taught.is_correction))
    else:
        classifier.forget(taught.identity, taught.raw)


def labelled(labels: Labels, until: int) -> list[Label]:
    return list(map(Label._make, labels.listed(until)))


def fit_to(labels: Labels, chosen: list[Label]) -> Classifier:
    return Classifier.fit_stored(chosen, lambda key: labels.sample(key) or b"")
