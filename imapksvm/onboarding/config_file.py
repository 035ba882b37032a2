"""Adds and removes accounts in the config's text, keeping its comments and layout."""

import tomllib
from collections.abc import Callable
from contextlib import suppress
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any, Self

import msgspec
import tomlkit

from imapksvm import config
from imapksvm.config import Account, Config, OAuth
from imapksvm.errors import UsageError
from imapksvm.files import replace_file


class ConfigFile:
    """Immutable: an edit gives a new one, which is checked like any config before it is saved."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self._text = path, text
        self.config: Config = config.parse(text, path)

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(path, config.read_text(path) if path.exists() else "")

    def save(self) -> None:
        replace_file(self.path, self._text.encode(), keeps_mode=True)

    def with_account(self, account: Account) -> Self:
        """Touches only the keys whose meaning changes."""
        before = self.config.accounts.get(account.name) or Account(name="", host="", user="")
        text = self._edited(lambda accounts: _update(accounts, account.name, before, account))
        return type(self)(self.path, text)

    def without_account(self, name: str) -> Self:
        text = self._edited(lambda accounts: accounts.pop(name))
        return type(self)(self.path, _with_closing_comments(self._text, text))

    def filled_from(self, other: dict[str, Any]) -> Self:
        """Adds the keys, list entries and accounts of a backup's config that this one lacks."""
        own, document = tomllib.loads(self._text), tomlkit.parse(self._text)
        theirs = config.parse(tomlkit.dumps(other), self.path)
        for key, value in other.items():
            if key in ("allow", "block"):
                listed = self.config.allow + self.config.block
                if missing := [entry for entry in value if entry not in listed]:
                    document[key] = [*own.get(key, ()), *missing]
            elif key not in (*own, "accounts"):
                document[key] = value
        text = tomlkit.dumps(document)
        filled = self if text == self._text else type(self)(self.path, text)
        logins = {account.login for account in self.config.accounts.values()}
        for name, account in theirs.accounts.items():
            namesake = self.config.accounts.get(name)
            if namesake and namesake.user.lower() != account.user.lower():
                cause = f"{name!r} is {namesake.user} here, but {account.user} in the backup."
                raise UsageError(cause, f"Rename it in {self.path}, and try again.")
            if not namesake and account.login not in logins:
                filled = filled.with_account(account)
        return filled

    def _edited(self, edit: Callable[[Any], object]) -> str:
        """Also makes the edit on plain data, because tomlkit can misplace top-level dotted keys."""
        document, expected = tomlkit.parse(self._text), tomllib.loads(self._text)
        edit(document.setdefault("accounts", tomlkit.table(is_super_table=True)))
        edit(expected.setdefault("accounts", {}))
        text = tomlkit.dumps(document)
        with suppress(tomllib.TOMLDecodeError):
            if {"accounts": {}} | tomllib.loads(text) == expected:
                return text
        remedy = "Give each account a heading of its own, such as [accounts.home]."
        raise UsageError(f"Cannot edit {self.path} without changing something else.", remedy)


def save_account(path: Path, account: Account) -> None:
    ConfigFile.read(path).with_account(account).save()


def _with_closing_comments(before: str, after: str) -> str:
    """tomlkit removes a table with the comments at its end, which introduce the next one."""
    old, new = before.split("\n"), after.split("\n")
    start = next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(new))
    removed = old[start : start + len(old) - len(new)]
    closing = takewhile(lambda line: line.strip()[:1] in ("", "#"), reversed(removed))
    return "\n".join(
        [*new[:start], *dropwhile(lambda line: not line, [*closing][::-1]), *new[start:]]
    )


def _update(parent: Any, key: str, before: msgspec.Struct, after: msgspec.Struct) -> None:
    table = parent.get(key, {})
    for field in msgspec.structs.fields(after):
        old, new = getattr(before, field.name), getattr(after, field.name)
        if field.name == "name" or new == old:
            continue
        if new == field.default:
            del table[field.name]
        elif isinstance(new, OAuth) and old:
            _update(table, field.name, old, new)
        else:
            table[field.name] = _as_toml(new)
    if key not in parent:
        parent[key] = table


def _as_toml(value: object) -> object:
    if not isinstance(value, OAuth):
        return list(value) if isinstance(value, tuple) else value
    fields = msgspec.structs.fields(value)
    return {f.name: getattr(value, f.name) for f in fields if getattr(value, f.name) != f.default}
