"""Connections to the hub's database. When it cannot be reached, that is said at once, and it is soon tried again."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from memfs.errors import MemfsError, StorageError
from memfs.server.errors import UnavailableError
from memfs.vault.folder import LOCK_SECONDS

KEPT = 8  # connections that stay open. Under more load, others are opened for one use
POOL_SECONDS = 0.1
REST_SECONDS = 0.25  # after a failure to connect, in which nobody tries
BUSY_SECONDS = 30
# A machine that vanishes must neither hang a request nor keep a vault locked.
CLIENT = {"connect_timeout": 2, "keepalives_idle": 5, "keepalives_interval": 1, "tcp_user_timeout": 10_000}
SESSION = {
    "search_path": "memfs", "lock_timeout": f"{BUSY_SECONDS}s", "tcp_keepalives_idle": 5, "tcp_keepalives_interval": 1,
    "tcp_keepalives_count": 10, "idle_in_transaction_session_timeout": f"{LOCK_SECONDS}s",
    "default_transaction_isolation": r"read\ committed",
}  # fmt: skip

Connection = psycopg.Connection[tuple[Any, ...]]

log = logging.getLogger("memfs")
logging.getLogger("psycopg").setLevel(logging.CRITICAL)  # it would report each try during an outage


class Database:
    def __init__(self, url: str) -> None:
        try:
            given: dict[str, Any] = conninfo_to_dict(url)
        except (psycopg.Error, UnicodeError):  # its message may quote the password
            hint = "Write it like postgresql://USER@HOST:PORT/DATABASE, with special characters percent-encoded."
            raise MemfsError("That is not a valid PostgreSQL URL.", hint) from None
        options = " ".join([given.get("options", ""), *(f"-c {name}={value}" for name, value in SESSION.items())])
        own = {"options": options, "client_encoding": "UTF8"}
        self.conninfo = make_conninfo("", **CLIENT | {"application_name": "memfs"} | given | own)
        port = f":{given['port']}" if "port" in given else ""
        self.place = f"postgresql://{given.get('host', '').rpartition('@')[2]}{port}/{given.get('dbname', '')}"
        self._failed_at: float | None = None
        try:
            self._connect().close()
        except psycopg.Error as error:
            raise StorageError(f"Cannot connect to {self.place}: {_cause(error)}", "Check the URL.") from error
        self._pool: ConnectionPool[Connection] = ConnectionPool(
            self.conninfo, kwargs={"autocommit": True}, min_size=1, max_size=KEPT, num_workers=1, open=True,
            check=ConnectionPool.check_connection, reconnect_timeout=1,
        )  # fmt: skip

    def close(self) -> None:
        self._pool.close(timeout=1)

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """Each statement commits by itself."""
        try:
            with self._borrowed() as connection:
                yield connection
        except psycopg.errors.LockNotAvailable as error:
            raise StorageError(f"Other work has held this for {BUSY_SECONDS} seconds.", "Try again.") from error
        except psycopg.Error as error:
            self._failed(error, at=self._failed_at or 0.0)
            raise UnavailableError from error
        if self._failed_at is not None:
            self._failed_at = None
            log.warning("PostgreSQL answers again.")

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self.connection() as connection, connection.transaction():
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """One unchanging view, which holds up no writer."""
        with self.transaction() as connection:
            connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield connection

    def rows(self, sql: str, *values: Any) -> list[tuple[Any, ...]]:
        with self.connection() as connection:
            return execute(connection, sql, *values).fetchall()

    def run(self, sql: str, *values: Any) -> int:
        """Return how many rows changed."""
        with self.connection() as connection:
            return execute(connection, sql, *values).rowcount

    @contextmanager
    def _borrowed(self) -> Iterator[Connection]:
        if time.monotonic() < (self._failed_at or 0) + REST_SECONDS:
            raise UnavailableError
        pooled = None
        with suppress(PoolTimeout, PoolClosed):
            pooled = self._pool.getconn(POOL_SECONDS)
        # The pool cannot tell whether it is busy or the database is down. Connecting can.
        try:
            connection = pooled or self._connect()
        except psycopg.Error as error:
            self._failed(error, at=time.monotonic())
            raise
        try:
            yield connection
        finally:
            self._pool.putconn(pooled) if pooled else connection.close()

    def _failed(self, error: psycopg.Error, at: float) -> None:
        """An outage is logged once. Nobody tries to connect for a moment after `at`."""
        if self._failed_at is None:
            log.warning("PostgreSQL failed: %s", _cause(error))
        self._failed_at = at

    def _connect(self) -> Connection:
        return psycopg.connect(self.conninfo, autocommit=True)


def execute(connection: Connection, sql: str, *values: Any) -> psycopg.Cursor[tuple[Any, ...]]:
    """With `?` for each value, as in all of memfs's SQL."""
    return connection.execute(sql.replace("?", "%s"), values, binary=True)


def _cause(error: psycopg.Error) -> str:
    return f"{str(error).strip().partition(chr(10))[0].rstrip('.')}."
