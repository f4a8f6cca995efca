"""Go's declarations and calls."""

import re
from typing import Any, ClassVar

from tree_sitter import Language, Node

from memfs.projects.code import facts as f
from memfs.projects.code.facts import Definition, Expression
from memfs.projects.code.readers.reader import Reader
from memfs.projects.code.readers.walker import last_identifier, parts
from memfs.projects.code.uses import OWN_PACKAGE

NOT_IN_PACKAGE_NAME = re.compile(r"[/.]v\d+$|-go$|(?<=/)go-(?=[^/]*$)")
KINDS = {"struct_type": "struct", "interface_type": "interface"}


class Go(Reader):
    """Scope 0 has what the file gives to its package, and scope 1 its imports."""

    FIRST_LOCAL_SCOPE = 2
    SHARED: ClassVar = {
        "name": "identifier package_identifier",
        "type_name": "type_identifier",
        "literal": "interpreted_string_literal raw_string_literal int_literal",
        "first": "pointer_type parenthesized_type parenthesized_expression type_elem type_constraint slice_expression",
        "index": "index_expression",
        "selection": "selector_expression",
        "qualified_type": "qualified_type",
        "applied": "generic_type",
        "block": "block if_statement for_statement expression_switch_statement expression_case communication_case",
        "collection": "slice_type array_type implicit_length_array_type channel_type",
        "function": "func_literal function_type",
        "variables": "var_spec const_spec",
        "on_short_var_declaration": "receive_statement",
        "on_type_spec": "type_alias",
        "cast": "type_assertion_expression type_conversion_expression",
        "unnamed_type": "struct_type interface_type",
    }

    def __init__(self, source: bytes, grammar: Language) -> None:
        super().__init__(source, grammar)
        self.star([f.IMPORT, OWN_PACKAGE])
        self.scope = self.new_scope(0)

    def on_import_spec(self, node: Node) -> None:
        path = self.text(node.child_by_field_name("path"))[1:-1]
        name = self.text(node.child_by_field_name("name")) or NOT_IN_PACKAGE_NAME.sub("", path).rpartition("/")[2]
        self.star([f.IMPORT, path], 0) if name == "." else self.bind(name, [f.IMPORT, path])

    def collection(self, node: Node) -> Expression:
        return [f.OUTSIDE, "list", self.last(node)]

    def on_map_type(self, node: Node) -> Expression:
        return [f.OUTSIDE, "map", self.field(node, "key"), self.field(node, "value")]

    def cast(self, node: Node) -> Expression:
        self.field(node, "operand")
        return self.field(node, "type")

    def on_unary_expression(self, node: Node) -> Expression:
        found = self.first(node)
        return [f.EACH, found] if node.children[0].type == "<-" else found

    def on_type_spec(self, node: Node) -> None:
        name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
        kind = KINDS.get(written.type if written else "", "type")
        defined = self.define(kind, name, node, written if kind in KINDS.values() else None)
        self._publish(name, defined)
        with self.with_members(defined) as definition:
            definition.signature = f"type {definition.signature} {kind * (kind != 'type')}"
            self.type_parameters(node, definition)
            if kind != "type":
                self._members(written, definition)
            elif node.type == "type_alias":
                definition.value = self.read(written)
            else:
                definition.bases.append(self.read(written))

    def unnamed_type(self, node: Node) -> Expression:
        with self.with_members(defined := self.define("object", None, node)) as definition:
            self._members(node, definition)
        return defined

    def _members(self, node: Node | None, definition: Definition) -> None:
        for each in parts(node.named_child(0) if node and node.type == "struct_type" else node):
            names = each.children_by_field_name("name")
            if each.type == "method_elem":
                self.own(self.text(names[0]), self._signature(self.define("method", names[0], each), each))
                continue
            declared = self.field(each, "type") or self.read(each)
            if not names:  # embedded
                definition.bases.append(declared)
            for name in [self.text(name) for name in names] or [f.last_name(declared)]:
                self.own(name, declared)

    def _publish(self, name: Node | None, value: Expression) -> None:
        self.bind(self.text(name), value, 0 if self.scope == 1 else self.scope)

    def on_function_declaration(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        self._publish(name, self._signature(self.define("function", name, node), node))

    def on_method_declaration(self, node: Node) -> None:
        name, receivers = node.child_by_field_name("name"), parts(node.child_by_field_name("receiver"))
        owner = self.field(receivers[0], "type") if receivers else None
        with self.with_members(self.hidden("extension", f.last_name(owner), node, owner)):
            self.bind(self.text(receivers[0].child_by_field_name("name") if receivers else None), owner)
            self.own(self.text(name), self._signature(self.define("method", name, node), node))

    def function(self, node: Node) -> Expression:
        return self._signature(self.define("function", None, node), node)

    def _signature(self, defined: list[Any], node: Node) -> Expression:
        with self.within(defined) as definition:
            self.type_parameters(node, definition)
            given, result = self._listed(node.child_by_field_name("parameters")), node.child_by_field_name("result")
            results = self._listed(result) if result and result.type == "parameter_list" else [("", self.read(result))]
            definition.parameters, types = [each for _, each in given], [each for _, each in results]
            definition.value = types[0] if len(types) == 1 else [f.OUTSIDE, "tuple", *types]
            for name, declared in given + results:
                self.bind(name, declared)
            self.field(node, "body")
        return defined

    def _listed(self, node: Node | None) -> list[tuple[str, Expression]]:
        found: list[tuple[str, Expression]] = []
        for each in parts(node):
            declared = self.field(each, "type")
            declared = [f.OUTSIDE, "list", declared] if each.type.startswith("variadic") else declared
            found += [(self.text(name), declared) for name in each.children_by_field_name("name")] or [("", declared)]
        return found

    def variables(self, node: Node) -> None:
        names = [each for each in node.children_by_field_name("name") if each.is_named]
        declared, given = self.field(node, "type"), node.child_by_field_name("value")
        if self.scope != 1:
            self._assign(names, given, declared)
            return
        values, kind = parts(given), "constant" if node.type == "const_spec" else "variable"
        for position, name in enumerate(names):
            defined = self.holder(kind, name, node, declared, next(iter(values[position:]), None), until=given)
            self._publish(name, defined)

    def on_short_var_declaration(self, node: Node) -> None:
        self._assign(parts(node.child_by_field_name("left")), node.child_by_field_name("right"), None)

    def _assign(self, names: list[Node], given: Node | None, declared: Expression) -> None:
        values = self.each(given) if given and given.type == "expression_list" else [self.read(given)]
        if len(names) > len(values) and values and values[0] and values[0][0] == f.RESULT:
            values = [[f.PART, values[0], position] for position in range(len(names))]
        for position, name in enumerate(names):
            self.bind(self.text(name), declared or next(iter(values[position:]), None))

    def on_range_clause(self, node: Node) -> None:
        over = self.field(node, "right")
        taken: list[Expression] = [[f.EACH, over], [f.PART, over, None]]
        for name, value in zip(parts(node.child_by_field_name("left")), taken, strict=False):
            self.bind(self.text(name), value)

    def on_type_switch_statement(self, node: Node) -> None:
        name = self.text(node.child_by_field_name("alias"))
        with self.scoped():
            self.field(node, "initializer")
            value = self.field(node, "value")
            for case in (each for each in parts(node) if each.type.endswith("_case")):
                types = case.children_by_field_name("type")
                with self.scoped():
                    self.bind(name, self.read(types[0]) if len(types) == 1 else value)
                    self.search(case)

    def on_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        callee, arguments = self.read(function), self.each(node.child_by_field_name("arguments"))
        result = self.call(last_identifier(function), callee, arguments)
        is_built_in = callee and callee[0] == f.NAME and callee[1] in ("new", "make", "append")
        return arguments[0] if is_built_in and arguments else result

    def on_composite_literal(self, node: Node) -> Expression:
        made = self.read(written := node.child_by_field_name("type"))
        if made and made[0] == f.INSTANCE:
            self.call(last_identifier(written), made[1], [])
        self.field(node, "body")
        return made
