"""One recall asks many vaults, and each would embed the same query again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from memfs.providers.embedders import Embedder

if TYPE_CHECKING:
    import numpy as np

_made: "ContextVar[dict[tuple[str, ...], np.ndarray]]" = ContextVar("made")


class CachedEmbedder:
    """An embedder that does no work twice inside `embedding_once`."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self.local = embedder, embedder.local

    @property
    def name(self) -> str:
        return self._embedder.name

    def embed(self, texts: Sequence[str], queries: int = 0) -> "np.ndarray":
        made, key = _made.get({}), (self.name, str(queries), *texts)
        if key not in made:
            made[key] = self._embedder.embed(texts, queries)
        return made[key].copy()


@contextmanager
def embedding_once() -> Iterator[None]:
    """Nothing outlasts it, so no caller can time what another has asked."""
    token = _made.set({})
    try:
        yield
    finally:
        _made.reset(token)
