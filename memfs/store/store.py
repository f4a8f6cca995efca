"""A vault's logs and their index, kept in step."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import TypeVar

from memfs.config import FORMAT
from memfs.errors import MemfsError, StorageError
from memfs.index.database import CLOSED, DAMAGE, NO_ROOM
from memfs.index.tables import Index
from memfs.index.vector_cache import hand_over
from memfs.records import Conversation, Event, Fact, Message, Record
from memfs.text.ids import make_id
from memfs.text.times import day, is_ahead, now
from memfs.text.tokens import clip
from memfs.vault import Vault, files, logs
from memfs.vault.clock import tick
from memfs.vault.names import slug
from memfs.vault.refs import Refs
from memfs.vault.scan import LOG_FOLDERS, is_log, scan

NO_ROOM_HINT = "Free some space or mend its permissions; the vault's files are intact."
AHEAD = "The message %s in %s is dated %s, which has not come. It is stored, and replaces no fact."

Result = TypeVar("Result")

log = logging.getLogger("memfs")


class Store:
    """`index` is replaced when it is rebuilt, so ask for it each time. Take the lock before a transaction."""

    def __init__(self, vault: Vault, clock: Callable[[], str] = now) -> None:
        self.vault, self.now = vault, clock
        self.refs = Refs(vault)
        self._path = vault.cache / "index.db"
        self._opened: int | None = None
        self._open()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the vault's lock over several steps. No model is called under it."""
        self.vault.require_writable()
        with self.indexing():
            yield

    @contextmanager
    def indexing(self) -> Iterator[None]:
        """The lock, for work that changes the index alone."""
        with self.vault.locked():
            try:
                self.reopen()
                with self.vault.origin.turn() if self.vault.origin else nullcontext():
                    yield
            except NO_ROOM as error:
                raise StorageError(f"Cannot write the index {self._path}: {error}.", NO_ROOM_HINT) from error

    def add(self, conversation: Conversation, *, resent: bool = False) -> list[Event]:
        """Store messages, and return each one's event, whether it is new or was there.

        With `resent`, they are a session's history from its start, and only the part not yet stored is added.
        """
        return self.add_new(conversation, resent=resent)[0]

    def add_new(self, conversation: Conversation, *, resent: bool = False) -> tuple[list[Event], int]:
        """The same, and how many were new."""
        from memfs.store import capture

        conversation = capture.cleaned(conversation)
        with self.writing():
            ids = capture.event_ids(self.index, conversation, resent)
            stored = self.index.events.many(ids)
            fresh: dict[str, Message] = {}
            for id, message in zip(ids, conversation.messages, strict=True):
                if id not in stored:
                    fresh.setdefault(id, message)
            if fresh:
                clock = self._tick(self.index.records.latest_clock())
                conversation = replace(conversation, session=capture.stored_name(self.index, conversation.session))
                zone = self.vault.settings.timezone
                events = capture.new_events(self.index, self.refs, conversation, fresh, clock, zone)
                name = f"{events[0].time[:10]}/{slug(conversation.session)}.{self.vault.device}.jsonl"
                self._append(f"{self.vault.own('raw')}/{name}", logs.encode(events))
                stored |= {event.id: event for event in events}
                if ahead := next((event for event in events if is_ahead(event.time, clock[:24])), None):
                    log.warning(AHEAD, ahead.id, clip(ahead.session, 60), day(ahead.time))
            return [stored[id] for id in ids], len(fresh)

    def append(self, records: Iterable[Record], task: str | None = None) -> list[Record]:
        """Write records to the ledger, or to a task's log, and return those that were not there yet.

        One without an id is always new. Their text must be redacted already.
        """
        with self.writing():
            given = list(records)
            known = self.index.records.known(record.id for record in given)
            clock, fresh = self.index.records.latest_clock(), []
            for record in given:
                if record.id not in known:
                    clock = self._tick(clock)
                    id = record.id or make_id("l", record.type, record.target, clock, json.dumps(record.body))
                    fresh.append(replace(record, id=id, clock=clock))
                    known.add(id)
            if fresh:
                folder = f"{self.vault.own('tasks')}/{slug(task)}." if task else f"{self.vault.own('ledger')}/"
                self._append(f"{folder}{self.vault.device}.jsonl", logs.encode(fresh))
            return fresh

    def output(self, event: Event) -> str:
        """An event's whole text, also where that is in `refs/`."""
        return self.refs.read(event.result_ref) if event.size and event.result_ref else event.text

    def facts_at(self, known_at: str, ids: Iterable[str] | None = None) -> list[Fact]:
        """Facts of every status as memfs held them then: all, or these and those that can affect them."""
        from memfs.store import settling

        return settling.replay(self.index, known_at, ids)

    def read_logs(self, paths: Sequence[str]) -> None:
        """Bring the index in step with these logs, whether they are new, longer, rewritten or gone."""
        with self.indexing():
            self._read(self.index, paths)

    def recovering(self, call: Callable[[], Result], refill: Callable[[], object]) -> Result:
        """If the index proves damaged, rebuild it and call once more. `refill` takes the pages in again."""
        try:
            try:
                return call()
            except DAMAGE:
                self.recover()
                refill()
                return call()
        except CLOSED as error:
            raise MemfsError("This memory is closed.", "Open the vault again.") from error

    def reopen(self) -> bool:
        """Follow an index that was deleted or rebuilt meanwhile. Return whether it was."""
        if self._identity() == self._opened:
            return False
        with self.vault.locked():
            if self._identity() != self._opened:
                self._open()
        return True

    def reset(self) -> None:
        """Start again from an empty index. The next sync fills it."""
        with self.vault.locked():
            # Another thread may be reading the old one, which closes with its last reader. Windows cannot wait.
            if os.name == "nt":
                self.index.close()
            self._create()

    def recover(self) -> None:
        log.warning("The index was damaged, and is being rebuilt from the files.")
        self.reset()

    def close(self) -> None:
        with self.vault.turn:  # a write in another thread ends first
            self.index.close()
            self.vault.close()

    def _append(self, path: str, lines: bytes) -> None:
        """If this raises, the lines are not stored, so the caller may try again."""
        if self.vault.settings.format < FORMAT:
            from memfs.vault.upgrade import upgrade

            upgrade(self.vault.root)
            self.vault.refresh()
        # A writer that was killed may have left lines that the index lacks.
        self._read(self.index, [path])
        size = files.append(self.vault.file(path), lines)
        try:
            try:
                self._read(self.index, [path], appended=True)
            except DAMAGE:
                self.recover()  # here, since trying the whole call again would store its lines twice
        except (*NO_ROOM, StorageError):
            files.take_back(self.vault.file(path), size)
            raise

    def _read(self, index: Index, paths: Sequence[str], appended: bool = False) -> None:
        from memfs.store.indexer import read_logs  # a process that only reads never needs it

        read_logs(self.vault, index, paths, appended=appended)

    def _tick(self, last: str) -> str:
        return tick(last, self.now(), self.vault.device)

    def _identity(self) -> int | None:
        try:
            return self._path.stat().st_ino
        except OSError:
            return None

    def _open(self) -> None:
        try:
            if not self._attach():
                with self.vault.locked():
                    if not self._attach():
                        self._create()
        except NO_ROOM as error:
            raise StorageError(f"Cannot open the index {self._path}: {error}.", NO_ROOM_HINT) from error

    def _attach(self) -> bool:
        if (identity := self._identity()) is None:
            return False
        try:
            index = Index(self._path)
            if index.is_current():
                self.index, self._opened = index, identity
                return True
            index.close()
        except DAMAGE:
            log.warning("The index was damaged, and is being rebuilt from the files.")
        return False

    def _create(self) -> None:
        hand_over(self._path)
        with files.explained("rebuild", self._path):
            for suffix in ("", "-wal", "-shm"):
                self._path.with_name(self._path.name + suffix).unlink(missing_ok=True)
        index = Index(self._path)
        index.create()
        # No writer may meet an index that lacks what is stored: it would store it again.
        found = scan(self.vault, map(self.vault.own, LOG_FOLDERS)).stamps
        self._read(index, [path for path in found if is_log(self.vault, path)])
        self.index, self._opened = index, self._identity()
