"""Erases what has outlived the retention period, or belongs to a removed account."""

from imapksvm.store.database import Database

_DAY = 86400
# Long enough for `explain` and `review`; providers empty Junk after 30 days.
UNLABELLED_DAYS = 30
_IS_UNLABELLED = """NOT EXISTS (SELECT 1 FROM labels
    WHERE model = samples.model AND identity = samples.identity)"""


def expire(db: Database, retention_days: int, now: float) -> None:
    cutoff, recent = now - retention_days * _DAY, now - UNLABELLED_DAYS * _DAY
    with db.transaction():
        _erase_labels(db, "at < ?", cutoff)
        db.run(f"DELETE FROM samples WHERE at < ? AND {_IS_UNLABELLED}", recent)
        db.run("UPDATE decisions SET explanation = NULL WHERE at < ? AND explanation > ''", recent)
        db.run("DELETE FROM decisions WHERE at < ?", cutoff)
        db.run("DELETE FROM messages WHERE max(seen_at, ifnull(rescued_at, 0)) < ?", cutoff)
        db.run("DELETE FROM places WHERE identity NOT IN (SELECT identity FROM messages)")


def erase_account(db: Database, account: str, model: str, *, is_model_shared: bool) -> None:
    """A shared model keeps what the other accounts and files taught it."""
    with db.transaction():
        if is_model_shared:
            _erase_labels(db, "account = ?", account)
            db.run(
                f"DELETE FROM samples WHERE model = ? AND {_IS_UNLABELLED}"
                " AND identity NOT IN (SELECT identity FROM messages WHERE account != ?)",
                *(model, account),
            )
        else:
            for table in ("labels", "samples"):
                db.run(f"DELETE FROM {table} WHERE model = ?", model)
        db.run("DELETE FROM snapshots WHERE model = ?", model)
        db.run("DELETE FROM accounts WHERE name = ?", account)
    db.shrink()


def _erase_labels(db: Database, condition: str, value: object) -> None:
    """Takes a message's earlier labels along, so that none of them comes back into force."""
    db.run(
        "UPDATE snapshots SET is_stale = 1"
        f" WHERE model IN (SELECT model FROM current_labels WHERE {condition})",
        value,
    )
    db.run(
        f"DELETE FROM labels WHERE {condition} OR (model, identity) IN"
        f" (SELECT model, identity FROM current_labels WHERE {condition})",
        *(value, value),
    )
