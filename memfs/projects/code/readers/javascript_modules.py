"""JavaScript's imports and exports, in ES modules and in CommonJS."""

from tree_sitter import Language, Node

from memfs.projects.code import facts as f
from memfs.projects.code.facts import Expression
from memfs.projects.code.readers.reader import Reader
from memfs.projects.code.readers.walker import parts

EXPORTS, FILE = 0, 1  # scopes


class JavaScriptModules(Reader):
    FIRST_LOCAL_SCOPE = 2

    def __init__(self, source: bytes, grammar: Language) -> None:
        super().__init__(source, grammar)
        self.scope = self.new_scope(f.TOP)

    def module(self, node: Node | None) -> Expression:
        written = self.text(node)[1:-1] if node and node.type == "string" else ""
        return [f.IMPORT, written] if written and "://" not in written else f.LITERAL  # an address may hold a password

    def required(self, name: str, value: Expression) -> None:
        """A whole module that is given a name may be called by it."""
        if value and value[0] == f.IMPORT:
            self.facts.aliases.append((f.DEFAULT, name, value))

    def on_import_statement(self, node: Node) -> None:
        module, waiting = self.module(node.child_by_field_name("source")), parts(node)
        while waiting:
            match (each := waiting.pop()).type:
                case "identifier":
                    self.bind(self.text(each), [f.MEMBER, module, f.DEFAULT])
                case "namespace_import":
                    self.bind(self.text(each.children[-1]), module)
                case "import_require_clause":
                    name, whole = self.text(each.children[0]), self.module(each.child_by_field_name("source"))
                    self.bind(name, whole)
                    self.required(name, whole)
                case "import_specifier":
                    name, alias = self._specified(each)
                    self.bind(alias, [f.MEMBER, module, name])
                case "import_clause" | "named_imports":
                    waiting += parts(each)

    def _specified(self, node: Node) -> tuple[str, str]:
        name = self.text(node.child_by_field_name("name"))
        return name, self.text(node.child_by_field_name("alias")) or name

    def on_export_statement(self, node: Node) -> None:
        kinds, source = {each.type: each for each in node.children}, node.child_by_field_name("source")
        module, scope = source and self.module(source), EXPORTS if self.scope == FILE else self.scope
        if "=" in kinds:
            self.export_whole(self.last(node))
        elif "default" in kinds:
            self._export_default(self.last(node), scope)
        elif "namespace_export" in kinds:
            self.bind(self.text(kinds["namespace_export"].children[-1]), module, scope)
        elif "*" in kinds:
            self.star(module, scope)
        elif "export_clause" in kinds:
            for name, alias in map(self._specified, parts(kinds["export_clause"])):
                self.bind(alias, [f.MEMBER, module, name] if module else self.named(name), scope)
        else:
            self._export_declaration(node)

    def _export_declaration(self, node: Node) -> None:
        """The declaration binds into an empty table, which shows its names."""
        scope = self.facts.scopes[self.scope]
        names, scope.names = scope.names, {}
        self.search(node)
        for name, bindings in scope.names.items():
            names.setdefault(name, []).extend(bindings)
            if self.scope == FILE:
                self.facts.scopes[EXPORTS].names[name] = [(f.HOISTED, self.named(name))]
        scope.names = names

    def _export_default(self, value: Expression, scope: int) -> None:
        definition = self.facts.definitions[value[1]] if value and value[0] == f.DEFINED else None
        if definition and not definition.name and definition.kind != "object":
            definition.name, definition.signature = f.DEFAULT, f"export default {definition.kind}"
        self.bind(f.DEFAULT, value, scope)

    def export_whole(self, value: Expression) -> None:
        self._export_default(value, EXPORTS)
        self.star(value, EXPORTS)
