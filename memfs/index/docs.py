"""Everything that search can find. A doc is cut into parts; a part is what is ranked, embedded and quoted.

Parts are only ever added or dropped, never changed, so a reader catches up by reading the ends of two tables.
Nothing here loads numpy or a model: capture never waits for them.
"""

import json
from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter

from memfs.index.database import Database, Row
from memfs.records import Doc
from memfs.text.passages import cut
from memfs.text.terms import searchable

SCHEMA = """
CREATE TABLE docs (
    n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, layer TEXT, kind TEXT, session TEXT, position INTEGER,
    role TEXT, speaker TEXT, time TEXT, project TEXT, title TEXT, text TEXT
);
CREATE TABLE parts (n INTEGER PRIMARY KEY AUTOINCREMENT, doc INTEGER NOT NULL, start INTEGER, stop INTEGER);
CREATE INDEX parts_by_doc ON parts (doc);
CREATE VIRTUAL TABLE part_words USING fts5(
    text, content='', contentless_delete=1, tokenize='porter unicode61 remove_diacritics 2'
);
"""
NAMES = [field.name for field in fields(Doc)]
COLUMNS = ", ".join(NAMES)
values_of = attrgetter(*NAMES)


def doc_of(row: Row) -> Doc:
    return Doc(**dict(zip(NAMES, row, strict=True)))


class Docs:
    def __init__(self, db: Database) -> None:
        self.db = db

    def put(self, docs: Iterable[Doc]) -> None:
        """Insert or replace by id."""
        with self.db.transaction():
            for doc in docs:
                stored = self.db.rows(f"SELECT {COLUMNS} FROM docs WHERE id = ?", doc.id)
                if stored == [values_of(doc)]:
                    continue
                if stored:
                    self.drop([doc.id])
                marks = ", ".join("?" * len(NAMES))
                self._cut(
                    self.db.value(f"INSERT INTO docs ({COLUMNS}) VALUES ({marks}) RETURNING n", *values_of(doc)), doc
                )

    def drop(self, ids: Iterable[str]) -> None:
        with self.db.transaction():
            chosen = "SELECT n FROM docs WHERE id IN (SELECT value FROM json_each(?))"
            for number in self.db.column(chosen, json.dumps(list(ids))):
                parts = self.db.rows("DELETE FROM parts WHERE doc = ? RETURNING n", number)
                self.db.many("DELETE FROM part_words WHERE rowid = ?", parts)
                self.db.run("DELETE FROM docs WHERE n = ?", number)

    def get(self, id: str) -> Doc | None:
        return next(map(doc_of, self.db.rows(f"SELECT {COLUMNS} FROM docs WHERE id = ?", id)), None)

    def all(self) -> list[Doc]:
        return [doc_of(row) for row in self.db.rows(f"SELECT {COLUMNS} FROM docs ORDER BY n")]

    def scrub(self) -> None:
        """Leave no word of a dropped text in the full-text index. Freed pages are the caller's to vacuum."""
        self.db.run("INSERT INTO part_words (part_words) VALUES ('optimize')")

    def _cut(self, number: int, doc: Doc) -> None:
        for start, stop in cut(doc.text, 600):
            part = self.db.value("INSERT INTO parts VALUES (NULL, ?, ?, ?) RETURNING n", number, start, stop)
            self.db.run("INSERT INTO part_words (rowid, text) VALUES (?, ?)", part, searchable(doc.text[start:stop]))
