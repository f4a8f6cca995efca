"""Gemini CLI's sessions: lines that add, replace and rewind messages, or one object with all of them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from memfs.importers import claude_code
from memfs.importers.dating import dated, filled
from memfs.importers.drafts import BOOKKEEPING, REPEATED, Draft, NoMemory, mapping_at, mappings_at, text_at
from memfs.importers.messages import Item, identified
from memfs.importers.projects import project_of, start_of
from memfs.importers.titles import given_title
from memfs.importers.voices import by_voice
from memfs.records import Message
from memfs.text.ids import fingerprint
from memfs.text.unicode import encodable
from memfs.wire.content import json_text

SPEAKERS = ("user", "gemini")
CLIENT_OPENINGS = (
    "<session_context>",
    "<hook_context>",
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context as a JSON object",
    "Here is a summary of changes in the user's editor context",
    "System: Potential loop detected",
    "System: Please continue.",
)
COMMAND = re.compile(r"/[a-z][\w:-]*(?:\s|$)|\?$")
REFERENCED = re.compile(r"\s*--- Content from referenced (?:files|context) ---")
HASH = re.compile(r"[0-9a-f]{64}")


def recognises(record: Item) -> bool:
    return {"sessionId", "projectHash"} <= record.keys()


def is_prompt_log(record: Item) -> bool:
    return {"sessionId", "messageId", "message"} <= record.keys()


class PromptLog(claude_code.Reader):
    """`logs.json` has each prompt again, and is all that is left of a session whose file is gone."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._recorded: set[str] = set()
        with suppress(OSError, ValueError):
            self._recorded = {file.stem[-8:] for file in Path(name).parent.glob("chats/session-*")}

    def feed(self, record: Item) -> None:
        if str(record.get("sessionId"))[:8] in self._recorded:
            raise NoMemory(REPEATED)
        super().feed(record)


class Reader:
    def __init__(self, name: str) -> None:
        self._name = name
        self._about: dict[str, Any] = {}
        self._messages: dict[str, Item] = {}

    def feed(self, record: Item) -> None:
        if target := text_at(record, "$rewindTo"):
            while target in self._messages:
                self._messages.popitem()
        elif recognises(record) or "$set" in record:
            about = mapping_at(record, "$set") or record
            self._about |= about
            # A history that is set anew is compressed or masked, so what was written first stands.
            for said in mappings_at(about, "messages"):
                self._messages.setdefault(self._id(said), said)
        elif "type" in record and "content" in record:
            self._messages[self._id(record)] = record  # it is written again whenever it gains something
        else:
            raise NoMemory(BOOKKEEPING)

    def drafts(self) -> list[Draft]:
        draft = Draft(text_at(self._about, "sessionId"), given_title(self._about.get("summary")), self._project())
        start = draft.when(self._about.get("startTime"), self._about.get("lastUpdated"))
        times = filled([draft.when(said.get("timestamp")) for said in self._messages.values()], start)
        for (id, said), when in zip(self._messages.items(), times, strict=True):
            if (speaker := str(said.get("type")).strip().lower()) not in SPEAKERS:
                draft.left_out.append(BOOKKEEPING)
                continue
            words = self._prompt(said) if speaker == "user" else _reply(said)
            draft.messages += dated([*identified(words, id), *_steps(said, id)], when)
        return [draft]

    def _id(self, said: Item) -> str:
        return text_at(said, "id") or fingerprint(len(self._messages))

    def _prompt(self, said: Item) -> list[Message]:
        """`content` is what the model got, with each @file and command expanded; `displayContent` is what was typed."""
        sent, *files = REFERENCED.split(_text(said.get("content")), maxsplit=1)
        typed = _text(said.get("displayContent")).strip() or sent.strip()
        if typed.startswith("<state_snapshot>"):
            return [Message(role="assistant", kind="summary", text=typed)]
        by_client = typed.startswith(CLIENT_OPENINGS) or COMMAND.match(typed) or self._about.get("kind") == "subagent"
        pieces = (
            by_voice(Message(role="user", kind="injected" if by_client else "message", text=typed)) if typed else []
        )
        if sent.strip() != typed and sent.strip():
            pieces.append(Message(role="user", kind="injected", text=sent.strip()))
        return pieces + [
            Message(role="tool", kind="tool_result", text=text.strip(), tool="attachment") for text in files
        ]

    def _project(self) -> str | None:
        """The folder above `chats` names the project's root in a file, and is named after it or its hash."""
        folder = next((above.parent for above in Path(self._name).parents[:2] if above.name == "chats"), None)
        with suppress(OSError, ValueError):
            if folder and (root := start_of(folder / ".project_root").strip()):
                return project_of(root)
        return folder.name if folder and folder.parent.name == "tmp" and not HASH.fullmatch(folder.name) else None


def _reply(said: Item) -> list[Message]:
    text = _text(said.get("content"))
    return by_voice(Message(role="assistant", text=text)) if text.strip() else []


def _steps(said: Item, id: str) -> Iterator[Message]:
    """A user's turn that repeats these results has no text, and so gives nothing."""
    for number, call in enumerate(mappings_at(said, "toolCalls")):
        tool, call_id = text_at(call, "name"), text_at(call, "id") or fingerprint(id, number)
        step = Message(
            role="assistant", kind="tool_call", text=json_text(call.get("args", {})), tool=tool, call_id=call_id
        )
        yield replace(step, text=encodable(step.text), source_id=f"{id}/{call_id}")
        if call.get("result") is not None:
            text, failed = _output(call["result"], call_id)
            failed = failed or call.get("status") in ("error", "cancelled")
            yield replace(
                step, role="tool", kind="tool_result", text=text, failed=failed, source_id=f"{id}/{call_id}/result"
            )


def _output(result: Any, call_id: str) -> tuple[str, bool]:
    """A result can hold the responses to every call of its turn."""
    responses = [found for part in _parts(result) if (found := mapping_at(part, "functionResponse"))]
    own = next((found for found in responses if found.get("id") == call_id), responses[0] if responses else {})
    response = mapping_at(own, "response")
    text = json_text(response.get("error") or response.get("output", response)) if response else _text(result)
    return encodable(text), bool(response.get("error") or re.search(r"^Exit Code: -?[1-9]", text[-400:], re.M))


def _text(content: Any) -> str:
    parts = (part for part in _parts(content) if not part.get("thought"))
    return "".join(text_at(part, "text") or ("[image]" if "image" in _medium(part) else "") for part in parts)


def _medium(part: Item) -> str:
    return str(mapping_at(part, "inlineData").get("mimeType"))


def _parts(content: Any) -> list[Item]:
    parts = content if isinstance(content, list) else [content]
    return [{"text": part} if isinstance(part, str) else part for part in parts if isinstance(part, str | dict)]
