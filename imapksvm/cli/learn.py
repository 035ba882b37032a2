"""`imapksvm learn`"""

import argparse
import logging

from imapksvm.cli.common import add_account_option, add_paths, load_config
from imapksvm.cli.wording import describe_model
from imapksvm.mail.sources import NoMailError, find_mail
from imapksvm.mail.unwanted import Unwanted
from imapksvm.text import count, printable

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    lesson = parser.add_mutually_exclusive_group(required=True)
    lesson.add_argument("--spam", action="store_true", help="these messages are spam")
    lesson.add_argument("--ham", action="store_true", help="these messages are good mail")
    lesson.add_argument("--forget", action="store_true", help="unlearn and erase these messages")
    add_paths(parser)
    add_account_option(parser)


def run(args: argparse.Namespace) -> int:
    from imapksvm.actions.learning import junk_and_trash, learn_files

    unwanted = junk_and_trash() if args.ham else None
    config, items = load_config(args), find_mail(args.paths, unwanted)
    model = config.select_model(args.account)
    learned = learn_files(
        config.state_path, model, items, "spam" if args.spam else "ham" if args.ham else None
    )
    for problem in learned.unreadable:
        log.error("Skipped %s: %s.", *problem)
    if unwanted:
        _tell_left_out(unwanted)
    if not learned.read:
        raise NoMailError
    messages, rest = count(learned.new, "message"), learned.read - learned.new
    if args.forget:
        print(f"Forgot {messages}" + (f"; {rest:,} had not been learned." if rest else "."))
    else:
        kind = "spam" if args.spam else "ham"
        print(f"Learned {messages} as {kind}" + (f"; {rest:,} already known." if rest else "."))
    print(describe_model(learned.counts, learned.needs))
    return 1 if learned.unreadable else 0


def _tell_left_out(unwanted: Unwanted) -> None:
    labelled = [f"{count(n, 'message')} labelled {label}" for label, n in unwanted.labels.items()]
    for what in (*unwanted.folders, *labelled):
        print(printable(f"Left out {what}: Junk and Trash are not good mail."))
