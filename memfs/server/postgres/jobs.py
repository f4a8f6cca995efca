"""A replica's background work: the queue's jobs, and following purges in the copies that nobody asks for."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psycopg
from filelock import FileLock
from procrastinate import App, PsycopgConnector, RetryStrategy
from procrastinate.exceptions import ProcrastinateException

from memfs.errors import MemfsError, StorageError
from memfs.server import upkeep
from memfs.server.errors import passing_over
from memfs.server.hub import contents
from memfs.server.postgres import queue
from memfs.server.postgres.manifest import Manifest
from memfs.server.postgres.queue import DISTILL, WRITE
from memfs.server.vaults import Vaults
from memfs.vault.folder import CACHE, LOCK, LOCK_SECONDS
from memfs.workspace import Workspace
from memfs.writer import running

if TYPE_CHECKING:
    from memfs.server.postgres.hub import PostgresHub

POLL_SECONDS = 0.5
ROUND_SECONDS = 5.0  # between looks for orphaned jobs, and for purges
AGAIN = RetryStrategy(wait=2)  # also a job that its replica broke off to stop. A fault of the vault ends a job
OUTAGE = (ProcrastinateException, psycopg.Error)
ORPHANS = "SELECT id, lock FROM procrastinate_jobs WHERE status = 'doing'"

log = logging.getLogger("memfs")


class Queued:
    """The `Upkeep` of a replica. It watches no folder, and is told of no change: each commit has queued its own."""

    def __init__(self, hub: "PostgresHub", vaults: Vaults) -> None:
        self._hub, self._database, self._vaults = hub, hub.database, vaults
        self._closing = threading.Event()
        self._epochs: dict[str, str] = {}
        self._orphans: set[int] = set()
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._work, self._tidy)]

    def start(self, busy: Callable[[], bool]) -> None:
        for thread in self._threads:
            thread.start()

    def changed(self, root: Path) -> None:
        pass

    def close(self) -> bool:
        self._closing.set()
        for thread in self._threads:
            thread.join(upkeep.CLOSING_SECONDS)
        return not any(thread.is_alive() for thread in self._threads)

    def _work(self) -> None:
        while not self._closing.is_set():
            runner = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)  # psycopg cannot use Windows's default
            with suppress(*OUTAGE), runner:
                runner.run(self._take_jobs())
            self._closing.wait(POLL_SECONDS)

    async def _take_jobs(self) -> None:
        asyncio.get_running_loop().set_exception_handler(_unless_an_outage)
        connector = PsycopgConnector(conninfo=self._database.conninfo, min_size=1, max_size=1, timeout=2)
        app = App(connector=connector)
        for name, work in ((DISTILL, self._distill), (WRITE, self._write)):
            app.task(name=name, queue=name, retry=AGAIN)(self._job(name, work))
        async with app.open_async():
            workers = [asyncio.ensure_future(self._worker(app, name)) for name in (DISTILL, WRITE)]
            while not self._closing.is_set() and not any(worker.done() for worker in workers):
                await asyncio.sleep(0.1)
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _worker(self, app: App, name: str) -> None:
        """One for each kind of job, so that no vault's distilling waits for a model."""
        await app.run_worker_async(
            queues=[name], install_signal_handlers=False, listen_notify=False, delete_jobs="always",
            fetch_job_polling_interval=POLL_SECONDS, shutdown_graceful_timeout=upkeep.CLOSING_SECONDS,
        )  # fmt: skip

    def _job(self, name: str, work: Callable[[str], None]) -> Callable[..., object]:
        def leased(vault: str) -> None:
            with self._hub.lease(queue.lease_of(name, vault), wait=True):
                if self._hub.heads([vault]):  # else it was erased
                    work(vault)

        async def job(vault: str) -> None:
            await asyncio.wrap_future(_in_background(leased, vault))

        return job

    def _distill(self, vault: str) -> None:
        queue.in_upkeep.set(True)
        self._database.run("UPDATE vaults SET upkeep = 'running' WHERE name = ?", vault)
        upkeep.distill(self._hub.vault(vault), lambda: self._open(vault))
        with passing_over():
            self._store_state(workspace := self._open(vault))
            if workspace.settings().writes_unasked:
                self._write_later(vault, upkeep.WRITE_EVERY)
        self._database.run("UPDATE vaults SET upkeep = 'done' WHERE name = ? AND upkeep = 'running'", vault)

    def _write(self, vault: str) -> None:
        with passing_over():
            upkeep.write(workspace := self._open(vault), self._closing)
            self._store_state(workspace)
            if (seconds := running.seconds_until_more(workspace.store, workspace.settings())) is not None:
                self._write_later(vault, seconds + 1)

    def _write_later(self, vault: str, seconds: float) -> None:
        with self._database.connection() as connection:
            queue.ask_for_writing(connection, vault, seconds)

    def _store_state(self, workspace: Workspace) -> None:
        """What was spent and what failed is noted outside the vault's lock, and stored by the next turn."""
        with workspace.store.indexing():
            pass

    def _open(self, vault: str) -> Workspace:
        workspace = self._vaults.get(self._hub.vault(vault))
        for refresh in self._hub.heads([vault]).values():
            refresh(workspace)
        return workspace

    def _tidy(self) -> None:
        while not self._closing.is_set():
            with suppress(StorageError):
                self._rescue()
                self._follow_purges()
            self._closing.wait(ROUND_SECONDS)

    def _rescue(self) -> None:
        """A job whose lease is free twice in a row has lost its replica, or could not report its end."""
        orphans = set()
        for id, lease in self._database.rows(ORPHANS):
            with self._hub.lease(lease) as free:
                orphans |= {id} if free else set()
        for id in orphans & self._orphans:
            self._database.run("UPDATE procrastinate_jobs SET status = 'todo' WHERE id = ? AND status = 'doing'", id)
        self._orphans = orphans - self._orphans

    def _discard(self, root: Path) -> None:
        with FileLock(root / CACHE / LOCK, timeout=LOCK_SECONDS):
            if root.name not in self._hub.vault_names():  # a new account may have the name by now
                self._vaults.forget(root)
                contents.discard(root)

    def _follow_purges(self) -> None:
        copied = [root.name for root in self._hub.vaults.glob("*")]
        epochs = dict(self._database.rows("SELECT name, epoch FROM vaults WHERE name = ANY(?)", copied))
        for name in copied:
            root = self._hub.vaults / name
            try:
                if name not in epochs:
                    self._discard(root)
                elif epochs[name] != self._epochs.get(name):
                    with closing((manifest := Manifest(root)).db):
                        behind = manifest.state().epoch != epochs[name]
                    if behind:
                        self._open(name)
                    self._epochs[name] = epochs[name]
            except (MemfsError, OSError) as error:
                log.warning("The copy of %s has yet to follow a purge: %s", name, error)


def _unless_an_outage(loop: asyncio.AbstractEventLoop, failure: dict[str, object]) -> None:
    """A job that could not report its end is queued again by `_rescue`, and the outage is in the log already."""
    if not isinstance(failure.get("exception"), OUTAGE):
        loop.default_exception_handler(failure)


def _in_background(work: Callable[[str], None], vault: str) -> Future[None]:
    """On a thread that a stopping process does not wait for, unlike a pool's. Its job is taken up again elsewhere."""
    ended = Future[None]()
    ended.set_running_or_notify_cancel()

    def run() -> None:
        try:
            work(vault)
            ended.set_result(None)
        except Exception as error:  # noqa: BLE001
            ended.set_exception(error)

    threading.Thread(target=run, name="memfs-job", daemon=True).start()
    return ended
