"""Times imapksvm and its peers in turn, and prints the table of docs/speed.md.

python -m benchmarks.speed CORPORA

CORPORA holds the unpacked spamassassin, modern-spam and today-dev corpora.
"""

import argparse
from contextlib import ExitStack
from pathlib import Path

from benchmarks import peers, speed_commands, speed_files, speed_memory, speed_watcher
from benchmarks.stage import Mail, read_mail, stage
from benchmarks.timing import cost
from benchmarks.today import Today
from tests.support.app import App
from tests.support.dovecot import Dovecot
from tests.support.proxy import Proxy

PARTS = ("files", "backlog", "link", "quiet", "first", "fit", "mbox", "size", "large")
_SEEN = 5000


def large_state(
    scratch: Path, server: Dovecot, mail: list[Mail], spamd: peers.Spamd | None
) -> None:
    """States of three sizes, each with a mailbox of mail that none has learned."""
    seen, unseen = mail[:_SEEN], mail[_SEEN:]
    apps = {}
    for labels, source in ((500, seen[::10]), (5000, seen), (50_000, seen)):
        user = server.new_user()
        app = App(scratch / f"labels{labels}").add_account(user)
        speed_commands.fill(app, source, labels)
        user.deliver(*(message.raw for message in unseen[: labels // 20]))
        cost(app.command("watch", "--once"))
        apps[labels] = app
    with Proxy(user, scratch / "large-proxy") as proxy:
        app.add_account(user, **proxy.account_keys)
        spam = [message.raw for message in seen if message.is_spam][-200:]
        speed_watcher.running(app, user, proxy, spam, spamd)
    app.add_account(user)
    speed_commands.commands(apps, [message.path for message in unseen[:-31:-1]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--without-spamd", action="store_true", help="skip the slowest peer")
    args = parser.parse_args()
    mail, modern = (read_mail(args.corpora / name) for name in ("spamassassin", "modern-spam"))
    today = [Mail(b"", False, path) for path in Today(args.corpora / "today-dev").paths]
    print("| Work | Measured | Processor time |\n|---|---|---|")
    with stage() as (scratch, server), ExitStack() as stack:
        spamd = (
            None
            if args.without_spamd
            else stack.enter_context(peers.spamd(scratch / "spamd", mail[0]))
        )
        parts = {
            "files": lambda: speed_files.run(scratch, mail, modern, today),
            "backlog": lambda: speed_watcher.backlog(scratch, server, mail, spamd),
            "link": lambda: speed_watcher.slow_link(scratch, server, mail),
            "quiet": lambda: speed_watcher.quiet_cycle(scratch, server),
            "first": lambda: speed_memory.first_run(scratch, server, mail, modern),
            "fit": lambda: speed_memory.large_fit(scratch, mail),
            "mbox": lambda: speed_memory.large_mbox(scratch, mail),
            "size": lambda: speed_memory.installed_size(scratch),
            "large": lambda: large_state(scratch, server, mail, spamd),
        }
        for name in args.only:
            parts[name]()


if __name__ == "__main__":
    main()
