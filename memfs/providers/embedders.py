"""Choosing the embedder. A process loads each model once, however many vaults it opens."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from memfs.config import MachineSettings
from memfs.errors import MemfsError

if TYPE_CHECKING:
    import numpy as np


class Embedder(Protocol):
    local: bool

    @property
    def name(self) -> str:
        """Vectors made under different names are never compared."""

    def embed(self, texts: Sequence[str], queries: int = 0) -> "np.ndarray":
        """A unit vector for each text, of which the first few may be queries. Raises `ProviderError` if it cannot."""


class Prefixes(NamedTuple):
    """What some models want before a query, and before any other text."""

    query: str = ""
    text: str = ""

    def on(self, texts: Sequence[str], queries: int) -> list[str]:
        return [(self.query if at < queries else self.text) + text for at, text in enumerate(texts)]

    @property
    def label(self) -> str:
        """For an embedder's name. A query's prefix changes no stored vector."""
        return f", prefix {self.text.strip()!r}" if self.text else ""


NO_PREFIXES = Prefixes()


def embedder_for(settings: MachineSettings) -> Embedder | None:
    """The configured embedder, or None when it is off. Nothing is fetched until it is first used."""
    if settings.embedder == "off":
        return None
    given = (settings.embed_query_prefix, settings.embed_text_prefix)
    prefixes = Prefixes(*(f"{each.rstrip()} " if each else "" for each in given))
    if settings.embedder == "local":
        return _local(settings.embed_model, prefixes)
    if not settings.embed_url or not settings.embed_model:
        raise MemfsError(
            "The embedder `endpoint` needs a URL and a model.", "Set MEMFS_EMBED_URL and MEMFS_EMBED_MODEL."
        )
    return _endpoint(settings.embed_url, settings.embed_model, settings.embed_key, prefixes)


@cache
def _local(model: str | None, prefixes: Prefixes) -> Embedder:
    from memfs.providers.embed_local import DEFAULT_MODEL, LocalEmbedder

    return LocalEmbedder(model or DEFAULT_MODEL, prefixes)


@cache
def _endpoint(url: str, model: str, key: str | None, prefixes: Prefixes) -> Embedder:
    from memfs.providers.embed_endpoint import EndpointEmbedder

    return EndpointEmbedder(url, model, key, prefixes)
