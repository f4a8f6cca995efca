"""Which parts hold each of a query's words, or a word close to it in meaning."""

import math
from collections.abc import Sequence

import numpy as np

from memfs.english.normal import stem
from memfs.index.cards import Sort
from memfs.recall.catalog import Catalog
from memfs.recall.postings import NONE
from memfs.recall.query import Query

MOST_RELATED = 64
RELATED_FROM = 0.40
WORTH_A_LOOK = 0.45
RELATED_FULLY = 0.95
HELD = 255
USUAL_LENGTH = 200
# Facts repeat their sources, so they are left out of a word's frequency.
COUNTED = [sort for sort in Sort if sort != Sort.FACT]


class Keywords:
    def __init__(self, catalog: Catalog, query: Query, meanings: np.ndarray | None) -> None:
        self._catalog = catalog
        counted = catalog.of_sorts(*COUNTED)
        self.total = catalog.derived("total", lambda: int(np.count_nonzero(counted)))
        self.postings = catalog.holding(query.words)
        self.exact, self.names = catalog.holding(query.exact), catalog.holding(query.names)
        self._counted = [parts[counted.take(parts)] for parts in self.postings]
        counts = (len(some) or len(parts) for some, parts in zip(self._counted, self.postings, strict=True))
        self.rarity = np.array([self._rarity_of(count) for count in counts], np.float32)
        self.weights = self.rarity / max(float(self.rarity.sum()), 1e-9)
        # A row for each word: HELD where a part has the word itself, less where it has a related one.
        self.strength = np.zeros((len(query.words), len(catalog)), np.uint8)
        if meanings is not None and catalog.vocabulary.words:
            self._relate(query.words, meanings)
        for row, parts in zip(self.strength, self.postings, strict=True):
            row.put(parts, HELD)
        possible = [pair for pair in query.pairs if self._share_a_part(query.words, pair)]
        self.pairs = catalog.holding(possible) + [NONE] * (len(query.pairs) - len(possible))
        self.rough = self._everywhere(query.speakers)

    def _share_a_part(self, words: Sequence[str], pair: str) -> bool:
        """Whether the two words may stand side by side anywhere. That is far quicker to rule out than to look up."""
        rows = sorted(
            (words.index(word) for word in pair.split() if word in words), key=lambda row: len(self.postings[row])
        )
        return len(rows) < 2 or HELD in self.strength[rows[1]].take(self.postings[rows[0]])

    def _rarity_of(self, count: int) -> float:
        # A word that is nowhere is more likely a turn of phrase than the rarest of topics.
        return math.log((max(self.total, count) + 20) / (count + 1 if count else 4))

    def _everywhere(self, speakers: Sequence[int]) -> np.ndarray:
        """A rough score for every part, to make the shortlist by."""
        scores = np.zeros(len(self._catalog), np.float32)
        for weight, row in zip(self.weights, self.strength, strict=True):
            scores += row * np.float32(weight / HELD)
        for parts in self.exact:
            scores[parts] += 0.5
        for parts in self.pairs:
            scores[parts] += 0.3 / len(self.pairs)
        scores *= self._catalog.derived("brevity", lambda: brevity(self._catalog["length"]))
        for speaker in speakers:
            scores[(self._catalog["speaker"] == speaker).nonzero()] *= 1 + np.float32(0.3)
        return scores

    def by_thread(self, threads: np.ndarray) -> np.ndarray:
        """BM25 of each of these conversations or files, as a whole."""
        catalog, scores = self._catalog, np.zeros(len(threads))
        damping = catalog.derived("damping", lambda: _damping(catalog))[threads]
        for parts in self._counted:
            counts = np.bincount(catalog.thread.take(parts), minlength=catalog.threads)
            rarity, counts = math.log((catalog.threads + 1) / (np.count_nonzero(counts) + 0.5)), counts[threads]
            scores += rarity * counts / (counts + damping)
        return scores

    def _relate(self, words: Sequence[str], meanings: np.ndarray) -> None:
        found = [
            (cosine, row, other)
            for row, word in enumerate(words)
            for cosine, other in self._catalog.vocabulary.nearest(word, meanings[row])
            if cosine > WORTH_A_LOOK and other != word
        ]
        closest = sorted(found)[-MOST_RELATED:]  # the closest last, so that it overwrites
        # Other forms of a word are found with it, and of another word's forms only the closest counts.
        forms = {
            (row, stem(other)): at for at, (_, row, other) in enumerate(closest) if stem(other) != stem(words[row])
        }
        closest = [closest[at] for at in sorted(forms.values())]
        postings = self._catalog.holding([other for _, _, other in closest])
        for (cosine, row, _), parts in zip(closest, postings, strict=True):
            share = min((cosine - RELATED_FROM) / (RELATED_FULLY - RELATED_FROM), 1)
            self.strength[row].put(parts, int(share * (HELD - 1)))


def _damping(catalog: Catalog) -> np.ndarray:
    sizes = np.bincount(catalog.thread, minlength=catalog.threads)
    return np.asarray(1.2 * (0.5 + 0.5 * sizes / sizes.mean()))


def brevity(lengths: np.ndarray) -> np.ndarray:
    """BM25's worth of one occurrence: a long text holds more words by chance."""
    worth: np.ndarray = np.float32(1.2) / (1 + np.float32(0.2 / USUAL_LENGTH) * lengths)
    return worth


def share_held(postings: Sequence[np.ndarray], parts: np.ndarray) -> np.ndarray:
    """For each part, the share of these sorted lists that it is in."""
    held = np.zeros(len(parts))
    for listed in postings:
        if len(listed):
            held += listed.take(listed.searchsorted(parts.astype(listed.dtype)), mode="clip") == parts
    return held / max(len(postings), 1)
