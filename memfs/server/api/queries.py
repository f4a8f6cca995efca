"""Routes that read: recall, facts, pages, and the way down to the evidence."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Annotated, Literal

from fastapi import Query

from memfs.english.normal import folded
from memfs.health import Status
from memfs.recall import Recall
from memfs.records import Fact, Page
from memfs.records.facts import Status as FactStatus
from memfs.records.pages import Layer
from memfs.server.api.common import LONGEST_NAME, Caller, Id, Paged, Paging, Time, VaultName, Viewed, router
from memfs.server.hub.registry import Kind
from memfs.server.views.page_json import Sheet
from memfs.tasks.excerpts import select
from memfs.trace import Node

LONGEST_QUERY = 8000
LARGEST_BUDGET = 100_000
MOST_TEXT = 1 << 20  # characters on one page of lines

routes = router("reading")
Names = Annotated[list[str] | None, Query(max_length=100)]


@dataclass(frozen=True)
class Me:
    name: str
    kind: Kind
    hub: bool
    teams: dict[str, list[str]]  # the caller's roles in each


@dataclass(frozen=True)
class Readable:
    name: str
    kind: Kind
    access: Literal["own", "whole", "pages"]


@dataclass(frozen=True)
class NumberedLine:
    number: int
    text: str


@routes.get("/me")
def me(caller: Caller) -> Me:
    """Who the caller is."""
    registry = caller.registry
    return Me(caller.name, registry.accounts[caller.name], bool(caller.site.hub), registry.teams_of(caller.name))


@routes.get("/vaults")
def vaults(caller: Caller, paging: Paging) -> Paged[Readable]:
    """The vaults that the caller reads some of, the caller's own first."""
    kinds = caller.registry.accounts
    return paging.of(
        [
            Readable(name, kinds[name], "own" if name == caller.name else "whole" if reach.whole else "pages")
            for name, reach in caller.reaches.items()
        ]
    )


@routes.get("/status")
def status(caller: Caller, view: Viewed) -> Status:
    """What a vault holds, what waits, and what failed."""
    found = view.status()
    if not caller.site.hub:
        return found
    return replace(found, path=view.name, problems=tuple(p.replace(f"{caller.site.root}/", "") for p in found.problems))


@routes.get("/recall")
def recall(
    caller: Caller,
    query: Annotated[str, Query(max_length=LONGEST_QUERY)],
    budget: Annotated[int, Query(ge=1, le=LARGEST_BUDGET)] = 1000,
    depth: Literal["auto", "compact", "raw"] = "auto",
    as_of: Time = None,
    known_at: Time = None,
    since: Time = None,
    until: Time = None,
    speaker: Names = None,
    session: Names = None,
    project: Names = None,
    layer: Annotated[list[Layer] | None, Query()] = None,
    vault: VaultName = None,
) -> Recall:
    """The best evidence within a budget of tokens, from every vault that the caller reads unless one is named."""
    return caller.recall(
        query, budget, depth, as_of, known_at,
        vault=vault, since=since, until=until, speaker=speaker, session=session, project=project, layer=layer,
    )  # fmt: skip


@routes.get("/facts")
def facts(
    view: Viewed, paging: Paging, history: bool = False, as_of: Time = None, known_at: Time = None,
    order: Literal["oldest", "newest"] = "oldest", status: FactStatus | None = None,
    grep: Annotated[str, Query(description="Words that the text must all hold.", max_length=LONGEST_NAME)] = "",
) -> Paged[Fact]:  # fmt: skip
    """The current facts; with `history`, also the replaced, retracted and archived ones."""
    words = set(folded(grep).split())
    found = [
        fact
        for fact in view.facts(history or status not in (None, "current"), as_of=as_of, known_at=known_at)
        if status in (None, fact.status) and all(word in folded(fact.text) for word in words)
    ]
    return paging.of(found if order == "oldest" else found[::-1])


@routes.get("/facts/{id}")
def fact(caller: Caller, id: Id, vault: VaultName = None) -> Fact:
    """One fact."""
    return caller.find(lambda view: view.fact(id), vault)


@routes.get("/history")
def history(
    caller: Caller, paging: Paging, key: Annotated[str, Query(max_length=LONGEST_NAME)], vault: VaultName = None
) -> Paged[Fact]:
    """A timeline, oldest first. `key` is a fact's id, `subject::attribute`, or some of its words."""
    return paging.of(caller.find(lambda view: view.history(key), vault))


@routes.get("/persona")
def persona(view: Viewed) -> Sheet:
    """The persona, as sections and lines."""
    return view.persona()


@routes.get("/scenes")
def scenes(view: Viewed, paging: Paging) -> Paged[Page]:
    """The scenes, by path."""
    return paging.of(view.scenes())


@routes.get("/scenes/{id}")
def scene(caller: Caller, id: Id, vault: VaultName = None) -> Sheet:
    """One scene, as sections and lines."""
    return caller.find(lambda view: view.scene(id), vault)


@routes.get("/dashboard/pages/{id:path}")
def page(caller: Caller, id: Id, vault: VaultName = None) -> Sheet:
    """Any page or note, in the same form."""
    return caller.find(lambda view: view.page(id), vault)


@routes.get("/trace/{id:path}")
def trace(caller: Caller, id: Id, up: bool = False, vault: VaultName = None) -> Node:
    """The tree down to raw text, or with `up` to what was built on it. Sharing ends at a node of the layer `edge`."""
    return caller.find(lambda view: view.trace(id, up=up), vault)


@routes.get("/read/{id:path}")
def read(
    caller: Caller,
    paging: Paging,
    id: Id,
    lines: Annotated[str | None, Query(description="Like 40-80.", max_length=40)] = None,
    grep: Annotated[str | None, Query(max_length=LONGEST_NAME)] = None,
    vault: VaultName = None,
) -> Paged[NumberedLine]:
    """The exact text of a message, a page or a stored output, by lines."""
    items, size = list[NumberedLine](), 0
    pieces = caller.find(lambda view: view.pieces(id), vault)
    for number, text in islice(select(pieces, lines, grep), paging.offset, None):
        if len(items) == paging.limit or size > MOST_TEXT:
            return Paged(items, None, paging.offset + len(items))
        items.append(NumberedLine(number, text))
        size += len(text)
    return Paged(items, None, None)
