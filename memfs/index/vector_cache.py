"""Vectors by model and hash of text, in a file beside the index that outlives it. A rebuild then embeds nothing.

It may be lost or damaged at any time, and each row has a checksum. It is open only while it is used, and has no
write-ahead log, so no process keeps an earlier state of it alive.
"""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import apsw

from memfs.english.words import plain_words
from memfs.index.database import BUSY_MILLISECONDS, DAMAGE, Database, Row
from memfs.index.docs import with_title
from memfs.index.search import Search

NAME = "vectors.db"
SCHEMA = """
CREATE TABLE IF NOT EXISTS origins (model TEXT PRIMARY KEY, origin BLOB, space BLOB);
CREATE TABLE IF NOT EXISTS vectors (hash BLOB, space BLOB, word TEXT, vector BLOB, bits BLOB, checksum INTEGER);
CREATE UNIQUE INDEX IF NOT EXISTS vectors_by_hash ON vectors (hash, space, word IS NULL);
CREATE TABLE IF NOT EXISTS purges (count INTEGER);
"""
UNUSABLE = (*DAMAGE, apsw.SQLError, UnicodeError, TypeError)  # the last three come of damage that SQLite cannot see
SPARE = 2000  # rows that it may have past twice what the index needs
COUNTED_EVERY = 1000  # rows
PAGE = 2000

Vector = tuple[bytes, bytes]  # as the index stores it, and its signs


def embedded_text(layer: str, title: str, text: str) -> str:
    return with_title(layer, title, text).strip()


