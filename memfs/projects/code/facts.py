"""What one file says, in a form that every language shares.

An expression is a list that starts with its tag, or None where nothing is known. A type is written as the
expression for a value of that type, so the two need only one evaluator.
"""

import json
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

Expression = list[Any] | None
Row = TypeVar("Row")

NAME = "name"  # name, scope, moment
MEMBER = "member"  # of, name
DEFINED = "defined"  # definition
IMPORT = "import"  # the module as it is written
RESULT = "result"  # site
RETURNED = "returned"  # by a function that is called out of sight
INSTANCE = "instance"  # of a type, *its arguments
OUTSIDE = "outside"  # the name of a built-in type, *its arguments
EITHER = "either"  # *alternatives
PART = "part"  # of, position: what an index or a destructuring takes
EACH = "each"  # of: what a loop takes
INNER = "inner"  # of: what `await` or `?` takes
SUPER = "super"  # of a class
EXPECTED = "expected"  # site, position: the type that the callee declares for an argument
CONTEXT = "context"  # definition: the type that its surroundings expect
MACRO = "macro"  # name
PARAMETER = "parameter"  # function, position: what the function's context says that it is given

LITERAL: Expression = [OUTSIDE, ""]
SELF = "Self"  # the type parameter that stands for the receiver's type
DEFAULT = "default"  # what a JavaScript module gives where no name is asked for
CALLED = "__call__"  # the member that is run when an object is called
FIELD = "."  # before the name of a member that a method assigns
TOP = -1
HOISTED = 0  # the moment of a binding that holds in all of its scope

FUNCTIONS = ("function", "method", "constructor", "macro")
TYPES = ("class", "struct", "interface", "trait", "enum", "type", "variant")
HOLDERS = ("variable", "constant", "property")
UNLISTED = ("generic", "extension")  # a type parameter; members that are added to a type from outside its body


@dataclass(slots=True, eq=False)
class Definition:
    """One without a name, such as a callback or an object, is no symbol but still carries types."""

    name: str
    kind: str
    line: int
    end: int
    signature: str
    parent: int
    scope: int  # holds its members, or a function's locals
    value: Expression = None  # what it returns, holds, stands for or extends with members
    context: Expression = None  # the type that its surroundings expect
    bases: list[Expression] = field(default_factory=list)
    generics: list[str] = field(default_factory=list)
    parameters: list[Expression] = field(default_factory=list)
    id: int = 0

    @property
    def is_symbol(self) -> bool:
        return bool(self.name) and self.kind not in UNLISTED


@dataclass(slots=True, eq=False)
class Scope:
    parent: int
    names: dict[str, list[tuple[int, Expression]]] = field(default_factory=dict)  # each binding, and its moment
    stars: list[Expression] = field(default_factory=list)  # things whose members are all in scope
    id: int = 0


Site = tuple[int, str, int, Expression, list[Expression]]  # line, name, enclosing definition, callee, arguments
Alias = tuple[str, str, Expression]  # a name, another name that it is given, and what both mean


@dataclass(slots=True, eq=False)
class Facts:
    """Scope 0 holds what other files can see."""

    definitions: list[Definition] = field(default_factory=list)
    scopes: list[Scope] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    aliases: list[Alias] = field(default_factory=list)

    def packed(self) -> bytes:
        """A line for each scope and each site, since a query reads few of them."""
        encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
        definitions = [[getattr(each, slot) for slot in Definition.__slots__] for each in self.definitions]
        head = [definitions, self.aliases, len(self.scopes)]
        rows = [head, *((each.parent, each.names, each.stars, each.id) for each in self.scopes), *self.sites]
        return zlib.compress("\n".join(map(encode, rows)).encode(), 1)


class Rows(Generic[Row]):
    def __init__(self, lines: list[str], make: Callable[[Any], Row]) -> None:
        self.lines, self.make = lines, make
        self.made: dict[int, Row] = {}

    def __getitem__(self, number: int) -> Row:
        if number not in self.made:
            self.made[number] = self.make(json.loads(self.lines[number]))
        return self.made[number]

    def __iter__(self) -> Iterator[Row]:
        """One call of the decoder costs far less than one for each row."""
        if len(self.made) < len(self.lines):
            self.made = dict(enumerate(map(self.make, json.loads(f"[{','.join(self.lines)}]"))))
        return map(self.made.__getitem__, range(len(self.lines)))


class StoredFacts:
    def __init__(self, packed: bytes) -> None:
        head, *lines = (text := zlib.decompress(packed).decode()).split("\n")
        self.size = len(text)
        definitions, aliases, scopes = json.loads(head)
        self.definitions = [Definition(*row) for row in definitions]
        self.aliases: list[Alias] = aliases
        self.scopes = Rows(lines[:scopes], lambda row: Scope(*row))
        self.sites: Rows[Site] = Rows(lines[scopes:], lambda row: row)

    def forget(self) -> None:
        """Free the rows that were read."""
        self.scopes.made, self.sites.made = {}, {}


def enclosing(definitions: list[Definition], number: int) -> Iterator[Definition]:
    """This definition, and those around it from the inside out."""
    while number != TOP:
        yield definitions[number]
        number = definitions[number].parent


def is_local(definitions: list[Definition], definition: Definition) -> bool:
    return any(outer.kind in (*FUNCTIONS, "property") for outer in enclosing(definitions, definition.parent))


def qualified(definitions: list[Definition], number: int) -> str:
    return ".".join(reversed([each.name for each in enclosing(definitions, number) if each.name]))


def last_name(expression: Expression) -> str:
    """`c` for `a.b.c`, and for the type `a.c<d>`."""
    while expression and expression[0] == INSTANCE:
        expression = expression[1]
    if not expression or expression[0] not in (NAME, MEMBER):
        return ""
    return str(expression[1 if expression[0] == NAME else 2])
