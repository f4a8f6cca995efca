"""Rust's items and expressions."""

from typing import ClassVar

from tree_sitter import Node

from memfs.projects.code import facts as f
from memfs.projects.code.facts import Definition, Expression
from memfs.projects.code.readers.rust_paths import RustPaths
from memfs.projects.code.readers.walker import either, last_identifier, parts

POINTERS = ("Box", "Rc", "Arc")


class Rust(RustPaths):
    SHARED: ClassVar = {
        "name": "identifier self super",
        "type_name": "type_identifier",
        "literal": "string_literal raw_string_literal integer_literal primitive_type attribute_item "
        "inner_attribute_item",
        "first": "parenthesized_expression await_expression unary_expression generic_function bracketed_type "
        "qualified_type unsafe_block else_clause",
        "last": "reference_type pointer_type reference_expression dynamic_type abstract_type type_cast_expression "
        "type_binding",
        "inner": "try_expression",
        "any_of": "trait_bounds bounded_type",
        "sequence": "array_expression",
        "list_of": "array_type",
        "row": "tuple_type tuple_expression",
        "index": "index_expression",
        "selection": "field_expression",
        "applied": "generic_type generic_type_with_turbofish",
        "returning": "return_expression",
        "block": "block while_expression",
        "data": "struct_item union_item enum_item",
        "function": "function_item function_signature_item",
        "constant": "const_item static_item",
        "on_let_declaration": "let_condition",
    }

    def data(self, node: Node) -> None:
        self._data(self.declare("enum" if node.type == "enum_item" else "struct", node), node)

    def _data(self, defined: list[object], node: Node) -> Expression:
        with self.with_members(defined) as definition:
            self._generics(node, definition)
            body = node.child_by_field_name("body")
            for position, each in enumerate(body.children_by_field_name("type") if body else ()):
                self.own(str(position), self.read(each))
            for each in parts(body):
                name = each.child_by_field_name("name")
                if each.type == "enum_variant":
                    self.own(self.text(name), self._data(self.define("variant", name, each), each))
                elif each.type == "field_declaration":
                    self.own(self.text(name), self.field(each, "type"))
        return defined

    def _generics(self, node: Node, definition: Definition) -> None:
        first = len(self.facts.definitions)
        self.type_parameters(node, definition)
        generics = {each.name: each for each in self.facts.definitions[first:]}
        for bound in (it for each in parts(node) if each.type == "where_clause" for it in parts(each)):
            if generic := generics.get(self.text(bound.child_by_field_name("left"))):
                generic.bases.append(self.field(bound, "bounds"))

    def on_trait_item(self, node: Node) -> None:
        with self.with_members(defined := self.declare("trait", node)) as definition:
            self._generics(node, definition)
            definition.bases = self.each(node.child_by_field_name("bounds"))
            self._items(node, self.generic(f.SELF, node, [[f.INSTANCE, defined]]))

    def on_impl_item(self, node: Node) -> None:
        with self.with_members(self.hidden("extension", "", node)) as definition:
            self._generics(node, definition)
            owner, trait = self.field(node, "type"), self.field(node, "trait")
            definition.name, definition.value = f.last_name(owner), owner
            definition.bases = [trait] if trait else []
            self._items(node, owner[1] if owner and owner[0] == f.INSTANCE else None)

    def _items(self, node: Node, owner: Expression) -> None:
        block = self.facts.definitions[self.inside]
        self.bind(f.SELF, owner, self.scope)
        self.bind("self", block.value or [f.INSTANCE, owner], self.scope)
        for each in parts(node.child_by_field_name("body")):
            name = each.child_by_field_name("name")
            if each.type.startswith("function"):
                self.own(self.text(name), self._signature(self.define("method", name, each), each))
            elif each.type == "const_item" and name:
                self.own(self.text(name), self._constant(name, each))
            elif each.type == "type_item":
                self.own(self.text(name), target := self.field(each, "type"))
                block.bases += [target] if self.text(name) == "Target" else []  # of `Deref`

    def function(self, node: Node) -> None:
        self._signature(self.declare("function", node), node)

    def on_closure_expression(self, node: Node) -> Expression:
        return self._signature(self.define("function", None, node), node)

    def _signature(self, defined: list[object], node: Node) -> Expression:
        with self.within(defined) as definition:
            self._generics(node, definition)
            for each in parts(node.child_by_field_name("parameters")):
                pattern, declared = each.child_by_field_name("pattern") or each, None
                if each.type not in ("self_parameter", "attribute_item") and pattern.type != "self":
                    declared = self.field(each, "type") if each.type == "parameter" else None
                    self.assign(pattern, self.parameter(definition, declared))
            definition.value = self.field(node, "return_type")
            self.returns.append(self.field(node, "body"))
        return defined

    def on_function_type(self, node: Node) -> Expression:
        defined = self.hidden("function", "", node, self.field(node, "return_type"))
        self.facts.definitions[defined[1]].parameters = self.each(node.child_by_field_name("parameters"))
        return defined

    def constant(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            self.bind(self.text(name), self._constant(name, node), self.scope)

    def _constant(self, name: Node, node: Node) -> Expression:
        return self.holder("constant", name, node, self.field(node, "type"), node.child_by_field_name("value"))

    def on_type_item(self, node: Node) -> None:
        with self.within(self.declare("type", node)) as definition:
            self._generics(node, definition)
            definition.value = self.field(node, "type")

    def on_macro_definition(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        self.define("macro", name, node, name and name.next_sibling)

    def on_let_declaration(self, node: Node) -> None:
        value = self.field(node, "value")
        self.field(node, "alternative")
        self.assign(node.child_by_field_name("pattern"), self.field(node, "type") or value)

    def on_if_expression(self, node: Node) -> Expression:
        """Its `else if` branches are taken in a loop, since there may be very many."""
        found, branch = [], node
        while branch.type == node.type:
            with self.scoped():
                self.field(branch, "condition")
                found.append(self.field(branch, "consequence"))
            if not (rest := parts(branch.child_by_field_name("alternative"))):
                return either(found)
            branch = rest[0]
        return either([*found, self.read(branch)])

    def on_for_expression(self, node: Node) -> None:
        self._branch(node, [f.EACH, self.field(node, "value")], "body")

    def on_match_expression(self, node: Node) -> Expression:
        value = self.field(node, "value")
        return either([self._branch(arm, value, "value") for arm in parts(node.child_by_field_name("body"))])

    def _branch(self, node: Node, value: Expression, body: str) -> Expression:
        with self.scoped():
            self.assign(node.child_by_field_name("pattern"), value)
            return self.field(node, body)

    def on_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        callee, arguments = self.read(function), self.each(node.child_by_field_name("arguments"))
        result, name = self.call(last_identifier(function), callee, arguments), f.last_name(callee)
        if name in ("Some", "Ok"):
            return [f.OUTSIDE, "list", *arguments[:1]]
        if callee and callee[0] == f.MEMBER and name in ("new", "clone", "default"):
            if arguments and f.last_name(callee[1]) in POINTERS:
                return arguments[0]
            if name != "new":  # mostly derived, and so not written anywhere
                return callee[1] if name == "clone" else [f.INSTANCE, callee[1]]
        return result

    def on_struct_expression(self, node: Node) -> Expression:
        made = self.path(written := node.child_by_field_name("name"))
        self.field(node, "body")
        return self.call(last_identifier(written), made, [])
