"""A candidate is a part or a fact that may be shown. `Candidates` holds one recall's."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from math import inf
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from memfs.index.search import Search
from memfs.recall.request import Request
from memfs.records import Doc, Fact
from memfs.records.facts import PAGE_WEIGHT

FAINTEST_TIE = 0.1
CLEAR = 0.4


class Quote(NamedTuple):
    fact: Fact
    spans: list[tuple[int, int]]  # where its quotes are in a candidate's text


@dataclass(slots=True, eq=False)
class Candidate:
    part: int  # 0 for a fact that has since left the index
    doc: Doc  # with only this part's text
    start: int = 0
    share: float = 0.0  # the chance that it is the evidence, if any is known
    novelty: float = 1.0  # less, where other candidates are likely to say the same
    tie: float = 1.0  # how well it matches, whatever the others are like
    fact: Fact | None = None
    quotes: dict[str, Quote] = field(default_factory=dict)  # by id, of the facts of any status that quote this text
    citing: list["Candidate"] = field(default_factory=list)  # those of them that may be shown
    about: bool = True  # for a fact: whether it is the side of its source that the query asks about
    leading: bool = False  # put ahead of something that it replaces
    status: str = "current"
    note: str = ""
    via: str = ""
    why: Mapping[str, float] = field(default_factory=dict)

    @property
    def worth(self) -> float:
        return self.share * (1 if self.has_authority else self.novelty)

    @property
    def has_authority(self) -> bool:
        """Whether a fact tells more than its source: that someone vouches for it, or that it is the current value."""
        fact = self.fact
        if not fact:
            return False
        stated = fact.edited or fact.pinned or fact.origin in ("agent", "person")
        # A line of a project's page, or of the writer's, joins what its sources say apart, such as a cause and its fix.
        chosen = bool(fact.project or fact.job) and fact.weight >= PAGE_WEIGHT
        return (
            stated
            or chosen
            or self.leading
            or bool(fact.key and self.about and (self.share > CLEAR or fact.superseded_by))
        )

    @property
    def is_tied(self) -> bool:
        """Whether anything ties it to the query. In a small vault, even the least alike text has some share."""
        return bool(self.via) or self.tie > FAINTEST_TIE or any(candidate.is_tied for candidate in self.citing)

    @property
    def stretch(self) -> tuple[float, float]:
        """The start and stop, in its source as first stored, of what a fact may quote from it."""
        return (-inf, inf) if self.doc.kind == "amendment" else (self.start, self.start + len(self.doc.text))

    def spans_of(self, fact: Fact) -> list[tuple[int, int]]:
        """Where the fact's quotes are in this text. An amendment may have moved them, or taken them out."""
        found, doc = [], self.doc
        for span in fact.spans:
            if span.source == doc.id:
                start = doc.text.find(span.quote) if doc.kind == "amendment" else span.start - self.start
                stop = start + len(span.quote)
                if start < len(doc.text) and stop > 0 and (start >= 0 or doc.kind != "amendment"):
                    found.append((max(start, 0), min(stop, len(doc.text))))
        return found


class Candidates:
    def __init__(self, search: Search, request: Request, allowed: np.ndarray) -> None:
        self._search, self._request, self.allowed = search, request, allowed
        self.texts: dict[int, Candidate] = {}
        self.facts: dict[str, Candidate] = {}

    def __iter__(self) -> Iterator[Candidate]:
        return iter(sorted([*self.facts.values(), *self.texts.values()], key=attrgetter("share", "part"), reverse=True))

    def of_parts(self, parts: Iterable[int]) -> list[Candidate]:
        wanted = list(parts)
        for number, part in self._search.parts(number for number in wanted if number not in self.texts).items():
            self.texts[number] = Candidate(number, part.doc, part.start)
        return [self.texts[number] for number in wanted]

    def of_facts(self, facts: Iterable[Fact]) -> list[Candidate]:
        """A candidate for each of these that is believed, and that passes the filters."""
        wanted = [fact for fact in facts if fact.status in ("current", "superseded")]
        fresh = [fact for fact in wanted if fact.id not in self.facts]
        parts = {id: part for id, part, _ in self._search.parts_of(fact.id for fact in fresh)} if fresh else {}
        for fact in fresh:
            part = parts.get(fact.id, 0)
            if self.allowed[part] if part else self._passes_unindexed(fact):
                self.facts[fact.id] = Candidate(part, _doc(fact), fact=fact)
        return [self.facts[fact.id] for fact in wanted if fact.id in self.facts]

    def source_parts(self, facts: Iterable[Fact]) -> dict[str, int]:
        """By a fact's id, the allowed part that its first quote begins in."""
        spans = {fact.id: fact.spans[0] for fact in facts if fact.spans}
        starts: dict[str, list[tuple[int, int]]] = {}
        for id, part, start in self._search.parts_of({span.source for span in spans.values()}):
            starts.setdefault(id, []).append((start, part))
        found = {
            id: max(place for place in starts[span.source] if place[0] <= max(span.start, 0))[1]
            for id, span in spans.items()
            if span.source in starts
        }
        return {id: part for id, part in found.items() if self.allowed[part]}

    def _passes_unindexed(self, fact: Fact) -> bool:
        """A fact that was believed once and is not now. It is reached through a source that passed the filters."""
        request = self._request
        listed = fact.id not in request.exclude and (request.only is None or fact.id in request.only)
        return bool(request.known_at) and listed


def _doc(fact: Fact) -> Doc:
    return Doc(
        id=fact.id, layer="fact", text=fact.text, kind=fact.kind, session=fact.session, position=fact.position,
        speaker=fact.speaker or "", time=fact.valid_from, project=fact.project,
    )  # fmt: skip
