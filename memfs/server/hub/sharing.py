"""Checking a share before it is stored, and narrowing it when someone leaves."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from memfs.errors import MemfsError
from memfs.projects.projects import code_id
from memfs.server.hub.parts import parts_of
from memfs.server.hub.registry import Kind, Registry, Share, checked_name
from memfs.store.resolve import resolve
from memfs.store.wikis import wiki_id
from memfs.text.tokens import clip

if TYPE_CHECKING:
    from memfs.workspace import Workspace

READERS = ("teams", "users", "roles", "agents")
WHOLES = {"wiki": wiki_id, "code": code_id}
SHAREABLE = "Only those, wiki/PROJECT, code/PROJECT or a whole vault can be shared."
TAKES = {"private": (), "team": ("teams",), "restricted": ("users", "roles", "agents"), "agent": ("agents",)}


def checked(registry: Registry, share: Share) -> Share:
    """The share with its readers spelt out. A team need not be named where the owner has only one."""
    registry.kind_of(share.vault)
    takes = TAKES[share.visibility]
    if odd := [name for name in READERS if getattr(share, name) and name not in takes]:
        fitting = " or ".join(f"`{visibility}`" for visibility, names in TAKES.items() if odd[0] in names)
        raise MemfsError(f"The visibility `{share.visibility}` takes no {odd[0]}.", f"Choose {fitting} for that.")
    own = list(registry.teams_of(share.vault))
    teams = share.teams or ([""] if share.visibility == "team" else [])
    roles = (role.rpartition(":") for role in share.roles)
    share = replace(
        share,
        teams=_once(_own_team(team, own, share.vault) for team in teams),
        roles=_once(f"{_own_team(team, own, share.vault)}:{checked_name(role, 'a role')}" for team, _, role in roles),
        users=_once(_account(registry, name, "user") for name in share.users),
        agents=_once(_account(registry, name, "agent") for name in share.agents),
    )
    if takes and not any(getattr(share, name) for name in takes):
        raise MemfsError(f"The visibility `{share.visibility}` needs readers.", f"Name some {' or '.join(takes)}.")
    return share


def page_id(workspace: "Workspace", name: str, shares: Iterable[Share] = ()) -> str:
    """The id of a scene, skill, wiki, wiki page or code graph. One that `shares` name need not exist any more."""
    from memfs.memory import Memory

    if any(share.page == name for share in shares) or any(part.id == name for part in parts_of(workspace)):
        return name
    if named := [skill.id for skill in Memory(workspace).skills() if skill.name == name]:
        return named[0]
    part, _, project = name.strip().strip("/").casefold().partition("/")
    if part in WHOLES and project in map(str.casefold, workspace.store.index.records.projects()):
        return WHOLES[part](project)
    page = workspace.pages.find(resolve(workspace.store.index, name))
    if not page or page.kind not in ("scene", "skill", "wiki"):
        raise MemfsError(f"`{clip(name, 80)}` is no scene, skill or page of a wiki.", SHAREABLE)
    return page.id


def without(share: Share, *, team: str = "", account: str = "") -> Share:
    """One that is left without readers becomes private. Removing it would give a page its vault's readers."""
    share = replace(
        share,
        teams=tuple(name for name in share.teams if name != team),
        roles=tuple(role for role in share.roles if role.partition(":")[0] != team),
        users=tuple(name for name in share.users if name != account),
        agents=tuple(name for name in share.agents if name != account),
    )
    return share if any(getattr(share, name) for name in READERS) else replace(share, visibility="private")


def teams_in(shares: Iterable[Share]) -> list[str]:
    return sorted({name.partition(":")[0] for share in shares for name in (*share.teams, *share.roles)})


def _own_team(team: str, own: list[str], owner: str) -> str:
    if team in own or (not team and len(own) == 1):
        return team or own[0]
    hint = f"Name one of {', '.join(own)}; a role is written team:role." if own else "Join a team first."
    cause = f"{owner} is not in the team `{clip(team, 60)}`." if team else f"{owner} is in {len(own) or 'no'} teams."
    raise MemfsError(cause, hint)


def _account(registry: Registry, name: str, kind: Kind) -> str:
    if (actual := registry.kind_of(name)) != kind:
        raise MemfsError(f"{name} is among the {actual}s, not the {kind}s.", f"Name it as one of the {actual}s.")
    return name


def _once(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names)))
