"""`memfs history` and `memfs doubts`."""

from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say, say_json
from memfs.text.ids import short
from memfs.text.times import day
from memfs.text.tokens import clip, counted

if TYPE_CHECKING:
    from memfs.records import Fact

QUOTES = 3
QUOTE_LENGTH = 100


@app.command()
def history(
    key: Annotated[
        list[str], typer.Argument(metavar="KEY", help="subject::attribute, some of its words, a value or a fact's id.")
    ],
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how a fact changed over time, with the words that each value came from."""
    from memfs.facts.keys import key_of

    with open_memory(vault) as memory:
        facts = memory.history(" ".join(key))
    if as_json:
        say_json(facts)
        return
    groups = (list(group) for _, group in groupby(facts, lambda fact: (fact.project, key_of(fact))))
    say("\n\n".join(map(_timeline, groups)))


@app.command()
def doubts(
    below: Annotated[float, typer.Option(metavar="CHANCE", help="List facts less likely than this to hold.")] = 0.5,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Count ages up to this time. Default: now.")] = None,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """List facts that have probably gone stale, from how often they changed before or since their code is gone."""
    from memfs.store.gone import told_of

    with open_memory(vault) as memory:
        found = memory.doubts(below=below, at=at)
    if as_json:
        say_json(found)
        return
    for doubt in found:
        say(f"{doubt.chance:4.0%}  {short(doubt.fact.id)}  {doubt.fact.text}")
        why = told_of(doubt.gone) if doubt.gone else f"{counted(doubt.changes, 'change')} before that"
        say(f"      last heard {counted(round(doubt.age), 'day')} ago; {why}")
    if found:
        say("\nIf one still holds, `memfs confirm` it. If not, say what holds now with `memfs change`.")
    else:
        say(f"No fact is less than {below:.0%} likely to be true still.")


def _timeline(facts: list["Fact"]) -> str:
    newest = facts[-1]
    title = (newest.key or "No key") + (f" in {newest.project}" if newest.project else "")
    return "\n".join([title, *(line for fact in facts for line in _entry(fact))])


def _entry(fact: "Fact") -> list[str]:
    since = day(fact.valid_from)
    when = f"{since} to {day(fact.valid_until)}" if fact.valid_until else f"since {since}"
    notes = [fact.status, f"learnt {day(fact.known_from)}"]
    if fact.rivals:
        notes.append(f"may replace {', '.join(map(short, fact.rivals))}")
    lines = [f"  {when}: {fact.text}", f"    {short(fact.id)}  {'; '.join(notes)}"]
    lines += [f"    {short(span.source)}  “{clip(span.quote, QUOTE_LENGTH)}”" for span in fact.spans[:QUOTES]]
    if len(fact.spans) > QUOTES:
        lines.append(f"    and {counted(len(fact.spans) - QUOTES, 'more source')}")
    return lines
