"""Parsing or linking much source in several processes.

`multiprocessing` would fork a threaded process, or run the user's script again with the working directory on its
path. These workers are isolated interpreters that know only where our own packages are, and are sent their jobs.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, TypeVar, cast

MOST_WORKERS = 4
AHEAD = 32  # files that are on their way
START = "import sys; sys.path += sys.argv[1:]; from memfs.projects.code.workers import serve; serve()"

Job = tuple[Any, ...]
Done = TypeVar("Done")


class Worker:
    def __init__(self) -> None:
        libraries = [Path(spec.origin) for name in ("tree_sitter", "apsw") if (spec := find_spec(name)) and spec.origin]
        homes = [Path(__file__).parents[3], *(each.parents[1] for each in libraries)]
        self.process: subprocess.Popen[bytes] | None = None
        with suppress(OSError):
            command = [sys.executable or "", "-I", "-S", "-c", START, *map(str, homes)]
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )

    def do(self, work: Callable[..., Done], job: Job, here: Callable[..., Done]) -> Done:
        """Where no worker can run, this process does the work."""
        if self.process and self.process.stdin and self.process.stdout:
            with suppress(OSError, EOFError, ValueError, pickle.PickleError):
                _send((work, job), self.process.stdin)
                return cast(Done, pickle.load(self.process.stdout))
            self.close()
        return here(*job)

    def close(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def in_workers(
    work: Callable[..., Done], jobs: Iterator[Job], here: Callable[..., Done]
) -> Generator[tuple[Job, Done]]:
    """Each job with its result, in order. `here` does the same work in this process."""
    count = min(os.cpu_count() or 1, MOST_WORKERS)
    if count < 2 or getattr(sys, "frozen", False):
        yield from ((job, here(*job)) for job in jobs)
    else:
        yield from _in_workers(work, jobs, here, count)


def _in_workers(
    work: Callable[..., Done], jobs: Iterator[Job], here: Callable[..., Done], count: int
) -> Iterator[tuple[Job, Done]]:
    from concurrent.futures import Future, ThreadPoolExecutor

    idle: SimpleQueue[Worker] = SimpleQueue()

    def run(job: Job) -> tuple[Job, Done]:
        worker = idle.get()
        try:
            return job, worker.do(work, job, here)
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        for _ in range(count):
            idle.put(worker := Worker())
            stack.callback(worker.close)
        stack.callback((threads := ThreadPoolExecutor(count)).shutdown, cancel_futures=True)
        waiting: deque[Future[tuple[Job, Done]]] = deque()
        for job in jobs:
            waiting.append(threads.submit(run, job))
            if len(waiting) > AHEAD:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def serve() -> None:
    import gc

    gc.set_threshold(200_000)  # facts are many small lists, and hardly any of them is in a cycle
    with suppress(EOFError):
        while True:
            work, job = pickle.load(sys.stdin.buffer)
            _send(work(*job), sys.stdout.buffer)


def _send(message: object, stream: IO[bytes]) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()
