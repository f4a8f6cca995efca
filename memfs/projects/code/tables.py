"""The graph's database, and the facts about single files in it."""

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import apsw

from memfs.index.database import ANY_OF, BUSY_MILLISECONDS, DAMAGE, Database, Row, listed
from memfs.projects.code.facts import StoredFacts
from memfs.projects.code.link_tables import LinkTables
from memfs.projects.code.manifests import Roots
from memfs.projects.code.rank_tables import RankTables
from memfs.projects.code.results import Symbol
from memfs.projects.code.uses import SENDS, TAKES

if TYPE_CHECKING:
    from memfs.projects.code.parsing import Parsed

VERSION = 4  # raise it when the schema changes, or what is made of a file or linked from it
BROKEN = (*DAMAGE, apsw.SQLError, apsw.ConstraintError, zlib.error, UnicodeDecodeError)
SYMBOL = "name, qualified, kind, path, line, last, signature"
SYMBOLS = f"SELECT {SYMBOL}, local FROM symbols JOIN files ON n = file"


class Namesake(NamedTuple):
    path: str
    number: int
    kind: str
    qualified: str


class Tables:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.db = Database(path)
        self.links, self.ranks = LinkTables(self.db), RankTables(self.db)
        self.opened = identity(path)

    @contextmanager
    def without_waiting(self) -> Iterator[None]:
        self.db.connection.set_busy_timeout(0)
        try:
            yield
        finally:
            self.db.connection.set_busy_timeout(BUSY_MILLISECONDS)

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
        self.db.run("UPDATE state SET folder = ?, revision = random()", name)

    def stamps(self) -> dict[str, tuple[str, str]]:
        """Each file's stamp and hash."""
        return {path: (stamp, digest) for path, stamp, digest in self.db.rows("SELECT path, stamp, hash FROM files")}

    def restamp(self, path: str, stamp: str, digest: str) -> None:
        self.db.run("UPDATE files SET stamp = ? WHERE path = ? AND hash = ?", stamp, path, digest)

    def drop(self, path: str) -> None:
        for file in self.db.column("DELETE FROM files WHERE path = ? RETURNING n", path):
            self._replace(file, path, None)

    def put(self, path: str, stamp: str, digest: str, parsed: "Parsed") -> None:
        row = (path, stamp, digest, parsed.skipped, None if parsed.roots is None else json.dumps(parsed.roots))
        sql = "REPLACE INTO files VALUES ((SELECT n FROM files WHERE path = ?1), ?1, ?2, ?3, ?4, ?5) RETURNING n"
        self._replace(self.db.value(sql, *row), path, parsed)

    def _replace(self, file: int, path: str, parsed: "Parsed | None") -> None:
        symbols, uses = (parsed.symbols, parsed.uses) if parsed else ((), ())
        before = self.db.rows("DELETE FROM uses WHERE file = ? RETURNING role, name, module", file)
        self.db.run("DELETE FROM facts WHERE file = ?1; DELETE FROM symbols WHERE file = ?1", file, file)
        self.links.drop(file)
        if parsed and parsed.facts:
            self.db.run("INSERT INTO facts VALUES (?, ?)", file, parsed.facts)
            self.db.run("INSERT INTO pending VALUES (?)", file)
            self.db.many(f"INSERT INTO symbols VALUES ({file}, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", symbols)
            self.db.many(f"INSERT INTO uses VALUES ({file}, ?, ?, ?)", uses)
        self.ranks.put(file, path, symbols)
        self.ranks.unscore({name for role, name, _ in set(before) ^ set(uses) if role in (TAKES, SENDS)})
        self.db.run("UPDATE state SET revision = random()")

    def hashes(self) -> dict[str, str]:
        """Of the files that have facts."""
        return dict(self.db.rows("SELECT path, hash FROM files WHERE skipped IS NULL AND roots IS NULL ORDER BY path"))

    def skipped(self) -> dict[str, str]:
        return dict(self.db.rows("SELECT path, skipped FROM files WHERE skipped IS NOT NULL ORDER BY path"))

    def roots(self) -> Roots:
        stored = self.db.column("SELECT roots FROM files WHERE roots IS NOT NULL ORDER BY path")
        return [root for roots in stored for root in json.loads(roots)]

    def packed(self, path: str) -> bytes | None:
        found: bytes | None = self.db.value("SELECT packed FROM facts JOIN files ON n = file WHERE path = ?", path)
        return found

    def facts(self, path: str) -> StoredFacts:
        return StoredFacts(self.packed(path) or b"")

    def symbols_named(self, folded: str, partly: bool = False) -> list[tuple[Symbol, bool]]:
        """By their names in lower case. Each comes with whether it is local to a function."""
        test = "IN (SELECT folded FROM symbols WHERE instr(folded, ?))" if partly else "= ?"
        return _symbols(self.db.rows(f"{SYMBOLS} WHERE folded {test} ORDER BY path, number", folded))

    def symbols_with(self, ids: Iterable[int]) -> dict[int, Symbol]:
        rows = self.db.rows(f"SELECT id, {SYMBOL} FROM symbols JOIN files ON n = file WHERE id {ANY_OF}", listed(ids))
        return {row[0]: Symbol(*row[1:]) for row in rows}

    def namesakes(self, name: str) -> list[Namesake]:
        """Those that are not local."""
        sql = "SELECT path, number, kind, qualified FROM symbols JOIN files ON n = file WHERE folded = ? AND name = ?"
        return [Namesake(*row) for row in self.db.rows(f"{sql} AND NOT local ORDER BY 1, 2", name.lower(), name)]

    def symbols_in(self, path: str) -> list[tuple[Symbol, bool]]:
        return _symbols(self.db.rows(f"{SYMBOLS} WHERE path = ? ORDER BY line, number", path))

    def defined(self, names: list[str]) -> set[str]:
        sql = f"SELECT DISTINCT name FROM symbols WHERE folded {ANY_OF}"
        return set(self.db.column(sql, listed(map(str.lower, names)))).intersection(names)

    def names_like(self, folded: str) -> list[str]:
        """Those that start or end as this does."""
        sql = "SELECT DISTINCT name FROM symbols WHERE substr(folded, 1, 1) = ? OR substr(folded, -2) = ?"
        return self.db.column(sql, folded[:1], folded[-2:])

    def files_using(self, role: str, name: str) -> list[str]:
        sql = "SELECT path FROM uses JOIN files ON n = file WHERE role = ? AND name = ? ORDER BY path"
        return self.db.column(sql, role, name)

    def problems(self) -> list[str]:
        found = [line for line in self.db.column("PRAGMA integrity_check") if line != "ok"]
        for path in self.hashes():
            self.facts(path)
        return found


def identity(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_ino
    return None


def throw_away(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def _symbols(rows: list[Row]) -> list[tuple[Symbol, bool]]:
    return [(Symbol(*row[:-1]), bool(row[-1])) for row in rows]
