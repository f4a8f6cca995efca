"""The steps by which every language's reader makes scopes, bindings and definitions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tree_sitter import Node

from memfs.errors import TooLargeError
from memfs.projects.code import facts as f
from memfs.projects.code.facts import Definition, Expression, Scope
from memfs.projects.code.readers.walker import Walker, either, parts

LONGEST_HEAD = 4000  # bytes of a signature that are looked at


class Reader(Walker):
    FIRST_LOCAL_SCOPE = 1

    def block(self, node: Node) -> Expression:
        with self.scoped():
            return self.last(node)

    def own_type(self, node: Node) -> Expression:
        return [f.INSTANCE, self.generic(f.SELF, node, [])]

    def call(self, name: Node | None, callee: Expression, arguments: list[Expression]) -> Expression:
        number = len(self.facts.sites)
        line, written = (name.start_point[0] + 1, self.text(name)) if name else (0, "")
        self.facts.sites.append((line, written, self.inside, callee, arguments))
        for position, argument in enumerate(arguments):
            if argument and argument[0] == f.DEFINED:
                self.expect(argument, [f.EXPECTED, number, position])
        return [f.RESULT, number]

    def expect(self, found: Expression, context: Expression) -> None:
        if found and found[0] == f.DEFINED and context:
            self.facts.definitions[found[1]].context = self.counted(context)

    def bind(self, name: str, value: Expression, scope: int | None = None) -> None:
        """From now on in the current scope, or throughout the given one."""
        moment = f.HOISTED
        if scope is None and self.scope >= self.FIRST_LOCAL_SCOPE:
            moment = self.moment = self.moment + 1
        self.facts.scopes[self.scope if scope is None else scope].names.setdefault(name, []).append((moment, value))
        self.counted(value)
        if value and value[0] != f.INSTANCE:
            other = self.facts.definitions[value[1]].name if value[0] == f.DEFINED else f.last_name(value)
            if other and other != name.removeprefix(f.FIELD):
                self.facts.aliases.append((other, name.removeprefix(f.FIELD), value))

    def counted(self, expression: Expression) -> Expression:
        """It is stored anew for each name that gets it, which can take the square of the source's size."""
        waiting: list[Any] = [expression]
        for each in waiting:
            self.room -= len(each) if isinstance(each, str) else 1
            if isinstance(each, list):
                waiting += each
            if self.room < 0:
                raise TooLargeError("It gives a very large expression to very many names.")
        return expression

    def star(self, value: Expression, scope: int | None = None) -> None:
        self.facts.scopes[self.scope if scope is None else scope].stars.append(value)

    def new_scope(self, parent: int) -> int:
        self.facts.scopes.append(Scope(parent))
        return len(self.facts.scopes) - 1

    @contextmanager
    def scoped(self, scope: int | None = None) -> Iterator[None]:
        outer, self.scope = self.scope, self.new_scope(self.scope) if scope is None else scope
        yield
        self.scope = outer

    def define(self, kind: str, name: Node | None, node: Node, until: Node | None = None) -> list[Any]:
        """Its signature ends where `until` starts, or else at its body."""
        head = self._head(node, until or node.child_by_field_name("body")) if name else ""
        line, end = (name or node).start_point[0] + 1, node.end_point[0] + 1
        self.facts.definitions.append(Definition(self.text(name), kind, line, end, head, self.inside, f.TOP))
        return [f.DEFINED, len(self.facts.definitions) - 1]

    @contextmanager
    def within(self, defined: list[Any], around: int | None = None) -> Iterator[Definition]:
        """Read a definition's inside. One that declares no value has that of its `return` statements."""
        definition, outer = self.facts.definitions[defined[1]], (self.inside, self.scope, self.returns)
        definition.scope = self.new_scope(self.scope if around is None else around)
        self.inside, self.scope, self.returns = defined[1], definition.scope, []
        yield definition
        for returned in self.returns:
            self.expect(returned, definition.value or (definition.context and [f.RETURNED, definition.context]))
        definition.value = definition.value or either(self.returns)
        self.inside, self.scope, self.returns = outer

    @contextmanager
    def with_members(self, defined: list[Any]) -> Iterator[Definition]:
        """Like `within`, for a type whose members are not in scope inside it."""
        with self.within(defined) as definition:
            definition.scope = self.new_scope(f.TOP)
            yield definition

    def own(self, name: str, value: Expression) -> None:
        """Make it a member of the definition that is being read."""
        self.bind(name, value, self.facts.definitions[self.inside].scope if self.inside != f.TOP else self.scope)

    def declare(self, kind: str, node: Node, until: Node | None = None) -> list[Any]:
        """Define what a node names, throughout the current scope."""
        defined = self.define(kind, name := node.child_by_field_name("name"), node, until)
        if name:
            self.bind(self.text(name), defined, self.scope)
        return defined

    def hidden(self, kind: str, name: str, node: Node, value: Expression = None) -> list[Any]:
        """A definition that is no symbol."""
        defined = self.define(kind, None, node)
        self.facts.definitions[-1].name, self.facts.definitions[-1].value = name, value
        return defined

    def holder(
        self, kind: str, name: Node, node: Node, declared: Expression, value: Node | None, until: Node | None = None
    ) -> Expression:
        """A variable that is a symbol. Its value is no part of its signature."""
        defined, outer = self.define(kind, name, node, until or value), self.inside
        self.inside = defined[1]
        self.expect(found := self.read(value), declared)
        self.facts.definitions[self.inside].value, self.inside = self.counted(declared) or found, outer
        return defined

    def generic(self, name: str, node: Node, bounds: list[Expression]) -> Expression:
        defined = self.hidden("generic", name, node)
        self.facts.definitions[-1].bases = bounds
        return defined

    def type_parameters(self, node: Node, definition: Definition) -> None:
        for each in parts(node.child_by_field_name("type_parameters")):
            if each.type != "lifetime_parameter" and (found := parts(each)):
                definition.generics.append(name := self.text(found[0]))
                bounds = [self.read(bound) for bound in found[1:2]]
                self.bind(name, self.generic(name, each, bounds), self.scope)

    def parameter(self, definition: Definition, declared: Expression) -> Expression:
        definition.parameters.append(declared)
        return declared or (None if definition.name else [f.PARAMETER, self.inside, len(definition.parameters) - 1])

    def _head(self, node: Node, until: Node | None) -> str:
        start = node.start_byte
        end = min(until.start_byte if until else node.end_byte, start + LONGEST_HEAD)
        head = self.source[start:end]
        waiting = node.children[:] if b"#" in head or b"/" in head or b"@" in head else []
        while waiting:  # from the last to the first, so that a cut moves nothing that is still to be cut
            if (child := waiting.pop()).start_byte >= end:
                continue
            if child.type.endswith("comment") or child.type in ("decorator", "annotation", "marker_annotation"):
                head = head[: child.start_byte - start] + head[child.end_byte - start :]
            else:
                waiting += child.children
        return head.decode(errors="replace")
