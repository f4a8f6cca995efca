"""Keeping a task's canvas page in step with its journal, and reading back what people wrote there."""

from dataclasses import dataclass, replace
from posixpath import dirname, relpath
from urllib.parse import quote

from memfs.offload import canvas
from memfs.offload.briefing import Notes, briefing
from memfs.offload.journal import Journal
from memfs.offload.mermaid import graph
from memfs.offload.steps import Step
from memfs.offload.story import standing
from memfs.pages.shelf import Pages
from memfs.pages.templating import render
from memfs.store import Store
from memfs.store.capture import clean
from memfs.text.ids import make_id
from memfs.text.markdown import escape
from memfs.text.tokens import one_line
from memfs.vault.refs import LARGE


@dataclass(frozen=True, slots=True, kw_only=True)
class Canvas:
    task: str
    title: str
    path: str | None  # of its page in the vault, once there is one
    goal: str
    status: str  # as someone wrote it, or else as the steps show it
    findings: tuple[str, ...]
    steps: int
    prompt: str  # for a model's context
    mermaid: str
    nodes: dict[str, tuple[str, ...]]  # from a box of `mermaid` to its node_ids, the telling one first
    markdown: str


def draw(store: Store, pages: Pages, session: str) -> None:
    """Bring a session's canvas up to date. One without steps or notes gets none."""
    Drawing(Journal(store, session), pages).draw()


def canvases(pages: Pages) -> list[Canvas]:
    """Every task's, also where its page has not been written yet."""
    index = pages.store.index
    drawn = {page.id for page in index.pages.of_kind("canvas")}
    tasks = {session for session in index.events.sessions() if make_id("c", session) in drawn}
    tasks |= {*index.pages.stale("canvas"), *(record.target for record in index.records.of_type("note"))}
    found = (Drawing(Journal(pages.store, task), pages).canvas() for task in tasks)
    return sorted(found, key=lambda each: each.path or each.task)


class Drawing:
    def __init__(self, journal: Journal, pages: Pages) -> None:
        self.journal, self.pages, self.store = journal, pages, journal.store
        self.id = make_id("c", journal.session)

    @property
    def title(self) -> str:
        return one_line(self.store.index.events.title(self.journal.session) or self.journal.session)

    @property
    def path(self) -> str | None:
        page = self.store.index.pages.get(self.id)
        return page.path if page else None

    def draw(self) -> None:
        with self.store.writing():
            if self.journal.read().steps or self.journal.notes():
                self.pages.update(self.id, "canvas", self.title, self._redrawn)
            self.store.index.pages.unmark("canvas", self.journal.session)

    def notes(self) -> Notes:
        """What the page says, with whatever the agent has noted since it was written."""
        return canvas.notes_on(clean(self._redrawn(self.pages.text(self.id))))

    def canvas(self) -> Canvas:
        markdown = self._redrawn(self.pages.text(self.id))
        steps, notes = self.journal.read().steps, canvas.notes_on(markdown)
        drawn = graph(notes.goal or self.title, notes.status, steps, notes.findings)
        status = notes.status or standing(steps)
        return Canvas(
            task=self.journal.session, title=self.title, path=self.path, goal=notes.goal, status=status,
            findings=tuple(finding.text for finding in notes.findings), steps=len(steps),
            prompt=briefing(steps, replace(notes, status=status)), mermaid=drawn.source, nodes=drawn.nodes,
            markdown=markdown,
        )  # fmt: skip

    def _redrawn(self, page: str | None) -> str:
        reader = self.journal.read()
        if not (page and page.strip()):
            page = render(self.store.vault, "canvas.md.j2", id=self.id, title=escape(self.title))
        return canvas.redrawn(page, self.title, reader.goal, reader.steps, self.journal.notes(), self._links)

    def _links(self, step: Step) -> str:
        if step.size <= LARGE:
            return ""
        folder = dirname(self.path or f"{self.store.vault.own('canvases')}/")
        return f"[output]({quote(relpath(self.store.refs.path(step.result_ref), folder or '.'))})"
