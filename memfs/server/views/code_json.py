"""A code graph's answers as records. They hold what the text answers do, and paths only within the project."""

from dataclasses import dataclass

from memfs.errors import NotFoundError
from memfs.projects.asking import Kind, file_and_symbol, reasons_for
from memfs.projects.code import Symbol
from memfs.projects.code.answers import Neighbour, callees_in, callers_in, in_turns, outline_of
from memfs.projects.code.languages import is_test
from memfs.projects.code.search import AmbiguousError, distinct
from memfs.server.errors import ForbiddenError
from memfs.server.views import SharedView, View
from memfs.server.views.shared import WHY

MOST_CENTRAL = 200


@dataclass(frozen=True, slots=True)
class Definition:
    """A symbol; or a file, which has no name."""

    name: str
    path: str
    line: int
    signature: str


@dataclass(frozen=True, slots=True)
class Calls:
    symbol: Definition | None  # None if the target is ambiguous
    choices: list[Definition]  # what it may then mean, or what a file defines
    callers: list[Neighbour]
    callees: list[Neighbour]


@dataclass(frozen=True, slots=True)
class CodeReason:
    kind: Kind
    id: str
    time: str
    text: str
    note: str  # a commit's hash, or why a fact is in doubt


def symbols(view: View, project: str, typed: str) -> list[Definition]:
    """Whole names come before files, and those before names that only hold what was typed."""
    graph = view.graph(project)
    if not (typed := typed.strip()):
        return list(map(_definition, in_turns(graph.ranked(limit=MOST_CENTRAL))))
    try:
        found = list(distinct(graph.find(typed)).values())
    except NotFoundError:
        found = []
    part = typed.replace("\\", "/").removeprefix("./").casefold()
    paths = (path for path in graph.paths() if part in path.casefold())
    files = sorted(paths, key=lambda path: (part not in path.casefold().rpartition("/")[2], is_test(path), path))
    named = [path for path in files if "/" in part or part in path.casefold().rpartition("/")[2]]
    whole = [each for each in found if part.removesuffix("()").endswith(each.name.casefold())]
    ranked: list[Symbol | str] = [*whole, *named, *found, *files]
    return list(map(_definition, dict.fromkeys(ranked)))


def calls(view: View, project: str, target: str) -> Calls:
    graph = view.graph(project)
    try:
        named = graph.named(target)
    except AmbiguousError as error:
        return Calls(None, list(map(_definition, error.choices)), [], [])
    if isinstance(named, str):
        return Calls(_definition(named), list(map(_definition, distinct(outline_of(graph, named)).values())), [], [])
    return Calls(_definition(named[0]), [], callers_in(graph.callers(target)), callees_in(graph.callees(target)))


def why(view: View, project: str, target: str) -> list[CodeReason]:
    if isinstance(view, SharedView):
        raise ForbiddenError(f"{view.name} shares this code graph, but not the history behind it.", WHY)
    folder, workspace = view.workspace.folder(project), view.workspace
    found = workspace.current(lambda: reasons_for(workspace.store, folder, *file_and_symbol(folder, target)))
    return [
        CodeReason(each.kind, each.id, each.time, each.text, f"doubtful: {each.doubt}" if each.doubt else each.hash)
        for each in found
    ]


def _definition(found: Symbol | str) -> Definition:
    if isinstance(found, str):
        return Definition("", found, 1, "")
    return Definition(found.qualified, found.path, found.line, found.signature)
