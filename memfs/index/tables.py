"""The open index: one database, and a small class for each group of its tables."""

import zlib
from pathlib import Path

from memfs.index import docs, events, fact_words, facts, files, ledger, pages, snapshots, sources, work
from memfs.index.database import Database
from memfs.index.vector_cache import VectorCache
from memfs.records.pages import ATTACHED

# Raise this when the same files would be indexed differently. A changed schema rebuilds by itself.
GENERATION = 4
SCHEMA = "".join(module.SCHEMA for module in (files, events, ledger, facts, fact_words, pages, docs, sources, work))
VERSION = zlib.crc32(f"{GENERATION}{SCHEMA}".encode()) >> 1 or 1
CONTENTS = {
    "events": "SELECT * FROM events",
    "records": "SELECT * FROM records",
    "facts": "SELECT * FROM facts",
    "pages": "SELECT b.*, p.id, p.title FROM blocks b FULL JOIN pages p USING (path)",
    "searchable texts": f"SELECT {docs.COLUMNS} FROM docs WHERE kind != '{ATTACHED}'",
}


class Index:
    def __init__(self, path: Path) -> None:
        self.db = Database(path)
        self.files = files.Files(self.db)
        self.events = events.Events(self.db)
        self.records = ledger.Records(self.db)
        self.facts = facts.Facts(self.db)
        self.fact_words = fact_words.FactWords(self.db)
        self.pages = pages.Pages(self.db)
        self.docs = docs.Docs(self.db)
        self.sources = sources.Sources(self.db)
        self.work = work.Work(self.db)

    def is_current(self) -> bool:
        """Whether this release made it. A new, empty file is not."""
        return bool(self.db.value("PRAGMA user_version") == VERSION)

    def create(self) -> None:
        with self.db.transaction():
            self.db.script(f"{SCHEMA}; PRAGMA user_version = {VERSION}")
        snapshots.drop(self.db)

    def is_sound(self) -> bool:
        return bool(self.db.value("PRAGMA quick_check(1)") == "ok")

    def digests(self) -> dict[str, int]:
        """A checksum of each part. Two indexes of the same files have the same."""
        with self.db.transaction(write=False):
            return {
                part: sum(zlib.crc32(repr(row).encode()) for row in self.db.connection.execute(query))
                for part, query in CONTENTS.items()
            }

    def scrub(self) -> bool:
        """Clear deleted text from every table, free page, log and cache, unless a reader needs it."""
        self.docs.scrub()
        snapshots.drop(self.db)
        return all([self.db.scrub(), VectorCache(self.db).scrub()])

    def close(self) -> None:
        self.db.close()
