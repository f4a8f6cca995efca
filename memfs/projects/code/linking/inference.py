"""The values that an expression can have, as far as declared types and plain assignments tell."""

from collections.abc import Iterator
from typing import Any

from memfs.projects.code import facts as f
from memfs.projects.code.linking import built_in
from memfs.projects.code.linking.names import Names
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
    inferred,
    merged,
    substituted,
)
from memfs.projects.code.marks import CONTENT


class Inference(Names):
    """An expression with the tag `x` is evaluated by the method `_x`."""

    def meaning(self, file: File, expression: f.Expression) -> Values:
        if not expression:
            return ()
        found: Values = getattr(self, f"_{expression[0]}")(file, *expression[1:])
        return found

    def held(self, values: Values) -> Values:
        if len(values) == 1:
            return self._held(values[0])
        return merged([self._held(each) for each in values])

    def _held(self, value: Value) -> Values:
        if isinstance(value, Declared) and value.entity.definition.kind in f.HOLDERS:
            return substituted(self._content(value.entity), value.bindings)
        return (value,)

    def _content(self, entity: Entity) -> Values:
        self.reads[entity.file.path].add((entity.definition.id, CONTENT))
        return self.solved(entity, self.value, entity.file, entity.definition.value)

    def _name(self, file: File, name: str, scope: int, moment: int) -> Values:
        return self.lookup(file, name, scope, moment)

    def _member(self, file: File, of: f.Expression, name: str) -> Values:
        return merged([self.member(each, name) for each in self.value(file, of)])

    def _defined(self, file: File, number: int) -> Values:
        entity = self.entity(file, number)
        return (Instance(entity) if entity.definition.kind == "object" else Declared(entity),)

    def _context(self, file: File, number: int) -> Values:
        context = self.entity(file, number).definition.context
        return self.solved(("context", file, number), self.value, file, context)

    def _macro(self, file: File, name: str) -> Values:
        """Macros are not scoped as other names are: this file's comes first, then this crate's."""
        macros = [self.opened(each) for each in self.namesakes(name, file.language) if each.kind == "macro"]
        macros = [each for each in macros if each.file is file or not each.owner]
        crate = self.module(file, "crate")
        nearest = min(
            macros, key=lambda it: (it.file is not file, self.module(it.file, "crate") != crate), default=None
        )
        return (Declared(nearest),) if nearest else OUTSIDE

    def _import(self, file: File, written: str) -> Values:
        return self.module(file, written) or OUTSIDE

    def _outside(self, file: File, name: str, *arguments: f.Expression) -> Values:
        return built_in.outside_type(name, tuple(self.value(file, each) for each in arguments))

    def _either(self, file: File, *alternatives: f.Expression) -> Values:
        return merged([self.meaning(file, each) for each in alternatives])

    def _instance(self, file: File, of: f.Expression, *written: f.Expression) -> Values:
        arguments = tuple(self.value(file, each) for each in written)
        found = self.meaning(file, of)
        types = tuple(each for each in found if isinstance(each, Declared) and each.entity.definition.kind in f.TYPES)
        return merged([self._instance_of(each, arguments) for each in types or self.held(found)])

    def _instance_of(self, value: Value, arguments: tuple[Values, ...]) -> Values:
        if isinstance(value, Outside):
            return built_in.outside_type(value.name, arguments)
        if not isinstance(value, Declared):
            return ()
        definition = value.entity.definition
        if definition.kind == "type" and definition.value:
            return substituted(self._content(value.entity), tuple(zip(definition.generics, arguments, strict=False)))
        if definition.kind == "variant" and value.entity.owner:
            return (Instance(value.entity.owner),)
        return (Instance(value.entity, arguments),)

    def _super(self, file: File, of: f.Expression) -> Values:
        return tuple(Instance(each.entity, above=True) for each in self.value(file, of) if isinstance(each, Declared))

    def _containers(self, values: Values) -> Iterator[Outside]:
        for value in values:
            line = self.ancestors(value) if isinstance(value, Instance) else (value,)
            yield from (each for each in line if isinstance(each, Outside))

    def _through(self, values: Values, method: str) -> Values:
        return merged([self._returns(self.member(each, method)) for each in values if isinstance(each, Instance)])

    def _part(self, file: File, of: f.Expression, position: int | None) -> Values:
        values = self.value(file, of)
        return self._through(values, "__getitem__") or merged(
            built_in.element(it, position) for it in self._containers(values)
        )

    def _each(self, file: File, of: f.Expression) -> Values:
        values = self.value(file, of)
        containers = self._containers(self._through(values, "__iter__") or values)
        return merged([built_in.looped(each, file.language) for each in containers])

    def _inner(self, file: File, of: f.Expression) -> Values:
        values = self.value(file, of)
        return merged([self._unwrapped(each, file.language) for each in values])

    def _unwrapped(self, value: Value, language: str) -> Values:
        if not isinstance(value, Outside) or not value.arguments:
            return (value,)
        if value.name == "Coroutine":
            return value.arguments[-1]
        is_wrapper = language == "rust" or value.name in ("Promise", "PromiseLike", "Awaitable", "Future", "Task")
        return value.arguments[0] if is_wrapper else (value,)

    def _returned(self, file: File, callee: f.Expression) -> Values:
        return self._returns(self.value(file, callee))

    def _result(self, file: File, number: int) -> Values:
        return self.solved((file, number), self._site_result, file, file.facts.sites[number])

    def _site_result(self, file: File, site: f.Site) -> Values:
        *_, callee, arguments = site
        callees = self.callees(file, site, self.value(file, callee))
        if callee and callee[0] == f.MEMBER and callees and all(isinstance(each, Outside) for each in callees):
            containers = self._containers(self.value(file, callee[1]))
            return merged([built_in.method_result(each, callee[2], file.language) for each in containers])
        return self._returns(tuple(self._applied(each, file, arguments) for each in callees))

    def callees(self, file: File, site: f.Site, values: Values) -> Values:
        """Which of the callee's values are called. Where overloads are functions of their own, those that fit."""
        if file.language not in ("java", "rust"):
            return values
        functions = [
            each for each in values if isinstance(each, Declared) and each.entity.definition.kind in f.FUNCTIONS
        ]
        if file.language == "java" and functions:
            fitting = [each for each in functions if len(each.entity.definition.parameters) == len(site[4])]
            return self._best_overloads(file, site[4], fitting or functions)
        if file.language == "rust" and functions:  # they hide a field of their name, and a type's own hide a trait's
            own = [it for it in functions if it.entity.owner and not it.entity.owner.definition.bases]
            return tuple(own or functions)
        return values

    def _best_overloads(self, file: File, arguments: list[f.Expression], functions: list[Declared]) -> Values:
        def misfits(function: Declared) -> int:
            pairs = zip(function.entity.definition.parameters, arguments, strict=False)
            return sum(self._misfit(self.value(function.entity.file, a), self.value(file, b)) for a, b in pairs)

        scores = [misfits(each) for each in functions] if len(functions) > 1 else [0]
        best = [each for each, score in zip(functions, scores, strict=True) if score == min(scores)]
        return tuple(each for each in best if each.entity.owner is best[0].entity.owner)

    def _misfit(self, declared: Values, given: Values) -> int:
        """0 for the same type, 1 where it may fit, and more where it does not."""
        wanted, got = ([_identity(each) for each in values[:1]] for values in (declared, given))
        if not wanted or not got or not isinstance(given[0], Instance) or wanted == got:
            return int(wanted != got)
        return 1 if wanted[0] in map(_identity, self.ancestors(given[0])) else 3

    def _applied(self, callee: Value, file: File, arguments: list[f.Expression]) -> Value:
        """With the type parameters that the arguments bind."""
        if not isinstance(callee, Declared):
            return callee
        home, bindings = callee.entity.file, callee.bindings
        for parameter, argument in zip(callee.entity.definition.parameters, arguments, strict=False):
            if argument and argument[0] != f.DEFINED and _is_generic(declared := self.value(home, parameter)):
                bindings = (*inferred(declared, self.value(file, argument)), *bindings)
        return Declared(callee.entity, bindings)

    def _returns(self, callees: Values) -> Values:
        return merged([self._return(each) for each in callees])

    def _return(self, callee: Value) -> Values:
        if isinstance(callee, Outside):
            return () if callee.name in ("getattr", "__enter__", "__aenter__", "require") else (Outside(callee.name),)
        if isinstance(callee, Declared):
            if callee.entity.definition.kind not in f.FUNCTIONS:
                return self._instance_of(callee, ())
            return substituted(self._content(callee.entity), callee.bindings)
        return self._returns(tuple(each for each in self.run_by(callee) if isinstance(each, Declared)))

    def run_by(self, value: Module | Instance) -> Values:
        return self.held(self.member(value, f.DEFAULT if isinstance(value, Module) else f.CALLED))

    def _signatures(self, values: Values) -> Iterator[Declared]:
        for value in values:
            found = self.run_by(value) if isinstance(value, Instance) else (value,)
            yield from (each for each in found if isinstance(each, Declared))

    def _declared_at(self, functions: Values, position: int) -> Values:
        found = []
        for each in self._signatures(functions):
            declared = each.entity.definition.parameters[position : position + 1]
            found += [substituted(self.value(each.entity.file, it), each.bindings) for it in declared]
        return merged(found)

    def _expected(self, file: File, number: int, position: int) -> Values:
        site = file.facts.sites[number]
        called = self.callees(file, site, self.value(file, site[3]))
        callees = [self._constructor(each) or (self._applied(each, file, site[4]),) for each in called]
        return self._declared_at(merged(callees), position)

    def _constructor(self, value: Value) -> Values:
        is_class = isinstance(value, Declared) and value.entity.definition.kind == "class"
        return self.member(value, "constructor") or self.member(value, "__init__") if is_class else ()

    def _parameter(self, file: File, number: int, position: int) -> Values:
        context: Any = self.entity(file, number).definition.context
        if found := self._declared_at(self._context(file, number), position):
            return found
        callee = file.facts.sites[context[1]][3] if context and context[0] == f.EXPECTED else None
        if not callee or callee[0] != f.MEMBER:
            return ()
        containers = self._containers(self.value(file, callee[1]))
        return merged([built_in.callback_parameter(each, callee[2], position) for each in containers])


def _is_generic(values: Values) -> bool:
    return bool(inferred(values, values))


def _identity(value: Value) -> object:
    return value.entity if isinstance(value, Instance | Declared) else getattr(value, "name", None)
