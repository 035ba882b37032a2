"""Delivers generated mail to a running watcher while killing it and cutting its connection.

python -m benchmarks.soak

Every round has one fault at a random command. In the first half, faults may be kills. In the second
half they are disconnects, so that one process lives long enough to show whether its memory grows.
The server offers MOVE in some rounds and not in others.
"""

import argparse
import random
from collections import Counter
from contextlib import ExitStack

import psutil

from benchmarks.stage import stage
from imapksvm.demo.synthetic import ham, spam
from imapksvm.mail.identity import identity
from tests.support.app import App, wait_for
from tests.support.proxy import Fault, Proxy
from tests.support.user import HISTORY, SEEN, User

PER_ROUND = 100


class Soak:
    def __init__(self, app: App, user: User, proxy: Proxy, stack: ExitStack) -> None:
        self.app, self.user, self.proxy, self.stack = app, user, proxy, stack
        self.random = random.Random(1)
        self.delivered: list[bytes] = []
        self.faults = Counter[str]()
        self.watcher = self.start()

    def start(self):
        return self.stack.enter_context(self.app.start("watch", "--service"))

    def round(self, *, may_kill: bool) -> None:
        kills = may_kill and self.random.random() < 0.8
        fault = Fault(
            "^(UID|SELECT)", self.random.choice(["drop", "lose"]), self.random.randrange(9)
        )
        if kills:
            fault.then = self.watcher.kill
        self.proxy.quirks.hidden = self.random.choice([(), ("MOVE",)])
        self.proxy.fault = fault
        numbers = range(1000 + len(self.delivered), 1000 + len(self.delivered) + PER_ROUND)
        batch = [self.random.choice([ham, ham, spam])(number) for number in numbers]
        self.delivered += batch
        self.user.deliver(*batch)
        wait_for(lambda: fault.struck, 120)
        if kills:
            self.watcher.wait()
            self.watcher = self.start()
        self.faults["kills" if kills else "disconnects"] += 1
        wait_for(self.has_caught_up, 120)

    def has_caught_up(self) -> bool:
        [(decided,)] = self.app.query("SELECT count(*) FROM decisions WHERE outcome != 'pending'")
        return decided == len(self.delivered) and self.proxy.commands[-1] == "IDLE"

    def megabytes(self) -> float:
        return psutil.Process(self.watcher.pid).memory_info().rss / 1e6

    def harm(self) -> dict[str, int]:
        inbox, junk = (self.user.mail(folder)[HISTORY:] for folder in ("INBOX", "Junk"))
        sent, held = Counter(self.delivered), Counter(stored.raw for stored in inbox + junk)
        verdicts = dict(self.app.query("SELECT identity, verdict FROM decisions"))
        return {
            "lost": (sent - held).total(),
            "duplicated": (held - sent).total(),
            "marked read": sum(SEEN in stored.flags for stored in inbox + junk),
            "left unfiltered": sum(verdicts.get(identity(s.raw), "spam") == "spam" for s in inbox),
            "wrongly moved": sum(verdicts.get(identity(s.raw)) != "spam" for s in junk),
            "false labels": len(self.app.query("SELECT * FROM labels")) - 2 * HISTORY,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200, help=f"of {PER_ROUND} deliveries each")
    rounds = parser.parse_args().rounds
    with stage() as (scratch, server), ExitStack() as stack:
        user = server.new_user()
        user.fill_history()
        proxy = stack.enter_context(Proxy(user, scratch / "proxy"))
        app = App(scratch / "app").add_account(user, **proxy.account_keys)
        app.cycle()
        soak, memory = Soak(app, user, proxy, stack), []
        for number in range(rounds):
            soak.round(may_kill=number < rounds // 2)
            if number >= rounds // 2:
                memory.append(soak.megabytes())
        harm, moved = soak.harm(), len(user.mail("Junk")) - HISTORY
    print(f"{len(soak.delivered):,} deliveries, {moved:,} moved, {dict(soak.faults)}")
    print(", ".join(f"{name}: {number}" for name, number in harm.items()))
    samples = [memory[(len(memory) - 1) * quarter // 4] for quarter in range(5)]
    print("resident MB over the second half:", ", ".join(f"{size:.1f}" for size in samples))
    raise SystemExit(any(harm.values()))


if __name__ == "__main__":
    main()
