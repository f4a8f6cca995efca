"""What the proxy keeps between requests, and the threads in which it works on vaults."""

import asyncio
import threading
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from memfs.memory import Memory
from memfs.server.access import Access
from memfs.server.proxy.exchange import UNAIDED, Exchange, Wishes
from memfs.server.proxy.turns import TurnLog
from memfs.tasks import Task
from memfs.wire.apis import Api
from memfs.workspace import Workspace

THREADS = 32
MOST_TASKS = 64  # an open task remembers what it has stored, so that a long history is not read again
CLOSING_SECONDS = 60
AT_ONCE = (
    2  # requests that are prepared for one vault; more would only wait for its index, and take threads from others
)
STALL_SECONDS = 15.0  # in which no request of a vault got ready; then they go without memory

Result = TypeVar("Result")


@dataclass
class Lane:
    """One vault's queue of requests."""

    turn_log: TurnLog
    places: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(AT_ONCE))
    moved: float = 0.0

    def leave(self, _: object) -> None:
        self.moved = time.monotonic()
        self.places.release()

    async def wait(self, work: asyncio.Future[Any], since: float) -> bool:
        """For as long as the queue moves. Return whether the work is done."""
        while not work.done() and (left := max(since, self.moved) + STALL_SECONDS - time.monotonic()) > 0:
            await asyncio.wait([work], timeout=left)
        return work.done()


class Workers:
    def __init__(self, offload: bool) -> None:
        self._offload = offload
        self._lanes: dict[str, Lane] = {}
        self._tasks: OrderedDict[tuple[Path, str], tuple[Workspace, Task]] = OrderedDict()
        self._lock = threading.Lock()
        self._running: set[asyncio.Future[Any]] = set()

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        # Apart, so that saves which wait for a locked vault hold up no request.
        self._preparing, self._saving = (ThreadPoolExecutor(THREADS, f"memfs-proxy-{job}") for job in ("in", "out"))
        try:
            yield
        finally:
            if self._running:
                await asyncio.wait(self._running, timeout=CLOSING_SECONDS)
            for threads in (self._preparing, self._saving):
                threads.shutdown(wait=False, cancel_futures=True)

    def exchange(self, access: Access, api: Api, wishes: Wishes) -> Exchange:
        if access.name not in self._lanes:
            self._lanes[access.name] = Lane(TurnLog(access.site.hub, access.name))
        return Exchange(access, self._lanes[access.name].turn_log, api, wishes, self._task if self._offload else None)

    async def prepare(self, access: Access, exchange: Exchange, given: bytes, counting: bool = False) -> bytes | None:
        """The body to send upstream, or None if the vault is stuck."""
        lane, since = self._lanes[access.name], time.monotonic()
        started: list[asyncio.Future[bytes]] = []

        async def in_turn() -> bytes:
            await lane.places.acquire()
            started.append(self.start(exchange.prepare, given, counting))
            started[0].add_done_callback(lane.leave)
            return await asyncio.shield(started[0])

        work, done = asyncio.ensure_future(in_turn()), False
        try:
            done = await lane.wait(work, since)
        finally:
            work.cancel()
            if started and not done:  # a thread cannot be stopped
                started[0].add_done_callback(lambda _: exchange.close(None))
        if done:
            return work.result()
        await asyncio.to_thread(exchange.report, UNAIDED, f"the vault was busy for {STALL_SECONDS:g} seconds.")
        return None

    def start(self, work: Callable[..., Result], *arguments: Any, saving: bool = False) -> asyncio.Future[Result]:
        """The work goes on whether or not anyone waits for it."""
        threads = self._saving if saving else self._preparing
        future = asyncio.get_running_loop().run_in_executor(threads, work, *arguments)
        self._running.add(future)
        future.add_done_callback(self._running.discard)
        return future

    def _task(self, workspace: Workspace, session: str) -> Task:
        key = (workspace.path, session)
        known = self._tasks.get(key)
        task = known[1] if known and known[0] is workspace else Memory(workspace).task(session)
        with self._lock:
            self._tasks[key] = (workspace, task)
            self._tasks.move_to_end(key)
            if len(self._tasks) > MOST_TASKS:
                self._tasks.popitem(last=False)
        return task
