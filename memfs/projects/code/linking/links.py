"""Which definitions a call reaches, and what reaches a definition."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memfs.projects.code import facts as f
from memfs.projects.code import uses
from memfs.projects.code.languages import CONSTRUCTORS, is_test
from memfs.projects.code.linking.built_in import is_built_in_method
from memfs.projects.code.linking.inference import Inference
from memfs.projects.code.linking.project import Project
from memfs.projects.code.linking.values import Declared, Entity, File, Instance, Module, Outside, Values, merged
from memfs.projects.code.results import Call

MOST_NAMESAKES = 40  # methods of one name, past which none is guessed


class Link(NamedTuple):
    call: Call
    caller: Entity | None
    targets: tuple[Entity, ...]
    is_super: bool


class Links:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.inference = Inference(project)

    def in_file(self, file: File) -> list[Link]:
        return [self._link(file, number) for number, name in enumerate(file.facts.called) if name]

    def _link(self, file: File, number: int) -> Link:
        return self.project.remembered(("link", file, number), lambda: self._linked(file, file.facts.sites[number]))

    def _linked(self, file: File, site: f.Site) -> Link:
        line, name, inside, callee, _ = site
        try:
            targets, guess = self._targets(file, site)
        except RecursionError:  # long chains of calls that lead through long chains of calls
            targets, guess = (), False
        caller = symbol_around(file.entities[inside] if inside != f.TOP else None)
        symbols = tuple(each.symbol for each in targets)
        call = Call(file.path, line, name, caller.symbol.qualified if caller else "", symbols, guess)
        return Link(
            call, caller, targets, bool(callee and callee[0] == f.MEMBER and callee[1] and callee[1][0] == f.SUPER)
        )

    def _targets(self, file: File, site: f.Site) -> tuple[tuple[Entity, ...], bool]:
        callee = site[3]
        written = self.inference.meaning(file, callee)
        if made := tuple(each for each in _entities(written) if _is_made(each)):
            return made, False
        values = self._callable(self.inference.callees(file, site))
        if found := tuple(each for each in _entities(values) if each.definition.kind not in ("module", "enum")):
            return _without_twins(found), False
        if written or not callee or callee[0] != f.MEMBER:
            return (), False
        found = self.project.remembered(("guess", site[1], file.language), lambda: self._guess(site[1], file.language))
        found = found if is_test(file.path) else tuple(each for each in found if not is_test(each.file.path))
        return found, bool(found)

    def _callable(self, values: Values) -> Values:
        return merged([self.inference.run_by(each) if isinstance(each, Module) else (each,) for each in values])

    def _guess(self, name: str, language: str) -> tuple[Entity, ...]:
        """The only method of that name, or the one that all others override."""
        if is_built_in_method(language, name):
            return ()
        symbols = [each for each in self.project.symbols(name, language) if each.kind == "method"]
        symbols = [each for each in symbols if not is_test(each.path)] or symbols
        if len(symbols) > MOST_NAMESAKES:
            return ()
        methods = [entity for each in symbols for entity in self.project.entities(each)]
        first = [each for each in methods if not self.overridden(each)]
        return tuple(first) if len({each.owner for each in first}) == 1 else ()

    def types_of(self, member: Entity) -> list[Entity]:
        owner = member.owner
        return (
            self.inference.extended(owner)
            if owner and owner.definition.kind == "extension"
            else [owner]
            if owner
            else []
        )

    def overridden(self, method: Entity) -> list[Entity]:
        """The methods through which a call may come to this one."""
        name = method.definition.name
        if method.definition.kind != "method" or name in CONSTRUCTORS:
            return []
        above = [each for owner in self.types_of(method) for each in self.inference.ancestors(Instance(owner))[1:]]
        found = merged([self.inference.member(each, name) for each in above if not isinstance(each, Outside)])
        return [each for each in _entities(found) if each is not method]

    def callers(self, entity: Entity) -> list[Link]:
        """A call of a method that this one overrides may not come here, so it counts as a guess."""
        found = self._direct(entity)
        if entity.definition.name in CONSTRUCTORS or entity.definition.kind == "constructor":
            found = [*found, *(link for owner in self.types_of(entity) for link in self._direct(owner))]
        inherited = [link for each in self.overridden(entity) for link in self._direct(each) if not link.is_super]
        return [*found, *(link._replace(call=_as_guess(link.call)) for link in inherited)]

    def _direct(self, entity: Entity) -> list[Link]:
        language = entity.file.language
        return [link for name in self._names(entity) for link in self._calls_named(name, language).get(entity, ())]

    def _sites(self, file: File) -> dict[str, list[int]]:
        def group() -> dict[str, list[int]]:
            found = defaultdict(list)
            for number, name in enumerate(file.facts.called):
                found[name].append(number)
            return found

        return self.project.remembered(("sites", file), group)

    def _files(self, name: str, language: str) -> Iterator[File]:
        return map(self.project.file, self.project.files_using(uses.REACHES, name, language))

    def _calls_named(self, name: str, language: str) -> dict[Entity, list[Link]]:
        def link_all() -> dict[Entity, list[Link]]:
            files = self._files(name, language)
            return _by_target([self._link(file, it) for file in files for it in self._sites(file).get(name, ())])

        return self.project.remembered(("calls", name, language), link_all)

    def _names(self, entity: Entity) -> list[str]:
        """Its own, and those that imports, exports and assignments give it."""
        names = [entity.definition.name]
        for name in names:
            others = self._aliases(name, entity.file.language).get(entity, ())
            names += [other for other in dict.fromkeys(others) if other not in names]
        return names

    def _aliases(self, name: str, language: str) -> dict[Entity, list[str]]:
        def follow() -> dict[Entity, list[str]]:
            found = defaultdict(list)
            for file in self._files(name, language):
                for _, other, value in (alias for alias in file.facts.aliases if alias[0] == name):
                    written = self.inference.meaning(file, value)
                    for entity in _entities(written + self._callable(self.inference.held(written))):
                        found[entity].append(other)
            return found

        return self.project.remembered(("aliases", name, language), follow)

    def heirs(self, entity: Entity) -> list[Entity]:
        """What extends or implements it directly."""
        if entity.definition.kind not in f.TYPES:
            return []
        language = entity.file.language
        return [heir for name in self._names(entity) for heir in self._heirs_named(name, language).get(entity, ())]

    def _heirs_named(self, name: str, language: str) -> dict[Entity, list[Entity]]:
        def follow() -> dict[Entity, list[Entity]]:
            found = defaultdict(list)
            for heir in (each for file in self._files(name, language) for each in file.entities):
                for base in heir.definition.bases if heir.definition.kind != "generic" else ():
                    for each in self.inference.value(heir.file, base) if f.last_name(base) == name else ():
                        if isinstance(each, Instance):
                            found[each.entity].append(heir)
            return found

        return self.project.remembered(("heirs", name, language), follow)


def symbol_around(entity: Entity | None) -> Entity | None:
    while entity and not entity.definition.is_symbol:
        entity = entity.owner
    return entity


def _entities(values: Values) -> tuple[Entity, ...]:
    found = (each.entity for each in values if isinstance(each, Declared))
    return tuple(dict.fromkeys(each for each in found if each.definition.is_symbol))


def _is_made(entity: Entity) -> bool:
    """Whether it is a variable that holds a function which has no other name, such as one that a factory made."""
    value = entity.definition.value
    return (
        entity.definition.kind in ("variable", "constant")
        and bool(value)
        and not f.last_name(value)
        and entity.file.language != "java"
    )


def _without_twins(entities: tuple[Entity, ...]) -> tuple[Entity, ...]:
    """TypeScript lets a type share its name with the function or class that is called."""
    return tuple(each for each in entities if each.definition.kind not in ("interface", "type")) or entities


def _as_guess(call: Call) -> Call:
    return Call(call.path, call.line, call.name, call.caller, call.targets, guess=True)


def _by_target(links: list[Link]) -> dict[Entity, list[Link]]:
    found = defaultdict(list)
    for link in links:
        for target in link.targets:
            found[target].append(link)
    return found
