"""Routes that only a hub has: the caller's teams and keys. `hub/rules.py` says who may change them."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from memfs.server.access import Access
from memfs.server.api.acts import Name
from memfs.server.api.common import Body, Caller, Paged, Paging, router
from memfs.server.api.sharing import hub_of
from memfs.server.hub.registry import Key, Kind, Registry
from memfs.server.hub.rules import Actor

routes = router("teams")


@dataclass(frozen=True)
class Member:
    name: str
    kind: Kind
    roles: list[str]


@dataclass(frozen=True)
class Team:
    name: str
    members: list[Member]


@dataclass(frozen=True)
class OwnKey:
    id: str
    label: str
    created: str
    seen_by: str | None  # the admin who added the account, and was shown this key


@dataclass(frozen=True)
class NewKey:
    account: str
    id: str
    key: str


class Membership(Body):
    team: Name
    name: Name


class Newcomer(Membership):
    kind: Kind = "user"


class KeyRequest(Body):
    label: Annotated[str, Field(max_length=100, description="Where it is used.")] = ""


class Revocation(Body):
    id: Annotated[Name, Field(description="One of /api/keys.")]


@routes.get("/teams")
def teams(caller: Caller, paging: Paging) -> Paged[Team]:
    """The caller's teams and their members, by name."""
    return paging.of([_team(caller.registry, name) for name in sorted(caller.registry.teams_of(caller.name))])


@routes.post("/member")
def member(caller: Caller, body: Newcomer) -> NewKey:
    """As a team's admin, add a new account to it, with no role. Its first key is shown only now."""
    return _new(*hub_of(caller).add_member(_actor(caller), body.team, body.name, body.kind))


@routes.post("/leave")
def leave(caller: Caller, body: Membership) -> Team:
    """As a team's admin, take a member out of it. The account stays, and what it shared with the team is withdrawn."""
    hub_of(caller).remove_member(_actor(caller), body.team, body.name)
    team = _team(caller.registry, body.team)
    return Team(team.name, [each for each in team.members if each.name != body.name])


@routes.get("/keys")
def keys(caller: Caller, paging: Paging) -> Paged[OwnKey]:
    """The caller's keys that work, oldest first. A key's id is the eight characters after its last `_`."""
    return paging.of([*map(_own, caller.registry.keys_of(caller.name))])


@routes.post("/key")
def key(caller: Caller, body: KeyRequest) -> NewKey:
    """Make another key, which is shown only now. If one has `seen_by`, that and the caller's shares end."""
    return _new(*hub_of(caller).make_own_key(_actor(caller), body.label))


@routes.post("/revoke")
def revoke(caller: Caller, body: Revocation) -> OwnKey:
    """Revoke one of the caller's keys, but not the last."""
    return _own(hub_of(caller).revoke_own_key(_actor(caller), body.id))


def _actor(caller: Access) -> Actor:
    return Actor.of(caller.registry, caller.name)


def _team(registry: Registry, name: str) -> Team:
    members = sorted(registry.members(name).items())
    return Team(name, [Member(account, registry.kind_of(account), roles) for account, roles in members])


def _own(key: Key) -> OwnKey:
    return OwnKey(key.id, key.label, key.created, key.seen_by)


def _new(secret: str, key: Key) -> NewKey:
    return NewKey(key.account, key.id, secret)
