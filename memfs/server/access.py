"""What one caller may do. The API, MCP and the proxy reach a vault only through the `Access` of their request."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import anyio
from starlette.requests import HTTPConnection

from memfs.errors import MemfsError, NotFoundError
from memfs.recall import Recall
from memfs.recall.request import checked
from memfs.server import teamwide
from memfs.server.errors import ForbiddenError, TooFastError, UnauthorizedError, passing_over
from memfs.server.gate import Gate
from memfs.server.hub import AnyHub, keys
from memfs.server.hub.registry import Registry
from memfs.server.hub.rules import Reach, reaches
from memfs.server.quotas import Quotas
from memfs.server.upkeep import Upkeep, Watching
from memfs.server.vaults import Vaults
from memfs.server.views import SharedView, View, WholeView
from memfs.server.views.shared_index import SharedIndexes
from memfs.text.tokens import clip
from memfs.workspace import Workspace

SCOPE = "memfs.access"
AT_THE_DOOR = 4  # requests whose keys are being looked up at once

Found = TypeVar("Found")


class Site:
    """What a server serves: a hub, or one vault, whose only caller is its owner."""

    def __init__(self, served: AnyHub | Path) -> None:
        self.hub = served if isinstance(served, AnyHub) else None
        self.root = served.root if isinstance(served, AnyHub) else served.expanduser().resolve()
        self.vaults, self.quotas, self.shared_indexes = Vaults(), Quotas(), SharedIndexes()
        self.gate = Gate()

    def prepare(self) -> None:
        """Fail now, rather than at the first request, if there is nothing to serve."""
        if self.hub:
            self.hub.create()
        else:
            self.vaults.get(self.root)

    @cached_property
    def asking(self) -> anyio.CapacityLimiter:
        return anyio.CapacityLimiter(AT_THE_DOOR)

    @cached_property
    def upkeep(self) -> Upkeep:
        return self.hub.upkeep(self.vaults) if self.hub else Watching(self.vaults, [self.root])

    def admit(self, key: str | None) -> "Access":
        if not self.hub:
            name = self.root.name or "vault"
            return Access(self, Registry(accounts={name: "user"}), name)
        if not key:
            raise UnauthorizedError("This hub needs a key.", "Send it as `Authorization: Bearer KEY`.")
        registry = self.hub.registry()
        if not (held := keys.valid(registry, key)):
            raise UnauthorizedError("This key is unknown or revoked.", "Ask the hub's operator for a new one.")
        if (rate := registry.limits.rate(held)) and not self.hub.board.spend(held.id, rate):
            raise TooFastError(rate)
        return Access(self, registry, held.account)


@dataclass(frozen=True)
class Access:
    """It lasts for one request. Its methods block, so call them from a worker thread."""

    site: Site
    registry: Registry
    name: str  # the caller's account, which is also the name of the caller's vault
    _behind: dict[str, Callable[[Workspace], None] | None] = field(default_factory=dict)

    @property
    def root(self) -> Path:
        """The caller's vault on disk."""
        return self._root(self.name)

    @property
    def by(self) -> str | None:
        """What a write is signed with: an agent's name, or None for a person."""
        return self.name if self.registry.accounts[self.name] == "agent" else None

    @cached_property
    def reaches(self) -> dict[str, Reach]:
        return reaches(self.registry, self.name)

    def own(self, vault: str | None = None) -> WholeView:
        """The caller's vault, which is the only one that the caller writes to."""
        if vault and vault != self.name:
            self._reach(vault)
            raise ForbiddenError(f"Only its owner changes the vault {vault}.", "You may read it.")
        return WholeView(self.name, self._workspace(self.name), own=True)

    def private(self, vault: str | None = None) -> WholeView:
        """The same as `own`, for reading what no share covers."""
        if vault and vault != self.name:
            self._reach(vault)
            raise ForbiddenError(f"Only the owner of the vault {vault} reads this.", "No share covers it.")
        return self.own()

    def changed(self) -> None:
        """Have the caller's vault distilled soon."""
        self.site.upkeep.changed(self.root)

    def growing(self, vault: str | None = None) -> WholeView:
        """The same as `own`, for a write that adds to it. Taking back and confirming need no room."""
        own = self.own(vault)
        if self.site.hub:
            self.site.quotas.require_room(own.workspace.path, self.registry.limits.quota(self.name))
        return own

    def view(self, vault: str | None = None) -> View:
        """One vault for reading; by default the caller's."""
        if not vault or vault == self.name:
            return self.own()
        reach, workspace = self._reach(vault), self._workspace(vault)
        if reach.whole:
            return WholeView(vault, workspace, own=False)
        return SharedView(vault, workspace, reach, self.site.shared_indexes)

    def others(self) -> Iterator[View]:
        """The vaults of others that the caller reads some of."""
        for name in list(self.reaches)[1:]:
            with passing_over():
                yield self.view(name)

    def find(self, ask: Callable[[View], Found], vault: str | None = None) -> Found:
        """Ask the named vault, or else each readable one until one knows. Recall's ids come from any of them."""
        try:
            return ask(self.view(vault))
        except NotFoundError:
            for view in () if vault else self.others():
                with suppress(NotFoundError):
                    return ask(view)
            raise

    def holding(self, id: str) -> View:
        """The first vault in which the caller reads this id."""
        return self.find(lambda view: (view.resolve(id), view)[1])

    def recall(
        self, query: str, budget: int = 1000, depth: str = "auto", as_of: str | None = None,
        known_at: str | None = None, *, vault: str | None = None, **filters: Any,
    ) -> Recall:  # fmt: skip
        """Like `Memory.recall`, over everything that the caller may read. On a hub each hit names its vault."""
        request = checked(query, budget, depth, as_of, known_at, **filters)
        options = {"budget": budget, "depth": depth, "as_of": as_of, "known_at": known_at, **filters}
        if not self.site.hub:
            return self.view(vault).recall(query, **options)
        return teamwide.recall(self, request, options, vault)

    def code(
        self, action: str, target: str, *, project: str | None, depth: int, budget: int, vault: str | None = None
    ) -> str:
        """Like `Memory.code`."""
        view, name = self.project(project, vault)
        return view.code(action, target, name, depth, budget)

    def project(self, project: str | None, vault: str | None = None) -> tuple[View, str]:
        """Its vault, and its name there. It is looked for in the caller's vault first, and never as a path."""
        views = [self.view(vault)] if vault else [self.own(), *self.others()]
        found = [(view, name) for view in views for name in view.projects()]
        names = list({name.casefold(): name for _, name in reversed(found)}.values())
        if project is None and names[1:]:
            raise MemfsError("You can read several code graphs.", f"Name the project: {', '.join(sorted(names))}.")
        for view, name in found:
            if project is None or name.casefold() == project.casefold():
                return view, name
        hint = f"You can read those of {', '.join(sorted(names))}." if names else "`memfs attach DIR` adds one."
        raise NotFoundError(f"You can read no code graph{f' of `{clip(project, 60)}`' if project else ''}.", hint)

    def _reach(self, vault: str) -> Reach:
        """A private vault and one that does not exist get the same answer."""
        if vault not in self.reaches:
            raise NotFoundError(f"You can read no vault named `{clip(vault, 60)}`.", "/api/vaults lists those you can.")
        return self.reaches[vault]

    def _workspace(self, vault: str) -> Workspace:
        """With every write that was acknowledged before the request came, on whichever replica."""
        hub = self.site.hub
        if hub and vault not in self._behind:  # the others' are asked for together, and only once
            asked = [vault] if vault == self.name else list(self.reaches)[1:]
            self._behind.update(dict.fromkeys(asked) | hub.heads(asked))
        workspace = self.site.vaults.get(self._root(vault))
        if refresh := self._behind.pop(vault, None):
            refresh(workspace)
        if vault != self.name:
            self._behind[vault] = None
        return workspace

    def _root(self, vault: str) -> Path:
        return self.site.hub.vault(vault) if self.site.hub else self.site.root


def access_of(request: HTTPConnection) -> Access:
    """The caller of a request. Only the public routes have none."""
    access: Access = request.scope[SCOPE]
    return access
