"""The config file: its keys, their defaults and their checks."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import platformdirs
from msgspec import Meta, Struct

from imapksvm.errors import UsageError
from imapksvm.files import absolute

MAX_CONFIG_BYTES = 1 << 20
MODEL_WITHOUT_ACCOUNT = "default"

Text = Annotated[str, Meta(min_length=1)]
Command = Annotated[tuple[str, ...], Meta(min_length=1)]
_Table = TypeVar("_Table", bound=Struct)
# Names of accounts and models become file names.
_NAME = re.compile(r"\w[\w.@+ -]{0,79}")
_ADDRESS_OR_DOMAIN = re.compile(r"(?:[^\s@<>,;]*@)?[\w-]+(?:\.[\w-]+)*")


class OAuth(Struct, frozen=True, forbid_unknown_fields=True):
    provider: Literal["google", "microsoft", "custom"]
    client_id: Text | None = None
    tenant: Text = "common"
    authorize_url: Text | None = None
    token_url: Text | None = None
    device_url: Text | None = None
    scope: Text | None = None


class Account(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: str
    host: Text
    user: Text
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    security: Literal["tls", "starttls"] = "tls"
    ca_file: Text | None = None
    password_command: Command | None = None
    oauth: OAuth | None = None
    junk_folder: Text | None = None
    action: Literal["move", "tag"] = "move"
    unsure_folder: Text | None = None
    watch_folders: Annotated[tuple[Text, ...], Meta(min_length=1)] = ("INBOX",)
    model: Text | None = None
    authserv_id: Text | None = None
    first_run_megabytes: Annotated[int, Meta(ge=1)] = 200
    poll_seconds: Annotated[float, Meta(ge=1, le=60)] = 60
    rescue: bool = False
    digest: Literal["off", "daily", "weekly"] = "off"
    notify_command: Command | None = None

    @property
    def server_port(self) -> int:
        return self.port or (993 if self.security == "tls" else 143)

    @property
    def model_name(self) -> str:
        return self.model or self.name

    @property
    def login(self) -> str:
        """Which mailbox it is, whatever its name."""
        return f"{self.user} {self.host}".lower()


class Config(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    state_dir: Text | None = None
    lost_ham_cost: Annotated[float, Meta(ge=1, le=1e6)] | None = None
    retention_days: Annotated[int, Meta(ge=30)] = 730
    notify_command: Command | None = None
    allow: tuple[str, ...] = ()
    block: tuple[str, ...] = ()
    accounts: dict[str, Account] = {}

    @property
    def state_path(self) -> Path:
        return Path(self.state_dir or platformdirs.user_data_dir("imapksvm", appauthor=False))

    def for_account(self, account: Account) -> "Config":
        """With the account's own `notify_command`, if it has one."""
        command = account.notify_command or self.notify_command
        return msgspec.structs.replace(self, notify_command=command)

    def select_accounts(self, name: str | None = None) -> list[Account]:
        """The named account, or all of them. There is always at least one."""
        if not self.accounts:
            raise UsageError("No account is set up.", "Run `imapksvm setup you@example.org`.")
        if name is None:
            return list(self.accounts.values())
        if name not in self.accounts:
            raise UsageError(f"No account is named {name!r}.", self._choices())
        return [self.accounts[name]]

    def select_model(self, account_name: str | None = None) -> str:
        """The model that a command on files uses."""
        if not self.accounts and account_name is None:
            return MODEL_WITHOUT_ACCOUNT
        models = {account.model_name for account in self.select_accounts(account_name)}
        if len(models) > 1:
            raise UsageError("There are several accounts.", self._choices())
        return models.pop()

    def _choices(self) -> str:
        return f"Pass --account with one of: {', '.join(self.accounts)}."


def default_path() -> Path:
    return platformdirs.user_config_path("imapksvm", appauthor=False) / "config.toml"


