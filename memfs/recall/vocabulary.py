"""The vault's words, with a vector for each."""

from collections.abc import Sequence

import numpy as np

from memfs.index.arrays import agreement, cosines, normalized, rows_of, sign_bits

RELATED_WORDS = 9  # a word of the vault is the nearest to itself
SHORTLIST = 10  # times as many
NEIGHBOUR = np.dtype([("cosine", "<f4"), ("place", "<i4")])


class Vocabulary:
    def __init__(self) -> None:
        self.words: list[str] = []
        self._places: dict[str, int] = {}
        self._vectors = np.zeros((0, 0), np.int8)
        self._signs = np.zeros((0, 0), np.uint64)
        self.neighbours = np.zeros((0, RELATED_WORDS), NEIGHBOUR)  # of each word, once they have been sought

    def extend(self, words: Sequence[str], blobs: Sequence[bytes]) -> None:
        vectors = rows_of(blobs)
        signs = sign_bits(vectors).T
        self._signs = np.concatenate([self._signs, signs], axis=1) if self.words else signs.copy()
        self._vectors = np.concatenate([self._vectors, vectors]) if self.words else vectors
        self._places.update(zip(words, range(len(self.words), len(self._vectors)), strict=True))
        self.words += words
        self.neighbours = np.zeros((len(self.words), RELATED_WORDS), NEIGHBOUR)

    def vector(self, word: str) -> np.ndarray | None:
        return normalized(self._vectors[self._places[word]].astype(np.float32)) if word in self._places else None

    def nearest(self, word: str, vector: np.ndarray) -> list[tuple[float, str]]:
        """The closest words, each with its cosine."""
        place = self._places.get(word)
        found = np.zeros(RELATED_WORDS, NEIGHBOUR) if place is None else self.neighbours[place]
        if not found["cosine"][0]:
            some = min(RELATED_WORDS * SHORTLIST, len(self.words))
            places = np.argpartition(agreement(self._signs, vector), -some)[-some:]
            close = cosines(self._vectors.take(places, axis=0), vector)
            order = (-close).argsort(kind="stable")[:RELATED_WORDS]
            found["place"][: len(order)], found["cosine"][: len(order)] = places[order], close[order]
        return [(cosine, self.words[at]) for cosine, at in found.tolist()]

    def seek_all(self) -> None:
        for word, vector in zip(self.words, normalized(self._vectors.astype(np.float32)), strict=True):
            self.nearest(word, vector)
