"""What memfs registers with each client, and in which file."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memfs.errors import MemfsError
from memfs.integrations import homes
from memfs.integrations.hooks.outputs import MATCHERS, SHELLS
from memfs.integrations.hooks.protocol import EVENTS
from memfs.integrations.hooks.worker import PYTHON

HOOK_MODULE = "memfs.cli.hook"
# Context reaches the model with the call's result. Claude Code edits no file unread, so there a trap comes in time.
OPENING = {"claude-code": "^(Read|Edit|MultiEdit|Write|NotebookEdit)$", "codex": "^apply_patch$"}
TIMEOUT = 15  # seconds; a hook gives up by itself well before
END_TIMEOUT = 3  # the most that Codex allows as it closes
# Clients give a server few of their variables, and it must find the same folders as the hooks.
PASSED_ON = ("MEMFS_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
CUTS_FAILURES = (
    "Claude Code cuts a failed command's output to 10,000 characters before any hook sees it. memfs tells the agent "
    "how to get the rest."
)
KEEPS_RESULTS = (
    "Codex lets no hook shorten what its `exec` tool returns, which most of its models use. memfs stores those "
    "results; only `memfs serve --offload` replaces them with digests."
)
CURSOR = "Cursor shows no line when memory is injected, gives subagents none, and lets a hook shorten only MCP results."


@dataclass(frozen=True, slots=True)
class Client:
    name: str
    servers: Path  # the file that lists its MCP servers
    hooks: Path | None = None
    history: tuple[Path, ...] = ()
    then: str = ""  # what is left for the person to do
    limits: tuple[str, ...] = ()  # what it lets no hook do
    skills: Path | None = None


def client_named(name: str) -> Client:
    claude, codex, cursor = homes.claude_home(), homes.codex_home(), homes.cursor_home()
    clients = [
        Client(
            "claude-code", homes.claude_servers(), claude / "settings.json", (claude / "projects",),
            "Restart Claude Code.", (CUTS_FAILURES,), claude / "skills",
        ),
        Client(
            "codex", codex / "config.toml", codex / "hooks.json", (codex / "sessions", codex / "archived_sessions"),
            "Restart Codex, and trust the new hooks under /hooks: it skips them until you do.", (KEEPS_RESULTS,),
            codex / "skills",
        ),
        Client(
            "cursor", cursor / "mcp.json", cursor / "hooks.json", (),
            "Restart Cursor.", (CURSOR,), cursor / "skills",
        ),
        Client(
            "claude-desktop", homes.desktop_home() / homes.DESKTOP_SETTINGS,
            then="Restart Claude Desktop. It has no hooks; for past chats, export your data and run `memfs ingest`.",
        ),
    ]  # fmt: skip
    if not (found := next((client for client in clients if client.name == name), None)):
        raise MemfsError(f"Unknown client `{name:.40}`.", f"Choose {', '.join(client.name for client in clients)}.")
    return found


def server_entry(client: str, vault: Path) -> dict[str, Any]:
    command, *arguments = _checked([*PYTHON, "-m", "memfs", "mcp", "--client", client, "--vault", str(vault)])
    variables = {name: _absolute(value) for name in PASSED_ON if (value := os.environ.get(name))}
    kind = {"type": "stdio"} if client in ("claude-code", "cursor") else {}
    return kind | {"command": command, "args": arguments} | ({"env": variables} if variables else {})


def hook_entries(client: str, vault: Path) -> dict[str, dict[str, Any]]:
    """One entry for each event's list."""
    home = [_absolute(folder)] if (folder := os.environ.get("MEMFS_HOME")) else []
    words = _checked([*PYTHON, "-m", HOOK_MODULE, client, str(vault), *home])
    entries: dict[str, dict[str, Any]] = {}
    for event, moment in EVENTS[client].items():
        hook = _command(client, words) | {"timeout": END_TIMEOUT if moment == "end" else TIMEOUT}
        matcher = {"matcher": MATCHERS[client]} if moment == "result" and client in MATCHERS else {}
        matcher = {"matcher": SHELLS} if moment == "failure" else matcher
        matcher = {"matcher": OPENING[client]} if moment == "editing" else matcher
        entries[event] = hook if client == "cursor" else matcher | {"hooks": [{"type": "command", **hook}]}
    return entries


def words_of(entry: object) -> list[str]:
    """A server's or hook's command and arguments."""
    if not isinstance(entry, dict):
        return []
    arguments = entry.get("args")
    return [str(word) for word in (entry.get("command", ""), *(arguments if isinstance(arguments, list) else ()))]


def is_own_hook(hook: object) -> bool:
    return bool(re.search(rf"(?<!\S)'?-m'? '?{re.escape(HOOK_MODULE)}\b", " ".join(words_of(hook))))


def names_vault(command: str, vault: Path) -> bool:
    """In any of the ways in which `hook_entries` quotes it."""
    spellings = (str(vault), shlex.quote(str(vault)), "'" + str(vault).replace("'", "''") + "'")
    return any(f" {each} " in f"{command} " for each in spellings)


def is_own_server(entry: object) -> bool:
    """Also one that a person wrote, to run `memfs mcp`."""
    words = [Path(word).stem for word in words_of(entry)]
    return "memfs" in words and "mcp" in words[words.index("memfs") :]


def _command(client: str, words: Sequence[str]) -> dict[str, Any]:
    if sys.platform != "win32":
        return {"command": shlex.join(words)}
    if client == "claude-code":  # its shell there may be Bash or PowerShell; with `args` it uses none
        return {"command": words[0], "args": list(words[1:])}
    return {"command": "& " + " ".join("'" + word.replace("'", "''") + "'" for word in words)}


def _checked(words: list[str]) -> list[str]:
    """Clients fill in `${NAME}` wherever it stands, and no quoting stops them."""
    if odd := next((word for word in words if "${" in word or not word.isprintable()), None):
        raise MemfsError(f"A client's settings cannot hold the path {odd!r}.", "Use a folder with a plainer name.")
    return words


def _absolute(folder: str) -> str:
    return str(Path(folder).expanduser().absolute())
