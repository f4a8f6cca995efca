"""What other files can read of a file, in a form that has no lines, positions or moments in it.

It must hold all that `linking` reads under each key.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from functools import partial
from hashlib import blake2b

from memfs.projects.code import facts as f
from memfs.projects.code.marks import CONTENT, NAMED, SHAPE, STARS, Key, mark


class Interface:
    def __init__(self, facts: f.StoredFacts, language: str) -> None:
        self.facts, self.language = facts, language
        self._moments: dict[tuple[int, str], list[int]] = {}
        self._sites: dict[int, bytes] = {}

    def parts(self, wanted: Container[int]) -> dict[Key, object]:
        return {key: describe() for key, describe in self._parts() if mark(key) in wanted}

    def _parts(self) -> Iterator[tuple[Key, Callable[[], object]]]:
        for each in self.facts.definitions:
            yield (each.id, SHAPE), partial(self._shape, each)
            yield (each.id, CONTENT), partial(self._plain, each.value)
        for number, scope in enumerate(self.facts.scopes):
            if scope.stars:
                yield (scope.id, STARS), partial(self._all, scope.stars)
            for name in scope.names:
                yield (scope.id, name), partial(self._bindings, number, name)

    def names(self) -> dict[Key, object]:
        """What can be found by its name alone."""
        found, definitions = defaultdict(list), self.facts.definitions
        for each in definitions:
            if each.kind == "extension" or (each.is_symbol and not f.is_local(definitions, each)):
                found[each.name].append((each.id, each.kind))
        return {(NAMED, name): ids for name, ids in found.items()}

    def _shape(self, it: f.Definition) -> object:
        value: object = None
        if it.kind in f.HOLDERS:
            value = bool(it.value), bool(f.last_name(it.value))
        elif it.kind not in f.FUNCTIONS:
            value = self._plain(it.value)
        parameters = [(at, self._plain(each)) for at, each in enumerate(it.parameters) if each]
        count = len(it.parameters) if self.language == "java" else None
        scope = self.facts.scopes[it.scope].id if it.scope != f.TOP else None
        return it.kind, scope, value, self._plain(it.context), self._all(it.bases), it.generics, parameters, count

    def _bindings(self, scope: int, name: str) -> object:
        return [(self._turn(scope, name, at), self._plain(value)) for at, value in self.facts.scopes[scope].names[name]]

    def _turn(self, scope: int, name: str, moment: int) -> int:
        """How often the name has been bound by then."""
        if (scope, name) not in self._moments:
            self._moments[scope, name] = sorted({at for at, _ in self.facts.scopes[scope].names[name]})
        return bisect_right(self._moments[scope, name], moment)

    def _turns(self, name: str, scope: int, moment: int) -> Iterator[int]:
        while scope != f.TOP:
            if name in self.facts.scopes[scope].names:
                yield self._turn(scope, name, moment)
            scope = self.facts.scopes[scope].parent

    def _all(self, expressions: list[f.Expression]) -> list[object]:
        return [self._plain(each) for each in expressions]

    def _plain(self, expression: f.Expression) -> object:
        if not expression:
            return None
        tag, *rest = expression
        if tag == f.NAME:
            return tag, rest[0], self.facts.scopes[rest[1]].id, *self._turns(*rest)
        if tag in (f.DEFINED, f.CONTEXT, f.PARAMETER):
            return tag, self.facts.definitions[rest[0]].id, *rest[1:]
        if tag in (f.RESULT, f.EXPECTED):
            return tag, self._site(rest[0]), *rest[1:]
        return tag, *[self._plain(each) if isinstance(each, list) else each for each in rest]

    def _site(self, number: int) -> bytes:
        """A digest, since many expressions may hold the same call."""
        if number not in self._sites:
            *_, callee, arguments = self.facts.sites[number]
            self._sites[number] = blake2b(ascii(self._all([callee, *arguments])).encode(), digest_size=16).digest()
        return self._sites[number]
