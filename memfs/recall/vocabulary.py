"""The vault's words, with a vector for each."""

from collections.abc import Sequence

import numpy as np

from memfs.index.arrays import agreement, cosines, normalized, rows_of, sign_bits

RELATED_WORDS = 9  # a word of the vault is the nearest to itself
SHORTLIST = 10  # times as many

Neighbours = list[tuple[float, str]]


class Vocabulary:
    def __init__(self) -> None:
        self.words: list[str] = []
        self._places: dict[str, int] = {}
        self._vectors = np.zeros((0, 0), np.int8)
        self._signs = np.zeros((0, 0), np.uint64)
        self._neighbours: dict[str, Neighbours] = {}

    def extend(self, words: Sequence[str], blobs: Sequence[bytes]) -> None:
        vectors = rows_of(blobs)
        signs = sign_bits(vectors).T
        self._signs = np.concatenate([self._signs, signs], axis=1) if self.words else signs.copy()
        self._vectors = np.concatenate([self._vectors, vectors]) if self.words else vectors
        self._places.update(zip(words, range(len(self.words), len(self._vectors)), strict=True))
        self.words += words
        self._neighbours.clear()

    def vector(self, word: str) -> np.ndarray | None:
        return normalized(self._vectors[self._places[word]].astype(np.float32)) if word in self._places else None

    def nearest(self, word: str, vector: np.ndarray) -> Neighbours:
        """The closest words, each with its cosine."""
        if found := self._neighbours.get(word):
            return found
        some = min(RELATED_WORDS * SHORTLIST, len(self.words))
        places = np.argpartition(agreement(self._signs, vector), -some)[-some:]
        close = cosines(self._vectors.take(places, axis=0), vector)
        order = close.argsort(kind="stable")[-RELATED_WORDS:]
        found = [
            (cosine, self.words[at]) for cosine, at in zip(close[order].tolist(), places[order].tolist(), strict=True)
        ]
        if word in self._places:
            self._neighbours[word] = found
        return found
