"""Vector search: sign bits choose a shortlist among all parts, and sqlite-vec measures the shortlist exactly."""

from dataclasses import dataclass

import numpy as np

from memfs.index.vectors import Vectors
from memfs.providers.embedders import Embedder
from memfs.recall.catalog import Catalog, normalized, units
from memfs.recall.embedding import measured, packed, sign_bits
from memfs.recall.query import Query

SHORTLIST = 5  # times as many as are wanted


@dataclass(frozen=True, slots=True)
class QueryVectors:
    text: np.ndarray
    topic: np.ndarray
    words: np.ndarray | None


def embed_query(embedder: Embedder, query: Query, origin: bytes) -> QueryVectors:
    words = query.words if embedder.local else ()
    texts = list(dict.fromkeys([query.text, query.topic]))
    vectors = measured(embedder, [*texts, *words], origin)
    return QueryVectors(vectors[0], vectors[len(texts) - 1], vectors[len(texts) :] if words else None)


class Meaning:
    def __init__(self, vectors: Vectors, catalog: Catalog, query: QueryVectors) -> None:
        self._vectors, self._catalog, self.query = vectors, catalog, query
        self.centre = np.zeros_like(query.text) if catalog.centre is None else catalog.centre
        self.text, self.topic = normalized(query.text - self.centre), normalized(query.topic - self.centre)
        self.agreement = np.full(len(catalog), 64 * len(catalog.signs), np.int16)
        for row, bits in zip(catalog.signs, sign_bits(self.topic[None])[0], strict=True):
            self.agreement -= np.bitwise_count(row ^ bits)

    def nearest(self, among: np.ndarray, count: int) -> np.ndarray:
        shortlist = best(self.agreement, among & self._catalog.embedded, count * SHORTLIST)
        if len(shortlist) <= count:
            return shortlist
        return np.array(self._vectors.nearest(bytes(packed(self.topic)), shortlist.tolist(), count), np.intp)

    def of(self, parts: np.ndarray) -> np.ndarray:
        """The vectors of these sorted parts, with zeros for those that have none."""
        found = np.zeros((len(parts), len(self.text)), np.float32)
        if rows := self._vectors.get(parts.tolist()):
            numbers, blobs = zip(*rows, strict=True)
            found[np.searchsorted(parts, numbers)] = units(blobs)
        return found


def best(scores: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    """The parts with the highest scores, in no order. Of equals, the newest."""
    parts = np.flatnonzero(among)
    if len(parts) <= count:
        return parts
    values = scores[parts]
    least = np.partition(values, -count)[-count]
    above = parts[values > least]
    return np.concatenate([above, parts[values == least][len(above) - count :]])
