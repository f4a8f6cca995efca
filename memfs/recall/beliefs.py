"""The facts as they stand for one request: now, at the time asked about, or as memfs then believed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from memfs.facts.doubts import doubts
from memfs.index.search import Search
from memfs.markdown.escape import printable
from memfs.recall.request import Request
from memfs.records import Fact
from memfs.store.gone import gone_names, told_of
from memfs.store.later_words import CHANGED, later_message, later_words
from memfs.text.times import day

if TYPE_CHECKING:
    from memfs.store import Store

LONGEST_TIMELINE = 10_000


class Beliefs:
    def __init__(self, store: "Store", request: Request) -> None:
        self._store, self._request = store, request
        self.owner = store.vault.settings.owner or ""
        self._facts: dict[str, Fact | None] = {}
        self._linked: dict[str, list[Fact]] = {}
        self._latest: dict[str, Fact | None] = {}
        self._touches: dict[str, str | None] = {}

    def get(self, ids: Iterable[str]) -> list[Fact]:
        wanted = list(dict.fromkeys(ids))
        if missing := [id for id in wanted if id not in self._facts]:
            self._facts |= dict.fromkeys(missing)
            known_at, store = self._request.known_at, self._store
            self._keep(store.facts_at(known_at, missing) if known_at else store.index.facts.many(missing).values())
        return [fact for id in wanted if (fact := self._facts[id])]

    def citing(self, sources: Iterable[str]) -> list[Fact]:
        facts = self._store.index.facts.citing(sources)
        facts = self.get(fact.id for fact in facts) if self._request.known_at else self._keep(facts)
        return [fact for fact in facts if fact.stands_for_its_words]

    def quoting(self, stretches: Mapping[str, Sequence[tuple[float, float]]]) -> list[Fact]:
        """The same, but it may leave out those that quote none of these starts and stops of their sources."""
        if self._request.known_at:
            return self.citing(stretches)
        return [fact for fact in self._keep(self._store.index.facts.quoting(stretches)) if fact.stands_for_its_words]

    def weights(self, docs: list[int]) -> list[tuple[str, float]]:
        """The id and the weight of each of these docs' facts. Most of them need not be read."""
        found = Search(self._store.index.db).weighed(docs)
        if not (self._request.as_of or self._request.known_at):
            return found
        then = {fact.id: fact.weight for fact in self.get(id for id, _ in found)}
        return [(id, then.get(id, 0)) for id, _ in found]

    def latest(self, fact: Fact) -> Fact | None:
        """The current fact at the end of a superseded one's timeline."""
        passed, end = list[str](), fact
        while end.superseded_by and end.id not in self._latest and len(passed) < LONGEST_TIMELINE:
            passed.append(end.id)
            if not (following := self.get([end.superseded_by])):
                break
            end = following[0]
        found = self._latest.get(end.id, end if end.status == "current" else None)
        self._latest |= dict.fromkeys(passed, found)
        return found

    def challenger(self, fact: Fact) -> Fact | None:
        """The newest current fact that may have replaced this one, where no person has decided."""
        newer = [other for other in self._on_key(fact) if fact.id in other.rivals and other.status == "current"]
        return max(newer, key=lambda other: (other.valid_from, other.known_from, other.position), default=None)

    def later_words(self, fact: Fact) -> str | None:
        """A note on what was said or removed since, if that may have ended it by the time asked about."""
        if fact.project and fact.id in self._with_gone_names and (gone := gone_names(self._store.index, fact)):
            return f"doubtful: {told_of(gone)}"
        if fact.touched_by and fact.id not in self._touches:
            self._touches[fact.id] = self._touch(fact)
        return self._touches.get(fact.id)

    def _touch(self, fact: Fact) -> str | None:
        index = self._store.index
        event = later_message(index, fact)
        if not event or event.time > (self._request.as_of or event.time):
            return None
        words = later_words(index, fact, event)
        return f"{CHANGED}: on {day(event.time)}, “{printable(words)}”" if words else CHANGED

    def doubted(self, fact: Fact) -> bool:
        """Whether its key changes so often that, at its age, it has probably gone stale."""
        if not fact.key:
            return False
        now = self._request.as_of or self._request.known_at or self._store.now()
        return any(doubt.fact.id == fact.id for doubt in doubts(self._on_key(fact), now))

    def corrected(self, fact: Fact) -> bool:
        """Whether a person changed its words. Then its last quote is of that edit."""
        last = self._store.index.events.get(fact.spans[-1].source) if fact.edited and len(fact.spans) > 1 else None
        return bool(last and last.kind == "edit")

    @cached_property
    def _with_gone_names(self) -> set[str]:
        in_the_past = self._request.as_of or self._request.known_at
        return set() if in_the_past else Search(self._store.index.db).with_gone_names()

    def _on_key(self, fact: Fact) -> list[Fact]:
        if fact.key and fact.id not in self._linked:
            self._linked[fact.id] = self.get([fact.id, *sorted(self._store.index.facts.linked([fact.id]))])
        return self._linked.get(fact.id, [])

    def _keep(self, facts: Iterable[Fact]) -> list[Fact]:
        kept = list(facts)
        if then := self._request.as_of:
            self._facts |= dict.fromkeys(fact.id for fact in kept)
            kept = [_as_of(fact, then) for fact in kept if fact.valid_from <= then]
        self._facts |= {fact.id: fact for fact in kept}
        return kept


def _as_of(fact: Fact, then: str) -> Fact:
    if fact.status == "superseded" and (fact.valid_until or "") > then:
        return replace(fact, status="current", superseded_by=None, valid_until=None)
    return fact
