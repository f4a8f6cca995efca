"""TypeScript's types, and the functions, classes and objects that both languages have."""

from typing import Any

from tree_sitter import Node

from memfs.projects.code import facts as f
from memfs.projects.code.facts import Definition, Expression
from memfs.projects.code.readers.javascript_modules import JavaScriptModules
from memfs.projects.code.readers.walker import either, parts

FUNCTIONS = ("arrow_function", "function_expression", "generator_function", "function_type")
METHODS = ("method_definition", "method_signature", "abstract_method_signature")
FIELDS = ("public_field_definition", "field_definition", "property_signature", "pair")
NAMES = ("property_identifier", "private_property_identifier")
THIS = "this"


class Declarations(JavaScriptModules):
    def on_predefined_type(self, node: Node) -> Expression:
        return f.LITERAL if self.text(node) in ("string", "number", "boolean", "symbol") else None

    def on_conditional_type(self, node: Node) -> Expression:
        return either([self.field(node, "consequence"), self.field(node, "alternative")])

    def on_lookup_type(self, node: Node) -> Expression:
        key = self.text(node.named_children[-1]).strip("'\"")
        return [f.PART, self.first(node), None] if key == "number" else self._keyed(self.first(node), key)

    def _keyed(self, of: Expression, key: str) -> Expression:
        return [f.MEMBER, of, key] if of and key.replace("$", "_").isidentifier() else None

    def on_union_type(self, node: Node) -> Expression:
        """Without recursion: a union of hundreds of members is as deep a tree."""
        members: list[Node] = []
        while (inner := parts(node)) and inner[0].type == node.type:
            members, node = members + inner[1:], inner[0]
        return either([self.read(each) for each in inner + members[::-1]])

    def on_type_alias_declaration(self, node: Node) -> None:
        with self.within(self.declare("type", node, node.child_by_field_name("value"))) as definition:
            self.type_parameters(node, definition)
            definition.value = self.field(node, "value") or [f.EITHER]

    def on_enum_declaration(self, node: Node) -> None:
        self.declare("enum", node)

    def namespace(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        is_named = name and name.type != "string"
        with self.within(self.declare("module", node) if is_named else self.define("module", None, node)):
            self.each(node.child_by_field_name("body"))

    def declared_function(self, node: Node) -> Expression:
        return self._signature(self.declare("function", node), node, None)

    def function(self, node: Node, kind: str = "function", name: Node | None = None, this: Expression = None) -> Any:
        """`name` is what a declaration, a key or an assignment calls it."""
        own = node.child_by_field_name("name")
        defined = self.define(kind, name or own, node)
        if name and name != own:
            head = self.facts.definitions[-1].signature
            self.facts.definitions[-1].signature = f"{self.text(name)} = {head}"
        return self._signature(defined, node, this)

    def _signature(self, defined: list[Any], node: Node, this: Expression) -> Expression:
        with self.within(defined) as definition:
            if node.type == "function_expression" and (own := node.child_by_field_name("name")):
                self.bind(self.text(own), defined)
            if node.type != "arrow_function":
                self.bind(THIS, this)
            self.type_parameters(node, definition)
            single = node.child_by_field_name("parameter")
            for each in [single] if single else parts(node.child_by_field_name("parameters")):
                self._parameter(each, definition)
            definition.value = self.field(node, "return_type")
            if (body := node.child_by_field_name("body")) and body.type == "statement_block":
                self.search(body)
            else:
                self.returns.append(self.read(body))
        return defined

    def _parameter(self, node: Node, definition: Definition) -> None:
        pattern, declared = node.child_by_field_name("pattern") or node, self.field(node, "type")
        if pattern.type == THIS:
            self.bind(THIS, declared)
            return
        default = self.field(node, "value")
        self.assign(pattern, value := self.parameter(definition, declared) or default)
        if definition.name == "constructor" and node.child_count and node.children[0] != pattern:
            self.bind(self.text(pattern), value, self.facts.definitions[definition.parent].scope)

    def assign(self, pattern: Node | None, value: Expression) -> None:
        for position, each in enumerate(parts(pattern) if pattern and pattern.type.endswith("_pattern") else ()):
            match pattern and pattern.type:
                case "object_pattern":
                    key = each.child_by_field_name("key") or each.child_by_field_name("left") or each
                    taken = value if each.type == "rest_pattern" else self._keyed(value, self.text(key))
                    self.assign(each.child_by_field_name("value") or each, taken)
                case "array_pattern":
                    self.assign(each, value and [f.PART, value, position])
                case _ if position == 0:
                    self.assign(each, value)
                case _:
                    self.read(each)
        if pattern and pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            self.bind(self.text(pattern), value)

    def declared_class(self, node: Node) -> Expression:
        return self._class(self.declare("interface" if node.type.startswith("interface") else "class", node), node)

    def on_class(self, node: Node, name: Node | None = None) -> Expression:
        return self._class(self.define("class", name or node.child_by_field_name("name"), node), node)

    def _class(self, defined: list[Any], node: Node) -> Expression:
        with self.with_members(defined) as definition:
            self.type_parameters(node, definition)
            self.bind(THIS, [f.INSTANCE, defined])
            self.bind("super", [f.SUPER, defined])
            for each in parts(node):
                if each.type in ("class_heritage", "extends_type_clause"):
                    definition.bases += self._bases(each)
                elif each.type == "decorator":
                    self.read(each)
            self._members(node.child_by_field_name("body"), [f.INSTANCE, defined])
        return defined

    def _bases(self, node: Node) -> list[Expression]:
        found: list[Expression] = []
        for each in parts(node):
            if each.type == "implements_clause":
                found += self.each(each)
            elif each.type == "extends_clause":
                arguments = self.each(each.child_by_field_name("type_arguments"))
                found.append([f.INSTANCE, self.field(each, "value"), *arguments])
            else:
                found.append(self.read(each) if node.type == "extends_type_clause" else [f.INSTANCE, self.read(each)])
        return found

    def object(self, node: Node) -> Expression:
        if not node.named_child_count:
            return None
        with self.with_members(defined := self.define("object", None, node)):
            self._members(node, defined)
        return defined

    def _members(self, body: Node | None, this: Expression) -> None:
        for each in parts(body):
            name = each.child_by_field_name("name") or each.child_by_field_name("key")
            name = name or each.child_by_field_name("property")
            name = name if name and name.type in NAMES else None
            if each.type in METHODS:
                self._method(each, name, this)
            elif each.type in FIELDS:
                self._field(each, name, this)
            elif each.type == "shorthand_property_identifier":
                self.own(self.text(each), self.name(each))
            elif each.type == "call_signature":
                self.own(f.CALLED, self.function(each))
            elif each.type == "index_signature":
                self.facts.definitions[self.inside].bases.append([f.OUTSIDE, "list", self.field(each, "type")])
            elif each.type == "spread_element":
                self.star(self.first(each), self.facts.definitions[self.inside].scope)
            else:
                self.read(each)

    def _method(self, node: Node, name: Node | None, this: Expression) -> None:
        marks = {each.type for each in node.children} & {"get", "set"}
        defined = self._signature(self.define("property" if marks else "method", name, node), node, this)
        if name and "set" not in marks:
            self._add(name, defined)

    def _field(self, node: Node, name: Node | None, this: Expression) -> None:
        written, value = node.child_by_field_name("type"), node.child_by_field_name("value")
        source = value or (written.named_child(0) if written else None)
        if name and source and source.type in FUNCTIONS:
            found = self.function(source, "method", name, this)
            self.expect(found, self.read(written) if value else None)
        else:
            declared = self.read(written)
            self.expect(found := self.read(value), declared)
            found = declared or found
        if name and found:
            self._add(name, found)

    def _add(self, name: Node, value: Expression) -> None:
        self.own(self.text(name), value)
        if self.facts.definitions[self.inside].kind == "object" and value and value[0] == f.DEFINED:
            inner = self.facts.definitions[value[1]]
            inner.context = inner.context or [f.MEMBER, [f.CONTEXT, self.inside], self.text(name)]
