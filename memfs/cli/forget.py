"""Forgetting."""

from pathlib import Path
from typing import Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say_json, warn
from memfs.cli.facts import say_facts
from memfs.errors import MemfsError
from memfs.text.tokens import counted


@app.command()
def forget(
    id: Annotated[str | None, typer.Argument(metavar="[ID]", help="An id, or a unique start of one.")] = None,
    stale: Annotated[bool, typer.Option("--stale", help="Instead, archive old facts of little weight.")] = False,
    days: Annotated[int | None, typer.Option(help="With --stale, how old. Default: 180.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="With --stale, only list them.")] = False,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Retract a fact, or the facts of a page or a message."""
    if stale and id is None:
        _archive(vault, 180 if days is None else days, dry_run, json)
        return
    if stale or id is None:
        raise MemfsError("`forget` needs either an id or --stale.", "`memfs facts` lists ids.")
    if dry_run or days is not None:
        raise MemfsError("--days and --dry-run go with --stale.", "Nothing was forgotten.")
    with open_memory(vault) as memory:
        found = memory.forget(id)
    say_json(found) if json else say_facts(found)


def _archive(vault: Path | None, days: int, dry_run: bool, json: bool) -> None:
    with open_memory(vault) as memory:
        found = memory.archive_stale(days, dry_run=dry_run)
    say_json(found) if json else say_facts(found)
    if not found:
        warn(f"No fact of little weight has gone unmentioned for {counted(days, 'day')}.")
    elif dry_run:
        warn(f"Would archive {counted(len(found), 'fact')}.")
    else:
        warn(f"Archived {counted(len(found), 'fact')}. `memfs restore ID` brings one back.")
