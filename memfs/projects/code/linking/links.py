"""Which definitions a call reaches."""

from collections.abc import Iterator

from memfs.projects.code import facts as f
from memfs.projects.code.languages import CONSTRUCTORS, is_test
from memfs.projects.code.linking.built_in import is_built_in_method
from memfs.projects.code.linking.inference import Inference
from memfs.projects.code.linking.project import Project
from memfs.projects.code.linking.values import Declared, Entity, File, Instance, Module, Outside, Value, Values, merged
from memfs.projects.code.results import Call

MOST_NAMESAKES = 40  # methods of one name, past which none is guessed


class Links:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.inference = Inference(project)
        self._plain: dict[Values, tuple[Entity, ...]] = {}
        self._guessed_names: set[str] = set()

    def in_file(self, file: File) -> Iterator[tuple[f.Site, tuple[Entity, ...], bool]]:
        """Each call, its targets, and whether they are a guess."""
        for site in file.facts.sites:
            try:
                if site[1]:
                    yield site, *self._targets(file, site)
            except RecursionError:  # long chains of calls that lead through long chains of calls
                yield site, (), False

    def calls(self, file: File) -> Iterator[Call]:
        for (line, name, inside, *_), targets, guess in self.in_file(file):
            caller = symbol_around(file.entities[inside] if inside != f.TOP else None)
            symbols = tuple(each.symbol for each in targets)
            yield Call(file.path, line, name, caller.symbol.qualified if caller else "", symbols, guess)

    def meant(self, file: File, value: f.Expression) -> tuple[Entity, ...]:
        """The symbols that a name stands for which is given this value."""
        written = self.inference.meaning(file, value)
        return _entities(written + self._callable(self.inference.held(written)))

    def _targets(self, file: File, site: f.Site) -> tuple[tuple[Entity, ...], bool]:
        callee = site[3]
        written = self.inference.meaning(file, callee)
        if written or not callee or callee[0] != f.MEMBER:
            return self._reached(file, site, written), False
        found = self._guessed(site[1], file.language)
        found = found if is_test(file.path) else tuple(each for each in found if not is_test(each.file.path))
        return found, bool(found)

    def _reached(self, file: File, site: f.Site, written: Values) -> tuple[Entity, ...]:
        is_plain = file.language != "java" and not any(map(_is_indirect, written))
        if is_plain and written in self._plain:
            return self._plain[written]
        if not (found := tuple(each for each in _entities(written) if _is_made(each))):
            values = self._callable(self.inference.callees(file, site, self.inference.held(written)))
            found = _without_twins(
                tuple(it for it in _entities(values) if it.definition.kind not in ("module", "enum"))
            )
        if is_plain:
            self._plain[written] = found
        return found

    def _guessed(self, name: str, language: str) -> tuple[Entity, ...]:
        """A guess is the same for every file, so it has a run of its own, and is kept with what that read."""
        if (name, language) not in self.project.guesses:
            alone = Links(self.project)
            self.project.guesses[name, language] = alone._guess(name, language), alone.inference.reads
        found, reads = self.project.guesses[name, language]
        if name not in self._guessed_names:
            self._guessed_names.add(name)
            for path, keys in reads.items():
                self.inference.reads[path] |= keys
        return found

    def _callable(self, values: Values) -> Values:
        return merged([self.inference.run_by(each) if isinstance(each, Module) else (each,) for each in values])

    def _guess(self, name: str, language: str) -> tuple[Entity, ...]:
        """The only method of that name, or the one that all others override."""
        if is_built_in_method(language, name):
            return ()
        symbols = [each for each in self.inference.namesakes(name, language) if each.kind == "method"]
        symbols = [each for each in symbols if not is_test(each.path)] or symbols
        if len(symbols) > MOST_NAMESAKES:
            return ()
        methods = [self.inference.opened(each) for each in symbols]
        first = [each for each in methods if not self.overridden(each)]
        return tuple(first) if len({each.owner for each in first}) == 1 else ()

    def types_of(self, member: Entity) -> list[Entity]:
        if not (owner := member.owner):
            return []
        return self.inference.extended(owner) if owner.definition.kind == "extension" else [owner]

    def overridden(self, method: Entity) -> list[Entity]:
        """The methods through which a call may come to this one."""
        name = method.definition.name
        if method.definition.kind != "method" or name in CONSTRUCTORS:
            return []
        above = [each for owner in self.types_of(method) for each in self.inference.ancestors(Instance(owner))[1:]]
        found = merged([self.inference.member(each, name) for each in above if not isinstance(each, Outside)])
        return [each for each in _entities(found) if each is not method]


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


def _is_indirect(value: Value) -> bool:
    return isinstance(value, Module) or (isinstance(value, Declared) and value.entity.definition.kind in f.HOLDERS)
