import sys

import pytest
from keyring.backend import KeyringBackend
from keyring.backends import Windows

from imapksvm.config import Account
from imapksvm.credentials import vault
from imapksvm.credentials.source import obtain
from imapksvm.demo.synthetic import spam
from imapksvm.errors import ImapksvmError, TemporaryError
from tests.support.app import wait_for
from tests.support.bus import SecretService

ACCOUNT = Account(name="home", host="127.0.0.1", user="me@example.org")


def test_a_secret_is_stored_replaced_and_erased(keyring):
    vault.write(ACCOUNT, "first")
    vault.write(ACCOUNT, " pässwörd 密码 ")
    assert obtain(ACCOUNT).secret == " pässwörd 密码 "
    assert keyring.secrets() == [" pässwörd 密码 "]
    vault.erase(ACCOUNT)
    assert keyring.secrets() == []


def test_a_secret_is_not_offered_to_another_host(keyring):
    vault.write(ACCOUNT, "secret")
    with pytest.raises(ImapksvmError, match="No password is stored") as caught:
        obtain(Account(name="home", host="localhost", user=ACCOUNT.user))
    assert not isinstance(caught.value, TemporaryError)


def test_a_keyring_that_starts_late_is_found(bus):
    with pytest.raises(TemporaryError, match="password_command"):
        obtain(ACCOUNT)
    late = SecretService(bus)
    late.start()
    try:
        vault.write(ACCOUNT, "secret")
        assert obtain(ACCOUNT).secret == "secret"
    finally:
        late.stop()


def test_a_dismissed_prompt_does_not_return(keyring, monkeypatch):
    from secretstorage import Collection

    vault.write(ACCOUNT, "secret")
    keyring.lock()
    prompts = []
    monkeypatch.setattr(Collection, "unlock", lambda _: prompts.append("dismissed"))
    for _ in range(3):
        with pytest.raises(TemporaryError, match="locked"):
            obtain(ACCOUNT)
    assert prompts == ["dismissed"]
    keyring.unlock()
    assert obtain(ACCOUNT).secret == "secret"


def test_the_watcher_waits_for_a_locked_keyring(keyring, trained, user):
    trained.add_account(user, password_command=None)
    vault.write(trained.config.accounts["home"], user.password)
    keyring.lock()
    user.deliver(spam(1000))
    with trained.start("watch"):
        wait_for(lambda: "keyring is locked" in trained.output)
        keyring.unlock()
        wait_for(lambda: user.where(spam(1000)) == ["Junk"])


class PlainText(KeyringBackend):
    priority = 0.5  # As keyrings.alt ranks its plain file.

    def get_password(self, service, username):
        return None

    def set_password(self, service, username, password):
        pytest.fail("A secret was stored in plain text.")


def test_a_plain_text_backend_is_refused_even_when_configured(monkeypatch):
    monkeypatch.setitem(sys.modules, "plain", sys.modules[__name__])
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "plain.PlainText")
    with pytest.raises(vault.NoKeyringError):
        vault.write(ACCOUNT, "secret")


class CredentialManager(Windows.WinVaultKeyring):
    """keyring's own Windows backend, over a dict with the size limit of CredWrite."""

    priority = 5
    viable = False  # Only for tests that ask for it.

    def __init__(self):
        self.entries, self.writes_left = {}, 1000

    def _read_credential(self, target):
        entry = self.entries.get(target)
        return entry and Windows.DecodingCredential(entry)

    def _set_password(self, target, username, password):
        blob, self.writes_left = password.encode("utf-16-le"), self.writes_left - 1
        if len(blob) > 2560 or self.writes_left < 0:
            raise OSError(1783, "CredWrite failed")
        self.entries[target] = {"UserName": username, "CredentialBlob": blob}

    def _delete_password(self, target):
        del self.entries[target]


@pytest.fixture
def windows(monkeypatch):
    manager = CredentialManager()
    monkeypatch.setattr("keyring.core.load_env", lambda: manager)
    return manager


def test_long_tokens_fit_on_windows_and_leave_nothing_behind(windows):
    for secret in ("a" * 5000, "😀" * 1300, "short", "b" * 641):
        vault.write(ACCOUNT, secret)
        assert vault.read(ACCOUNT) == secret
    vault.erase(ACCOUNT)
    assert windows.entries == {}


@pytest.mark.parametrize("writes", range(8))
def test_an_interrupted_write_on_windows_keeps_the_old_token(windows, writes):
    vault.write(ACCOUNT, "old" * 600)
    windows.writes_left = writes
    with pytest.raises(TemporaryError):
        vault.write(ACCOUNT, "new" * 600)
    assert vault.read(ACCOUNT) == "old" * 600
