"""The registry, the log and the vaults of a hub on PostgreSQL."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from memfs.config import STATE_FOLDERS
from memfs.errors import MemfsError, StorageError
from memfs.server.hub import contents
from memfs.server.hub.base import AnyHub, Entry
from memfs.server.hub.board import Board
from memfs.server.hub.registry import Registry
from memfs.server.postgres import queue, schema, tables
from memfs.server.postgres.copy import Copy, fill
from memfs.server.postgres.database import Connection, Database, execute
from memfs.server.postgres.tables import Head, Tables
from memfs.vault import files
from memfs.vault.folder import CACHE
from memfs.vault.origin import ORIGINS
from memfs.workspace import Workspace

if TYPE_CHECKING:
    from memfs.server.upkeep import Upkeep
    from memfs.server.vaults import Vaults

LEASE = "hashtextextended('memfs ' || ?, 0)"

_changing: ContextVar[Connection | None] = ContextVar("changing", default=None)


class PostgresHub(AnyHub):
    is_remote = True

    def __init__(self, url: str, cache: Path | None = None) -> None:
        self.database, self._cache = Database(url), cache
        self.place, self.board = self.database.place, Board(self.database.run, self.database.rows)
        self._last: tuple[object, Registry] = (None, Registry())

    @cached_property
    def root(self) -> Path:  # type: ignore[override]
        """Under the hub's own name, so that nothing else in the cache's folder is ever taken for a stale copy."""
        device, cache = self._device, self._cache or Path(tempfile.mkdtemp(prefix="memfs-cache-"))
        root = (cache.expanduser() / device if self._cache else cache).resolve()
        with files.explained("write", root):
            root.mkdir(0o700, parents=True, exist_ok=True)
        ORIGINS[root / "vaults"] = partial(Copy, self.database, device)
        STATE_FOLDERS[root / "vaults"] = root / "state"
        return root

    @cached_property
    def _device(self) -> str:
        return schema.migrate(self.database)

    def exists(self) -> bool:
        with self.database.connection() as connection:
            found = schema.exists(connection)
        return found and bool(self._device)

    def create(self) -> None:
        _ = self.root  # made on first use

    def close(self) -> None:
        if "root" in vars(self):
            ORIGINS.pop(self.vaults, None)
            STATE_FOLDERS.pop(self.vaults, None)
            if not self._cache:
                shutil.rmtree(self.root, ignore_errors=True)
        self.database.close()

    def registry(self) -> Registry:
        last, unless_known = self._last, "CASE WHEN edition IS DISTINCT FROM ? THEN registry::text END"
        ((version, edition, stored),) = self.database.rows(f"SELECT version, edition, {unless_known} FROM hub", last[0])
        schema.require_known(version)
        if edition != last[0]:
            last = self._last = (edition, _decoded(stored))
        return last[1]

    def entries(self) -> list[Entry]:
        return [entry for (entry,) in self.database.rows("SELECT entry FROM log ORDER BY n DESC")]

    @contextmanager
    def lease(self, name: str, wait: bool = False) -> Iterator[bool]:
        with self.database.connection() as connection:
            ((answer,),) = execute(connection, f"SELECT pg_{'try_' * (not wait)}advisory_lock({LEASE})::text", name)
            try:
                yield answer != "false"
            finally:
                if answer != "false":
                    execute(connection, f"SELECT pg_advisory_unlock({LEASE})", name)

    def upkeep(self, vaults: "Vaults") -> "Upkeep":
        from memfs.server.postgres.jobs import Queued

        return Queued(self, vaults)

    def heads(self, names: Iterable[str]) -> dict[str, Callable[[Workspace], None]]:
        with self.database.connection() as connection:
            return {head.name: partial(_refresh, head) for head in tables.heads(connection, names)}

    def waiting_jobs(self) -> int:
        due = "status = 'todo' AND coalesce(scheduled_at, now()) <= now()"
        return int(self.database.rows(f"SELECT count(*) FROM procrastinate_jobs WHERE {due}")[0][0])

    def vault_names(self) -> list[str]:
        return [name for (name,) in self.database.rows("SELECT name FROM vaults ORDER BY name")]

    def export(self, name: str, folder: Path) -> None:
        self._require(name)
        with contents.arriving(folder) as root:
            fill(self.database, name, root)
            shutil.rmtree(root / CACHE)

    def _holds(self, name: str) -> bool:
        return bool(self.database.rows("SELECT FROM vaults WHERE name = ?", name))

    def _store(self, name: str, source: Path) -> None:
        with self._transaction() as connection, files.explained("read", source):
            execute(connection, "INSERT INTO vaults (name) VALUES (?)", name)
            stored, digest = Tables(connection, name, locked=True), 0
            for path in contents.names(source):
                if path != path.encode("utf-8", "replace").decode():
                    raise MemfsError(f"The name of {path!a} in {source} is not valid Unicode.", "Rename it.")
                with contents.place_of(source, path).open("rb") as file:
                    digest ^= tables.mark(path, stored.write(path, file))
            stored.advance(digest)
            queue.ask_for_upkeep(stored)

    def _erase(self, name: str) -> None:
        with self._transaction() as connection:
            execute(connection, "DELETE FROM vaults WHERE name = ?", name)

    @contextmanager
    def _stored(self, entries: list[Entry]) -> Iterator[Registry]:
        _ = self._device  # the schema is set up on first use
        with self.database.transaction() as connection:
            ((version, stored),) = execute(connection, "SELECT version, registry::text FROM hub FOR UPDATE")
            schema.require_known(version)
            token = _changing.set(connection)
            try:
                yield (registry := _decoded(stored))
            finally:
                _changing.reset(token)
            for entry in entries:
                execute(connection, "INSERT INTO log (entry) VALUES (?::json)", json.dumps(entry))
            if entries:
                changed = "UPDATE hub SET registry = ?::json, edition = gen_random_uuid()"
                execute(connection, changed, registry.encode().decode())

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        """That of the registry's change, if one is under way: an account and its vault come together."""
        with nullcontext(outer) if (outer := _changing.get()) else self.database.transaction() as connection:
            yield connection


def _refresh(head: Head, workspace: Workspace) -> None:
    cast(Copy, workspace.vault.origin).refresh(head, workspace)


def _decoded(stored: str | None) -> Registry:
    try:
        return Registry() if stored is None else Registry.decode(stored.encode())
    except ValueError as error:
        raise StorageError(f"Cannot read the hub's registry: {error}.", "Mend it in the table memfs.hub.") from error
