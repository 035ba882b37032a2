"""The label log is the record, and a snapshot only a cache."""

import psutil
import pytest

from imapksvm.classifier import models as module
from imapksvm.classifier.background import BackgroundModels, Fitter
from imapksvm.classifier.classifier import Classifier
from imapksvm.classifier.models import Models
from imapksvm.demo.synthetic import spam
from imapksvm.store.database import Database
from imapksvm.store.erasure import erase_account
from imapksvm.store.fits import Fits
from imapksvm.sync.teaching import prepare, teach
from tests.support.user import HISTORY


@pytest.fixture
def db(trained):
    with Database(trained.state) as opened:
        yield opened


def test_a_lesson_takes_effect_without_a_snapshot(trained, user, db):
    files = list(trained.state.rglob("*.model"))
    user.deliver(spam(1000), folder="Junk")
    trained.cycle()
    assert Models(db, "home").current().spam_count == HISTORY + 1
    assert list(trained.state.rglob("*.model")) == files


def test_when_the_child_is_killed_lessons_hold_and_status_names_memory(trained, db, monkeypatch):
    monkeypatch.setattr(module, "_MAX_CATCH_UP", 5)
    fitter = Fitter(trained.state, "home")
    models, others = BackgroundModels(db, "home", fitter), set(psutil.Process().children())
    fitter.start()
    (child,) = set(psutil.Process().children()) - others
    child.kill()
    teach(db, models.labels, [prepare(spam(n)) for n in range(100, 140)], "spam", "learn")
    assert models.current().spam_count == HISTORY + 40
    BackgroundModels(db, "home", fitter).maintain()  # As after a reconnect.
    assert set(psutil.Process().children()) <= others
    assert "memory" in trained.run("status", code=1).out
    trained.run("retrain")
    trained.run("status")


def test_a_fit_in_place_that_runs_out_of_memory_stops_no_filtering(trained, user, db, monkeypatch):
    def fit(*_):
        raise MemoryError

    monkeypatch.setattr(Classifier, "fit_stored", fit)
    Fits(db, "home").outdate()
    user.deliver(spam(1000))
    trained.cycle()
    assert user.where(spam(1000)) == ["Junk"]
    assert "ran out of memory" in trained.run("doctor", code=1).out


def test_a_fit_whose_process_died_is_noticed(trained, db):
    Fits(db, "home").begin(0)
    assert "was killed" in trained.run("status", code=1).out
    trained.cycle()
    trained.run("status")


def test_labels_that_are_erased_during_a_fit_do_not_come_back(db, monkeypatch):
    save, erased = Classifier.save, []

    def erase_meanwhile(classifier, path):
        if not erased:
            erased.append(erase_account(db, "home", "home", is_model_shared=True))
        save(classifier, path)

    running = Models(db, "home")
    assert running.current().ham_count == HISTORY
    monkeypatch.setattr(Classifier, "save", erase_meanwhile)
    Models(db, "home").save(refit=True)
    assert running.current().ham_count == 0


def test_a_loaded_model_lets_go_of_an_erased_account(db):
    running = Models(db, "home")
    assert running.current().ham_count == HISTORY
    erase_account(db, "home", "home", is_model_shared=True)
    assert running.current().ham_count == 0
