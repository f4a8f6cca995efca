"""`memfs recall`."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say, say_json
from memfs.errors import MemfsError

if TYPE_CHECKING:
    from memfs.recall import Hit, Recall


def _option(metavar: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, help=help)  # type: ignore[no-any-return]


@app.command()
def recall(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="A question, some words or an identifier.")],
    budget: Annotated[int, _option("TOKENS", "The most text to return.")] = 1000,
    depth: Annotated[str, _option("DEPTH", "compact: facts and pages. raw: quotes. auto: as needed.")] = "auto",
    as_of: Annotated[str | None, _option("TIME", "What was true then.")] = None,
    known_at: Annotated[str | None, _option("TIME", "What memfs believed then.")] = None,
    since: Annotated[str | None, _option("TIME", "Only from this time on.")] = None,
    until: Annotated[str | None, _option("TIME", "Only up to this time.")] = None,
    speaker: Annotated[list[str] | None, _option("NAME", "Only this speaker or role. Repeatable.")] = None,
    session: Annotated[list[str] | None, _option("NAME", "Only this conversation. Repeatable.")] = None,
    project: Annotated[list[str] | None, _option("NAME", "Only this project. Repeatable.")] = None,
    layer: Annotated[
        list[str] | None, _option("LAYER", "fact, page, skill, event, output or note. Repeatable.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Also show each decision, and why each hit ranked.")
    ] = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find what is known about something, dated and with ids to trace."""
    _start_model()
    with open_memory(vault) as memory:
        result = memory.recall(
            " ".join(query), budget, depth, as_of, known_at,
            since=since, until=until, speaker=speaker, session=session, project=project, layer=layer,
        )  # fmt: skip
    if as_json:
        say_json(result)
    else:
        say(result.text + (_explanation(result) if explain else ""))


def _start_model() -> None:
    """It loads while the rest of memfs is imported and the vault is opened."""
    from memfs.config import machine_settings
    from memfs.providers.embedders import embedder_for

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin on the other cores
    with suppress(MemfsError):  # a mistake in the settings is told where it matters
        if load_soon := getattr(embedder_for(machine_settings()), "load_soon", None):
            load_soon()


def _explanation(result: "Recall") -> str:
    lines = ["", "", "Decisions", *(f"  {step}" for step in result.steps)]
    if result.hits:
        lines += ["", "Hits", *(f"  {hit.id}  {hit.score:.2f}  {hit.layer:6}  {_reasons(hit)}" for hit in result.hits)]
    return "\n".join(lines)


def _reasons(hit: "Hit") -> str:
    strongest = sorted(hit.why.items(), key=lambda item: -abs(item[1]))[:4]
    return ", ".join(
        filter(None, [hit.via and f"via {hit.via}", *(f"{name} {value:+.1f}" for name, value in strongest)])
    )
