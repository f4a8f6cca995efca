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
    file INTEGER, number INTEGER, id INTEGER, folded TEXT, name TEXT, qualified TEXT, kind TEXT, line INTEGER,
    last INTEGER, signature TEXT, local INTEGER,
    PRIMARY KEY (file, number)
) WITHOUT ROWID;
CREATE INDEX symbols_by_name ON symbols (folded, name);
CREATE INDEX symbols_by_id ON symbols (id);
CREATE TABLE uses (file INTEGER, role TEXT, name TEXT, module TEXT, PRIMARY KEY (file, role, name, module)) WITHOUT ROWID;
CREATE INDEX uses_by_name ON uses (role, name);
CREATE TABLE state (
    revision INTEGER NOT NULL,  -- drawn anew when facts change: a counter could repeat itself in a rebuilt database
    folder TEXT NOT NULL  -- the root's name, which imports use if it is a Python package
);
INSERT INTO state VALUES (random(), '');

-- What was worked out from the facts. A pending file's links and reads are outdated, or not there yet.
CREATE TABLE pending (file INTEGER PRIMARY KEY);
CREATE TABLE links (
    file INTEGER, number INTEGER, target INTEGER, role INTEGER, alias TEXT, source INTEGER, name TEXT, guess INTEGER,
    line INTEGER, more TEXT,
    PRIMARY KEY (target, file, number)
) WITHOUT ROWID;
CREATE INDEX links_by_file ON links (file);
CREATE TABLE reads (path TEXT, file INTEGER, marks BLOB, PRIMARY KEY (path, file)) WITHOUT ROWID;
CREATE INDEX reads_by_file ON reads (file);
CREATE TABLE ranks (
    file INTEGER, qualified TEXT, name TEXT, method INTEGER, number INTEGER, folded TEXT, test INTEGER, nested INTEGER,
    path TEXT, line INTEGER, score REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (file, qualified)
) WITHOUT ROWID;
CREATE INDEX ranks_by_name ON ranks (name);
CREATE INDEX ranks_in_order ON ranks (test, score DESC, nested, path, line, number, folded);
CREATE TABLE scored (name TEXT PRIMARY KEY, marks BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE unscored (name TEXT PRIMARY KEY) WITHOUT ROWID;