class VectorCache:
    """That of one index. An index in memory has none, and a failure here only costs time."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._path = db.path.with_name(NAME) if db.connection.filename else None

    def origin(self, model: str) -> bytes | None:
        with self._failing_quietly(), self._open() as cache:
            for origin, space in cache.execute("SELECT origin, space FROM origins WHERE model = ?", (model,)):
                return bytes(origin) if space == _space(model, origin) else None
        return None

    def texts(self, model: str, origin: bytes, texts: Iterable[str]) -> dict[str, Vector]:
        """Those of them that it has."""
        found, space = dict[str, Vector](), _space(model, origin)
        own = "SELECT vector, bits, checksum FROM vectors WHERE hash = ? AND space = ? AND word IS NULL"
        with self._failing_quietly(), self._open() as cache:
            for text in texts:
                for vector, bits, checksum in cache.execute(own, (key := text_hash(text), space)).fetchall():
                    found |= {text: (vector, bits)} if checksum == zlib.crc32(key + vector + bits) else {}
        return found

    def words(self, model: str, origin: bytes, limit: int) -> list[tuple[str, bytes]]:
        """In the order in which they came."""
        own = "SELECT word, vector, checksum FROM vectors WHERE space = ? AND word IS NOT NULL ORDER BY rowid LIMIT ?"
        with self._failing_quietly(), self._open() as cache:
            rows = cache.execute(own, (_space(model, origin), limit)).fetchall()
            return [
                (word, vector) for word, vector, checksum in rows if checksum == zlib.crc32(text_hash(word) + vector)
            ]
        return []

    def put(self, model: str, origin: bytes, texts: Mapping[str, Vector], words: Iterable[tuple[str, bytes]]) -> None:
        space, purges = _space(model, origin), self._purges()
        given: list[tuple[bytes, str | None, bytes, bytes]] = [
            (text_hash(t), None, *vector) for t, vector in texts.items()
        ]
        given += [(text_hash(word), word, vector, b"") for word, vector in words]
        rows = ((key, space, word, vector, bits, zlib.crc32(key + vector + bits)) for key, word, vector, bits in given)
        with self._failing_quietly(), self._open(create=True) as cache:
            cache.execute(f"BEGIN IMMEDIATE; {SCHEMA}")
            if cache.execute("SELECT 1 FROM purges WHERE count > ?", (purges,)).fetchall():
                return  # another process has replaced this index, and purged from the new one
            cache.execute("INSERT OR REPLACE INTO origins VALUES (?, ?, ?)", (model, origin, space))
            cache.execute("INSERT INTO purges SELECT ? WHERE NOT EXISTS (SELECT 1 FROM purges)", (purges,))
            cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?, ?, ?)", rows)
            cache.execute("COMMIT")

    def last_row(self) -> int:
        return self._number("SELECT max(rowid) FROM vectors")

    def trim(self, model: str, since: int) -> None:
        """Keep it in proportion to the index. `since` is an earlier `last_row`, by which it is counted only seldom."""
        if self.last_row() // COUNTED_EVERY != since // COUNTED_EVERY:
            needed = self._db.value("SELECT (SELECT count(*) FROM signs) + (SELECT count(*) FROM word_vectors)")
            if self._number("SELECT count(*) FROM vectors") > 2 * needed + SPARE:
                self._keep_needed(model)

    def scrub(self) -> bool:
        """Leave nothing of a text or a word that the index no longer has. False if another process prevents that."""
        return not self._exists() or self._keep_needed(None) or self._delete()

    def predates_a_purge(self) -> bool:
        """An index that was rebuilt from masked logs has nothing to scrub, and this file still may."""
        return self._exists() and self._number("SELECT count FROM purges") != self._purges()

    def take_over(self) -> None:
        """Keep the vectors of an index that is about to go. A release without this file may have made it."""
        state = Search(self._db).state()
        queue = self._db.value("SELECT name FROM sqlite_master WHERE name IN ('work', 'stale')")  # `stale` in format 1
        if "model" not in state or self._db.value(f"SELECT 1 FROM {queue} WHERE kind = 'purge'"):
            return
        model, origin = state["model"], state["origin"]
        if self.origin(model) not in (None, origin):
            return  # the index may be going because it is damaged
        vectors = "JOIN vectors v ON v.part = parts.n JOIN signs s ON s.part = parts.n"
        for rows in self._parts(", vector, bits", vectors):
            texts = {embedded_text(*row[1:4]): (row[4], row[5]) for row in rows}
            had = self.texts(model, origin, texts)
            self.put(model, origin, {text: vector for text, vector in texts.items() if text not in had}, ())
        known = dict(self.words(model, origin, -1))
        words = self._db.rows("SELECT word, vector FROM word_vectors ORDER BY n")
        self.put(model, origin, {}, ((word, vector) for word, vector in words if word not in known))

    def needed(self) -> set[bytes]:
        """The hashes of the index's texts and of their words."""
        found, words = set[bytes](), set[str]()
        for rows in self._parts():
            texts = [embedded_text(*row[1:]) for row in rows]
            found.update(map(text_hash, texts))
            words.update(plain_words(" ".join(texts)))
        return found.union(map(text_hash, words))

    def _keep_needed(self, model: str | None) -> bool:
        """For one model; or for each, as after a purge. Return whether that was done."""
        needed, purges = self.needed(), self._purges()
        with self._failing_quietly(), self._open() as cache:
            cache.create_scalar_function("needed", lambda key: key in needed)
            cache.execute("DELETE FROM origins WHERE model != ?", (model,))
            cache.execute("DELETE FROM vectors WHERE NOT needed(hash) OR space NOT IN (SELECT space FROM origins)")
            cache.execute("VACUUM; UPDATE purges SET count = ? WHERE ? IS NULL", (purges, model))
            return True
        return False

    def _parts(self, columns: str = "", joins: str = "") -> Iterator[list[Row]]:
        """Those that get vectors, with what `embedded_text` needs."""
        select = f"SELECT parts.n, layer, title, text{columns} FROM parts JOIN docs ON docs.n = doc {joins}"
        last = 0
        while rows := self._db.rows(f"{select} WHERE worth AND parts.n > ? ORDER BY parts.n LIMIT {PAGE}", last):
            yield rows
            last = rows[-1][0]

    def _purges(self) -> int:
        return int(self._db.value("SELECT count(DISTINCT id) FROM record_lines WHERE type = 'purge'"))

    def _number(self, sql: str) -> int:
        with self._failing_quietly(), self._open() as cache:
            return int(cache.execute(sql).get or 0)
        return 0

    def _exists(self) -> bool:
        return bool(self._path and self._path.exists())

    @contextmanager
    def _open(self, create: bool = False) -> Iterator[Any]:
        if not self._path:
            raise apsw.CantOpenError
        flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE * create
        with closing(apsw.Connection(str(self._path), flags)) as cache:
            cache.set_busy_timeout(BUSY_MILLISECONDS)
            cache.execute("PRAGMA synchronous=OFF")
            if not create and not cache.pragma("schema_version"):
                raise apsw.CantOpenError  # another process is making it
            yield cache

    @contextmanager
    def _failing_quietly(self) -> Iterator[None]:
        """The index is not read in here, since its damage would be taken for this file's."""
        try:
            yield
        except UNUSABLE:
            self._delete()
        except apsw.Error:
            pass

    def _delete(self) -> bool:
        with suppress(OSError):
            for path in (self._path, Path(f"{self._path}-journal")) if self._path else ():
                path.unlink(missing_ok=True)
        return not self._exists()


def hand_over(index: Path) -> None:
    """Whatever can still be read of this index's vectors."""
    with suppress(apsw.Error, UnicodeError, TypeError, KeyError):
        if index.exists():
            with closing(Database(index)) as db:
                VectorCache(db).take_over()


def text_hash(text: str) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=16).digest()


def _space(model: str, origin: bytes) -> bytes:
    """Vectors are measured from an origin, so only those with the same one can stand together."""
    return hashlib.blake2b(model.encode("utf-8", "replace") + origin, digest_size=8).digest()
