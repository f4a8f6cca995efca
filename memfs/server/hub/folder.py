"""A hub in a folder: `hub.json`, `log.jsonl`, and an ordinary vault for each account under `vaults/`.

An act is logged before it takes effect, so none is ever in force without its entry.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from memfs.config import SETTINGS_FILE
from memfs.errors import MemfsError, StorageError
from memfs.index.database import DAMAGE, NO_ROOM, Database
from memfs.server.hub import board, contents
from memfs.server.hub.base import AnyHub, Entry
from memfs.server.hub.registry import NAME, Registry
from memfs.vault import Vault, files

if TYPE_CHECKING:
    from memfs.server.upkeep import Upkeep
    from memfs.server.vaults import Vaults
    from memfs.workspace import Workspace

REGISTRY = "hub.json"
LOG = "log.jsonl"
SERVING = ".serving"  # what a server's processes share, all of it disposable
LOCK_SECONDS = 30


class Hub(AnyHub):
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.place, self.board = str(self.root), board.Board(self._changed, self._rows)
        self._last: tuple[bytes | None, Registry] = (None, Registry())
        if (self.root / SETTINGS_FILE).exists():
            raise MemfsError(f"{self.root} is a vault, and a hub needs a folder of its own.", "Give an empty folder.")

    def exists(self) -> bool:
        return (self.root / REGISTRY).exists()

    def create(self) -> None:
        with self._stored([]):
            files.make_folder(self.vaults)

    def close(self) -> None:
        if opened := vars(self).pop("_board", None):
            opened.close()

    def registry(self) -> Registry:
        stored, last = files.read(self.root / REGISTRY), self._last
        if stored != last[0]:
            last = self._last = (stored, self._decoded(stored))
        return last[1]

    def entries(self) -> list[Entry]:
        found = []
        for line in reversed((files.read(self.root / LOG) or b"").splitlines()):
            with suppress(ValueError):  # a line that a power cut tore
                found.append(json.loads(line))
        return [entry for entry in found if isinstance(entry, dict)]

    @contextmanager
    def lease(self, name: str, wait: bool = False) -> Iterator[bool]:
        lock = FileLock(self.root / SERVING / f"{name}.lock")
        with files.explained("lock", self.root / SERVING), suppress(TimeoutError):
            lock.acquire(LOCK_SECONDS * wait, poll_interval=0.002)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def upkeep(self, vaults: "Vaults") -> "Upkeep":
        from memfs.server.upkeep import Watching

        held = [path for name in self.registry().accounts if not (path := self.vaults / name).is_symlink()]
        return Watching(vaults, held, self.vaults, self.lease)

    def heads(self, names: Iterable[str]) -> dict[str, Callable[["Workspace"], None]]:
        return {}

    def vault(self, account: str) -> Path:
        if (path := super().vault(account)).is_symlink():
            raise StorageError(f"{path} is a symbolic link, which a hub does not follow.", "Move the vault there.")
        return path

    def vault_names(self) -> list[str]:
        held = {path.parent.name for path in self.vaults.glob(f"*/{SETTINGS_FILE}")}
        return sorted(filter(NAME.fullmatch, held))

    def export(self, name: str, folder: Path) -> None:
        self._require(name)
        with Vault(self.vault(name)).locked():
            contents.copy(self.vault(name), folder)

    def _holds(self, name: str) -> bool:
        return self.vault(name).exists()

    def _store(self, name: str, source: Path) -> None:
        contents.copy(source, self.vault(name))

    def _adopt(self, name: str) -> None:
        from memfs.memory import Memory

        Memory.init(self.vault(name)).close()

    def _erase(self, name: str) -> None:
        with files.explained("remove", self.vault(name)):
            shutil.rmtree(self.vault(name))
        contents.discard(self.vault(name))

    @contextmanager
    def _stored(self, entries: list[Entry]) -> Iterator[Registry]:
        with files.explained("change", self.root):  # the lock's timeout is an OSError too
            if not self.root.is_dir():
                self.root.mkdir(0o700, parents=True, exist_ok=True)
            with FileLock(self.root / ".lock", timeout=LOCK_SECONDS):
                stored = files.read(self.root / REGISTRY)
                yield (registry := self._decoded(stored))
                if entries:
                    files.append(self.root / LOG, "".join(f"{json.dumps(entry)}\n" for entry in entries).encode())
                if (entries or stored is None) and not files.replace(self.root / REGISTRY, registry.encode(), stored):
                    raise StorageError(f"{self.root / REGISTRY} was edited meanwhile.", "Try again.")

    def _decoded(self, stored: bytes | None) -> Registry:
        try:
            return Registry() if stored is None else Registry.decode(stored)
        except ValueError as error:
            raise StorageError(f"Cannot read {self.root}{os.sep}{REGISTRY}: {error}.", "Mend that file.") from error

    @cached_property
    def _board(self) -> Database:
        """It is never flushed, so one that a power cut has spoilt is made anew."""
        path = self.root / SERVING / "board.db"
        with self.lease("board", wait=True):
            with suppress(*DAMAGE):
                if (opened := Database(path)).value("PRAGMA quick_check(1)") == "ok":
                    opened.script(f"PRAGMA synchronous=OFF; {board.SCHEMA.format(kind='')}")
                    return opened
            for stale in path.parent.glob("board.db*"):
                stale.unlink()
        return self._board

    def _changed(self, sql: str, *values: Any) -> int:
        try:
            return self._board.run(sql, *values)
        except (*NO_ROOM, StorageError):  # a full disk must not stop the reading
            return 1

    def _rows(self, sql: str, *values: Any) -> list[tuple[Any, ...]]:
        return self._board.rows(sql, *values)
