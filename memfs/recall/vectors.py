"""Vector search: sign bits choose a shortlist among all parts, and the shortlist is measured exactly."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from memfs.index.arrays import agreement, cosines, normalized, packed
from memfs.index.vectors import Vectors
from memfs.providers.embedders import Embedder
from memfs.recall.catalog import Catalog
from memfs.store.vectorize import measured

SHORTLIST = 5  # times as many as are wanted
MANY = 20_000  # scores, from which on a sample of them is looked at first
STRIDE = 31


class QueryVectors(NamedTuple):
    topic: np.ndarray
    words: np.ndarray | None


def word_vectors(embedder: Embedder, origin: bytes, known: Mapping[str, np.ndarray | None]) -> np.ndarray | None:
    """`known` has the query's words, each with its vector if the vault has one."""
    if not embedder.local:
        return None
    unknown = [word for word, vector in known.items() if vector is None]
    fresh = iter(measured(embedder, unknown, origin) if unknown else ())
    return np.array([next(fresh) if vector is None else vector for vector in known.values()])


class VectorSearch:
    def __init__(self, vectors: Vectors, catalog: Catalog, query: QueryVectors) -> None:
        self._vectors, self._catalog, self.query = vectors, catalog, query
        self.centre = np.zeros_like(query.topic) if catalog.contents.centre is None else catalog.contents.centre
        self.topic = normalized(query.topic - self.centre)
        self.agreement = agreement(catalog.signs, self.topic)
        self._held, self._packed = catalog.held(len(self.topic)), packed(self.topic)

    def nearest(self, among: np.ndarray, count: int) -> np.ndarray:
        """The closest first."""
        parts = best(self.agreement, among & self._catalog.embedded, count * SHORTLIST)
        if len(parts) <= count:
            return parts
        if np.count_nonzero(lacking := self._held.lacks(parts)) > 2 * count:  # sqlite-vec measures them where they lie
            closest = self._vectors.nearest(bytes(self._packed), parts[lacking].tolist(), count)
            parts = np.concatenate([parts[~lacking], closest])
        parts.sort()
        closeness = cosines(self._held.of(parts, self._vectors), self._packed.astype(np.float32))
        return parts[(-closeness).argsort(kind="stable")[:count]]

    def of(self, parts: np.ndarray) -> np.ndarray:
        """The vectors of parts that have one, as they are stored."""
        return self._held.of(parts, self._vectors).astype(np.float32)


def best(scores: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    """The parts with the highest scores, in no order. Of equals, the newest."""
    parts = _contending(scores, among, count) if len(scores) > MANY else among.nonzero()[0]
    if len(parts) <= count:
        return parts
    values = scores[parts]
    least = np.partition(values, -count)[-count]
    above = parts[values > least]
    return np.concatenate([above, parts[values == least][len(above) - count :]])


def _contending(scores: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    """Sorted parts that include the best. A sample shows a score that a few times `count` are likely to reach."""
    sample, place = scores[::STRIDE][among[::STRIDE]], 2 * count // STRIDE + 8
    if len(sample) > place:
        parts: np.ndarray = (among & (scores >= np.partition(sample, -place)[-place])).nonzero()[0]
        if len(parts) > count:
            return parts
    return among.nonzero()[0]


def distinct(*parts: np.ndarray) -> np.ndarray:
    """All of these, sorted. `np.unique` is several times slower, and imports much."""
    found: np.ndarray = np.concatenate(parts, dtype=np.intp)
    found.sort()
    return np.concatenate([found[:1], found[1:][found[1:] != found[:-1]]])
