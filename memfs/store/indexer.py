"""Taking logs into the index. memfs's own writes come in the same way as a git merge's."""

import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import BinaryIO, TypeVar

from memfs.errors import MemfsError
from memfs.index.files import Seen
from memfs.index.ledger import keys_of
from memfs.index.tables import Index
from memfs.records import Doc, Event, Record
from memfs.records.ledger import ACTS
from memfs.records.pages import transcript_key
from memfs.store.settling import resettle
from memfs.store.wikis import wiki_id
from memfs.text.tags import is_tool_output
from memfs.vault import Vault, files, logs
from memfs.vault.refs import Refs
from memfs.vault.scan import stamp_of

BATCH = 2000
SEARCHED_BYTES = 1 << 20  # of a larger output, the head and the tail
UNSEARCHED = ("injected", "edit", "amendment", "excerpt")
ABOUT_FACTS = ("fact", "check", *ACTS, "purge")
ABOUT_WIKIS = ("project", "topic", "drafted", "paragraph", "proof", "gone")
GIT_MARKERS = (b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||")

Item = TypeVar("Item")


def read_logs(vault: Vault, index: Index, paths: Sequence[str], appended: bool = False) -> None:
    """With `appended`, the caller vouches that the files only grew, so their start is not hashed again."""
    with index.db.transaction():
        reader = _Reader(vault, index)
        for path in sorted(paths):
            with files.explained("read", vault.root / path):
                reader.read(path, appended)
        reader.finish()


def reread_events(vault: Vault, index: Index, ids: Sequence[str]) -> None:
    with index.db.transaction():
        reader = _Reader(vault, index)
        reader.events = dict.fromkeys(ids)
        reader.finish()


class _Reader:
    def __init__(self, vault: Vault, index: Index) -> None:
        self.vault, self.index = vault, index
        self.events: dict[str, None] = {}
        self.facts: set[str] = set()
        self.seen = Seen("")
        self.rewritten = False

    def read(self, path: str, appended: bool) -> None:
        seen, place = self.index.files.get(path), self.vault.file(path)
        if not place.is_file():
            if seen:
                self._forget(path)
                self.index.files.drop(path)
            return
        with place.open("rb") as file:
            stamp = stamp_of(os.fstat(file.fileno()))
            if seen and seen.stamp == stamp:
                return
            if seen and not appended and _digest(file, seen.size) != seen.digest:
                self._forget(path)
                seen, self.rewritten = None, True
            self.seen = seen or Seen(path, digest="0")
            file.seek(self.seen.size)
            if self.vault.owner_of(path) == "raw":
                for events in self._batches(file, logs.decode_event):
                    self.index.events.insert(path, events)
                    self._touch_events([event for _, event in events])
            else:
                for records in self._batches(file, logs.decode_record):
                    self.index.records.insert(path, records)
                    self._touch_records([record for _, record in records])
            self.index.files.put(replace(self.seen, stamp=stamp))

    def finish(self) -> None:
        ids = iter(self.events)
        while batch := list(islice(ids, BATCH)):
            events, amendments = self.index.events.many(batch), self.index.events.amendments(batch)
            searched = [events[id] for id in batch if id in events and self._is_searched(events[id])]
            self.index.docs.drop(set(batch) - {event.id for event in searched})
            self.index.docs.put(self._doc(event, amendments.get(event.id, [])) for event in searched)
            shown = (
                transcript_key(event.session, event.position) for event in events.values() if event.id in amendments
            )
            self.index.work.transcripts.add(set(shown))
        resettle(self.index, self.facts)
        if self.rewritten and self.index.records.count("purge"):  # another clone's purge may have come, already masked
            self.index.work.purges.add(["scrub"])

    def _is_searched(self, event: Event) -> bool:
        hidden = event.kind == "commit" and self.index.records.is_detached(event.project)
        return event.kind not in UNSEARCHED and not hidden

    def _batches(self, file: BinaryIO, decode: Callable[[bytes], Item]) -> Iterator[list[tuple[int, Item]]]:
        size, number, crc, problem = self.seen.size, self.seen.lines, int(self.seen.digest), self.seen.problem
        batch = []
        for line in file:
            try:
                if line.strip() and not line.startswith(GIT_MARKERS):
                    batch.append((number + 1, decode(line)))
            except ValueError as error:
                if not line.endswith(b"\n"):
                    break  # still being written, or torn; either way it is read again next time
                problem = problem or f"line {number + 1} was skipped, as {error}"
            size, number, crc = size + len(line), number + line.endswith(b"\n"), zlib.crc32(line, crc)
            if len(batch) == BATCH:
                yield batch
                batch = []
        if batch:
            yield batch
        self.seen = replace(self.seen, size=size, lines=number, digest=str(crc), problem=problem)

    def _forget(self, path: str) -> None:
        self._touch_events(self.index.events.remove(path))
        self._touch_records(self.index.records.remove(path))

    def _touch_events(self, events: Sequence[Event]) -> None:
        self.events |= dict.fromkeys(event.amends or event.id for event in events)
        self._watch_for_purged([name for e in events for name in (e.id, e.amends, e.result_ref) if name])
        shown = [event for event in events if event.kind not in ("injected", "amendment")]
        self.index.work.transcripts.add({transcript_key(event.session, event.position) for event in shown})
        self.index.work.canvases.add({event.session for event in events if event.node_id})
        self.index.records.saw_clock(max((event.clock for event in events), default=""))

    def _touch_records(self, records: Sequence[Record]) -> None:
        self.facts.update(record.target for record in records if record.type in ABOUT_FACTS)
        self.index.events.review(key for r in records if r.type in ("distilled", "read") for key in keys_of(r))
        if any(record.type == "reread" for record in records):
            self.index.events.review_all()
        self._touch_projects(records)
        told = {record.target for record in records if record.type == "account"}
        self.index.work.canvases.add(filter(self.index.events.has_steps, told))
        cited = [span["source"] for record in records if record.type == "fact" for span in record.body["spans"]]
        worded = (record.target for record in records if record.type in ("fact", "correct", "check", "purge"))
        self._watch_for_purged([*cited, *worded, *(record.id for record in records)])
        # A retraction also binds other facts on the same words, until it is undone.
        undone = [
            each for r in records if r.type == "restore" for each in self.index.records.about(r.target, "retract")
        ]
        spans = [key for r in (*records, *undone) if r.type == "retract" for key in keys_of(r)]
        self.facts.update(fact.id for fact in self.index.facts.citing(spans))
        self.index.records.saw_clock(max((record.clock for record in records), default=""))

    def _touch_projects(self, records: Sequence[Record]) -> None:
        self.index.work.wikis.add({record.body["project"] for record in records if record.type in ABOUT_WIKIS})
        self.index.work.folders.add({wiki_id(record.body["project"]) for record in records if record.type == "cited"})
        for project in {record.body["project"] for record in records if record.type == "project"}:
            self._touch_events(events := self.index.events.from_folder(project))
            self.index.events.review(event.id for event in events)
        doubted = [record.target for record in records if record.type == "gone"]
        self.index.work.pages.add({block.page for block in self.index.pages.blocks(doubted) if block.page})

    def _watch_for_purged(self, names: Sequence[str]) -> None:
        """A line about something that was purged may have brought the words back."""
        if self.index.records.any_purged(names):
            self.index.work.purges.add(["enforce"])

    def _doc(self, event: Event, amendments: Sequence[Event]) -> Doc:
        doc = Doc(
            id=event.id, layer="output" if event.node_id else "event", text=event.text, kind=event.kind,
            session=event.session, position=event.position, role=event.role, speaker=event.speaker,
            time=event.time, project=event.project, title=event.tool or "",
        )  # fmt: skip
        if event.kind == "note":
            doc = replace(doc, speaker=_document_name(self.index, event), title="")
        elif event.kind == "commit":  # it has nothing in common with the next, so it is a conversation of its own
            doc = replace(
                doc, session=f"{event.session}/{event.id}", speaker="", title=f"{doc.title}, by {doc.speaker}"
            )
        elif event.role == "user" and is_tool_output(event.text):
            doc = replace(doc, role="tool", speaker="tool")
        if amendments and amendments[-1].text != event.text:
            return replace(doc, text=amendments[-1].text, kind="amendment")
        if event.size and event.result_ref:
            try:
                return replace(doc, text=Refs(self.vault).ends(event.result_ref, SEARCHED_BYTES))
            except MemfsError:
                return doc  # `check` reports the missing file
        return doc


def _document_name(index: Index, event: Event) -> str:
    """A passage is its document's words, whoever imported or cited it. The marks keep a title from posing as a role."""
    first = (each.title for each in index.events.of_session(event.session, 0, 1))
    name = (event.tool or "").partition("noted in ")[2] or next(first, None)
    return f"“{name}”" if name else "document"


def _digest(file: BinaryIO, size: int) -> str:
    crc = 0
    while size and (chunk := file.read(min(size, 1 << 20))):
        crc, size = zlib.crc32(chunk, crc), size - len(chunk)
    return "" if size else str(crc)
