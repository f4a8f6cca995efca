"""Which parts hold a phrase. The full-text index is asked only about parts that it was not asked about before."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from memfs.english.normal import stem
from memfs.index.search import Search

KEPT = 5_000_000  # part numbers
PHRASE_COST = 100
NONE = np.zeros(0, np.int32)


class Posting(NamedTuple):
    parts: np.ndarray
    seen: int  # the first part that was not looked at
    drops: int  # the last drop that it is rid of


class Saved(NamedTuple):
    """The postings of many stems, end to end, as they stood at one time."""

    places: dict[str, int]
    bounds: np.ndarray
    parts: np.ndarray
    seen: int
    drops: int

    def get(self, key: str) -> Posting | None:
        if (at := self.places.get(key)) is None:
            return None
        return Posting(self.parts[self.bounds[at] : self.bounds[at + 1]], self.seen, self.drops)


class Postings:
    def __init__(self) -> None:
        self.saved = Saved({}, NONE, NONE, 0, 0)
        self._recent: dict[str, Posting] = {}  # by stem, the longest unused first
        self._kept = 0

    def of(self, phrases: Sequence[str], search: Search, alive: np.ndarray, drops: int) -> list[np.ndarray]:
        """For each phrase, the sorted parts that hold it."""
        keys = list(map(stem, phrases))
        found = {key: self._take(key) or self.saved.get(key) or Posting(NONE, 0, drops) for key in dict.fromkeys(keys)}
        behind = {key: phrase for key, phrase in zip(keys, phrases, strict=True) if found[key].seen < len(alive)}
        newer = looked_up(search, [(phrase, found[key].seen) for key, phrase in behind.items()]) if behind else []
        for key, more in zip(behind, newer, strict=True):
            parts = np.concatenate([found[key].parts, more]) if len(more) else found[key].parts
            found[key] = Posting(parts, len(alive), found[key].drops)
        for key, (parts, seen, rid_of) in found.items():
            if rid_of != drops:
                found[key] = Posting(parts[alive[parts]], seen, drops)
        self._keep(found)
        return [found[key].parts for key in keys]

    def _take(self, key: str) -> Posting | None:
        if posting := self._recent.pop(key, None):
            self._kept -= len(posting.parts) + PHRASE_COST
        return posting

    def _keep(self, postings: dict[str, Posting]) -> None:
        self._recent |= postings
        self._kept += sum(len(posting.parts) + PHRASE_COST for posting in postings.values())
        while self._kept > KEPT:
            self._take(next(iter(self._recent)))


def looked_up(search: Search, wanted: Iterable[tuple[str, int]]) -> list[np.ndarray]:
    """For each phrase and part, the parts from that one on that hold the phrase."""
    return [np.fromstring(numbers, np.int32, sep=" ") if numbers else NONE for numbers in search.holding(wanted)]
