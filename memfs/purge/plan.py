"""What a purge will remove, and what it cannot reach. Planning changes nothing."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from memfs.editing.targets import to_forget
from memfs.errors import MemfsError
from memfs.facts import acts
from memfs.pages import source
from memfs.pages.shelf import LARGEST_NOTE
from memfs.purge.masking import Phrases, Range, is_distinct, masked, words_of
from memfs.purge.sessions import named_after
from memfs.records import Event, Fact, Span
from memfs.records.facts import Status
from memfs.store import Store

STATUSES = get_args(Status)
ALWAYS = "git history, backups, the files that were imported, and copies on other machines until they sync"
MOST_NAMED = 10


@dataclass(frozen=True, slots=True)
class Plan:
    facts: tuple[Fact, ...]
    quotes: tuple[str, ...]  # the words that go
    spans: Mapping[str, tuple[Range, ...]]  # by event id or result_ref
    names: tuple[str, ...] = ()  # conversations and tasks that are named after the words
    notes: tuple[str, ...] = ()  # the person's own files that hold the words
    mentions: tuple[str, ...] = ()  # other events that name a fact's value in other words

    def left(self) -> list[str]:
        """What the purge cannot reach, or was not asked to."""
        lines = [f"Your own files, which memfs never writes: {_some(self.notes)}."] if self.notes else []
        if self.mentions:
            lines.append(f"Messages that mention it in other words, to purge by id: {_some(self.mentions)}.")
        return [*lines, f"Out of reach: {ALWAYS}."]


def plan_for(store: Store, id: str) -> Plan:
    """For a fact, the facts of a page, or all of a message or an output."""
    index = store.index
    if id[:2] in ("e-", "n-", "r-") and (event := index.events.get(id)):
        texts = [(each, store.output(each)) for each in (event, *index.events.amendments([event.id]).get(event.id, ()))]
        spans = [Span(each.id, 0, len(text), text) for each, text in texts]
        plan = widened(store, [], spans, [])
    elif id[:2] in ("f-", "p-") or ((page := index.pages.get(id)) and page.kind in ("scene", "persona")):
        ids = [member for fact in to_forget(index, id)[0] for member in (fact.id, *fact.repeats)]
        plan = widened(store, ids, [span for id in ids for span in _evidence(store, id)], [])
    else:
        hint = "Purge a fact, a scene, a message or a step. memfs never writes your own notes."
        raise MemfsError(f"{id} cannot be purged.", hint)
    notes = tuple(_own_files(store, Phrases(plan.quotes)))
    return replace(plan, notes=notes, mentions=tuple(_mentions(store, plan)))


def widened(store: Store, ids: Iterable[str], spans: Iterable[Span], quotes: Iterable[str]) -> Plan:
    """With every other place that has the same words, and every fact that was drawn from one of those."""
    index, ranges = store.index, defaultdict[str, set[Range]](set)
    facts, texts = index.facts.many(ids), list(quotes)
    for span in spans:
        texts.append(span.quote)
        if event := index.events.get(span.source):
            ranges[holder_of(event)].add((span.start, span.end))
    texts += _wordings(store, facts)
    phrases = Phrases(texts)
    for name, text in _stored(store):
        ranges[name].update(phrases.ranges(text))
    drawn = [fact for fact in index.facts.having(STATUSES) if fact.id not in facts and _rests_on(fact, ranges, phrases)]
    facts |= {fact.id: fact for fact in drawn}
    for fact in drawn:  # a person's corrections of those are their words too
        for span in _evidence(store, fact.id)[len(fact.spans) :]:
            ranges[span.source].add((span.start, span.end))
    found = {name: tuple(sorted(each)) for name, each in ranges.items() if each}
    going = tuple(dict.fromkeys([*texts, *_wordings(store, facts)]))
    return Plan(tuple(facts.values()), going, found, named_after(store, Phrases(going), found, _stored(store)))


def holder_of(event: Event) -> str:
    """What an event's whole text is stored under."""
    return event.result_ref if event.size and event.result_ref else event.id


def _wordings(store: Store, ids: Iterable[str]) -> list[str]:
    return [text for id in ids for text in acts.wordings(store.index.records.about(id))]


def _evidence(store: Store, id: str) -> list[Span]:
    """Its spans, and then the edits that reworded it, also the undone ones."""
    fact = store.index.facts.unsettled([id]).get(id)
    corrections = (record.body for record in store.index.records.about(id, "correct"))
    edits = [Span(str(body.get("event")), 0, len(body["text"]), body["text"]) for body in corrections]
    return [*(fact.spans if fact else ()), *edits]


def _stored(store: Store) -> Iterator[tuple[str, str]]:
    yield from store.index.events.texts()
    for ref in store.index.events.stored_refs():
        with suppress(MemfsError):
            yield ref, store.refs.read(ref)


def _rests_on(fact: Fact, ranges: Mapping[str, set[Range]], phrases: Phrases) -> bool:
    first = fact.spans[0]
    overlaps = any(start < first.end and first.start < end for start, end in ranges.get(first.source, ()))
    return overlaps or bool(phrases.ranges(fact.text))


def _mentions(store: Store, plan: Plan) -> Iterator[str]:
    named = [*(fact.value or "" for fact in plan.facts), *(quote for quote in plan.quotes if not is_distinct(quote))]
    values = {value for words in named if len(value := " ".join(words_of(words)).casefold()) > 3}
    for id, text in store.index.events.texts() if values else ():
        if any(value in text.casefold() for value in values):
            left = f" {' '.join(words_of(masked(text, plan.spans.get(id, ())))).casefold()} "
            if any(f" {value} " in left for value in values):
                yield id


def _own_files(store: Store, phrases: Phrases) -> Iterator[str]:
    """Also those that are not indexed: the trash, conflict copies, ignored notes."""
    for folder, folders, names in os.walk(store.vault.root):
        folders[:] = sorted(name for name in folders if name not in (".git", ".memfs", "node_modules"))
        for name in sorted(names):
            place = Path(folder, name)
            path = place.relative_to(store.vault.root).as_posix()
            if name.lower().endswith((".md", ".txt", ".json", ".canvas")) and store.vault.owner_of(path) != "refs":
                with suppress(OSError, UnicodeError):
                    readable = not place.is_symlink() and place.is_file() and place.stat().st_size <= LARGEST_NOTE
                    if (
                        readable
                        and not store.index.pages.at(path)
                        and phrases.ranges(source.decode(place.read_bytes()))
                    ):
                        yield path


def _some(names: tuple[str, ...]) -> str:
    return ", ".join(names[:MOST_NAMED]) + (f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else "")
