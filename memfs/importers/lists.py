"""Files of OpenAI or Anthropic messages: a list, one message a line, or a request with its `messages`."""

from dataclasses import replace

from memfs.importers.drafts import UNSAID, Draft, NoMemory, text_at, time_of
from memfs.importers.messages import TIME_KEYS, Item, from_dict
from memfs.importers.titles import given_title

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


class Reader:
    def __init__(self, envelope: Item | None = None) -> None:
        self._envelope = envelope or {}
        self._time = next(filter(None, (time_of(self._envelope.get(key)) for key in TIME_KEYS)), None)
        self._drafts: dict[str | None, Draft] = {}
        if system := self._envelope.get("system"):
            self._draft(None).messages += from_dict({"role": "system", "content": system, "time": self._time}, {})

    def feed(self, record: Item) -> None:
        record = _usual(record)
        draft = self._draft(text_at(record, *SESSION_KEYS))
        pieces = [p for p in from_dict(record, draft.tools) if p.text.strip() or p.kind.startswith("tool")]
        if not pieces:
            raise NoMemory(UNSAID)
        draft.messages += [
            piece if piece.time or not self._time else replace(piece, time=self._time) for piece in pieces
        ]

    def drafts(self) -> list[Draft]:
        return list(self._drafts.values())

    def _draft(self, session: str | None) -> Draft:
        if session not in self._drafts:
            about = self._envelope
            name = session or text_at(about, *SESSION_KEYS)
            self._drafts[session] = Draft(name, given_title(about.get("title")), text_at(about, "project"))
        return self._drafts[session]
