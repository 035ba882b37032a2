"""`imapksvm report`"""

import argparse
from datetime import date

from imapksvm.cli.common import (
    add_account_option,
    add_json_option,
    load_config,
    positive,
    print_json,
)
from imapksvm.files import absolute, replace_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        default="imapksvm-report.html",
        help="where to write the page (default: %(default)s)",
    )
    parser.add_argument("--days", type=_days, default=30, help="how far back (default: 30)")
    add_json_option(parser)
    add_account_option(parser)


def _days(text: str) -> int:
    if positive(text) > 3650:
        raise argparse.ArgumentTypeError("a report covers at most 3650 days")
    return int(text)


def run(args: argparse.Namespace) -> int:
    from imapksvm.report.page import render
    from imapksvm.report.summary import gather

    config = load_config(args)
    summary = gather(config, config.select_accounts(args.account), date.today(), args.days)
    if args.json:
        print_json(summary.as_json())
    else:
        path = absolute(args.output)
        replace_file(path, render(summary).encode())
        print(path)
    return 0
