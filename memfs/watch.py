"""Watching vaults. A file event only means "look again": `sync` decides what changed, so own writes cause no loop."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from memfs.vault import problems

QUIET = 0.04  # seconds without an event, after which a save is taken to be over
LONGEST_WAIT = 0.3
RESCAN = 60.0  # systems drop events under load
FALLBACK_POLL = 2.0
MOST_PATHS = 1000  # past this, one scan of the vault is cheaper
CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent, events.FileMovedEvent,
    events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent,
]  # fmt: skip

OnChange = Callable[[list[str] | None], object]  # paths in the vault, or None for all of it

log = logging.getLogger("memfs")


@dataclass
class _Watched:
    on_change: OnChange
    interval: float
    watch: ObservedWatch | None
    due: float = 0.0
    latest: float = float("inf")  # by when the waiting paths are handed over, however busy the folder is
    paths: set[str] | None = field(default=None)
    scanned: float = 0.0


class Watcher(events.FileSystemEventHandler):
    """Calls back on one thread of its own, first for the whole vault.

    `poll` is the seconds between scans, for drives that send no events. Vaults under `top` share one system watch.
    """

    def __init__(self, poll: float | None = None, top: Path | None = None) -> None:
        self._poll, self._top = poll, top.resolve() if top else None
        self._vaults: dict[Path, _Watched] = {}
        self._wake = threading.Condition()
        self._closed = False
        self._observer = Observer()
        self._observer.start()
        self._worker = threading.Thread(target=self._work, name="memfs-watch", daemon=True)
        self._worker.start()

    def add(self, root: Path, on_change: OnChange) -> None:
        root, watch = root.resolve(), None
        shared = self._top if self._top and root.is_relative_to(self._top) else None
        if not self._poll:
            try:
                watch = self._observer.schedule(self, str(shared or root), recursive=True, event_filter=CHANGES)
            except OSError as error:
                log.warning("The system will not watch %s (%s), so it is polled.", root, error.strerror or error)
        with self._wake:
            interval = RESCAN if watch else self._poll or FALLBACK_POLL
            self._vaults[root] = _Watched(on_change, interval, None if shared else watch)
            self._wake.notify()

    def remove(self, root: Path) -> None:
        with self._wake:
            watched = self._vaults.pop(root.resolve(), None)
        if watched and watched.watch:
            with suppress(KeyError):
                self._observer.unschedule(watched.watch)

    def close(self) -> None:
        """Return once a callback that is running has ended."""
        with self._wake:
            self._closed = True
            self._wake.notify()
        self._observer.stop()
        self._observer.join()
        self._worker.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for name in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            if event.is_directory or name.lower().endswith((".md", ".jsonl")):
                self._note(Path(name))

    def _note(self, path: Path) -> None:
        with self._wake:
            root = next((parent for parent in path.parents if parent in self._vaults), None)
            if not root or any(part.startswith(".") for part in path.relative_to(root).parts):
                return
            watched, now = self._vaults[root], time.monotonic()
            if watched.paths is not None:
                watched.paths.add(path.relative_to(root).as_posix())
                watched.paths = watched.paths if len(watched.paths) <= MOST_PATHS else None
            watched.latest = min(watched.latest, now + LONGEST_WAIT)
            watched.due = min(now + QUIET, watched.latest)
            self._wake.notify()

    def _work(self) -> None:
        while job := self._next():
            root, on_change, paths = job
            try:
                on_change(paths)
                problems.clear(root, "watch")
            except Exception as error:  # noqa: BLE001  (a full disk must not end the watching)
                log.warning("%s", error)
                problems.record(root, "watch", error)
                self._retry(root)

    def _retry(self, root: Path) -> None:
        with self._wake:
            if watched := self._vaults.get(root):
                watched.paths, watched.due = None, min(watched.due, time.monotonic() + 5 * FALLBACK_POLL)

    def _next(self) -> tuple[Path, OnChange, list[str] | None] | None:
        with self._wake:
            while not self._closed:
                now = time.monotonic()
                root = min(self._vaults, key=lambda root: self._vaults[root].due, default=None)
                if root is None or (watched := self._vaults[root]).due > now:
                    self._wake.wait(None if root is None else watched.due - now)
                    continue
                paths = sorted(watched.paths) if watched.paths and now < watched.scanned + watched.interval else None
                watched.scanned = watched.scanned if paths else now
                watched.paths, watched.latest, watched.due = set(), float("inf"), watched.scanned + watched.interval
                return root, watched.on_change, paths
        return None
