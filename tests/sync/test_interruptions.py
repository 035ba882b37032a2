"""Stops a run at every command in turn, and checks what the next runs make of it."""

import itertools
import multiprocessing
import shutil

import pytest

from imapksvm.cli.main import main
from imapksvm.demo.synthetic import ham, spam
from tests.support.proxy import Fault
from tests.support.user import DELETED, HISTORY, SEEN

pytest.importorskip("fcntl", reason="it needs a fork server")

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    ["imapksvm.cli.narrator", "imapksvm.daemon.supervisor", "numpy.random"]
)

every_fault = pytest.mark.parametrize(
    ("kind", "kills"), [("drop", False), ("lose", False), ("drop", True), ("lose", True)]
)


def interrupted(app, proxy, step, kind, kills):
    """Returns whether the run was long enough to be hit."""
    proxy.fault = fault = Fault("^(?!CAPABILITY|NAMESPACE|ID )", kind, skip=step)
    if kills:
        words = ["--config", str(app.config_path), "watch", "--once"]
        process = FORKS.Process(target=main, args=(words,))
        fault.then = lambda: (process.kill(), process.join())
        process.start()
        process.join()
    else:
        result = app.cycle(code=None)
        assert result.code == 1 or not fault.struck or fault.struck == ["LOGOUT"]
    proxy.fault = None
    return bool(fault.struck)


def settle(app, proxy):
    app.cycle()
    labels, proxy.commands[:] = app.query("SELECT * FROM labels"), proxy.forbidden()
    assert app.cycle().out == ""
    assert proxy.sent("STORE|MOVE|COPY|EXPUNGE") == []
    assert app.query("SELECT * FROM labels") == labels
    assert app.query("SELECT * FROM journal") == []


@every_fault
@pytest.mark.parametrize("provider", ["exchange", "icloud", "no-uidplus"], indirect=True)
def test_a_move(app, provider, kind, kills):
    user, proxy = provider.user, provider.proxy
    user.deliver(ham(999), flags=[DELETED])
    app.cycle()
    for step in itertools.count():
        message = spam(1000 + step)
        user.deliver(ham(1000 + step), message)
        if not interrupted(app, proxy, step, kind, kills):
            break
        settle(app, proxy)
    assert step > 10
    junk = user.mail(user.junk)
    assert [stored.raw for stored in junk[HISTORY:]] == [spam(1000 + n) for n in range(step + 1)]
    assert not any(SEEN in stored.flags for stored in junk)
    kept = [s.raw for s in user.mail()[HISTORY:] if DELETED not in s.flags]
    assert kept == [ham(1000 + n) for n in range(step + 1)]
    assert DELETED in user.find(ham(999)).flags
    assert len(app.query("SELECT * FROM labels")) == 2 * HISTORY


@every_fault
def test_a_correction(app, provider, kind, kills):
    user, proxy = provider.user, provider.proxy
    app.cycle()
    for step in itertools.count():
        user.drag(spam(step), user.junk, "INBOX")
        user.drag(ham(step), "INBOX", user.junk)
        was_hit = interrupted(app, proxy, step, kind, kills)
        settle(app, proxy)
        assert app.labels(spam(step)) == [("spam", False), ("ham", True)]
        assert app.labels(ham(step)) == [("ham", False), ("spam", True)]
        assert "ksvm_rescued" in user.find(spam(step)).flags
        if not was_hit:
            break
    assert step > 10


@pytest.mark.parametrize(("kind", "kills"), [("drop", False), ("lose", True)])
def test_a_first_run(app, provider, kind, kills):
    user, proxy = provider.user, provider.proxy
    user.deliver(spam(500))
    before = user.everything()
    for step in itertools.count():
        shutil.rmtree(app.state, ignore_errors=True)
        if not interrupted(app, proxy, step, kind, kills):
            break
        settle(app, proxy)
        counts = app.query("SELECT label, count(*) FROM labels GROUP BY 1 ORDER BY 1")
        assert counts == [("ham", HISTORY), ("spam", HISTORY)]
    assert step > 10
    assert user.everything() == before


def test_mail_that_arrives_during_an_interrupted_first_run_is_filtered(app, provider):
    provider.proxy.fault = Fault("BODY")
    app.cycle(code=1)
    provider.user.deliver(spam(1000))
    app.cycle()
    assert provider.user.where(spam(1000)) == [provider.user.junk]


@pytest.mark.parametrize("provider", ["dovecot", "exchange"], indirect=True)
def test_a_rescue_before_the_restart_holds(app, provider):
    user = provider.user
    app.cycle()
    user.deliver(spam(1000))
    provider.proxy.fault = Fault("UID MOVE", "lose")
    app.cycle(code=1)
    user.drag(spam(1000), user.junk, "INBOX")
    app.cycle()
    assert user.where(spam(1000)) == ["INBOX"]
    assert app.labels(spam(1000)) == [("ham", True)]


def test_mail_read_before_the_restart_stays_and_loses_its_mark(app, provider):
    user = provider.user
    app.cycle()
    user.deliver(spam(1000))
    provider.proxy.fault = Fault("UID MOVE")
    app.cycle(code=1)
    user.flag(spam(1000), SEEN)
    app.cycle()
    assert user.find(spam(1000)).flags == {SEEN}
