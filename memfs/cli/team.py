"""`memfs team`: a hub's accounts, teams, keys and shares. It works on the stored hub, also while a server runs."""

import atexit
import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from memfs.cli.app import JsonOption, app, say, say_json, warn
from memfs.errors import MemfsError

if TYPE_CHECKING:
    from memfs.server.hub import AnyHub
    from memfs.server.hub.registry import Registry, Share

team = typer.Typer(help="Manage a hub's accounts, teams, keys and shares.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(team, name="team")

HubOption = Annotated[
    str | None,
    typer.Option("--hub", metavar="DIR|URL", envvar="MEMFS_HUB", help="The hub's folder, or postgresql://…."),
]
Account = Annotated[str, typer.Argument(metavar="NAME", help="A person's or an agent's account.")]
Team = Annotated[str, typer.Argument(metavar="TEAM")]
Roles = Annotated[
    list[str] | None, typer.Option("--role", metavar="ROLE", help="`admin`, or any name of your own. Repeatable.")
]
PageName = Annotated[
    str | None,
    typer.Argument(metavar="[PAGE]", help="A scene, a skill, wiki/PROJECT or code/PROJECT. Default: the whole vault."),
]

# These are about this machine, or would write where a hub on PostgreSQL does not see it.
NOT_ON_A_HUB = ("demo", "init", "connect", "watch", "mcp", "serve", "capture", "rules", "run", "team", "pull", "push")


class Visibility(StrEnum):
    private = "private"
    team = "team"
    restricted = "restricted"
    agent = "agent"


@team.command()
def add(
    name: Account,
    agent: Annotated[bool, typer.Option("--agent", help="It is an agent, not a person.")] = False,
    into: Annotated[str | None, typer.Option("--team", metavar="TEAM", help="Also join this team.")] = None,
    roles: Roles = None,
    adopt: Annotated[bool, typer.Option("--adopt", help="Give it the hub's vault of that name.")] = False,
    source: Annotated[Path | None, typer.Option("--from", metavar="DIR", help="Give it a copy of this vault.")] = None,
    hub: HubOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a person or an agent with a vault of its own, and print its first key."""
    if roles and not into:
        raise MemfsError("A role is held in a team.", "Give --team too.")
    opened = _open(hub, new=True)
    opened.add_account(name, "agent" if agent else "user", {into: roles or []} if into else {}, adopt, source)
    _print_key(opened, name, "", as_json)


@team.command()
def remove(name: Account, hub: HubOption = None) -> None:
    """Remove an account with its keys and shares. Its vault stays."""
    opened = _open(hub)
    opened.remove_account(name)
    say(f"Removed {name}. Its vault stays in {opened.place if opened.is_remote else opened.vaults / name}.")


@team.command()
def export(
    name: Account, folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")], hub: HubOption = None
) -> None:
    """Copy a vault out of the hub, as an ordinary vault."""
    _open(hub).export(name, folder)
    say(f"Copied the vault of {name} to {folder}.")


@team.command()
def erase(name: Account, hub: HubOption = None) -> None:
    """Delete for good the vault that a removed account has left."""
    _open(hub).erase(name)
    say(f"Erased the vault of {name}.")


@team.command()
def move(
    target: Annotated[str, typer.Argument(metavar="DIR|URL", help="A new folder, or a database with no hub.")],
    hub: HubOption = None,
) -> None:
    """Copy the whole hub, with its keys and its log. Stop its servers first."""
    source, new = _open(hub), _open(target, new=True)
    new.take_over(source, lambda name: warn(f"copied the vault of {name}"))
    say(f"The hub is now in {new.place}, and the same keys open it. {source.place} is unchanged.")


@team.command(context_settings={"ignore_unknown_options": True})
def run(
    name: Account,
    command: Annotated[list[str], typer.Argument(metavar="COMMAND...", help="Such as `ingest FILE`.")],
    cache: Annotated[
        Path | None, typer.Option(metavar="DIR", help="On PostgreSQL, use a server's copies and not a new one.")
    ] = None,
    hub: HubOption = None,
) -> None:
    """Run a memfs command on an account's vault."""
    from memfs.cli import MODULES, application

    if command[0] not in MODULES or command[0] in NOT_ON_A_HUB:
        allowed = ", ".join(each for each in MODULES if each not in NOT_ON_A_HUB)
        raise MemfsError(f"`{command[0]}` is no command for a hub's vault.", f"Choose from {allowed}.")
    opened = _open(hub, cache=cache)
    opened.registry().kind_of(name)
    os.environ["MEMFS_VAULT"] = str(opened.vault(name))
    application(command[0])(command, prog_name=f"memfs team run {name}")


@team.command()
def key(
    name: Account,
    label: Annotated[str, typer.Option(metavar="TEXT", help="Where it is used.")] = "",
    hub: HubOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a new key for an account."""
    _print_key(_open(hub), name, label, as_json)


@team.command()
def revoke(
    id: Annotated[str, typer.Argument(metavar="KEY", help="Its id from `memfs team list`, or the key itself.")],
    hub: HubOption = None,
) -> None:
    """Revoke a key. A running server refuses it from the next request on."""
    revoked, *later = _open(hub).revoke_key(id)
    say(f"Revoked the key {revoked.id} of {revoked.account}.")
    if later:
        say(f"Also revoked {', '.join(key.id for key in later)}, which its holder could have made.")


@team.command()
def create(name: Team, hub: HubOption = None) -> None:
    """Create a team."""
    _open(hub, new=True).create_team(name)
    say(f"Created the team {name}.")


@team.command()
def delete(name: Team, hub: HubOption = None) -> None:
    """Delete a team, and withdraw what was shared with it."""
    _open(hub).delete_team(name)
    say(f"Deleted the team {name}.")


@team.command()
def join(into: Team, name: Account, roles: Roles = None, hub: HubOption = None) -> None:
    """Put an account in a team, or set its roles there."""
    _open(hub).join(into, name, roles or ())
    say(f"{name} is in {into}{' as ' + ', '.join(roles) if roles else ''}.")


@team.command()
def leave(out_of: Team, name: Account, hub: HubOption = None) -> None:
    """Take an account out of a team, and withdraw what it shared with the team."""
    _open(hub).leave(out_of, name)
    say(f"{name} has left {out_of}.")


@team.command()
def share(
    name: Account,
    visibility: Annotated[Visibility, typer.Option(help="Who reads it.")],
    page: PageName = None,
    teams: Annotated[list[str] | None, typer.Option("--team", metavar="TEAM", help="For `team`.")] = None,
    users: Annotated[list[str] | None, typer.Option("--user", metavar="NAME", help="For `restricted`.")] = None,
    roles: Annotated[list[str] | None, typer.Option("--role", metavar="TEAM:ROLE", help="For `restricted`.")] = None,
    agents: Annotated[
        list[str] | None, typer.Option("--agent", metavar="NAME", help="For `restricted` or `agent`.")
    ] = None,
    hub: HubOption = None,
    as_json: JsonOption = False,
) -> None:
    """Set who reads an account's vault, or one part of it. The options for readers are repeatable."""
    from memfs.server.hub.registry import Share

    opened = _open(hub)
    wanted = Share(
        vault=name, page=_page(opened, name, page), visibility=visibility.value, teams=tuple(teams or ()),
        users=tuple(users or ()), roles=tuple(roles or ()), agents=tuple(agents or ()),
    )  # fmt: skip
    stored = opened.share(wanted)
    if as_json:
        say_json(stored)
    else:
        say(_described(stored))


@team.command()
def unshare(name: Account, page: PageName = None, hub: HubOption = None) -> None:
    """Make a vault private again, or a page as visible as its vault."""
    opened = _open(hub)
    opened.unshare(name, _page(opened, name, page))
    say(f"{page} is as visible as its vault." if page else f"The vault {name} is private, but for its shared pages.")


@team.command()
def limit(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="An account. Default: the whole hub.")] = None,
    key: Annotated[str | None, typer.Option("--key", metavar="KEY", help="Set the rate of one key.")] = None,
    rate: Annotated[
        int | None, typer.Option(min=0, max=10**9, metavar="N", help="Each key's requests a minute.")
    ] = None,
    quota: Annotated[str | None, typer.Option(metavar="SIZE", help="What a vault may hold, like 500MB.")] = None,
    hub: HubOption = None,
) -> None:
    """Set a rate limit or a quota, and show them all. 0 is no limit."""
    from memfs.text.sizes import parse_size

    if key and (name or quota is not None):
        raise MemfsError("A key has only a rate.", "Give --key with --rate alone.")
    if (name or key) and rate is None and quota is None:
        raise MemfsError("No limit is given.", "Add --rate or --quota, or name nobody to see them all.")
    opened = _open(hub)
    if rate is not None or quota is not None:
        opened.set_limits(name, key, rate, None if quota is None else parse_size(quota))
    say("\n".join(_limits(opened.registry())))


@team.command("list")
def list_all(hub: HubOption = None, as_json: JsonOption = False) -> None:
    """Show the accounts, teams, keys and shares."""
    registry = _open(hub).registry()
    keys = [
        {name: getattr(key, name) for name in ("id", "account", "label", "created", "revoked")}
        for key in registry.keys.values()
    ]
    if as_json:
        say_json({"accounts": registry.accounts, "teams": registry.teams, "keys": keys, "shares": registry.shares})
        return
    sections = {
        "Accounts": [f"{name} ({kind})" for name, kind in registry.accounts.items()],
        "Teams": [f"{name}: {_members(members)}" for name, members in registry.teams.items()],
        "Keys": [
            f"{key['id']}  {key['account']}  {key['created'][:10]}  {'revoked  ' * bool(key['revoked'])}{key['label']}"
            for key in keys
        ],
        "Shares": [_described(each) for each in registry.shares],
        "Limits": _limits(registry),
    }
    for title, lines in sections.items():
        say("\n  ".join([title, *(line.rstrip() for line in lines or ["none"])]))


@team.command()
def log(hub: HubOption = None, as_json: JsonOption = False) -> None:
    """Show every act on the hub's accounts, teams, keys and shares, oldest first."""
    entries = _open(hub).entries()[::-1]
    if as_json:
        say_json(entries)
    else:
        say("\n".join(map(_logged, entries)) or "Nothing has happened yet.")


def _open(place: str | None, new: bool = False, cache: Path | None = None) -> "AnyHub":
    """It is closed as the process ends."""
    from memfs.server.hub import open_hub

    if not place:
        raise MemfsError("No hub is named.", "Give --hub DIR, or set MEMFS_HUB.")
    hub = open_hub(place, cache)
    atexit.register(hub.close)
    if not (hub.exists() or new):
        raise MemfsError(f"{hub.place} is not a hub.", "`memfs team add NAME` starts one there.")
    return hub


def _limits(registry: "Registry") -> list[str]:
    from memfs.server.hub.registry import QUOTA, RATE
    from memfs.text.sizes import size_text

    rates, quotas = {"": RATE} | registry.limits.rates, {"": QUOTA} | registry.limits.quotas
    return [
        *(f"{name or 'each key'}: {f'{rate:,} a minute' if rate else 'any rate'}" for name, rate in rates.items()),
        *(f"{name or 'each vault'}: {size_text(size) if size else 'any size'}" for name, size in quotas.items()),
    ]


def _print_key(hub: "AnyHub", name: str, label: str, as_json: bool) -> None:
    secret, stored = hub.issue_key(name, label)
    if as_json:
        say_json({"account": name, "id": stored.id, "key": secret})
    else:
        warn(f"this key of {name} is shown only now; its id is {stored.id}")
        say(secret)


def _page(hub: "AnyHub", account: str, name: str | None) -> str | None:
    from memfs.memory import Memory, workspace_of
    from memfs.server.hub.sharing import page_id

    registry = hub.registry()
    registry.kind_of(account)
    if name is None:
        return None
    with Memory(hub.vault(account)) as memory:
        return page_id(workspace_of(memory), name, [share for share in registry.shares if share.vault == account])


def _members(members: dict[str, list[str]]) -> str:
    return ", ".join(f"{name} ({', '.join(roles)})" if roles else name for name, roles in members.items()) or "nobody"


def _described(share: "Share") -> str:
    readers = ", ".join((*share.teams, *share.users, *share.roles, *share.agents))
    return f"{share.vault} {share.page or '(whole vault)'}: {share.visibility}{readers and ': '}{readers}"


def _logged(entry: dict[str, Any]) -> str:
    from memfs.server.hub.registry import Share

    facts = (entry.get("account"), entry.get("key"), *entry.get("teams", ()), *entry.get("roles", ()))
    facts += tuple(f"{name} {entry[name]}" for name in ("rate", "quota") if name in entry)
    what = _described(Share(**entry["share"])) if "share" in entry else " ".join(filter(None, facts))
    return f"{entry.get('time', '')[:19]}Z  {entry.get('by') or '(operator)'}  {entry.get('act')}  {what}"
