"""The records of `ledger/` and `tasks/`. Of several copies with one id, the earliest is the record."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from memfs.index.database import ANY_OF, Database, listed
from memfs.records import Record
from memfs.records.ledger import ACTS

SCHEMA = """
CREATE TABLE record_lines (
    file TEXT NOT NULL, line INTEGER, shadowed INTEGER DEFAULT 0,
    id TEXT, type TEXT, target TEXT, clock TEXT, replaces TEXT, body TEXT, UNIQUE (id, file)
);
CREATE INDEX records_by_file ON record_lines (file);
CREATE INDEX records_by_target ON record_lines (target, type, clock);
CREATE INDEX records_by_type ON record_lines (type, clock);
CREATE VIEW records AS SELECT * FROM record_lines WHERE NOT shadowed;
CREATE TABLE record_keys (type TEXT, key TEXT, id TEXT, file TEXT, PRIMARY KEY (type, key, id, file)) WITHOUT ROWID;
CREATE TABLE latest (clock TEXT NOT NULL);
INSERT INTO latest VALUES ('');
"""
COLUMNS = "id, type, target, clock, replaces, body"
DETACHED = """coalesce((
    SELECT NOT body ->> 'attached' FROM record_lines WHERE type = 'project' AND body ->> 'project' = {project}
    COLLATE NOCASE ORDER BY clock DESC LIMIT 1
), 0)"""


def keys_of(record: Record) -> list[str]:
    """What else than its target a record is looked up by: the events, files or page that it names, or a turn's keys."""
    if record.type == "retract":
        return [source for source, _, _ in record.body["spans"]]
    if record.type == "purge":
        places = (*record.body["spans"], *record.body.get("places", ()))
        return [*(place[0] for place in places), *record.body.get("steps", ())]
    if record.type in ("distilled", "read"):
        return list(map(str, record.body["events"]))
    if record.type == "commit":
        return [record.body["commit"], record.body["hash"], *record.body["files"]]
    if record.type == "paragraph":
        return [record.body["page"], *record.body["cites"]]
    if record.type == "turn" and isinstance(keys := record.body.get("keys"), list):
        return list(map(str, keys))
    return [str(record.body["topic"])] if record.type == "rev" and "topic" in record.body else []


