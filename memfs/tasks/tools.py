"""The tools that let a model open a step and write on the canvas, in each API's shape."""

import copy
import json
from collections.abc import Mapping
from typing import Any

from memfs.errors import MemfsError
from memfs.wire.apis import APIS
from memfs.wire.apis.base import TRACE

NOTE = "memfs_note"
TOOLS: dict[str, tuple[str, dict[str, Any]]] = {
    TRACE: (
        "Read the stored output of an earlier step, by the node_id (n-…) or result_ref (r-…) that a digest or the "
        "canvas gives. Use grep or lines to get only the part that you need. Without an id, lists the steps.",
        {
            "id": {"type": "string", "description": "A node_id or result_ref, or its first characters."},
            "lines": {"type": "string", "description": "Line numbers, such as 120-180."},
            "grep": {"type": "string", "description": "Plain text to find, in any case. a|b finds either."},
            "offset": {"type": "integer", "description": "Characters to skip in a very long first line."},
        },
    ),
    NOTE: (
        "Write on the task's canvas, which stays in view after old steps are folded away. Record a finding when "
        "you learn a cause or rule something out, and a status when the plan changes.",
        {
            "finding": {"type": "string", "description": "One fact that stands alone."},
            "node_id": {"type": "string", "description": "The step that showed it. Default: the latest."},
            "status": {"type": "string", "description": "Where the task stands, and what comes next."},
        },
    ),
}


def definitions(api: str) -> list[dict[str, Any]]:
    if not (shape := next((each for each in APIS.values() if each.name == api), None)):
        raise MemfsError(f"Unknown API `{api}`.", "Choose openai, responses or anthropic.")
    return [
        shape.tool(name, description, {"type": "object", "properties": copy.deepcopy(properties), "required": []})
        for name, (description, properties) in TOOLS.items()
    ]


def arguments_of(name: str, arguments: str | Mapping[str, Any]) -> dict[str, str]:
    """A model's arguments, checked, with every value as text."""
    try:
        values = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        values = None
    known = TOOLS[name][1]
    if not isinstance(values, Mapping) or not set(values) <= set(known):
        raise MemfsError(f"Cannot read the arguments of {name}.", f"Give a JSON object with {', '.join(known)}.")
    return {key: str(value) for key, value in values.items() if value not in (None, "")}
