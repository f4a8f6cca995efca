"""Choosing the embedder. A process loads each model once, however many vaults it opens."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Protocol

from memfs.config import MachineSettings
from memfs.errors import MemfsError

if TYPE_CHECKING:
    import numpy as np


class Embedder(Protocol):
    name: str  # vectors made under different names are never compared
    local: bool

    def embed(self, texts: Sequence[str]) -> "np.ndarray":
        """A unit vector for each text. Raises `ProviderError` when the model cannot be had."""


def embedder_for(settings: MachineSettings) -> Embedder | None:
    """The configured embedder, or None when it is off. Nothing is fetched until it is first used."""
    if settings.embedder == "off":
        return None
    if settings.embedder == "local":
        return _local(settings.embed_model)
    if not settings.embed_url or not settings.embed_model:
        raise MemfsError(
            "The embedder `endpoint` needs a URL and a model.", "Set MEMFS_EMBED_URL and MEMFS_EMBED_MODEL."
        )
    return _endpoint(settings.embed_url, settings.embed_model, settings.embed_key)


@cache
def _local(model: str | None) -> Embedder:
    from memfs.providers.embed_local import DEFAULT_MODEL, LocalEmbedder

    return LocalEmbedder(model or DEFAULT_MODEL)


@cache
def _endpoint(url: str, model: str, key: str | None) -> Embedder:
    from memfs.providers.embed_endpoint import EndpointEmbedder

    return EndpointEmbedder(url, model, key)
