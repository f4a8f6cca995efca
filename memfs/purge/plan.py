"""Every place that a purge will change, and what it will leave. Planning changes nothing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, get_args

from memfs.errors import MemfsError
from memfs.pages.files import Pages
from memfs.purge import leftovers, logs, names
from memfs.purge.logs import Line, Steps
from memfs.purge.masking import Range, masked, merged
from memfs.purge.pages import Sweep
from memfs.purge.sought import Sought
from memfs.purge.spelling import Spelt
from memfs.purge.target import Target, edits_of, target_of, wordings
from memfs.purge.tombstones import Tombstones, events_under, holder_of
from memfs.records import Event, Fact, Record, Span
from memfs.records.facts import Status
from memfs.store import Store
from memfs.store.capture import purged_name
from memfs.tasks.digest import digested
from memfs.text.ids import make_id
from memfs.text.times import day
from memfs.text.tokens import clip


@dataclass(frozen=True, slots=True, kw_only=True)
class Purge:
    """What a purge removes. As text, it is the list to show a person."""

    JSON_FIELDS: ClassVar = ("facts", "events", "pages", "names", "revived", "left")

    facts: tuple[Fact, ...]
    events: tuple[str, ...]  # the id of each message, call and output that loses words
    pages: tuple[str, ...]  # paths
    names: tuple[str, ...]  # conversations and tasks that are renamed
    revived: tuple[Fact, ...]  # older facts that those had replaced
    left: tuple[str, ...]  # what it cannot reach, or was not asked to

    listing: tuple[str, ...] = field(repr=False)
    sources: tuple[str, ...] = field(repr=False)  # event ids and result_refs
    tombstones: tuple[Record, ...] = field(repr=False)
    sought: Sought = field(repr=False, compare=False)

    def __str__(self) -> str:
        return "\n".join([*self.listing, *self.left])

    def require_within(self, agreed: "Purge") -> None:
        if not isinstance(agreed, Purge) or not _places(self) <= _places(agreed):
            raise MemfsError("Nothing was purged: it would now remove more than was listed.", "List it again.")


def plan_for(pages: Pages, id: str | None, text: str | None) -> Purge:
    store = pages.store
    search = _Search(store, target_of(store, id, text))
    for name in (name for name in store.index.records.projects() if not store.index.records.is_detached(name)):
        if search.sought.copies(Spelt(name)):
            raise MemfsError(f"The attached project {name} has these words in its name.", "Detach it first.")
    search.find_copies()
    search.find_facts()
    search.find_excerpts()
    sought, records = search.sought, search.tombstones([])
    tombstones = Tombstones(store.index, records)
    swept = Sweep(pages, sought, tombstones, search.sessions, search.names, everywhere=True).pages_changed()
    facts, events = search.facts, sorted(search.changed().values(), key=lambda e: (e.time, e.session, e.position))
    standing = {fact.id for fact in facts.values() if fact.status == "current"}
    revived = [fact for fact in store.index.facts.replaced_by(standing) if fact.id not in facts]
    listing = [
        *(f"{fact.id}  {fact.text}" for fact in facts.values()),
        *(_listed(store, event, search) for event in events),
        *(f"{path}  its damaged lines" for path in search.damaged),
        *swept,
        *(f"the name of the conversation or task “{name}”" for name in search.names),
        *(f"{count:,} of the notes and folds of “{name}”" for name, count in search.task_records.items()),
    ]
    return Purge(
        facts=tuple(facts.values()), events=tuple(event.id for event in events), pages=tuple(swept),
        names=search.names, revived=tuple(revived), left=leftovers.left(store, sought, tombstones, facts.values()),
        listing=tuple(listing), sources=tuple(search.spans),
        tombstones=tuple(search.tombstones(sorted(set(swept.values())))), sought=sought,
    )  # fmt: skip


class _Search:
    def __init__(self, store: Store, target: Target) -> None:
        self.store, self.index, self.target, self.sought = store, store.index, target, target.sought
        self.facts = self.index.facts.many(target.facts)
        self.spans: defaultdict[str, set[Range]] = defaultdict(set)  # by event id or result_ref
        self.places: defaultdict[tuple[str, Steps], set[Range]] = defaultdict(set)  # in any other string of a line
        self.sessions: set[str] = set()
        self.paragraphs: set[str] = set()
        self.names: tuple[str, ...] = ()
        self.damaged: list[str] = []
        self.task_records: dict[str, int] = {}
        self._take(target.spans)

    def find_copies(self) -> None:
        vault = self.store.vault
        for path in logs.log_files(vault):
            for raw in logs.raw_lines(path):
                if not (line := logs.parsed(raw)):
                    if masked_damage(raw, self.sought) != raw:
                        self.damaged = [*dict.fromkeys([*self.damaged, path.relative_to(vault.root).as_posix()])]
                elif logs.is_event(line) and not line.get("size"):
                    self._add(line["id"], self.sought.copies(Spelt(line["text"]), self.target.shortest_in(line)))
        for ref in logs.ref_files(vault):
            self._add(ref, self.sought.copies(Spelt(self.store.refs.read(ref))))

    def find_facts(self) -> None:
        """Those that were drawn from the words, or that say them. Their own quotes are not looked for elsewhere."""
        others = [fact for fact in self.index.facts.having(get_args(Status)) if fact.id not in self.facts]
        own = self.index.facts.unsettled(fact.id for fact in others)
        drawn = {fact.id: fact for fact in others if self._rests_on(own.get(fact.id, fact))}
        while citing := [
            f for f in others if f.id not in drawn and not (self.facts | drawn).keys().isdisjoint(f.cites)
        ]:
            drawn |= {fact.id: fact for fact in citing}
        self.facts |= drawn
        if not self.sought.strings:
            self._take([span for id in drawn for span in edits_of(self.store, id)])
            self.sought = replace(self.sought, texts=[*self.sought.texts, *wordings(self.store, drawn)])
        self.sessions = {event.session for event in self.changed().values()}
        if not self.sought.strings:  # an account retells its conversation, so all of it goes
            accounts = (record.body for name in self.sessions for record in self.index.records.about(name, "account"))
            told = [text for body in accounts for _, text in logs.strings(dict(body))]
            self.sought = replace(self.sought, texts=[*self.sought.texts, *told])

    def find_excerpts(self) -> None:
        """In titles, names, the tasks' logs, and whatever else memfs made from the words."""
        if not self.sought.strings:  # a wiki's paragraph retells what it cites, so all of it goes
            self.paragraphs = {
                each.target for each in self.index.records.naming("paragraph", [*self.facts, *self.spans])
            }
        self.sought.orphans = names.orphans(self.store, self.sought, self.sessions, self.spans)
        whole, quoted, seen = {event.node_id for event in self.target.events}, set[str](), set[str | None]()
        for line in logs.all_lines(self.store.vault):
            seen.add(session := logs.session_of(line))
            for steps, text in logs.strings(line):
                if not (ranges := self._ranges(line, steps, text, whole)):
                    continue
                if steps == ("text",) and not line.get("size"):
                    self._add(line["id"], ranges)
                else:
                    self.places[line["id"], steps].update(ranges)
                if session and not logs.is_event(line) and line["id"] not in quoted:
                    quoted.add(line["id"])
                    self.task_records[session] = self.task_records.get(session, 0) + 1
        self.names = tuple(sorted(s for s in seen if s and names.is_named_after(s, self.sought, self.sessions)))
        self.sessions |= {*self.task_records, *self.names, *(event.session for event in self.changed().values())}

    def changed(self) -> dict[str, Event]:
        return events_under(self.index, [*self.spans, *(id for id, _ in self.places)])

    def tombstones(self, pages: list[str]) -> list[Record]:
        """One for each fact. The first holds the places."""
        changed = self.changed()
        spans = [[name, *each] for name, ranges in sorted(self.spans.items()) for each in merged(ranges)]
        # An amendment that is not listed is taken for one that another device made from the words.
        amendments = (each.id for found in self.index.events.amendments(changed).values() for each in found)
        spans += [[id, 0, 0] for id in amendments if id not in self.spans]
        places = [[id, list(steps), *each] for (id, steps), ranges in self.places.items() for each in merged(ranges)]
        more = {
            "places": places, "steps": self._steps(changed), "pages": pages, "string": bool(self.sought.strings),
            "renamed": list(map(purged_name, self.names)),
        }  # fmt: skip
        body: dict[str, Any] = {"spans": spans} | {name: value for name, value in more.items() if value}
        found = self.facts or spans or places or pages or self.names or self.damaged
        targets = list(self.facts) or ([make_id("l", body)] if found else [])
        bodies = [body if not at else {"spans": []} for at in range(len(targets))]
        return [
            Record(id=make_id("l", "purge", target, each), type="purge", target=target, body=each)
            for target, each in zip(targets, bodies, strict=True)
        ]

    def _steps(self, changed: Mapping[str, Event]) -> list[str]:
        calls = {(event.session, event.call_id) for event in changed.values() if event.kind == "tool_call"}
        links = (record for name, _ in calls for record in self.index.records.about(name, "link"))
        nodes = {str(link.body.get("node_id")) for link in links if (link.target, link.body.get("call_id")) in calls}
        for session in {name for name, _ in calls}:
            results = self.index.events.of_session(session)
            nodes |= {event.node_id for event in results if event.node_id and (session, event.call_id) in calls}
        return sorted(nodes | {event.node_id for event in changed.values() if event.node_id})

    def _ranges(self, line: Line, steps: Steps, text: str, whole: set[str | None]) -> list[Range]:
        kind, near, spelt = line.get("type"), logs.session_of(line) in self.sessions, Spelt(text)
        if steps == ("text",):
            if (step := digested(text)) and step[0] in whole:
                return [(0, len(text))]
            is_own = line.get("kind") in ("injected", "tool_result") and text.lstrip().startswith("<memfs-")
            recalled = line.get("kind") == "injected" and ("<memfs-" in text or "call_id" in line)
            return self.sought.excerpts(spelt) if is_own or recalled else self._in_preview(line, spelt)
        if steps == ("title",) and near:
            return self.sought.in_title(spelt)
        # A fold lists single words, so the task folds anew.
        is_fold = near and kind == "fold" and steps == ("body", "text")
        is_account = near and kind == "account" and not self.sought.strings
        is_paragraph = kind in ("paragraph", "proof") and line["target"] in self.paragraphs
        if is_fold or is_account or (is_paragraph and steps[-1] in ("text", "heading")):
            return [] if masked(text, [(0, len(text))]) == text else [(0, len(text))]
        if kind in ("turn", "fold") or (kind == "note" and near):
            return self.sought.excerpts(spelt)
        if line.get("target") in self.facts or (steps[-1] == "quote" and not self.sought.strings):
            return []  # the tombstones say what goes of those
        if steps[-1] == "outline" and self.sought.copies(Spelt(line["body"].get("text", ""))):
            return [(0, len(text))]  # it holds the stems of a wording that loses words
        return self.sought.copies(spelt)

    def _in_preview(self, line: Line, text: Spelt) -> list[Range]:
        """An output's file may be missing, and its head and tail are here all the same."""
        return self.sought.copies(text) if line.get("size") and line.get("result_ref") not in self.spans else []

    def _rests_on(self, fact: Fact) -> bool:
        if self.sought.copies(Spelt(fact.text)):
            return True
        # A distiller words a fact from all the messages that it cites. A person's own words only point to theirs.
        worded = fact.job or (self.target.events and fact.origin in ("local", "model"))
        spans = () if self.sought.strings else fact.spans if worded else fact.spans[:1]
        return any(start < s.end and s.start < end for s in spans for start, end in self.spans.get(s.source, ()))

    def _take(self, spans: Iterable[Span]) -> None:
        for span in spans:
            if event := self.index.events.get(span.source):
                self._add(holder_of(event), [(span.start, span.end)])

    def _add(self, holder: str, ranges: list[Range]) -> None:
        if ranges:
            self.spans[holder].update(ranges)


