"""Stating, listing and correcting facts."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say, say_json, warn

if TYPE_CHECKING:
    from memfs.records import Fact

IdArgument = Annotated[str, typer.Argument(metavar="ID", help="An id, or a unique start of one.")]


@app.command()
def remember(
    text: Annotated[str, typer.Argument(help="One statement that stands alone.")],
    subject: Annotated[
        str | None, typer.Option(help="With --attribute, the key whose old value this replaces.")
    ] = None,
    attribute: Annotated[str | None, typer.Option(help="The other half of that key.")] = None,
    valid_at: Annotated[str | None, typer.Option(metavar="TIME", help="When it became true. Default: now.")] = None,
    source: Annotated[list[str] | None, typer.Option(metavar="ID", help="Evidence for it. Repeatable.")] = None,
    project: Annotated[str | None, typer.Option(help="The project that it holds for.")] = None,
    pinned: Annotated[bool, typer.Option("--pinned", help="Always show it in the persona.")] = False,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Store a fact in your own words."""
    with open_memory(vault) as memory:
        fact = memory.remember(text, subject, attribute, valid_at, source or (), pinned, project=project)
    say_json(fact) if json else say_facts([fact])


@app.command()
def facts(
    history: Annotated[
        bool, typer.Option("--history", help="Also replaced, retracted, archived and waiting ones.")
    ] = False,
    as_of: Annotated[str | None, typer.Option(metavar="TIME", help="What was true then.")] = None,
    known_at: Annotated[str | None, typer.Option(metavar="TIME", help="What memfs believed then.")] = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """List the current facts, oldest first."""
    with open_memory(vault) as memory:
        found = memory.facts(history, as_of=as_of, known_at=known_at)
    say_json(found) if json else say_facts(found)
    if not found and not json:
        warn(
            "No facts at that time." if as_of or known_at else "No facts. `memfs ingest` and `memfs remember` add some."
        )


@app.command()
def correct(
    id: IdArgument,
    text: Annotated[str, typer.Argument(help="The new wording.")],
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Reword a fact, as editing its bullet would."""
    with open_memory(vault) as memory:
        fact = memory.correct(id, text)
    say_json(fact) if json else say_acted([fact])


@app.command()
def change(
    id: IdArgument,
    to: Annotated[
        str | None,
        typer.Argument(metavar="[TO]", help="What holds since, in words or as a fact's id. Default: nothing."),
    ] = None,
    on: Annotated[
        str | None, typer.Option(metavar="TIME", help="When it changed. Default: now, or when that fact began.")
    ] = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Say that a fact was true, and changed on a date."""
    with open_memory(vault) as memory:
        fact = memory.change(id, to, on)
    say_json(fact) if json else say_acted([fact])


@app.command()
def confirm(id: IdArgument, vault: VaultOption = None, json: JsonOption = False) -> None:
    """Say that a fact is still true."""
    with open_memory(vault) as memory:
        fact = memory.confirm(id)
    say_json(fact) if json else say_acted([fact])


@app.command()
def restore(id: IdArgument, vault: VaultOption = None, json: JsonOption = False) -> None:
    """Undo any act by its own id, or a fact's retraction or correction, or a page's deletion."""
    with open_memory(vault) as memory:
        found = memory.restore(id)
    say_json(found) if json else say_facts(found)


def say_facts(found: Iterable["Fact"]) -> None:
    for fact in found:
        say(fact_line(fact))


def say_acted(found: Sequence["Fact"]) -> None:
    say_facts(found)
    for act in dict.fromkeys(fact.act for fact in found if fact.act):
        warn(f"`memfs restore {act}` undoes this.")


def fact_line(fact: "Fact") -> str:
    state = (
        f"  [{fact.status}]"
        if fact.status != "current"
        else "  [in question]" * bool(fact.questioned or fact.touched_by)
    )
    return f"{fact.id}  {fact.valid_from[:10]}  {fact.text}{state}"
