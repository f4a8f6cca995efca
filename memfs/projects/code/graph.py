"""The graph's queries, and the care of its database."""

import threading
from collections.abc import Callable, Collection, Iterable
from itertools import islice
from pathlib import Path
from typing import TypeVar

from memfs.errors import MemfsError, StorageError
from memfs.index.database import NO_ROOM
from memfs.projects.code.languages import is_test
from memfs.projects.code.linking.impact import affected
from memfs.projects.code.linking.links import Links
from memfs.projects.code.linking.project import Project
from memfs.projects.code.linking.values import Entity
from memfs.projects.code.ranking import focused, ranking
from memfs.projects.code.results import Affected, Call, Symbol, Updated
from memfs.projects.code.search import Search
from memfs.projects.code.tables import BROKEN, Tables, identity, throw_away
from memfs.records.progress import Progress

DEEPEST_IMPACT = 10

Found = TypeVar("Found")


class CodeGraph:
    """Queries read only the database. Each calls `refresh` first, which may `update` it."""

    def __init__(self, database: Path, refresh: Callable[[], object] = lambda: None) -> None:
        self.database, self._refresh = database, refresh
        self._guard = threading.RLock()
        self._tables: Tables | None = None
        self._project: Project | None = None
        self._folder: tuple[Path, dict[str, str]] | None = None
        self._is_lost = False

    def close(self) -> None:
        """It opens again when it is next used."""
        with self._guard:
            if self._tables:
                self._tables.db.close()
            self._tables = self._project = None

    def update(self, root: Path, files: dict[str, str], progress: Progress | None = None) -> Updated:
        """Take in the source files of this listing that changed, and drop those that it no longer has."""
        from memfs.projects.code.updating import Update

        def run(tables: Tables) -> Updated:
            self._folder, self._is_lost = (root, files), False
            return Update(tables, root, files).run(progress)

        return self._recovering(run)

    def calls(self, path: str) -> list[Call]:
        """Every call in a file, also those that leave the project."""

        def read(project: Project) -> list[Call]:
            links = Links(project).in_file(project.file(Search(project, path).file()))
            return sorted((link.call for link in links), key=lambda call: call.line)

        return self._query(read, "calls", path)

    def find(self, name: str) -> list[Symbol]:
        """Exact matches, then those in another letter case, then names that contain it. Tests come last in each."""
        return self._query(lambda project: Search(project, name).find(), "find", name)

    def outline(self, path: str) -> list[Symbol]:
        return self._ask(lambda it: [symbol for symbol, _ in it.tables.symbols_in(Search(it, path).file())])

    def callers(self, symbol: str) -> list[Call]:
        def read(project: Project) -> list[Call]:
            links, entities = Links(project), _entities(project, Search(project, symbol).symbols())
            found = sorted((link.call for each in entities for link in links.callers(each)), key=_useful_first)
            return list({(call.path, call.line, call.name): call for call in reversed(found)}.values())[::-1]

        return self._query(read, "callers", symbol)

    def callees(self, symbol: str) -> list[Call]:
        """The calls inside a symbol that reach something in the project."""

        def read(project: Project) -> list[Call]:
            symbols = Search(project, symbol).symbols()
            inside = set(_entities(project, symbols, members=True, local=True))
            links = Links(project).in_file(project.file(symbols[0].path))
            return sorted((it.call for it in links if it.caller in inside and it.targets), key=lambda call: call.line)

        return self._query(read, "callees", symbol)

    def impact(self, target: str, depth: int = 2) -> list[Affected]:
        """What calls or extends a symbol, its members or a file's symbols, and what calls that in turn."""
        if not 1 <= depth <= DEEPEST_IMPACT:
            raise MemfsError(f"The depth must be from 1 to {DEEPEST_IMPACT}.")

        def read(project: Project) -> list[Affected]:
            found = Search(project, target).file_or_symbols()
            if not isinstance(found, str):
                return affected(Links(project), _entities(project, found, members=True), depth)
            symbols = [symbol for symbol, local in project.tables.symbols_in(found) if not local]
            return affected(Links(project), _entities(project, symbols), depth, own_file=found)

        return self._query(read, "impact", target, depth)

    def named(self, target: str) -> list[Symbol] | str:
        """The full path of the one file that this names, or else the one symbol with its overloads."""
        found = self._ask(lambda it: it.remembered(("named", target), Search(it, target).file_or_symbols))
        return found if isinstance(found, str) else list(found)

    def ranked(
        self, paths: Collection[str] | None = None, limit: int | None = 50, words: Iterable[str] = ()
    ) -> list[Symbol]:
        """The symbols that other files use most, in these files or in all. Tests come last.

        With words, only those whose name or path has one, and those that have the most come first.
        """
        wanted, focus = None if paths is None else set(paths), tuple(words)

        def read(project: Project) -> list[Symbol]:
            found = focused(project, focus) if focus else ranking(project)
            return list(islice((each for each in found if wanted is None or each.path in wanted), limit))

        return self._ask(read)

    def paths(self) -> list[str]:
        return self._ask(lambda project: list(project.hashes))

    def skipped(self) -> dict[str, str]:
        """The source files that are left out, each with its reason."""
        return self._ask(lambda project: project.tables.skipped())

    def defined(self, names: Iterable[str]) -> set[str]:
        wanted = list(names)
        return self._read(lambda tables: tables.names(wanted))

    def names(self) -> set[str]:
        return self._read(Tables.names)

    def counts(self) -> tuple[int, int]:
        """Of files, and of symbols."""
        return self._ask(lambda project: (len(project.hashes), project.tables.symbol_count()))

    def problems(self) -> list[str]:
        """What is wrong with the database. A damaged one is also thrown away."""
        with self._guard:
            try:
                found = self._opened().problems()
            except BROKEN as error:
                found = [str(error)]
            if found:
                self._discard()
            return [f"The code graph was damaged, and is made anew: {line}" for line in found[:1]]

    def scrub(self) -> bool:
        """Leave no deleted text in free pages or the write-ahead log. False if a reader still needs the log."""
        return self._recovering(Tables.scrub)

    def _query(self, read: Callable[[Project], list[Found]], *key: object) -> list[Found]:
        return self._ask(lambda project: list(project.remembered(("query", *key), lambda: read(project))))

    def _ask(self, read: Callable[[Project], Found]) -> Found:
        def current(tables: Tables) -> Found:
            if not self._project or self._project.revision != tables.revision() or self._project.is_full:
                self._project = Project(tables, self._project)
            return read(self._project)

        return self._read(current)

    def _read(self, read: Callable[[Tables], Found]) -> Found:
        def in_one_view(tables: Tables) -> Found:
            if self._is_lost and self._folder:  # `refresh` may be throttled, and would leave the graph empty
                self.update(*self._folder)
            elif self._is_lost:
                self._is_lost = False
            with tables.db.transaction(write=False):
                return read(tables)

        self._refresh()
        return self._recovering(in_one_view)

    def _recovering(self, work: Callable[[Tables], Found]) -> Found:
        with self._guard:
            try:
                try:
                    return work(self._opened())
                except BROKEN:
                    self._discard()
                    return work(self._opened())
            except (*NO_ROOM, OSError) as error:
                raise StorageError(f"The code graph at {self.database} cannot be used: {error}") from error

    def _opened(self) -> Tables:
        if self._tables and self._tables.opened != identity(self.database):  # another process threw it away
            self.close()
            self._is_lost = True
        self._tables = self._tables or Tables(self.database)
        self._is_lost |= self._tables.prepare()
        return self._tables

    def _discard(self) -> None:
        is_replaced = self._tables and self._tables.opened != identity(self.database)
        self.close()
        self._is_lost = True
        if not is_replaced:
            throw_away(self.database)


def _entities(project: Project, symbols: list[Symbol], members: bool = False, local: bool = False) -> list[Entity]:
    found = dict.fromkeys(entity for symbol in symbols for entity in project.entities(symbol))
    if members:
        links = Links(project)
        blocks = [block for entity in found for block in links.inference.parts(entity)]
        for block in blocks:
            inside = {block}
            for each in block.file.entities[block.number :]:
                if each.owner in inside and (local or each.owner.definition.kind not in ("function", "method")):
                    inside.add(each)
                    if each.definition.is_symbol:
                        found[each] = None
    return list(found)


def _useful_first(call: Call) -> tuple[object, ...]:
    return call.guess, is_test(call.path), call.path, call.line
