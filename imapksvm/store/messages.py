"""The messages that an account has seen, and what they say about their senders."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from imapksvm.store.database import Database

if TYPE_CHECKING:
    from imapksvm.mail.envelope import Envelope

Side = Literal["kept", "unsure", "junk"]
# How a message was first met: in the first run, in a watched folder, or in another folder.
Origin = Literal["history", "watched", "filed"]
Relation = Literal["own", "correspondent"]


class Message(NamedTuple):
    identity: int
    sender: str
    subject: str
    authserv: str | None
    proof: str
    is_proof_on_top: bool
    arrived_at: float
    seen_at: float
    origin: Origin
    side: Side
    rescued_at: float | None
    may_teach: bool  # It becomes ham history once the user shows that she keeps it.


_COLUMNS = ", ".join(Message._fields)


class Messages:
    def __init__(self, db: Database, account: str, model: str) -> None:
        self._db = db
        self._account = account
        self._model = model

    def get(self, identity: int) -> Message | None:
        found = self._select("identity = ?", identity)
        return found[0] if found else None

    def add(
        self,
        identity: int,
        envelope: "Envelope",
        *,
        arrived_at: float,
        now: float,
        origin: Origin,
        side: Side,
        may_teach: bool = False,
    ) -> None:
        self._db.run(
            f"INSERT INTO messages (account, {_COLUMNS})"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?) ON CONFLICT DO NOTHING",
            *(self._account, identity, envelope.sender, envelope.subject, envelope.authserv),
            *(envelope.proof, envelope.is_proof_on_top, arrived_at, now, origin, side, may_teach),
        )

    def set_side(self, identity: int, side: Side) -> None:
        self._update(identity, "side = ?", side)

    def mark_screened(self, identity: int) -> None:
        self._update(identity, "origin = iif(origin = 'filed', 'watched', origin), may_teach = 1")

    def mark_rescued(self, identity: int, now: float) -> None:
        self._update(identity, "rescued_at = ?", now)

    def stop_teaching(self, identity: int) -> None:
        self._update(identity, "may_teach = 0")

    def that_may_teach(self, since: float, limit: int) -> list[Message]:
        return self._select(
            "may_teach AND arrived_at >= ? ORDER BY arrived_at DESC LIMIT ?", since, limit
        )

    def from_sender(self, sender: str, limit: int) -> list[Message]:
        return self._select("sender = ? LIMIT ?", sender, limit)

    def newest(self, side: Side, limit: int) -> list[Message]:
        return self._select("side = ? ORDER BY arrived_at DESC LIMIT ?", side, limit)

    def labels_of_sender(self, sender: str) -> list[tuple[str, bool, float]]:
        """(label, is_correction, when last given), once for each kind."""
        return self._db.run(
            "SELECT label, is_correction, max(at) FROM messages AS m"
            " INDEXED BY messages_by_sender CROSS JOIN current_labels AS l"
            " ON l.model = ? AND l.identity = m.identity"
            " WHERE m.account = ? AND sender = ? GROUP BY 1, 2",
            *(self._model, self._account, sender),
        )

    def recent_authservs(self, limit: int) -> list[str | None]:
        sql = "SELECT authserv FROM messages WHERE account = ? AND side = 'kept'"
        rows = self._db.run(f"{sql} ORDER BY seen_at DESC LIMIT ?", self._account, limit)
        return [authserv for (authserv,) in rows]

    def note_address(self, relation: Relation, address: str, at: float) -> None:
        self._db.run(
            "INSERT INTO addresses VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET at = max(at, excluded.at)",
            *(self._account, relation, address, at),
        )

    def address_noted_at(self, relation: Relation, address: str) -> float | None:
        sql = "SELECT at FROM addresses WHERE account = ? AND relation = ? AND address = ?"
        at: float | None = self._db.value(sql, self._account, relation, address)
        return at

    def _select(self, condition: str, *values: object) -> list[Message]:
        sql = f"SELECT {_COLUMNS} FROM messages WHERE account = ? AND {condition}"
        return [Message(*row) for row in self._db.run(sql, self._account, *values)]

    def _update(self, identity: int, change: str, *values: object) -> None:
        sql = f"UPDATE messages SET {change} WHERE account = ? AND identity = ?"
        self._db.run(sql, *values, self._account, identity)
