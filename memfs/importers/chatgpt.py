"""The conversations in ChatGPT's data export: `conversations.json`, or `conversations-000.json` and so on."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from memfs.importers import former
from memfs.importers.dating import dated, filled
from memfs.importers.drafts import Draft, NoMemory, mapping_at, text_at
from memfs.importers.messages import Item, identified
from memfs.importers.titles import given_title
from memfs.importers.voices import by_voice
from memfs.records import Message
from memfs.text.times import Dated
from memfs.text.unicode import encodable
from memfs.wire.messages import ROLES

UNSAID = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")
# A widget is its name and its data between private-use characters, which only ChatGPT's own client can show.
WIDGET = re.compile("\ue200([^\ue200\ue201]*)\ue201|\ue200\\w+\ue202[^\ue200\ue201]*\\Z")
HIGHLIGHTS = dict.fromkeys((0xE203, 0xE204, 0xE206))
SHOWN_FIELDS = ("content", "title", "name", "question")
LISTS = ("selections", "questions")


def recognises(record: Item) -> bool:
    return isinstance(record.get("mapping"), dict)


def read(record: Item) -> Draft:
    if record.get("is_do_not_remember"):
        raise NoMemory("ChatGPT conversation marked as not to be remembered")
    draft = Draft(text_at(record, "conversation_id", "id"), given_title(record.get("title")))
    draft.former = Draft(draft.session)
    branch = _branch(record)
    times = filled([draft.when(said.get("create_time")) for said in branch], draft.when(record.get("create_time")))
    call = None
    for said, when in zip(branch, times, strict=True):
        if (message := _message(said)) is None:
            continue
        id = text_at(said, "id")
        if message.kind == "tool_call":
            message = replace(message, call_id=id)
            call = message
        elif message.kind == "tool_result" and call and call.tool == message.tool:
            message, call = replace(message, call_id=call.call_id), None
        for piece in dated(identified(by_voice(message), id), when):
            spoken = message.kind == "message" and "\ue200" in piece.text
            draft.messages.append(replace(piece, text=_as_shown(piece.text)) if spoken else piece)
            draft.former.messages.append(replace(piece, text=former.chatgpt_text(piece.text)) if spoken else piece)
    if not any(message.time for message in draft.messages):
        others = (when for when in reversed(times) if when.time)  # of messages that are hidden
        updated = draft.when(*(said.get("update_time") for said in (*branch, record)))
        draft.messages = dated(draft.messages, next(others, updated))
    return draft


def _branch(record: Item) -> list[Item]:
    """The messages that the person last saw: from the root to `current_node`, or else to the newest leaf."""
    nodes = {key: node for key, node in record["mapping"].items() if isinstance(node, dict)}
    key = text_at(record, "current_node")
    if key not in nodes:
        parents = {text_at(node, "parent") for node in nodes.values()}
        leaves = [key for key in reversed(nodes) if key not in parents]
        key = max(leaves, key=lambda leaf: _created(nodes[leaf]).time or "", default=None)
    path = []
    while (node := nodes.pop(key, None)) is not None:  # popping ends a cycle
        path.append(mapping_at(node, "message"))
        key = text_at(node, "parent")
    return path[::-1]


def _created(node: Item) -> Dated:
    return Draft().when(mapping_at(node, "message").get("create_time"))


def _message(said: Item) -> Message | None:
    author, content = mapping_at(said, "author"), mapping_at(said, "content")
    role = ROLES.get(str(author.get("role")).strip().lower())
    hidden = mapping_at(said, "metadata").get("is_visually_hidden_from_conversation")
    if role is None or hidden or content.get("content_type") in UNSAID:
        return None
    parts = content.get("parts")
    text = "\n".join(filter(None, map(_part, parts))) if isinstance(parts, list) else ""
    text = encodable(text) or text_at(content, "text", "result", "content") or ""
    if role == "tool":
        failed = content.get("content_type") == "system_error"
        return Message(role=role, kind="tool_result", text=text, tool=text_at(author, "name"), failed=failed)
    if not text.strip():
        return None
    if role == "assistant" and (tool := text_at(said, "recipient")) not in (None, "all"):
        return Message(role=role, kind="tool_call", text=text, tool=tool)
    return Message(role=role, text=text)


def _part(part: object) -> str:
    if not isinstance(part, dict):
        return part if isinstance(part, str) else ""
    return text_at(part, "text") or ("[image]" if "image" in str(part.get("content_type")) else "")


def _as_shown(text: str) -> str:
    return encodable(WIDGET.sub(lambda widget: _visible(widget[1] or ""), text).translate(HIGHLIGHTS))


def _visible(widget: str) -> str:
    """A widget's words. A citation has none, and neither has one that only points at a search result."""
    name, _, rest = widget.partition("\ue202")
    label, _, target = rest.partition("\ue202")
    if name in ("i", "image_group"):
        return "[image]"
    if name.endswith("cite") or name == "navlist":
        return ""
    if label.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return ", ".join(_labels(json.loads(label)))
        return label if name in ("url", "video") else ""
    if re.match(r"turn\d", label):
        return ""
    return f"{label} ({target})" if target.startswith(("http://", "https://")) else label


def _labels(data: Any) -> list[str]:
    """`["city", "Tartu", "in Estonia"]` shows its second entry, and an object its content or name."""
    if isinstance(data, dict):
        own = text_at(data, *SHOWN_FIELDS)
        nested = (value for key, value in data.items() if isinstance(value, dict) or key in LISTS)
        return [own] if own else [label for value in nested for label in _labels(value)]
    if not isinstance(data, list):
        return []
    if data and all(isinstance(entry, str) for entry in data[:2]):
        return data[1:2] or data
    return [label for entry in data for label in _labels(entry)]
