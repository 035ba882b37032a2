"""The watcher only tags, and a real Thunderbird moves.

The server is an awkward one: folders lie under INBOX, and Junk is known only by a French name.
"""

import pytest

from imapksvm.demo.synthetic import compose, ham, spam
from tests.support.app import wait_for
from tests.support.desk import Desk
from tests.support.dovecot import Dovecot
from tests.support.programs import require
from tests.support.user import SEEN

JUNK, SHOWN_JUNK = "INBOX.Courrier indésirable", "Courrier indésirable"
UNSURE = "INBOX.Unsure"


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    namespace = "prefix = INBOX.\nseparator = ."
    with Dovecot(require("dovecot"), folders={}, namespace=namespace) as server:
        user = server.new_user(name="first.last+tag@example.org")
        user.junk = JUNK
        user.client.create_folder(JUNK)
        desk = Desk(tmp_path_factory.mktemp("desk"), user, action="tag")
        desk.app.configure(block=["blocked.test"])
        desk.learn_history()
        desk.companion("install", "--file-unsure")
        with desk.thunderbird():
            yield desk
        user.close()


def blocked(number):
    """Spam whatever the model has learned meanwhile."""
    return compose(f"blocked {number}", "sales@blocked.test", f"Offer {number}", "Buy now.")


def filed(desk, raw, folder=JUNK):
    def has_moved():
        desk.tb.refresh("Inbox")
        desk.tb.runPeriodicRules()
        return desk.user.where(raw) == [folder]

    wait_for(has_moved)


def tagged_and_filed(desk, raw):
    desk.user.deliver(raw)
    desk.app.cycle()
    filed(desk, raw)
    desk.app.cycle()


def stays_in_inbox(desk, raw, number):
    """A later message shows that the rules have run."""
    later = blocked(number)
    desk.user.deliver(later)
    desk.tb.shown("Inbox", later)
    desk.user.flag(later, "ksvm_spam")
    filed(desk, later)
    return desk.user.where(raw) == ["INBOX"]


def test_spam_lands_in_junk_and_teaches_nothing(desk):
    tagged_and_filed(desk, spam(1000))
    assert desk.tb.shown(SHOWN_JUNK, spam(1000)) == {
        "isSpam": True,
        "tags": {"ksvm_spam": "#D7352B"},
    }
    assert desk.app.labels(spam(1000)) == []


def test_mail_that_arrives_tagged_is_filed_without_the_periodic_run(desk):
    desk.user.deliver(blocked(1), flags=["ksvm_spam", "Junk"])
    desk.user.deliver(ham(1001), flags=["ksvm_unsure"])
    desk.tb.refresh("Inbox")
    desk.wait_until_in(JUNK, blocked(1))
    desk.wait_until_in(UNSURE, ham(1001))
    assert "ksvm_filed" in desk.user.find(blocked(1), JUNK).flags


def test_a_drag_out_of_junk_holds_while_the_watcher_is_stopped(desk):
    raw = blocked(2)
    tagged_and_filed(desk, raw)
    desk.tb.drag(raw, SHOWN_JUNK, "Inbox")
    desk.wait_until_in("INBOX", raw)
    desk.tb.command("Inbox", raw, "cmd_markAsUnread")
    wait_for(lambda: SEEN not in desk.user.find(raw).flags)
    assert "ksvm_spam" in desk.user.find(raw).flags
    assert stays_in_inbox(desk, raw, 3)

    desk.app.cycle()
    assert desk.app.labels(raw) == [("ham", True)]
    wait_for(lambda: desk.tb.shown("Inbox", raw) == {"isSpam": False, "tags": {}})


def test_the_buttons_work_with_a_junk_folder_that_the_server_does_not_flag(desk):
    raw = ham(1002)
    desk.user.deliver(raw)
    desk.app.cycle()
    desk.tb.command("Inbox", raw, "cmd_markAsJunk")
    desk.wait_until_in(JUNK, raw)
    desk.tb.command(SHOWN_JUNK, raw, "cmd_markAsNotJunk")
    desk.wait_until_in("INBOX", raw)


@pytest.mark.parametrize(
    ("number", "flag"), [(10, SEEN), (11, "\\Flagged"), (12, "\\Answered"), (13, "ksvm_rescued")]
)
def test_mail_that_the_user_has_handled_is_not_filed(desk, number, flag):
    desk.user.deliver(blocked(number), flags=["ksvm_spam", flag])
    assert stays_in_inbox(desk, blocked(number), number + 10)


def test_not_spam_in_the_inbox_keeps_the_rule_off(desk):
    raw = blocked(4)
    desk.user.deliver(raw)
    desk.tb.command("Inbox", raw, "cmd_markAsNotJunk")
    wait_for(lambda: "NonJunk" in desk.user.find(raw).flags)
    desk.user.flag(raw, "ksvm_spam")
    assert stays_in_inbox(desk, raw, 5)
    assert SEEN not in desk.user.find(raw).flags


def test_thunderbirds_timer_moves_30_of_30_late_tags(desk):
    late = [blocked(number) for number in range(100, 130)]
    desk.user.deliver(*late)
    assert desk.tb.shown("Inbox", late[-1]) == {"isSpam": False, "tags": {}}
    desk.app.cycle()
    wait_for(lambda: set(late) <= {stored.raw for stored in desk.user.mail(JUNK)}, seconds=200)
    assert desk.tb.run("return server().getIntValue('periodicFilterRateMinutes')") == 1
    desk.app.cycle()
    assert [(desk.user.where(raw), desk.app.labels(raw)) for raw in late] == [([JUNK], [])] * 30
