"""What every format shares: a conversation while it is being read, and the reader of a format of lines."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from memfs.errors import MemfsError
from memfs.importers.messages import Item, Tools, encodable
from memfs.importers.titles import title_from
from memfs.importers.voices import without_own_calls
from memfs.records import Conversation, Message
from memfs.text.ids import fingerprint
from memfs.text.redact import redact
from memfs.text.times import parse_time

# Why a sound record is left out. An import's summary counts by these, so they are few.
BOOKKEEPING = "a client's bookkeeping, or a line of unknown type"
UNSAID = "a model's hidden reasoning, or an empty message"
REPEATED = "text that a client logged twice"


class NoMemory(Exception):
    """A sound record that holds nothing to remember. The argument says what it is."""


class LineReader(Protocol):
    """A format in which each record is one step of a conversation."""

    def feed(self, record: Item) -> None:
        """Take the next record. Raises NoMemory, or MemfsError for a damaged one."""

    def drafts(self) -> list["Draft"]:
        """The conversations so far."""


@dataclass
class Draft:
    session: str | None = None
    title: str | None = None
    project: str | None = None
    messages: list[Message] = field(default_factory=list)
    tools: Tools = field(default_factory=dict)

    def finish(self) -> Conversation:
        messages = without_own_calls(list(self._settled()))
        return Conversation(
            session=self.session or _session_from(messages),
            messages=messages,
            title=self.title or title_from(messages),
            project=self.project,
        )

    def _settled(self) -> Iterator[Message]:
        texts: dict[str, str] = {}
        for message in self.messages:
            if message.call_id and not message.tool:  # the result was logged before its call
                message = replace(message, tool=self.tools.get(message.call_id))
            if id := message.source_id:
                if texts.get(id) == message.text:
                    continue
                if id in texts:  # the store would take other words under a known id for a repeat
                    message = replace(message, source_id=fingerprint(id, message.text))
                texts.setdefault(id, message.text)
            yield message


def _session_from(messages: tuple[Message, ...]) -> str:
    """A name from the opening, which neither growth nor renaming changes. Many chats open with the same "Hi"."""
    opening = [message for message in messages if message.kind != "injected"][:2] or messages[:1]
    if opening and opening[0].time:
        opening = opening[:1]
    # The name is stored as it is, so no secret may go into it.
    return "chat-" + fingerprint(*(gist(redact(f"{m.role} {m.name or ''} {m.time} {m.text}")) for m in opening))


def gist(text: str) -> str:
    """What identifies a text, however an editor has saved its accents and spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def time_of(value: Any) -> str | None:
    """A client's own time. Words are worth keeping even where it cannot be read."""
    try:
        return parse_time(value) if value else None
    except MemfsError:
        return None


def text_at(record: Item, *keys: str) -> str | None:
    """The first of these fields that holds text."""
    return next((encodable(value) for key in keys if (value := record.get(key)) and isinstance(value, str)), None)


def mapping_at(record: Item, key: str) -> Item:
    value = record.get(key)
    return value if isinstance(value, Mapping) else {}


def mappings_at(record: Item, key: str) -> list[Item]:
    value = record.get(key)
    return [entry for entry in value if isinstance(entry, Mapping)] if isinstance(value, list) else []
