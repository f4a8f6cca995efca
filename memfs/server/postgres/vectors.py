"""Each vault's vectors by model and hash of the text, so that what one replica has embedded no other does."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from memfs.errors import ProviderError
from memfs.index.tables import Index
from memfs.index.vector_cache import VectorCache, text_hash
from memfs.providers.embedders import Embedder
from memfs.server.postgres.database import Database, execute
from memfs.server.postgres.tables import Tables

if TYPE_CHECKING:
    import numpy as np

FIND = """
SELECT text_hash, vector FROM vectors
WHERE vault = (SELECT id FROM vaults WHERE name = ?) AND model = ? AND text_hash = ANY(?)
"""
# The lock waits for a purge that is under way. After one, these may be of words that it removed.
KEEP = """
INSERT INTO vectors
SELECT id, ?, text_hash, vector FROM (SELECT id FROM vaults WHERE name = ? AND epoch = ? FOR SHARE) unpurged,
unnest(?::bytea[], ?::bytea[]) AS made (text_hash, vector) ORDER BY text_hash ON CONFLICT DO NOTHING
"""


class Shared:
    """Vectors are kept at half precision. They are also given so, or replicas would rank differently."""

    def __init__(self, embedder: Embedder, database: Database, vault: str, epoch: Callable[[], str]) -> None:
        self._embedder, self._database, self._vault, self._epoch = embedder, database, vault, epoch
        self.local = embedder.local

    @property
    def name(self) -> str:
        return self._embedder.name

    def embed(self, texts: Sequence[str], queries: int = 0) -> "np.ndarray":
        import numpy as np

        assert not queries, "what somebody asks is never stored"
        hashes, epoch = list(map(text_hash, texts)), self._epoch()
        found = dict(self._database.rows(FIND, self._vault, self.name, hashes))
        if missing := {each: text for each, text in zip(hashes, texts, strict=True) if each not in found}:
            made = [row.tobytes() for row in self._embedder.embed(list(missing.values())).astype("<f2")]
            self._database.run(KEEP, self.name, self._vault, epoch, list(missing), made)
            found |= zip(missing, made, strict=True)
        if len(set(map(len, found.values()))) > 1:
            raise ProviderError(f"{self.name} now gives vectors of another size.", "Give the new model another name.")
        return np.frombuffer(b"".join(map(found.__getitem__, hashes)), "<f2").reshape(len(texts), -1).astype(np.float32)


def keep_only(tables: Tables, index: Index) -> None:
    """After a purge: those of the texts and words that the index still has."""
    from memfs.store.vectorize import UNRELATED

    needed = VectorCache(index.db).needed().union(map(text_hash, UNRELATED))
    stored = execute(tables.connection, "SELECT text_hash FROM vectors WHERE vault = ?", tables.head.id)
    gone = [each for (each,) in stored if each not in needed]
    execute(tables.connection, "DELETE FROM vectors WHERE vault = ? AND text_hash = ANY(?)", tables.head.id, gone)
