"""MCP over streamable HTTP. It keeps no sessions, so each request is admitted by its own key."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from mcp.server import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from memfs.editing.revival import Forgotten
from memfs.facts import mentions
from memfs.mcp import Caller, build_server
from memfs.recall import Recall
from memfs.records import Fact, Page
from memfs.server.access import Access, access_of
from memfs.server.guard import LARGEST_BODY
from memfs.server.views import View
from memfs.tasks import Task
from memfs.text.ids import PREFIX
from memfs.trace import Node


def transport() -> StreamableHTTPSessionManager:
    return StreamableHTTPSessionManager(
        build_server(_caller), stateless=True, json_response=True, max_request_body_size=LARGEST_BODY
    )


@contextmanager
def _caller(context: ServerRequestContext[Any, Any]) -> Iterator[Caller]:
    request: Any = context.request
    access, chosen = access_of(request), request.query_params

    def storing(act: Callable[[], str], quote: str | None) -> str:
        access.growing()
        return act()

    yield Caller(
        storing=storing,
        memory=Reachable(access),
        by=access.by or "agent",
        project=chosen.get("project"),
        attached=chosen.get("project"),
        task=chosen.get("task"),
    )


@dataclass(frozen=True)
class Reachable:
    """Stands in for `Memory`: it reads all that the caller may read, and writes to the caller's vault."""

    access: Access

    def recall(self, /, query: str, budget: int, **filters: Any) -> Recall:
        return self.access.recall(query, budget, **filters)

    def remember(self, text: str, **details: Any) -> Fact:
        fact = self.access.own().memory.remember(text, **details)
        self.access.changed()
        return fact

    def forget(self, id: str, *, dry_run: bool = False, by: str | None = None) -> Forgotten:
        if dry_run:  # by words, which are never tried as a path on this machine
            return Forgotten(mentions.holding(id, self.access.own().facts()), by_words=True)
        view, id = self._holding(id)
        own = self.access.own(view.name)
        return own.memory.forget(own.resolve(id), by=by)

    def history(self, key: str, /) -> Sequence[Fact]:
        return self.access.find(lambda view: view.history(key))

    def trace(self, id: str) -> Node:
        view, id = self._holding(id)
        return view.trace(id)

    def read(self, id: str) -> str:
        view, id = self._holding(id)
        return "".join(view.pieces(id))

    def persona(self) -> str:
        return self.access.own().memory.persona()

    def scenes(self) -> Sequence[Page]:
        """Scenes of one topic have one id in every vault, so another vault's are named `vault/id`."""
        shared = ((view.name, page) for view in self.access.others() for page in view.scenes())
        named = [replace(page, id=f"{vault}/{page.id}", title=f"{page.title} ({vault})") for vault, page in shared]
        return [*self.access.own().scenes(), *named]

    def code(self, action: str, target: str, *, project: str | None, depth: int, budget: int) -> str:
        return self.access.code(action, target, project=project, depth=depth, budget=budget)

    def task(self, name: str) -> Task:
        return self.access.own().memory.task(name)

    def _holding(self, name: str) -> tuple[View, str]:
        vault, _, id = name.partition("/")
        if vault in self.access.reaches and PREFIX.fullmatch(id):
            return self.access.view(vault), id
        return self.access.holding(name), name
