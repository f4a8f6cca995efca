"""What a copy of a vault holds, and how each file looked then. The processes that share the copy share this."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from memfs.index.database import Database
from memfs.server.postgres.tables import Content, Head, mark
from memfs.vault.folder import CACHE

NAME = f"{CACHE}/copy.db"
SCHEMA = """
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT, size INTEGER, crc INTEGER) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS state (one INTEGER PRIMARY KEY, change INTEGER, digest INTEGER, epoch TEXT, unsure INTEGER);
INSERT OR IGNORE INTO state VALUES (1, -1, 0, '', 1);
"""


class Held(NamedTuple):
    stamp: str
    content: Content

    def is_start_of(self, stamp: str) -> bool:
        """Whether a log that now looks so has only grown. memfs rewrites a file by putting another in its place."""
        size, *_, inode = stamp.split(":")
        return self.stamp.endswith(f":{inode}") and int(size) >= self.content.size


class State(NamedTuple):
    change: int
    digest: int  # of the files that are listed here
    epoch: str  # the last that the index has followed
    unsure: bool  # a turn is under way or was cut short, so the folder may hold what was never committed

    def is_at(self, head: Head) -> bool:
        return not self.unsure and (self.digest, self.epoch) == (head.digest, head.epoch)


class Manifest:
    def __init__(self, root: Path) -> None:
        (root / CACHE).mkdir(parents=True, exist_ok=True)
        self.db = Database(root / NAME)
        if not self.db.value("PRAGMA user_version"):
            with self.db.transaction():
                self.db.script(f"{SCHEMA} PRAGMA user_version = 1")
        self._inode = self.db.path.stat().st_ino

    def is_gone(self) -> bool:
        try:
            return self.db.path.stat().st_ino != self._inode
        except FileNotFoundError:
            return True

    def state(self) -> State:
        return State(*self.db.rows("SELECT change, digest, epoch, unsure FROM state")[0])

    def get(self, path: str) -> Held | None:
        rows = self.db.rows("SELECT stamp, size, crc FROM files WHERE path = ?", path)
        return next((Held(stamp, Content(size, crc)) for stamp, size, crc in rows), None)

    def content(self, path: str) -> Content | None:
        return held.content if (held := self.get(path)) else None

    def paths(self, start: str = "") -> list[str]:
        return self.db.column("SELECT path FROM files WHERE path >= ?1 AND path < ?1 || char(1114111)", start)

    def digest_with(self, contents: Mapping[str, Content | None]) -> int:
        digest = self.state().digest
        for path, content in contents.items():
            digest ^= mark(path, self.content(path)) ^ mark(path, content)
        return digest

    def put(self, files: Mapping[str, Held | None]) -> None:
        """None is a file that has gone."""
        if not files:
            return
        with self.db.transaction():
            contents = {path: held and held.content for path, held in files.items()}
            self.db.run("UPDATE state SET digest = ?", self.digest_with(contents))
            self.db.many("DELETE FROM files WHERE path = ?", ([path] for path in files))
            rows = ((path, held.stamp, *held.content) for path, held in files.items() if held)
            self.db.many("INSERT INTO files VALUES (?, ?, ?, ?)", rows)

    def doubt(self) -> None:
        self.db.run("UPDATE state SET unsure = 1")

    def reach(self, head: Head) -> None:
        self.db.run("UPDATE state SET change = ?, epoch = ?, unsure = 0", head.change, head.epoch)

    def note(self, head: Head) -> None:
        """For a first pull. A purge from then on must be followed, also if the vault is never opened."""
        self.db.run("UPDATE state SET change = ?, epoch = ? WHERE epoch = ''", head.change, head.epoch)
