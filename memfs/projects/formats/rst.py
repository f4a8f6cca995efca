"""reStructuredText keeps its own spelling, so no role or directive loses its text. docutils says what is where."""

import re

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Directive, Parser, directives

from memfs.projects.formats.draft import Draft, text_of
from memfs.text.private import without_private

VERBATIM = re.compile(r"code|doctest|test(?:setup|output)|literal|table|math|raw|graph|mermaid|ipython")
NAMES_FILES = ("toctree", "include", "literalinclude")
DOC_ROLE = re.compile(r":(?:doc|download):`([^`]+)`")
ROLE = re.compile(r":[\w:.+-]+:`[~!]?([^`<]+)(?:<[^`]*)?`|``")
LABELLED = re.compile(r"[^<]*<([^<>]+)>")


class Inert(Directive):  # type: ignore[misc]
    """Stands in for every directive, so that Sphinx's are known, and none reads a file or alters the next parse."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        node = nodes.container(self.block_text, name=self.name.lower(), start=self.lineno - 1, entries=self.content)
        if not VERBATIM.search(node["name"]):
            self.state.nested_parse(self.content, self.content_offset, node)
        return [node]


def draft(data: bytes) -> Draft:
    text = without_private(text_of(data), keep_lines=True)
    lines = text.split("\n")
    found, tree = Draft(lines, range(1, len(lines) + 1)), _parsed(text)
    for node in tree.findall(nodes.Element):
        if isinstance(node, nodes.title) and node.line:
            _heading(found, node, node.line - 2)
        elif span := _verbatim(node):
            found.joined.update(span[1:])
        found.links += _targets(node)
    return found


def _parsed(text: str) -> nodes.document:
    directives.directive = lambda *_: (Inert, [])  # the process is the reader's own
    settings = frontend.get_default_settings(Parser)  # these come from no `docutils.conf`
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.line_length_limit = len(text)
    tree = utils.new_document("", settings)
    Parser().parse(text, tree)
    return tree


def _heading(found: Draft, title: nodes.Element, at: int) -> None:
    level, above = 0, title.parent
    while isinstance(above, nodes.section):
        level, above = level + 1, above.parent
    found.levels[at] = level
    if at and found.lines[at - 1].rstrip() == found.lines[at + 1].rstrip():
        found.lines[at - 1] = ""
    found.lines[at : at + 2] = [ROLE.sub(r"\1", found.lines[at]), ""]


def _verbatim(node: nodes.Element) -> range:
    """The lines of code or a table."""
    if isinstance(node, nodes.container) and VERBATIM.search(node["name"]):
        return range(node["start"], node["start"] + len(node.rawsource.rstrip().split("\n")))
    if isinstance(node, nodes.literal_block) and node.line:
        return range(node.line - 1, node.line + node.rawsource.count("\n"))
    if isinstance(node, nodes.table) and (lines := [each.line for each in node.findall(nodes.Element) if each.line]):
        return range(min(lines) - 1, max(lines))
    return range(0)


def _targets(node: nodes.Element) -> list[str]:
    written = []
    if isinstance(node, nodes.container) and node["name"] in NAMES_FILES:
        written = [entry for entry in node["entries"] if not entry.startswith(":") and entry != "self"]
    elif isinstance(node, nodes.problematic):  # a role that docutils does not know
        written = DOC_ROLE.findall(node.rawsource)
    targets = [labelled[1] if (labelled := LABELLED.match(each)) else each for each in written]
    return [target for target in (*targets, node.get("refuri", "")) if "*" not in target]
