"""Following shared entities, for questions of several hops.

"Where does my manager's sister live?" matches "My manager is Dana", which leaves "sister" and "live" unexplained and
names someone new. What is known about Dana explains one more word, and names the next.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from memfs.english.normal import normal_words
from memfs.english.words import STOP_WORDS
from memfs.index.cards import Sort
from memfs.index.search import Search
from memfs.recall.beliefs import Beliefs
from memfs.recall.candidates import Candidate, Candidates
from memfs.recall.keywords import HELD
from memfs.recall.retrieval import Retrieval
from memfs.recall.staleness import mark_fact
from memfs.recall.vectors import best

MOST_HOPS = 4
BEAM = 4
MOST_NODES = 48  # looked at for one entity
LEAST_SHARE = 0.02
LEAST_SHARE_BY_NAME = 0.1  # a name in free text is a weaker link than a key's value
LEAST_UNEXPLAINED = 0.08
LONGEST_BRIDGE = 240  # a longer text names too much for a name in it to be a link
COMMON_NAME = 200  # a name in more parts than this links nothing to anything
NAME = re.compile(r"\b[A-ZÀ-Þ][\w-]{1,30}(?: [A-ZÀ-Þ][\w-]{1,30}){0,3}")


class Path(NamedTuple):
    end: Candidate
    share: float
    explained: np.ndarray  # how far each of the query's words is matched along the way
    names: tuple[str, ...] = ()


class Hopper:
    def __init__(
        self, search: Search, retrieval: Retrieval, candidates: Candidates, beliefs: Beliefs, among: np.ndarray
    ) -> None:
        self._search, self._retrieval, self._candidates, self._beliefs, self._among = (
            search,
            retrieval,
            candidates,
            beliefs,
            among,
        )
        self._owner = beliefs.owner
        self._asked = f" {' '.join(normal_words(retrieval.query.text))} "

    def follow(self, seeds: list[Candidate]) -> list[Path]:
        """Walk from the best candidates, raise what is reached, and return the paths taken."""
        paths = [
            Path(candidate, candidate.share, self._explains(candidate.part))
            for candidate in seeds
            if candidate.status == "current"
        ]
        seen: set[Candidate] = set()
        taken: list[Path] = []
        for _ in range(MOST_HOPS):
            beam = [path for path in paths if path.end not in seen and self._open(path)]
            beam = sorted(beam, key=lambda path: -path.share)[:BEAM]
            seen.update(path.end for path in beam)
            paths = [longer for path in beam for longer in self._extend(path) if longer.end is not path.end]
            for path in paths:
                if path.share > path.end.share:
                    path.end.share, path.end.via = path.share, " → ".join(path.names)
                    taken.append(path)
        return taken

    def _open(self, path: Path) -> bool:
        left = float(self._retrieval.keywords.weights @ (1 - path.explained))
        least = LEAST_SHARE if path.end.fact and path.end.fact.key else LEAST_SHARE_BY_NAME
        return path.share >= least and left >= LEAST_UNEXPLAINED and len(path.end.doc.text) <= LONGEST_BRIDGE

    def _explains(self, part: int) -> np.ndarray:
        return self._retrieval.keywords.strength[:, part] / HELD

    def _bridges(self, candidate: Candidate) -> list[str]:
        """The entities that a candidate names and the query does not."""
        fact = candidate.fact
        if fact and fact.key and fact.value and len(fact.value) <= 80:
            # "Who manages Dana?" names the value, and so leads back to the subject.
            names = [fact.subject or ""] if self._is_asked(fact.value) else [fact.value]
        else:
            found = (
                [word for word in name.split() if word.lower() not in STOP_WORDS] for name in _names(candidate.doc.text)
            )
            names = [" ".join(name) for name in found]
        own = (candidate.doc.speaker.casefold(), self._owner.casefold(), "user", "")
        return [name for name in dict.fromkeys(names) if name.casefold() not in own and not self._is_asked(name)][:3]

    def _is_asked(self, name: str) -> bool:
        return f" {' '.join(normal_words(name))} " in self._asked

    def _extend(self, path: Path) -> Iterator[Path]:
        weights = self._retrieval.keywords.weights * (1 - path.explained)
        for name in (name for name in self._bridges(path.end) if name not in path.names):
            found = []
            for candidate, exactly in self._about(name, weights, path.end):
                gain = float(weights @ self._explains(candidate.part) / weights.sum())
                # A fact whose subject is the entity is a link even where the query words its attribute differently.
                if fit := (0.12 + gain if exactly else gain * (gain >= 0.3)):
                    found.append((candidate, fit, exactly))
            # The more that is known of an entity, the less likely each piece is to be the one.
            most = max(0.15, *(fit for _, fit, _ in found), 0.5 * sum(fit for _, fit, _ in found))
            for candidate, fit, exactly in found:
                share = path.share * (0.9 * fit / most if exactly else 0.6 * fit)
                yield Path(
                    candidate, share, np.maximum(path.explained, self._explains(candidate.part)), (*path.names, name)
                )

    def _about(self, name: str, weights: np.ndarray, origin: Candidate) -> list[tuple[Candidate, bool]]:
        """The current candidates that hold the name, each with whether it is their subject."""
        retrieval, catalog = self._retrieval, self._retrieval.catalog
        (parts,) = catalog.holding([name])
        parts = parts[self._among[parts] & (catalog["length"][parts] <= LONGEST_BRIDGE) & (parts != origin.part)]
        if len(parts) > COMMON_NAME:
            parts = parts[catalog["sort"][parts] == Sort.FACT]
        gains = weights @ retrieval.keywords.strength[:, parts]
        is_fact = catalog["sort"][parts] == Sort.FACT
        texts = self._candidates.of_parts(parts[best(gains, ~is_fact & (gains > 0), 4)].tolist())
        ids = self._search.ids(parts[best(gains, is_fact, MOST_NODES)].tolist())
        found = {text: False for text in texts if text.doc.id != origin.doc.id and origin not in text.citing}
        for candidate in self._candidates.of_facts(fact for fact in self._beliefs.get(ids) if fact.status == "current"):
            assert candidate.fact
            exactly = normal_words(candidate.fact.subject or "") == normal_words(name)
            found[mark_fact(candidate, self._candidates, self._beliefs, retrieval.query) if exactly else candidate] = (
                exactly
            )
        return list(found.items())


def _names(text: str) -> Iterator[str]:
    """Capitalised runs. One word that opens a sentence counts only where it owns something: "Dana's sister"."""
    for match in NAME.finditer(text):
        opens = text[: match.start()].rstrip()[-1:] in ("", ".", "!", "?", ":")
        if not opens or " " in match[0] or text[match.end() : match.end() + 2] in ("'s", "’s"):
            yield match[0]
