"""A hub's accounts, teams, keys, shares and limits."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, Self, get_args

from memfs.errors import MemfsError, NotFoundError
from memfs.records import compact
from memfs.text.tokens import clip

FORMAT = 1
NAME = re.compile(r"[a-z0-9](?:[a-z0-9._-]{0,38}[a-z0-9])?")
RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?")  # Windows has no folders of these names
ADMIN = "admin"
RATE = 6000  # requests a minute
QUOTA = 10 << 30  # bytes

Kind = Literal["user", "agent"]
Visibility = Literal["private", "team", "restricted", "agent"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Key:
    id: str
    account: str
    sha256: str
    created: str
    label: str = ""
    revoked: str | None = None
    seen_by: str | None = None  # the admin who added the account, and was shown this key
    counts_as: str | None = None  # of one that its owner made: the key whose rate it shares


@dataclass(frozen=True, slots=True, kw_only=True)
class Share:
    """Who reads a vault, or one scene or skill of it."""

    vault: str
    page: str | None = None
    visibility: Visibility
    teams: tuple[str, ...] = ()
    users: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()  # each as `team:role`
    agents: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Limits:
    """By `key:ID`, by account, or for the whole hub under "". 0 is no limit."""

    rates: dict[str, int] = field(default_factory=dict)
    quotas: dict[str, int] = field(default_factory=dict)

    def rate(self, key: Key) -> int:
        return next((self.rates[name] for name in (f"key:{key.id}", key.account, "") if name in self.rates), RATE)

    def quota(self, account: str) -> int:
        return self.quotas.get(account, self.quotas.get("", QUOTA))


@dataclass(slots=True)
class Registry:
    """Each account owns the vault of its name."""

    accounts: dict[str, Kind] = field(default_factory=dict)
    teams: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # team, member, roles
    keys: dict[str, Key] = field(default_factory=dict)
    shares: list[Share] = field(default_factory=list)
    limits: Limits = field(default_factory=Limits)

    def take(self, other: "Registry") -> None:
        for each in fields(self):
            setattr(self, each.name, getattr(other, each.name))

    def teams_of(self, account: str) -> dict[str, list[str]]:
        return {team: members[account] for team, members in self.teams.items() if account in members}

    def keys_of(self, account: str) -> list[Key]:
        """Those that work, oldest first."""
        return [key for key in self.keys.values() if key.account == account and not key.revoked]

    def kind_of(self, account: str) -> Kind:
        if account not in self.accounts:
            raise NotFoundError(f"This hub has no account `{clip(account, 60)}`.", "Check the name.")
        return self.accounts[account]

    def members(self, team: str) -> dict[str, list[str]]:
        if team not in self.teams:
            raise NotFoundError(f"This hub has no team `{clip(team, 60)}`.", "`memfs team create` makes one.")
        return self.teams[team]

    def encode(self) -> bytes:
        keys, shares = ([compact(each) for each in records] for records in (self.keys.values(), self.shares))
        data = {"format": FORMAT, "accounts": self.accounts, "teams": self.teams, "keys": keys, "shares": shares}
        return json.dumps(data | {"limits": asdict(self.limits)}, indent=1).encode() + b"\n"

    @classmethod
    def decode(cls, stored: bytes) -> Self:
        """Raises `ValueError` for anything that memfs would not have written, so that a slip grants nothing."""
        try:
            data = json.loads(stored)
            if data["format"] != FORMAT:
                raise ValueError(f"it has format {data['format']}, and this memfs reads {FORMAT}")
            accounts = {name: _among(kind, Kind) for name, kind in data["accounts"].items()}
            teams = {team: {name: list(_texts(roles)) for name, roles in members.items()}
                     for team, members in data["teams"].items()}  # fmt: skip
            if odd := [name for name in accounts if not NAME.fullmatch(name)]:
                raise ValueError(f"{odd[0]!r} is no account's name")
            keys = {key["id"]: Key(**key) for key in data["keys"]}
            limits = Limits(**{name: _counts(each) for name, each in data.get("limits", {}).items()})
            return cls(accounts, teams, keys, [*map(_share, data["shares"])], limits)
        except (KeyError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError(f"{type(error).__name__}: {error}") from error


def checked_name(name: str, what: str) -> str:
    """An account's name is also its vault's folder, so it is plain and has one letter case."""
    if not NAME.fullmatch(name) or RESERVED.fullmatch(name):
        hint = "Use up to 40 lower-case letters and digits, with . _ or - between them."
        raise MemfsError(f"`{clip(name, 60)}` cannot name {what}.", hint)
    return name


def no_vault(name: str) -> NotFoundError:
    return NotFoundError(f"This hub has no vault named {name}.", "`memfs team list` shows the accounts.")


def _share(data: Mapping[str, Any]) -> Share:
    readers = {name: _texts(data.get(name, [])) for name in ("teams", "users", "roles", "agents")}
    return Share(**{**data, **readers, "visibility": _among(data["visibility"], Visibility)})


def _among(value: Any, choices: Any) -> Any:
    if value not in get_args(choices):
        raise ValueError(f"{value!r} is none of {', '.join(get_args(choices))}")
    return value


def _texts(values: object) -> tuple[str, ...]:
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise ValueError(f"{values!r} is no list of names")
    return tuple(values)


def _counts(values: dict[str, Any]) -> dict[str, int]:
    if odd := [value for value in values.values() if type(value) is not int or value < 0]:
        raise ValueError(f"{odd[0]!r} is no limit")
    return values
