"""Letting a few requests work at a time, in the order in which they came.

Threads that compete for the interpreter all get slower, so a process answers more with three at work than with thirty.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

AT_ONCE = 3
COUNTED_SECONDS = 0.1  # after which a request is taken to be waiting for a lock or a model, and holds up no other


class Gate:
    def __init__(self) -> None:
        self._places = asyncio.Semaphore(AT_ONCE)
        self._waiting = 0

    def has_a_queue(self) -> bool:
        return self._waiting > 0

    @asynccontextmanager
    async def passing(self) -> AsyncIterator[None]:
        self._waiting += 1
        try:
            await self._places.acquire()
        finally:
            self._waiting -= 1
        held = [self._places]

        def leave() -> None:
            if held:
                held.pop().release()

        timer = asyncio.get_running_loop().call_later(COUNTED_SECONDS, leave)
        try:
            yield
        finally:
            timer.cancel()
            leave()
