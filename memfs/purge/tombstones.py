"""What tombstones mean for one line of a log. They hold places, so a line changes nowhere else."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from memfs.index.tables import Index
from memfs.purge.logs import WORDLESS, Line, Steps, is_event
from memfs.purge.masking import Range, masked
from memfs.records import Event, Record
from memfs.records.ledger import MASK
from memfs.store.capture import purged_name
from memfs.text.ids import ID
from memfs.vault.refs import PREVIEW

ID_BYTES = re.compile(ID.pattern.encode())
OWN_WORDS = (
    "text", "subject", "attribute", "value", "previous", "outline", "topic", "theme", "section", "project", "speaker",
)  # fmt: skip


class Survivor(NamedTuple):
    """Purged words that came back, as after a merge with an older clone."""

    text: str = ""  # empty where they are nothing to look for elsewhere
    is_string: bool = False  # they were given to `--text`


def holder_of(event: Event) -> str:
    """What an event's whole text is stored under."""
    return event.result_ref if event.size and event.result_ref else event.id


def events_under(index: Index, holders: Sequence[str]) -> dict[str, Event]:
    """The events with these ids, and every event whose output is one of these refs."""
    sharing = (event for name in holders if name[0] == "r" for event in index.events.with_ref(name))
    return index.events.many(holders) | {event.id: event for event in sharing}


class Tombstones:
    def __init__(self, index: Index, records: Iterable[Record]) -> None:
        self.facts: set[str] = set()
        self.spans: defaultdict[str, set[Range]] = defaultdict(set)
        self.places: defaultdict[str, defaultdict[Steps, set[Range]]] = defaultdict(lambda: defaultdict(set))
        self.steps, self.pages, self.renamed = set[str](), set[str](), set[str]()
        self._clocks: dict[str, str] = {}
        self._strings: set[tuple[str, int]] = set()  # a source, and the length of a string that was purged from it
        for record in records:
            self._add(record)
        self.events = events_under(index, [*self.spans, *self.places])
        worded = (index.records.get(id) for id in self.places if id[0] == "l")
        self.paragraphs = {each.target for each in worded if each and each.type in ("paragraph", "proof")}
        self._holders = {event.node_id: holder_of(event) for event in self.events.values() if event.node_id}
        self._names = {name.encode() for name in (*self.facts, *self.spans, *self.places, *self._holders)}

    def refs(self) -> list[str]:
        return sorted(name for name in self.spans if name[0] == "r")

    def bear_on(self, raw: bytes) -> bool:
        """Whether a line holds an id that they name. Most lines need not even be parsed."""
        return not self._names.isdisjoint(ID_BYTES.findall(raw))

    def survivors(self, line: Line) -> Iterator[Survivor]:
        for holder, key, ranges, source in self._ranges(line):
            for piece in _unmasked(holder[key], ranges):
                is_string = (source, len(piece)) in self._strings
                said = key == "text" and line.get("type") in (None, "fact", "correct", "check")
                yield Survivor(piece if is_string or said else "", is_string)

    def has_drawn(self, line: Line) -> bool:
        """Whether this is a fact that another clone drew from purged words before it learnt of the purge."""
        if line.get("type") != "fact":
            return False
        text, first = line["body"]["text"].casefold(), line["body"]["spans"][0]
        source, ranges = self._in_quote(first)
        pieces = list(_unmasked(first["quote"], ranges))
        if any(source == each for each, _ in self._strings):  # a quote may lose a string, and its fact stay
            return any((source, len(piece)) in self._strings and piece.casefold() in text for piece in pieces)
        return bool(pieces)

    def apply(self, line: Line) -> Line:
        for holder, key, ranges, _ in self._ranges(line):
            holder[key] = masked(holder[key], ranges)
        for holder, key in ((line, "session"), (line, "target"), (line.get("body"), "session")) if self.renamed else ():
            name = holder.get(key) if isinstance(holder, dict) else None
            if holder and isinstance(name, str) and purged_name(name) in self.renamed:
                holder[key] = purged_name(name)
        return line

    def _add(self, record: Record) -> None:
        body = record.body
        self.facts |= {record.target} if record.target[:2] == "f-" else set()
        for source, start, end in body["spans"]:
            self.spans[source].add((start, end))
            self._clocks[source] = record.clock
        for id, steps, start, end in body.get("places", ()):
            self.places[id][tuple(steps)].add((start, end))
        if body.get("string"):
            self._strings |= {(place[0], place[-1] - place[-2]) for place in (*body["spans"], *body.get("places", ()))}
        for name in ("steps", "pages", "renamed"):
            getattr(self, name).update(body.get(name, ()))

    def _ranges(self, line: Line) -> Iterator[tuple[Any, str | int, list[Range], str]]:
        """Each string of the line that tombstones cover: what holds it, its key, the ranges, and their source."""
        body = line.get("body")
        for steps, ranges in self.places.get(line["id"], {}).items():
            with suppress(LookupError, TypeError):  # another device's copy of the line may lack it
                if isinstance((holder := reduce(getitem, steps[:-1], line))[steps[-1]], str):  # type: ignore[arg-type,index]
                    yield holder, steps[-1], list(ranges), line["id"]
        if is_event(line):
            yield line, "text", self._in_event(line), line.get("result_ref", "") if line.get("size") else line["id"]
        elif isinstance(body, dict) and line.get("type") not in WORDLESS:
            purged = line.get("target") in self.facts
            for name in (name for name in OWN_WORDS if purged and isinstance(body.get(name), str)):
                yield body, name, [(0, len(body[name]))], ""
            for span in body.get("spans", ()) if line.get("type") == "fact" else ():
                source, covered = self._in_quote(span)
                yield span, "quote", [(0, len(span["quote"]))] if purged else covered, source

    def _in_quote(self, span: Line) -> tuple[str, list[Range]]:
        source = self._holders.get(span["source"]) or str(span["source"])
        return source, [(start - span["start"], end - span["start"]) for start, end in self.spans.get(source, ())]

    def _in_event(self, line: Line) -> list[Range]:
        text, amended = line["text"], line.get("amends", "")
        unseen = amended in self.spans and line["id"] not in self.spans and MASK not in text
        if unseen and str(line.get("clock")) < self._clocks[amended]:
            return [(0, len(text))]  # made from the words, on a device that had not seen the purge
        if not line.get("size"):
            return list(self.spans.get(line["id"], ()))
        # The event holds only the head and the tail of an output that has a file.
        shift, tail = len(text) - line["size"], len(text) - PREVIEW
        ranges = self.spans.get(line.get("result_ref", ""), ())
        return [(s, min(e, PREVIEW)) for s, e in ranges] + [(max(s + shift, tail), e + shift) for s, e in ranges]


def _unmasked(text: str, ranges: Iterable[Range]) -> Iterator[str]:
    pieces = (text[max(start, 0) : max(end, 0)] for start, end in ranges)
    return (piece for piece in pieces if masked(piece, [(0, len(piece))]) != piece)
