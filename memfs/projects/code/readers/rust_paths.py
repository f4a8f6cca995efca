"""Rust's modules, `use` declarations, patterns, and the calls among a macro's tokens."""

from tree_sitter import Language, Node

from memfs.projects.code import facts as f
from memfs.projects.code.facts import Expression
from memfs.projects.code.readers.reader import Reader
from memfs.projects.code.readers.walker import parts

OWN_MODULE = "self::"
WORDS = ("identifier", "self", "crate", "super")


class RustPaths(Reader):
    def __init__(self, source: bytes, grammar: Language) -> None:
        super().__init__(source, grammar)
        self.folder = "."
        self.bind("super", [f.IMPORT, "super"])
        self.bind(OWN_MODULE, [f.IMPORT, "self"])

    def on_crate(self, node: Node) -> Expression:
        return [f.IMPORT, "crate"]

    def path(self, node: Node | None) -> Expression:
        """What stands before `::`."""
        found = self.named(OWN_MODULE) if node and node.type == "self" else self.read(node)
        return found[1] if found and found[0] == f.INSTANCE else found

    def on_scoped_identifier(self, node: Node) -> Expression:
        before, name = node.child_by_field_name("path"), self.text(node.child_by_field_name("name"))
        return [f.MEMBER, self.path(before), name] if before else [f.IMPORT, name]

    def on_scoped_type_identifier(self, node: Node) -> Expression:
        return [f.INSTANCE, self.on_scoped_identifier(node)]

    def on_mod_item(self, node: Node) -> None:
        outer, name = self.folder, self.text(node.child_by_field_name("name"))
        if not (body := node.child_by_field_name("body")):
            self.bind(name, [f.IMPORT, f"{outer}/{name}"], self.scope)
            return
        around, self.folder = self.named(OWN_MODULE), f"{outer}/{name}"
        with self.within(defined := self.declare("module", node), f.TOP):
            self.bind("super", around, self.scope)
            self.bind(OWN_MODULE, defined, self.scope)
            self.search(body)
        self.folder = outer

    def on_use_declaration(self, node: Node) -> None:
        self._use(node.child_by_field_name("argument"), None)

    def _use(self, node: Node | None, before: Expression) -> None:
        match node and node.type:
            case "use_list":
                for each in parts(node):
                    self._use(each, before)
            case "scoped_use_list" if node:
                self._use(node.child_by_field_name("list"), self._under(before, node.child_by_field_name("path")))
            case "use_wildcard" if node:
                self.star(self._under(before, next(iter(parts(node)), None)))
            case "use_as_clause" if node:
                found = self._under(before, node.child_by_field_name("path"))
                self.bind(self.text(node.child_by_field_name("alias")), found, self.scope)
            case _ if found := self._under(before, node):
                self.bind(f.last_name(found), found, self.scope)

    def _under(self, before: Expression, node: Node | None) -> Expression:
        if before is None or node is None:
            return before or self.path(node)
        for step in self.text(node).split("::")[:20]:
            before = before if step == "self" else [f.MEMBER, before, step.strip()]
        return before

    def assign(self, pattern: Node | None, value: Expression) -> None:
        if pattern is None or pattern.type == "scoped_identifier":
            return
        if pattern.type in ("identifier", "shorthand_field_identifier") and not self.text(pattern)[:1].isupper():
            self.bind(self.text(pattern), value)
        made = pattern.child_by_field_name("type")
        for position, each in enumerate(
            it for it in pattern.children if it != made and (it.is_named or it.type == "_")
        ):
            if made and self.text(made) in ("Some", "Ok"):
                self.assign(each, value and [f.INNER, value])
            elif made:
                name = self.text(each.child_by_field_name("name")) or str(position)
                self.assign(each.child_by_field_name("pattern") or each, [f.MEMBER, self.path(made), name])
            elif each == pattern.child_by_field_name("condition"):
                self.read(each)
            else:
                self.assign(each, value and [f.PART, value, position] if pattern.type == "tuple_pattern" else value)

    def on_macro_invocation(self, node: Node) -> Expression:
        name = node.child_by_field_name("macro")
        self.call(name and (name.child_by_field_name("name") or name), self._macro(name), [])
        self.read(node.children[-1])
        return None

    def _macro(self, name: Node | None) -> Expression:
        return [f.MACRO, self.text(name).rpartition("::")[2]]

    def on_token_tree(self, node: Node) -> None:
        """A macro's arguments are not parsed, but a chain of names and brackets is plain enough."""
        chain: Expression = None
        before, length = node, 0
        for token in node.children:
            if token.type in WORDS:
                is_step = before.type in (".", "::") and length < 20
                chain, length = ([f.MEMBER, chain, self.text(token)], length + 1) if is_step else (self.read(token), 0)
            elif token.type == "token_tree":
                self.read(token)
                is_call = before.type == "identifier" and self.source[token.start_byte] == ord("(")
                chain = self.call(before, chain, []) if is_call else None
            elif token.type not in (".", "::"):
                chain = None
            before = token
