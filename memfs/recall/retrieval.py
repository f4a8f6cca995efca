"""One query's view of the index, and the generous shortlist that the ranker then orders."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memfs.recall.catalog import Catalog
from memfs.recall.keywords import Keywords
from memfs.recall.query import Query
from memfs.recall.vectors import VectorSearch, best, distinct

FOLLOWED = 8
DAY = 86_400
TOLD_WITHIN = 7 * DAY  # people tell of a thing in the days after it


@dataclass(frozen=True)
class Retrieval:
    query: Query
    catalog: Catalog
    keywords: Keywords
    meaning: VectorSearch | None
    anchor: float | None = None  # when the thing happened that the query says "before" or "after" of

    @property
    def rough(self) -> np.ndarray:
        return self.keywords.rough

    def matches(self, among: np.ndarray, count: int) -> np.ndarray:
        """Sorted parts: the best by words and the best by meaning."""
        by_words = best(self.rough, among & (self.rough > 0), count)
        return distinct(by_words, self.meaning.nearest(among, count)) if self.meaning else np.sort(by_words)

    def shortlist(self, among: np.ndarray, count: int) -> np.ndarray:
        """Sorted parts: the best by words, by meaning and within the query's dates, and the neighbours of the best."""
        catalog = self.catalog
        matched = among & (self.rough > 0)
        by_words = best(self.rough, matched, count)
        found = [by_words, by_words[np.argsort(-self.rough[by_words], kind="stable")[: count // 3]]]
        seeds = [found[1]]
        if self.meaning:
            found += [self.meaning.nearest(among, count), best(self.rough, matched & catalog.embedded, count // 2)]
            seeds.append(found[2][: count // 4])
        if self.query.periods:
            dated = among & self._dated
            found.append(best(self.rough, dated, count // 2))
            if self.meaning:
                found.append(self.meaning.nearest(dated, count // 2))
        near = np.concatenate(seeds)
        found += [catalog.before[near], catalog.after[near], catalog.after[catalog.after[near]]]
        found.append(catalog.before[catalog.before[near]])
        # An agent's answer comes many messages after the words that name the problem.
        following = np.concatenate([seed[: count // 10] for seed in seeds])
        following = following[catalog.worked[catalog.thread[following]]]
        for _ in range(FOLLOWED):
            found.append(following := catalog.after[following])
        parts = distinct(*found)
        return np.asarray(parts[among[parts]])

    @cached_property
    def _dated(self) -> np.ndarray:
        """The parts from the periods that the query names, or from just after them."""
        times, mask = self.catalog["time"], np.zeros(len(self.catalog), bool)
        for period in self.query.periods:
            mask |= (times >= period.start.timestamp()) & (times < period.end.timestamp() + TOLD_WITHIN)
        return mask

    def lateness(self, times: np.ndarray) -> np.ndarray:
        """Seconds after the nearest period that the query names: 0 inside one, infinite before them all."""
        late = np.full(len(times), np.inf)
        for period in self.query.periods:
            after = np.maximum(times - period.end.timestamp(), 0)
            late = np.where(times >= period.start.timestamp(), np.minimum(late, after), late)
        return late
