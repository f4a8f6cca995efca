"""The stored links, and what each file's linking read."""

from collections.abc import Iterable
from typing import NamedTuple

from memfs.index.database import ANY_OF, Database, Row, listed
from memfs.projects.code.marks import unpacked

# The source calls the target, calls it through `super`, or extends it; or the file gives the target another name.
CALLS, CALLS_ABOVE, EXTENDS, RENAMES = range(4)
# The target overrides the source, or is its constructor. So the source's calls count for the target too.
OVERRIDES, CONSTRUCTS = 4, 5
NOBODY = 0  # the source at the top of a file

LINKS = "SELECT path, target, role, alias, source, name, guess, line, more FROM links JOIN files ON n = file"
CURRENT = "file NOT IN pending"


class Link(NamedTuple):
    """Its ends are ids of symbols."""

    target: int
    role: int
    alias: str  # the name that is written for the target, unless that is its own
    source: int
    name: str  # the source's qualified name, or the new name that is given
    guess: bool
    line: int
    more: str = ""  # for several calls or several targets: all lines and all targets, as JSON


class Linked(NamedTuple):
    links: list[Row]  # of the fields of `Link`
    reads: dict[str, bytes]  # the marks, by path


class LinkTables:
    def __init__(self, db: Database) -> None:
        self.db = db

    def pending(self) -> list[str]:
        return self.db.column("SELECT path FROM pending CROSS JOIN files ON n = file ORDER BY path")

    def pending_among(self, role: str, names: Iterable[str]) -> list[str]:
        """The pending files that use one of these names."""
        using = f"SELECT file FROM uses WHERE role = ? AND name {ANY_OF}"
        return self.db.column(f"SELECT path FROM files WHERE n IN ({using}) AND +n IN pending", role, listed(names))

    def to(self, targets: Iterable[int]) -> list[Row]:
        """The path, and then the fields of `Link`."""
        return self.db.rows(f"{LINKS} WHERE target {ANY_OF} AND {CURRENT}", listed(targets))

    def out_of(self, path: str, sources: Iterable[int]) -> list[Row]:
        return self.db.rows(f"{LINKS} WHERE path = ? AND source {ANY_OF} AND {CURRENT}", path, listed(sources))

    def save(self, path: str, linked: Linked) -> None:
        sql = "DELETE FROM pending WHERE file = (SELECT n FROM files WHERE path = ?) RETURNING file"
        for file in self.db.column(sql, path):
            self.drop(file)
            rows = [(number, *link) for number, link in enumerate(linked.links)]
            self.db.many(f"INSERT INTO links VALUES ({file}, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            self.db.many(f"INSERT INTO reads VALUES (?, {file}, ?)", linked.reads.items())

    def drop(self, file: int) -> None:
        for table in ("links", "reads", "pending"):
            self.db.run(f"DELETE FROM {table} WHERE file = ?", file)

    def is_read(self, path: str) -> bool:
        return bool(self.db.value(f"SELECT 1 FROM reads WHERE path = ? AND {CURRENT} LIMIT 1", path))

    def read_of(self, path: str) -> set[int]:
        return {mark for _, marks in self._readers(path) for mark in unpacked(marks)}

    def outdate(self, path: str, changed: set[int]) -> None:
        """Whoever read one of these marks of it becomes pending."""
        readers = self._readers(path) if changed else []
        outdated = [(file,) for file, marks in readers if not changed.isdisjoint(unpacked(marks))]
        self.db.many("INSERT INTO pending VALUES (?)", outdated)

    def _readers(self, path: str) -> list[Row]:
        return self.db.rows(f"SELECT file, marks FROM reads WHERE path = ? AND {CURRENT}", path)
