"""The tables. A store's format is its count of applied migrations, in SQLite's user_version.

A released migration never changes: add another, and a test that opens the older format.
Times are seconds since 1970.
"""

_FORMAT_1 = """
CREATE TABLE accounts (
    name TEXT PRIMARY KEY,
    login TEXT NOT NULL,
    started_at REAL,
    has_history INTEGER NOT NULL DEFAULT 0,
    synced_at REAL,
    newest_arrival REAL NOT NULL DEFAULT 0,
    gap_at REAL NOT NULL DEFAULT 0,
    digest_at REAL,
    expired_at REAL NOT NULL DEFAULT 0
);
CREATE TABLE notices (
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    kind TEXT NOT NULL,
    at REAL NOT NULL,
    cause TEXT NOT NULL,
    remedy TEXT NOT NULL,
    is_told INTEGER NOT NULL,
    PRIMARY KEY (account, kind)
);
CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    name TEXT NOT NULL,
    uidvalidity INTEGER NOT NULL,
    role TEXT NOT NULL,
    cursor INTEGER NOT NULL,
    baseline INTEGER NOT NULL,
    size INTEGER NOT NULL,
    is_learned INTEGER NOT NULL DEFAULT 0,
    UNIQUE (account, name)
);
CREATE TABLE messages (
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    identity INTEGER NOT NULL,
    sender TEXT NOT NULL,
    subject TEXT NOT NULL,
    authserv TEXT,
    proof TEXT NOT NULL,
    is_proof_on_top INTEGER NOT NULL,
    arrived_at REAL NOT NULL,
    seen_at REAL NOT NULL,
    origin TEXT NOT NULL,
    side TEXT NOT NULL,
    rescued_at REAL,
    may_teach INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (account, identity)
) WITHOUT ROWID;
CREATE INDEX messages_by_sender ON messages (account, sender);
CREATE INDEX messages_by_time ON messages (account, seen_at);
CREATE INDEX messages_that_may_teach ON messages (account, arrived_at) WHERE may_teach;
CREATE TABLE places (
    id INTEGER PRIMARY KEY,
    folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    uid INTEGER,
    identity INTEGER NOT NULL,
    is_gone INTEGER NOT NULL DEFAULT 0,
    UNIQUE (folder, uid)
);
CREATE INDEX places_by_identity ON places (identity);
CREATE INDEX places_gone ON places (folder) WHERE is_gone;
CREATE TABLE retries (
    folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    uid INTEGER NOT NULL,
    since REAL NOT NULL,
    tried_at REAL NOT NULL,
    failures INTEGER NOT NULL,
    is_copy INTEGER NOT NULL,
    PRIMARY KEY (folder, uid)
);
CREATE TABLE journal (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    uid INTEGER NOT NULL,
    identity INTEGER NOT NULL,
    kind TEXT NOT NULL,
    target TEXT,
    is_sent INTEGER NOT NULL DEFAULT 0,
    target_uidvalidity INTEGER,
    target_floor INTEGER
);
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    identity INTEGER NOT NULL,
    at REAL NOT NULL,
    folder TEXT NOT NULL,
    score REAL NOT NULL,
    model_verdict TEXT NOT NULL,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    outcome TEXT NOT NULL,
    explanation TEXT,
    UNIQUE (identity, account)
);
CREATE INDEX decisions_by_account ON decisions (account, id);
CREATE TABLE addresses (
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    relation TEXT NOT NULL,
    address TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (account, relation, address)
) WITHOUT ROWID;
CREATE TABLE labels (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    model TEXT NOT NULL,
    identity INTEGER NOT NULL,
    label TEXT,
    is_correction INTEGER NOT NULL,
    source TEXT NOT NULL,
    account TEXT,
    at REAL NOT NULL
);
CREATE INDEX labels_by_identity ON labels (model, identity, seq);
CREATE INDEX labels_by_model ON labels (model, seq);
CREATE VIEW current_labels AS SELECT * FROM labels AS this WHERE seq =
    (SELECT max(seq) FROM labels WHERE model = this.model AND identity = this.identity);
CREATE TABLE samples (
    model TEXT NOT NULL,
    identity INTEGER NOT NULL,
    at REAL NOT NULL,
    packed BLOB NOT NULL,
    UNIQUE (model, identity)
);
CREATE TABLE snapshots (
    model TEXT PRIMARY KEY,
    file TEXT NOT NULL,
    last_label INTEGER NOT NULL,
    is_stale INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE computer (id TEXT NOT NULL);
INSERT INTO computer VALUES (lower(hex(randomblob(4))))
"""

_FORMAT_2 = "ALTER TABLE accounts ADD COLUMN passed_at REAL NOT NULL DEFAULT 0"

MIGRATIONS = [_FORMAT_1, _FORMAT_2]
