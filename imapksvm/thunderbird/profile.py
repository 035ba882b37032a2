"""Finds Thunderbird's profiles, and the IMAP accounts in one."""

import configparser
import os
import sys
from pathlib import Path
from typing import Literal, NamedTuple

from imapksvm.errors import ImapksvmError
from imapksvm.thunderbird import prefs
from imapksvm.thunderbird.files import read_text
from imapksvm.thunderbird.prefs import Prefs, effective

Security = Literal["tls", "starttls", "none"]

_SECURITY: dict[object, Security] = {1: "starttls", 2: "starttls", 3: "tls"}
_OAUTH = 10
_IN_PROFILE = "[ProfD]"


class ProfileAccount(NamedTuple):
    host: str
    port: int
    user: str
    security: Security
    addresses: tuple[str, ...]
    uses_oauth: bool
    key: str  # Such as "account1". The add-on knows an account by nothing else.
    server: str  # What the names of its server's prefs start with.
    directory: Path | None  # None until Thunderbird has opened the account.
    filters_spam: bool  # Its adaptive filter is on.


def find_profiles() -> list[Path]:
    """Those that have been used, the default first."""
    listed = (profile for root in _roots() for profile in _listed_in(root))
    return [profile for profile in dict.fromkeys(listed) if (profile / "prefs.js").is_file()]


def read_prefs(profile: Path) -> Prefs:
    """As Thunderbird will see them: user.js overrides prefs.js at every start."""
    saved, forced = (prefs.parse(read_text(profile / name)) for name in ("prefs.js", "user.js"))
    return saved | forced


def imap_accounts(profile: Path) -> list[ProfileAccount]:
    values = read_prefs(profile)
    keys = _items(values, "mail.accountmanager.accounts")
    return [account for key in keys if (account := _account(profile, values, key))]


def _roots() -> list[Path]:
    home = Path.home()
    if sys.platform == "win32":
        return [Path(os.environ.get("APPDATA") or home / "AppData/Roaming") / "Thunderbird"]
    if sys.platform == "darwin":
        return [home / "Library/Thunderbird"]
    return [
        home / ".thunderbird",
        Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "thunderbird",
        home / "snap/thunderbird/common/.thunderbird",
        *sorted(home.glob(".var/app/org.mozilla.[Tt]hunderbird*/.thunderbird")),
    ]


def _listed_in(root: Path) -> list[Path]:
    """An [Install...] section names the profile in use; Default=1 is the older way to say so."""
    ini = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        ini.read_string(read_text(root / "profiles.ini").removeprefix("\ufeff"))
    except (configparser.Error, ImapksvmError):
        return []
    installs = [ini[name].get("Default") for name in ini if name.startswith("Install")]
    profiles = [ini[name] for name in ini if name.startswith("Profile")]
    profiles.sort(key=lambda section: section.get("Default") != "1")
    return [root / path for path in (*installs, *(p.get("Path") for p in profiles)) if path]


def _account(profile: Path, values: Prefs, key: str) -> ProfileAccount | None:
    server = f"mail.server.{values.get(f'mail.account.{key}.server')}."
    own = {name.removeprefix(server): v for name, v in values.items() if name.startswith(server)}
    host, user, port = str(own.get("hostname", "")), str(own.get("userName", "")), own.get("port")
    if own.get("type") != "imap" or not host or not user:
        return None
    security = _SECURITY.get(own.get("socketType"), "none")
    identities = _items(values, f"mail.account.{key}.identities")
    addresses = (values.get(f"mail.identity.{identity}.useremail") for identity in identities)
    return ProfileAccount(
        host=host,
        port=port if isinstance(port, int) and port > 0 else 993 if security == "tls" else 143,
        user=user,
        security=security,
        addresses=tuple(str(address) for address in addresses if address),
        uses_oauth=own.get("authMethod") == _OAUTH,
        key=key,
        server=server,
        directory=_directory(profile, own),
        filters_spam=effective(values, f"{server}spamLevel") != 0,
    )


def _directory(profile: Path, own: Prefs) -> Path | None:
    """The relative form wins, since the absolute one is stale in a profile that was moved."""
    relative = str(own.get("directory-rel", ""))
    if relative.startswith(_IN_PROFILE):
        return profile / relative.removeprefix(_IN_PROFILE)
    return Path(str(own["directory"])) if own.get("directory") else None


def _items(values: Prefs, name: str) -> list[str]:
    return str(values.get(name, "")).replace(",", " ").split()
