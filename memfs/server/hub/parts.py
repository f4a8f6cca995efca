"""The parts of a vault that can be given a visibility."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from memfs.projects.projects import code_id
from memfs.projects.wiki import pages_of
from memfs.store.wikis import wiki_id

if TYPE_CHECKING:
    from memfs.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Shareable:
    id: str  # a share's `page`
    kind: Literal["scene", "skill", "wiki", "code"]
    title: str
    within: str | None = None  # for a wiki's page, the id of its wiki


def parts_of(workspace: "Workspace") -> list[Shareable]:
    return workspace.current(lambda: list(_parts(workspace)))


def _parts(workspace: "Workspace") -> Iterable[Shareable]:
    index = workspace.store.index
    yield from (Shareable(page.id, "scene", page.title) for page in index.pages.of_kind("scene"))
    yield from (Shareable(page.id, "skill", page.title) for page in index.pages.of_kind("skill"))
    for project in {name.casefold(): name for name in index.records.projects()}.values():
        yield (wiki := Shareable(wiki_id(project), "wiki", f"wiki/{project}"))
        yield from (Shareable(page.id, "wiki", page.title, wiki.id) for page in pages_of(workspace.store, project))
        yield Shareable(code_id(project), "code", f"code/{project}")
