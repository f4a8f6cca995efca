"""Forgetting."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say, say_json, warn
from memfs.cli.facts import fact_line, say_acted, say_facts
from memfs.errors import MemfsError
from memfs.markdown.escape import printable
from memfs.text.ids import PREFIX
from memfs.text.tokens import counted

if TYPE_CHECKING:
    from memfs import Memory
    from memfs.editing.revival import Forgotten
    from memfs.purge import Purge
    from memfs.records import Fact


@app.command()
def forget(
    what: Annotated[
        list[str] | None, typer.Argument(metavar="[ID | WORDS]", help="An id, a page, or words that the facts hold.")
    ] = None,
    purge: Annotated[bool, typer.Option("--purge", help="Also remove its words from every file, for good.")] = False,
    text: Annotated[
        str | None,
        typer.Option(
            metavar="WORDS", help="With --purge, remove this string everywhere; - reads it from standard input."
        ),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With words or --purge, do not ask first.")] = False,
    stale: Annotated[bool, typer.Option("--stale", help="Instead, archive old facts of little weight.")] = False,
    days: Annotated[int | None, typer.Option(help="With --stale, how old. Default: 180.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Retract a fact, or the facts of a page or a message."""
    name = " ".join(what) if what else None
    if [name is not None, text is not None, stale].count(True) != 1 or (stale and purge):
        raise MemfsError("`forget` needs one of an id, words, --purge --text or --stale.", "`memfs facts` lists ids.")
    if (days is not None and not stale) or (text is not None and not purge):
        raise MemfsError("--days goes with --stale, and --text with --purge.", "Nothing was forgotten.")
    if stale:
        _archive(vault, 180 if days is None else days, dry_run, json)
        return
    with open_memory(vault) as memory:
        if purge:
            _purge(memory, name, _typed() if text == "-" else text, yes, dry_run, json)
            return
        listed = memory.forget(name or "", dry_run=True)
        found = listed if dry_run else _retract(memory, name or "", listed, yes)
    say_json(found) if json else say_facts(found) if dry_run else say_acted(found)


def _retract(memory: "Memory", name: str, found: "Forgotten", yes: bool) -> list["Fact"]:
    by_words = found.by_words
    # A page's name needs no answer in a script. At a terminal it may have been meant as a word.
    if not yes and (by_words or (sys.stdin.isatty() and not PREFIX.fullmatch(name.strip().lower()))):
        _ask([f"This retracts {counted(len(found), 'fact')}:", *(f"  {fact_line(fact)}" for fact in found)], "Forget")
    return [each for fact in found for each in memory.forget(fact.id)] if by_words else memory.forget(name)


def _purge(memory: "Memory", name: str | None, text: str | None, yes: bool, dry_run: bool, json: bool) -> None:
    plan = memory.purge(name, text=text, dry_run=dry_run or not yes)
    if not yes and not dry_run:
        if plan.listing:
            _ask([*_listed(plan, "This removes, for good"), *plan.left], "Purge")
        plan = memory.purge(name, text=text, agreed=plan)
    if json:
        ids = {"facts": [fact.id for fact in plan.facts], "revived": [fact.id for fact in plan.revived]}
        named = {name: getattr(plan, name) for name in ("sources", "events", "pages", "names", "left")}
        say_json({"purged": not dry_run} | ids | named)
    elif dry_run:
        say("\n".join([*_listed(plan, "This would remove, for good"), *plan.left]))
    else:
        say("\n".join([_counts(plan, "Purged") + ".", *_revived(plan), *plan.left]))


def _listed(plan: "Purge", opening: str) -> list[str]:
    return [_counts(plan, opening + ",") + ":" * bool(plan.listing), *(f"  {x}" for x in plan.listing), *_revived(plan)]


def _counts(plan: "Purge", opening: str) -> str:
    if not plan.listing:
        return "No file that memfs writes has those words"
    events = counted(len(plan.events), "message or output", "messages or outputs")
    return f"{opening} {counted(len(plan.facts), 'fact')}, and words in {events} and {counted(len(plan.pages), 'page')}"


def _revived(plan: "Purge") -> list[str]:
    from memfs.editing.revival import told

    return [f"Without it, {told(fact)}" for fact in plan.revived]


def _typed() -> str:
    """A password on the command line would stay in the shell's history."""
    from getpass import getpass

    return getpass("Text to purge: ") if sys.stdin.isatty() else sys.stdin.readline()


def _ask(lines: Iterable[str], verb: str) -> None:
    print(printable("\n".join([*lines, f"{verb}? [y/N] "])), end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise MemfsError(
            f"Nothing was {'purged' if verb == 'Purge' else 'forgotten'}.", "Answer y, or pass --yes in a script."
        )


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
