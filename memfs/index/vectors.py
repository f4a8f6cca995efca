"""Vectors, in sqlite-vec's int8 form, with their sign bits beside them for a first quick pass.

All the vectors of an index come from one model, the one that `search_state` names.
"""

import json
from collections.abc import Iterable, Sequence

from memfs.index.database import Database
from memfs.index.search import LISTED


class Vectors:
    def __init__(self, db: Database) -> None:
        self.db = db

    def adopt(self, model: str, origin: bytes) -> None:
        """Start over with another model. `origin` is the point that its vectors are measured from."""
        with self.db.transaction():
            self.db.script(
                "DELETE FROM vectors; DELETE FROM signs; DELETE FROM word_vectors;"
                "INSERT OR IGNORE INTO unembedded SELECT n FROM parts WHERE worth;"
                "UPDATE search_state SET value = hex(randomblob(8)) WHERE name = 'edition'"
            )
            self.note("model", model)
            self.note("origin", origin)

    def note(self, name: str, value: str | bytes | None) -> None:
        self.db.run("INSERT OR REPLACE INTO search_state VALUES (?, ?)", name, value)

    def waiting(self) -> int:
        return int(self.db.value("SELECT count(*) FROM unembedded"))

    def next_waiting(self, limit: int) -> list[int]:
        """The newest first: they are the likeliest to be asked for."""
        return self.db.column("SELECT part FROM unembedded ORDER BY part DESC LIMIT ?", limit)

    def put(self, vectors: Iterable[tuple[int, bytes, bytes]]) -> None:
        """Store each part's vector and signs, unless it was dropped or embedded meanwhile."""
        with self.db.transaction():
            for part, vector, bits in vectors:
                if self.db.run("DELETE FROM unembedded WHERE part = ?", part):
                    self.db.run("INSERT INTO vectors VALUES (?, ?)", part, vector)
                    self.db.run("INSERT INTO signs (part, bits) VALUES (?, ?)", part, bits)

    def get(self, parts: Sequence[int]) -> list[tuple[int, bytes]]:
        return self.db.rows(f"SELECT part, vector FROM vectors WHERE part IN {LISTED}", json.dumps(parts))

    def signs_after(self, number: int, limit: int) -> list[tuple[int, int, bytes]]:
        return self.db.rows("SELECT n, part, bits FROM signs WHERE n > ? ORDER BY n LIMIT ?", number, limit)

    def nearest(self, vector: bytes, parts: Sequence[int], limit: int) -> list[int]:
        """The closest of these parts, by exact cosine."""
        self._load_extension()
        distance = "vec_distance_cosine(vec_int8(vector), vec_int8(?))"
        sql = f"SELECT part FROM vectors WHERE part IN {LISTED} ORDER BY {distance} LIMIT ?"
        return self.db.column(sql, json.dumps(parts), vector, limit)

    def words_after(self, number: int) -> list[tuple[int, str, bytes]]:
        return self.db.rows("SELECT n, word, vector FROM word_vectors WHERE n > ? ORDER BY n", number)

    def word_count(self) -> int:
        return int(self.db.value("SELECT count(*) FROM (SELECT word FROM word_vectors)"))

    def new_words(self, words: Iterable[str]) -> list[str]:
        sql = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM word_vectors WHERE word = value)"
        return self.db.column(sql, json.dumps(list(words)))

    def put_words(self, words: Iterable[tuple[str, bytes]]) -> None:
        self.db.many("INSERT OR IGNORE INTO word_vectors (word, vector) VALUES (?, ?)", words)

    def _load_extension(self) -> None:
        import sqlite_vec

        with self.db.guard:
            if not self.db.value("SELECT 1 FROM pragma_module_list WHERE name = 'vec0'"):
                self.db.connection.enable_load_extension(True)
                self.db.connection.load_extension(sqlite_vec.loadable_path())
                self.db.connection.enable_load_extension(False)
