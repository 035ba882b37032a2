"""Correspondents, regular senders, lists, and the guard against a surge."""

import pytest

from imapksvm.demo.synthetic import OWNER, compose, ham, spam
from imapksvm.store.messages import Messages
from imapksvm.terms import Reason
from tests.support.proxy import Proxy
from tests.support.trust import FAILS, FRIEND, PASSES, fate, pitch, write_to
from tests.support.user import DAY, HISTORY, SEEN


def test_a_correspondent_is_safe_until_forged_or_junked(trained, user):
    write_to(user, f"A Friend <{FRIEND.upper()}>", age=60)
    assert fate(trained, user, pitch(1000)) == "INBOX"
    assert "you know the sender" in trained.run("log").out
    assert fate(trained, user, pitch(1001, above=FAILS)) == "Junk"
    user.flag(pitch(1000), SEEN)
    user.drag(pitch(1000), "INBOX", "Junk")
    assert fate(trained, user, pitch(1002)) == "Junk"


def test_the_users_own_address_and_an_automatic_reply_earn_nothing(trained, user):
    write_to(user, OWNER)
    write_to(user, FRIEND, "Auto-Submitted: auto-replied")
    assert fate(trained, user, pitch(1000, OWNER)) == "Junk"
    assert fate(trained, user, pitch(1001)) == "Junk"


@pytest.mark.parametrize(
    ("proof", "age", "treatment", "expected"),
    [
        ({"above": PASSES}, 20 * DAY, "read", "INBOX"),
        ({"below": PASSES}, 20 * DAY, "read", "Junk"),
        ({"above": PASSES}, 5 * DAY, "read", "Junk"),
        ({"above": PASSES}, 20 * DAY, "deleted", "Junk"),
        ({"above": PASSES}, 20 * DAY, "ignored", "Junk"),
    ],
    ids=["regular", "vouches for itself", "too recent", "deleted", "ignored"],
)
def test_an_authenticated_sender_whose_mail_is_kept_is_safe(
    trained, user, proof, age, treatment, expected
):
    receipts = [compose(f"receipt {n}", FRIEND, "Receipt", "Thank you.", PASSES) for n in range(3)]
    user.deliver(*receipts, age=age, flags=[] if treatment == "ignored" else [SEEN])
    trained.cycle()
    if treatment == "deleted":
        user.drag(receipts[0], "INBOX", "Trash")
    assert fate(trained, user, pitch(1000, **proof)) == expected


def test_a_flood_from_a_regular_sender_costs_no_more_questions_than_one_message(
    trained, user, tmp_path, monkeypatch
):
    receipts = [compose(f"receipt {n}", FRIEND, "Receipt", "Thank you.", PASSES) for n in range(3)]
    user.deliver(*receipts, age=20 * DAY, flags=[SEEN])
    searches, search = [], Messages.labels_of_sender
    monkeypatch.setattr(Messages, "labels_of_sender", lambda *a: searches.append(a) or search(*a))
    with Proxy(user, tmp_path / "proxy") as proxy:
        trained.add_account(user, **proxy.account_keys).cycle()
        costs = []
        for numbers in ([1000], range(1001, 1020)):
            user.deliver(*(pitch(number, above=PASSES) for number in numbers))
            proxy.commands[:], searches[:] = [], []
            assert trained.cycle().out.count(Reason.REGULAR.text) == len(numbers)
            costs.append((len(proxy.sent("FETCH")), len(searches)))
    assert costs[0] == costs[1]


def test_the_lists_decide_and_the_closer_entry_wins(trained, user):
    trained.configure(allow=["Partner.example"], block=["pest@partner.example", "@office.example"])
    assert fate(trained, user, pitch(1000, "a@news.partner.example")) == "INBOX"
    assert fate(trained, user, pitch(1001, "a@notpartner.example")) == "Junk"
    assert fate(trained, user, pitch(1002, "pest@partner.example")) == "Junk"
    assert fate(trained, user, pitch(1003, f'"{FRIEND}" <a@else.test>')) == "Junk"
    assert fate(trained, user, ham(1000)) == "Junk"


def test_a_surge_holds_mail_that_resembles_known_ham_and_moves_the_rest(trained, user):
    user.deliver(compose("hello", FRIEND, "Hello", "How are you?"), flags=["\\Answered"])
    trained.cycle()
    familiar = [pitch(n) for n in range(1000, 1010)]
    user.deliver(*familiar, *map(spam, range(1010, 1050)))
    assert "Far more mail than usual" in trained.cycle().err
    assert [stored.raw for stored in user.mail()[HISTORY + 1 :]] == familiar
    assert all("ksvm_unsure" in stored.flags for stored in user.mail()[HISTORY + 1 :])
    assert "imapksvm review" in trained.run("status", code=1).out
