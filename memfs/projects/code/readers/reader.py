"""One walk over a syntax tree, and the steps that every language's reader shares."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, ClassVar

from tree_sitter import Language, Node

from memfs.errors import TooLargeError
from memfs.projects.code import facts as f
from memfs.projects.code.facts import Definition, Expression, Facts, Scope

DEEPEST = 150
TOO_DEEP = f"It nests more than {DEEPEST} levels deep."
LONGEST_HEAD = 4000  # bytes of a signature that are looked at
MOST_ALTERNATIVES = 6

Handler = Callable[[Any, Node], Expression]


class Reader:
    """A node is read by the method `on_<its type>`, or by the one that `SHARED` lists it under.

    Any other node is only searched for such nodes, and without recursion: a sum of many terms is a deep tree.
    """

    SHARED: ClassVar[dict[str, str]] = {}
    FIRST_LOCAL_SCOPE = 1

    def __init__(self, source: bytes, grammar: Language) -> None:
        self.source = source
        self.handlers = _handlers(type(self), grammar)  # type: ignore[arg-type]
        self.facts = Facts(scopes=[Scope(f.TOP)])
        self.scope = 0
        self.inside = f.TOP
        self.moment = 1
        self.depth = 0
        self.returns: list[Expression] = []

    def read(self, node: Node | None) -> Expression:
        if node is None:
            return None
        if (handler := self.handlers.get(node.kind_id)) is None:
            return self.search(node)
        self.depth += 1
        if self.depth > DEEPEST:
            raise TooLargeError(TOO_DEEP)
        found = handler(self, node)
        self.depth -= 1
        return found

    def search(self, node: Node) -> Expression:
        handlers, waiting = self.handlers, node.named_children[::-1]
        while waiting:
            child = waiting.pop()
            if (handler := handlers.get(child.kind_id)) is None:
                waiting += child.named_children[::-1]
            elif handler is not Reader.name and handler is not Reader.literal:
                self.read(child)
        return None

    def field(self, node: Node, name: str) -> Expression:
        return self.read(node.child_by_field_name(name))

    def each(self, node: Node | None) -> list[Expression]:
        return [self.read(child) for child in parts(node)]

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def named(self, name: str) -> Expression:
        return [f.NAME, name, self.scope, self.moment]

    def name(self, node: Node) -> Expression:
        return [f.NAME, self.text(node), self.scope, self.moment]

    def type_name(self, node: Node) -> Expression:
        return [f.INSTANCE, self.name(node)]

    def own_type(self, node: Node) -> Expression:
        return [f.INSTANCE, self.generic(f.SELF, node, [])]

    def literal(self, node: Node) -> Expression:
        return f.LITERAL

    def built_in(self, node: Node) -> Expression:
        self.search(node)
        return f.LITERAL

    def first(self, node: Node) -> Expression:
        return next(iter(self.each(node)), None)

    def last(self, node: Node) -> Expression:
        return next(reversed(self.each(node)), None)

    def any_of(self, node: Node) -> Expression:
        return either(self.each(node))

    def sequence(self, node: Node) -> Expression:
        return [f.OUTSIDE, "list", either(self.each(node))]

    def list_of(self, node: Node) -> Expression:
        return [f.OUTSIDE, "list", self.first(node)]

    def index(self, node: Node) -> Expression:
        return (of := self.first(node)) and [f.PART, of, self.position(parts(node)[-1])]

    def row(self, node: Node) -> Expression:
        return [f.OUTSIDE, "tuple", *self.each(node)[:MOST_ALTERNATIVES]]

    def inner(self, node: Node) -> Expression:
        return [f.INNER, self.first(node)]

    def block(self, node: Node) -> Expression:
        with self.scoped():
            return self.last(node)

    def returning(self, node: Node) -> Expression:
        self.returns.append(self.first(node))
        return None

    def conditional(self, node: Node) -> Expression:
        return either(self.each(node)[1:])

    def selection(self, node: Node) -> Expression:
        """Something, and then the name of one of its members."""
        return [f.MEMBER, self.read(node.named_child(0)), self.text(node.children[-1])]

    def qualified_type(self, node: Node) -> Expression:
        return [f.INSTANCE, self.selection(node)]

    def position(self, index: Node | None) -> int | None:
        text = self.text(index) if index and index.end_byte - index.start_byte == 1 else ""
        return int(text) if text.isdecimal() else None

    def applied(self, node: Node) -> Expression:
        """A type, and then its arguments."""
        found = self.read(node.named_child(0))
        arguments = [self.read(each) for each in parts(node.children[-1]) if each.type != "lifetime"]
        return [f.INSTANCE, found[1] if found and found[0] == f.INSTANCE else found, *arguments]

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
            self.facts.definitions[found[1]].context = context

    def bind(self, name: str, value: Expression, scope: int | None = None) -> None:
        """From now on in the current scope, or throughout the given one."""
        moment = f.HOISTED
        if scope is None and self.scope >= self.FIRST_LOCAL_SCOPE:
            moment = self.moment = self.moment + 1
        self.facts.scopes[self.scope if scope is None else scope].names.setdefault(name, []).append((moment, value))
        if value and value[0] in (f.NAME, f.MEMBER) and (other := f.last_name(value)) != name:
            self.facts.aliases.append((other, name, value))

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
        self.facts.definitions[self.inside].value, self.inside = declared or found, outer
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
        waiting = node.children if b"#" in head or b"/" in head or b"@" in head else []
        while waiting:  # from the last to the first, so that a cut moves nothing that is still to be cut
            if (child := waiting.pop()).start_byte >= end:
                continue
            if child.type.endswith("comment") or child.type in ("decorator", "annotation", "marker_annotation"):
                head = head[: child.start_byte - start] + head[child.end_byte - start :]
            else:
                waiting += child.children
        return head.decode(errors="replace")


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra or child.is_error] if node else []


def last_identifier(node: Node | None) -> Node | None:
    """The name that a callee ends in."""
    while node and node.named_child_count:
        if node.type in ("generic_type", "generic_function"):
            node = node.named_children[0]
        elif len(node.children) > 2 and node.children[-2].type in (".", "::", "optional_chain", "?."):
            node = node.children[-1]
        else:
            return None
    return node if node and node.type.endswith("identifier") else None


def either(alternatives: list[Expression]) -> Expression:
    known: list[Expression] = []
    for each in alternatives:
        if each and each not in known and len(known) < MOST_ALTERNATIVES * 4:
            known.append(each)
    return [f.EITHER, *known] if len(known) > 1 else next(iter(known), None)


@cache
def _handlers(reader: type[Reader], grammar: Language) -> dict[int, Handler]:
    shared = {kind: method for method, kinds in reader.SHARED.items() for kind in kinds.split()}
    kinds = {number: grammar.node_kind_for_id(number) or "" for number in range(grammar.node_kind_count)}
    found = {number: getattr(reader, shared.get(kind, f"on_{kind}"), None) for number, kind in kinds.items()}
    return {number: handler for number, handler in found.items() if handler}
