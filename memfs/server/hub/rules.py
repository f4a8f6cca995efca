"""Who may read what, and who may change a team or a key. These are all the rules.

Only a vault's owner writes to it or shares it. No role, not even `admin`, reads anything that was not shared with it.
So an admin gives no role and takes in no existing account, and a new account reads only what the whole team reads.

`Access` applies the rules of reading for every door. The hub applies those of changing, while it holds the registry.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from memfs.errors import ConflictError, NotFoundError
from memfs.server.errors import ForbiddenError
from memfs.server.hub.registry import ADMIN, Key, Registry, Share
from memfs.text.tokens import clip

MOST_KEYS = 20  # that work, for one account
MOST_ADDED = 100  # accounts that one admin has added. Each takes a vault, which outlasts its membership


@dataclass(frozen=True, slots=True)
class Reach:
    """How much of one vault a caller reads. A page's own visibility overrules its vault's."""

    vault: bool = False
    pages: Mapping[str, bool] = field(default_factory=dict)

    @property
    def whole(self) -> bool:
        """The conversations behind a withheld page would give it away, so then only pages are read."""
        return self.vault and all(self.pages.values())

    def reads(self, page: str) -> bool:
        return self.pages.get(page, self.vault)

    def reads_wiki(self, page: str, wiki: str) -> bool:
        """A wiki may retell a withheld page, so among some pages it is read only if it was shared itself."""
        return self.pages.get(page, self.pages.get(wiki, False))

    def reads_part(self, id: str, kind: str, within: str | None) -> bool:
        return self.whole or (self.reads_wiki(id, within or id) if kind == "wiki" else self.reads(id))


def reaches(registry: Registry, account: str) -> dict[str, Reach]:
    """The vaults that an account reads some of, its own first."""
    others = {vault: reach for vault, reach in shared_with(registry, account).items() if vault != account}
    return {account: Reach(vault=True)} | others


def shared_with(registry: Registry, account: str) -> dict[str, Reach]:
    """By the shares alone, so of its own vault what it would read if that were a teammate's."""
    audiences = _audiences(registry)
    teams = audiences.teams.get(account, {})
    found = {}
    for vault in sorted(set().union(*(audiences.vaults.get(name, ()) for name in (account, *teams)))):
        verdict = {share.page: admits(share, account, teams) for share in audiences.shares[vault]}
        if any(verdict.values()):
            found[vault] = Reach(verdict.get(None, False), {page: reads for page, reads in verdict.items() if page})
    return found


class _Audiences:
    """A registry turned round, so that a request need not go through every team and share."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.teams: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)  # by account
        self.shares: defaultdict[str, list[Share]] = defaultdict(list)  # by vault
        self.vaults: defaultdict[str, set[str]] = defaultdict(set)  # by a team or an account that a share names
        for team, members in registry.teams.items():
            for account, roles in members.items():
                self.teams[account][team] = roles
        for share in (share for share in registry.shares if share.vault in registry.accounts):
            self.shares[share.vault].append(share)
            for name in (*share.teams, *share.users, *share.agents, *share.roles):
                self.vaults[name.partition(":")[0]].add(share.vault)


_last = [_Audiences(Registry())]


def _audiences(registry: Registry) -> _Audiences:
    if (known := _last[0]).registry is not registry:
        known = _last[0] = _Audiences(registry)
    return known


def admits(share: Share, account: str, teams: Mapping[str, list[str]]) -> bool:
    """`teams` holds the account's roles in each of its teams."""
    match share.visibility:
        case "team":
            return any(team in teams for team in share.teams)
        case "restricted":
            held = (f"{team}:{role}" for team, roles in teams.items() for role in roles)
            return account in (*share.users, *share.agents) or any(role in share.roles for role in held)
        case "agent":
            return account in share.agents
    return False


def readable_log(registry: Registry, account: str, newest_first: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """What concerns the account, but no earlier holder of its name; and for an admin what concerns the team."""
    teams, exists = registry.teams_of(account), True
    for entry in newest_first:
        own = exists and entry.get("account") == account
        if own or any(ADMIN in teams.get(team, ()) for team in entry.get("teams", ())):
            yield entry
        exists = exists and not (own and entry.get("act") == "add")


@dataclass(frozen=True, slots=True)
class Actor:
    """An account that asks for a change, and the keys that it had when its request was let in."""

    name: str
    keys: frozenset[str]

    @classmethod
    def of(cls, registry: Registry, name: str) -> "Actor":
        return cls(name, frozenset(key.id for key in registry.keys_of(name)))


def require_present(registry: Registry, actor: Actor) -> None:
    """A request that waited for the registry must not outlive the key that it came with."""
    if not actor.keys or not actor.keys <= Actor.of(registry, actor.name).keys:
        raise ConflictError("One of your keys was revoked meanwhile, so nothing was changed.", "Try again.")


def require_may_add(registry: Registry, admin: str, team: str, name: str, has_vault: bool) -> None:
    """A vault without an account is the private memory of an earlier holder of the name."""
    _require_admin(registry, admin, team)
    if name in registry.accounts or has_vault:
        hint = "Choose another. Only the hub's operator puts an existing account in a team."
        raise ConflictError(f"The name {name} is taken.", hint)
    if sum(key.seen_by == admin for key in registry.keys.values()) >= MOST_ADDED:
        raise ForbiddenError(f"You have added {MOST_ADDED} accounts, which is the most.", "Ask the hub's operator.")


def require_may_remove(registry: Registry, admin: str, team: str, name: str) -> None:
    members = _require_admin(registry, admin, team)
    if name not in members:
        raise NotFoundError(f"`{clip(name, 60)}` is not in {team}.", "They may have been taken out already.")
    if ADMIN in members[name]:
        raise ForbiddenError(f"{name} is an admin of {team}.", "Only the hub's operator takes an admin out.")


def replaced_by_new_key(registry: Registry, owner: str) -> Key | None:
    """A key that an admin has seen ends as the next is made. So the admin cannot keep a spare one unnoticed."""
    held = registry.keys_of(owner)
    seen = next((key for key in held if key.seen_by), None)
    if not seen and len(held) >= MOST_KEYS:
        raise ConflictError(f"You have {len(held)} keys, and can make no more.", "Revoke one first.")
    return seen


def revocable(registry: Registry, owner: str, id: str) -> Key:
    """Another's key and one that does not exist get the same answer."""
    held = {key.id: key for key in registry.keys_of(owner)}
    if id not in held:
        raise NotFoundError("You have no key with that id.", "It may have been revoked already.")
    if len(held) == 1:
        raise ConflictError("This is your only key, and without it you could not sign in.", "Make another first.")
    return held[id]


def _require_admin(registry: Registry, account: str, team: str) -> Mapping[str, list[str]]:
    """Another's team and one that does not exist get the same answer."""
    members = registry.teams.get(team, {})
    if account not in members:
        raise NotFoundError(f"You are in no team named `{clip(team, 60)}`.", "Check the name.")
    if ADMIN not in members[account]:
        raise ForbiddenError(f"Only an admin of {team} adds or removes its members.", "Ask one of them.")
    return members
