"""The files of one revision of the graph, opened as they are needed."""

from functools import cached_property

from memfs.projects.code.link_tables import Linked
from memfs.projects.code.linking.modules import Modules
from memfs.projects.code.linking.values import Entity, File
from memfs.projects.code.marks import Key
from memfs.projects.code.results import Symbol
from memfs.projects.code.tables import Tables

MOST_OPEN = 24 << 20  # characters of facts, which take several times as many bytes once they are read

Reads = dict[str, set[Key]]  # by path


class Project:
    def __init__(self, tables: Tables, before: "Project | None" = None) -> None:
        self.tables, self.revision, self.hashes = tables, tables.revision(), tables.hashes()
        self.roots = tables.roots(), tables.folder()
        self.opened: dict[str, File] = {}
        self.guesses: dict[tuple[str, str], tuple[tuple[Entity, ...], Reads]] = {}
        self.unsaved: dict[str, Linked] = {}  # of pending files
        if before:
            self.opened = {
                path: it for path, it in before.opened.items() if self.hashes.get(path) == before.hashes[path]
            }
            if (self.roots, self.hashes.keys()) == (before.roots, before.hashes.keys()):
                self.modules = before.modules

    @cached_property
    def modules(self) -> Modules:
        return Modules(self.hashes, *self.roots)

    def file(self, path: str) -> File:
        if path not in self.opened:
            self.opened[path] = File(path, self.tables.facts(path))
        return self.opened[path]

    def make_room(self) -> None:
        """Not while entities are in use: they are told apart by identity."""
        if sum(each.facts.size for each in self.opened.values()) > MOST_OPEN:
            self.opened.clear()
            self.guesses.clear()

    def entities(self, symbol: Symbol) -> list[Entity]:
        return [each for each in self.file(symbol.path).by_name[symbol.name] if each.symbol == symbol]
