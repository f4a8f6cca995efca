"""A replica's copy of one vault. A turn locks the vault's row, pulls, lets memfs work on the folder, and commits.

A turn that fails leaves the copy `unsure`, and nothing is read from it until the next has put it right.
"""

import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from memfs.config import SETTINGS_FILE
from memfs.errors import MemfsError, StorageError
from memfs.providers.embedders import Embedder
from memfs.server.hub import contents
from memfs.server.postgres import queue, transfer, vectors
from memfs.server.postgres.database import Database
from memfs.server.postgres.manifest import Held, Manifest
from memfs.server.postgres.tables import Head, Tables
from memfs.vault import files
from memfs.vault.folder import CACHE, LOCK, LOCK_SECONDS
from memfs.vault.scan import is_log
from memfs.workspace import Workspace

FAR = 100  # changes, from which a copy catches up before it takes the lock that all writers need
NEVER_DELETED = (SETTINGS_FILE, *(contents.STATE + name for name in contents.SHARED_STATE))
FETCH_SECONDS = 2.0  # that a request waits for vectors, before it goes by the words


class Copy:
    """The `Origin` of one open vault."""

    def __init__(self, database: Database, device: str, root: Path) -> None:
        self._database, self.device, self._root = database, device, root
        self._touched: set[str] = set()
        self._holder: int | None = None  # the thread whose turn it is
        self._verified = self._whole = self._purging = False
        self._tombstones = 0  # as the turn began
        self._fetched: int | None = None
        self._fetching = threading.Thread()
        with files.explained("write", root):
            if not (root / SETTINGS_FILE).exists():
                fill(database, root.name, root)
            self._manifest = Manifest(root)

    def serve(self, workspace: Workspace) -> None:
        self._workspace: Workspace = weakref.proxy(workspace)
        with workspace.store.indexing():
            pass

    def refresh(self, head: Head, workspace: Workspace) -> None:
        """Before a read: take in all that was committed when `head` was read."""
        if not self._manifest.state().is_at(head):
            workspace.recovering(lambda: self.serve(workspace))
        # Once the vault's job has ended, its vectors are in the database. After a change of model they are not.
        if head.upkeep == "done" and self._fetched != head.digest and not self._fetching.is_alive():
            self._fetched = head.digest
            self._fetching = fetching = threading.Thread(target=self._fetch, args=(workspace,), daemon=True)
            fetching.start()
            fetching.join(FETCH_SECONDS)

    def _fetch(self, workspace: Workspace) -> None:
        try:
            workspace.recovering(workspace.embed)
        except MemfsError:
            self._fetched = None

    def touch(self, path: str) -> None:
        """Nothing but a turn may change a copy. What else has, must not be taken for a person's edit."""
        if self._holder == threading.get_ident() and path not in self._touched:
            if self._manifest.get(path) and transfer.changed(self._root, self._manifest, [path]):
                raise self._spoilt(path)
            self._touched.add(path)

    def purged(self) -> None:
        self._purging = True

    def sharing(self, embedder: Embedder) -> Embedder:
        return vectors.Shared(embedder, self._database, self._root.name, lambda: self._manifest.state().epoch)

    def close(self) -> None:
        self._manifest.db.close()

    @contextmanager
    def turn(self) -> Iterator[None]:
        if self._holder:
            yield
            return
        self._holder, self._touched, self._purging = threading.get_ident(), set(), False
        try:
            with self._locked() as tables:
                self._catch_up(tables)
                try:
                    yield
                except Exception:
                    if not self._changes():
                        self._manifest.reach(tables.head)
                    raise
                stored = self._store(tables)
            with self._manifest.db.transaction():
                self._manifest.put(stored)
                self._manifest.reach(tables.head)
            if self._purging:
                self._manifest.db.scrub()
        finally:
            self._holder = None

    @contextmanager
    def _locked(self) -> Iterator[Tables]:
        if self._manifest.is_gone():
            self._manifest = Manifest(self._root)
        state, name = self._manifest.state(), self._root.name
        self._whole = state.unsure or not self._verified  # whether any file may differ from the index
        with ExitStack() as stack:
            tables = None if self._whole else Tables(stack.enter_context(self._database.transaction()), name, True)
            if not tables or tables.head.change > state.change + FAR:
                stack.close()
                with self._database.snapshot() as connection:
                    pulled = self._pull(Tables(connection, name), verify=self._whole)
                self._index(pulled)
                self._verified = self._whole = True
                tables = Tables(stack.enter_context(self._database.transaction()), name, True)
            yield tables

    def _pull(self, tables: Tables, verify: bool = False) -> transfer.Pulled:
        self._manifest.doubt()
        self._touched.clear()
        with files.explained("write", self._root):
            return transfer.pull(self._root, self._manifest, tables, verify)

    def _index(self, pulled: transfer.Pulled) -> None:
        store = self._workspace.store
        store.vault.refresh()
        if pulled.lost:  # the index has also crossed off work whose result is gone
            store.reset()
        else:
            store.read_logs([path for path in pulled.paths if is_log(store.vault, path)])

    def _catch_up(self, tables: Tables) -> None:
        """By the path that a git merge takes."""
        workspace, pulled = self._workspace, self._pull(tables)
        if purged := self._manifest.state().epoch not in ("", tables.head.epoch):
            workspace.store.index.work.purges.add(["scrub"])
            for leftover in files.leftovers(self._root):
                leftover.unlink()
        if self._whole or pulled.paths or purged:
            workspace.sync(None if self._whole or SETTINGS_FILE in pulled.paths else pulled.paths)
        self._tombstones = workspace.store.index.records.count("purge")

    def _changes(self) -> dict[str, Held | None]:
        root, manifest = self._root, self._manifest
        paths = {*self._touched, *contents.state_names(root), *manifest.paths(contents.STATE), SETTINGS_FILE}
        with files.explained("read", root):
            found = transfer.changed(root, manifest, paths, appended=not self._purging)
        for path, now in found.items():
            log = None if self._purging or not is_log(self._workspace.vault, path) else manifest.get(path)
            if (log and not (now and log.is_start_of(now.stamp))) or (path in NEVER_DELETED and not now):
                raise self._spoilt(path)
        return found

    def _spoilt(self, path: str) -> StorageError:
        self._verified = False
        return StorageError(f"Something else has changed {self._root / path}.", "Try again; it is being put right.")

    def _has_purged(self, found: dict[str, Held | None]) -> bool:
        """A copy that only follows a purge must not set the others off again, whatever else it writes."""
        logs = ((self._manifest.get(path), now) for path, now in found.items() if is_log(self._workspace.vault, path))
        rewritten = any(held and not (now and held.is_start_of(now.stamp)) for held, now in logs)
        return rewritten or self._workspace.store.index.records.count("purge") != self._tombstones

    def _store(self, tables: Tables) -> dict[str, Held | None]:
        found = self._changes()
        with files.explained("read", self._root):
            paths = transfer.push(self._root, self._manifest, tables, found, appended=not self._purging)
        if paths:
            digest = self._manifest.digest_with({path: held and held.content for path, held in found.items()})
            purged = self._purging and self._has_purged(found)
            tables.advance(digest, purged)
            if purged:
                vectors.keep_only(tables, self._workspace.store.index)
            if not all(path.startswith(contents.STATE) for path in paths):
                queue.ask_for_upkeep(tables)
        return found


def fill(database: Database, name: str, root: Path) -> None:
    """Pull a whole vault, with no lock in the database."""
    with database.snapshot() as connection:
        tables = Tables(connection, name)
        with FileLock(root / CACHE / LOCK, timeout=LOCK_SECONDS):
            if not (root / SETTINGS_FILE).exists():  # another process may have done it meanwhile
                manifest = Manifest(root)
                try:
                    manifest.doubt()
                    transfer.pull(root, manifest, tables, verify=True)
                    manifest.note(tables.head)
                finally:
                    manifest.db.close()
