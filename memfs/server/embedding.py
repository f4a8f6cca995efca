"""One recall asks many vaults, and each would embed the same query again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from memfs.providers.embedders import Embedder

if TYPE_CHECKING:
    import numpy as np

_made: "ContextVar[dict[tuple[str, bool, str], np.ndarray]]" = ContextVar("made")


class CachedEmbedder:
    """An embedder that does no work twice inside `embedding_once`."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self.local = embedder, embedder.local

    @property
    def name(self) -> str:
        return self._embedder.name

    def embed(self, texts: Sequence[str], queries: int = 0) -> "np.ndarray":
        import numpy as np

        if (made := _made.get(None)) is None or not texts:
            return self._embedder.embed(texts, queries)
        keys = [(self.name, at < queries, text) for at, text in enumerate(texts)]
        if missing := [key for key in dict.fromkeys(keys) if key not in made]:
            vectors = self._embedder.embed([text for _, _, text in missing], sum(asked for _, asked, _ in missing))
            made.update(zip(missing, vectors, strict=True))
        return np.stack([made[key] for key in keys])


@contextmanager
def embedding_once() -> Iterator[None]:
    """Nothing outlasts it, so no caller can time what another has asked."""
    token = _made.set({})
    try:
        yield
    finally:
        _made.reset(token)
