"""Variables, assignments and calls in JavaScript and TypeScript."""

from typing import ClassVar

from tree_sitter import Node

from memfs.projects.code import facts as f
from memfs.projects.code.facts import Expression
from memfs.projects.code.readers.javascript_declarations import FUNCTIONS, THIS, Declarations
from memfs.projects.code.readers.javascript_modules import EXPORTS, FILE
from memfs.projects.code.readers.walker import either, last_identifier, parts

EXPORTED = ("exports", "module.exports")


class JavaScript(Declarations):
    SHARED: ClassVar = {
        "name": "identifier this super",
        "type_name": "type_identifier",
        "own_type": "this_type",
        "literal": "string number regex true false",
        "built_in": "template_string",
        "first": "non_null_expression satisfies_expression type_annotation parenthesized_type readonly_type "
        "constraint type_query instantiation_expression optional_type",
        "last": "parenthesized_expression sequence_expression",
        "inner": "await_expression",
        "sequence": "array",
        "row": "tuple_type",
        "list_of": "array_type",
        "index": "subscript_expression",
        "selection": "member_expression nested_identifier",
        "qualified_type": "nested_type_identifier",
        "applied": "generic_type",
        "conditional": "ternary_expression",
        "returning": "return_statement",
        "block": "statement_block for_statement",
        "on_union_type": "intersection_type",
        "namespace": "internal_module module",
        "object": "object object_type",
        "function": " ".join(FUNCTIONS),
        "declared_function": "function_declaration generator_function_declaration function_signature",
        "declared_class": "class_declaration abstract_class_declaration interface_declaration",
        "element": "jsx_opening_element jsx_self_closing_element",
    }

    def on_as_expression(self, node: Node) -> Expression:
        found = self.each(node)
        self.expect(found[0] if len(found) > 1 else None, found[-1])
        return found[-1]

    def on_type_assertion(self, node: Node) -> Expression:
        self.read(node.named_children[-1])
        return self.first(node.named_children[0])

    def on_binary_expression(self, node: Node) -> Expression:
        """Without recursion, since long sums are deep."""
        operator, operands = self.text(node.child_by_field_name("operator")), []
        rest: Node | None = node
        while rest and rest.type == node.type:
            operands.append(rest.child_by_field_name("right"))
            rest = rest.child_by_field_name("left")
        found = [self.read(each) for each in (rest, *reversed(operands))]
        return either(found) if operator in ("||", "??") else found[-1] if operator == "&&" else f.LITERAL

    def on_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        given = node.child_by_field_name("arguments")
        if function and function.end_byte - function.start_byte < 8 and self.text(function) in ("require", "import"):
            return self.module(next(iter(parts(given)), None))
        callee = self.read(function)
        arguments = self.each(given) if given and given.type == "arguments" else [self.read(given)]
        if function and function.type == "super":
            callee = [f.MEMBER, callee, "constructor"]
        name = last_identifier(function)
        if function and callee and callee[0] == f.MEMBER and callee[2] in ("call", "apply"):
            self.call(last_identifier(function.named_child(0)), callee[1], [])
        result = self.call(name, callee, arguments)
        if callee and callee[0] == f.MEMBER and callee[2] in ("bind", "freeze", "assign"):
            return either(
                arguments if f.last_name(callee[1]) == "Object" else [callee[1], result][callee[2] != "bind" :]
            )
        return result

    def on_new_expression(self, node: Node) -> Expression:
        result = self.on_call_expression(node)
        if not result or result[0] != f.RESULT:
            return None
        return [f.INSTANCE, self.facts.sites[result[1]][3], *self.each(node.child_by_field_name("type_arguments"))]

    def element(self, node: Node) -> None:
        """A component is called where it is written. A name in lower case is one of HTML's."""
        name = last_identifier(written := node.child_by_field_name("name"))
        if self.text(name)[:1].isupper():
            self.call(name, self.read(written), [])
        self.search(node)

    def on_variable_declarator(self, node: Node) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        declared = self.field(node, "type")
        if name and name.type == "identifier" and value and value.type in (*FUNCTIONS, "class"):
            self.expect(found := self._given_name(value, name, "function"), declared)
            self.bind(self.text(name), found, self.scope)
        elif name and name.type == "identifier" and self._is_at_top() and not self.text(value).startswith("require("):
            kind = "constant" if node.parent and node.parent.children[0].type == "const" else "variable"
            self.bind(self.text(name), self.holder(kind, name, node, declared, value), self.scope)
        else:
            self.expect(found := self.read(value), declared)
            self.assign(name, declared or found)
            self.required(self.text(name) if name and name.type == "identifier" else "", found)

    def _is_at_top(self) -> bool:
        around = self.facts.definitions[self.inside] if self.inside != f.TOP else None
        return self.scope == FILE or bool(around and around.kind == "module" and around.scope == self.scope)

    def _given_name(self, value: Node | None, name: Node | None, kind: str, this: Expression = None) -> Expression:
        if value and value.type == "class":
            return self.on_class(value, name)
        return self.function(value, kind, name, this) if value and value.type in FUNCTIONS else self.read(value)

    def on_assignment_expression(self, node: Node) -> Expression:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and left.type == "member_expression":
            return self._assign_member(left, right)
        found = self.read(right)
        if left and left.type == "identifier":
            self._reassign(self.text(left), found)
        else:
            self.read(left)
        return found

    def _reassign(self, name: str, value: Expression) -> None:
        """A variable that was declared with nothing in it holds what it is first given."""
        number = self.scope
        while number != f.TOP and name not in self.facts.scopes[number].names:
            number = self.facts.scopes[number].parent
        bindings = self.facts.scopes[number].names[name] if number != f.TOP else []
        if bindings and bindings[-1][1] is None:
            bindings[-1] = (bindings[-1][0], value)
        elif bindings and (held := bindings[-1][1]) and held[0] == f.DEFINED:
            variable = self.facts.definitions[held[1]]
            variable.value = variable.value or (value if variable.kind == "variable" else None)

    def _assign_member(self, left: Node, right: Node | None) -> Expression:
        of, name = left.child_by_field_name("object"), left.child_by_field_name("property")
        owner = self.text(of) if left.end_byte - left.start_byte < 200 else ""
        if (owner, self.text(name)) == ("module", "exports"):
            self.export_whole(found := self.read(right))
        elif owner in EXPORTED:
            self.bind(self.text(name), found := self._given_name(right, name, "function"), EXPORTS)
        elif (
            (base := owner.removesuffix(".prototype")).isidentifier()
            and base != THIS
            and self._adds(base, owner, right)
        ):
            with self.with_members(self.hidden("extension", base, left, this := self.named(base))):
                self.own(self.text(name), found := self._given_name(right, name, "method", [f.INSTANCE, this]))
        else:
            self.read(of)
            found = self.read(right)
            if owner == THIS:
                self._assign_field(self.text(name), found)
        return found

    def _adds(self, base: str, owner: str, value: Node | None) -> bool:
        return base != owner or bool(self.scope == FILE and value and value.type in FUNCTIONS)

    def _assign_field(self, name: str, value: Expression) -> None:
        owners = (each for each in f.enclosing(self.facts.definitions, self.inside) if each.kind in ("class", "object"))
        if value and (owner := next(owners, None)):
            self.bind(f.FIELD + name, value, owner.scope)

    def on_for_in_statement(self, node: Node) -> None:
        over = self.field(node, "right")
        with self.scoped():
            takes_values = self.text(node.child_by_field_name("operator")) == "of"
            self.assign(node.child_by_field_name("left"), over and [f.EACH, over] if takes_values else f.LITERAL)
            self.field(node, "body")

    def on_catch_clause(self, node: Node) -> None:
        with self.scoped():
            self.assign(node.child_by_field_name("parameter"), None)
            self.field(node, "body")
