"""Markdown files: memfs's pages, and the blocks and passages in them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from memfs.index.database import ANY_OF, Database, listed
from memfs.records import Page
from memfs.records.pages import TopicKey

SCHEMA = """
CREATE TABLE pages (id TEXT PRIMARY KEY, kind TEXT, path TEXT UNIQUE, title TEXT, plan TEXT, text TEXT);
CREATE INDEX pages_by_kind ON pages (kind);
CREATE TABLE blocks (path TEXT, id TEXT, line INTEGER, PRIMARY KEY (path, id)) WITHOUT ROWID;
CREATE INDEX blocks_by_id ON blocks (id);
CREATE TABLE former (id TEXT PRIMARY KEY, path TEXT, passage TEXT) WITHOUT ROWID;
CREATE INDEX former_by_path ON former (path);
CREATE TABLE rooms (topic TEXT PRIMARY KEY, words INTEGER);
"""


class Block(NamedTuple):
    """Where an id stands: a bullet, a message of a transcript, or a passage."""

    id: str
    path: str
    line: int
    page: str | None  # None in a person's own note


class Pages:
    def __init__(self, db: Database) -> None:
        self.db = db

    def get(self, id: str) -> Page | None:
        return next(iter(self._select("id = ?", id)), None)

    def at(self, path: str) -> Page | None:
        return next(iter(self._select("path = ?", path)), None)

    def of_kind(self, kind: str) -> list[Page]:
        return self._select("kind = ? ORDER BY path", kind)

    def starting(self, prefix: str, limit: int) -> list[str]:
        """The ids of pages, passages and paragraphs that begin so, or that did in an earlier release."""
        begins = "WHERE id >= ?1 AND id < ?1 || '~'"
        passages = f"SELECT id FROM blocks {begins} UNION SELECT passage FROM former {begins}"
        found = passages if prefix[0] in "dg" else f"SELECT id FROM pages {begins}"
        return self.db.column(f"{found} LIMIT ?2", prefix, limit)

    def counts(self) -> dict[str, int]:
        return dict(self.db.rows("SELECT kind, count(*) FROM pages GROUP BY kind"))

    def put(self, page: Page, text: str) -> None:
        self.db.run(
            "INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, NULL, ?)", page.id, page.kind, page.path, page.title, text
        )

    def text(self, id: str) -> str:
        """A page of bullets as it was last read or written, without secrets."""
        return str(self.db.value("SELECT text FROM pages WHERE id = ?", id) or "")

    def drop(self, id: str) -> None:
        self.db.run("DELETE FROM pages WHERE id = ?", id)

    def plan(self, id: str) -> str | None:
        """A hash of what memfs last wrote there. It is cleared when the file is read again."""
        return next(iter(self.db.column("SELECT plan FROM pages WHERE id = ?", id)), None)

    def set_plan(self, id: str, plan: str) -> None:
        self.db.run("UPDATE pages SET plan = ? WHERE id = ?", plan, id)

    def blocks(self, ids: Iterable[str]) -> list[Block]:
        """Those on pages come first."""
        return self._blocks(f"b.id {ANY_OF} ORDER BY p.id IS NULL, b.path", listed(ids))

    def blocks_in(self, path: str) -> list[Block]:
        return self._blocks("b.path = ? ORDER BY b.line", path)

    def set_blocks(self, path: str, lines: dict[str, int]) -> list[str]:
        """Replace a file's blocks, and return the ids that are gone."""
        before: dict[str, int] = dict(self.db.rows("SELECT id, line FROM blocks WHERE path = ?", path))
        gone = [id for id in before if id not in lines]
        self.db.many("DELETE FROM blocks WHERE path = ? AND id = ?", ((path, id) for id in gone))
        changed = ((path, id, line) for id, line in lines.items() if before.get(id) != line)
        self.db.many("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?)", changed)
        return gone

    def set_former(self, path: str, passages: dict[str, str]) -> None:
        """Which of a file's passages stands for each id that an earlier release gave."""
        self.db.run("DELETE FROM former WHERE path = ?", path)
        self.db.many("INSERT OR REPLACE INTO former VALUES (?, ?, ?)", ((a, path, b) for a, b in passages.items()))

    def resize(self, rooms: dict[TopicKey, int]) -> set[TopicKey]:
        """Keep how many words each crowded topic may show, and return the topics for which that has changed."""
        changed = {topic for topic, _ in set(self.db.rows("SELECT topic, words FROM rooms")) ^ rooms.items()}
        if changed:
            self.db.run("DELETE FROM rooms")
            self.db.many("INSERT INTO rooms VALUES (?, ?)", rooms.items())
        return changed

    def _select(self, where: str, *values: Any) -> list[Page]:
        return [Page(*row) for row in self.db.rows(f"SELECT id, kind, path, title FROM pages WHERE {where}", *values)]

    def _blocks(self, where: str, *values: Any) -> list[Block]:
        joined = "SELECT b.id, b.path, b.line, p.id FROM blocks b LEFT JOIN pages p ON p.path = b.path"
        return [Block(*row) for row in self.db.rows(f"{joined} WHERE {where}", *values)]
