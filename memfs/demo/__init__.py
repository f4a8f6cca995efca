"""A small vault from a fictional history. Its clock, zone and device are fixed, so it is the same on every machine."""

import json
import shutil
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from memfs.config import SETTINGS_FILE, MachineSettings, machine_settings
from memfs.demo import repository
from memfs.errors import MemfsError
from memfs.memory import Memory
from memfs.text.times import moment_of, parse_time, stamp
from memfs.vault.create import create
from memfs.workspace import Workspace
from memfs.writer.jobs import Jobs

ABOUT = "About this vault.md"
ABOUT_TEXT = """\
# About this vault

`memfs demo` wrote this vault from a fictional history. Its people, companies and projects are invented.
Start at [[persona]], and follow a line's link to its scene and on to the message that it came from.
The repository in `repositories/` is attached, and `wiki/` tells of it.
"""
WRITTEN = """
A model wrote the persona, the scenes and the wiki. The demo calls none: it replays that model's recorded replies
through the writer's usual checks.
"""
REPOSITORY = "repositories/tidebook"
SYMBOL = "next_high_tide"
JOB_TOKENS = 12_000
QUESTION = "Where does Noor live?"
LONG_OUTPUTS = {
    "tests": "\n".join(f"tests/test_invoices.py::test_total[{n}] PASSED" for n in range(96)),
    "log": "\n".join(f"payment {7000 + n} confirmed after {n * 37 % 413 / 10:.1f}s" for n in range(120)),
}


def open_demo(root: Path, written: bool = True) -> Memory:
    """Build the demo in a new or empty folder, or open the one that is there."""
    if (root / ABOUT).is_file() and (root / SETTINGS_FILE).is_file():
        return Memory(root)
    if root.is_dir() and any(root.iterdir()):
        raise MemfsError(f"{root} is not empty.", "Give the demo a new folder.")
    history = yaml.safe_load(files("memfs.demo").joinpath("history.yaml").read_text("utf-8"))
    create(root, owner=history["owner"])
    with (root / SETTINGS_FILE).open("ab") as settings:
        settings.write(f'ignore: ["{REPOSITORY}"]  # it is attached, and so not read as notes\n'.encode())
    clock = _Clock()
    with closing(Workspace(root, settings=_without_a_model, clock=clock, device="demo")) as workspace:
        workspace.vault.settings = replace(workspace.vault.settings, timezone=UTC)
        for conversation in history["conversations"]:
            _replay(Memory(workspace), conversation, clock)
        if written:
            _write(workspace, "replies.json")
        if shutil.which("git"):
            _attach(workspace, history["owner"], written)
    (root / ABOUT).write_bytes((ABOUT_TEXT + WRITTEN * written).encode())
    return Memory(root)


class _Clock:
    moment = datetime.fromtimestamp(0, UTC)

    def __call__(self) -> str:
        return stamp(self.moment)


def _without_a_model() -> MachineSettings:
    return replace(machine_settings(), distiller="local", writer="off")


def _attach(workspace: Workspace, owner: str, written: bool) -> None:
    repository.build(workspace.path / REPOSITORY, owner)
    Memory(workspace).attach(workspace.path / REPOSITORY)
    if written:
        _write(workspace, "wiki-replies.json")


def _write(workspace: Workspace, replies: str) -> None:
    """The replies are in the order of the jobs, and name facts by their numbers in each prompt."""
    jobs = Jobs(workspace.store, JOB_TOKENS, folders=workspace.projects.folders())
    for reply in json.loads(files("memfs.demo").joinpath(replies).read_bytes()):
        if job := jobs.next(pulled=False):
            jobs.submit(job.id, reply, "recorded")
    workspace.catch_up()


def _replay(memory: Memory, conversation: dict[str, Any], clock: _Clock) -> None:
    session, start = conversation["session"], moment_of(parse_time(conversation["time"]))
    for number, turn in enumerate(conversation["turns"]):
        clock.moment = start + timedelta(minutes=number)
        if "run" in turn:
            arguments = {"command": turn["run"]} | ({"description": turn["why"]} if "why" in turn else {})
            output, failed = turn["output"].format(**LONG_OUTPUTS), turn.get("failed", False)
            memory.task(session).offload(output, "bash", arguments=arguments, call_id=f"call-{number}", failed=failed)
        else:
            messages = [{"role": role, "content": text} for role, text in turn.items()]
            memory.add(messages, session, title=conversation["title"], project=conversation.get("project"))
    memory.distill()
    if "finding" in conversation:
        _conclude(memory, conversation)


def _conclude(memory: Memory, conversation: dict[str, Any]) -> None:
    """Note what was found, accept the skill, and keep a fact that cites the step which showed it."""
    number, turn = next((n, turn) for n, turn in enumerate(conversation["turns"]) if "cited" in turn)
    task = memory.task(conversation["session"])
    node = next(step.node_id for step in task.steps if step.tool_call_id == f"call-{number}")
    task.note(conversation["finding"], node_id=node)
    task.finish(conversation["done"])
    memory.accept_skill(memory.skills()[0].name)
    memory.remember(**conversation["remember"], sources=[node], quote=turn["cited"], pinned=True)
    memory.distill()
