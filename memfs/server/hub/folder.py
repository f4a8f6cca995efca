"""A hub's folder: `hub.json`, `log.jsonl`, and an ordinary vault for each account under `vaults/`.

An act is logged before it takes effect, so none is ever in force without its entry.
"""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from memfs.config import SETTINGS_FILE
from memfs.errors import MemfsError, NotFoundError, StorageError
from memfs.records import compact
from memfs.server.hub import keys, sharing
from memfs.server.hub.registry import Key, Kind, Registry, Share, checked_name
from memfs.text.times import now
from memfs.text.tokens import clip
from memfs.vault import files

REGISTRY = "hub.json"
LOG = "log.jsonl"
LOCK_SECONDS = 30

Entry = dict[str, Any]
Log = Callable[..., None]


class Hub:
    """Any number of processes may use one. `by` is who acts: None for whoever runs `memfs team` on the folder."""

    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.vaults = self.root / "vaults"
        self._last: tuple[bytes | None, Registry] = (None, Registry())
        if (self.root / SETTINGS_FILE).exists():
            raise MemfsError(f"{self.root} is a vault, and a hub needs a folder of its own.", "Give an empty folder.")

    def exists(self) -> bool:
        return (self.root / REGISTRY).exists()

    def create(self) -> None:
        with self._changing():
            files.make_folder(self.vaults)

    def registry(self) -> Registry:
        """As it is on disk now, so that a revoked key fails at once. The caller must not change it."""
        stored, last = files.read(self.root / REGISTRY), self._last
        if stored != last[0]:
            last = self._last = (stored, self._decoded(stored))
        return last[1]

    def vault(self, account: str) -> Path:
        path = self.vaults / checked_name(account, "an account")
        if path.is_symlink():
            raise StorageError(f"{path} is a symbolic link, which a hub does not follow.", "Move the vault there.")
        return path

    def entries(self) -> list[Entry]:
        """The log, newest first."""
        found = []
        for line in reversed((files.read(self.root / LOG) or b"").splitlines()):
            with suppress(ValueError):  # a line that a power cut tore
                found.append(json.loads(line))
        return [entry for entry in found if isinstance(entry, dict)]

    # Accounts and keys

    def add_account(self, name: str, kind: Kind, teams: Mapping[str, Sequence[str]], adopt: bool = False) -> None:
        """`teams` gives its roles in each team that it joins."""
        from memfs.memory import Memory

        path = self.vault(name)
        with self._changing() as (registry, log):
            if name in registry.accounts:
                raise MemfsError(f"The account {name} exists already.", "`memfs team key` gives it another key.")
            if path.exists() and not adopt:  # it may be the private memory of an earlier holder of the name
                raise MemfsError(f"{path} exists already.", f"Move it away, or give it to {name} with --adopt.")
            registry.accounts[name] = kind
            log("add", account=name, kind=kind)
            for team, roles in teams.items():
                _join(registry, log, team, name, roles)
            Memory.init(path).close()

    def remove_account(self, name: str) -> None:
        """Its vault stays on disk."""
        with self._changing() as (registry, log):
            registry.kind_of(name)
            log("remove", account=name, teams=list(registry.teams_of(name)))
            del registry.accounts[name]
            for members in registry.teams.values():
                members.pop(name, None)
            registry.keys = {id: key for id, key in registry.keys.items() if key.account != name}
            registry.shares = [sharing.without(s, account=name) for s in registry.shares if s.vault != name]

    def issue_key(self, account: str, label: str = "") -> tuple[str, Key]:
        with self._changing() as (registry, log):
            registry.kind_of(account)
            secret, key = keys.issue(account, clip(label, 100), now())
            while key.id in registry.keys:
                secret, key = keys.issue(account, key.label, key.created)
            registry.keys[key.id] = key
            log("key", account=account, key=key.id)
        return secret, key

    def revoke_key(self, id: str) -> Key:
        """By its id, or by the key itself."""
        with self._changing() as (registry, log):
            if not (key := registry.keys.get(id.removeprefix(keys.START)[: keys.ID_LENGTH])):
                raise NotFoundError("This hub has no such key.", "`memfs team list` shows each key's id.")
            if not key.revoked:
                registry.keys[key.id] = replace(key, revoked=now())
                log("revoke", account=key.account, key=key.id)
            return registry.keys[key.id]

    # Teams

    def create_team(self, team: str) -> None:
        with self._changing() as (registry, log):
            if checked_name(team, "a team") in registry.teams:
                raise MemfsError(f"The team {team} exists already.", "`memfs team join` adds a member.")
            registry.teams[team] = {}
            log("create", teams=[team])

    def delete_team(self, team: str) -> None:
        with self._changing() as (registry, log):
            registry.members(team)
            del registry.teams[team]
            registry.shares = [sharing.without(share, team=team) for share in registry.shares]
            log("delete", teams=[team])

    def join(self, team: str, account: str, roles: Sequence[str] = ()) -> None:
        """Add a member, or set a member's roles."""
        with self._changing() as (registry, log):
            _join(registry, log, team, account, roles)

    def leave(self, team: str, account: str) -> None:
        """What the member shared with the team is withdrawn."""
        with self._changing() as (registry, log):
            if registry.members(team).pop(account, None) is None:
                raise NotFoundError(f"`{clip(account, 60)}` is not in {team}.", "`memfs team list` shows the members.")
            registry.shares = [sharing.without(s, team=team) if s.vault == account else s for s in registry.shares]
            log("leave", account=account, teams=[team])

    # Sharing

    def share(self, share: Share, by: str | None = None) -> Share:
        """Set the visibility of a vault or a page, in place of what it was."""
        with self._changing(by) as (registry, log):
            share = sharing.checked(registry, share)
            if (before := _take(registry, share.vault, share.page)) != [share]:
                teams = sharing.teams_in([*before, share])
                log("share", account=share.vault, teams=teams, share=compact(share))
            registry.shares.append(share)
        return share

    def unshare(self, vault: str, page: str | None, by: str | None = None) -> Share:
        """A vault is private again, and a page is as visible as its vault."""
        with self._changing(by) as (registry, log):
            if not (before := _take(registry, vault, page)):
                raise NotFoundError(f"{clip(page or vault, 60)} has no visibility of its own.", "Nothing was changed.")
            log("unshare", account=vault, teams=sharing.teams_in(before), share=compact(before[0]))
        return before[0]

    @contextmanager
    def _changing(self, by: str | None = None) -> Iterator[tuple[Registry, Log]]:
        from filelock import FileLock

        entries: list[Entry] = []

        def log(act: str, **details: Any) -> None:
            entries.append({"time": now(), "by": by, "act": act} | details)

        with files.explained("change", self.root):  # the lock's timeout is an OSError too
            if not self.root.is_dir():
                self.root.mkdir(0o700, parents=True, exist_ok=True)
            with FileLock(self.root / ".lock", timeout=LOCK_SECONDS):
                stored = files.read(self.root / REGISTRY)
                registry = self._decoded(stored)
                yield registry, log
                if entries:
                    files.append(self.root / LOG, "".join(f"{json.dumps(entry)}\n" for entry in entries).encode())
                if (entries or stored is None) and not files.replace(self.root / REGISTRY, registry.encode(), stored):
                    raise StorageError(f"{self.root / REGISTRY} was edited meanwhile.", "Try again.")

    def _decoded(self, stored: bytes | None) -> Registry:
        try:
            return Registry() if stored is None else Registry.decode(stored)
        except ValueError as error:
            raise StorageError(f"Cannot read {self.root}{os.sep}{REGISTRY}: {error}.", "Mend that file.") from error


def _join(registry: Registry, log: Log, team: str, account: str, roles: Sequence[str]) -> None:
    registry.kind_of(account)
    held = registry.members(team)[account] = sorted({checked_name(role, "a role") for role in roles})
    log("join", account=account, teams=[team], roles=held)


def _take(registry: Registry, vault: str, page: str | None) -> list[Share]:
    taken = [share for share in registry.shares if (share.vault, share.page) == (vault, page)]
    registry.shares = [share for share in registry.shares if share not in taken]
    return taken
