"""Keeping an index's vectors up to date. numpy and the model load only when there is something to embed."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol

from memfs.index.search import Search
from memfs.index.tables import Index
from memfs.index.vectors import Vectors
from memfs.providers.embedders import Embedder

TOP_UP = 32  # parts without a vector that are embedded before a recall


class Indexed(Protocol):
    index: Index


class Embedding:
    def __init__(self, store: Indexed, embedder: Callable[[], Embedder | None]) -> None:
        self._store, self._load = store, embedder

    @cached_property
    def embedder(self) -> Embedder | None:
        return self._load()

    def update(self, progress: Callable[[int, int], None] | None = None) -> int:
        """Return how many vectors were made. `progress` is told how many of how many."""
        db, embedder = self._store.index.db, self.embedder
        if not embedder:
            return 0
        model = Search(db).state().get("model")
        if not Vectors(db).next_waiting(1) and model in (None, embedder.name):
            return 0
        from memfs.store.vectorize import embed_waiting

        return embed_waiting(db, embedder, progress)

    def top_up(self) -> None:
        """What was just remembered or edited is found by meaning too. A backlog is left to `distill`."""
        db = self._store.index.db
        few = 0 < len(Vectors(db).next_waiting(TOP_UP + 1)) <= TOP_UP
        if few and self.embedder and not Search(db).state().get("problem"):
            self.update()

    def status(self) -> dict[str, Any]:
        """The embedder in use, how many parts wait for a vector, and why it last failed."""
        db, embedder = self._store.index.db, self.embedder
        if not embedder:
            return {"embedder": "off", "waiting": 0, "problem": None}
        return {
            "embedder": embedder.name,
            "waiting": Vectors(db).waiting(),
            "problem": Search(db).state().get("problem"),
        }
