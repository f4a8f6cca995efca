"""Who may read what. These are all the rules; `Access` applies them for every door.

Only a vault's owner writes to it or shares it. No role, not even `admin`, reads anything that was not shared with it.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from memfs.server.hub.registry import ADMIN, Registry, Share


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


def reads_entry(entry: Mapping[str, Any], account: str, teams: Mapping[str, list[str]]) -> bool:
    """The log shows what concerns the caller's account, and to an admin what concerns the team."""
    return entry.get("account") == account or any(ADMIN in teams.get(team, ()) for team in entry.get("teams", ()))
