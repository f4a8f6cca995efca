"""What every format shares: a conversation while it is being read, and the reader of a format of lines."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from memfs.errors import MemfsError
from memfs.importers.messages import Item, Tools
from memfs.importers.titles import title_from
from memfs.importers.voices import without_own_calls
from memfs.records import Conversation, Message, Skipped
from memfs.records.events import Continuation
from memfs.text.ids import fingerprint
from memfs.text.redact import redact
from memfs.text.times import Dated, read_time
from memfs.text.unicode import encodable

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
    unread: list[MemfsError] = field(default_factory=list)  # times that are there, but cannot be read
    left_out: list[str] = field(default_factory=list)  # a reason for each sound record that is no message
    former: "Draft | None" = None  # the same messages, one for one, as `importers.former` describes them
    continues: bool = False  # its earlier messages have been handed on

    def when(self, *values: Any, day_first: bool | None = None) -> Dated:
        """The first of these times that can be read."""
        for value in filter(None, values):
            try:
                return read_time(value, day_first)
            except MemfsError as error:
                self.unread.append(error)
        return Dated()

    def found(self, where: str) -> Iterator[Conversation | Skipped]:
        """The conversation, after what is wrong with it. Words whose time cannot be read need a neighbour's."""
        yield from (Skipped(reason, where) for reason in self.left_out)
        if not self.unread or not self.messages:
            yield from [self.finish()] if self.messages else []
            return
        error, more = self.unread[0], len(self.unread) - 1
        cause = error.message + (f" The same goes for {more:,} more." if more else "")
        if any(message.time for message in self.messages):
            yield Skipped(f"{cause} The nearest time stands in.", where, broken=True)
            yield self.finish()
        else:
            yield Skipped(f"{cause} Nothing else dates it, so it is left out. {error.hint}", where, broken=True)

    def handed_on(self, where: str) -> Iterator[Conversation | Skipped]:
        """The same, after which it holds only the messages that come later."""
        self.title = self.title or title_from(self.messages)
        yield from self.found(where)
        self.messages, self.unread, self.left_out, self.continues = [], [], [], True

    def finish(self) -> Conversation:
        settled = dict(self.settled())
        messages = without_own_calls(list(settled.values()))
        session = self.session or session_from(messages)
        return (Continuation if self.continues else Conversation)(
            session=session,
            messages=messages,
            title=self.title or title_from(messages),
            project=self.project,
            former=self._former(session, list(settled)),
        )

    def _former(self, session: str, places: list[int]) -> Conversation | None:
        if not self.former:
            return None
        settled = dict(self.former.settled())
        messages = without_own_calls([settled.get(place, self.former.messages[place]) for place in places])
        name = self.former.session or session_from(messages)
        same = name == session and self.former.messages == self.messages
        return None if same else Conversation(session=name, messages=messages)

    def settled(self) -> Iterator[tuple[int, Message]]:
        texts: dict[str, str] = {}
        for place, message in enumerate(self.messages):
            if message.call_id and not message.tool:  # the result was logged before its call
                message = replace(message, tool=self.tools.get(message.call_id))
            if id := message.source_id:
                if texts.get(id) == message.text:
                    continue
                if id in texts:  # the store would take other words under a known id for a repeat
                    message = replace(message, source_id=fingerprint(id, message.text))
                texts.setdefault(id, message.text)
            yield place, message


def session_from(messages: Sequence[Message]) -> str:
    """A name from the opening, which neither growth nor renaming changes. Many chats open with the same "Hi"."""
    opening = [message for message in messages if message.kind != "injected"][:2] or messages[:1]
    if opening and opening[0].time:
        opening = opening[:1]
    # The name is stored as it is, so no secret may go into it.
    return "chat-" + fingerprint(*(gist(redact(f"{m.role} {m.name or ''} {m.time} {m.text}")) for m in opening))


def gist(text: str) -> str:
    """What identifies a text, however an editor has saved its accents and spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def text_at(record: Item, *keys: str) -> str | None:
    """The first of these fields that holds text."""
    return next((encodable(value) for key in keys if (value := record.get(key)) and isinstance(value, str)), None)


def mapping_at(record: Item, key: str) -> Item:
    value = record.get(key)
    return value if isinstance(value, Mapping) else {}


def mappings_at(record: Item, key: str) -> list[Item]:
    value = record.get(key)
    return [entry for entry in value if isinstance(entry, Mapping)] if isinstance(value, list) else []
