"""Where a snapshot of the catalog lies, when another is due, and how it goes. `recall/snapshot.py` knows its bytes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memfs.index.database import Database
from memfs.index.search import Search
from memfs.text.ids import fingerprint

LAYOUT = 2  # raise this when the file would be written differently
FEWEST_CHANGES = 10_000  # a process reads fewer in a few hundredths of a second
SHARE = 0.02  # of all changes, so that writing snapshots stays a small part of the work
PREFIX = "catalog-"


def path_of(db: Database, edition: str, changes: int) -> Path:
    return db.path.with_name(PREFIX + fingerprint(LAYOUT, edition, changes))


def named_in(db: Database, state: Mapping[str, Any]) -> Path | None:
    """The file may be gone."""
    return path_of(db, state["edition"], state["snapshot"]) if state.get("snapshot") else None


def is_due(db: Database) -> bool:
    if (changes := Search(db).changes()) < FEWEST_CHANGES:
        return False
    state = Search(db).state()
    path = named_in(db, state)
    return not (path and path.exists()) or changes - state["snapshot"] >= max(FEWEST_CHANGES, SHARE * changes)


def adopt(db: Database, changes: int) -> None:
    db.run("INSERT OR REPLACE INTO search_state VALUES ('snapshot', ?)", changes)


def drop(db: Database) -> None:
    """Every one, also what a writer left that was killed. Call it under the vault's lock."""
    if db.connection.filename:  # an index in memory has no folder
        db.run("DELETE FROM search_state WHERE name = 'snapshot'")
        for path in db.path.parent.glob(f"{PREFIX}*"):
            path.unlink(missing_ok=True)
