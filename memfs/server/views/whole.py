"""A vault that the caller reads all of: the caller's own, or one that was shared whole."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from memfs import trace
from memfs.errors import NotFoundError
from memfs.facts.doubts import Doubt
from memfs.health import Status
from memfs.memory import Memory, current
from memfs.recall import Recall
from memfs.records import Fact, Page
from memfs.records.pages import PERSONA
from memfs.server.views.page_json import Sheet, page_json
from memfs.store.resolve import resolve
from memfs.store.timelines import names_fact
from memfs.tasks import Canvas
from memfs.tasks.drawing import Drawing, task_names
from memfs.tasks.journal import Journal
from memfs.tasks.skills import Skill
from memfs.text.tokens import clip


@dataclass(frozen=True)
class WholeView:
    name: str
    memory: Memory
    own: bool

    def resolve(self, name: str) -> str:
        """By the index alone: a name from the network is never tried as a path on this machine."""
        return _resolved(self.memory, name)

    def recall(self, query: str, **options: Any) -> Recall:
        return self.memory.recall(query, **options)

    def facts(self, history: bool = False, *, as_of: str | None = None, known_at: str | None = None) -> list[Fact]:
        return self.memory.facts(history, as_of=as_of, known_at=known_at)

    def fact(self, id: str) -> Fact:
        return self.memory._fact(self.resolve(id))

    def history(self, key: str) -> list[Fact]:
        return self.memory.history(self.resolve(key) if names_fact(key) else key)

    def doubts(self, *, below: float = 0.5) -> list[Doubt]:
        return self.memory.doubts(below=below)

    def trace(self, id: str, *, up: bool = False) -> trace.Node:
        return self.memory.trace(self.resolve(id), up=up)

    def pieces(self, id: str) -> Iterator[str]:
        """The exact text, by lines."""
        return trace.pieces(self.memory._pages, self.resolve(id))

    def persona(self) -> Sheet:
        empty = Page(PERSONA, "persona", self.memory._store.vault.own("persona"), "Persona")
        return self._sheet(next(iter(pages_of(self.memory, "persona")), empty))

    def scenes(self) -> list[Page]:
        return self.memory.scenes()

    def scene(self, id: str) -> Sheet:
        page = self.memory._pages.find(self.resolve(id))
        if not page or page.kind != "scene":
            raise NotFoundError(f"`{clip(id, 80)}` is not a scene.", "A scene's id begins with s-.")
        return self._sheet(page)

    def inbox(self, kind: str) -> list[Fact]:
        """The facts that wait for a person's word: the `uncertain` ones, which may replace another, or the `new`."""
        return _news(self.memory, kind)

    def tasks(self) -> list[str]:
        return _task_names(self.memory)

    def drawn(self, task: str) -> Canvas:
        return Drawing(Journal(self.memory._store, task), self.memory._pages).canvas()

    def canvas(self, task: str) -> Canvas | None:
        """Asking writes no page."""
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
        return page_json(page, self.memory._pages.text(page.id) or "")


@current
def _resolved(memory: Memory, name: str) -> str:
    return resolve(memory._store.index, name)


@current
def _news(memory: Memory, kind: str) -> list[Fact]:
    return memory._store.index.facts.news(kind, -1)


@current
def _task_names(memory: Memory) -> list[str]:
    return task_names(memory._pages)


@current
def pages_of(memory: Memory, kind: str) -> list[Page]:
    return memory._store.index.pages.of_kind(kind)
