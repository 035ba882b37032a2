"""`python -m imapksvm.service.probe` fails unless every account's secret can be read."""

from imapksvm import config
from imapksvm.credentials.source import obtain
from imapksvm.errors import ImapksvmError

if __name__ == "__main__":
    try:
        for account in config.load(config.locate(None)).accounts.values():
            obtain(account)
    except ImapksvmError as error:
        raise SystemExit(error.cause) from None
