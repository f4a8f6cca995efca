"""Which parts hold each of a query's words, or a word close to it in meaning."""

from collections.abc import Sequence

import numpy as np

from memfs.index.cards import Sort
from memfs.recall.catalog import Catalog
from memfs.recall.query import Query

RELATED_WORDS = 8
MOST_RELATED = 64
RELATED_FROM = 0.40
WORTH_A_LOOK = 0.45
RELATED_FULLY = 0.95
HELD = 255
USUAL_LENGTH = 200


class Keywords:
    def __init__(self, catalog: Catalog, query: Query, meanings: np.ndarray | None) -> None:
        self._catalog = catalog
        # Facts repeat their sources, so they are left out of a word's frequency.
        self._counted = catalog.alive & (catalog["sort"] != Sort.FACT)
        self.total = int(np.count_nonzero(self._counted))
        self.postings = [catalog.holding(word) for word in query.words]
        self.rarity = np.array([self.rarity_of(parts) for parts in self.postings], np.float32)
        self.weights = self.rarity / max(float(self.rarity.sum()), 1e-9)
        self.pairs = [catalog.holding(pair) for pair in query.pairs]
        self.exact = [catalog.holding(phrase) for phrase in query.exact]
        self.names = [catalog.holding(name) for name in query.names]
        # A row for each word: HELD where a part has the word itself, less where it has a related one.
        self.strength = np.zeros((len(query.words), len(catalog)), np.uint8)
        if meanings is not None and catalog.vocabulary.words:
            self._relate(query.words, meanings)
        for row, parts in zip(self.strength, self.postings, strict=True):
            row[parts] = HELD

    def rarity_of(self, parts: np.ndarray) -> float:
        count = int(np.count_nonzero(self._counted[parts])) or len(parts)
        # A word that is nowhere is more likely a turn of phrase than the rarest of topics.
        return float(np.log((max(self.total, count) + 20) / (count + 1 if count else 4)))

    def everywhere(self) -> np.ndarray:
        """A rough score for every part, to make the shortlist by."""
        scores = np.zeros(len(self._catalog), np.float32)
        for weight, row in zip(self.weights, self.strength, strict=True):
            scores += row * np.float32(weight / HELD)
        for parts in self.exact:
            scores[parts] += 0.5
        for parts in self.pairs:
            scores[parts] += 0.3 / len(self.pairs)
        scores *= brevity(self._catalog["length"])
        return scores

    def by_thread(self) -> np.ndarray:
        """BM25 of each whole conversation or file."""
        catalog = self._catalog
        sizes = np.bincount(catalog.thread, minlength=catalog.threads)
        damping = 1.2 * (0.5 + 0.5 * sizes / sizes.mean())
        scores = np.zeros(catalog.threads)
        for parts in self.postings:
            counts = np.bincount(catalog.thread[parts[self._counted[parts]]], minlength=catalog.threads)
            scores += np.log((catalog.threads + 1) / (np.count_nonzero(counts) + 0.5)) * counts / (counts + damping)
        return scores

    def _relate(self, words: Sequence[str], meanings: np.ndarray) -> None:
        found = [
            (cosine, row, other)
            for row, word in enumerate(words)
            for cosine, other in self._catalog.vocabulary.nearest(meanings[row], RELATED_WORDS + 1)
            if cosine > WORTH_A_LOOK and other != word
        ]
        for cosine, row, other in sorted(found)[-MOST_RELATED:]:  # the closest last, so that it overwrites
            share = min((cosine - RELATED_FROM) / (RELATED_FULLY - RELATED_FROM), 1)
            self.strength[row, self._catalog.holding(other)] = int(share * (HELD - 1))


def brevity(lengths: np.ndarray) -> np.ndarray:
    """BM25's worth of one occurrence: a long text holds more words by chance."""
    worth: np.ndarray = np.float32(1.2) / (1 + np.float32(0.2 / USUAL_LENGTH) * lengths)
    return worth


def share_held(postings: Sequence[np.ndarray], parts: np.ndarray) -> np.ndarray:
    """For each part, the share of these sorted lists that it is in."""
    held = np.zeros(len(parts))
    for listed in postings:
        if len(listed):
            held += listed[np.minimum(np.searchsorted(listed, parts), len(listed) - 1)] == parts
    return held / max(len(postings), 1)
