"""Making a vault, filling it, and looking after it."""

import sys
from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say, say_json, warn
from memfs.cli.capture import pause_rows
from memfs.cli.connect import hook_rows
from memfs.cli.projects import contents
from memfs.cli.write import offer, status_rows
from memfs.errors import MemfsError
from memfs.text.tokens import counted

if TYPE_CHECKING:
    from memfs.ingest import Ingested


@app.command()
def init(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A new folder, or one with notes.")] = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Make a folder a vault. Nothing in it is overwritten."""
    from memfs import Memory
    from memfs.config import DEFAULT_PATHS, find_vault, vault_settings

    with Memory.init(find_vault(folder or vault)) as memory:
        paths, notes = vault_settings(memory.path).paths, memory.status().notes
        if json:
            say_json({"path": memory.path, "paths": paths, "notes": notes})
            return
        say(f"{memory.path} is a vault" + (f", with {counted(notes, 'note')} of yours indexed." if notes else "."))
        for name, path in paths.items():
            if path != DEFAULT_PATHS[name]:
                say(f"{DEFAULT_PATHS[name]} is yours, so memfs uses {path}.")
        offer(memory)


@app.command()
def ingest(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files, folders or zips; - is standard input.")
    ],
    distill: Annotated[bool, typer.Option(help="Then write facts, pages and vectors.")] = True,
    memories: Annotated[
        bool, typer.Option("--memories", help="Each line or bullet is a memory, to keep as a fact.")
    ] = False,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Import conversations, memories and notes. Nothing is stored twice."""
    from memfs.cli.progress import shown_progress
    from memfs.memory import workspace_of

    if missing := [path for path in paths if str(path) != "-" and not path.expanduser().exists()]:
        raise MemfsError(f"{missing[0]} does not exist.", "Give a file, a folder, or - for standard input.")
    with open_memory(vault) as memory, shown_progress() as progress:
        # Claude's `memories-000.zip` needs the names in its `projects-000.zip`.
        ordered = sorted(paths, key=lambda path: "memories" in path.name)
        sources = [sys.stdin.buffer if str(path) == "-" else path for path in ordered]
        with workspace_of(memory).embedding.meanwhile() if distill else nullcontext():
            report = _summed([memory.ingest(s, distill=False, memories=memories, progress=progress) for s in sources])
        for problem in report.problems:
            warn(problem)
        report.facts += memory.distill(progress=progress) if distill else 0
    if json:
        say_json(report)
    else:
        known = f" ({report.known:,} were stored before)" if report.known else ""
        say(f"Stored {counted(report.stored, 'event')}{known} from {counted(report.conversations, 'conversation')}.")
        if any(path.resolve().is_relative_to(memory.path) for path in paths if str(path) != "-"):
            say("Notes inside the vault are searched where they are, and need no import.")
        if report.undated:
            say(f"Dated today, as the source gives no time: {counted(report.undated, 'event')}.")
        if distill or report.facts:
            say(f"Distilled {counted(report.facts, 'fact')}.")
        for reason, count in report.skipped.items():
            say(f"Skipped {count:,}: {reason}")
    if report.problems and not report.conversations:
        raise MemfsError("Nothing could be imported.", "docs/importing.md lists the formats.")
    if distill and not json and sys.stdin.isatty():
        with open_memory(vault) as memory:
            offer(memory)


@app.command()
def distill(vault: VaultOption = None, json: JsonOption = False) -> None:
    """Bring facts, pages and vectors up to date."""
    from memfs.cli.progress import shown_progress

    with open_memory(vault) as memory, shown_progress() as progress:
        facts = memory.distill(progress=progress)
    say_json({"facts": facts}) if json else say(f"Distilled {counted(facts, 'fact')}.")


@app.command()
def reindex(vault: VaultOption = None, json: JsonOption = False) -> None:
    """Rebuild the index from the files."""
    from memfs.cli.progress import shown_progress

    with open_memory(vault) as memory, shown_progress() as progress:
        memory.reindex(progress=progress)
        state = memory.status()
    facts = counted(state.facts.get("current", 0), "current fact")
    say_json(state) if json else say(
        f"Indexed {counted(state.events, 'event')}, {facts} and {counted(state.notes, 'note')}."
    )


@app.command()
def status(vault: VaultOption = None, json: JsonOption = False) -> None:
    """Show what the vault holds, what waits, and what went wrong."""
    from memfs.integrations.connect.state import hook_runs
    from memfs.records import as_json

    with open_memory(vault) as memory:
        state, hooks, projects = memory.status(), hook_runs(memory.path), memory.projects()
    if json:
        say_json(as_json(state) | {"hooks": hooks, "projects": projects})
        return
    rows = [
        ("Vault", state.path + " (read-only)" * state.read_only),
        ("Events", f"{state.events:,} in {counted(state.conversations, 'conversation')}"),
        ("Facts", _listed(state.facts)),
        ("Pages", _listed(state.pages)),
        ("Notes", f"{state.notes:,}"),
        *(("Attached", f"{each.name} ({each.path or 'elsewhere'}): {contents(each)}") for each in projects),
        ("Embedder", state.embedder),
        *hook_rows(hooks),
        *pause_rows(),
        *status_rows(state.writer),
    ]
    waiting = {"event": (state.undistilled, "distil"), "text": (state.unembedded, "embed")}
    rows += [
        ("Waiting", f"{counted(n, noun)} to {verb}; run `memfs distill`") for noun, (n, verb) in waiting.items() if n
    ]
    rows += [("Not distilled", f"{counted(count, 'event')}: {reason}") for reason, count in state.skipped.items()]
    for name, value in rows + [("Problem", problem) for problem in state.problems]:
        say(f"{name:14}{value}")


@app.command()
def check(vault: VaultOption = None, json: JsonOption = False) -> None:
    """Verify every link and id, and that the index agrees with the files."""
    with open_memory(vault) as memory:
        report = memory.check()
    if json:
        say_json(report)
    else:
        for warning in report.warnings:
            warn(warning)
        say("\n".join(report.problems) or "Every link and id resolves, and the index agrees with the files.")
    if not report.ok:
        raise MemfsError(f"The check found {counted(len(report.problems), 'problem')}.")


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items()) or "none"


def _summed(reports: list["Ingested"]) -> "Ingested":
    total, *rest = reports
    for report in rest:
        total.conversations += report.conversations
        total.stored += report.stored
        total.known += report.known
        total.facts += report.facts
        total.undated += report.undated
        total.skipped = dict(Counter(total.skipped) + Counter(report.skipped))
        total.problems += report.problems
    return total
