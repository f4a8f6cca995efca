"""Whether a prompt names what a text is about: how unlikely it is that they share their words by chance."""

import math
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from memfs.english.normal import stem
from memfs.english.prompts import READ, search_words, sought, symbols, terms
from memfs.index.cards import Sort
from memfs.recall.catalog import Catalog

MOST_TERMS, MOST_SYMBOLS = 96, 12
PART = 300  # characters of a usual part
# A vault is taken to hold this much more than it does, so that in a small one every word is rare.
UNSEEN_PARTS, UNSEEN_CONVERSATIONS = 400, 60
CONFINED = 3  # conversations; a symbol that more of them use is no one matter
LISTING = 6  # symbols; a text with more, such as a log, is about none of them
IN_REPLY = 0.6  # what a word counts that only the assistant used


class Bar(NamedTuple):
    """The least that a `Match` must have of each."""

    strength: float
    share: float
    shared: int
    symbols: int = 0


@dataclass(frozen=True, slots=True)
class Match:
    strength: float = 0.0  # the surprise at what is shared, in nats
    share: float = 0.0  # of the surprise that all of the prompt's terms would be
    shared: int = 0  # terms
    own: float = 0.0  # the part of the strength that is in the person's words
    symbols: int = 0  # shared ones that few conversations use

    def clears(self, *bars: Bar) -> bool:
        """Any of them."""
        reached = (self.strength, self.share, self.shared, self.symbols)
        return any(all(map(operator.ge, reached, bar)) for bar in bars)


class Subject:
    """A text's terms, and how common each is in what was said. Of symbols, only those in the person's `own` words."""

    def __init__(self, text: str, catalog: Catalog, own: str | None = None, with_commits: bool = False) -> None:
        sorts = (Sort.USER, Sort.ASSISTANT, *[Sort.COMMIT] * with_commits)
        self._catalog, counted = catalog, catalog.of_sorts(*sorts)
        named, self._sought = set(terms(text)), set(sought(text))
        words = {stem(word): word for word in search_words(text[:READ]) if stem(word) in named}
        self._postings = dict(zip(words, catalog.holding(list(words.values())[:MOST_TERMS]), strict=False))
        self._threads = {term: _threads(catalog, counted, parts) for term, parts in self._postings.items()}
        self._spread = {term: _how_many(threads) for term, threads in self._threads.items()}
        self._parts = int(np.count_nonzero(counted)) + UNSEEN_PARTS
        self._conversations = catalog.derived(sorts, lambda: _how_many(catalog.thread[counted])) + UNSEEN_CONVERSATIONS
        used = symbols(own or text)[:MOST_SYMBOLS]
        self._symbols = {
            symbol: parts
            for symbol, parts in zip(used, catalog.holding(used), strict=True)
            if 0 < _how_many(_threads(catalog, counted, parts)) <= CONFINED
        }
        self._rates: dict[int, dict[str, tuple[float, float]]] = {}

    def rough(self) -> np.ndarray:
        """A score for every part, to choose what to read."""
        scores = np.zeros(len(self._catalog), np.float32)
        for term, parts in self._postings.items():
            scores[parts] -= math.log(max(self._spread[term], 1) / self._conversations)
        for parts in self._symbols.values():
            scores[parts] += math.log(self._conversations)
        return scores

    def symbols_in(self, texts: Iterable[str]) -> int:
        found = (symbols(text) for text in texts if any(symbol in text for symbol in self._symbols))
        return len(self._symbols.keys() & set().union(*(each for each in found if len(each) <= LISTING)))

    def match(self, part: int, own: Iterable[str], replies: Iterable[str] = ()) -> Match:
        """With texts of that part's conversation: the person's own, and the assistant's."""
        own, replies = list(own), list(replies)
        size = max(sum(min(len(text), READ) for text in (*own, *replies)) / PART, 1)
        # A long text shares more by chance. So does any text, in a project whose every conversation has the word.
        surprise = {
            term: -math.log(max(1 - (1 - rate) ** size, spread)) for term, (rate, spread) in self._outside(part).items()
        }
        theirs = surprise.keys() & chain.from_iterable(map(terms, own))
        replied = (surprise.keys() & chain.from_iterable(map(terms, replies))) - theirs
        first, second = (math.fsum(surprise[term] for term in held) for held in (theirs, replied))
        if not (strength := first + IN_REPLY * second):
            return Match()
        wanted = math.fsum(surprise[term] for term in surprise.keys() - (self._sought - theirs - replied))
        return Match(strength, (first + second) / wanted, len(theirs | replied), first / strength)

    def _outside(self, part: int) -> dict[str, tuple[float, float]]:
        """The shares of parts and of conversations that hold each term, without this part's conversation."""
        thread = int(self._catalog.thread[part])
        if thread not in self._rates:
            self._rates[thread] = {}
            for term, threads in self._threads.items():
                here = int(np.count_nonzero(threads == thread))
                parts, spread = len(threads) - here + 1, self._spread[term] - bool(here) + 1
                self._rates[thread][term] = parts / self._parts, spread / self._conversations
        return self._rates[thread]


def _threads(catalog: Catalog, counted: np.ndarray, parts: np.ndarray) -> np.ndarray:
    return np.asarray(catalog.thread.take(parts[counted.take(parts)]))


def _how_many(threads: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(threads)))
