"""Storing changed files, and marking in the same transaction what they make outdated."""

from collections.abc import Iterator
from contextlib import contextmanager

from memfs.projects.code.facts import Facts, StoredFacts
from memfs.projects.code.interface import Interface
from memfs.projects.code.languages import language_of
from memfs.projects.code.linking.modules import Modules
from memfs.projects.code.marks import ANYWHERE, differing
from memfs.projects.code.parsing import Parsed
from memfs.projects.code.tables import Tables

NOTHING = Facts().packed()


class Changes:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.is_linked = tables.links.is_read(ANYWHERE)
        self.names: set[int] = set()

    def put(self, path: str, stamp: str, digest: str, parsed: Parsed) -> None:
        self._compare(path, parsed.facts)
        self.tables.put(path, stamp, digest, parsed)

    def drop(self, path: str) -> None:
        self._compare(path, None)
        self.tables.drop(path)

    def _compare(self, path: str, packed: bytes | None) -> None:
        if not self.is_linked:
            return
        sides = self.tables.packed(path), packed
        before, after = (Interface(StoredFacts(each or NOTHING), language_of(path)) for each in sides)
        self.names |= differing(before.names(), after.names())
        if read := self.tables.links.read_of(path):
            try:
                changed = differing(before.parts(read), after.parts(read))
            except RecursionError:
                changed = read
            self.tables.links.outdate(path, changed)


@contextmanager
def changing(tables: Tables) -> Iterator[Changes]:
    with tables.db.transaction():
        before = _layout(tables)
        yield (changes := Changes(tables))
        after = _layout(tables)
        is_same = (before.paths, before.roots, before.folder) == (after.paths, after.roots, after.folder)
        moved = set() if is_same else differing(before.parts(), after.parts())
        tables.links.outdate(ANYWHERE, changes.names | moved)
        tables.ranks.outdate(moved)


def _layout(tables: Tables) -> Modules:
    return Modules(tables.hashes().keys(), tables.roots(), tables.folder())
