"""Everything that search can find. A doc is cut into parts; a part is what is ranked, embedded and quoted.

Parts are only ever added or dropped, never changed, so a reader catches up by reading the ends of `cards` and
`dropped_parts`. Nothing here loads numpy or a model: capture never waits for them.
"""

import json
from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter
from typing import Any

from memfs.index.cards import LAYOUT, Sort, card, sort_of
from memfs.index.database import Database, Row
from memfs.records import Doc
from memfs.text.passages import cut
from memfs.text.terms import searchable

QUOTED_WHOLE = 600
PROSE_PART = 400
TOOL_PART = 2000
# Tool traffic is most of a coding history, and is looked up by its exact words. So is the tail of a pasted log.
WITHOUT_VECTORS = (Sort.CALL, Sort.OUTPUT, Sort.DRAFT)
EMBEDDED_CHARACTERS = {Sort.USER: 6000, Sort.ASSISTANT: 8000, Sort.COMMIT: 2000}
LONGEST_TITLE = 200

# The comment makes a change to parts or cards a change of schema, which rebuilds the index.
SCHEMA = f"""
-- parts of {QUOTED_WHOLE}, {PROSE_PART} and {TOOL_PART} characters; cards {LAYOUT.format}, version 1
CREATE TABLE docs (
    n INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, layer TEXT, kind TEXT, session TEXT, position INTEGER,
    role TEXT, speaker TEXT, time TEXT, project TEXT, title TEXT
);
CREATE TABLE parts (n INTEGER PRIMARY KEY AUTOINCREMENT, doc INTEGER NOT NULL, start INTEGER, worth INTEGER, text TEXT);
CREATE INDEX parts_by_doc ON parts (doc, start);
CREATE TABLE cards (part INTEGER PRIMARY KEY, card BLOB NOT NULL);
CREATE TABLE dropped_parts (n INTEGER PRIMARY KEY, part INTEGER NOT NULL);
CREATE VIRTUAL TABLE part_words USING fts5(
    text, content='', contentless_delete=1, tokenize='porter unicode61 remove_diacritics 2'
);
CREATE TABLE unembedded (part INTEGER PRIMARY KEY);
CREATE TABLE vectors (part INTEGER PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE signs (n INTEGER PRIMARY KEY AUTOINCREMENT, part INTEGER NOT NULL UNIQUE, bits BLOB NOT NULL);
CREATE TABLE word_vectors (n INTEGER PRIMARY KEY AUTOINCREMENT, word TEXT NOT NULL UNIQUE, vector BLOB NOT NULL);
CREATE TABLE search_state (name TEXT PRIMARY KEY, value);
INSERT INTO search_state VALUES ('edition', hex(randomblob(8)));
"""
NAMES = [field.name for field in fields(Doc) if field.name != "text"]
COLUMNS = ", ".join(f"docs.{name}" for name in NAMES)
INSERT = f"INSERT INTO docs ({', '.join(NAMES)}) VALUES ({', '.join('?' * len(NAMES))})"
BY_PART = ("cards", "unembedded", "vectors", "signs")
values_of = attrgetter(*NAMES)


def doc_of(row: Row, text: str) -> Doc:
    id, layer, kind, session, position, role, speaker, time, project, title = row
    return Doc(
        id=id, layer=layer, text=text, kind=kind, session=session, position=position, role=role, speaker=speaker,
        time=time, project=project, title=title,
    )  # fmt: skip


def with_title(layer: str, title: str, text: str) -> str:
    """A passage is found by its page and headings too."""
    return f"{title[:LONGEST_TITLE]}\n{text}" if title and layer != "fact" else text


class Docs:
    def __init__(self, db: Database) -> None:
        self.db = db

    def put(self, docs: Iterable[Doc]) -> None:
        """Insert or replace by id."""
        with self.db.transaction():
            for doc in docs:
                stored = self.get(doc.id)
                if stored == doc:
                    continue
                if stored:
                    self.drop([doc.id])
                self._add_parts(self._insert(INSERT, *values_of(doc)), doc)

    def drop(self, ids: Iterable[str]) -> None:
        with self.db.transaction():
            chosen = "DELETE FROM docs WHERE id IN (SELECT value FROM json_each(?)) RETURNING n"
            for number in self.db.column(chosen, json.dumps(list(ids))):
                parts = self.db.rows("DELETE FROM parts WHERE doc = ? RETURNING n", number)
                self.db.many("INSERT INTO dropped_parts (part) VALUES (?)", parts)
                self.db.many("DELETE FROM part_words WHERE rowid = ?", parts)
                for table in BY_PART:
                    self.db.many(f"DELETE FROM {table} WHERE part = ?", parts)

    def get(self, id: str) -> Doc | None:
        return next(map(self._whole, self.db.rows(f"SELECT n, {COLUMNS} FROM docs WHERE id = ?", id)), None)

    def all(self) -> list[Doc]:
        with self.db.transaction(write=False):
            return [self._whole(row) for row in self.db.rows(f"SELECT n, {COLUMNS} FROM docs ORDER BY n")]

    def scrub(self) -> None:
        """Leave no word of a dropped text in any table. Freed pages are the caller's to vacuum."""
        with self.db.transaction():
            # A merge of segments can keep a deleted word as a page's key. Starting over cannot.
            self.db.run("INSERT INTO part_words (part_words) VALUES ('delete-all')")
            texts = "SELECT parts.n, layer, title, text FROM parts JOIN docs ON docs.n = doc WHERE parts.n > ?"
            last = 0
            while rows := self.db.rows(f"{texts} ORDER BY parts.n LIMIT 2000", last):
                self._add_words([(part, with_title(*rest)) for part, *rest in rows])
                last = rows[-1][0]
            self.db.run(
                "DELETE FROM word_vectors WHERE NOT EXISTS "
                "(SELECT 1 FROM part_words WHERE part_words MATCH '\"' || word || '\"')"
            )
            self.db.run("UPDATE search_state SET value = hex(randomblob(8)) WHERE name = 'edition'")

    def _insert(self, sql: str, *values: Any) -> int:
        # RETURNING would open a savepoint, and FTS5 writes a segment at each one.
        self.db.run(sql, *values)
        return self.db.connection.last_insert_rowid()

    def _whole(self, row: Row) -> Doc:
        return doc_of(row[1:], "".join(self.db.column("SELECT text FROM parts WHERE doc = ? ORDER BY n", row[0])))

    def _add_parts(self, number: int, doc: Doc) -> None:
        sort = sort_of(doc)
        size = TOOL_PART if sort in (Sort.CALL, Sort.OUTPUT, Sort.FACT) else PROSE_PART
        for start, stop in cut(doc.text, size) if len(doc.text) > QUOTED_WHOLE else [(0, len(doc.text))]:
            text = doc.text[start:stop]
            worth = sort not in WITHOUT_VECTORS and start < EMBEDDED_CHARACTERS.get(sort, stop) and bool(text.strip())
            part = self._insert("INSERT INTO parts VALUES (NULL, ?, ?, ?, ?)", number, start, worth, text)
            self.db.run("INSERT INTO cards VALUES (?, ?)", part, card(part, number, doc, start, text))
            self._add_words([(part, with_title(doc.layer, doc.title, text))])
            if worth:
                self.db.run("INSERT INTO unembedded VALUES (?)", part)

    def _add_words(self, parts: Iterable[tuple[int, str]]) -> None:
        self.db.many("INSERT INTO part_words (rowid, text) VALUES (?, ?)", ((n, searchable(text)) for n, text in parts))