class Records:
    """Every list is oldest first."""

    def __init__(self, db: Database) -> None:
        self.db = db

    def get(self, id: str) -> Record | None:
        return next(iter(self._select("id = ?", id)), None)

    def known(self, ids: Iterable[str]) -> set[str]:
        return set(self.db.column(f"SELECT id FROM record_lines WHERE id {ANY_OF}", listed(ids)))

    def about(self, target: str, type: str | None = None) -> list[Record]:
        return self._select("target = ? AND type = ?", target, type) if type else self._select("target = ?", target)

    def last(self, target: str, type: str) -> Record | None:
        newest = "SELECT id FROM records WHERE target = ? AND type = ? ORDER BY clock DESC LIMIT 1"
        return next(iter(self._select(f"id = ({newest})", target, type)), None)

    def acts_on(self, targets: Iterable[str]) -> list[Record]:
        return self._select(f"target {ANY_OF} AND type IN {ACTS}", listed(targets))

    def of_act(self, event: str) -> list[Record]:
        """All that one act recorded."""
        return self._select(f"type IN {ACTS} AND body ->> 'event' = ?", event)

    def of_type(self, type: str) -> list[Record]:
        return self._select("type = ?", type)

    def newest(self, type: str, field: str, values: Iterable[str], limit: int) -> list[Record]:
        """The last ones whose body has one of these values."""
        ids = f"SELECT id FROM records WHERE type = ? AND body ->> ? {ANY_OF} ORDER BY clock DESC LIMIT ?"
        return self._select(f"id IN ({ids})", type, field, listed(values), limit)

    def of_project(self, type: str, project: str) -> list[Record]:
        return self._select("type = ? AND body ->> 'project' = ? COLLATE NOCASE", type, project)

    def unproved(self) -> list[Record]:
        """The wordings of paragraphs that have no verdict."""
        proved = "SELECT body ->> 'of' FROM record_lines WHERE type = 'proof'"
        return self._select(f"type = 'paragraph' AND body ->> 'text' != '' AND id NOT IN ({proved})")

    def projects(self) -> list[str]:
        """All that were ever attached."""
        return self.db.column("SELECT DISTINCT body ->> 'project' FROM record_lines WHERE type = 'project' ORDER BY 1")

    def count_commits(self, project: str) -> int:
        own = "type = 'commit' AND body ->> 'project' = ? COLLATE NOCASE"
        return int(self.db.value(f"SELECT count(DISTINCT body ->> 'commit') FROM records WHERE {own}", project))

    def is_detached(self, project: str | None) -> bool:
        return bool(self.db.value(f"SELECT {DETACHED.format(project='?')}", project))

    def count(self, type: str) -> int:
        return int(self.db.value("SELECT count(*) FROM records WHERE type = ?", type))

    def naming(self, type: str, keys: Iterable[str]) -> list[Record]:
        """By `keys_of`."""
        found = self._select(f"id IN (SELECT id FROM record_keys WHERE type = ? AND key {ANY_OF})", type, listed(keys))
        return [record for record in found if record.type == type]  # a damaged log may give two types one id

    def purged_steps(self, nodes: Iterable[str]) -> set[str]:
        """Those of these steps whose call or output a purge has touched."""
        named = f"SELECT key FROM record_keys WHERE type = 'purge' AND key {ANY_OF}"
        return set(self.db.column(named, listed(nodes)))

    def any_purged(self, names: Sequence[str]) -> bool:
        """Whether a tombstone names one of these facts, events or refs."""
        if not self.db.value("SELECT 1 FROM record_lines WHERE type = 'purge' LIMIT 1"):
            return False
        by_span = "SELECT 1 FROM record_keys WHERE type = 'purge' AND key IN (SELECT value FROM json_each(?1))"
        by_target = "SELECT 1 FROM record_lines WHERE type = 'purge' AND target IN (SELECT value FROM json_each(?1))"
        return bool(self.db.value(f"{by_span} UNION ALL {by_target} LIMIT 1", listed(names)))

    def targets(self, type: str, key: str) -> list[str]:
        """What those records are about."""
        named = "SELECT id FROM record_keys WHERE type = ? AND key = ?"
        return self.db.column(f"SELECT DISTINCT target FROM records WHERE id IN ({named}) ORDER BY target", type, key)

    def place(self, id: str) -> tuple[str, int] | None:
        """The file and line."""
        return next(((f, line) for f, line in self.db.rows("SELECT file, line FROM records WHERE id = ?", id)), None)

    def skipped(self) -> dict[str, int]:
        """How many events the distillers passed over, by reason."""
        reasons = "SELECT value, count(DISTINCT key) FROM records, json_each(body, '$.skipped')"
        return dict(self.db.rows(f"{reasons} WHERE records.type = 'distilled' GROUP BY value"))

    def dropped(self) -> dict[str, int]:
        """How many of the writer's proposals code has dropped before the check, by reason, the commonest first."""
        counts = "SELECT key, CAST(total(value) AS INTEGER) FROM records, json_each(body, '$.dropped')"
        return dict(
            self.db.rows(f"{counts} WHERE records.type = 'read' AND key NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1")
        )

    def latest_clock(self) -> str:
        return str(self.db.value("SELECT clock FROM latest"))

    def saw_clock(self, clock: str) -> None:
        self.db.run("UPDATE latest SET clock = ?1 WHERE clock < ?1", clock)

    def insert(self, file: str, lines: Sequence[tuple[int, Record]]) -> None:
        rows = (
            (file, line, r.id, r.type, r.target, r.clock, listed(r.replaces), json.dumps(r.body, ensure_ascii=False))
            for line, r in lines
        )
        self.db.many(f"INSERT OR IGNORE INTO record_lines (file, line, {COLUMNS}) VALUES (?,?,?,?,?,?,?,?)", rows)
        keys = ((record.type, key, record.id, file) for _, record in lines for key in keys_of(record))
        self.db.many("INSERT OR IGNORE INTO record_keys VALUES (?, ?, ?, ?)", keys)
        self._review(record.id for _, record in lines)

    def remove(self, file: str) -> list[Record]:
        """Forget a file's records, and return them."""
        gone = list(map(_record, self.db.rows(f"DELETE FROM record_lines WHERE file = ? RETURNING {COLUMNS}", file)))
        if gone:
            self.db.run("DELETE FROM record_keys WHERE file = ?", file)
            self._review(record.id for record in gone)
        return gone

    def _review(self, ids: Iterable[str]) -> None:
        earlier = "SELECT 1 FROM record_lines o WHERE o.id = r.id AND (o.clock, o.file) < (r.clock, r.file)"
        self.db.run(f"UPDATE record_lines AS r SET shadowed = EXISTS ({earlier}) WHERE id {ANY_OF}", listed(ids))

    def _select(self, where: str, *values: Any) -> list[Record]:
        rows = self.db.rows(f"SELECT {COLUMNS} FROM records WHERE {where} ORDER BY clock, id", *values)
        return list(map(_record, rows))


def _record(row: Sequence[Any]) -> Record:
    id, type, target, clock, replaces, body = row
    return Record(
        id=id, type=type, target=target, clock=clock, replaces=tuple(json.loads(replaces)), body=json.loads(body)
    )