def locate(given: str | None) -> Path:
    """The config's path: --config, then IMAPKSVM_CONFIG, then the platform's folder."""
    named = given or os.environ.get("IMAPKSVM_CONFIG")
    return absolute(named) if named else default_path()


def load(path: Path) -> Config:
    """Only the default file may be missing: a mistyped path must not select another state."""
    if path == default_path() and not path.exists():
        return Config()
    return parse(read_text(path), path)


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise UsageError(f"{path} is over 1 MiB, which is too large for a config.")
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        remedy = "Check the path, or create it with `imapksvm setup you@example.org`."
        raise UsageError(f"There is no config at {path}.", remedy) from None
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text.", "Save it again as UTF-8.") from None


def parse(text: str, path: Path) -> Config:
    """Relative paths in `text` start from the folder of `path`."""
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        remedy = "Text needs straight quotes, and a Windows path single ones: 'C:\\mail'."
        if "\N{NO-BREAK SPACE}" in text:
            remedy = "It has no-break spaces, as text from a web page does: type them again."
        raise UsageError(f"{path} is not valid TOML: {error}.", remedy) from None
    tables = table.pop("accounts", {})
    if not isinstance(tables, dict) or not all(isinstance(t, dict) for t in tables.values()):
        raise UsageError(f"{path}: each account needs a heading such as [accounts.home].")
    config = _convert(table, Config, str(path))
    for entry in config.allow + config.block:
        if not is_list_entry(entry):
            remedy = 'Write entries like "ann@example.org" or "example.org".'
            raise UsageError(f"{path}: {entry!r} is not an address or a domain.", remedy)
    return msgspec.structs.replace(
        config,
        state_dir=_anchored(config.state_dir, path),
        accounts={name: _account(name, keys, path) for name, keys in tables.items()},
    )


def is_list_entry(text: str) -> bool:
    return _ADDRESS_OR_DOMAIN.fullmatch(text) is not None


def _account(name: str, keys: dict[str, Any], path: Path) -> Account:
    where = f"{path}, [accounts.{name}]"
    if "password" in keys:
        remedy = "Remove it, then run `imapksvm setup` or set password_command."
        raise UsageError(f"{where}: a password does not belong in the config.", remedy)
    account = _convert({**keys, "name": name}, Account, where)
    for label in (name, account.model_name):
        if not _NAME.fullmatch(label):
            raise UsageError(f"{where}: {label!r} cannot be a name.", "Use letters and digits.")
    if re.search(r"[\s/@]|^[^:]*:\d+$", account.host):
        remedy = 'Write only the name, like "imap.example.org"; the port has its own key.'
        raise UsageError(f"{where}: {account.host!r} is not a host name.", remedy)
    return msgspec.structs.replace(account, ca_file=_anchored(account.ca_file, path))


def _convert(table: dict[str, Any], kind: type[_Table], where: str) -> _Table:
    for key in table:
        if key not in kind.__struct_fields__:
            raise UsageError(f"{where}: unknown key {key!r}.", _hint_for(key, kind))
    stripped = {key: _stripped(value) for key, value in table.items()}
    try:
        return msgspec.convert(stripped, kind, strict=False)
    except msgspec.ValidationError as error:
        detail = str(error).replace("`$.", "`").replace("Object missing", "Missing")
        raise UsageError(f"{where}: {detail}.", "See config.example.toml.") from None


def _stripped(value: object) -> object:
    return value.strip() if isinstance(value, str) else value


def _hint_for(key: str, kind: type[Struct]) -> str:
    import difflib

    if key in Config.__struct_fields__:
        return "It goes above the first [accounts.NAME] heading."
    if key in Account.__struct_fields__:
        return "It goes under an [accounts.NAME] heading."
    close = difflib.get_close_matches(key.lower(), kind.__struct_fields__, n=1)
    return f"Did you mean {close[0]!r}?" if close else "See config.example.toml."


def _anchored(value: str | None, config_path: Path) -> str | None:
    return value and str(absolute(value, config_path.parent))
