"""What recall reads from the docs' tables. Lists of part numbers travel as JSON."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from memfs.index.database import Database
from memfs.index.docs import COLUMNS, doc_of
from memfs.records import Doc
from memfs.text.ids import make_id

LISTED = "(SELECT value FROM json_each(?))"


class Part(NamedTuple):
    doc: Doc  # with only this part's text
    start: int


class Search:
    def __init__(self, db: Database) -> None:
        self.db = db

    def state(self) -> dict[str, Any]:
        """`edition` changes whenever what a reader holds in memory may no longer be caught up by appending."""
        return dict(self.db.rows("SELECT name, value FROM search_state"))

    def last_part(self) -> int:
        return self.db.value("SELECT max(part) FROM cards") or 0

    def changes(self) -> int:
        """How many cards, signs and drops there have been."""
        counted = "SELECT total(seq) FROM sqlite_sequence WHERE name IN ('parts', 'signs')"
        return int(self.db.value(f"SELECT ({counted}) + (SELECT coalesce(max(n), 0) FROM dropped_parts)"))

    def cards(self, start: int, stop: int) -> bytes:
        return b"".join(self.db.column("SELECT card FROM cards WHERE part >= ? AND part < ?", start, stop))

    def dropped_after(self, number: int) -> list[tuple[int, int]]:
        return self.db.rows("SELECT n, part FROM dropped_parts WHERE n > ? ORDER BY n", number)

    def holding(self, wanted: Iterable[tuple[str, int]]) -> list[str | None]:
        """For each phrase and part, those from it on that hold the words in order, as spaced numbers."""
        sql = "SELECT group_concat(rowid, ' ') FROM part_words WHERE part_words MATCH ? AND rowid >= ?"
        return [row[0] for row in self.db.many(sql, [(_quoted(phrase), first) for phrase, first in wanted])]

    def comes_up(self, phrase: str, project: str, after: str) -> bool:
        """Whether a project's later messages, calls or outputs hold these words in order."""
        found = "part_words CROSS JOIN parts ON parts.n = part_words.rowid CROSS JOIN docs ON docs.n = doc"
        later = "layer IN ('event', 'output') AND project = ? AND time > ?"
        sql = f"SELECT 1 FROM {found} WHERE part_words MATCH ? AND {later} ORDER BY part_words.rowid DESC LIMIT 1"
        return bool(self.db.value(sql, _quoted(phrase), project, after))

    def best_matching(self, phrases: Iterable[str], project: str, kind: str, limit: int) -> list[str]:
        """The ids of a project's docs of one kind or layer that hold any of these, the best first."""
        found = "part_words CROSS JOIN parts ON parts.n = part_words.rowid CROSS JOIN docs ON docs.n = doc"
        wanted = "part_words MATCH ?1 AND project = ?2 COLLATE NOCASE AND ?3 IN (kind, layer)"
        sql, query = f"SELECT id FROM {found} WHERE {wanted} ORDER BY rank LIMIT ?4", " OR ".join(map(_quoted, phrases))
        return list(dict.fromkeys(self.db.column(sql, query, project, kind, limit))) if query else []

    def parts(self, numbers: Iterable[int]) -> dict[int, Part]:
        rows = self.db.rows(
            f"SELECT parts.n, start, text, {COLUMNS} FROM parts JOIN docs ON docs.n = doc WHERE parts.n IN {LISTED}",
            json.dumps(list(numbers)),
        )
        return {row[0]: Part(doc_of(row[3:], row[2]), row[1]) for row in rows}

    def ids(self, numbers: list[int]) -> list[str]:
        """The id of each of these sorted parts' docs."""
        sql = f"SELECT id FROM parts JOIN docs ON docs.n = doc WHERE parts.n IN {LISTED} ORDER BY parts.n"
        return self.db.column(sql, json.dumps(numbers))

    def weighed(self, docs: list[int]) -> list[tuple[str, float]]:
        """The id and the weight of each of these docs' facts, in their order."""
        joined = "json_each(?) AS wanted CROSS JOIN docs ON docs.n = wanted.value LEFT JOIN facts ON facts.id = docs.id"
        return self.db.rows(f"SELECT docs.id, coalesce(weight, 0) FROM {joined} ORDER BY wanted.key", json.dumps(docs))

    def parts_of(self, ids: Iterable[str]) -> list[tuple[str, int, int]]:
        """Each part of these docs: the doc's id, the part's number and where it starts."""
        sql = f"SELECT id, parts.n, start FROM docs JOIN parts ON doc = docs.n WHERE id IN {LISTED} ORDER BY parts.n"
        return self.db.rows(sql, json.dumps(list(ids)))

    def with_gone_names(self) -> set[str]:
        """The ids of all that ever named something that went from an attached folder."""
        return set(self.db.column("SELECT target FROM records WHERE type = 'gone'"))

    def is_canvas(self, path: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM pages WHERE path = ? AND kind = 'canvas'", path))

    def pages_of_tasks_after(self, time: str, clock: str) -> list[str]:
        """The paths of the skills and canvases whose tasks went on after that time, or were stored after that clock."""
        if not self.db.value("SELECT 1 FROM pages WHERE kind IN ('skill', 'canvas') LIMIT 1"):
            return []
        late = "SELECT DISTINCT session FROM event_lines WHERE node_id > '' AND (time > ? OR substr(clock, 1, 24) > ?)"
        ids = [make_id(letter, session) for session in self.db.column(late, time, clock) for letter in "kc"]
        return self.db.column(f"SELECT path FROM pages WHERE id IN {LISTED}", json.dumps(ids))

    def stored_after(self, time: str) -> list[int]:
        """The parts of the events that memfs did not yet have at that time."""
        joined = "events JOIN docs ON docs.id = events.id JOIN parts ON doc = docs.n"
        return self.db.column(f"SELECT parts.n FROM {joined} WHERE substr(clock, 1, 24) > ?", time)


def _quoted(phrase: str) -> str:
    """The words are never syntax."""
    return '"' + phrase.replace('"', " ").replace("\0", " ") + '"'
