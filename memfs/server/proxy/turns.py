"""What the proxy keeps about each request that it served, in `tasks/`, and the storing of its messages."""

import json
import secrets
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from memfs.errors import TooLargeError
from memfs.records import Conversation, Message, Record
from memfs.server.hub import AnyHub
from memfs.server.proxy.history import digest
from memfs.store import Store
from memfs.text.ids import make_id
from memfs.workspace import Workspace

TURN = "turn"
MOST_UNSAVED = 1000
MOST_ALIKE = 200  # of the turns that share a key, the newest are considered


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """It holds marks of the conversation's words, and the exact text of what the proxy added to them."""

    id: str = field(default_factory=lambda: make_id("l", secrets.token_hex(16)))
    session: str
    time: str
    parent: str = ""  # the turn before it
    number: int = 0  # how many came before it
    ask: str = ""  # the mark of the request's last message
    path: str = ""  # and of its whole history
    reply: str = ""  # the reply's mark; empty if it broke off
    persona: str = ""  # the briefing; only in a conversation's first turn
    recall: str = ""
    shown: Sequence[str] = ()  # the ids in `recall`
    rounds: Sequence[Any] = ()  # where the model called the proxy's own tool, and the answers
    response: str = ""  # the id that the client may continue from
    upstream_response: str = ""  # the upstream's id for it, where that differs
    seal: str = ""  # a mark of the messages that went upstream, if the proxy had changed any,
    sent: int = 0  # their number,
    thinking_from: int = 0  # and the first of them that kept its thinking
    private: bool = False  # this turn or an earlier one was kept from capture

    @property
    def keys(self) -> list[str]:
        """What it is looked up by."""
        keys = (
            self.path,
            exchange_key(self.ask, self.reply),
            self.parent,
            self.response and response_key(self.response),
        )
        return [key for key in keys if key]

    def record(self) -> Record:
        body = {name: value for name, value in asdict(self).items() if value and name not in ("id", "session", "time")}
        return Record(id=self.id, type=TURN, target=self.session, body=body | {"keys": self.keys})


SHAPES = dict.fromkeys(Turn.__slots__, str) | {"shown": list, "rounds": list, "private": bool}
SHAPES |= dict.fromkeys(("number", "sent", "thinking_from"), int)


@dataclass(slots=True, eq=False)
class Unsaved:
    turn: Turn
    asked: Conversation  # the request's new messages
    replied: tuple[Message, ...]
    repeatable: bool  # whether the same request again is a retry; not where the upstream keeps the conversation
    stored: str = ""  # its last event's id, so that a save which is tried again stores no message twice


class TurnLog:
    """One vault's turns. A turn counts from `add` on, also while the vault is locked or cannot be written.

    A hub may be many processes, so there the turns in flight are also on its board.
    """

    def __init__(self, hub: AnyHub | None, vault: str) -> None:
        self._hub, self._vault = hub, vault
        self._in_flight: dict[str, Turn] = {}
        self._landed: list[str] = []
        self._unsaved: deque[Unsaved] = deque(maxlen=MOST_UNSAVED)
        self._placing, self._saving = threading.Lock(), threading.Lock()

    @contextmanager
    def placing(self) -> Iterator[None]:
        with self._placing, self._hub.lease(f"{self._vault}.placing", wait=True) if self._hub else nullcontext():
            yield

    def begin(self, turn: Turn) -> None:
        self._in_flight[turn.id] = turn
        if self._hub:
            self._hub.board.take_off(self._vault, turn.id, json.dumps(asdict(turn)))

    def add(self, unsaved: Unsaved) -> None:
        """It never blocks."""
        self._unsaved.append(unsaved)

    def end(self, turn: Turn) -> bool:
        """It never blocks. Return whether `save` has the other processes to tell."""
        if told := bool(self._hub and turn.id in self._in_flight):
            self._landed.append(turn.id)
        self._in_flight.pop(turn.id, None)
        return told

    def save(self, workspace: Workspace) -> None:
        """What fails now is tried again with the next turn."""
        with self._saving:
            landed = list(self._landed)
            if self._unsaved:
                workspace.current(lambda: _save_all(workspace.store, self._unsaved))
            if self._hub:
                self._hub.board.land(self._vault, landed)
                del self._landed[: len(landed)]

    def reader(self, current: Callable[[], Workspace]) -> "Reader":
        # In this order, a turn that moves on meanwhile is seen at least once.
        landed, in_flight = set(self._landed), dict(self._in_flight)
        for turn in (Turn(**json.loads(each)) for each in self._hub.board.in_flight(self._vault)) if self._hub else ():
            in_flight |= {} if turn.id in landed else {turn.id: turn}
        unsaved = [each.turn for each in list(self._unsaved)]
        return Reader(current(), unsaved, list(in_flight.values()))


