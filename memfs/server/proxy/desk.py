"""What the proxy keeps between requests, and the threads in which it works on vaults."""

import asyncio
import threading
from collections import OrderedDict, defaultdict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

from memfs.memory import Memory
from memfs.offload import Task
from memfs.server.access import Access
from memfs.server.proxy.apis import Api
from memfs.server.proxy.exchange import Exchange, Wishes
from memfs.server.proxy.turns import Book

THREADS = 32
MOST_TASKS = 64  # an open task remembers what it has stored, so that a long history is not read again
CLOSING_SECONDS = 10

Result = TypeVar("Result")


class Desk:
    def __init__(self, offload: bool) -> None:
        self._offload = offload
        self._books: defaultdict[str, Book] = defaultdict(Book)
        self._tasks: OrderedDict[tuple[Path, str], tuple[Memory, Task]] = OrderedDict()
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
        return Exchange(access, self._books[access.name], api, wishes, self._task if self._offload else None)

    def start(self, work: Callable[..., Result], *arguments: Any, saving: bool = False) -> asyncio.Future[Result]:
        """The work goes on whether or not anyone waits for it."""
        threads = self._saving if saving else self._preparing
        future = asyncio.get_running_loop().run_in_executor(threads, work, *arguments)
        self._running.add(future)
        future.add_done_callback(self._running.discard)
        return future

    def _task(self, memory: Memory, session: str) -> Task:
        key = (memory.path, session)
        known = self._tasks.get(key)
        task = known[1] if known and known[0] is memory else memory.task(session)
        with self._lock:
            self._tasks[key] = (memory, task)
            self._tasks.move_to_end(key)
            if len(self._tasks) > MOST_TASKS:
                self._tasks.popitem(last=False)
        return task
