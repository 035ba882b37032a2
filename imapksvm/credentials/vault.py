"""The system's keyring. A backend that would keep a secret in plain text is never used."""

import re
import secrets
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from keyring import core
from keyring.backend import KeyringBackend, get_all_keyring
from keyring.backends import SecretService, Windows, chainer
from keyring.errors import KeyringLocked, PasswordDeleteError

from imapksvm.config import Account
from imapksvm.errors import TemporaryError

SERVICE = "imapksvm"
# Windows holds 2,560 bytes of UTF-16 in an entry, and a character can take four of them.
_WINDOWS_CHARACTERS = 640
_PARTS = re.compile(r"imapksvm-parts (\w+) (\d+)")

# Accounts take turns, so that a locked keyring shows one prompt.
_turn = threading.Lock()
_unlock_refused = threading.Event()


class NoKeyringError(TemporaryError):
    """Temporary, because at login the keyring can start after the watcher."""

    def __init__(self) -> None:
        super().__init__(
            "No system keyring is available, and imapksvm keeps no secret in plain text.",
            "Name a program that prints the secret: give `imapksvm setup` the option "
            "--password-command 'pass show mail', which sets password_command in the config.",
        )


def entry_name(account: Account) -> str:
    """It includes the host, so a secret never goes to another server than it was given for."""
    return f"{account.user} {account.host}" + (" oauth" if account.oauth else "")


def read(account: Account) -> str | None:
    name = entry_name(account)
    with _opened() as keyring:
        head = keyring.get_password(SERVICE, name)
        parts = [keyring.get_password(SERVICE, part) for part in _part_names(name, head)]
    if not parts:
        return head
    return None if None in parts else "".join(map(str, parts))


def write(account: Account, secret: str) -> None:
    """New parts get new names, so an interrupted write leaves the old secret whole."""
    name = entry_name(account)
    with _opened() as keyring:
        old_parts = _part_names(name, keyring.get_password(SERVICE, name))
        head = secret
        if _is_too_long(secret, keyring):
            starts = range(0, len(secret), _WINDOWS_CHARACTERS)
            head = f"imapksvm-parts {secrets.token_hex(4)} {len(starts)}"
            for part, start in zip(_part_names(name, head), starts, strict=True):
                keyring.set_password(SERVICE, part, secret[start : start + _WINDOWS_CHARACTERS])
        keyring.set_password(SERVICE, name, head)
        _delete(keyring, old_parts)


def erase(account: Account) -> None:
    name = entry_name(account)
    with _opened() as keyring:
        _delete(keyring, [*_part_names(name, keyring.get_password(SERVICE, name)), name])


def _is_too_long(secret: str, keyring: KeyringBackend) -> bool:
    return isinstance(keyring, Windows.WinVaultKeyring) and len(secret) > _WINDOWS_CHARACTERS


def _part_names(name: str, head: str | None) -> list[str]:
    found = _PARTS.fullmatch(head or "")
    return [f"{name} {found[1]} {index}" for index in range(int(found[2]))] if found else []


def _delete(keyring: KeyringBackend, names: list[str]) -> None:
    for name in names:
        with suppress(PasswordDeleteError):
            keyring.delete_password(SERVICE, name)


@contextmanager
def _opened() -> Iterator[KeyringBackend]:
    with _turn:
        keyring = _choose_backend()
        try:
            if _unlock_refused.is_set() and _is_known_to_be_locked(keyring):
                raise KeyringLocked
            yield keyring
        except KeyringLocked:
            _unlock_refused.set()
            remedy = "Unlock it. A running watcher waits for that."
            raise TemporaryError("The system keyring is locked.", remedy) from None
        except Exception as error:  # Backends let D-Bus and Windows errors through unwrapped.
            cause = f"The system keyring failed: {error}"
            raise TemporaryError(cause, "Unlock or repair it, or set password_command.") from None
        _unlock_refused.clear()


def _choose_backend() -> KeyringBackend:
    """`keyring.get_keyring` would remember for good that there was none at the first try."""
    try:
        configured = core.load_env() or core.load_config()
        candidates = [configured] if configured else _available_backends()
        # A chainer passes a secret on to any backend, whatever its rank.
        single = (b for b in candidates if not isinstance(b, chainer.ChainerBackend))
        return max(filter(core.recommended, single), key=lambda backend: backend.priority)
    except (RuntimeError, ImportError, AttributeError, ValueError):
        raise NoKeyringError from None


def _available_backends() -> list[KeyringBackend]:
    kinds = {type(backend) for backend in get_all_keyring()} | {SecretService.Keyring}
    return [kind() for kind in kinds if kind.viable]


def _is_known_to_be_locked(keyring: KeyringBackend) -> bool:
    """Looks without a prompt: one that was dismissed must not return at every retry."""
    if not isinstance(keyring, SecretService.Keyring):
        return False
    import secretstorage

    with closing(secretstorage.dbus_init()) as bus:
        return secretstorage.get_default_collection(bus).is_locked()
