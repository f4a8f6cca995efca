"""A server's background work: each vault is distilled soon after it changes, and written when it has gone quiet."""

import functools
import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Protocol

from memfs.errors import MemfsError, StorageError
from memfs.memory import Memory
from memfs.server import metrics
from memfs.server.errors import UnavailableError
from memfs.server.vaults import MOST_OPEN, Vaults
from memfs.vault import problems
from memfs.watch import Watcher
from memfs.workspace import Workspace
from memfs.writer.running import PART as WRITER_PART
from memfs.writing import write_quietly

WRITE_EVERY = 60.0  # seconds between looks for conversations that have gone quiet
DISTILL_AFTER = 1.0  # seconds, so that a burst of messages is distilled together
YIELDING_SECONDS = 10.0  # for which it waits longer while requests queue
LOOK_SECONDS = 0.05
CLOSING_SECONDS = 5

Lease = Callable[[str], AbstractContextManager[bool]]

log = logging.getLogger("memfs")


class Upkeep(Protocol):
    def start(self, busy: Callable[[], bool]) -> None:
        """`busy` tells whether requests are waiting for their turn."""

    def changed(self, root: Path) -> None: ...

    def close(self) -> bool:
        """Return whether all its work has ended."""


def distill(root: Path, opened: Callable[[], Workspace]) -> None:
    with metrics.job("distill") as failed:
        try:
            if not (workspace := opened()).vault.read_only:
                Memory(workspace).distill()
            problems.clear(root, "distill")
        except UnavailableError:
            raise
        except Exception as error:  # noqa: BLE001  (one vault's fault must not end the others' distilling)
            log.warning("%s was not distilled: %s", root.name, error)
            problems.record(root, "distill", error)
            failed()


def write(workspace: Workspace, closing: threading.Event) -> None:
    with suppress(MemfsError):  # a mistake in the settings is recorded below
        if not workspace.settings().writes_unasked:
            return
    with metrics.job("write") as failed:
        try:
            write_quietly(workspace)
        except UnavailableError:
            raise
        except Exception as error:  # noqa: BLE001  (one vault's fault must not end the others' writing)
            if not closing.is_set():
                problems.record(workspace.path, WRITER_PART, error)
                failed()


class Watching:
    """The `Upkeep` of folders, which anyone may edit. `roots` may have changed while no server ran."""

    def __init__(
        self, vaults: Vaults, roots: Sequence[Path], top: Path | None = None, lease: Lease = lambda _: nullcontext(True)
    ) -> None:
        self._vaults, self._top, self._lease = vaults, top, lease
        self._due = dict.fromkeys(roots[:MOST_OPEN], 0.0)
        self._wake, self._closing = threading.Condition(), threading.Event()
        self._worker = threading.Thread(target=self._distill, name="memfs-distill", daemon=True)

    def start(self, busy: Callable[[], bool]) -> None:
        self._watcher, self._busy = Watcher(top=self._top), busy
        self._vaults.tell(self._watch)
        self._worker.start()
        threading.Thread(target=self._write, name="memfs-write", daemon=True).start()

    def changed(self, root: Path) -> None:
        with self._wake:
            self._due.setdefault(root, time.monotonic() + DISTILL_AFTER)
            self._wake.notify()

    def close(self) -> bool:
        with self._wake:
            self._closing.set()
            self._wake.notify()
        self._watcher.close()
        self._worker.join(CLOSING_SECONDS)
        return not self._worker.is_alive()

    def _watch(self, root: Path, opened: bool) -> None:
        if not opened:
            self._watcher.remove(root)
        elif not self._closing.is_set():
            self._watcher.add(root, functools.partial(self._look, root))

    def _look(self, root: Path, paths: list[str] | None) -> None:
        if not root.is_dir():  # it was carried away
            self._vaults.forget(root)
        elif workspace := self._vaults.if_open(root):
            # A hook in another process indexes what it stores, and leaves `sync` nothing to report.
            raw = f"{workspace.vault.own('raw')}/"
            if Memory(workspace).sync(paths) or paths is None or any(path.startswith(raw) for path in paths):
                self.changed(root)

    def _distill(self) -> None:
        while root := self._next():
            with suppress(StorageError), self._lease(f"{root.name}.distill") as got:
                if got:
                    distill(root, functools.partial(self._vaults.get, root))
                else:  # its holder may have begun before this change
                    self.changed(root)

    def _write(self) -> None:
        """On a thread of its own, so that no vault's distilling waits for a model. The writer has its own lease."""
        while not self._closing.wait(WRITE_EVERY):
            for workspace in self._vaults.all_open():
                if not workspace.vault.read_only:
                    write(workspace, self._closing)

    def _next(self) -> Path | None:
        with self._wake:
            while not self._closing.is_set():
                root = next(iter(self._due), None)  # they fall due in the order in which they came
                late = time.monotonic() - self._due[root] if root else 0
                if root and late >= (YIELDING_SECONDS if self._busy() else 0):
                    del self._due[root]
                    return root
                self._wake.wait(max(-late, LOOK_SECONDS) if root else None)
            return None
