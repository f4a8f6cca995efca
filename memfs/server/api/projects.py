"""Routes that read an attached folder's wiki and code. Only the command line attaches one: it names a path."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Query

from memfs.projects.asking import DEEPEST, LEAST_BUDGET, LONGEST_TARGET
from memfs.records import Page
from memfs.server.api.common import LONGEST_NAME, Caller, Id, Paged, Paging, VaultName, Viewed, router
from memfs.server.api.queries import LARGEST_BUDGET
from memfs.server.views import code_json
from memfs.server.views.code_json import Calls, CodeReason, Definition
from memfs.server.views.page_json import Sheet

routes = router("projects")
ProjectOrOnly = Annotated[str | None, Query(description="Default: the only one.", max_length=LONGEST_NAME)]
Target = Annotated[str, Query(description="A symbol or a file.", max_length=LONGEST_TARGET)]


@dataclass(frozen=True)
class CodeAnswer:
    text: str


@dataclass(frozen=True)
class ProjectName:
    name: str


@routes.get("/dashboard/projects")
def projects(view: Viewed, paging: Paging) -> Paged[ProjectName]:
    """The projects of a vault whose code graph the caller reads, by name."""
    return paging.of([ProjectName(name) for name in sorted(view.projects(), key=str.casefold)])


@routes.get("/wiki")
def wiki(view: Viewed, paging: Paging) -> Paged[Page]:
    """The pages of every project's wiki, by path."""
    return paging.of(view.wiki())


@routes.get("/wiki/{id}")
def wiki_page(caller: Caller, id: Id, vault: VaultName = None) -> Sheet:
    """One of them, as sections and paragraphs."""
    return caller.find(lambda view: view.wiki_page(id), vault)


@routes.get("/code")
def code(
    caller: Caller,
    action: Literal["find", "outline", "callers", "callees", "impact", "map", "why"],
    target: Target = "",
    project: ProjectOrOnly = None,
    depth: Annotated[int, Query(ge=1, le=DEEPEST)] = 2,
    budget: Annotated[int, Query(ge=LEAST_BUDGET, le=LARGEST_BUDGET)] = 1000,
    vault: VaultName = None,
) -> CodeAnswer:
    """Ask a project's code graph, as `memfs code` does."""
    return CodeAnswer(caller.code(action, target, project=project, depth=depth, budget=budget, vault=vault))


@routes.get("/dashboard/code/symbols")
def code_symbols(
    caller: Caller, paging: Paging, target: Target = "", project: ProjectOrOnly = None, vault: VaultName = None
) -> Paged[Definition]:
    """The symbols and files whose names hold `target`; without one, the symbols that other files use most."""
    return paging.of(code_json.symbols(*caller.project(project, vault), target))


@routes.get("/dashboard/code/calls")
def code_calls(caller: Caller, target: Target, project: ProjectOrOnly = None, vault: VaultName = None) -> Calls:
    """A symbol's callers and callees. Each is a target in turn, as `path:name`, or as `path` if it has no name."""
    return code_json.calls(*caller.project(project, vault), target)


@routes.get("/dashboard/code/why")
def code_why(
    caller: Caller, paging: Paging, target: Target, project: ProjectOrOnly = None, vault: VaultName = None
) -> Paged[CodeReason]:
    """The decisions, traps, commits and conversations behind a symbol or a file. It needs the whole vault."""
    return paging.of(code_json.why(*caller.project(project, vault), target))
