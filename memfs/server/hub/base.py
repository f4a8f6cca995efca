"""What can be done on a hub, wherever it is kept."""

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfs.errors import MemfsError, NotFoundError
from memfs.records import compact
from memfs.server.hub import contents, edits, keys, rules, sharing
from memfs.server.hub.board import Board
from memfs.server.hub.edits import Log
from memfs.server.hub.registry import Key, Kind, Registry, Share, checked_name, no_vault
from memfs.server.hub.rules import Actor
from memfs.text.redact import redact
from memfs.text.times import now
from memfs.text.tokens import clip

if TYPE_CHECKING:
    from memfs.server.upkeep import Upkeep
    from memfs.server.vaults import Vaults
    from memfs.workspace import Workspace

Entry = dict[str, Any]


class AnyHub(ABC):
    """Any number of processes may use one. `by` is who acts: None for whoever runs `memfs team`."""

    place: str  # where it is kept, to be shown
    root: Path  # its folder on this machine
    board: Board
    is_remote = False

    @property
    def vaults(self) -> Path:
        return self.root / "vaults"

    def vault(self, account: str) -> Path:
        """The folder to open it by."""
        return self.vaults / checked_name(account, "an account")

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def create(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def registry(self) -> Registry:
        """As it is now, so that a revoked key fails at once. The caller must not change it."""

    @abstractmethod
    def entries(self) -> list[Entry]:
        """The log, newest first."""

    @abstractmethod
    def lease(self, name: str, wait: bool = False) -> AbstractContextManager[bool]:
        """Whether it was got. One holder has it at a time, until the block or the holder's process ends."""

    @abstractmethod
    def upkeep(self, vaults: "Vaults") -> "Upkeep":
        """A server's background work."""

    @abstractmethod
    def heads(self, names: Iterable[str]) -> dict[str, Callable[["Workspace"], None]]:
        """For each of these vaults whose folder is a copy: what brings its workspace up to this moment."""

    def waiting_jobs(self) -> int | None:
        """For the whole hub, where it has one queue."""
        return None

    @abstractmethod
    def vault_names(self) -> list[str]:
        """Also those whose accounts were removed."""

    @abstractmethod
    def export(self, name: str, folder: Path) -> None:
        """Copy a vault, as it is at one moment, into an empty folder."""

    @abstractmethod
    def _holds(self, name: str) -> bool: ...

    @abstractmethod
    def _store(self, name: str, source: Path) -> None:
        """Copy a vault in, whole or not at all."""

    @abstractmethod
    def _erase(self, name: str) -> None: ...

    @abstractmethod
    def _stored(self, entries: list[Entry]) -> AbstractContextManager[Registry]:
        """The registry, for one changer at a time. It is stored with the entries, if the block has made any."""

    # Vaults

    def erase(self, name: str) -> None:
        """Delete the vault that a removed account has left."""
        with self._changing() as (registry, log):
            if name in registry.accounts:
                raise MemfsError(f"{name} still has an account.", f"Run `memfs team remove {name}` first.")
            self._require(name)
            self._erase(name)
            log("erase", account=name)

    def take_over(self, source: "AnyHub", told: Callable[[str], object]) -> None:
        """Copy another hub into this empty one. The accounts come last, so that a second try can start over."""
        names, entries = source.vault_names(), list[Entry]()
        with self._stored(entries) as registry:
            if registry.accounts or registry.teams or self.entries() or set(self.vault_names()) - set(names):
                raise MemfsError(f"{self.place} is in use as a hub.", "Give a new database, or a new folder.")
        for name in names:
            with (
                tempfile.TemporaryDirectory(prefix="memfs-move-") as scratch,
                contents.passing(Path(scratch)) as folder,
            ):
                source.export(name, folder)
                if self._holds(name):
                    self._erase(name)
                self._store(name, folder)
            told(name)
        with self._stored(entries) as registry:
            registry.take(source.registry())
            entries += [*reversed(source.entries()), {"time": now(), "by": None, "act": "move"}]

    def set_limits(self, account: str | None, key: str | None, rate: int | None, quota: int | None) -> None:
        """The hub's own, or else an account's or one key's. 0 is no limit."""
        with self._changing() as (registry, log):
            limits = registry.limits
            if key:
                found = keys.counted(registry, keys.named(registry, key))
                account, key = found.account, found.id
            elif account:
                registry.kind_of(account)
            if rate is not None:
                limits.rates[f"key:{key}" if key else account or ""] = rate
            if quota is not None:
                limits.quotas[account or ""] = quota
            given = {"account": account, "key": key, "rate": rate, "quota": quota}
            log("limit", **{name: value for name, value in given.items() if value is not None})

    # Accounts and keys

    def add_account(
        self, name: str, kind: Kind, teams: Mapping[str, Sequence[str]], adopt: bool = False, source: Path | None = None
    ) -> None:
        """`teams` gives its roles in each team that it joins. Its vault is new, or a copy of `source`."""
        checked_name(name, "an account")
        with self._changing() as (registry, log), ExitStack() as stack:
            if name in registry.accounts:
                raise MemfsError(f"The account {name} exists already.", "`memfs team key` gives it another key.")
            # It may be the private memory of an earlier holder of the name.
            if (held := self._holds(name)) and (source or not adopt):
                hint = f"Give it to {name} with --adopt alone, or delete it with `memfs team erase {name}`."
                raise MemfsError(f"This hub has a vault named {name} already.", hint)
            registry.accounts[name] = kind
            log("add", account=name, kind=kind)
            for team, roles in teams.items():
                edits.join(registry, log, team, name, roles)
            if held:
                self._adopt(name)
            else:
                self._store(name, stack.enter_context(contents.of_vault(source) if source else contents.of_new()))

    def remove_account(self, name: str) -> None:
        """Its vault stays."""
        with self._changing() as (registry, log):
            registry.kind_of(name)
            log("remove", account=name, teams=list(registry.teams_of(name)))
            del registry.accounts[name]
            for members in registry.teams.values():
                members.pop(name, None)
            registry.limits.rates.pop(name, None)
            registry.limits.quotas.pop(name, None)
            registry.keys = {id: key for id, key in registry.keys.items() if key.account != name}
            registry.shares = [sharing.without(s, account=name) for s in registry.shares if s.vault != name]

    def issue_key(self, account: str, label: str = "") -> tuple[str, Key]:
        with self._changing() as (registry, log):
            registry.kind_of(account)
            return edits.issue(registry, log, account, label)

    def revoke_key(self, id: str) -> list[Key]:
        """The key, and then those that the account has made itself since: whoever held it may have made them."""
        with self._changing() as (registry, log):
            key, held = keys.named(registry, id), list(registry.keys.values())
            later = (each for each in held[held.index(key) + 1 :] if each.account == key.account)
            revoked = [key, *(each for each in later if each.counts_as and not each.revoked)]
            for each in revoked:
                edits.revoke(registry, log, each)
            return revoked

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
            edits.join(registry, log, team, account, roles)

    def leave(self, team: str, account: str) -> None:
        """What the member shared with the team is withdrawn."""
        with self._changing() as (registry, log):
            if account not in registry.members(team):
                raise NotFoundError(f"`{clip(account, 60)}` is not in {team}.", "`memfs team list` shows the members.")
            edits.leave(registry, log, team, account)

    # What an account may ask for, within the rules

    def add_member(self, admin: Actor, team: str, name: str, kind: Kind) -> tuple[str, Key]:
        """A new account with an empty vault and no role, and its first key."""
        checked_name(name, "an account")
        with self._acting(admin) as (registry, log):
            rules.require_may_add(registry, admin.name, team, name, self._holds(name))
            registry.accounts[name] = kind
            log("add", account=name, kind=kind)
            edits.join(registry, log, team, name, ())
            with contents.of_new() as source:
                self._store(name, source)
            return edits.issue(registry, log, name, "", seen_by=admin.name)

    def remove_member(self, admin: Actor, team: str, name: str) -> None:
        """The account stays, with its keys and its vault."""
        with self._acting(admin) as (registry, log):
            rules.require_may_remove(registry, admin.name, team, name)
            edits.leave(registry, log, team, name)

    def make_own_key(self, owner: Actor, label: str) -> tuple[str, Key]:
        if not label.isprintable():  # the operator's terminal shows it
            raise MemfsError("A key's label has a line break or a control character.", "Use plain text.")
        with self._acting(owner) as (registry, log):
            paced = keys.slowest(registry, owner.name)
            if seen := rules.replaced_by_new_key(registry, owner.name):
                edits.revoke(registry, log, seen)
                for share in [each for each in registry.shares if each.vault == owner.name]:  # the admin's, perhaps
                    edits.unshare(registry, log, share.vault, share.page)
            # Every request reads the registry, so making and revoking keys must not grow it. The log keeps them.
            for key in list(registry.keys.values()):
                if key.account == owner.name and key.counts_as and key.revoked:
                    del registry.keys[key.id]
            return edits.issue(registry, log, owner.name, redact(label), counts_as=paced.id)

    def revoke_own_key(self, owner: Actor, id: str) -> Key:
        with self._acting(owner) as (registry, log):
            edits.revoke(registry, log, key := rules.revocable(registry, owner.name, id))
            return key

    # Sharing

    def share(self, share: Share, by: str | None = None) -> Share:
        """Set the visibility of a vault or a page, in place of what it was."""
        with self._changing(by) as (registry, log):
            share = sharing.checked(registry, share)
            if (before := edits.take_share(registry, share.vault, share.page)) != [share]:
                teams = sharing.teams_in([*before, share])
                log("share", account=share.vault, teams=teams, share=compact(share))
            registry.shares.append(share)
        return share

    def unshare(self, vault: str, page: str | None, by: str | None = None) -> Share:
        """A vault is private again, and a page is as visible as its vault."""
        with self._changing(by) as (registry, log):
            return edits.unshare(registry, log, vault, page)

    def _adopt(self, name: str) -> None:  # noqa: B027
        """Make sure that what is held under this name opens."""

    def _require(self, name: str) -> None:
        if not self._holds(checked_name(name, "an account")):
            raise no_vault(name)

    @contextmanager
    def _changing(self, by: str | None = None) -> Iterator[tuple[Registry, Log]]:
        entries: list[Entry] = []

        def log(act: str, **details: Any) -> None:
            entries.append({"time": now(), "by": by, "act": act} | details)

        with self._stored(entries) as registry:
            yield registry, log

    @contextmanager
    def _acting(self, actor: Actor) -> Iterator[tuple[Registry, Log]]:
        with self._changing(actor.name) as (registry, log):
            rules.require_present(registry, actor)
            yield registry, log
