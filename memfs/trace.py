"""Following ids: persona line, scene bullet, fact, event, step, output. Never a similarity guess."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from memfs.errors import NotFoundError
from memfs.facts import acts
from memfs.index.pages import Block
from memfs.pages import prose
from memfs.pages.files import Pages
from memfs.records import Event, Fact, Page, Record, Span
from memfs.records.ledger import ACTS
from memfs.records.pages import PERSONA
from memfs.store import wikis
from memfs.store.capture import copy_id, require_text
from memfs.store.gone import gone_names, recorded_as_gone, told_of
from memfs.store.settling import records_of
from memfs.text.ids import ID
from memfs.text.redact import redact
from memfs.text.times import day
from memfs.text.tokens import clip

MOST_CHILDREN = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class Node:
    """`layer` is persona, scene, fact, event, step, output, note, page, wiki or source."""

    id: str
    layer: str
    text: str  # of an output that has a file of its own, the head and tail
    children: tuple["Node", ...] = ()
    path: str | None = None  # in the vault; of a source, in its attached folder
    line: int | None = None
    label: str = ""  # who and when, or a fact's state
    span: tuple[int, int] | None = None  # the part of `text` that the fact above quotes
    notes: tuple[str, ...] = field(default=())  # a fact's earlier wordings, or what is amiss


def trace(pages: Pages, id: str, up: bool = False) -> Node:
    tracer = _Tracer(pages)
    with pages.store.index.db.transaction(write=False):
        return tracer.up(id) if up else tracer.down(id)


def read(pages: Pages, id: str, lines: str | None = None, grep: str | None = None) -> str:
    if lines is None and grep is None:
        return "".join(pieces(pages, id))
    from memfs.tasks.excerpts import select

    require_text(lines=lines, grep=grep)
    return "\n".join(f"{number}: {line}" for number, line in select(pieces(pages, id), lines, grep))


def pieces(pages: Pages, id: str) -> Iterator[str]:
    """The exact text by lines, so that a huge output is never whole in memory."""
    store, text = pages.store, None
    if not ID.fullmatch(id) or pages.find(id):
        file = pages.load(page.path if (page := pages.find(id)) else id)
        text = file.text if file else None
    elif id[0] in "enr" and (event := store.index.events.get(id)):
        if event.size and event.result_ref:
            return store.refs.lines(event.result_ref)
        text = event.text
    elif id[0] == "g":
        text = block.text if (block := _paragraph_on_page(pages, id)) else None
    elif found := store.index.docs.get(id) if id[0] == "d" else store.index.facts.holder(f"f{id[1:]}"):
        text = found.text
    if text is None:
        raise NotFoundError(f"{id} is no longer in the vault.", "Run `memfs check`.")
    return iter(io.StringIO(text, newline="\n"))


class _Tracer:
    def __init__(self, pages: Pages) -> None:
        self.pages, self.store, self.index = pages, pages.store, pages.store.index

    def down(self, id: str) -> Node:
        if (page := self.index.pages.get(id)) or not ID.fullmatch(id):
            return self._page(page, id)
        if id[0] == "d":
            return self._passage(id)
        if id[0] == "g":
            return self._paragraph(id)
        if id[0] in "fp":
            fact = self._holder(id)
            return self._line(fact) if id[0] == "p" else self._fact(fact)
        event = self._stored(id)
        return self._output(event) if id[0] == "r" else self._step(event) if id[0] == "n" else self._event(event)

    def up(self, id: str) -> Node:
        node = self.down(id)
        if node.layer == "fact":
            return self._fact_up(self._holder(id))
        if id[0] == "r":
            return replace(node, children=_capped(self.up(e.node_id or e.id) for e in self.index.events.with_ref(id)))
        if node.layer == "source":
            return replace(node, children=self._built_on([id, copy_id(id)]))
        if node.layer in ("event", "step"):
            event = self._stored(id)
            return replace(node, children=self._built_on([event.id, event.node_id or event.id]))
        if node.layer == "note" or node.layer == "page":
            ids = [block.id for block in self.index.pages.blocks_in(node.path or "")] if node.children else [id]
            return replace(node, children=self._built_on([*ids, *map(copy_id, ids)]))
        lines = [line for bullet in node.children if node.layer == "scene" for line in self._persona_lines(bullet.id)]
        return replace(node, children=tuple(lines))

    def _built_on(self, sources: list[str]) -> tuple[Node, ...]:
        built = self.index.facts.citing(sources)
        facts = (self._fact_up(f) for f in built if f.stands_for_its_words or f.status == "current")
        return _capped([*facts, *self._paragraphs_on(sources)])

    def _paragraphs_on(self, sources: list[str]) -> tuple[Node, ...]:
        ids = dict.fromkeys(record.target for record in self.index.records.naming("paragraph", sources))
        citing = (each for id in ids if (each := wikis.paragraph(self.index, id)) and set(sources) & set(each.cites))
        return tuple(replace(self._paragraph(e.id), children=()) for e in citing if self.index.pages.blocks([e.id]))

    def _fact_up(self, fact: Fact) -> Node:
        lines = self._persona_lines(fact.id)
        bullets = tuple(_bullet(block, fact, lines) for block in self._bullets(fact))
        return replace(self._fact(fact), children=(*(bullets or lines), *self._paragraphs_on([fact.id])))

    def _persona_lines(self, fact: str) -> tuple[Node, ...]:
        blocks = self.index.pages.blocks([f"p{fact[1:]}"]) if fact[0] == "f" else []
        return tuple(_bullet(block, self._holder(fact), ()) for block in blocks if block.page == PERSONA)

    def _page(self, page: Page | None, path: str) -> Node:
        path = page.path if page else path
        ids = [block.id for block in self.index.pages.blocks_in(path)]
        if page and page.kind == "wiki":
            ids = [self._paragraph_at(id) or id for id in ids]
        if page and page.kind in ("canvas", "skill"):
            ids = [id for id in ID.findall(self.pages.text(page.id) or "") if id[0] == "n"]
        children = _capped(node for id in dict.fromkeys(ids) if (node := self._block(id, path)))
        layer = "note" if not page else page.kind if page.kind in ("scene", "persona") else "page"
        return Node(
            id=page.id if page else path, layer=layer, text=page.title if page else "", path=path, children=children
        )

    def _block(self, id: str, path: str) -> Node | None:
        try:
            node = self.down(f"f{id[1:]}" if id[0] == "i" else id)
        except NotFoundError:
            return None
        here = [block for block in self.index.pages.blocks([id]) if block.path == path]
        return _bullet(here[0], self._holder(id), (node,)) if here and id[0] == "f" else node

    def _line(self, fact: Fact) -> Node:
        below: tuple[Node, ...] = (self._fact(fact),)
        below = tuple(_bullet(block, fact, below) for block in self._bullets(fact)[:1]) or below
        lines = self._persona_lines(fact.id)
        return replace(lines[0], children=below) if lines else below[0]

    def _bullets(self, fact: Fact) -> list[Block]:
        return [block for block in self.index.pages.blocks([fact.id]) if block.page != PERSONA]

    def _fact(self, fact: Fact) -> Node:
        records = records_of(self.index, fact.id)
        path, line = next(
            (place for r in records if r.type == "fact" and (place := self.index.records.place(r.id))), (None, None)
        )
        done = {
            str(record.body["event"]): record for record in records if record.type in ACTS and "event" in record.body
        }
        sources = [self._cited(span) for span in fact.spans[:MOST_CHILDREN] if span.source not in done]
        if fact.is_summary:
            sources = [
                self._fact(each) for id in fact.cites if (each := self.index.facts.get(id)) and not each.is_summary
            ]
        edits = [
            self._act(event, record, records) for id, record in done.items() if (event := self.index.events.get(id))
        ]
        gone = gone_names(self.index, fact)
        earlier = [f"was: {text}" for text in dict.fromkeys(acts.wordings(records)) if text != fact.text]
        return Node(
            id=fact.id, layer="fact", text=fact.text, path=path, line=line, label=_state(fact),
            children=(*sources, *edits), notes=(*earlier, *[f"doubtful: {told_of(gone)}"] * bool(gone)),
        )  # fmt: skip

    def _act(self, event: Event, record: Record, records: list[Record]) -> Node:
        return replace(self._event(event), notes=() if record in acts.in_force(records) else ("undone",))

    def _cited(self, span: Span) -> Node:
        if not (event := self.index.events.get(span.source)):
            return Node(id=span.source, layer="event", text=span.quote, notes=("this source is missing",))
        if span.source[0] == "e":
            return _marked(self._event(event), span)
        output = self._output(event)
        if event.size and span.quote not in output.text:
            output = replace(output, text=span.quote)
        return replace(self._step(event), children=(_marked(output, span),))

    def _event(self, event: Event) -> Node:
        if event.kind == "excerpt" and (cited := self.index.records.last(event.id, "cited")):
            return self._excerpt(event, cited.body)
        path, line = self.index.events.place(event.id) or (None, None)
        how = event.tool or (event.kind if event.kind != "message" else None)
        who = "document" if event.kind == "note" else event.speaker
        label = f"{who}{f' ({how})' if how else ''}, {day(event.time)} {event.time[11:16]}"
        amendments = self.index.events.amendments([event.id]).get(event.id, [])
        below = (self._step(event),) if event.node_id else ()
        commits = {r.body["commit"]: r.body for r in self.index.records.about(event.id, "commit")}.values()
        notes = tuple(f"commit {each['hash']}: {clip(', '.join(each['files']), 400)}" for each in commits)
        children = (*below, *map(self._event, amendments if not event.amends else ()))
        node = Node(id=event.id, layer="event", text=event.text, path=path, line=line, label=label)
        return replace(node, children=children, notes=notes)

    def _excerpt(self, event: Event, cited: Mapping[str, Any]) -> Node:
        """At the line where its words stand now, if this machine has the folder."""
        project, file, place = cited["project"], cited["file"], self.index.sources.place(str(cited.get("of")))
        line = place.line if place else self.index.sources.state(project, f"lines of {file}", {}).get(event.id)
        label = _source_label(project, place.sheet if place else cited.get("sheet"), cited["version"])
        notes = ("the file no longer says this",) * bool(recorded_as_gone(self.index, event.id))
        return Node(
            id=event.id, layer="source", text=event.text, path=file, line=line or cited.get("line"), label=label,
            notes=notes,
        )  # fmt: skip

    def _paragraph(self, id: str) -> Node:
        shown, blocks = _paragraph_on_page(self.pages, id), self.index.pages.blocks([id])
        if not shown:
            raise NotFoundError(f"{id} is no longer in the vault.", "Its page has changed; recall it again.")
        written = wikis.paragraph(self.index, id)
        cited = (self._block(each, "") for each in (written.cites if written else ()))
        edited = written and not shown.text.endswith(written.text)
        return Node(
            id=id, layer="wiki", text=shown.text, path=blocks[0].path, line=blocks[0].line,
            children=tuple(filter(None, cited)), notes=(f"was: {written.text}",) if written and edited else (),
        )  # fmt: skip

    def _paragraph_at(self, passage: str) -> str | None:
        """The paragraph of a wiki that is searched under this id."""
        for block in self.index.pages.blocks([passage]):
            beside = (each for each in self.index.pages.blocks_in(block.path) if each.line == block.line)
            return next((each.id for each in beside if each.id[0] == "g"), None)
        return None

    def _step(self, event: Event) -> Node:
        path, line = self.index.events.place(event.id) or (None, None)
        call = self.index.events.call_of(event)
        label = f"{event.tool or 'tool'}{', failed' if event.failed else ''}, {day(event.time)} {event.time[11:16]}"
        return Node(
            id=event.node_id or event.id, layer="step", text=call.text if call else event.tool or "", path=path,
            line=line, label=label, children=(self._output(event),),
        )  # fmt: skip

    def _output(self, event: Event) -> Node:
        ref = event.result_ref or event.id
        path, line = (
            (self.store.refs.path(ref), None) if event.size else self.index.events.place(event.id) or (None, None)
        )
        label = f"{event.size or len(event.text):,} characters"
        return Node(id=ref, layer="output", text=event.text, path=path, line=line, label=label)

    def _passage(self, id: str) -> Node:
        doc, blocks = self.index.docs.get(id), self.index.pages.blocks([id])
        if doc and (place := self.index.sources.place(id)):
            label = _source_label(place.project, place.sheet, self.index.sources.version(place.project, place.file))
            notes = (f"under {heading}",) if not place.line and (heading := doc.title.partition(" › ")[2]) else ()
            return Node(
                id=id, layer="source", text=doc.text, path=place.file, line=place.line, label=label, notes=notes
            )
        if doc and doc.kind == "wiki" and (paragraph := self._paragraph_at(id)):
            return self._paragraph(paragraph)
        if not doc or not blocks:
            raise NotFoundError(f"{id} is no longer in the vault.", "Its note has changed; recall it again.")
        return Node(id=id, layer=doc.layer, text=doc.text, path=blocks[0].path, line=blocks[0].line, label=doc.title)

    def _holder(self, id: str) -> Fact:
        if not (fact := self.index.facts.holder(f"f{id[1:]}")):
            raise NotFoundError(f"{id} is no longer in the vault.", "Run `memfs check`.")
        return fact

    def _stored(self, id: str) -> Event:
        if not (event := self.index.events.get(id)):
            raise NotFoundError(f"{id} is no longer in the vault.", "Run `memfs check`.")
        return event


def _paragraph_on_page(pages: Pages, id: str) -> prose.Block | None:
    texts = (pages.text(block.page or "") for block in pages.store.index.pages.blocks([id]))
    return prose.blocks_of(redact(next(texts, None) or "")).get(id)


def _source_label(project: str, sheet: int | None, version: str) -> str:
    return f"{project}{f', page {sheet}' if sheet else ''}, version {version[:7]}"


def _bullet(block: Block, fact: Fact, children: tuple[Node, ...]) -> Node:
    layer = "persona" if block.page == PERSONA else "scene" if block.page else "note"
    return Node(id=block.id, layer=layer, text=fact.text, path=block.path, line=block.line, children=children)


def _marked(node: Node, span: Span) -> Node:
    """An edit of the raw file may have shifted the words, or removed them."""
    start = span.start if node.text[span.start : span.end] == span.quote else node.text.find(span.quote)
    if start < 0:
        return replace(node, notes=("the quoted words are gone",))
    return replace(node, span=(start, start + len(span.quote)))


def _state(fact: Fact) -> str:
    if fact.status == "superseded" and fact.valid_until:
        successor = f" by {fact.superseded_by}" if fact.superseded_by else ""
        return f"{fact.kind}, {'replaced' if successor else 'ended'} on {day(fact.valid_until)}{successor}"
    doubt = ", in question" if fact.questioned else f", in question since {fact.touched_by}" if fact.touched_by else ""
    return f"{fact.kind}, {fact.status}" + (f": {fact.waits}" if fact.waits else doubt)


def _capped(nodes: Iterable[Node]) -> tuple[Node, ...]:
    rest = iter(nodes)
    shown = tuple(node for _, node in zip(range(MOST_CHILDREN), rest, strict=False))
    more = sum(1 for _ in rest)
    return (*shown[:-1], replace(shown[-1], notes=(*shown[-1].notes, f"{more:,} more follow"))) if more else shown
