"""What an expression can turn out to be. An empty tuple of them means that nothing is known."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from memfs.projects.code import facts as f
from memfs.projects.code.languages import language_of
from memfs.projects.code.results import Symbol

MOST_VALUES = 24
DEEPEST_ARGUMENTS = 4


class File:
    def __init__(self, path: str, facts: f.StoredFacts) -> None:
        self.path, self.facts, self.language = path, facts, language_of(path)
        self.entities = [Entity(self, number, each) for number, each in enumerate(facts.definitions)]

    @cached_property
    def by_name(self) -> dict[str, list["Entity"]]:
        found = defaultdict(list)
        for entity in self.entities:
            found[entity.definition.name].append(entity)
        return dict(found)


@dataclass(slots=True, eq=False)
class Entity:
    """A definition in its file."""

    file: File
    number: int
    definition: f.Definition
    _symbol: Symbol | None = field(default=None, init=False)

    @property
    def owner(self) -> "Entity | None":
        return self.file.entities[self.definition.parent] if self.definition.parent != f.TOP else None

    @property
    def symbol(self) -> Symbol:
        if self._symbol is None:
            it, qualified = self.definition, f.qualified(self.file.facts.definitions, self.number)
            self._symbol = Symbol(it.name, qualified, it.kind, self.file.path, it.line, it.end, it.signature)
        return self._symbol


@dataclass(frozen=True, slots=True)
class Module:
    paths: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Declared:
    """A function, type or variable itself, with what is known of the type parameters around it."""

    entity: Entity
    bindings: "Bindings" = ()


@dataclass(frozen=True, slots=True)
class Instance:
    entity: Entity
    arguments: tuple["Values", ...] = ()
    above: bool = False  # as `super` sees it


@dataclass(frozen=True, slots=True)
class Outside:
    """Something that is not the project's. A container still holds things that may be."""

    name: str = ""
    arguments: tuple["Values", ...] = ()


Value = Module | Declared | Instance | Outside
Values = tuple[Value, ...]
Bindings = tuple[tuple[str, Values], ...]

OUTSIDE: Values = (Outside(),)


def merged(groups: Iterable[Values]) -> Values:
    found = [value for group in groups for value in group]
    return tuple(found) if len(found) < 2 else tuple(dict.fromkeys(found))[:MOST_VALUES]


def substituted(values: Values, bindings: Bindings, depth: int = 0) -> Values:
    """With each type parameter replaced by what it is bound to."""
    if depth > DEEPEST_ARGUMENTS:
        return ()
    return merged(_substituted(value, bindings, depth) for value in values) if bindings else values


def _substituted(value: Value, bindings: Bindings, depth: int) -> Values:
    if isinstance(value, Module):
        return (value,)
    if isinstance(value, Declared):
        return (Declared(value.entity, tuple((dict(bindings) | dict(value.bindings)).items())),)
    if isinstance(value, Instance) and value.entity.definition.kind == "generic":
        return dict(bindings).get(value.entity.definition.name) or (value,)
    if isinstance(value, Instance) and not value.entity.definition.name:
        return (Instance(value.entity, ((Declared(value.entity, bindings),),)),)
    arguments = tuple(substituted(each, bindings, depth + 1) for each in value.arguments)
    return (Outside(value.name, arguments) if isinstance(value, Outside) else Instance(value.entity, arguments),)


def bindings_of(instance: Instance) -> Bindings:
    """An object has no type parameters, so its one argument carries those of the place that made it."""
    if not instance.entity.definition.name and instance.arguments and instance.arguments[0]:
        carrier = instance.arguments[0][0]
        return carrier.bindings if isinstance(carrier, Declared) else ()
    return tuple(zip(instance.entity.definition.generics, instance.arguments, strict=False))


def inferred(declared: Values, given: Values) -> Bindings:
    """The type parameters that a parameter's type binds when it is given these values."""
    found: Bindings = ()
    for wanted in declared:
        if isinstance(wanted, Instance | Declared) and wanted.entity.definition.kind == "generic":
            as_instances = tuple(Instance(each.entity) for each in given if isinstance(each, Declared))
            found += ((wanted.entity.definition.name, given if isinstance(wanted, Instance) else as_instances),)
        elif isinstance(wanted, Instance | Outside):
            for value in (each for each in given if isinstance(each, Instance | Outside)):
                for inner in zip(wanted.arguments, value.arguments, strict=False):
                    found += inferred(*inner)
    return tuple(binding for binding in found if binding[1])
