"""The documents of attached folders, and how far each folder has been read. All of it comes back from the folders."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from memfs.index.database import Database

SCHEMA = """
CREATE TABLE documents (
    project TEXT COLLATE NOCASE, file TEXT, version TEXT, problem TEXT, outline TEXT, PRIMARY KEY (project, file)
);
CREATE TABLE passages (id TEXT PRIMARY KEY, project TEXT COLLATE NOCASE, file TEXT, line INTEGER, sheet INTEGER);
CREATE INDEX passages_by_file ON passages (project, file);
CREATE TABLE folder_state (project TEXT COLLATE NOCASE, name TEXT, value TEXT, PRIMARY KEY (project, name));
"""


class Document(NamedTuple):
    file: str
    version: str
    problem: str | None = None  # why it was skipped
    title: str = ""
    headings: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    words: int = 0


class Place(NamedTuple):
    id: str
    project: str
    file: str
    line: int | None
    sheet: int | None  # the page of a PDF


class Sources:
    def __init__(self, db: Database) -> None:
        self.db = db

    def documents(self, project: str) -> dict[str, Document]:
        rows = self.db.rows(
            "SELECT file, version, problem, outline FROM documents WHERE project = ? ORDER BY 1", project
        )
        return {row[0]: _document(*row) for row in rows}

    def version(self, project: str, file: str) -> str:
        return str(self.db.value("SELECT version FROM documents WHERE project = ? AND file = ?", project, file) or "")

    def put(self, project: str, document: Document, places: Iterable[Place]) -> list[str]:
        """Replace a document's passages, and return the ids that it had."""
        before = self.drop(project, document.file)
        self.db.run("INSERT INTO documents VALUES (?, ?, ?, ?, ?)", project, *document[:3], json.dumps(document[3:]))
        self.db.many("INSERT OR REPLACE INTO passages VALUES (?, ?, ?, ?, ?)", places)
        return before

    def drop(self, project: str, file: str) -> list[str]:
        self.db.run("DELETE FROM documents WHERE project = ? AND file = ?", project, file)
        return self.db.column("DELETE FROM passages WHERE project = ? AND file = ? RETURNING id", project, file)

    def place(self, id: str) -> Place | None:
        return next((Place(*row) for row in self.db.rows("SELECT * FROM passages WHERE id = ?", id)), None)

    def places_in(self, project: str, file: str) -> list[Place]:
        rows = self.db.rows("SELECT * FROM passages WHERE project = ? AND file = ? ORDER BY rowid", project, file)
        return [Place(*row) for row in rows]

    def starting(self, prefix: str, limit: int) -> list[str]:
        return self.db.column("SELECT id FROM passages WHERE id >= ?1 AND id < ?1 || '~' LIMIT ?2", prefix, limit)

    def projects(self) -> list[str]:
        """A project has some state before its first document, and until after its last."""
        return self.db.column("SELECT DISTINCT project FROM folder_state ORDER BY 1")

    def state(self, project: str, name: str, default: Any = None) -> Any:
        stored = self.db.value("SELECT value FROM folder_state WHERE project = ? AND name = ?", project, name)
        return default if stored is None else json.loads(stored)

    def keep(self, project: str, name: str, value: Any) -> None:
        self.db.run("INSERT OR REPLACE INTO folder_state VALUES (?, ?, ?)", project, name, json.dumps(value))

    def forget_state(self, project: str) -> None:
        self.db.run("DELETE FROM folder_state WHERE project = ?", project)


def _document(file: str, version: str, problem: str | None, outline: str) -> Document:
    title, headings, links, words = json.loads(outline)
    return Document(file, version, problem, title, tuple(headings), tuple(links), words)
