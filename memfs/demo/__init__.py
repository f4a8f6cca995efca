"""A small vault from a fictional history. Its clock and device are fixed, so it is the same on every machine."""

import json
from collections.abc import Iterator
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from memfs.config import SETTINGS_FILE
from memfs.distill import pipeline
from memfs.errors import MemfsError
from memfs.memory import Memory
from memfs.text.times import moment_of, parse_time, stamp
from memfs.vault.create import create

ABOUT = "About this vault.md"
ABOUT_TEXT = """\
# About this vault

`memfs demo` wrote this vault from a fictional history. Its people, companies and projects are invented.
Start at [[persona]], and follow a line's link to its scene and on to the message that it came from.
"""
QUESTION = "Where does Noor live?"


def open_demo(root: Path) -> Memory:
    """Build the demo in a new or empty folder, or open the one that is there."""
    if (root / ABOUT).is_file() and (root / SETTINGS_FILE).is_file():
        return Memory(root)
    if root.is_dir() and any(root.iterdir()):
        raise MemfsError(f"{root} is not empty.", "Give the demo a new folder.")
    history = yaml.safe_load(files("memfs.demo").joinpath("history.yaml").read_text("utf-8"))
    create(root, owner=history["owner"])
    with Memory(root) as memory:
        memory._store.vault.device = "demo"
        for conversation in history["conversations"]:
            _replay(memory, conversation)
    (root / ABOUT).write_bytes(ABOUT_TEXT.encode())
    return Memory(root)


def _replay(memory: Memory, conversation: dict[str, Any]) -> None:
    session, start = conversation["session"], moment_of(parse_time(conversation["time"]))
    memory._store.now = lambda: stamp(start + timedelta(hours=1))
    messages = [
        message | {"time": stamp(start + timedelta(minutes=number))}
        for number, turn in enumerate(conversation["turns"])
        for message in _messages(turn, f"call-{number}")
    ]
    memory.add(messages, session, title=conversation["title"], project=conversation.get("project"))
    pipeline.distill(memory._store)  # the local distiller, whatever this machine is set to use
    memory.distill()
    if "finding" in conversation:
        number, turn = next((n, turn) for n, turn in enumerate(conversation["turns"]) if "cited" in turn)
        task = memory.task(session)
        node = next(step.node_id for step in task.steps if step.tool_call_id == f"call-{number}")
        task.note(conversation["finding"], node_id=node)
        task.finish(conversation["done"])
        memory.accept_skill(memory.skills()[0].name)
        memory.remember(**conversation["remember"], sources=[node], quote=turn["cited"], pinned=True)
        memory.distill()


def _messages(turn: dict[str, Any], call: str) -> Iterator[dict[str, Any]]:
    if "run" not in turn:
        yield from ({"role": role, "content": text} for role, text in turn.items())
        return
    arguments = json.dumps({"command": turn["run"]} | ({"description": turn["why"]} if "why" in turn else {}))
    function = {"name": "bash", "arguments": arguments}
    yield {"role": "assistant", "tool_calls": [{"id": call, "type": "function", "function": function}]}
    output = turn["output"].format(
        tests="\n".join(f"tests/test_invoices.py::test_total[{n}] PASSED" for n in range(96)),
        log="\n".join(f"payment {7000 + n} confirmed after {(n * 37 % 413) / 10:.1f}s" for n in range(120)),
    )
    yield {"role": "tool", "tool_call_id": call, "content": output, "is_error": turn.get("failed", False)}
