"""A request's messages, known by their words alone.

Clients move cache marks, drop reasoning, respell arguments, clear old tool output and add reminders. None of that
changes a mark.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from memfs.errors import MemfsError
from memfs.importers.dating import TIME_KEYS
from memfs.importers.messages import from_dict
from memfs.records import Message
from memfs.wire.content import MEDIA_BLOCKS
from memfs.wire.messages import Raw


@dataclass(frozen=True, slots=True)
class Entry:
    """A message in which something is said or done."""

    index: int  # among the request's messages
    pieces: tuple[Message, ...]
    role: str | None
    by_model: bool
    mark: str  # of this message
    path: str  # of the history up to and including it

    @property
    def words(self) -> str:
        """What the person wrote in it, unless that reached the model as a tool's result."""
        if self.role != "user":
            return ""
        return "\n".join(piece.text for piece in self.pieces if piece.role == "user" and piece.kind == "message")


class History:
    def __init__(self, messages: Sequence[Raw]) -> None:
        self.messages = messages
        self.entries: list[Entry] = []
        tools: dict[str, str] = {}
        wordless = None  # a user's message that holds only the client's own text, such as a notification
        for index, message in enumerate(messages):
            if pieces := _pieces(message, tools):
                if wordless and by_model(message):
                    self._add(wordless, ())
                self._add(index, pieces)
                wordless = None
            elif message.get("role") == "user" and self.entries and self.entries[-1].by_model:
                wordless = index
        if wordless:  # it counts only where the model answers nothing else
            self._add(wordless, ())
        # A request asks with its last message, unless that is the start of the reply, written for the model.
        self.asks = [place for place, entry in enumerate(self.entries) if not entry.by_model]

    @property
    def ask(self) -> Entry:
        return self.entries[self.asks[-1]]

    def after_reply(self, place: int) -> int:
        """The first entry after the model's reply to the one at `place`."""
        end = place + 1
        while end < len(self.entries) and self.entries[end].by_model:
            end += 1
        return end

    def reply_to(self, place: int) -> str:
        return reply_mark(self.entries[place + 1 : self.after_reply(place)])

    def _add(self, index: int, pieces: tuple[Message, ...]) -> None:
        message = self.messages[index]
        mark = digest(*map(_essence, pieces), *_media(message))
        path = digest(self.entries[-1].path if self.entries else "", mark)
        self.entries.append(Entry(index, pieces, message.get("role"), by_model(message), mark, path))


def reply_mark(entries: Sequence[Entry]) -> str:
    """The same however a client cuts the reply into messages and blocks."""
    pieces = [piece for entry in entries for piece in entry.pieces]
    words = "".join("".join(piece.text.split()) for piece in pieces if piece.kind == "message")
    return digest(words, *(piece.call_id or "" for piece in pieces if piece.kind == "tool_call")) if pieces else ""


def by_model(message: Raw) -> bool:
    if "role" in message:
        return bool(message["role"] == "assistant")
    return str(message.get("type")).endswith(("_call", "reasoning"))


def digest(*texts: str) -> str:
    return blake2b("\x1f".join(texts).encode("utf-8", "replace"), digest_size=10).hexdigest()


def _pieces(message: Raw, tools: dict[str, str]) -> tuple[Message, ...]:
    if message.get("role") in ("system", "developer"):
        return ()
    try:
        # Without its id a message is stored as `Task.compact` stores it, so the two never store it twice.
        pieces = from_dict({key: value for key, value in message.items() if key not in ("id", *TIME_KEYS)}, tools)
    except MemfsError:  # a kind of item that is newer than memfs travels on, unread
        return ()
    return tuple(
        piece for piece in pieces if piece.kind != "injected" and (piece.text.strip() or piece.kind != "message")
    )


def _essence(piece: Message) -> str:
    return f"{piece.role} {piece.call_id or piece.text.strip()}"


def _media(message: Raw) -> Iterable[str]:
    """One question about two pictures is two questions."""
    content: Any = message.get("content")
    for block in content if isinstance(content, list) else ():
        if isinstance(block, dict) and block.get("type") in MEDIA_BLOCKS:
            yield from (str(value) for key, value in block.items() if "cache" not in key)
