"""Routes that only a hub has: sharing the caller's vault or its pages, and the log of it."""

from typing import Annotated, Any

from pydantic import Field

from memfs.server.access import Access
from memfs.server.api.acts import Name
from memfs.server.api.common import Body, Caller, Owned, Paged, Paging, router
from memfs.server.hub import AnyHub
from memfs.server.hub.registry import Share, Visibility
from memfs.server.hub.rules import reads_entry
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


@routes.post("/share")
def share(caller: Caller, own: Owned, body: Grant) -> Share:
    """Set the visibility of the caller's vault, or of one part of it, in place of what it was."""
    page = page_id(own.workspace, body.page) if body.page else None
    return _hub(caller).share(Share(vault=own.name, page=page, **body.model_dump(exclude={"page"})), by=caller.name)


@routes.post("/unshare")
def unshare(caller: Caller, own: Owned, body: Withdrawal) -> Share:
    """Take a visibility away: a vault is private again, and a page is as visible as its vault."""
    page = page_id(own.workspace, body.page, _shares_of(caller)) if body.page else None
    return _hub(caller).unshare(own.name, page, by=caller.name)


@routes.get("/log")
def log(caller: Caller, paging: Paging) -> Paged[dict[str, Any]]:
    """The acts that concern the caller, and for an admin those that concern the team, newest first."""
    teams = caller.registry.teams_of(caller.name)
    return paging.of([entry for entry in _hub(caller).entries() if reads_entry(entry, caller.name, teams)])


def _shares_of(caller: Access) -> list[Share]:
    return [share for share in caller.registry.shares if share.vault == caller.name]


def _hub(caller: Access) -> AnyHub:
    assert caller.site.hub, "only a hub has these routes"
    return caller.site.hub
