"""What one caller may do. The API, MCP and the proxy reach a vault only through the `Access` of their request."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from starlette.requests import HTTPConnection

from memfs.errors import MemfsError, NotFoundError
from memfs.recall import Decision, Recall
from memfs.recall.request import checked
from memfs.server.embedding import embedding_once
from memfs.server.errors import ForbiddenError, UnauthorizedError
from memfs.server.hub import Hub, keys
from memfs.server.hub.registry import Registry
from memfs.server.hub.rules import Reach, reaches
from memfs.server.merging import merged
from memfs.server.vaults import Vaults
from memfs.server.views import SharedView, View, WholeView
from memfs.text.tokens import clip
from memfs.workspace import Workspace

SCOPE = "memfs.access"

Found = TypeVar("Found")


class Site:
    """What a server serves: a hub, or one vault, whose only caller is its owner."""

    def __init__(self, served: Hub | Path) -> None:
        self.hub = served if isinstance(served, Hub) else None
        self.root = served.root if isinstance(served, Hub) else served.expanduser().resolve()
        self.vaults = Vaults(self.hub.vaults if self.hub else None)

    def prepare(self) -> None:
        """Fail now, rather than at the first request, if there is nothing to serve."""
        if self.hub:
            self.hub.create()
        else:
            self.vaults.get(self.root)

    def roots(self) -> list[Path]:
        if not self.hub:
            return [self.root]
        return [path for name in self.hub.registry().accounts if not (path := self.hub.vaults / name).is_symlink()]

    def admit(self, key: str | None) -> "Access":
        if not self.hub:
            name = self.root.name or "vault"
            return Access(self, Registry(accounts={name: "user"}), name)
        if not key:
            raise UnauthorizedError("This hub needs a key.", "Send it as `Authorization: Bearer KEY`.")
        registry = self.hub.registry()
        if not (account := keys.holder(registry, key)):
            raise UnauthorizedError("This key is unknown or revoked.", "Ask the hub's operator for a new one.")
        return Access(self, registry, account)


@dataclass(frozen=True)
class Access:
    """It lasts for one request. Its methods block, so call them from a worker thread."""

    site: Site
    registry: Registry
    name: str  # the caller's account, which is also the name of the caller's vault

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
        return WholeView(self.name, self.site.vaults.get(self.root), own=True)

    def changed(self) -> None:
        """Have the caller's vault distilled soon."""
        self.site.vaults.changed(self.root)

    def view(self, vault: str | None = None) -> View:
        """One vault for reading; by default the caller's."""
        if not vault or vault == self.name:
            return self.own()
        reach, workspace = self._reach(vault), self._workspace(vault)
        return WholeView(vault, workspace, own=False) if reach.whole else SharedView(vault, workspace, reach)

    def others(self) -> Iterator[View]:
        """The vaults of others that the caller reads some of."""
        for name in list(self.reaches)[1:]:
            with suppress(MemfsError):  # one broken vault must not hide the others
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
        with embedding_once():
            results = {
                name: self._ask(name, query, options, not vault) for name in ([vault] if vault else self.reaches)
            }
        return merged(results, self.name, budget, request.count_tokens)

    def code(
        self, action: str, target: str, *, project: str | None, depth: int, budget: int, vault: str | None = None
    ) -> str:
        """Like `Memory.code`. A project is looked for in the caller's vault first, and never as a path."""
        views = [self.view(vault)] if vault else [self.own(), *self.others()]
        found = [(view, name) for view in views for name in view.projects()]
        names = list({name.casefold(): name for _, name in reversed(found)}.values())
        if project is None and names[1:]:
            raise MemfsError("You can read several code graphs.", f"Name the project: {', '.join(sorted(names))}.")
        for view, name in found:
            if project is None or name.casefold() == project.casefold():
                return view.code(action, target, name, depth, budget)
        hint = f"You can read those of {', '.join(sorted(names))}." if names else "`memfs attach DIR` adds one."
        raise NotFoundError(f"You can read no code graph{f' of `{clip(project, 60)}`' if project else ''}.", hint)

    def _ask(self, vault: str, query: str, options: dict[str, Any], among_others: bool) -> Recall:
        try:
            return self.view(vault).recall(query, **options)
        except MemfsError:
            if vault == self.name or not among_others:
                raise
            return Recall("", [], [Decision("stop", "this vault cannot be read just now")])

    def _reach(self, vault: str) -> Reach:
        """A private vault and one that does not exist get the same answer."""
        if vault not in self.reaches:
            raise NotFoundError(f"You can read no vault named `{clip(vault, 60)}`.", "/api/vaults lists those you can.")
        return self.reaches[vault]

    def _workspace(self, vault: str) -> Workspace:
        return self.site.vaults.get(self._root(vault))

    def _root(self, vault: str) -> Path:
        return self.site.hub.vault(vault) if self.site.hub else self.site.root


def access_of(request: HTTPConnection) -> Access:
    """The caller of a request. Only the public routes have none."""
    access: Access = request.scope[SCOPE]
    return access
