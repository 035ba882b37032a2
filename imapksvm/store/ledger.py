"""Everything that the store holds on one account."""

from typing import NamedTuple

from imapksvm.config import Account
from imapksvm.store.database import Database
from imapksvm.store.decisions import Decisions
from imapksvm.store.journal import Journal
from imapksvm.store.labels import Labels
from imapksvm.store.messages import Messages
from imapksvm.store.notices import Notices
from imapksvm.store.places import Places
from imapksvm.store.stories import Stories


class Progress(NamedTuple):
    started_at: float | None = None
    has_history: bool = False  # The first run is complete.
    synced_at: float | None = None
    newest_arrival: float = 0  # By the server's clock.
    gap_at: float = 0  # When mail last came and went in Junk unseen.
    passed_at: float = 0  # The same, for a watched or kept folder.
    digest_at: float | None = None
    expired_at: float = 0
    topped_up_at: float = 0


class Ledger:
    def __init__(self, db: Database, account: Account) -> None:
        self.db = db
        self.account = account
        name, model = account.name, account.model_name
        self.places = Places(db, name)
        self.journal = Journal(db, name)
        self.messages = Messages(db, name, model)
        self.decisions = Decisions(db, name, model)
        self.labels = Labels(db, model, name)
        self.stories = Stories(db, model, name)
        self.notices = Notices(db, name)

    def register(self) -> None:
        """Makes room for notices. An account that is known stays as it is."""
        self.db.run(
            "INSERT INTO accounts (name, login, model) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            *(self.account.name, self.account.login, self.account.model_name),
        )

    def enrol(self) -> None:
        """Only after a sign-in. An account that now leads to another mailbox drops its UIDs."""
        name, login = self.account.name, self.account.login
        if self.db.value("SELECT login FROM accounts WHERE name = ?", name) == login:
            return
        with self.db.transaction():
            self.register()
            self.db.run("DELETE FROM folders WHERE account = ?", name)
            self.db.run(
                "UPDATE accounts SET login = ?, started_at = NULL, has_history = 0 WHERE name = ?",
                *(login, name),
            )

    def progress(self) -> Progress:
        sql = f"SELECT {', '.join(Progress._fields)} FROM accounts WHERE name = ?"
        rows = self.db.run(sql, self.account.name)
        return Progress(*rows[0]) if rows else Progress()

    def update(self, **fields: float) -> None:
        """Sets fields of `Progress`."""
        changes = ", ".join(f"{name} = ?" for name in fields)
        sql = f"UPDATE accounts SET {changes} WHERE name = ?"
        self.db.run(sql, *fields.values(), self.account.name)
