"""One run of inference: what it has worked out, and all that it has read to do so.

Each file is linked in a run of its own, so its links depend on nothing but what that run read.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from memfs.projects.code import facts as f
from memfs.projects.code import uses
from memfs.projects.code.languages import language_of
from memfs.projects.code.linking.project import Project, Reads
from memfs.projects.code.linking.values import Entity, File
from memfs.projects.code.marks import ANYWHERE, NAMED, SHAPE
from memfs.projects.code.tables import Namesake

DEEPEST = 48  # questions that wait for each other

Found = TypeVar("Found")


class Solver:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.reads: Reads = defaultdict(set)
        self._known: dict[Hashable, Any] = {}
        self._open: dict[Hashable, int] = {}
        self._provisional: dict[Hashable, tuple[Any, ...]] = {}
        self._doubts = 0

    def entity(self, file: File, number: int) -> Entity:
        """Whoever has an entity may look at its shape, and at those of its owners."""
        reads = self.reads[file.path]
        for each in f.enclosing(file.facts.definitions, number):
            reads.add((each.id, SHAPE))
        return file.entities[number]

    def namesakes(self, name: str, language: str) -> tuple[Namesake, ...]:
        """The symbols of this name that are not local to a function."""
        return self.solved((NAMED, name, language), self._namesakes, name, language)

    def _namesakes(self, name: str, language: str) -> tuple[Namesake, ...]:
        self.reads[ANYWHERE].add((NAMED, name))
        return tuple(each for each in self.project.tables.namesakes(name) if language_of(each.path) == language)

    def opened(self, namesake: Namesake) -> Entity:
        return self.entity(self.project.file(namesake.path), namesake.number)

    def extensions(self, entity: Entity) -> list[Entity]:
        """Those of a type that has this one's name."""
        name = entity.definition.name
        self.reads[ANYWHERE].add((NAMED, name))
        paths = self.project.tables.files_using(uses.EXTENDS, name) if name else ()
        files = [self.project.file(path) for path in paths if language_of(path) == entity.file.language]
        found = (each for file in files for each in file.by_name[name] if each.definition.kind == "extension")
        return [self.entity(each.file, each.number) for each in found]

    def solved(self, key: Hashable, work: Callable[..., tuple[Found, ...]], *given: Any) -> tuple[Found, ...]:
        """Answer a question once. Where it leads back to itself, it finds nothing.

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
