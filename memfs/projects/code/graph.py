"""The graph's queries, and the care of its database."""

import threading
import time
from collections.abc import Callable, Collection, Iterable
from math import inf
from pathlib import Path
from typing import TypeVar

from memfs.english.words import STOP_WORDS
from memfs.errors import StorageError
from memfs.index.database import NO_ROOM
from memfs.projects.code.languages import is_test
from memfs.projects.code.linking.impact import affected
from memfs.projects.code.linking.inference import Inference
from memfs.projects.code.linking.links import Links
from memfs.projects.code.linking.project import Project
from memfs.projects.code.linking.usage import Usage
from memfs.projects.code.linking.values import Entity
from memfs.projects.code.ranking import score
from memfs.projects.code.relinking import BATCH, keep, link_all, link_until
from memfs.projects.code.results import Affected, Call, Symbol
from memfs.projects.code.search import Search
from memfs.projects.code.tables import BROKEN, Tables, identity, throw_away
from memfs.records.progress import Progress

MOST_WORDS = 12
SECONDS_FOR_A_FILE = 0.12  # that an update may have taken and still link one more. The rest stays pending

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

    def update(self, root: Path, files: dict[str, str], progress: Progress | None = None) -> list[str]:
        """Take in the source files of this listing that changed, and drop those that it no longer has. Return both."""
        from memfs.projects.code.updating import Update

        def run(tables: Tables) -> list[str]:
            self._folder, self._is_lost = (root, files), False
            update, start = Update(tables, root, files), time.monotonic()
            changed = update.run(progress)
            if not tables.ranks.is_scored():
                with tables.db.transaction():
                    score(self._current(tables))
            if changed:
                with tables.db.transaction(write=False):
                    project = self._current(tables)
                    if not update.is_large:
                        link_until(project, set(changed), start + SECONDS_FOR_A_FILE * len(changed))
                link_all(project, progress) if update.is_large else keep(project)
            return changed

        return self._recovering(run)

    def link_pending(self, progress: Progress | None = None) -> None:
        """Link what updates have left, so that no question has to."""

        def run(tables: Tables) -> None:
            with tables.db.transaction(write=False):
                project = self._current(tables)
                if few := len(tables.links.pending()) < BATCH:
                    link_until(project, (), inf)
            keep(project) if few else link_all(project, progress)

        self._recovering(run)

    def calls(self, path: str) -> list[Call]:
        """Every call in a file, also those that leave the project."""
        return self._ask(lambda it: sorted(Links(it).calls(it.file(Search(it, path).file())), key=lambda it: it.line))

    def find(self, name: str) -> list[Symbol]:
        """Exact matches, then those in another letter case, then names that contain it. Tests come last in each."""
        return self._ask(lambda project: Search(project, name).find())

    def outline(self, path: str) -> list[Symbol]:
        return self._ask(lambda it: [symbol for symbol, _ in it.tables.symbols_in(Search(it, path).file())])

    def callers(self, symbol: str) -> list[Call]:
        def read(project: Project) -> list[Call]:
            ids = _ids(_entities(project, Search(project, symbol).symbols()))
            found = sorted(Usage(project).callers(ids), key=_useful_first)
            return list({(call.path, call.line, call.name): call for call in reversed(found)}.values())[::-1]

        return self._ask(read)

    def callees(self, symbol: str) -> list[Call]:
        """The calls inside a symbol that reach something in the project."""

        def read(project: Project) -> list[Call]:
            symbols = Search(project, symbol).symbols()
            inside = _ids(_entities(project, symbols, members=True, local=True))
            return sorted(Usage(project).callees(symbols[0].path, inside), key=_in_order)

        return self._ask(read)

    def impact(self, target: str, depth: int = 2) -> list[Affected]:
        """What calls or extends a symbol, its members or a file's symbols, and what calls that in turn."""

        def read(project: Project) -> list[Affected]:
            found = Search(project, target).file_or_symbols()
            if not isinstance(found, str):
                return affected(Usage(project), _entities(project, found, members=True), depth)
            symbols = [symbol for symbol, local in project.tables.symbols_in(found) if not local]
            return affected(Usage(project), _entities(project, symbols), depth, own_file=found)

        return self._ask(read)

    def named(self, target: str) -> list[Symbol] | str:
        """The full path of the one file that this names, or else the one symbol with its overloads."""
        return self._ask(lambda project: Search(project, target).file_or_symbols())

    def ranked(
        self, paths: Collection[str] | None = None, limit: int | None = 50, words: Iterable[str] = ()
    ) -> list[Symbol]:
        """The symbols that other files use most, in these files or in all. Tests come last.

        With words, only those whose name or path has one, and those that have the most come first.
        """
        return self.overview(paths, limit, words)[0]

    def overview(
        self, paths: Collection[str] | None, limit: int | None, words: Iterable[str]
    ) -> tuple[list[Symbol], int]:
        """What `ranked` gives, and how many it would give without a limit."""
        focus = {word.lower() for word in list(words)[:MOST_WORDS]}
        return self._read(lambda tables: tables.ranks.best(paths, focus - STOP_WORDS or focus, limit))

    def paths(self) -> list[str]:
        return self._ask(lambda project: list(project.hashes))

    def skipped(self) -> dict[str, str]:
        """The source files that are left out, each with its reason."""
        return self._ask(lambda project: project.tables.skipped())

    def defined(self, names: Iterable[str]) -> set[str]:
        wanted = list(names)
        return self._read(lambda tables: tables.defined(wanted))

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
        return self._recovering(lambda tables: tables.db.scrub())

    def _ask(self, read: Callable[[Project], Found]) -> Found:
        return self._read(lambda tables: read(self._current(tables)))

    def _current(self, tables: Tables) -> Project:
        if not self._project or self._project.revision != tables.revision():
            self._project = Project(tables, self._project)
        self._project.make_room()
        return self._project

    def _read(self, read: Callable[[Tables], Found]) -> Found:
        def in_one_view(tables: Tables) -> Found:
            if self._is_lost and self._folder:  # `refresh` may be throttled, and would leave the graph empty
                self.update(*self._folder)
            elif self._is_lost:
                self._is_lost = False
            with tables.db.transaction(write=False):
                found = read(tables)
            if self._project:
                keep(self._project)
            return found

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
        inference = Inference(project)
        blocks = [block for entity in found for block in inference.parts(entity)]
        for block in blocks:
            inside = {block}
            for each in block.file.entities[block.number :]:
                if each.owner in inside and (local or each.owner.definition.kind not in ("function", "method")):
                    inside.add(each)
                    if each.definition.is_symbol:
                        found[each] = None
    return list(found)


def _ids(entities: list[Entity]) -> set[int]:
    return {each.definition.id for each in entities}


def _useful_first(call: Call) -> tuple[object, ...]:
    return call.guess, is_test(call.path), call.path, *_in_order(call)


def _in_order(call: Call) -> tuple[object, ...]:
    return (
        call.line,
        call.name,
        call.caller,
        call.guess,
        [(it.path, it.line, it.qualified, it.end) for it in call.targets],
    )
