"""Java's declarations and calls."""

from typing import Any, ClassVar

from tree_sitter import Language, Node

from memfs.projects.code import facts as f
from memfs.projects.code.facts import Definition, Expression
from memfs.projects.code.readers.reader import Reader
from memfs.projects.code.readers.walker import last_identifier, parts
from memfs.projects.code.uses import OWN_PACKAGE

KINDS = {"interface_declaration": "interface", "annotation_type_declaration": "interface", "enum_declaration": "enum"}
BASES = ("superclass", "super_interfaces", "extends_interfaces")


class Java(Reader):
    """Scope 0 has the file's types, and scope 1 its imports."""

    FIRST_LOCAL_SCOPE = 2
    SHARED: ClassVar = {
        "name": "identifier this super",
        "type_name": "type_identifier",
        "primitive": "integral_type floating_point_type boolean_type",
        "literal": "marker_annotation annotation",
        "first": "parenthesized_expression",
        "last": "wildcard annotated_type",
        "any_of": "type_bound catch_type",
        "list_of": "array_type",
        "index": "array_access",
        "selection": "field_access",
        "applied": "generic_type",
        "conditional": "ternary_expression",
        "block": "block for_statement catch_clause try_with_resources_statement switch_block",
        "declared_type": "class_declaration record_declaration " + " ".join(KINDS),
        "method": "method_declaration constructor_declaration compact_constructor_declaration",
        "fields": "field_declaration constant_declaration",
        "variable": "resource catch_formal_parameter",
    }

    def __init__(self, source: bytes, grammar: Language) -> None:
        super().__init__(source, grammar)
        self.star([f.IMPORT, OWN_PACKAGE])
        self.scope = self.class_scope = self.new_scope(0)

    def primitive(self, node: Node) -> Expression:
        return [f.OUTSIDE, self.text(node)]

    def on_string_literal(self, node: Node) -> Expression:
        return [f.OUTSIDE, "String"]

    def on_decimal_integer_literal(self, node: Node) -> Expression:
        return [f.OUTSIDE, "long" if self.text(node)[-1:] in "lL" else "int"]

    def on_package_declaration(self, node: Node) -> None:
        self.star(self._dotted(parts(node)[-1]), 0)

    def on_import_declaration(self, node: Node) -> None:
        found = self._dotted(parts(node)[0])
        self.star(found, 0) if parts(node)[-1].type == "asterisk" else self.bind(f.last_name(found), found)

    def _dotted(self, node: Node) -> Expression:
        """A package's names are in lower case, and a type's are not."""
        steps = "".join(self.text(node).partition("<")[0].split()).split(".")[:20]
        count = next((at for at, step in enumerate(steps) if step[:1].isupper()), len(steps))
        found = [f.IMPORT, ".".join(steps[:count])] if count else self.named(steps[0])
        for step in steps[count or 1 :]:
            found = [f.MEMBER, found, step]
        return found

    def on_scoped_type_identifier(self, node: Node) -> Expression:
        return [f.INSTANCE, self._dotted(node)]

    def declared_type(self, node: Node) -> None:
        defined = self.define(KINDS.get(node.type, "class"), name := node.child_by_field_name("name"), node)
        if self.scope == 1 or self.scope != self.class_scope:
            self.bind(self.text(name), defined, 0 if self.scope == 1 else self.scope)
        else:
            self.own(self.text(name), defined)
        with self.with_members(defined) as definition:
            self.type_parameters(node, definition)
            for each in (it for clause in parts(node) if clause.type in BASES for it in parts(clause)):
                definition.bases += self.each(each) if each.type == "type_list" else [self.read(each)]
            for each in parts(node.child_by_field_name("parameters")):  # a record's
                self._component(each)
            self._body(defined, node.child_by_field_name("body"))

    def _component(self, node: Node) -> None:
        name, declared = self.text(node.child_by_field_name("name")), self.field(node, "type")
        self.own(name, [f.EITHER, declared, self.hidden("function", "", node, declared)])

    def _body(self, defined: list[Any], body: Node | None) -> None:
        with self.scoped():
            outer, self.class_scope = self.class_scope, self.scope
            self.star(defined)
            self.bind("this", [f.INSTANCE, defined], self.scope)
            self.bind("super", [f.SUPER, defined], self.scope)
            self.read(body)
            self.class_scope = outer

    def method(self, node: Node) -> None:
        name, is_method = node.child_by_field_name("name"), node.type == "method_declaration"
        defined = self.define("method" if is_method else "constructor", name, node)
        self.own(self.text(name) if is_method else "constructor", defined)
        if is_method and not node.child_by_field_name("body"):  # a lambda may stand for it
            self.own(f.CALLED, defined)
        with self.within(defined) as definition:
            self.type_parameters(node, definition)
            definition.value = self.field(node, "type")
            self._run(node, definition)

    def on_lambda_expression(self, node: Node) -> Expression:
        with self.within(defined := self.define("function", None, node)) as definition:
            self._run(node, definition)
        return defined

    def _run(self, node: Node, definition: Definition) -> None:
        given = node.child_by_field_name("parameters")
        for each in [given] if given and given.type == "identifier" else parts(given):
            name, declared = each.child_by_field_name("name") or each, self.field(each, "type")
            if each.type == "spread_parameter" and len(inner := parts(each)) > 1:
                name, declared = inner[-1], [f.OUTSIDE, "list", self.read(inner[-2])]
            self.bind(self.text(name), self.parameter(definition, declared))
        self.field(node, "body")

    def fields(self, node: Node) -> None:
        marks = {each.type for each in node.children[0].children}
        declared, is_constant = (
            self.field(node, "type"),
            node.type != "field_declaration" or {"static", "final"} <= marks,
        )
        for position, each in enumerate(node.children_by_field_name("declarator")):
            name, value = each.child_by_field_name("name"), each.child_by_field_name("value")
            if is_constant and name:
                self.own(self.text(name), self.holder("constant", name, each if position else node, declared, value))
            else:
                self.expect(self.read(value), declared)
                self.own(self.text(name), declared)

    def on_enum_constant(self, node: Node) -> None:
        name, own = node.child_by_field_name("name"), self.named("this")
        if name:
            self.own(self.text(name), self.holder("constant", name, name, own, None))
        self.field(node, "arguments")
        self._anonymous(node.child_by_field_name("body"), own)

    def on_local_variable_declaration(self, node: Node) -> None:
        for each in node.children_by_field_name("declarator"):
            self._local(each, node.child_by_field_name("type"), self.field(each, "value"))

    def variable(self, node: Node) -> None:
        written = node.child_by_field_name("type") or next((it for it in parts(node) if it.type == "catch_type"), None)
        self._local(node, written, self.field(node, "value"))

    def on_instanceof_expression(self, node: Node) -> None:
        self._local(node, node.child_by_field_name("right"), self.field(node, "left"))

    def on_enhanced_for_statement(self, node: Node) -> None:
        with self.scoped():
            self._local(node, node.child_by_field_name("type"), [f.EACH, self.field(node, "value")])
            self.field(node, "body")

    def _local(self, node: Node, written: Node | None, value: Expression) -> None:
        declared = None if self.text(written) == "var" else self.read(written)
        self.expect(value, declared)
        if name := node.child_by_field_name("name"):
            self.bind(self.text(name), declared or value)

    def on_cast_expression(self, node: Node) -> Expression:
        self.field(node, "value")
        return self.field(node, "type")

    def on_method_invocation(self, node: Node) -> Expression:
        name, of = node.child_by_field_name("name"), node.child_by_field_name("object")
        text = self.text(name)
        callee = [f.MEMBER, self.read(of), text] if of else [f.NAME, text, self.class_scope, self.moment]
        return self.call(name, callee, self.each(node.child_by_field_name("arguments")))

    def on_method_reference(self, node: Node) -> None:
        if (name := node.children[-1]).type == "identifier":
            self.call(name, self.selection(node), [])

    def on_object_creation_expression(self, node: Node) -> Expression:
        made = self.read(written := node.child_by_field_name("type"))
        arguments = self.each(node.child_by_field_name("arguments"))
        self.call(last_identifier(written), made[1] if made and made[0] == f.INSTANCE else None, arguments)
        self._anonymous(node.children[-1] if node.children[-1].type == "class_body" else None, made)
        return made

    def _anonymous(self, body: Node | None, base: Expression) -> None:
        if body:
            with self.with_members(defined := self.define("class", None, body)) as definition:
                definition.bases = [base]
                self._body(defined, body)
