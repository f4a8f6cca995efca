"""One walk over a syntax tree, and the forms of expression that the languages share."""

from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar

from tree_sitter import Language, Node

from memfs.errors import TooLargeError
from memfs.projects.code import facts as f
from memfs.projects.code.facts import Expression, Facts, Scope

DEEPEST = 150
TOO_DEEP = f"It nests more than {DEEPEST} levels deep."
MOST_ALTERNATIVES = 6
LEAST_ROOM, ROOM_FOR_A_BYTE = 500_000, 5  # about the characters that the values of a file's names may take

Handler = Callable[[Any, Node], Expression]


class Walker:
    """A node is read by the method `on_<its type>`, or by the one that `SHARED` lists it under.

    Any other node is only searched for such nodes, and without recursion: a sum of many terms is a deep tree.
    """

    SHARED: ClassVar[dict[str, str]] = {}

    def __init__(self, source: bytes, grammar: Language) -> None:
        self.source = source
        self.handlers = _handlers(type(self), grammar)  # type: ignore[arg-type]
        self.facts = Facts(scopes=[Scope(f.TOP)])
        self.scope = 0
        self.inside = f.TOP
        self.moment = 1
        self.depth = 0
        self.room = LEAST_ROOM + ROOM_FOR_A_BYTE * len(source)
        self.returns: list[Expression] = []

    def read(self, node: Node | None) -> Expression:
        if node is None:
            return None
        if (handler := self.handlers.get(node.kind_id)) is None:
            return self.search(node)
        self.depth += 1
        if self.depth > DEEPEST:
            raise TooLargeError(TOO_DEEP)
        place = self.depth - 1, self.scope, self.inside, self.returns
        try:
            found = handler(self, node)
        except IndexError:
            if not node.has_error:
                raise
            # Around a syntax error, a node may lack a part that its grammar promises.
            self.depth, self.scope, self.inside, self.returns = place
            return None
        self.depth -= 1
        return found

    def search(self, node: Node) -> Expression:
        handlers, waiting = self.handlers, node.named_children[::-1]
        while waiting:
            child = waiting.pop()
            if (handler := handlers.get(child.kind_id)) is None:
                waiting += child.named_children[::-1]
            elif handler is not Walker.name and handler is not Walker.literal:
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
def _handlers(reader: type[Walker], grammar: Language) -> dict[int, Handler]:
    shared = {kind: method for method, kinds in reader.SHARED.items() for kind in kinds.split()}
    kinds = {number: grammar.node_kind_for_id(number) or "" for number in range(grammar.node_kind_count)}
    found = {number: getattr(reader, shared.get(kind, f"on_{kind}"), None) for number, kind in kinds.items()}
    return {number: handler for number, handler in found.items() if handler}
