"""Attaching a repository or a folder of documents, and asking about its code."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say, say_json, warn
from memfs.cli.write import offer
from memfs.errors import MemfsError
from memfs.text.tokens import counted

if TYPE_CHECKING:
    from memfs import Memory
    from memfs.projects.projects import Project

MOST_SKIPPED = 50  # that are named
OFFER = "Attach {}, so that its history, documents and code are remembered too? Nothing in it is changed."


@app.command()
def attach(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A repository, or a folder of documents.")],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The project's name. Default: the repository's or folder's."),
    ] = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Read a folder's git history, documents and code, and follow its changes. Nothing is written in it."""
    with open_memory(vault) as memory:
        project = _attached(memory, folder, name, json)
        if json:
            say_json(project)
        else:
            offer(memory)


@app.command()
def detach(
    project: Annotated[str, typer.Argument(metavar="[PROJECT]", help="Its name or its folder.")] = ".",
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Undo `attach`. The folder's commits, documents, wiki and code leave the memory; your own edits stay."""
    with open_memory(vault) as memory:
        name = memory.detach(project)
    say_json({"name": name}) if json else say(f"Detached {name}. Attaching it again brings its wiki back.")


@app.command()
def code(
    action: Annotated[
        str, typer.Argument(metavar="ACTION", help="find, outline, callers, callees, impact, map or why.")
    ],
    target: Annotated[
        str, typer.Argument(metavar="[TARGET]", help="A symbol, such as Class.method, or a file. `map` needs none.")
    ] = "",
    depth: Annotated[int, typer.Option(metavar="N", help="How many calls away `impact` looks.")] = 2,
    budget: Annotated[int, typer.Option(metavar="TOKENS", help="The most that the answer takes.")] = 1000,
    project: Annotated[
        str | None, typer.Option("--project", metavar="NAME", help="Default: the one that you are in, or the only one.")
    ] = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Ask an attached folder's code graph. `why` gives the decisions, fixes, conversations and commits behind code."""
    from memfs.memory import workspace_of

    with open_memory(vault) as memory:
        here = workspace_of(memory).projects.around(Path.cwd()) if project is None else None
        if here and target and (file := Path(target)).is_file() and file.resolve().is_relative_to(here.root):
            target = file.resolve().relative_to(here.root).as_posix()
        text = memory.code(action, target, project=here.project if here else project, depth=depth, budget=budget)
    say_json({"text": text}) if json else say(text)


def offer_repository(vault: Path, asked: bool, quiet: bool) -> None:
    """The one that the person is in, unless it is attached or excluded, or is the vault or their home."""
    from memfs.integrations import controls
    from memfs.memory import workspace_of
    from memfs.projects.listing import repository_of

    root = repository_of(Path.cwd().resolve())
    if not root or root == Path.home().resolve() or root.is_relative_to(vault):
        if asked:
            raise MemfsError("You are in no repository, so none was attached.", "Run `memfs attach DIR`.")
        return
    with open_memory(vault) as memory:
        if (known := workspace_of(memory).projects.around(root)) and not known.is_missing:
            return
        if not asked and controls.load().exclusion("", [str(root)]):
            return
        if asked or (sys.stdin.isatty() and typer.confirm(OFFER.format(root), default=True)):
            _attached(memory, root, None, quiet)
        else:
            say(f"To have this repository's history, documents and code remembered, run `memfs attach {root}`.")


def contents(project: "Project") -> str:
    code = counted(project.code_files, "file of code", "files of code")
    return f"{counted(project.commits, 'commit')}, {counted(project.documents, 'document')} and {code}"


def _attached(memory: "Memory", folder: Path, name: str | None, quiet: bool) -> "Project":
    from memfs.cli.progress import shown_progress

    with shown_progress() as progress:
        project = memory.attach(folder, name=name, progress=progress)
    for problem in project.problems:
        warn(problem)
    if not quiet:
        say(f"Attached {project.name}: {contents(project)}.")
        for file, why in list(project.skipped.items())[:MOST_SKIPPED]:
            say(f"Skipped {file}: {why}")
        if (more := len(project.skipped) - MOST_SKIPPED) > 0:
            say(f"Skipped {more:,} more, which --json names.")
    return project
