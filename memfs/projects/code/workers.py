"""Parsing much source in several processes.

`multiprocessing` would fork a threaded process, or run the user's script again with the working directory on its
path. These workers are isolated interpreters that know only where our own packages are, and are sent bytes.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from typing import IO, cast

from memfs.projects.code.parsing import Parsed, parse

WORTH_WORKERS = 1 << 20  # bytes of source, below which starting them costs more than it saves
MOST_WORKERS = 4
AHEAD = 32  # files that are on their way
START = "import sys; sys.path += sys.argv[1:]; from memfs.projects.code.workers import serve; serve()"

Job = tuple[str, bytes]


class Worker:
    def __init__(self) -> None:
        library = find_spec("tree_sitter")
        homes = [Path(__file__).parents[3], *([Path(library.origin).parents[1]] if library and library.origin else [])]
        self.process: subprocess.Popen[bytes] | None = None
        with suppress(OSError):
            command = [sys.executable or "", "-I", "-S", "-c", START, *map(str, homes)]
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )

    def parse(self, job: Job) -> Parsed:
        """Where no worker can run, this process does the work."""
        if self.process and self.process.stdin and self.process.stdout:
            with suppress(OSError, EOFError, ValueError, pickle.PickleError):
                _send(job, self.process.stdin)
                return cast(Parsed, pickle.load(self.process.stdout))
            self.close()
        return parse(*job)

    def close(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def parsed_in_order(jobs: Iterator[Job]) -> Generator[tuple[str, Parsed]]:
    first, size = [], 0
    while size < WORTH_WORKERS and (job := next(jobs, None)):
        first.append(job)
        size += len(job[1])
    count = min(os.cpu_count() or 1, MOST_WORKERS, len(first))
    if size < WORTH_WORKERS or count < 2 or getattr(sys, "frozen", False):
        yield from ((path, parse(path, data)) for path, data in chain(first, jobs))
    else:
        yield from _in_workers(chain(first, jobs), count)


def _in_workers(jobs: Iterator[Job], count: int) -> Iterator[tuple[str, Parsed]]:
    from concurrent.futures import Future, ThreadPoolExecutor

    idle: SimpleQueue[Worker] = SimpleQueue()

    def work(job: Job) -> tuple[str, Parsed]:
        worker = idle.get()
        try:
            return job[0], worker.parse(job)
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        for _ in range(count):
            idle.put(worker := Worker())
            stack.callback(worker.close)
        stack.callback((threads := ThreadPoolExecutor(count)).shutdown, cancel_futures=True)
        waiting: deque[Future[tuple[str, Parsed]]] = deque()
        for job in jobs:
            waiting.append(threads.submit(work, job))
            if len(waiting) > AHEAD:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def serve() -> None:
    import gc

    gc.set_threshold(200_000)  # facts are many small lists, and hardly any of them is in a cycle
    with suppress(EOFError):
        while True:
            _send(parse(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)


def _send(message: object, stream: IO[bytes]) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()