def masked_damage(raw: bytes, sought: Sought) -> bytes:
    """A line that cannot be read has no id to name, and may break off anywhere."""
    text = raw.decode("utf-8", "surrogateescape").rstrip("\r\n")
    return (
        masked(text, sought.excerpts(Spelt(f"{text}…"))).encode("utf-8", "surrogateescape")
        + raw[len(raw.rstrip(b"\r\n")) :]
    )


def _listed(store: Store, event: Event, search: _Search) -> str:
    ranges = merged(search.spans.get(holder_of(event), ()))
    shown = "its title or a label"
    if ranges:
        text, (start, end) = store.output(event) if ranges[0][1] > len(event.text) else event.text, ranges[0]
        before, after = text[max(0, start - 30) : start], text[end : end + 30]
        shown = clip(f"{before}»{clip(text[start:end], 90)}«{after}", 160)
    place = clip(store.index.events.title(event.session) or event.session, 40)
    return f"{event.id}  {event.tool or event.speaker}, {day(event.time)}, in “{place}”: {shown}"


def _places(purge: Purge) -> set[str]:
    lists = (value for record in purge.tombstones for value in record.body.values() if isinstance(value, list))
    return {*(fact.id for fact in purge.facts), *purge.pages, *(str(place) for each in lists for place in each)}
