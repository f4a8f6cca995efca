"""What agents were told unasked, and the switches for each kind."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say, say_json
from memfs.errors import MemfsError
from memfs.text.ids import short
from memfs.text.tokens import clip, counted

if TYPE_CHECKING:
    from memfs.index.tables import Index

injections = typer.Typer(help="List what agents were told unasked, or switch a kind off.", rich_markup_mode=None)
app.add_typer(injections, name="injections")

GONE = "(no longer in this vault)"
KindsArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="KIND...", help="guide, persona, project, recent, recall, trap, rules, canvas, output or notice."
    ),
]


@injections.callback(invoke_without_command=True)
def show(
    context: typer.Context,
    last: Annotated[int, typer.Option(min=1, metavar="N", help="How many to list.")] = 10,
    conversation: Annotated[str, typer.Option(metavar="ID", help="Only those of this one; its start will do.")] = "",
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    from memfs.integrations import controls
    from memfs.integrations.context import log
    from memfs.memory import workspace_of

    if context.invoked_subcommand:
        return
    with open_memory(vault) as memory:
        found = [each for each in log.read(memory.path) if each.conversation.startswith(conversation)][-last:]
        texts = _texts(workspace_of(memory).store.index, {id for each in found for id in each.ids})
    off = controls.load().silenced
    if json:
        say_json(
            {"injections": [asdict(each) | {"texts": [texts[id] for id in each.ids]} for each in found], "off": off}
        )
        return
    for each in found:
        when, size = each.time[:16].replace("T", " "), counted(each.characters, "character")
        say(f"{when} UTC  {each.client} {each.conversation[:14]}  {each.kind}, {size}")
        for id in each.ids:
            say(f"  {short(id)}  {clip(texts[id], 100)}")
    say(
        "`memfs trace ID` opens a line, and `memfs injections off KIND` stops a kind."
        if found
        else "Nothing was injected."
    )
    if off:
        say(f"Switched off: {', '.join(off)}.")


@injections.command()
def off(kinds: KindsArgument, vault: VaultOption = None, json: JsonOption = False) -> None:
    """Stop these kinds, for every vault and client on this machine."""
    _switch(kinds, False, json)


@injections.command()
def on(kinds: KindsArgument, vault: VaultOption = None, json: JsonOption = False) -> None:
    """Allow these kinds again."""
    _switch(kinds, True, json)


def _switch(given: list[str], wanted: bool, json: bool) -> None:
    from memfs.integrations import controls

    kinds = {kind.lower() for kind in given}
    if unknown := sorted(kinds - set(controls.KINDS)):
        raise MemfsError(f"Unknown kind `{unknown[0]:.40}`.", f"Choose from {', '.join(controls.KINDS)}.")

    def switched(rules: controls.Controls) -> controls.Controls:
        return replace(
            rules, silenced=tuple(sorted(set(rules.silenced) - kinds if wanted else {*rules.silenced, *kinds}))
        )

    silenced = controls.change(switched).silenced
    if json:
        say_json({"off": silenced})
        return
    for kind, meaning in controls.KINDS.items():
        say(f"{'off' if kind in silenced else 'on':5}{kind:9}{meaning}")


def _texts(index: "Index", ids: set[str]) -> dict[str, str]:
    """As they stand now."""
    from memfs.integrations.context.lines import line_in
    from memfs.recall.muting import muted

    texts, silenced = dict.fromkeys(ids, GONE), set(muted(index))
    for id in ids:
        if line := line_in(index, id):
            status = "muted" if id in silenced else line.status
            texts[id] = line.text if status == "current" else f"({status}) {line.text}"
    return texts
