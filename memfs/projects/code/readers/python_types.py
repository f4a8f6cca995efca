"""Python's annotations and imports."""

import re

from tree_sitter import Node

from memfs.projects.code import facts as f
from memfs.projects.code.facts import Expression
from memfs.projects.code.readers.reader import Reader
from memfs.projects.code.readers.walker import DEEPEST, either, parts

QUOTED = re.compile(r"""['"](?:Optional\[)?([A-Za-z_][\w.]{0,200})(?:\[(.*)\]|\]| \| None)?['"]""")
SAY_NOTHING = ("Any", "object", "None", "TypeAlias", "Final")


class PythonTypes(Reader):
    def annotation(self, node: Node | None, depth: int = 0) -> Expression:
        if node is None or depth > DEEPEST // 4:
            return None
        inner = parts(node)
        match node.type:
            case "type" | "union_type" | "binary_operator" | "parenthesized_expression":
                return either([self.annotation(each, depth + 1) for each in inner])
            case "identifier" | "attribute":
                return self._plain(self.read(node), node)
            case "string":
                return self._quoted(self.text(node), node)
            case "generic_type" | "subscript" if len(inner) > 1:
                arguments = parts(inner[1]) if node.type == "generic_type" else inner[1:]
                return self._subscripted(self.read(inner[0]), arguments, depth + 1)
        return None

    def _plain(self, found: Expression, node: Node) -> Expression:
        if (name := f.last_name(found)) == f.SELF:
            return self.own_type(node)
        return None if name in SAY_NOTHING else [f.INSTANCE, found]

    def _quoted(self, text: str, node: Node) -> Expression:
        if not (match := QUOTED.fullmatch(text[:400])):
            return None
        head, *rest = match[1].split(".")
        found = self.named(head)
        for name in rest:
            found = [f.MEMBER, found, name]
        if not match[2]:
            return self._plain(found, node)
        return [f.INSTANCE, found, *(self._quoted(f"'{each.strip()}'", node) for each in match[2].split(","))]

    def _subscripted(self, base: Expression, arguments: list[Node], depth: int) -> Expression:
        found = [self.annotation(each, depth) for each in arguments]
        match f.last_name(base):
            case "Literal":
                return f.LITERAL
            case "Optional" | "Union":
                return either(found)
            case "Annotated" | "ClassVar" | "Final":
                return either(found[:1])
            case "type" | "Type":
                return either([each[1] for each in found if each and each[0] == f.INSTANCE])
            case "Callable" if found:
                given = arguments[0] if arguments[0].type == "list" else next(iter(parts(arguments[0])), None)
                defined = self.define("function", None, arguments[0])
                definition = self.facts.definitions[defined[1]]
                definition.parameters = [self.annotation(each, depth) for each in parts(given)]
                definition.value = found[-1]
                return defined
            case "tuple" | "Tuple":
                return (
                    [f.OUTSIDE, "list", found[0]] if self.text(arguments[-1]) == "..." else [f.OUTSIDE, "tuple", *found]
                )
            case "Generator" | "AsyncGenerator":
                found = found[:1]
        return [f.INSTANCE, base, *found]

    def on_import_statement(self, node: Node) -> None:
        for module, alias in self._imported(node):
            module = module if alias else module.partition(".")[0]
            self.bind(alias or module, [f.IMPORT, module])

    def on_import_from_statement(self, node: Node) -> None:
        module = [f.IMPORT, "".join(self.text(node.child_by_field_name("module_name")).split())]
        for name, alias in self._imported(node):
            self.bind(alias or name, [f.MEMBER, module, name])
        if node.named_children[-1].type == "wildcard_import":
            self.star(module)

    def _imported(self, node: Node) -> list[tuple[str, str]]:
        return [
            (self.text(each.child_by_field_name("name") or each), self.text(each.child_by_field_name("alias")))
            for each in node.children_by_field_name("name")
        ]
