"""Files of OpenAI or Anthropic messages: a list, one message a line, or a request with its `messages`."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from memfs.importers import former
from memfs.importers.dating import TIME_KEYS, dated, is_clock, time_in
from memfs.importers.drafts import UNSAID, Draft, NoMemory, text_at
from memfs.importers.messages import Item, Tools, from_dict
from memfs.importers.titles import given_title
from memfs.records import Message
from memfs.text.times import day_comes_first

SESSION_KEYS = ("session", "session_id", "conversation_id")
LIST_KEYS = ("messages", "input", "conversation", "conversations", "history")


def recognises(record: Item) -> bool:
    record = _usual(record)
    spoken = "role" in record and ("content" in record or "tool_calls" in record)
    return spoken or record.get("type") in ("function_call", "function_call_output")


def messages_in(record: object) -> list[object] | None:
    """The messages of a record that is a whole conversation."""
    for value in map(record.get, LIST_KEYS) if isinstance(record, dict) else [record]:
        if isinstance(value, list) and any(isinstance(item, dict) and recognises(item) for item in value[:20]):
            return value
    return None


def _usual(record: Item) -> Item:
    """Keys in lower case, and ShareGPT's names for them replaced."""
    record = {key.strip().lower(): value for key, value in record.items()}
    if "role" not in record and {"from", "value"} <= record.keys():
        return record | {"role": record["from"], "content": record["value"]}
    return record if "content" in record or "text" not in record else record | {"content": record["text"]}


class _Said(NamedTuple):
    pieces: list[Message]
    time: Any  # as the source has it
    former: list[Message]


class Reader:
    """Times are read last, since a later date can show whether the day or the month comes first."""

    def __init__(self, envelope: Item | None = None) -> None:
        self._envelope = envelope or {}
        self._former_start = former.time_in(self._envelope)
        self._said: defaultdict[str | None, list[_Said]] = defaultdict(list)
        self._tools: defaultdict[str | None, Tools] = defaultdict(dict)
        if system := self._envelope.get("system"):
            with suppress(NoMemory):
                self.feed({"role": "system", "content": system})

    def feed(self, record: Item) -> None:
        record = _usual(record)
        session = text_at(record, *SESSION_KEYS)
        pieces = from_dict(dict(record) | dict.fromkeys(TIME_KEYS), self._tools[session])
        if not (pieces := [piece for piece in pieces if piece.text.strip() or piece.kind.startswith("tool")]):
            raise NoMemory(UNSAID)
        time = former.time_in(record) or self._former_start
        before = [replace(piece, time=time) for piece in pieces]
        if former.was_refused(record):  # so it had no part in the conversation's name
            before = [replace(piece, kind="injected", source_id=None) for piece in before]
        self._said[session].append(_Said(pieces, time_in(record), before))

    def drafts(self) -> list[Draft]:
        times = (said.time for each in self._said.values() for said in each)
        day_first = day_comes_first([time_in(self._envelope), *times])
        return [self._draft(session, day_first) for session in self._said]

    def _draft(self, session: str | None, day_first: bool | None) -> Draft:
        about, name = self._envelope, session or text_at(self._envelope, *SESSION_KEYS)
        draft = Draft(name, given_title(about.get("title")), text_at(about, "project"), tools=self._tools[session])
        draft.former = Draft(name, tools=draft.tools)
        start = draft.when(time_in(about), day_first=day_first)
        for pieces, time, before in self._said[session]:
            spelt = f"{start.time[:10]} {time}" if start.time and is_clock(time) else time
            draft.messages += dated(pieces, draft.when(spelt, day_first=day_first) if time else start)
            draft.former.messages += before
        if draft.unread and start.time and not any(message.time for message in draft.messages):
            draft.messages = dated(draft.messages, start)
        return draft
