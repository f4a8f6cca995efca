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
CREATE TABLE state (
    revision INTEGER NOT NULL,  -- drawn anew with each change: a counter could repeat itself in a rebuilt database
    folder TEXT NOT NULL  -- the root's name, which imports use if it is a Python package
);
INSERT INTO state VALUES (random(), '');
