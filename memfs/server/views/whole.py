"""A vault that the caller reads all of: the caller's own, or one that was shared whole."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from memfs import trace
from memfs.errors import NotFoundError, TooLargeError
from memfs.facts.doubts import Doubt
from memfs.health import Status
from memfs.markdown.runs import Run
from memfs.memory import Memory
from memfs.projects.code import CodeGraph
from memfs.recall import Recall
from memfs.recall.results import Thing
from memfs.records import Fact, Page
from memfs.records.pages import PERSONA
from memfs.server.views.page_json import Sheet, among, note_json, page_json
from memfs.store.resolve import resolve
from memfs.store.timelines import names_fact
from memfs.tasks import Canvas
from memfs.tasks.drawing import Drawing, task_names
from memfs.tasks.journal import Journal
from memfs.tasks.skills import Skill
from memfs.text.ids import make_id
from memfs.text.tokens import clip
from memfs.text.unicode import encodable
from memfs.workspace import Workspace

LARGEST_SHOWN = 1 << 20  # bytes of a file that is laid out


@dataclass(frozen=True)
class WholeView:
    name: str
    workspace: Workspace
    own: bool

    @property
    def memory(self) -> Memory:
        return Memory(self.workspace)

    def resolve(self, name: str) -> str:
        """By the index alone: a name from the network is never tried as a path on this machine."""
        return self.workspace.current(lambda: resolve(self.workspace.store.index, name))

    def recall(self, query: str, **options: Any) -> Recall:
        return self.memory.recall(query, **options)

    def volunteer(self, prompt: str, **filters: Any) -> list[Thing]:
        return self.workspace.current(lambda: self.workspace.recaller.volunteer(prompt, **filters))

    def facts(self, history: bool = False, *, as_of: str | None = None, known_at: str | None = None) -> list[Fact]:
        return self.memory.facts(history, as_of=as_of, known_at=known_at)

    def fact(self, id: str) -> Fact:
        return self.workspace.fact(self.resolve(id))

    def history(self, key: str) -> list[Fact]:
        return self.memory.history(self.resolve(key) if names_fact(key) else key)

    def doubts(self, *, below: float = 0.5) -> list[Doubt]:
        return self.memory.doubts(below=below)

    def trace(self, id: str, *, up: bool = False) -> trace.Node:
        return self.memory.trace(self.resolve(id), up=up)

    def pieces(self, id: str) -> Iterator[str]:
        """The exact text, by lines."""
        return trace.pieces(self.workspace.pages, self.resolve(id))

    def persona(self) -> Sheet:
        empty = Page(PERSONA, "persona", self.workspace.vault.own("persona"), "Persona")
        return self._sheet(self.workspace.current(lambda: self.workspace.pages.find(PERSONA)) or empty)

    def scenes(self) -> list[Page]:
        return self.memory.scenes()

    def scene(self, id: str) -> Sheet:
        page = self.workspace.pages.find(self.resolve(id))
        if not page or page.kind != "scene":
            raise NotFoundError(f"`{clip(id, 80)}` is not a scene.", "A scene's id begins with s-.")
        return self._sheet(page)

    def page(self, id: str) -> Sheet:
        pages, found = self.workspace.pages, self.resolve(id)
        path = page.path if (page := pages.find(found)) else found
        if not (self.workspace.store.index.files.get(path) and (file := pages.load(path))):
            raise NotFoundError(f"`{clip(id, 80)}` is no page or note.", "Give a page's id, or a file's path.")
        if len(file.data) > LARGEST_SHOWN:
            raise TooLargeError(f"{path} is larger than {LARGEST_SHOWN >> 20} MiB.", "Open the file in an editor.")
        return page_json(page, file.text, self) if page else note_json(path, file.text, self)

    def follows(self, link: str) -> str:
        return link

    def summed_up(self, fact: str) -> list[Run]:
        return [Run(each.text, link=each.id) for each in self.workspace.store.index.facts.summed_up_by(fact)]

    def wiki(self) -> list[Page]:
        self.workspace.follow_if_due()
        return self.workspace.store.index.pages.of_kind("wiki")

    def wiki_page(self, id: str) -> Sheet:
        return self._sheet(among(self.wiki(), self.resolve(id), id))

    def projects(self) -> list[str]:
        return [folder.project for folder in self.workspace.current(self.workspace.projects.folders)]

    def graph(self, project: str) -> CodeGraph:
        """`project` is one of `projects`."""
        return self.workspace.folder(project).graph

    def code(self, action: str, target: str, project: str, depth: int, budget: int) -> str:
        """`project` is one of `projects`."""
        return self.memory.code(action, target, project=project, depth=depth, budget=budget)

    def inbox(self, kind: str) -> list[Fact]:
        """The facts that wait for a person's word: those under one heading of the inbox."""
        return self.workspace.current(lambda: self.workspace.store.index.facts.news(kind, -1))

    def tasks(self) -> list[str]:
        return self.workspace.current(lambda: task_names(self.workspace.pages))

    def drawn(self, task: str) -> Canvas:
        return Drawing(Journal(self.workspace.store, task), self.workspace.pages).canvas()

    def canvas(self, task: str) -> Canvas | None:
        """Asking writes no page."""
        if self.workspace.pages.find(encodable(task)):
            task = next((name for name in self.tasks() if make_id("c", name) == task), task)
        found = self.drawn(self.memory.task(task).name)
        return found if found.steps or found.path else None

    def skills(self) -> list[Skill]:
        return self.memory.skills()

    def skill(self, name: str) -> Skill:
        return self.memory.skill(name)

    def status(self) -> Status:
        status = self.memory.status()
        return status if self.own else replace(status, problems=())

    def _sheet(self, page: Page) -> Sheet:
        return page_json(page, self.workspace.pages.text(page.id) or "", self)
