"""Connecting an agent that the person already uses."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say, say_json, warn
from memfs.cli.projects import offer_repository
from memfs.cli.write import offer
from memfs.errors import MemfsError
from memfs.text.tokens import counted

if TYPE_CHECKING:
    from memfs.ingest import Ingested
    from memfs.integrations.connect.settings import Edit

SIGNS = {"add": "+", "update": "~", "remove": "-"}
ALLOW = "Let {} call memfs's tools without asking each time? All that they change can be undone."
TO_ALLOW = "It will ask before each call of `remember`. To allow memfs's tools, run this again with --allow-tools."


@app.command()
def connect(
    name: Annotated[str, typer.Argument(metavar="CLIENT", help="claude-code, codex, cursor or claude-desktop.")],
    remove: Annotated[bool, typer.Option("--remove", help="Take memfs out of its settings. The vault stays.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
    history: Annotated[
        bool | None, typer.Option("--history/--no-history", help="Import its past conversations. Default: ask.")
    ] = None,
    allow: Annotated[
        bool | None,
        typer.Option("--allow-tools/--no-allow-tools", help="Let it call memfs's tools unasked. Default: ask."),
    ] = None,
    attach: Annotated[
        bool | None, typer.Option("--attach/--no-attach", help="Attach the repository that you are in. Default: ask.")
    ] = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Give an agent this memory: register the MCP server, and hooks where it has them."""
    from memfs.config import find_vault
    from memfs.integrations.connect import clients, settings
    from memfs.integrations.connect.history import transcripts_of
    from memfs.memory import Memory

    client, root = clients.client_named(name), find_vault(vault).resolve()
    if allow and name not in settings.ALLOWING:
        raise MemfsError(f"memfs cannot allow its tools in {name}.", "Allow them there, when it first asks.")
    edits = settings.plan(client, None if remove else root, allow)
    # It is offered only along with other changes, so that a person who said no is not asked again.
    offered = allow is None and edits and not remove and (allowing := settings.plan(client, root, True)) != edits
    if offered and not (json or dry_run) and sys.stdin.isatty():
        edits, offered = allowing if typer.confirm(ALLOW.format(name), default=True) else edits, False
    if not dry_run:
        if not remove:
            Memory.init(root).close()
        settings.apply(edits)
    if not json:
        _show(edits)
        say(_outcome(name, None if remove else root, bool(edits), dry_run, client.then))
        for line in (*(client.limits if edits and not remove else ()), *[TO_ALLOW] * bool(offered)):
            say(line)
    past = [] if remove or dry_run or history is False else transcripts_of(client)
    if past and history is None and edits and not json:
        history = _offered(name, len(past))
    imported = _imported(root, past) if history and past else None
    if json:
        changes = {str(edit.path): edit.changes for edit in edits}
        say_json({"client": name, "vault": root, "changes": changes, "written": not dry_run, "imported": imported})
    elif imported:
        stored = f"{counted(imported.stored, 'event')} from {counted(imported.conversations, 'conversation')}"
        say(f"Stored {stored}. Facts and pages follow in the background; `memfs status` shows what waits.")
    elif history and not (remove or dry_run):
        warn(f"memfs found no history of {name} that it can read.")
    if not (remove or dry_run):
        _go_on(name, root, attach if attach or (not json and (edits or sys.stdin.isatty())) else False, json)


def _go_on(name: str, root: Path, attach: bool | None, json: bool) -> None:
    """After the history, so that a commit which a conversation made is not stored again."""
    if attach is not False:
        offer_repository(root, asked=bool(attach), quiet=json)
    if not json and sys.stdin.isatty():
        with open_memory(root) as memory:
            offer(memory, name)


def hook_rows(hooks: Mapping[str, Mapping[str, str]]) -> list[tuple[str, str]]:
    """For `memfs status`."""
    from memfs.integrations.connect.state import MISSING, NEVER

    rows = []
    for name, runs in hooks.items():
        if set(runs.values()) <= {NEVER, MISSING}:
            advice = "Codex skips them until you trust them under /hooks" if name == "codex" else "restart it"
            rows.append(("Hooks", f"{name}: none has run; {advice}"))
        else:
            rows.append(("Hooks", f"{name}, last run (UTC)"))
            times = {
                event: time if time in (NEVER, MISSING) else time[:16].replace("T", " ") for event, time in runs.items()
            }
            rows += [("", f"  {event:20}{time}") for event, time in times.items()]
        if MISSING in runs.values():
            rows.append(("", f"  Run `memfs connect {name}` again, for the hooks that it lacks."))
    return rows


def _show(edits: "list[Edit]") -> None:
    for edit in edits:
        say(f"{edit.path}{' (new)' * (edit.before is None)}{' (now empty, so deleted)' * (edit.after is None)}")
        for command in dict.fromkeys(change.command for change in edit.changes):
            for change in edit.changes:
                if change.command == command:
                    say(f"  {SIGNS[change.action]} {change.setting}")
            if command:
                say(f"      {command}")


def _outcome(name: str, root: Path | None, changed: bool, dry_run: bool, then: str) -> str:
    if not changed:
        return f"{name} is {f'already connected to {root}' if root else 'not connected'}. Nothing was changed."
    if dry_run:
        return "This was a dry run. Nothing was changed."
    return f"Connected {name} to {root}. {then}" if root else f"Disconnected {name}. The vault is as it was."


def _offered(name: str, count: int) -> bool:
    found = counted(count, "past conversation")
    if sys.stdin.isatty() and typer.confirm(f"Import {found} of {name}?", default=True):
        return True
    say(f"To import {found}, run this again with --history.")
    return False


def _imported(root: Path, paths: list[Path]) -> "Ingested":
    from memfs.cli.progress import shown_progress
    from memfs.integrations.connect.history import import_history
    from memfs.integrations.hooks import worker
    from memfs.memory import Memory, workspace_of

    with Memory(root) as memory, shown_progress() as progress:
        report = import_history(workspace_of(memory), paths, progress)
    for problem in report.problems:
        warn(problem)
    worker.wake(root)
    return report
