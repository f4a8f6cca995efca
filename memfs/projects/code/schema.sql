CREATE TABLE files (
    n INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    stamp TEXT NOT NULL,
    hash TEXT NOT NULL,
    skipped TEXT,
    roots TEXT  -- only a manifest has them
);
CREATE TABLE facts (file INTEGER PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE symbols (
    file INTEGER, number INTEGER, name TEXT, qualified TEXT, kind TEXT, line INTEGER, last INTEGER, signature TEXT,
    local INTEGER,
    PRIMARY KEY (file, number)
) WITHOUT ROWID;
CREATE INDEX symbols_by_name ON symbols (name);
CREATE TABLE uses (file INTEGER, role TEXT, name TEXT, module TEXT, PRIMARY KEY (file, role, name, module)) WITHOUT ROWID;
CREATE INDEX uses_by_name ON uses (role, name);
-- Drawn anew whenever an answer may have changed. A counter could repeat itself in a rebuilt database.
CREATE TABLE state (revision INTEGER NOT NULL);
INSERT INTO state VALUES (random());
