"""The words by which a later message finds a fact. Working them out again would take longer than reading it."""

from collections import Counter
from collections.abc import Collection, Iterable

from memfs.index.database import ANY_OF, Database, listed

SCHEMA = "CREATE TABLE fact_words (id TEXT PRIMARY KEY, telling TEXT, plain TEXT) WITHOUT ROWID;"


class FactWords:
    def __init__(self, db: Database) -> None:
        self.db = db

    def put(self, id: str, telling: Iterable[str], plain: Iterable[str]) -> None:
        """Of a fact as it is before settling: the words that tell what it is about, and all its words."""
        self.db.run("INSERT INTO fact_words VALUES (?, ?, ?)", id, " ".join(telling), f" {' '.join(plain)} ")

    def drop(self, id: str) -> None:
        self.db.run("DELETE FROM fact_words WHERE id = ?", id)

    def telling(self, ids: Iterable[str]) -> dict[str, frozenset[str]]:
        rows = self.db.rows(f"SELECT id, telling FROM fact_words WHERE id {ANY_OF}", listed(ids))
        return {id: frozenset(words.split()) for id, words in rows}

    def with_half_of(self, words: Collection[str]) -> list[str]:
        """The facts that have at least half of these words."""
        holding = "SELECT id FROM fact_words WHERE instr(plain, ?)"
        counts = Counter(id for word in words for id in self.db.column(holding, f" {word} "))
        return [id for id, count in counts.items() if 2 * count >= len(words)]
