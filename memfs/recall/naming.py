"""Whether a prompt names what a text is about: how unlikely it is that they share their words by chance."""

import math
import operator
from collections.abc import Iterable
from dataclasses import dataclass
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
        said = (catalog["sort"] <= Sort.ASSISTANT) | (with_commits & (catalog["sort"] == Sort.COMMIT))
        self._catalog, counted = catalog, catalog.alive & said
        named, self._sought = set(terms(text)), set(sought(text))
        words = {stem(word): word for word in search_words(text[:READ]) if stem(word) in named}
        self._postings = {term: catalog.holding(word) for term, word in list(words.items())[:MOST_TERMS]}
        self._threads = {term: catalog.thread[parts[counted[parts]]] for term, parts in self._postings.items()}
        self._spread = {term: len(set(threads.tolist())) for term, threads in self._threads.items()}
        self._parts = int(np.count_nonzero(counted)) + UNSEEN_PARTS
        self._conversations = int(np.count_nonzero(np.bincount(catalog.thread[counted]))) + UNSEEN_CONVERSATIONS
        used = {symbol: catalog.holding(symbol) for symbol in symbols(own or text)[:MOST_SYMBOLS]}
        spread = {symbol: len(set(catalog.thread[parts[counted[parts]]].tolist())) for symbol, parts in used.items()}
        self._symbols = {symbol: parts for symbol, parts in used.items() if 0 < spread[symbol] <= CONFINED}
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
        return len(self._symbols.keys() & set().union(*(each for each in map(symbols, texts) if len(each) <= LISTING)))

    def match(self, part: int, own: Iterable[str], replies: Iterable[str] = ()) -> Match:
        """With texts of that part's conversation: the person's own, and the assistant's."""
        own, replies = list(own), list(replies)
        size = max(sum(min(len(text), READ) for text in (*own, *replies)) / PART, 1)
        # A long text shares more by chance. So does any text, in a project whose every conversation has the word.
        surprise = {
            term: -math.log(max(1 - (1 - rate) ** size, spread)) for term, (rate, spread) in self._outside(part).items()
        }
        theirs = surprise.keys() & {term for text in own for term in terms(text)}
        replied = (surprise.keys() & {term for text in replies for term in terms(text)}) - theirs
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
