"""Routes that only a hub has: sharing the caller's vault or its pages, and the log of it."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from memfs.server.access import Access
from memfs.server.api.acts import Name
from memfs.server.api.common import Body, Caller, Owned, Paged, Paging, router
from memfs.server.errors import passing_over
from memfs.server.hub import AnyHub
from memfs.server.hub.parts import Shareable, parts_of
from memfs.server.hub.registry import Share, Visibility
from memfs.server.hub.rules import readable_log
from memfs.server.hub.sharing import page_id

routes = router("sharing")
PAGE = "A scene, a skill, wiki/PROJECT or one page of it, or code/PROJECT. Null is the whole vault."
Names = Annotated[tuple[Name, ...], Field(max_length=1000)]


class Grant(Body):
    page: Annotated[Name | None, Field(description=PAGE)]
    visibility: Visibility
    teams: Names = ()
    users: Names = ()
    roles: Annotated[Names, Field(description="Each as team:role.")] = ()
    agents: Names = ()


class Withdrawal(Body):
    page: Annotated[Name | None, Field(description=PAGE)]


@routes.get("/shares")
def shares(caller: Caller, paging: Paging) -> Paged[Share]:
    """What the caller has given a visibility. Everything else is as visible as the vault, which starts private."""
    return paging.of(_shares_of(caller))


@routes.get("/dashboard/shareable")
def shareable(caller: Caller, paging: Paging) -> Paged[Shareable]:
    """The scenes, skills, wikis, pages of wikis and code graphs of the caller's vault."""
    return paging.of(parts_of(caller.own().workspace))


@routes.post("/share")
def share(caller: Caller, own: Owned, body: Grant) -> Share:
    """Set the visibility of the caller's vault, or of one part of it, in place of what it was."""
    page = page_id(own.workspace, body.page) if body.page else None
    return hub_of(caller).share(Share(vault=own.name, page=page, **body.model_dump(exclude={"page"})), by=caller.name)


@routes.post("/unshare")
def unshare(caller: Caller, own: Owned, body: Withdrawal) -> Share:
    """Take a visibility away: a vault is private again, and a page is as visible as its vault."""
    page = page_id(own.workspace, body.page, _shares_of(caller)) if body.page else None
    return hub_of(caller).unshare(own.name, page, by=caller.name)


@routes.get("/log")
def log(caller: Caller, paging: Paging) -> Paged[dict[str, Any]]:
    """The acts that concern the caller, and for an admin those that concern the team, newest first.

    One about a page has its `title`, which is null unless the caller reads that page now.
    """
    found = paging.of(list(readable_log(caller.registry, caller.name, hub_of(caller).entries())))
    titles = {vault: _titles(caller, vault) for vault in {entry["account"] for entry in found.items if _page(entry)}}
    items = [e | {"title": titles[e["account"]].get(page)} if (page := _page(e)) else e for e in found.items]
    return replace(found, items=items)


def _page(entry: dict[str, Any]) -> str | None:
    page: str | None = entry.get("share", {}).get("page")
    return page


def _titles(caller: Access, vault: str) -> dict[str, str]:
    """They are looked up each time. In the log, a title would outlast a purge and a withdrawn share."""
    with passing_over():
        caller.view(vault)  # refuses a vault that the caller reads nothing of, and brings a copy up to date
        parts, reach = parts_of(caller.site.vaults.get(hub_of(caller).vault(vault))), caller.reaches[vault]
        return {part.id: part.title for part in parts if reach.reads_part(part.id, part.kind, part.within)}
    return {}


def _shares_of(caller: Access) -> list[Share]:
    return [share for share in caller.registry.shares if share.vault == caller.name]


def hub_of(caller: Access) -> AnyHub:
    assert caller.site.hub, "only a hub has these routes"
    return caller.site.hub
