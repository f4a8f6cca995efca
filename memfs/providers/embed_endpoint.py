"""Any endpoint that speaks OpenAI's `/embeddings`."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import numpy as np

from memfs.errors import ProviderError
from memfs.text.tokens import clip
from memfs.text.unicode import encodable

if TYPE_CHECKING:
    from openai import OpenAI

TIMEOUT_SECONDS = 30
MOST_CHARACTERS = 2000
HINT = "Check MEMFS_EMBED_URL, MEMFS_EMBED_MODEL and MEMFS_EMBED_KEY."


class EndpointEmbedder:
    local = False

    def __init__(self, url: str, model: str, key: str | None) -> None:
        self._url, self._model, self._key = url, model, key
        self.name = f"{model} at {urlsplit(url).netloc.rpartition('@')[2]}"

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        import openai

        inputs = [encodable(text[:MOST_CHARACTERS]).strip() or "." for text in texts]
        try:
            reply = self._client.embeddings.create(model=self._model, input=inputs, encoding_format="float")
            items = sorted(reply.data, key=lambda item: item.index or 0)
            vectors = np.array([item.embedding for item in items], dtype=np.float32)
        except openai.OpenAIError as error:
            said = clip(str(error).replace(self._key or "\0", "[key]"), 160).rstrip(".")
            raise ProviderError(f"The embedding model {self.name} failed: {said}.", HINT) from error
        except (AttributeError, TypeError, ValueError) as error:
            raise ProviderError(f"The reply of {self.name} holds no embeddings.", HINT) from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
            raise ProviderError(f"{self.name} did not return one vector for each text.", HINT)
        unit: np.ndarray = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        return unit

    @cached_property
    def _client(self) -> "OpenAI":
        from openai import OpenAI

        # Without a key of its own, the client would send OPENAI_API_KEY to this endpoint.
        return OpenAI(base_url=self._url, api_key=self._key or "none", timeout=TIMEOUT_SECONDS, max_retries=1)
