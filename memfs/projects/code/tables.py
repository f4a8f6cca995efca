"""The graph's database: all of its SQL."""

import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import apsw

from memfs.index.database import ANY_OF, DAMAGE, Database, Row, listed
from memfs.projects.code.facts import StoredFacts
from memfs.projects.code.manifests import Roots
from memfs.projects.code.results import Symbol

if TYPE_CHECKING:
    from memfs.projects.code.parsing import Parsed

VERSION = 3  # raise it when the schema changes, or what a reader makes of a file
BROKEN = (*DAMAGE, apsw.SQLError, apsw.ConstraintError, zlib.error, UnicodeDecodeError)
SYMBOLS = "SELECT name, qualified, kind, path, line, last, signature, local FROM symbols JOIN files ON n = file"


class Tables:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.db = Database(path)
        self.opened = identity(path)

    def prepare(self) -> bool:
        """Make the tables anew unless they are this version's. Return whether they were not."""
        if self.db.value("PRAGMA user_version") == VERSION:
            return False
        with self.db.transaction():
            if self.db.value("PRAGMA user_version") != VERSION:
                for table in self.db.column("SELECT name FROM sqlite_schema WHERE type = 'table'"):
                    self.db.script(f'DROP TABLE "{table}"')
                self.db.script(Path(__file__).with_name("schema.sql").read_text("utf-8"))
                self.db.script(f"PRAGMA user_version={VERSION}")
        return True

    def revision(self) -> int:
        return int(self.db.value("SELECT revision FROM state") or 0)

    def folder(self) -> str:
        return str(self.db.value("SELECT folder FROM state"))

    def name_folder(self, name: str) -> None:
        if name != self.folder():
            self.db.run("UPDATE state SET folder = ?, revision = random()", name)

    def stamps(self) -> dict[str, tuple[str, str]]:
        """Each file's stamp and hash."""
        return {path: (stamp, digest) for path, stamp, digest in self.db.rows("SELECT path, stamp, hash FROM files")}

    def restamp(self, path: str, stamp: str, digest: str) -> None:
        self.db.run("UPDATE files SET stamp = ? WHERE path = ? AND hash = ?", stamp, path, digest)

    def drop(self, path: str) -> None:
        for file in self.db.column("DELETE FROM files WHERE path = ? RETURNING n", path):
            for table in ("facts", "symbols", "uses"):
                self.db.run(f"DELETE FROM {table} WHERE file = ?", file)
        self.db.run("UPDATE state SET revision = random()")

    def put(self, path: str, stamp: str, digest: str, parsed: "Parsed") -> None:
        self.drop(path)
        row = (path, stamp, digest, parsed.skipped, None if parsed.roots is None else json.dumps(parsed.roots))
        file = self.db.value("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?) RETURNING n", *row)
        if parsed.facts:
            self.db.run("INSERT INTO facts VALUES (?, ?)", file, parsed.facts)
            self.db.many(f"INSERT INTO symbols VALUES ({file}, ?, ?, ?, ?, ?, ?, ?, ?)", parsed.symbols)
            self.db.many(f"INSERT INTO uses VALUES ({file}, ?, ?, ?)", parsed.uses)

    def hashes(self) -> dict[str, str]:
        """Of the files that have facts."""
        return dict(self.db.rows("SELECT path, hash FROM files WHERE skipped IS NULL AND roots IS NULL ORDER BY path"))

    def skipped(self) -> dict[str, str]:
        return dict(self.db.rows("SELECT path, skipped FROM files WHERE skipped IS NOT NULL ORDER BY path"))

    def roots(self) -> Roots:
        stored = self.db.column("SELECT roots FROM files WHERE roots IS NOT NULL ORDER BY path")
        return [root for roots in stored for root in json.loads(roots)]

    def facts(self, path: str) -> StoredFacts:
        return StoredFacts(self.db.value("SELECT packed FROM facts JOIN files ON n = file WHERE path = ?", path) or b"")

    def symbols_named(self, names: Iterable[str]) -> list[tuple[Symbol, bool]]:
        """Each with whether it is local to a function."""
        return _symbols(self.db.rows(f"{SYMBOLS} WHERE name {ANY_OF} ORDER BY path, number", listed(names)))

    def symbols_in(self, path: str) -> list[tuple[Symbol, bool]]:
        return _symbols(self.db.rows(f"{SYMBOLS} WHERE path = ? ORDER BY line, number", path))

    def visible_symbols(self) -> list[Symbol]:
        return [Symbol(*row[:-1]) for row in self.db.rows(f"{SYMBOLS} WHERE NOT local ORDER BY path, number")]

    def names(self, among: Iterable[str] | None = None) -> set[str]:
        if among is None:
            return set(self.db.column("SELECT DISTINCT name FROM symbols"))
        return set(self.db.column(f"SELECT DISTINCT name FROM symbols WHERE name {ANY_OF}", listed(among)))

    def symbol_count(self) -> int:
        return int(self.db.value("SELECT count(*) FROM symbols"))

    def files_using(self, role: str, name: str) -> list[str]:
        sql = "SELECT path FROM uses JOIN files ON n = file WHERE role = ? AND name = ? ORDER BY path"
        return self.db.column(sql, role, name)

    def uses(self, role: str) -> list[Row]:
        """The path, name and module of each use of a name that has a definition."""
        sql = "SELECT path, name, module FROM uses JOIN files ON n = file"
        return self.db.rows(f"{sql} WHERE role = ? AND name IN (SELECT name FROM symbols) ORDER BY 1, 2, 3", role)

    def problems(self) -> list[str]:
        found = [line for line in self.db.column("PRAGMA integrity_check") if line != "ok"]
        for path in self.hashes():
            self.facts(path)
        return found

    def scrub(self) -> bool:
        self.db.script("VACUUM")
        return not self.db.value("PRAGMA wal_checkpoint(TRUNCATE)")


def identity(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_ino
    return None


def throw_away(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def _symbols(rows: list[Row]) -> list[tuple[Symbol, bool]]:
    return [(Symbol(*row[:-1]), bool(row[-1])) for row in rows]
