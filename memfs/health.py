"""How a vault stands: `status` counts and reports, and `check` verifies."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from memfs.errors import MemfsError
from memfs.facts.dating import is_scheduled
from memfs.index.tables import Index
from memfs.markdown import inline
from memfs.markdown.conflicts import has_conflict
from memfs.pages import outline, prose
from memfs.pages.files import Pages
from memfs.records import Fact, Page
from memfs.store import Store, wikis
from memfs.sync import Syncer
from memfs.text.ids import ID
from memfs.text.times import day, is_ahead
from memfs.text.tokens import clip, counted
from memfs.vault import files, problems
from memfs.vault.refs import ref_of_pieces
from memfs.vault.scan import Listing
from memfs.workspace import Workspace
from memfs.writer import state
from memfs.writer.wiki import wiki_jobs

KILLED = "a write that was killed left this copy of a file, which no purge has masked. Delete it."


@dataclass(frozen=True, slots=True, kw_only=True)
class WriterStatus:
    name: str = "off"
    unread: int = 0  # conversations
    unchecked: int = 0  # lines
    unarranged: int = 0  # facts
    wiki: int = 0  # jobs
    tokens_today: int = 0
    tokens_month: int = 0
    daily_tokens: int = 0  # the cap on background work


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    path: str
    read_only: bool
    events: int
    conversations: int
    facts: Mapping[str, int]  # by status
    pages: Mapping[str, int]  # by kind
    notes: int
    undistilled: int  # events that wait for `distill`
    skipped: Mapping[str, int]  # events that a distiller passed over, by reason
    embedder: str
    unembedded: int
    problems: tuple[str, ...]
    writer: WriterStatus = WriterStatus()


@dataclass(frozen=True, slots=True)
class Report:
    """`problems` are broken promises. `warnings` lose nothing that was acknowledged, such as a torn last line."""

    JSON_FIELDS: ClassVar = ("problems", "warnings", "ok")

    problems: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.ok


def status(workspace: Workspace) -> Status:
    store, listing, vectors = workspace.store, workspace.syncer.listing, workspace.embedding.status()
    index = store.index
    pages = index.pages.counts()
    failures = problems.read(store.vault.root) + ([f"embedding: {vectors['problem']}"] if vectors["problem"] else [])
    return Status(
        path=str(store.vault.root), read_only=store.vault.read_only, events=index.events.count(),
        conversations=len(index.events.sessions()), facts=index.facts.counts(), pages=pages,
        notes=sum(path.lower().endswith(".md") for path in index.files.stamps()) - sum(pages.values()),
        undistilled=sum(index.events.pending().values()), skipped=index.records.skipped(),
        embedder=vectors["embedder"], unembedded=vectors["waiting"],
        problems=(*failures, *_warnings(store, listing), *_folder_warnings(workspace)),
        writer=writer_status(workspace),
    )  # fmt: skip


def writer_status(workspace: Workspace) -> WriterStatus:
    index, settings, spent = workspace.store.index, workspace.settings(), state.read(workspace.vault).spent
    today = workspace.store.now()[:10]
    return WriterStatus(
        name=settings.chosen_writer or "off", unread=len(index.events.unread()), unchecked=len(index.facts.unchecked()),
        unarranged=len(index.facts.unfiled()) + sum(unplaced for _, _, unplaced in index.facts.themes()),
        wiki=wiki_jobs(workspace.store, workspace.projects.folders()) if settings.chosen_writer else 0,
        tokens_today=spent.get(today, 0), tokens_month=sum(n for day, n in spent.items() if day[:7] == today[:7]),
        daily_tokens=int(settings.writer_daily_tokens),
    )  # fmt: skip


def check(workspace: Workspace) -> Report:
    """The files are indexed afresh in a temporary folder; all else is verified against that."""
    store, syncer = workspace.store, workspace.syncer
    workspace.sync()
    with store.indexing(), tempfile.TemporaryDirectory(prefix="memfs-check-") as folder:
        workspace.sync()
        hidden, warnings = _hidden(store.index, syncer.listing), tuple(_warnings(store, syncer.listing))
        if own := [path for path in hidden if store.vault.owner_of(path) or store.index.pages.at(path)]:
            return Report(
                (f"Nothing was verified: {counted(len(own), 'file')} cannot be read, such as {own[0]}.",), warnings
            )
        fresh = Store(store.vault.mirror(Path(folder)))
        try:
            pages = Pages(fresh)
            Syncer(pages).take_in()
            # The index keeps a note that is out of reach, and a fresh one cannot have it.
            found = [*(() if hidden else _differences(store.index, fresh.index)), *_outputs(fresh), *_facts(fresh)]
            for kind in ("persona", "scene", "inbox", "transcript", "canvas", "skill", "wiki"):
                found += [problem for page in fresh.index.pages.of_kind(kind) for problem in _links(pages, page)]
        finally:
            fresh.close()
        found += [
            f"{each.project}: {problem}" for each in workspace.projects.folders() for problem in each.graph.problems()
        ]
        warnings += tuple(_folder_warnings(workspace))
        killed = [f"{path.relative_to(store.vault.root)}: {KILLED}" for path in files.leftovers(store.vault.root)]
        if store.index.records.count("purge"):
            found, killed = [*found, *killed, *_unfinished_purge(store)], []
        return Report(tuple(found), (*warnings, *killed, *_outgrown_notes(store.index)))


def _unfinished_purge(store: Store) -> list[str]:
    waits = "scrub" in store.index.work.purges.waiting()
    return ["Purged words are still in the index's log. Close the other programs that use this vault."] * waits


def _hidden(index: Index, listing: Listing) -> list[str]:
    """Files that were indexed once, and cannot be read now."""
    failed = (index.files.get(path) for path in index.files.problems())
    unread = {seen.path for seen in failed if seen and seen.unreadable and seen.digest}
    return sorted(unread | {path for path in index.files.stamps() if listing.doubts(path)})


def _warnings(store: Store, listing: Listing) -> Iterator[str]:
    yield from store.vault.warnings
    yield from _dated_ahead(store)
    yield from (f"{path}: {problem}" for path, problem in store.index.files.problems().items())
    yield from (f"{path or '.'}: {why}, so it is left as it was" for path, why in sorted(listing.unsure.items()))
    yield from (f"{path}: a sync tool's conflict copy, which is not indexed" for path in sorted(listing.conflicts))


def _folder_warnings(workspace: Workspace) -> Iterator[str]:
    for folder in workspace.projects.folders():
        yield from folder.problems()
        if skipped := folder.skipped():
            yield f"{folder.project}: {counted(len(skipped), 'file')} skipped; `memfs attach` names them"


def _dated_ahead(store: Store) -> Iterator[str]:
    """Until a person has vouched for them."""
    for fact in store.index.facts.dated_after(now := store.now()):
        said = is_ahead(fact.said_at, now)
        if (said or is_scheduled(fact)) and fact.confirmed_at in (None, fact.known_from):
            when = day(fact.said_at if said else fact.valid_from)
            yield f"{fact.id} ({clip(fact.text, 50)}) is dated {when}, which has not come. Confirm it, or forget it."


def _outgrown_notes(index: Index) -> Iterator[str]:
    """A cited passage was copied, so its fact still traces. The person may want to look at it again."""
    copies = {event.id: event for event in index.events.copied_notes()}
    for fact in (fact for fact in index.facts.citing(copies) if fact.status == "current"):
        for span in (span for span in fact.spans if span.source in copies):
            path = (copies[span.source].tool or "").partition(" in ")[2]
            passages = (index.docs.get(block.id) for block in index.pages.blocks_in(path))
            if not any(passage and span.quote in passage.text for passage in passages):
                yield f"{fact.id} ({clip(fact.text, 50)}) quotes words that are gone from {path}"


def _differences(index: Index, fresh: Index) -> Iterator[str]:
    if not index.is_sound():
        yield "The index is damaged. `memfs reindex` rebuilds it."
        return
    expected = fresh.digests()
    for part, digest in index.digests().items():
        if digest != expected[part]:
            yield f"The index's {part} differ from the files. `memfs reindex` rebuilds it."


def _outputs(store: Store) -> Iterator[str]:
    purged = {source for record in store.index.records.of_type("purge") for source, _, _ in record.body["spans"]}
    for ref in store.index.events.stored_refs():
        try:
            if ref_of_pieces(store.refs.lines(ref)) != ref and ref not in purged:
                yield f"{store.refs.path(ref)} was changed, and no longer holds the tool's output."
        except MemfsError as error:
            yield error.message


def _facts(store: Store) -> Iterator[str]:
    """A retracted fact makes no claim, so retracting is how to settle one whose evidence is gone."""
    for fact in store.index.facts.having(("current", "superseded")):
        if problem := _unsupported(store, fact):
            yield f"{fact.id} ({clip(fact.text, 50)}) {problem}. Restore that, or `memfs forget` the fact."


def _unsupported(store: Store, fact: Fact) -> str | None:
    for span in fact.spans:
        if not (event := store.index.events.get(span.source)):
            return f"cites {span.source}, which is not in the vault"
        try:
            if span.quote not in event.text and span.quote not in store.output(event):
                return f"quotes words that are gone from {span.source}"
        except MemfsError:
            continue  # reported among the outputs
    return None


def _links(pages: Pages, page: Page) -> Iterator[str]:
    index, text = pages.store.index, pages.text(page.id) or ""
    if page.kind in ("canvas", "skill"):
        steps = {id for id in ID.findall(text) if id[0] == "n" and f"^{id}" in text}
        yield from (
            f"{page.path}: the step {id} is not in the vault." for id in sorted(steps) if not index.events.has(id)
        )
        return
    if has_conflict(text):
        yield f"{page.path} has git conflict markers."
    if page.kind == "wiki":
        yield from _citations(index, page, text)
        return
    if page.kind == "transcript":
        for block in index.pages.blocks_in(page.path):
            if block.id[0] == "e" and not index.events.has(block.id):
                yield f"{page.path}:{block.line}: the event {block.id} is not in the vault."
        return
    for bullet in outline.parse(text).bullets:
        id, link, place = bullet.said.id, bullet.said.link, f"{page.path}:{bullet.start + 1}"
        if page.kind == "inbox" and (id or "")[:1] != "i":
            continue  # a person's own line there
        if id and not index.facts.get(f"f{id[1:]}"):
            yield f"{place}: the fact {id} is not in the ledger."
        elif id and link and not _leads_somewhere(index, link):
            yield f"{place}: the link to {link.path}#^{link.block} leads nowhere. `memfs distill` writes it again."


def _citations(index: Index, page: Page, text: str) -> Iterator[str]:
    for block in prose.blocks_of(text).values():
        place, written = f"{page.path}:{block.start + 1}", wikis.paragraph(index, block.id)
        for id in written.cites if written else ():
            if not (index.facts.get(id) if id[0] == "f" else index.events.get(id)):
                yield f"{place}: it cites {id}, which is not in the vault."
        for link in map(inline.link_of, inline.BLOCK_LINK.finditer(inline.masked(block.raw))):
            if not (index.events.get(link.block) or index.facts.get(link.block)):
                yield f"{place}: the link to {link.path}#^{link.block} leads nowhere."


def _leads_somewhere(index: Index, link: inline.Link) -> bool:
    return any(f"/{block.path[:-3]}".endswith(f"/{link.path}") for block in index.pages.blocks([link.block]))
