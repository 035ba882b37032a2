"""`imapksvm remove`"""

import argparse

from imapksvm import config
from imapksvm.cli.keys import confirm, is_interactive
from imapksvm.errors import UsageError
from imapksvm.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("account", metavar="ACCOUNT", help="its name, as `status` shows it")
    parser.add_argument("--yes", action="store_true", help="do not ask")


def run(args: argparse.Namespace) -> int:
    from imapksvm.onboarding.config_file import ConfigFile
    from imapksvm.onboarding.removal import remove_account

    path = config.locate(args.config)
    accounts = {account.name: account for account in config.load(path).select_accounts()}
    if args.account not in accounts:
        remedy = f"The accounts are: {', '.join(accounts)}."
        raise UsageError(f"No account is named {args.account!r}.", remedy)
    account = accounts[args.account]
    question = f"Erase the settings, secret and learned mail of {account.name} ({account.user})?"
    if not (args.yes or is_interactive()):
        raise UsageError("This erases data, and there is no terminal to ask in.", "Pass --yes.")
    if not (args.yes or confirm(printable(question), default=False)):
        print("Nothing was removed.")
        return 1
    notes = remove_account(ConfigFile.read(path), account)
    for line in (f"Removed {account.name}. The mail on the server is untouched.", *notes):
        print(printable(line))
    return 0
