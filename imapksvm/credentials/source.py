"""Finds the secret with which an account signs in."""

import subprocess

from imapksvm.config import Account
from imapksvm.errors import ImapksvmError
from imapksvm.imap.values import Credential


def obtain(account: Account, *, renew: bool = False) -> Credential:
    """`renew` asks for a new access token although the stored one has not expired."""
    if account.password_command:
        result = subprocess.run(account.password_command, capture_output=True, check=True)
        return Credential("password", result.stdout.decode().splitlines()[0])
    import keyring

    password = keyring.get_password("imapksvm", f"{account.user} {account.host}")
    if password is None:
        raise ImapksvmError(f"No password is stored for {account.user}.")
    return Credential("password", password)
