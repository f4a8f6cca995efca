"""What a name means: in a scope, in a module, or as a member of a type and its ancestors."""

from abc import ABC, abstractmethod

from memfs.projects.code import facts as f
from memfs.projects.code.linking.built_in import is_built_in_method
from memfs.projects.code.linking.modules import PACKAGED
from memfs.projects.code.linking.solver import Solver
from memfs.projects.code.linking.values import (
    OUTSIDE,
    Declared,
    Entity,
    File,
    Instance,
    Module,
    Outside,
    Value,
    Values,
    bindings_of,
    merged,
    substituted,
)
from memfs.projects.code.marks import ANYWHERE, PATH, STARS

LATE_BINDING = ("python", "javascript")  # a function may use a name that is bound further down
MOST_ANCESTORS = 60


class Names(Solver, ABC):
    @abstractmethod
    def meaning(self, file: File, expression: f.Expression) -> Values:
        """A variable is given as itself."""

    @abstractmethod
    def held(self, values: Values) -> Values:
        """With each variable replaced by what it holds."""

    def value(self, file: File, expression: f.Expression) -> Values:
        return self.held(self.meaning(file, expression))

    def lookup(self, file: File, name: str, number: int, moment: int) -> Values:
        reads = self.reads[file.path]
        while number != f.TOP:
            scope = file.facts.scopes[number]
            reads.add((scope.id, name))
            if bindings := scope.names.get(name):
                latest = max((at for at, _ in bindings if at <= moment), default=None)
                if latest is not None or file.language in LATE_BINDING:
                    return self._bound(file, number, name, latest)
            reads.add((scope.id, STARS))
            if scope.stars and (found := self._starred(file, number, name)):
                return found
            number = scope.parent
        return (file.language == "rust" and self.module(file, name)) or (Outside(name),)

    def module(self, file: File, written: str) -> Values:
        paths = self.project.modules.resolve(written, file.path, self.reads[ANYWHERE])
        return (Module(paths),) if paths else ()

    def _bound(self, file: File, number: int, name: str, moment: int | None = None) -> Values:
        scope = file.facts.scopes[number]
        self.reads[file.path].add((scope.id, name))
        if name not in scope.names:
            return ()
        return self.solved((file, number, name, moment), self._bindings, file, number, name, moment)

    def _bindings(self, file: File, number: int, name: str, moment: int | None) -> Values:
        bindings = file.facts.scopes[number].names[name]
        return merged([self.meaning(file, value) for at, value in bindings if moment in (None, at)])

    def _starred(self, file: File, number: int, name: str) -> Values:
        return self.solved(("stars", file, number, name), self._first_star, file, number, name)

    def _first_star(self, file: File, number: int, name: str) -> Values:
        self.reads[file.path].add((file.facts.scopes[number].id, STARS))
        for star in file.facts.scopes[number].stars:
            found = merged(
                [self.member(each, name) for each in self.value(file, star) if not isinstance(each, Outside)]
            )
            if found and found != OUTSIDE:
                return found
        return ()

    def member(self, of: Value, name: str) -> Values:
        if isinstance(of, Outside):
            return (Outside(name),)
        return self.solved((of, name), self._in_module if isinstance(of, Module) else self._in_type, of, name)

    def _in_module(self, module: Module, name: str) -> Values:
        self.reads[ANYWHERE].add((PATH, path := module.paths[0]))
        if path not in self.project.hashes:
            return self._submodule(path, name)
        file = self.project.file(path)
        if file.language in PACKAGED:
            paths = {each.path for each in self.namesakes(name, file.language) if each.qualified == name}
            return merged([self._bound(self.project.file(each), 0, name) for each in module.paths if each in paths])
        found = self._bound(file, 0, name) or self._submodule(path, name) or self._starred(file, 0, name)
        return found or ((module,) if name == f.DEFAULT and name not in file.facts.scopes[0].names else ())

    def _submodule(self, path: str, name: str) -> Values:
        is_package = path.endswith(("__init__.py", "__init__.pyi"))
        paths = self.project.modules.resolve(f".{name}", path, self.reads[ANYWHERE]) if is_package else ()
        return (Module(paths),) if paths else ()

    def _in_type(self, of: Declared | Instance, name: str) -> Values:
        receiver = Instance(of.entity, of.arguments if isinstance(of, Instance) else ())
        language, found, is_open = of.entity.file.language, [], False
        if of.entity.definition.kind in f.FUNCTIONS:  # its scope holds locals, but JavaScript can give it members
            return merged([self._own(each, name) for each in self.parts(of.entity)[1:]])
        for ancestor in self.ancestors(receiver)[isinstance(of, Instance) and of.above :]:
            if isinstance(ancestor, Outside):
                is_open = True
                if language == "python" and is_built_in_method(language, name) and not name.startswith("__"):
                    break
            elif own := merged([self._own(each, name) for each in self.parts(ancestor.entity)]):
                found.append(substituted(own, (*bindings_of(ancestor), (f.SELF, (receiver,)))))
                if language != "java":  # which overloads across classes
                    break
        return merged(found) or (OUTSIDE if is_open else ())

    def _own(self, entity: Entity, name: str) -> Values:
        if (scope := entity.definition.scope) == f.TOP:
            return ()
        found = self._bound(entity.file, scope, name) or self._bound(entity.file, scope, f.FIELD + name)
        return found or (
            self._starred(entity.file, scope, name) if entity.definition.kind in ("module", "object") else ()
        )

    def parts(self, entity: Entity) -> tuple[Entity, ...]:
        """A type, and the blocks that add members to it."""
        if entity.file.language in ("python", "java"):
            return (entity,)
        return (entity, *self.solved(("parts", entity), self._extensions, entity))

    def _extensions(self, entity: Entity) -> tuple[Entity, ...]:
        return tuple(each for each in self.extensions(entity) if entity in self.extended(each))

    def extended(self, extension: Entity) -> list[Entity]:
        found = self.meaning(extension.file, extension.definition.value)
        return [each.entity for each in found if isinstance(each, Declared | Instance)]

    def ancestors(self, instance: Instance) -> tuple[Instance | Outside, ...]:
        """Itself first, and each one before all that it inherits from."""
        return self.solved(("ancestors", instance), self._ancestors, instance) or (instance,)

    def _ancestors(self, instance: Instance) -> tuple[Instance | Outside, ...]:
        line: list[Instance | Outside] = []
        bases = merged(
            [self.value(it.file, base) for it in self.parts(instance.entity) for base in it.definition.bases]
        )
        for base in substituted(bases, bindings_of(instance)):
            if isinstance(base, Instance):
                line += self.ancestors(base)
            elif isinstance(base, Outside) and base.name not in ("Generic", "Protocol", "ABC"):
                line.append(base)
        last = {each.entity if isinstance(each, Instance) else each: at for at, each in enumerate(line)}
        return (instance, *(line[at] for at in sorted(last.values())))[:MOST_ANCESTORS]
