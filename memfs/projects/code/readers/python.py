"""Python's definitions, assignments and calls."""

from typing import ClassVar

from tree_sitter import Language, Node

from memfs.projects.code import facts as f
from memfs.projects.code.facts import Definition, Expression
from memfs.projects.code.readers.python_types import PythonTypes
from memfs.projects.code.readers.walker import either, last_identifier, parts

PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list")
SAME_ELEMENTS = ("list", "set", "frozenset", "sorted", "reversed", "iter", "tuple")
CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


class Python(PythonTypes):
    SHARED: ClassVar = {
        "name": "identifier",
        "literal": "integer float true false",
        "built_in": "concatenated_string dictionary",
        "first": "parenthesized_expression",
        "inner": "await",
        "any_of": "boolean_operator",
        "sequence": "list set",
        "row": "tuple expression_list",
        "returning": "return_statement",
        "comprehension": "list_comprehension set_comprehension dictionary_comprehension generator_expression",
        "loop": "for_statement for_in_clause",
        "on_function_definition": "lambda",
    }

    def __init__(self, source: bytes, grammar: Language) -> None:
        super().__init__(source, grammar)
        self.receiver = ("", f.TOP)  # the name of `self` here, and its class
        self.marks: list[str] = []  # the decorators of the function that is read next

    def on_string(self, node: Node) -> Expression:
        return self.built_in(node) if node.named_child_count > 3 or self.source[node.start_byte] > 64 else f.LITERAL

    def on_attribute(self, node: Node) -> Expression:
        of, name = self.field(node, "object"), self.text(node.child_by_field_name("attribute"))
        return self._class_of(of) if name == "__class__" else [f.MEMBER, of, name]

    def on_subscript(self, node: Node) -> Expression:
        of, *_ = self.each(node)
        index = node.child_by_field_name("subscript")
        if index and index.type == "slice":
            return of
        return of and [f.PART, of, self.position(index)]

    def on_conditional_expression(self, node: Node) -> Expression:
        return either(self.each(node)[::2])

    def on_call(self, node: Node) -> Expression:
        function, given = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        callee = self.read(function)
        nodes = [given] if given and given.type == "generator_expression" else parts(given)
        arguments = [self.read(each) for each in nodes]
        result = self.call(last_identifier(function), callee, arguments[:3])
        first, name = arguments[0] if arguments else None, f.last_name(callee)
        if name == "cast" and len(nodes) == 2:
            return (
                self.annotation(nodes[0]) if b"(" not in self.source[nodes[0].start_byte : nodes[0].end_byte] else None
            )
        if name == "TypeVar" and nodes:
            bounds = [each.child_by_field_name("value") for each in nodes if self.text(each).startswith("bound")]
            return self.generic(self.text(nodes[0]).strip("'\""), node, [self.annotation(each) for each in bounds])
        return (self._built_in_result(name, first) if callee and callee[0] == f.NAME else None) or result

    def _built_in_result(self, name: str, first: Expression) -> Expression:
        if name in SAME_ELEMENTS:
            return [f.OUTSIDE, "list", first and [f.EACH, first]]
        match name:
            case "super":
                return [f.SUPER, [f.DEFINED, self.receiver[1]]] if self.receiver[1] != f.TOP else None
            case "type":
                return self._class_of(first)
            case "next":
                return [f.EACH, first]
            case "enumerate":
                return [f.OUTSIDE, "list", [f.OUTSIDE, "tuple", f.LITERAL, [f.EACH, first]]]
        return None

    def _class_of(self, value: Expression) -> Expression:
        is_receiver = value and value[0] == f.NAME and value[1] == self.receiver[0]
        return [f.DEFINED, self.receiver[1]] if is_receiver else None

    def on_decorated_definition(self, node: Node) -> None:
        marks = []
        for written in (parts(each)[0] for each in parts(node) if each.type == "decorator"):
            marks.append(f.last_name(found := self.read(written)))
            if written.type != "call":
                self.call(last_identifier(written), found, [])
        definition = node.child_by_field_name("definition")
        self.marks = marks if definition and definition.type == "function_definition" else []
        self.read(definition)

    def on_class_definition(self, node: Node) -> None:
        bases = [self._base(each) for each in parts(node.child_by_field_name("superclasses"))]
        with self.within(self.declare("class", node)) as definition:
            definition.bases = [base for base in bases if base]
            self.type_parameters(node, definition)
            written = [base for base in definition.bases if base and base[0] == f.INSTANCE]
            written = [base for base in written if f.last_name(base) in ("Generic", "Protocol")] or written
            definition.generics += dict.fromkeys(f.last_name(each) for base in written for each in base[2:])
            self.field(node, "body")

    def _base(self, node: Node) -> Expression:
        if node.type in ("identifier", "attribute", "subscript"):
            return self.annotation(node)
        return (found := self.read(node)) and [f.INSTANCE, found]

    def on_function_definition(self, node: Node) -> Expression:
        name, owner, outer = node.child_by_field_name("name"), self._class(), self.receiver
        marks, self.marks = self.marks, []
        is_property = any(mark.endswith("property") for mark in marks)
        defined = self.define("property" if is_property else "method" if owner else "function", name, node)
        if name and not {"setter", "deleter"} & set(marks):
            self.bind(self.text(name), defined, self.scope)
        given, class_number = parts(node.child_by_field_name("parameters")), self.inside
        # A method does not see the names in its class's body.
        with self.within(defined, self.facts.scopes[self.scope].parent if owner else None) as definition:
            self.type_parameters(node, definition)
            if owner and name and given and "staticmethod" not in marks and "splat" not in given[0].type:
                self.receiver = (self.text(_parameter_name(given.pop(0))), class_number)
                on_class = "classmethod" in marks or definition.name in CLASS_METHODS
                own: Expression = [f.DEFINED, class_number]
                self.bind(self.receiver[0], own if on_class else [f.INSTANCE, own])
            self._parameters(given, definition)
            definition.value = self.annotation(node.child_by_field_name("return_type"))
            self.returns.append(self.field(node, "body"))
        self.receiver = outer
        return defined

    def _parameters(self, nodes: list[Node], definition: Definition) -> None:
        for node in nodes:
            if node.type.endswith("separator"):
                continue
            self.field(node, "value")
            name = self.text(_parameter_name(node))
            value = self.parameter(definition, self.annotation(node.child_by_field_name("type")))
            if name.startswith("*"):
                value = [f.OUTSIDE, "dict", f.LITERAL, value] if name.startswith("**") else [f.OUTSIDE, "list", value]
            self.bind(name.lstrip("*"), value)

    def _class(self) -> Definition | None:
        """The class whose body this is."""
        found = self.facts.definitions[self.inside] if self.inside != f.TOP else None
        return found if found and found.kind == "class" and found.scope == self.scope else None

    def on_assignment(self, node: Node) -> Expression:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        declared = self.annotation(written := node.child_by_field_name("type"))
        if left and left.type == "identifier" and self.scope == 0:
            if self.text(written).endswith("TypeAlias") or (right and self._is_type(right)):
                return self._alias(left, node, right)
            name = self.text(left)
            self.bind(
                name, found := self.holder("constant" if name.isupper() else "variable", left, node, declared, right)
            )
            return found
        value = self.read(right)
        self._assign(left, declared or value)
        return value

    def _is_type(self, node: Node) -> bool:
        base = self.text(node.child_by_field_name("value")) if node.type == "subscript" else ""
        return base.rpartition(".")[2] in ("Union", "Optional", "Callable", "List", "Dict", "Tuple", "list", "dict")

    def on_type_alias_statement(self, node: Node) -> None:
        name = node.child_by_field_name("left")
        while name and name.named_child_count:
            name = name.named_children[0]
        self._alias(name, node, node.child_by_field_name("right"))

    def _alias(self, name: Node | None, node: Node, value: Node | None) -> Expression:
        self.bind(self.text(name), defined := self.define("type", name, node, value))
        self.facts.definitions[defined[1]].value = self.annotation(value)
        return defined

    def _assign(self, target: Node | None, value: Expression) -> None:
        if target is None:
            return
        if target.type == "identifier":
            self.bind(self.text(target), value, self.scope if self._class() else None)
        elif target.type in PATTERNS:
            for position, each in enumerate(parts(target)):
                self._assign(each, value and [f.PART, value, position])
        elif target.type == "attribute" and self.text(target.child_by_field_name("object")) == self.receiver[0]:
            members = self.facts.definitions[self.receiver[1]].scope
            self.bind(f.FIELD + self.text(target.child_by_field_name("attribute")), value, members)
        else:
            self.search(target)

    def on_named_expression(self, node: Node) -> Expression:
        self._assign(node.child_by_field_name("name"), value := self.field(node, "value"))
        return value

    def on_as_pattern(self, node: Node) -> None:
        value = self.read(node.named_child(0))
        before = node.prev_sibling
        if before and before.type in ("except", "*"):
            value = [f.INSTANCE, value]
        else:
            value = [
                f.EITHER,
                [f.RETURNED, [f.MEMBER, value, "__enter__"]],
                [f.RETURNED, [f.MEMBER, value, "__aenter__"]],
            ]
        for target in parts(node.child_by_field_name("alias")):
            self._assign(target, value)

    def loop(self, node: Node) -> None:
        self._assign(node.child_by_field_name("left"), (over := self.field(node, "right")) and [f.EACH, over])
        self.field(node, "body")
        self.field(node, "alternative")

    def comprehension(self, node: Node) -> Expression:
        with self.scoped():
            for clause in parts(node)[1:]:
                self.read(clause)
            return [f.OUTSIDE, "list", self.field(node, "body")]

    def on_yield(self, node: Node) -> None:
        value = self.first(node)
        self.returns.append(value if any(each.type == "from" for each in node.children) else [f.OUTSIDE, "list", value])


def _parameter_name(node: Node) -> Node:
    return node.named_children[0] if node.type.endswith("parameter") and node.named_child_count else node
