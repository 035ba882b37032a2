"""`imapksvm classify`"""

import argparse
import json
import logging
import sys

from msgspec.structs import asdict

from imapksvm.cli.common import add_account_option, add_json_option, add_paths, load_config
from imapksvm.errors import ImapksvmError
from imapksvm.mail.sources import NoMailError, Unreadable, find_mail
from imapksvm.text import printable

log = logging.getLogger(__name__)

_AS_BOGOFILTER = {"spam": 0, "ham": 1, "unsure": 2, None: 3}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    add_json_option(parser)
    parser.add_argument(
        "--exit-code",
        action="store_true",
        help="exit as bogofilter does: 0 spam, 1 ham, 2 unsure, 3 error",
    )
    add_account_option(parser)


def run(args: argparse.Namespace) -> int:
    if not args.exit_code:
        return 0 if _classify(args) else 1
    try:
        return _AS_BOGOFILTER[_classify(args)]
    except Exception as error:  # Python's own code for a crash would say "ham".
        is_expected = isinstance(error, ImapksvmError | OSError)
        log.error("imapksvm: %s", error if is_expected else type(error).__name__)
        return _AS_BOGOFILTER[None]


def _classify(args: argparse.Namespace) -> str | None:
    """The last verdict, or None if something could not be read."""
    from imapksvm.actions.judging import Judge

    config, items = load_config(args), find_mail(args.paths)
    judge = Judge(config.state_path, config.select_model(args.account), config.lost_ham_cost)
    if needs := judge.classifier.needs:
        log.warning("Nothing is called spam yet: the filter needs %s.", needs)
    verdict, has_failed = None, False
    for batch in judge.all(items):
        lines = []
        for result in batch:
            if isinstance(result, Unreadable):
                log.error("Cannot read %s: %s.", *result)
                has_failed = True
                continue
            verdict = result.verdict
            if args.json:
                lines.append(json.dumps(asdict(result)) + "\n")
            else:
                lines.append(f"{verdict}\t{result.score:.4f}\t{printable(result.source)}\n")
        sys.stdout.write("".join(lines))
    if not (verdict or has_failed):
        raise NoMailError
    return None if has_failed else verdict
