"""L0. Two devices may each have stored an event; every copy has a row, and the earliest is the event."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

from memfs.index.database import ANY_OF, Database, listed
from memfs.index.ledger import DETACHED
from memfs.records import Event
from memfs.records.events import FROM_FOLDERS, SCRIPT

NAMES = [field.name for field in fields(Event)]
COLUMNS = ", ".join(NAMES)
PROMPT = "(role = 'user' AND kind = 'message' OR kind = 'summary')"  # a conversation may open with a plan
MOST_PROMPTS = 2000  # among which a project's latest conversations are looked for
SCHEMA = f"""
CREATE TABLE event_lines (
    file TEXT NOT NULL, line INTEGER, shadowed INTEGER DEFAULT 0, pending INTEGER DEFAULT 0,
    unread INTEGER DEFAULT 0,
    {", ".join(name for name in NAMES if name != "text")}, text, UNIQUE (id, file)
);
CREATE INDEX events_by_file ON event_lines (file);
CREATE INDEX events_by_session ON event_lines (session, position);
CREATE INDEX events_pending ON event_lines (session, position) WHERE pending;
CREATE INDEX events_unread ON event_lines (session, position) WHERE unread;
CREATE INDEX events_titled ON event_lines (session, position) WHERE title IS NOT NULL;
CREATE INDEX events_prompting ON event_lines (project COLLATE NOCASE, time) WHERE {PROMPT};
CREATE INDEX events_calling ON event_lines (project COLLATE NOCASE, clock) WHERE kind = 'tool_call';
CREATE INDEX events_by_node ON event_lines (node_id) WHERE node_id IS NOT NULL;
CREATE INDEX events_by_ref ON event_lines (result_ref) WHERE result_ref IS NOT NULL;
CREATE INDEX events_amending ON event_lines (amends) WHERE amends IS NOT NULL;
CREATE VIEW events AS SELECT * FROM event_lines WHERE NOT shadowed;
"""
DISTILLABLE = ("message", "summary", "tool_call", "tool_result", "note")
SPOKEN = "kind IN ('message', 'note') AND role IN ('user', 'assistant') AND coalesce(tool, '') NOT LIKE 'noted in %'"
READABLE = f"({SPOKEN} OR kind = 'commit' AND NOT {DETACHED.format(project='e.project')})"
UNREAD = f"""{READABLE} AND NOT EXISTS (
    SELECT 1 FROM record_keys k JOIN record_lines r ON r.id = k.id WHERE k.type = 'read' AND k.key = e.id
    AND r.clock > coalesce((SELECT max(clock) FROM record_lines WHERE type = 'reread'), '')
)"""
ID_COLUMNS = {"e": "id", "n": "node_id", "r": "result_ref"}
IN_ORDER = "ORDER BY position, clock, id"
IN_REVERSE = "ORDER BY position DESC, clock DESC, id DESC"
SHOWN = "kind NOT IN ('injected', 'amendment')"
AT_ONCE = 500  # events of a conversation that is read through
values_of = attrgetter(*NAMES)


class Extent(NamedTuple):
    """Where a conversation begins and ends."""

    session: str
    first: str  # an event's id
    started: str
    last: int  # a position
    ended: str
    project: str | None


class Events:
    def __init__(self, db: Database) -> None:
        self.db = db

    def get(self, id: str) -> Event | None:
        """By an event's id, a `node_id`, or a `result_ref` (the first step that gave that output)."""
        return next(iter(self._select(f"{ID_COLUMNS.get(id[:1], 'id')} = ? ORDER BY time, id LIMIT 1", id)), None)

    def many(self, ids: Iterable[str]) -> dict[str, Event]:
        return {event.id: event for event in self._select(f"id {ANY_OF}", listed(ids))}

    def has(self, id: str) -> bool:
        return bool(self.db.value(f"SELECT 1 FROM event_lines WHERE {ID_COLUMNS[id[0]]} = ? LIMIT 1", id))

    def of_session(self, session: str, start: int = 0, stop: int = 2**62) -> list[Event]:
        """In order, from one position up to another."""
        return self._select(f"session = ? AND position >= ? AND position < ? {IN_ORDER}", session, start, stop)

    def beside(self, event: Event, count: int) -> list[Event]:
        """So many of those that a reader is shown after it, or with a negative count before it. The nearest first."""
        side, order = (">", IN_ORDER) if count > 0 else ("<", IN_REVERSE)
        beyond = f"session = ?1 AND position {side}= ?2 AND (position, clock, id) {side} (?2, ?3, ?4) AND {SHOWN}"
        return self._select(
            f"{beyond} {order} LIMIT ?5", event.session, event.position, event.clock, event.id, abs(count)
        )

    def shown_in(self, session: str) -> Iterator[list[Event]]:
        """All that a reader is shown of a conversation, in order and some at a time."""
        events = self._select(f"session = ? AND {SHOWN} {IN_ORDER} LIMIT 1", session)
        while events:
            yield events
            events = self.beside(events[-1], AT_ONCE)

    def extents(self) -> list[Extent]:
        """Of the sessions in which someone spoke or a tool ran, the latest first. Only their ends are read."""
        of_it = "SELECT rowid FROM event_lines WHERE session = s.session AND NOT shadowed"
        first, last = f"{of_it} AND {SHOWN} {IN_ORDER} LIMIT 1", f"{of_it} AND {SHOWN} {IN_REVERSE} LIMIT 1"
        rows = self.db.rows(f"""
            SELECT s.session, a.id, a.time, z.position, z.time, z.project
            FROM (SELECT DISTINCT session FROM event_lines) s
            JOIN event_lines a ON a.rowid = ({first}) JOIN event_lines z ON z.rowid = ({last})
            WHERE EXISTS ({of_it} AND kind IN ('message', 'summary', 'tool_result')) ORDER BY z.time DESC, s.session
        """)
        return [Extent(*row) for row in rows]

    def recent_messages(self, limit: int) -> list[Event]:
        """The last to be stored first."""
        stored = "SELECT id FROM event_lines WHERE kind = 'message' ORDER BY rowid DESC LIMIT ?"
        return self._select(f"id IN ({stored}) ORDER BY clock DESC, position DESC", limit)

    def call_of(self, result: Event) -> Event | None:
        return self.get(self.calls_of([result]).get(result.id, ""))

    def calls_of(self, results: Iterable[Event]) -> dict[str, str]:
        """The id of each result's call, by the result's id."""
        call = "c.session = r.session AND c.position BETWEEN r.position - 1000 AND r.position AND c.call_id = r.call_id"
        latest = (
            f"SELECT c.id FROM event_lines c WHERE {call} AND c.kind = 'tool_call' ORDER BY c.position DESC LIMIT 1"
        )
        rows = self.db.rows(f"SELECT r.id, ({latest}) FROM events r WHERE r.id {ANY_OF}", listed(r.id for r in results))
        return {result: call for result, call in rows if call}

    def texts(self) -> Iterator[tuple[str, str]]:
        """The id and text of every event whose text is not in a file of its own."""
        after = 0
        page = "SELECT rowid, id, text FROM event_lines WHERE rowid > ? AND size IS NULL ORDER BY rowid LIMIT 1000"
        while rows := self.db.rows(page, after):
            yield from ((id, text) for _, id, text in rows)
            after = rows[-1][0]

    def copied_notes(self) -> list[Event]:
        """Passages of the vault's own notes, as they were when a fact cited them."""
        return self._select("kind = 'note' AND tool LIKE 'noted in %'")

    def from_folder(self, project: str) -> list[Event]:
        """A project's commits and excerpts."""
        return self._select(f"kind IN {FROM_FOLDERS} AND project = ? COLLATE NOCASE", project)

    def calls_with(self, word: str, project: str, after: str = "") -> list[Event]:
        """A project's tool calls that hold this word, and were stored after that clock."""
        calls = "kind = 'tool_call' AND clock > ? AND project = ? COLLATE NOCASE AND instr(text, ?)"
        return self._select(f"{calls} ORDER BY time, position", after, project, word)

    def stored_refs(self) -> list[str]:
        """The outputs that have a file."""
        return self.db.column("SELECT DISTINCT result_ref FROM events WHERE size AND result_ref IS NOT NULL ORDER BY 1")

    def with_ref(self, ref: str) -> list[Event]:
        return self._select("result_ref = ? ORDER BY time, id", ref)

    def amendments(self, ids: Iterable[str]) -> dict[str, list[Event]]:
        """Each amended event's amendments, oldest first."""
        found: dict[str, list[Event]] = {}
        for event in self._select(f"amends {ANY_OF} ORDER BY clock, id", listed(ids)):
            found.setdefault(event.amends or "", []).append(event)
        return found

    def amended(self, ids: Iterable[str]) -> dict[str, str]:
        """The latest wording of those that have been amended."""
        return {id: found[-1].text for id, found in self.amendments(ids).items()}

    def wording(self, event: Event) -> str:
        return self.amended([event.id]).get(event.id, event.text)

    def starting(self, prefix: str, limit: int) -> list[str]:
        """The event ids, node ids or refs that begin so."""
        name = ID_COLUMNS[prefix[0]]
        matching = f"SELECT DISTINCT {name} FROM event_lines WHERE {name} >= ?1 AND {name} < ?1 || '~' LIMIT ?2"
        return self.db.column(matching, prefix, limit)

    def place(self, id: str) -> tuple[str, int] | None:
        """The file and line."""
        return next(
            ((file, line) for file, line in self.db.rows("SELECT file, line FROM events WHERE id = ?", id)), None
        )

    def has_steps(self, session: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM event_lines WHERE session = ? AND node_id > '' LIMIT 1", session))

    def next_position(self, session: str) -> int:
        last = self.db.value("SELECT max(position) FROM event_lines WHERE session = ?", session)
        return 0 if last is None else int(last) + 1

    def title(self, session: str) -> str | None:
        titled = "SELECT title FROM events WHERE session = ? AND title IS NOT NULL"
        return next(iter(self.db.column(f"{titled} ORDER BY position DESC, clock DESC LIMIT 1", session)), None)

    def project(self, session: str) -> str | None:
        """That of the session's last event."""
        return next(
            iter(
                self.db.column("SELECT project FROM events WHERE session = ? ORDER BY position DESC LIMIT 1", session)
            ),
            None,
        )

    def latest_in(self, project: str, limit: int) -> list[tuple[str, bool]]:
        """A project's conversations, the latest first, and whether more than a script spoke in each."""
        prompts = f"SELECT * FROM event_lines WHERE project = ? COLLATE NOCASE AND {PROMPT} ORDER BY time DESC LIMIT ?"
        latest = f"SELECT session, max(name IS NOT ?) FROM ({prompts}) GROUP BY session ORDER BY max(time) DESC LIMIT ?"
        return [(session, bool(own)) for session, own in self.db.rows(latest, SCRIPT, project, MOST_PROMPTS, limit)]

    def prompt_before(self, session: str, position: int) -> list[Event]:
        """The last one, if there is any."""
        said = "session = ? AND position < ? AND role = 'user' AND kind = 'message'"
        return self._select(f"{said} ORDER BY position DESC LIMIT 1", session, position)

    def first_prompt(self, session: str) -> Event | None:
        return next(iter(self._select(f"session = ? AND {PROMPT} ORDER BY position LIMIT 1", session)), None)

    def last_reply(self, session: str, start: int, stop: int) -> Event | None:
        said = "session = ? AND position >= ? AND position < ? AND role = 'assistant' AND kind = 'message'"
        return next(iter(self._select(f"{said} ORDER BY position DESC LIMIT 1", session, start, stop)), None)

    def speaks_after(self, session: str, position: int) -> bool:
        later = "SELECT 1 FROM event_lines WHERE session = ? AND position > ? AND kind = 'message' LIMIT 1"
        return bool(self.db.value(later, session, position))

    def sessions(self) -> list[str]:
        return self.db.column("SELECT DISTINCT session FROM event_lines")

    def last_times(self) -> dict[str, str]:
        """The time of each session's latest event."""
        return dict(self.db.rows("SELECT session, max(time) FROM event_lines GROUP BY session"))

    def count(self) -> int:
        return int(self.db.value("SELECT count(DISTINCT id) FROM event_lines"))

    def pending(self) -> dict[str, int]:
        """How many events of each session wait for a distiller, oldest session first."""
        waiting = "SELECT session, count(*) FROM events WHERE pending GROUP BY session ORDER BY min(time), session"
        return dict(self.db.rows(waiting))

    def pending_from(self) -> str | None:
        """The clock of the first of them to be stored."""
        return next(iter(self.db.column("SELECT min(clock) FROM events WHERE pending")), None)

    def pending_of(self, session: str, limit: int) -> list[Event]:
        return self._select(f"pending AND session = ? {IN_ORDER} LIMIT ?", session, limit)

    def unread(self, again: bool = False, stored_from: str = "") -> dict[str, str]:
        """The sessions that the writer has yet to read, with the time of their last event. The latest first."""
        last = "SELECT time FROM event_lines o WHERE o.session = e.session ORDER BY position DESC LIMIT 1"
        waiting = f"SELECT session, ({last}) FROM events e WHERE {READABLE if again else 'unread'} AND clock >= ?"
        return dict(self.db.rows(f"{waiting} GROUP BY session ORDER BY 2 DESC, 1", stored_from))

    def any_unread(self, ids: Iterable[str]) -> bool:
        return bool(self.db.value(f"SELECT 1 FROM events WHERE unread AND id {ANY_OF} LIMIT 1", listed(ids)))

    def unread_of(self, session: str, again: bool = False, stored_from: str = "") -> dict[str, int]:
        """Ids and positions."""
        waits = f"{READABLE if again else 'unread'} AND session = ? AND clock >= ?"
        return dict(self.db.rows(f"SELECT id, position FROM events e WHERE {waits}", session, stored_from))

    def insert(self, file: str, lines: Sequence[tuple[int, Event]]) -> None:
        marks = ", ".join("?" * (len(NAMES) + 2))
        rows = ((file, line, *values_of(event)) for line, event in lines)
        self.db.many(f"INSERT OR IGNORE INTO event_lines (file, line, {COLUMNS}) VALUES ({marks})", rows)
        self.review(event.id for _, event in lines)

    def remove(self, file: str) -> list[Event]:
        """Forget a file's events, and return them."""
        gone = [
            _event(row) for row in self.db.rows(f"DELETE FROM event_lines WHERE file = ? RETURNING {COLUMNS}", file)
        ]
        self.review(event.id for event in gone)
        return gone

    def review(self, ids: Iterable[str]) -> None:
        """Work out again which copy of each counts, and whether it waits for a distiller or for the writer."""
        earlier = "SELECT 1 FROM event_lines o WHERE o.id = e.id AND (o.clock, o.file) < (e.clock, e.file)"
        done = "SELECT 1 FROM record_keys WHERE type = 'distilled' AND key = e.id"
        waits = f"pending = kind IN {DISTILLABLE} AND NOT EXISTS ({done}), unread = {UNREAD}"
        self.db.run(
            f"UPDATE event_lines AS e SET shadowed = EXISTS ({earlier}), {waits} WHERE id {ANY_OF}", listed(ids)
        )

    def review_all(self) -> None:
        self.db.run(f"UPDATE event_lines AS e SET unread = {UNREAD} WHERE {READABLE}")

    def _select(self, where: str, *values: Any) -> list[Event]:
        return [_event(row) for row in self.db.rows(f"SELECT {COLUMNS} FROM events WHERE {where}", *values)]


def _event(row: Sequence[Any]) -> Event:
    values = dict(zip(NAMES, row, strict=True))
    values["failed"] = bool(values["failed"])
    return Event(**values)
