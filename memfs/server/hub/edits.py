"""The edits of a registry that several of a hub's acts make. Whoever calls one holds the registry."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from memfs.errors import NotFoundError
from memfs.records import compact
from memfs.server.hub import keys, sharing
from memfs.server.hub.registry import Key, Registry, Share, checked_name
from memfs.text.times import now
from memfs.text.tokens import clip

Log = Callable[..., None]


def issue(
    registry: Registry, log: Log, account: str, label: str, seen_by: str | None = None, counts_as: str | None = None
) -> tuple[str, Key]:
    secret, key = keys.issue(account, clip(label, 100), now())
    while key.id in registry.keys:
        secret, key = keys.issue(account, key.label, key.created)
    key = registry.keys[key.id] = replace(key, seen_by=seen_by, counts_as=counts_as)
    log("key", account=account, key=key.id)
    return secret, key


def revoke(registry: Registry, log: Log, key: Key) -> None:
    if not key.revoked:
        registry.keys[key.id] = replace(key, revoked=now())
        log("revoke", account=key.account, key=key.id)


def join(registry: Registry, log: Log, team: str, account: str, roles: Sequence[str]) -> None:
    registry.kind_of(account)
    held = registry.members(team)[account] = sorted({checked_name(role, "a role") for role in roles})
    log("join", account=account, teams=[team], roles=held)


def leave(registry: Registry, log: Log, team: str, account: str) -> None:
    del registry.teams[team][account]
    registry.shares = [sharing.without(s, team=team) if s.vault == account else s for s in registry.shares]
    log("leave", account=account, teams=[team])


def unshare(registry: Registry, log: Log, vault: str, page: str | None) -> Share:
    if not (before := take_share(registry, vault, page)):
        raise NotFoundError(f"{clip(page or vault, 60)} has no visibility of its own.", "Nothing was changed.")
    log("unshare", account=vault, teams=sharing.teams_in(before), share=compact(before[0]))
    return before[0]


def take_share(registry: Registry, vault: str, page: str | None) -> list[Share]:
    taken = [share for share in registry.shares if (share.vault, share.page) == (vault, page)]
    registry.shares = [share for share in registry.shares if share not in taken]
    return taken
