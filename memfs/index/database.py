"""One SQLite connection, shared by a process's threads."""

import json
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import apsw

BUSY_MILLISECONDS = 60_000

ANY_OF = "IN (SELECT value FROM json_each(?))"

Row = tuple[Any, ...]
DAMAGE = (apsw.CorruptError, apsw.NotADBError)
CLOSED = (apsw.ConnectionClosedError, apsw.CursorClosedError)
NO_ROOM = (apsw.FullError, apsw.IOError, apsw.ReadOnlyError, apsw.CantOpenError, apsw.BusyError)


class Database:
    """Pass a list as one JSON parameter, and read it with `IN (SELECT value FROM json_each(?))`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.guard = threading.RLock()
        self.connection = apsw.Connection(str(path))
        try:
            self.connection.set_busy_timeout(BUSY_MILLISECONDS)
            # The files are what is durable. A commit lost to a power cut is read from them again.
            self.script("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA cache_size=-64000")
        except apsw.Error:
            self.connection.close()
            raise

    def rows(self, sql: str, *values: Any) -> list[Row]:
        with self.guard:
            return self.connection.execute(sql, values).fetchall()

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def run(self, sql: str, *values: Any) -> int:
        """Run a statement, and return how many rows it changed."""
        with self.guard:
            self.connection.execute(sql, values).fetchall()
            return self.connection.changes()

    def many(self, sql: str, rows: Iterable[Sequence[Any]]) -> list[Row]:
        with self.guard:
            return self.connection.executemany(sql, rows).fetchall()

    def script(self, sql: str) -> None:
        with self.guard:
            self.connection.execute(sql).fetchall()

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """All or nothing; for reading, one unchanging view. An inner transaction joins the outer one."""
        with self.guard:
            if self.connection.in_transaction:
                yield
                return
            self.script("BEGIN IMMEDIATE" if write else "BEGIN")
            try:
                yield
                self.script("COMMIT")
            finally:
                if self.connection.in_transaction:
                    self.script("ROLLBACK")

    def version(self) -> tuple[int, int]:
        """Differs after any write, by this connection or another."""
        with self.guard:
            return self.value("PRAGMA data_version"), self.connection.total_changes()

    def scrub(self) -> bool:
        """Leave no deleted text in free pages or the write-ahead log. False if a reader still needs the log."""
        self.script("VACUUM")
        return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self.guard:
            self.connection.close()


def listed(values: Iterable[Any]) -> str:
    """The parameter for `ANY_OF`."""
    return json.dumps(list(values))
