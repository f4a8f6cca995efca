"""The work that waits. It is queued in the same transaction as the change that calls for it, so none is lost."""

from collections.abc import Iterable
from typing import Generic, Literal, TypeVar

from memfs.index.database import Database
from memfs.records.pages import TopicKey, TranscriptKey

SCHEMA = "CREATE TABLE work (kind TEXT, key TEXT, PRIMARY KEY (kind, key)) WITHOUT ROWID;"

# `enforce` masks purged words that may have come back, and `scrub` clears the index of those that went.
PurgeStep = Literal["enforce", "scrub"]
Key = TypeVar("Key", bound=str)


class Queue(Generic[Key]):
    """A set of keys: one that is added twice waits once."""

    def __init__(self, db: Database, kind: str) -> None:
        self._db, self._kind = db, kind

    def add(self, keys: Iterable[Key]) -> None:
        self._db.many("INSERT OR IGNORE INTO work VALUES (?, ?)", ((self._kind, key) for key in keys))

    def waiting(self) -> list[Key]:
        return self._db.column("SELECT key FROM work WHERE kind = ? ORDER BY key", self._kind)

    def done(self, key: Key) -> None:
        self._db.run("DELETE FROM work WHERE kind = ? AND key = ?", self._kind, key)


class Work:
    def __init__(self, db: Database) -> None:
        self.pages = Queue[str](db, "page")  # the ids of pages of bullets to write again
        self.topics = Queue[TopicKey](db, "topic")  # to lay out again, on however many scenes
        self.transcripts = Queue[TranscriptKey](db, "transcript")
        self.canvases = Queue[str](db, "canvas")  # by session
        self.wikis = Queue[str](db, "wiki")  # by project
        self.folders = Queue[str](db, "folder")  # whose facts or citations changed, by their wiki's id
        self.purges = Queue[PurgeStep](db, "purge")
        self._db = db

    def any_pages(self) -> bool:
        """Whether any page of bullets, transcript or wiki waits to be written."""
        return bool(self._db.value("SELECT 1 FROM work WHERE kind IN ('page', 'topic', 'transcript', 'wiki') LIMIT 1"))
