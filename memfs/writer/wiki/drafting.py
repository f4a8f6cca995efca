"""The page job: a new page's paragraphs, or those of a page whose sources have changed. The rest is left as it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from memfs.pages.files import Pages
from memfs.pages.prose import blocks_of
from memfs.pages.templating import render
from memfs.projects import excerpts, wiki
from memfs.projects.folder import Folder
from memfs.providers.chat import NUMBER, TEXT, field, items, list_of, object_of
from memfs.records import Record
from memfs.records.ledger import WRITER
from memfs.store import Store, wikis
from memfs.store.wikis import OVERVIEW, Paragraph, Topic
from memfs.text.ids import make_id
from memfs.text.tokens import clip, estimate_tokens
from memfs.writer.receipts import fault_in
from memfs.writer.stages import Piece, Prompt, Reply, Taken, all_numbered, misshapen, numbered
from memfs.writer.wiki.material import Material, Source, fitting, stored

MOST_PARAGRAPHS, MOST_CITED = 30, 8  # of a page, and by a paragraph
LONGEST, LONGEST_HEADING = 1000, 60  # characters
ENOUGH_FACTS = 5  # new ones, to look at a page again
INSTRUCTIONS = 900  # tokens
PARAGRAPH = object_of(replaces=NUMBER, heading=TEXT, sources=list_of(NUMBER), text=TEXT, disagree={"type": "boolean"})
SCHEMA = object_of(paragraphs=list_of(PARAGRAPH), related=list_of(NUMBER))


@dataclass
class Page:
    store: Store
    folder: Folder
    topic: Topic
    theirs: frozenset[str]

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        return wikis.paragraphs(self.store.index, self.topic)

    @cached_property
    def since(self) -> str:
        """The clock before which nothing counts as read."""
        again = self.store.index.records.last(WRITER, "reread")
        return again.clock if again else ""

    @cached_property
    def stale(self) -> list[Paragraph]:
        own = (each for each in self.paragraphs if each.id not in self.theirs)
        return [each for each in own if each.record.clock < self.since or wikis.is_stale(self.store.index, each)]

    @cached_property
    def seen(self) -> set[str] | None:
        """None before its first job."""
        records = [
            record
            for record in self.store.index.records.about(self.topic.id, "drafted")
            if record.clock > self.since and record.body.get("asked", "") == self.topic.asked
        ]
        return {mark for record in records for mark in record.body["seen"]} if records else None

    @cached_property
    def stale_files(self) -> set[str]:
        cited = (self.store.index.records.last(id, "cited") for each in self.stale for id in each.cites)
        return {record.body["file"] for record in cited if record}

    @cached_property
    def material(self) -> Material:
        return Material(self.store.index, self.folder, self.topic, sorted(self.stale_files))

    @cached_property
    def unseen(self) -> list[Source]:
        return [source for source in self.material.written if _mark(source.id) not in (self.seen or ())]

    @property
    def is_due(self) -> bool:
        """Code changes all the time, so new code alone calls for no job."""
        if self.seen is None or self.stale:
            return True
        facts = sum(source.kind == "fact" for source in self.unseen)
        return facts >= ENOUGH_FACTS or any(self.topic.asked or not source.found for source in self.unseen)

    @cached_property
    def sources(self) -> list[Source]:
        """What is new to it, and what its stale paragraphs rested on or may rest on now."""
        index = self.store.index
        kept = (stored(index, id) for each in self.stale for id in wikis.still_holding(index, each.cites))
        offered = [*self.material.written, *(self.material.code if self.seen is None or self.stale else ())]
        unseen = {source.id for source in self.unseen}
        fresh = (
            each
            for each in offered
            if self.seen is None or each.id in unseen or (each.excerpt and each.excerpt.file in self.stale_files)
        )
        return list(({each.id: each for each in filter(None, kept)} | {each.id: each for each in fresh}).values())


def waiting(folders: Sequence[Folder], store: Store) -> Iterator[Piece[Page]]:
    unchecked = {each.record.body["page"] for each in wikis.drafts(store.index)}
    for page in (page for folder in folders if not folder.is_missing for page in _pages(store, folder)):
        if page.topic.id not in unchecked and page.is_due:
            yield Piece(page, (page.topic.id,), 0, group=page.topic.id)


def prompt(tokens: int, store: Store, pages: Sequence[Page]) -> Prompt:
    (page,) = pages
    blocks = blocks_of(Pages(store).text(page.topic.id) or "")
    shown = [each for each in page.paragraphs if each.id in blocks or each.id not in page.theirs]
    lines = [(each.heading, blocks[each.id].text if each.id in page.theirs else each.text) for each in shown]
    removed = [each.text for each in page.paragraphs if each not in shown]
    others = [topic for topic in wikis.topics(store.index, page.folder.project) if topic.id != page.topic.id]
    room = max(tokens - INSTRUCTIONS - estimate_tokens(repr([lines, removed])), tokens // 3)
    about = " ".join([page.material.about, *(each.text for each in page.stale)])
    required = {*(id for each in page.stale for id in each.cites), *(each.id for each in page.unseen if page.seen)}
    sources = fitting(page.sources, about, room, required)
    text = render(
        store.vault, "write-wiki-page.txt.j2", topic=page.topic, is_overview=page.topic.title == OVERVIEW, lines=lines,
        stale=[number for number, each in enumerate(shown, 1) if each in page.stale], removed=removed, others=others,
        sources=sources,
    )  # fmt: skip
    told = {
        "page": page.topic.id, "asked": page.topic.asked, "sources": [each.id for each in sources],
        "stale": [each.record.id if each in page.stale else "" for each in shown], "basis": _bases(store, sources),
        "seen": [_mark(each.id) for each in page.unseen], "others": [each.id for each in others],
    }  # fmt: skip
    return Prompt(text if sources else "", told)


def take(folders: Sequence[Folder], store: Store, reply: Reply) -> Taken:
    shown = reply.shown
    if shown["sources"] and not isinstance(reply.data.get("paragraphs"), list):
        raise misshapen("it has no list `paragraphs`")
    found = (page for folder in folders for page in _pages(store, folder) if page.topic.id == shown["page"])
    if not (page := next(found, None)) or page.topic.asked != shown["asked"]:
        return Taken()
    offered = {each.id: each for each in page.sources}
    sources = [offered.get(id) for id in shown["sources"]]
    if None in sources or _bases(store, list(filter(None, sources))) != shown["basis"]:
        return Taken()  # a source changed while the job was out, so it comes again
    stale = {each.record.id: each for each in page.stale if each.record.id in shown["stale"]}
    drafting = _Drafting(page, reply, list(filter(None, sources)), [stale.get(id) for id in shown["stale"]])
    records = drafting.records(items(reply.data, "paragraphs"))
    excerpts.copy(store, (each.excerpt for each in drafting.cited if each.excerpt))
    earlier = store.index.records.last(page.topic.id, "drafted")
    related = (earlier and earlier.body["related"]) or all_numbered(shown["others"], items(reply.data, "related"))
    done = Record(type="drafted", target=page.topic.id, body=drafting.body(seen=shown["seen"], related=related))
    store.append([*records, done])
    proposed = sum(bool(each.body["text"]) for each in records)
    return Taken(
        proposed, dropped=len(drafting.faults), reasons=tuple(dict.fromkeys(drafting.faults)), noun="Paragraphs"
    )


class _Drafting:
    def __init__(self, page: Page, reply: Reply, sources: Sequence[Source], stale: Sequence[Paragraph | None]) -> None:
        self._page, self._job, self._sources, self._stale = page, reply.job, sources, stale
        self._titles = " ".join(each.title for each in wikis.topics(page.store.index, page.folder.project))
        self.cited: list[Source] = []
        self.faults: list[str] = []

    def records(self, proposed: Sequence[object]) -> list[Record]:
        """A stale paragraph that gets no new wording is withdrawn."""
        written: dict[str, Record] = {}
        room = MOST_PARAGRAPHS - len(self._page.paragraphs)
        said = {each.text for each in self._page.paragraphs if each not in self._stale}
        for number, each in enumerate(given for given in proposed if isinstance(given, dict)):
            at = numbered(range(len(self._stale)), each.get("replaces"))
            old = None if at is None else self._stale[at]
            if at is not None and not old:
                continue  # it is not the writer's to change
            old = None if old and old.id in written else old
            id = old.id if old else make_id("g", self._job, number)
            if (old or room > 0) and field(each, "text") not in said and (record := self._paragraph(id, old, each)):
                written[id], room = record, room - (not old)
                said.add(record.body["text"])
        left = (each for each in self._stale if each and each.id not in written)
        return [*written.values(), *(self._record(each.id, each.heading, "", []) for each in left)]

    def body(self, **fields: object) -> dict[str, object]:
        asked = {"asked": self._page.topic.asked} if self._page.topic.asked else {}
        return {"project": self._page.folder.project} | asked | fields

    def _paragraph(self, id: str, old: Paragraph | None, given: dict[str, object]) -> Record | None:
        text, cited = field(given, "text"), all_numbered(self._sources, items(given, "sources"))
        if not text:
            return None
        fault = fault_in(text, evidence_of(cited, self._page.folder.project, self._titles), longest=LONGEST)
        if fault or not 0 < len(cited) <= MOST_CITED:
            self.faults.append(fault if fault and cited else f"it must cite 1 to {MOST_CITED} sources")
            return None
        self.cited += cited
        heading = old.heading if old else clip(field(given, "heading").lstrip("# "), LONGEST_HEADING)
        disputed = {"disputed": True} if given.get("disagree") is True and cited[1:] else {}
        return self._record(id, heading, text, [each.id for each in cited], **disputed)

    def _record(self, id: str, heading: str, text: str, cites: list[str], **more: object) -> Record:
        basis = wikis.basis_of(self._page.store.index, cites)
        body = self.body(page=self._page.topic.id, heading=heading, text=text, cites=cites, basis=basis, **more)
        return Record(id=make_id("l", self._job, id), type="paragraph", target=id, body=body)


def evidence_of(sources: Sequence[Source], *more: str) -> str:
    return "\n".join([*(f"{each.label}\n{each.text}" for each in sources), *more])


def _pages(store: Store, folder: Folder) -> Iterator[Page]:
    for topic in [] if wiki.is_left_out(store, folder.project) else wikis.topics(store.index, folder.project):
        touched = wiki.touched(Pages(store), folder.project, topic.id)
        if not touched.deleted and (not topic.asked or store.index.pages.get(topic.id)):
            yield Page(store, folder, topic, touched.theirs)


def _bases(store: Store, sources: Sequence[Source]) -> str:
    return wikis.basis_of(store.index, (each.id for each in sources))


def _mark(id: str) -> str:
    return id[:10]
