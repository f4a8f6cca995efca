"""Short-term memory: `run`, `canvas` and `skills`."""

import sys
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say, say_json
from memfs.errors import MemfsError, NotFoundError
from memfs.text.tokens import clip, counted

if TYPE_CHECKING:
    from memfs import Memory

LISTED = ("task", "title", "path", "steps", "status")


class SkillAction(StrEnum):
    LIST = "list"
    SHOW = "show"
    ACCEPT = "accept"
    DRAFT = "draft"
    INSTALL = "install"


@app.command(context_settings={"allow_interspersed_args": False})
def run(
    command: Annotated[
        list[str], typer.Argument(help="A program and its arguments, or one quoted line for the shell.")
    ],
    task: Annotated[
        str | None, typer.Option(envvar="MEMFS_TASK", metavar="NAME", help="Default: shell-<today's date>.")
    ] = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Run a command, store its output, and print a digest if it is long. Exits as the command does."""
    with open_memory(vault) as memory:
        ran = memory.task(task or f"shell-{date.today()}").run(command)
    if json:
        say_json({name: getattr(ran, name) for name in ("exit_code", "node_id", "result_ref", "text")})
    elif ran.exact is None:
        say(ran.text)
    else:
        sys.stdout.buffer.write(ran.exact)
        sys.stdout.buffer.flush()
    raise typer.Exit(ran.exit_code)


@app.command()
def canvas(
    task: Annotated[
        str | None, typer.Argument(metavar="[TASK]", help="A task's name, or that of its page. Default: list them.")
    ] = None,
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print only the diagram's source.")] = False,
    prompt: Annotated[bool, typer.Option("--prompt", help="Print the short form for a model's context.")] = False,
    finding: Annotated[str | None, typer.Option(metavar="TEXT", help="First record a finding.")] = None,
    status: Annotated[str | None, typer.Option(metavar="TEXT", help="First record where the task stands.")] = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """List the tasks' canvases, or print one."""
    if task is None and (mermaid or prompt or finding or status):
        raise MemfsError("That option needs a task.", "`memfs canvas` lists them.")
    with open_memory(vault) as memory:
        if task is None:
            _list_canvases(memory, json)
            return
        opened = memory.task(_task_named(memory, task))
        if finding or status:
            opened.note(finding, status=status)
        found = opened.canvas()
    if json:
        say_json(found)
    else:
        say(found.mermaid if mermaid else found.prompt if prompt else found.markdown.rstrip())


@app.command()
def skills(
    action: Annotated[
        SkillAction, typer.Argument(metavar="[ACTION]", help="list, show, accept, draft or install.")
    ] = SkillAction.LIST,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The skill; for `draft`, the task.")] = None,
    client: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For `install`: claude-code, codex or cursor. Default: those connected."),
    ] = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """List skills, show, accept or install one, or draft one from a task."""
    with open_memory(vault) as memory:
        if action is SkillAction.LIST:
            _list_skills(memory, json)
            return
        if name is None:
            raise MemfsError(f"`memfs skills {action}` needs a name.", "`memfs skills` and `memfs canvas` list them.")
        if action is SkillAction.INSTALL:
            _install(memory, name, client, json)
            return
        if action is SkillAction.DRAFT:
            skill = memory.draft_skill(_task_named(memory, name))
        else:
            skill = memory.accept_skill(name) if action is SkillAction.ACCEPT else memory.skill(name)
    if json:
        say_json(skill)
    else:
        say(skill.text.rstrip() if action is SkillAction.SHOW else f"{skill.path}: {skill.status}")


def _install(memory: "Memory", name: str, client: str | None, json: bool) -> None:
    from memfs.integrations.connect import clients, skillfile, state

    skill = memory.skill(name)
    if not (names := [client] if client else list(state.hook_runs(memory.path))):
        raise MemfsError("No client is connected to this vault.", "Name one with --client.")
    paths = [skillfile.install(skill, clients.client_named(each)) for each in names]
    say_json({"installed": paths}) if json else say("\n".join(f"Installed {path}" for path in paths))


def _task_named(memory: "Memory", name: str) -> str:
    """An imported conversation's own name is a long id, so its page's name or title will do, or the id's start."""
    if memory.task(name).steps:
        return name
    known = memory.canvases()
    found = [c for c in known if c.task == name]
    found = found or [c for c in known if name in (c.title, c.path, Path(c.path or "").stem)]
    found = found or [c for c in known if c.task.startswith(name)]
    if len(found) > 1:
        raise MemfsError(f"{name!r} fits {len(found)} tasks.", "Give the name that `memfs canvas` lists.")
    if not found:
        raise NotFoundError(f"No task is named {name[:80]!r}.", "`memfs canvas` lists them.")
    return found[0].task


def _list_canvases(memory: "Memory", json: bool) -> None:
    found = memory.canvases()
    if json:
        say_json([{name: getattr(canvas, name) for name in LISTED} for canvas in found])
        return
    names = [Path(canvas.path).stem if canvas.path else canvas.task for canvas in found]
    for name, each in zip(names, found, strict=True):
        say(f"{name:{max(map(len, names))}}  {counted(each.steps, 'step'):>11}  {clip(each.status, 60)}")
    if not found:
        say("No canvases yet. `memfs run -- COMMAND` starts one, and so does importing an agent's transcript.")


def _list_skills(memory: "Memory", json: bool) -> None:
    found = memory.skills()
    if json:
        say_json(found)
        return
    for skill in found:
        say(f"{skill.name:{max(len(other.name) for other in found)}}  {skill.status:8}  {clip(skill.description, 100)}")
    if not found:
        say("No skills yet. `memfs skills draft TASK` drafts one from a task.")
