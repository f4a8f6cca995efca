"""Any endpoint that speaks OpenAI's `/embeddings`."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import numpy as np

from memfs.errors import ProviderError
from memfs.providers.embedders import NO_PREFIXES, Prefixes
from memfs.providers.openai_client import client_for
from memfs.text.tokens import clip
from memfs.text.unicode import encodable

if TYPE_CHECKING:
    from openai import OpenAI

TIMEOUT_SECONDS = 30
MOST_CHARACTERS = 2000
SHORTEST_CUT = 100
BLANK = "."
REFUSALS = (400, 413, 422, 500)  # llama.cpp answers a text that is too long with 500
HINT = "Check MEMFS_EMBED_URL, MEMFS_EMBED_MODEL and MEMFS_EMBED_KEY."


class _RefusedError(ProviderError):
    """Fewer or shorter texts may pass."""


class EndpointEmbedder:
    local = False

    def __init__(self, url: str, model: str, key: str | None, prefixes: Prefixes = NO_PREFIXES) -> None:
        self._url, self._model, self._key, self._prefixes = url, model, key, prefixes
        self.name = f"{model} at {urlsplit(url).netloc.rpartition('@')[2]}{prefixes.label}"

    def embed(self, texts: Sequence[str], queries: int = 0) -> np.ndarray:
        inputs = [encodable(text[:MOST_CHARACTERS]).strip() or BLANK for text in texts]
        return self._in_halves(self._prefixes.on(inputs, queries))

    def _in_halves(self, texts: list[str]) -> np.ndarray:
        """Endpoints cap a batch and a text's length. A text that is refused at any length gets a blank's vector."""
        try:
            return self._vectors(texts)
        except _RefusedError:
            if texts == [BLANK]:
                raise
        if len(texts) == 1:
            return self._in_halves([texts[0][: len(texts[0]) // 2] if len(texts[0]) > SHORTEST_CUT else BLANK])
        middle = len(texts) // 2
        return np.concatenate([self._in_halves(texts[:middle]), self._in_halves(texts[middle:])])

    def _vectors(self, texts: list[str]) -> np.ndarray:
        import openai

        try:
            reply = self._client.embeddings.create(model=self._model, input=texts, encoding_format="float")
            items = sorted(reply.data, key=lambda item: item.index or 0)
            vectors = np.array([item.embedding for item in items], dtype=np.float32)
        except openai.OpenAIError as error:
            said = clip(str(error).replace(self._key or "\0", "[key]"), 160).rstrip(".")
            kind = _RefusedError if getattr(error, "status_code", None) in REFUSALS else ProviderError
            raise kind(f"The embedding model {self.name} failed: {said}.", HINT) from error
        except (AttributeError, TypeError, ValueError) as error:
            raise ProviderError(f"The reply of {self.name} holds no embeddings.", HINT) from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
            raise ProviderError(f"{self.name} did not return one vector for each text.", HINT)
        unit: np.ndarray = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        return unit

    @cached_property
    def _client(self) -> "OpenAI":
        return client_for(self._url, self._key, TIMEOUT_SECONDS, retries=1, past_limits=True)
