"""Routes that read an attached folder's wiki and code. Only the command line attaches one: it names a path."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Query

from memfs.projects.asking import DEEPEST, LEAST_BUDGET, LONGEST_TARGET
from memfs.records import Page
from memfs.server.api.common import LONGEST_NAME, Caller, Id, Paged, Paging, VaultName, Viewed, router
from memfs.server.api.queries import LARGEST_BUDGET
from memfs.server.views.page_json import Sheet

routes = router("projects")


@dataclass(frozen=True)
class CodeAnswer:
    text: str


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
    target: Annotated[str, Query(description="A symbol or a file.", max_length=LONGEST_TARGET)] = "",
    project: Annotated[str | None, Query(description="Default: the only one.", max_length=LONGEST_NAME)] = None,
    depth: Annotated[int, Query(ge=1, le=DEEPEST)] = 2,
    budget: Annotated[int, Query(ge=LEAST_BUDGET, le=LARGEST_BUDGET)] = 1000,
    vault: VaultName = None,
) -> CodeAnswer:
    """Ask a project's code graph, as `memfs code` does."""
    return CodeAnswer(caller.code(action, target, project=project, depth=depth, budget=budget, vault=vault))
