"""Forgetting."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say, say_json, warn
from memfs.cli.facts import say_facts
from memfs.errors import MemfsError
from memfs.text.markdown import printable
from memfs.text.tokens import clip, counted

if TYPE_CHECKING:
    from memfs.purge import Plan


@app.command()
def forget(
    id: Annotated[str | None, typer.Argument(metavar="[ID]", help="An id, or a unique start of one.")] = None,
    purge: Annotated[bool, typer.Option("--purge", help="Also remove its words from every file, for good.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --purge, do not ask first.")] = False,
    stale: Annotated[bool, typer.Option("--stale", help="Instead, archive old facts of little weight.")] = False,
    days: Annotated[int | None, typer.Option(help="With --stale, how old. Default: 180.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="With --stale or --purge, only show.")] = False,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Retract a fact, or the facts of a page or a message."""
    if stale and id is None and not purge:
        _archive(vault, 180 if days is None else days, dry_run, json)
        return
    if stale or id is None:
        raise MemfsError("`forget` needs either an id or --stale.", "`memfs facts` lists ids.")
    if days is not None or (dry_run and not purge):
        raise MemfsError("--days goes with --stale, and --dry-run with --stale or --purge.", "Nothing was forgotten.")
    if purge:
        _purge(vault, id, yes, dry_run, json)
        return
    with open_memory(vault) as memory:
        found = memory.forget(id)
    say_json(found) if json else say_facts(found)


def _purge(vault: Path | None, id: str, yes: bool, dry_run: bool, json: bool) -> None:
    with open_memory(vault) as memory:
        plan = memory._purge(id, dry_run=dry_run or not yes)
        if not yes or dry_run:
            for line in _preview(plan):
                print(printable(line), file=sys.stdout if dry_run and not json else sys.stderr)
        if not yes and not dry_run:
            if not _agreed():
                raise MemfsError("Nothing was purged.", "Answer y, or pass --yes in a script.")
            plan = memory._purge(id)
    if json:
        say_json(
            {
                "purged": not dry_run,
                "facts": [f.id for f in plan.facts],
                "sources": list(plan.spans),
                "left": plan.left(),
            }
        )
    elif not dry_run:
        say(f"Purged {counted(len(plan.facts), 'fact')}, and words in {_places(plan)}.")
        say("\n".join(plan.left()))


def _preview(plan: "Plan") -> list[str]:
    wordings = {fact.text for fact in plan.facts}
    return [
        f"This removes, for good, from {_places(plan)} and every page and log:",
        *(f"  {fact.id}  {fact.text}" for fact in plan.facts),
        *(f"  “{clip(quote, 200)}”" for quote in plan.quotes if quote not in wordings),
        *(f"  the name of the conversation or task “{name}”" for name in plan.names),
        *plan.left(),
    ]


def _places(plan: "Plan") -> str:
    return counted(len(plan.spans), "message or output", "messages or outputs")


def _agreed() -> bool:
    print("Purge? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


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