class Reader:
    """The turns as one request sees them. Every list is oldest first."""

    def __init__(self, workspace: Workspace, unsaved: Sequence[Turn], in_flight: Sequence[Turn]) -> None:
        workspace.store.reopen()
        self.in_flight, self._unsaved = in_flight, unsaved
        self._records = workspace.store.index.records
        self._sessions: dict[str, list[Turn]] = {}
        self._unsaved_keys = [(turn, turn.keys) for turn in unsaved]

    def with_key(self, key: str) -> list[Turn]:
        unsaved = (turn for turn, keys in self._unsaved_keys if key in keys)
        return _merged(self._records.naming(TURN, [key])[-MOST_ALIKE:], unsaved)

    def is_continued(self, turn: Turn) -> bool:
        return bool(self.with_key(turn.id))

    def of_session(self, session: str) -> list[Turn]:
        if session not in self._sessions:
            unsaved = (turn for turn in self._unsaved if turn.session == session)
            self._sessions[session] = _merged(self._records.about(session, TURN), unsaved)
        return self._sessions[session]

    def lineage(self, last: Turn) -> list[Turn]:
        """The turns that led to this one, and itself. The first may be another session's, that opened alike."""
        known = {turn.id: turn for turn in (*self._unsaved, *self.of_session(last.session))}
        line = {last.id: last}
        while last.parent and last.parent not in line:
            found = known.get(last.parent) or _turn(self._records.get(last.parent))
            if not found:
                break
            line[found.id] = last = found
        return list(reversed(line.values()))


def exchange_key(ask: str, reply: str) -> str:
    return digest("exchange", ask, reply)


def response_key(id: str) -> str:
    return digest("response", id)


def _save_all(store: Store, waiting: deque[Unsaved]) -> None:
    """A hub on PostgreSQL stores them only as the lock is let go, so until then none counts as saved."""
    taken, refused = list(waiting), None
    # A save is many short queries. If each had to wait for a recall, saves would fall ever further behind.
    with store.writing(), store.index.db.guard:
        for unsaved in taken:
            try:
                _save(store, unsaved)
            except TooLargeError as error:  # it never will be stored, and must not hold up the others
                refused = error
    for unsaved in taken:
        with suppress(ValueError):  # it has been pushed out meanwhile
            waiting.remove(unsaved)
    if refused:
        raise refused


def _save(store: Store, unsaved: Unsaved) -> None:
    turn = unsaved.turn
    alike = _merged(store.index.records.naming(TURN, [turn.path]), ()) if unsaved.repeatable else []
    tries = [each for each in alike if (each.session, each.number) == (turn.session, turn.number)]
    asked = () if tries else unsaved.asked.messages
    replied = () if any(each.reply == turn.reply for each in tries) else unsaved.replied
    if (messages := (*asked, *replied)) and not (unsaved.stored and store.index.events.has(unsaved.stored)):
        titled = store.index.events.title(turn.session)
        events = store.add(replace(unsaved.asked, messages=messages, title=None if titled else unsaved.asked.title))
        unsaved.stored = events[-1].id
    store.append([turn.record()], task=turn.session)


def _merged(records: Iterable[Record], unsaved: Iterable[Turn]) -> list[Turn]:
    return list({turn.id: turn for turn in (*filter(None, map(_turn, records)), *unsaved)}.values())


def _turn(record: Record | None) -> Turn | None:
    """A log may come from someone else, so a field of the wrong type is passed over."""
    if not record or record.type != TURN:
        return None
    fields: dict[str, Any] = {name: value for name, value in record.body.items() if type(value) is SHAPES.get(name)}
    fields |= {"id": record.id, "session": record.target, "time": record.time}
    return Turn(**fields)
