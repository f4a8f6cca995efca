"""The files of one revision of the graph, opened as they are needed, and what was worked out about them."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

from memfs.projects.code import uses
from memfs.projects.code.languages import language_of
from memfs.projects.code.linking.modules import Modules
from memfs.projects.code.linking.values import Entity, File
from memfs.projects.code.results import Symbol
from memfs.projects.code.tables import Tables

DEEPEST = 48  # questions that wait for each other
MOST_REMEMBERED = 1_500_000

Found = TypeVar("Found")


class Project:
    def __init__(self, tables: Tables, before: "Project | None" = None) -> None:
        self.tables, self.revision, self.hashes = tables, tables.revision(), tables.hashes()
        self.opened: dict[str, File] = {}
        if before and not before.is_full:
            self.opened = {
                path: it for path, it in before.opened.items() if self.hashes.get(path) == before.hashes[path]
            }
        self._known: dict[Hashable, Any] = {}
        self._open: dict[Hashable, int] = {}
        self._provisional: dict[Hashable, tuple[Any, ...]] = {}
        self._doubts = 0

    @property
    def is_full(self) -> bool:
        return len(self._known) > MOST_REMEMBERED

    @cached_property
    def modules(self) -> Modules:
        return Modules(self.hashes, self.tables.roots(), self.tables.folder())

    def file(self, path: str) -> File:
        if path not in self.opened:
            self.opened[path] = File(path, self.tables.facts(path))
        return self.opened[path]

    def entities(self, symbol: Symbol) -> list[Entity]:
        return [each for each in self.file(symbol.path).by_name[symbol.name] if each.symbol == symbol]

    def symbols(self, name: str, language: str) -> list[Symbol]:
        """Those of this name that are not local to a function."""

        def read() -> list[Symbol]:
            found = self.tables.symbols_named([name])
            return [symbol for symbol, local in found if not local and language_of(symbol.path) == language]

        return self.remembered(("symbols", name, language), read)

    def files_using(self, role: str, name: str, language: str) -> list[str]:
        found = self.remembered((role, name), lambda: self.tables.files_using(role, name))
        return [path for path in found if language_of(path) == language]

    def extensions(self, entity: Entity) -> list[Entity]:
        """Those of a type that has this one's name."""
        name = entity.definition.name
        files = map(self.file, self.files_using(uses.EXTENDS, name, entity.file.language) if name else ())
        return [it for file in files for it in file.by_name[name] if it.definition.kind == "extension"]

    def remembered(self, key: Hashable, work: Callable[[], Found]) -> Found:
        if key not in self._known:
            self._known[key] = work()
        found: Found = self._known[key]
        return found

    def solved(self, key: Hashable, work: Callable[..., tuple[Found, ...]], *given: Any) -> tuple[Found, ...]:
        """Like `remembered`, for a question that may lead back to itself, where it finds nothing.

        What rests on such a gap depends on where the asking began, so it is kept only until that is answered.
        """
        found: tuple[Found, ...] | None = self._known.get(key)
        if found is not None:
            return found
        if key in self._open or key in self._provisional or len(self._open) > DEEPEST:
            self._doubts += 1
            return self._provisional.get(key, ())
        self._open[key] = self._doubts
        try:
            found = work(*given)
            (self._known if self._open[key] == self._doubts else self._provisional)[key] = found
            return found
        finally:
            del self._open[key]
            if not self._open:
                self._provisional.clear()
