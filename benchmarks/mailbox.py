"""Replays a corpus through Dovecot and the real watcher, with a user who corrects mistakes.

python -m benchmarks.mailbox CORPUS
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.stage import Mail, load_history, read_mail, stage, verdict
from imapksvm.batches import batched
from tests.support.app import App
from tests.support.user import SEEN, User

BATCH = 20


def uids_above(user: User, folder: str, floor: int) -> dict[int, bytes]:
    user.client.select_folder(folder)
    uids = [uid for uid in user.client.search(f"UID {floor}:*") if uid >= floor]
    return {
        uid: items[b"BODY[]"] for uid, items in user.client.fetch(uids, ["BODY.PEEK[]"]).items()
    }


def play(app: App, user: User, batch: list[Mail]) -> Counter[tuple[bool, bool]]:
    """Counts (is spam, was moved). The user drags each mistake unread."""
    spam = {mail.raw for mail in batch if mail.is_spam}
    floors = {name: user.client.select_folder(name)[b"UIDNEXT"] for name in ("INBOX", "Junk")}
    # Two minutes old, because a move within seconds of arrival counts as another filter's.
    user.deliver(*(mail.raw for mail in batch), age=120)
    app.cycle()
    found = {name: uids_above(user, name, floor) for name, floor in floors.items()}
    outcomes = Counter[tuple[bool, bool]]()
    for folder, other in (("INBOX", "Junk"), ("Junk", "INBOX")):
        outcomes.update((raw in spam, folder == "Junk") for raw in found[folder].values())
        wrong = [uid for uid, raw in found[folder].items() if (raw in spam) != (folder == "Junk")]
        if wrong:
            user.client.select_folder(folder)
            user.client.move(wrong, other)
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with an index")
    parser.add_argument("--history", type=int, default=3500)
    args = parser.parse_args()
    mail = read_mail(args.corpus)
    history, rest = mail[: args.history], mail[args.history :]
    with stage() as (scratch, server):
        user = server.new_user()
        load_history(user, history)
        app = App(scratch).add_account(user)
        app.cycle()
        outcomes = sum((play(app, user, batch) for batch in batched(rest, BATCH)), Counter())
        app.cycle()
        stored = [message for folder in user.everything().values() for message in folder]
    for name, is_spam, is_met in (
        ("spam", True, lambda s: s >= 0.85),
        ("ham", False, lambda s: s <= 0.005),
    ):
        moved, total = outcomes[is_spam, True], outcomes[is_spam, True] + outcomes[is_spam, False]
        share = moved / total
        print(f"{name} moved: {moved} of {total} ({share:.2%}): {verdict(is_met(share))}")
    sent, held = Counter(m.raw for m in mail), Counter(s.raw for s in stored)
    read = sum(SEEN in s.flags for s in stored) - sum(not m.is_spam for m in history)
    faults = {
        "lost or altered": (sent - held).total(),
        "duplicated": (held - sent).total(),
        "marked read": read,
    }
    print(", ".join(f"{name}: {number}" for name, number in faults.items()))
    raise SystemExit(any(faults.values()))


if __name__ == "__main__":
    main()
