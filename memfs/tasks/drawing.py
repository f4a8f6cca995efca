"""Keeping a task's canvas page in step with its journal, and reading back what people wrote there."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from posixpath import dirname, relpath
from urllib.parse import quote

from memfs.errors import MemfsError
from memfs.markdown.escape import escape, wikilink
from memfs.pages.files import Pages
from memfs.pages.templating import render
from memfs.store.capture import clean
from memfs.tasks import canvas
from memfs.tasks.journal import Journal
from memfs.tasks.mermaid import Box, boxes, graph
from memfs.tasks.phases import standing
from memfs.tasks.prompt import Notes, briefing
from memfs.tasks.steps import Step
from memfs.text.ids import make_id, short
from memfs.text.tokens import one_line

log = logging.getLogger("memfs")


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
    phases: tuple[Box, ...]  # the same boxes, as data
    markdown: str


def draw_stale(pages: Pages) -> None:
    """Bring up to date the canvas of every session that has new steps."""
    for session in pages.store.index.work.canvases.waiting():
        Drawing(Journal(pages.store, session), pages).try_to_draw()


def task_names(pages: Pages) -> list[str]:
    """Every task, also one whose page has not been written yet, the latest first. It draws nothing."""
    index = pages.store.index
    times = index.events.last_times()
    drawn = {page.id for page in index.pages.of_kind("canvas")}
    tasks = {session for session in times if make_id("c", session) in drawn}
    # A purge queues each conversation that it changed, chats too.
    tasks |= {task for task in index.work.canvases.waiting() if task not in times or index.events.has_steps(task)}
    tasks |= {record.target for record in index.records.of_type("note")}
    return sorted(tasks, key=lambda task: (times.get(task, ""), task), reverse=True)


def canvases(pages: Pages) -> list[Canvas]:
    found = (Drawing(Journal(pages.store, task), pages).canvas() for task in task_names(pages))
    return sorted(found, key=lambda each: each.path or each.task)


class Drawing:
    def __init__(self, journal: Journal, pages: Pages) -> None:
        self.journal, self.pages, self.store = journal, pages, journal.store

    @property
    def id(self) -> str:
        return make_id("c", self.journal.session)

    @property
    def title(self) -> str:
        return one_line(self.journal.titles()[-1])

    @property
    def path(self) -> str | None:
        page = self.store.index.pages.get(self.id)
        return page.path if page else None

    def draw(self) -> None:
        with self.store.writing():
            index = self.store.index
            if self.journal.read().steps or self.journal.notes():
                self.pages.update(self.id, "canvas", self.title, self._redrawn)
            # Until its transcript is written the canvas lacks those links, so `distill` must come back to it.
            if not any(key.partition(":")[2] == self.journal.session for key in index.work.transcripts.waiting()):
                index.work.canvases.done(self.journal.session)

    def try_to_draw(self) -> None:
        """The steps are stored, so nothing need stop over a page that cannot be written."""
        try:
            self.draw()
        except MemfsError as error:
            log.warning("The canvas of %s was not updated: %s", self.title, error)

    def is_lost(self) -> bool:
        """Whether the index does not know where its page is, as after a person has renamed it."""
        return not self.store.vault.file(self.path).exists() if self.path else bool(self.journal.read().steps)

    def notes(self) -> Notes:
        """What the page says, with whatever the agent has noted since it was written."""
        return canvas.notes_on(clean(self._redrawn(self.pages.text(self.id))))

    def canvas(self) -> Canvas:
        markdown = self._redrawn(self.pages.text(self.id))
        steps, notes = self.journal.read().steps, canvas.notes_on(markdown)
        drawn = graph(canvas.shown_goal(notes, self.title), notes.status, steps, notes.findings)
        status = notes.status or standing(steps)
        return Canvas(
            task=self.journal.session, title=self.title, path=self.path, goal=notes.goal, status=status,
            findings=tuple(finding.text for finding in notes.findings), steps=len(steps),
            prompt=briefing(steps, replace(notes, status=status)), mermaid=drawn.source, nodes=drawn.nodes,
            phases=boxes(steps, notes.findings), markdown=markdown,
        )  # fmt: skip

    def _redrawn(self, page: str | None) -> str:
        reader = self.journal.read()
        if not (page and page.strip()):
            page = render(self.store.vault, "canvas.md.j2", id=self.id, title=escape(self.title))
        for former in self.journal.titles()[:-1]:  # a heading that a person wrote stays
            page = re.sub(
                rf"(?m)^# {re.escape(escape(one_line(former)))}(?=\r?$)", lambda _: f"# {escape(self.title)}", page
            )
        page = canvas.with_goal(page, reader.chore, reader.goal)
        purged, links = self.store.index.records.purged_steps(reader.results), self._links(reader.steps)
        return canvas.redrawn(page, self.title, reader.goal, reader.steps, self.journal.notes(), links, purged)

    def _links(self, steps: Sequence[Step]) -> dict[str, str]:
        """For each step, to its place in the transcript once that is written, and to a large output's file."""
        results = self.journal.read().results
        calls = self.store.index.events.calls_of(results.values())
        blocks = self.store.index.pages.blocks([*calls.values(), *(result.id for result in results.values())])
        places = {block.id: block.path for block in reversed(blocks) if block.page}
        refs = quote(
            relpath(self.store.vault.own("refs"), dirname(self.path or self.store.vault.own("canvases") + "/"))
        )
        links = {}
        for step in steps:
            event, label = results[step.node_id], short(step.node_id)
            block = next((id for id in (calls.get(event.id), event.id) if id in places), None)
            link = wikilink(places[block], block, label) if block else label
            links[step.node_id] = f"[output]({refs}/{step.result_ref}.txt) · {link}" if event.size else link
        return links
