"""What the vault holds about one task: its session's events, and the records of `tasks/`."""

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from memfs.errors import MemfsError, NotFoundError
from memfs.importers.messages import from_dict
from memfs.importers.voices import is_own_call
from memfs.records import Conversation, Event, Message, Record
from memfs.records.ledger import MASK
from memfs.store import Store
from memfs.store.capture import clean, stored_name
from memfs.tasks.canvas import Note
from memfs.tasks.digest import digested
from memfs.tasks.folding import Fold
from memfs.tasks.skim import CHUNK
from memfs.tasks.steps import StepReader
from memfs.text.ids import PREFIX, make_id
from memfs.vault.refs import ref_of
from memfs.wire.apis.base import TRACE
from memfs.wire.messages import Item

JUDGED_BYTES = 1 << 16  # of an output's two ends, to tell how its step went
AS_READ = "(Title, goal and outcome are a model's reading.)"
NUMBERS = ("end", "replies_from", "tight_until", "tight_room", "made_at")  # of a fold
OWN_CALL = "memfs-"  # begins the call id of a step that was offloaded without one


class Journal:
    """It remembers what it has read and stored, so that each call works only on what is new."""

    def __init__(self, store: Store, session: str) -> None:
        self.store, self.session, self._name = store, session, session
        self._read_from: object = None
        self.read()

    def read(self) -> StepReader:
        """The steps so far, with those that other processes have added."""
        index = self.store.index
        # Neither purged words may linger here, nor the steps of a write that a hub took back.
        if (source := (index, index.records.count("purge"))) != self._read_from:
            self._read_from, self._position, self._reader = source, 0, StepReader(self._ends)
            self.session = stored_name(index, self._name)
            self._marks: list[str] = []
            self._pieces: list[list[Message]] = []
            self._tools: dict[str, str] = {}
            self._own: set[str] = set()  # calls to memfs's other doors, whose answers are no evidence
            self.events: list[list[Event]] = []  # for each message of the last history, its events
        events = index.events.of_session(self.session, self._position)
        self._position = max((event.position + 1 for event in events), default=self._position)
        self._reader.read(events)
        for link in self._bodies("link", "node_id", "call_id"):
            self._reader.link(link["node_id"], link["call_id"])
        return self._reader

    def add_step(self, result: Message, arguments: str | None) -> Event:
        """Store one tool result. With the same call id and output again, it is the same step."""
        result = replace(result, call_id=result.call_id or OWN_CALL + secrets.token_hex(8))
        call = Message(
            role="assistant", kind="tool_call", text=arguments or "", tool=result.tool, call_id=result.call_id
        )
        messages = (result,) if arguments is None else (call, result)
        return self.store.add(Conversation(session=self._name, messages=messages), resent=True)[-1]

    def add_history(self, items: Sequence[Item], marks: Sequence[str]) -> None:
        """Store what is new in a history that is sent again and again."""
        reader = self.read()
        known = sum(a == b for a, b in zip(self._marks, marks[1:], strict=False))
        pieces = [*self._pieces[:known], *(self._split(item) for item in items[known:])]
        new = [piece for group in pieces[known:] for piece in group]
        found = self._offloaded(new, reader)
        # The store tells a repeat from a resend by counting, so it must see the earlier twins of what is new.
        own = [[piece for piece in group if id(piece) not in found] for group in pieces[known:]]
        fresh = {piece for group in own for piece in group}
        sent = [piece for group in (*pieces[:known], *own) for piece in group if piece in fresh]
        if sent:
            stored = self.store.add(Conversation(session=self._name, messages=tuple(sent)), resent=True)
            found |= {id(piece): event for piece, event in zip(sent, stored, strict=True)}
        self.events[known:] = [[found[id(piece)] for piece in group] for group in pieces[known:]]
        self._marks, self._pieces = list(marks[1:]), [*pieces[:known], *own]

    def original(self, text: str) -> Event | None:
        """The step that this text is the digest of."""
        ids = digested(text)
        return self.store.index.events.get(ids[0]) if ids else None

    def find(self, id: str) -> Event:
        """An event or a step by the start of its id. This task's own come first."""
        id = id.strip().lower()
        if not PREFIX.fullmatch(id) or id[0] not in "enr":
            raise MemfsError(f"{id[:40]!r} is no step's id.", "Give a node_id (n-…) or a result_ref (r-…).")
        events = [
            event for full in self.store.index.events.starting(id, 8) if (event := self.store.index.events.get(full))
        ]
        events = [event for event in events if event.session == self.session] or events
        if not events:
            raise NotFoundError(f"No step has the id {id}.", "Copy it from a digest or from the canvas.")
        if len(events) > 1:
            raise MemfsError(f"{id} begins several ids.", "Give more of it.")
        return events[0]

    def holds(self, event: Event) -> bool:
        """Whether its whole text is here. A file in `refs/` may not have come from another device yet."""
        return not event.size or self.store.vault.file(self.store.refs.path(event.result_ref or "")).is_file()

    def chunks(self, event: Event) -> Iterator[str]:
        """An output in pieces, so that one of any size fits in memory."""
        if not (event.size and event.result_ref):
            yield event.text
            return
        path = self.store.vault.file(self.store.refs.path(event.result_ref))
        if not path.is_file():
            raise NotFoundError(f"{path.name} is missing.", "Restore it from git or from another device.")
        with path.open(encoding="utf-8", errors="replace", newline="\n") as file:
            while chunk := file.read(CHUNK):
                yield chunk

    def notes(self) -> list[Note]:
        """The agent's own, and the writer's accounts of a task that has steps and on which the agent noted nothing."""
        records, notes, noted = self.store.index.records, [], False
        told = records.about(self.session, "account") if self._reader.steps else []
        for record in sorted([*records.about(self.session, "note"), *told], key=lambda record: record.clock):
            body = record.body
            if record.type == "account":
                notes += [] if noted else _told(body)
            elif body.get("kind") in ("goal", "status", "finding") and isinstance(body.get("text"), str):
                notes.append(Note(body["kind"], body["text"], str(body.get("node_id") or "") or None))
                noted = True
        return notes

    def titles(self) -> list[str]:
        """What the source called it, and then each title that the writer gave."""
        given = (body["title"] for body in self._bodies("account", "title") if MASK not in body["title"])
        return [self.store.index.events.title(self.session) or self.session, *given]

    def folds(self) -> dict[str, Fold]:
        """By mark. Of two at one place the later is the tighter, and wins."""
        folds = {}
        for body in self._bodies("fold", "mark", "text"):
            numbers = {name: body.get(name, 0) for name in NUMBERS}
            if not body["text"].startswith(MASK) and all(isinstance(number, int) for number in numbers.values()):
                folds[body["mark"]] = Fold(mark=body["mark"], text=body["text"], **numbers)
        return folds

    def saved(self) -> int:
        return sum(saved for body in self._bodies("saving") if isinstance(saved := body.get("tokens"), int))

    def write(self, type: str, entries: Iterable[Note | Fold]) -> None:
        records = [Record(type=type, target=self.session, body=asdict(entry)) for entry in entries]
        self.store.append(records, task=self.session)

    def count_saving(self, key: str, tokens: int) -> None:
        """Once for each key, so that a retried request is not counted twice."""
        if tokens > 0:
            self._once("saving", key, {"tokens": tokens})

    def _ends(self, event: Event) -> str:
        whole = event.size and event.result_ref and self.holds(event)
        return self.store.refs.ends(event.result_ref or "", JUDGED_BYTES) if whole else event.text

    def _once(self, type: str, key: str, body: dict[str, Any]) -> None:
        record = Record(id=make_id("l", type, self.session, key), type=type, target=self.session, body=body)
        self.store.append([record], task=self.session)

    def _bodies(self, type: str, *texts: str) -> list[Any]:
        """A log may come from someone else, so a record that lacks its texts is passed over."""
        bodies = (record.body for record in self.store.index.records.about(self.session, type))
        return [body for body in bodies if all(isinstance(body.get(name), str) for name in texts)]

    def _split(self, item: Item) -> list[Message]:
        if not (item.text or item.calls or item.results or item.media):
            return []
        pieces = from_dict({key: value for key, value in item.raw.items() if key != "id"}, self._tools)
        self._own |= {piece.call_id for piece in pieces if piece.call_id and piece.tool != TRACE and is_own_call(piece)}
        return [replace(piece, kind="injected") if piece.call_id in self._own else piece for piece in pieces]

    def _offloaded(self, pieces: Sequence[Message], reader: StepReader) -> dict[int, Event]:
        """The events that `offload` has already stored for some of these pieces, by each piece's `id()`."""
        waiting: dict[tuple[str, str | None], list[Event]] = {}
        for step in reversed(reader.steps):
            result = reader.results[step.node_id]
            if (result.call_id or "").startswith(OWN_CALL):
                claimed = step.tool_call_id if step.tool_call_id != result.call_id else None
                waiting.setdefault((step.result_ref, claimed), []).append(result)
        found: dict[int, Event] = {}
        calls: dict[str | None, Message] = {}
        for piece in pieces:
            if piece.kind == "tool_call":
                calls[piece.call_id] = piece
            elif piece.kind == "tool_result" and (step_event := self._step_of(piece, waiting)):
                found[id(piece)] = step_event
                if piece.call_id in calls and (call := reader.calls.get(step_event.call_id)):
                    found[id(calls[piece.call_id])] = call
                if piece.call_id and step_event.node_id and step_event.call_id != piece.call_id:
                    self._once("link", step_event.node_id, {"node_id": step_event.node_id, "call_id": piece.call_id})
        return found

    def _step_of(self, piece: Message, waiting: dict[tuple[str, str | None], list[Event]]) -> Event | None:
        """A digest names its step. A small output is matched by its content, in order."""
        if (original := self.original(piece.text)) or not waiting:
            return original
        ref = ref_of(clean(piece.text))
        matching = waiting.get((ref, piece.call_id)) or waiting.get((ref, None))
        return matching.pop() if matching else None


def _told(account: Mapping[str, Any]) -> list[Note]:
    """Open items go with the outcome, so that a later account replaces them."""
    goal, outcome, left = account.get("goal"), account.get("outcome"), account.get("open")
    parts = [outcome] if isinstance(outcome, str) else []
    parts += [f"Open: {'; '.join(str(each).rstrip('.') for each in left)}."] if left and isinstance(left, list) else []
    notes = [Note("goal", goal)] if isinstance(goal, str) else []
    return [*notes, Note("status", " ".join([*parts, AS_READ]))]
