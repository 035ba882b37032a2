"""Carries an account's state along when the config gives it another name or another model."""

from collections.abc import Collection
from typing import NamedTuple

from imapksvm.config import Account
from imapksvm.store.database import Database
from imapksvm.store.fits import Fits

_BY_ACCOUNT = ("notices", "folders", "messages", "decisions", "addresses", "labels", "events")


class Stored(NamedTuple):
    name: str
    login: str
    model: str
    has_started: bool


def outdated(db: Database, accounts: Collection[Account]) -> dict[Account, Stored]:
    """An account without state inherits that of the same login under a name that is gone."""
    rows = db.run("SELECT name, login, model, started_at IS NOT NULL FROM accounts")
    stored = {row[0]: Stored(*row) for row in rows}
    names = {account.name for account in accounts}
    orphans = {s.login: s for s in stored.values() if s.name not in names and s.has_started}
    found = {}
    for account in accounts:
        own = stored.get(account.name)
        if not (own and own.has_started):
            own = orphans.pop(account.login, own)
        if own and (own.name, own.model) != (account.name, account.model_name):
            found[account] = own
    return found


def carry_over(db: Database, accounts: Collection[Account]) -> set[str]:
    """Returns the models whose snapshots no longer hold."""
    changed = set[str]()
    with db.transaction():
        for account, stored in outdated(db, accounts).items():
            if stored.name != account.name:
                _rename(db, stored.name, account.name)
            if stored.model != account.model_name:
                _change_model(db, account, stored.model, {each.model_name for each in accounts})
                changed |= {stored.model, account.model_name}
        for model in changed:
            Fits(db, model).withdraw()
    return changed


def _rename(db: Database, old: str, new: str) -> None:
    db.run("DELETE FROM accounts WHERE name = ?", new)
    db.run("PRAGMA defer_foreign_keys = ON")
    db.run("UPDATE accounts SET name = ? WHERE name = ?", new, old)
    for table in _BY_ACCOUNT:
        db.run(f"UPDATE {table} SET account = ? WHERE account = ?", new, old)


def _change_model(db: Database, account: Account, old: str, in_use: set[str]) -> None:
    """The last account to leave a model takes along what files taught it."""
    new, name = account.model_name, account.name
    db.run("UPDATE accounts SET model = ? WHERE name = ?", new, name)
    is_last = old not in in_use
    for table in ("labels", "events"):
        db.run(
            f"UPDATE {table} SET model = ? WHERE model = ?"
            " AND (account = ? OR (? AND account IS NULL))",
            *(new, old, name, is_last),
        )
    is_told_of = "identity IN (SELECT identity FROM events WHERE model = ?)"
    db.run(
        "INSERT OR IGNORE INTO samples SELECT ?, identity, at, packed FROM samples"
        f" WHERE model = ? AND {is_told_of}",
        *(new, old, new),
    )
    db.run(f"DELETE FROM samples WHERE model = ? AND NOT {is_told_of}", old, old)
