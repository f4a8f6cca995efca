"""Serving from several processes, since one Python process uses one core. The first keeps the others alive."""

import logging
import multiprocessing
import os
import shutil
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess

FIGURES = "PROMETHEUS_MULTIPROC_DIR"  # its client reads this as it is imported
MOST_BY_DEFAULT = 4
LOOK_SECONDS = 1.0
STOPPING_SECONDS = 20

Serve = Callable[[socket.socket], None]

log = logging.getLogger("memfs")


def by_default() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_BY_DEFAULT)


@contextmanager
def pooled_figures(workers: int) -> Iterator[None]:
    """Before anything imports `metrics`."""
    if workers == 1:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="memfs-figures-", ignore_cleanup_errors=True) as os.environ[FIGURES]:
        yield


@contextmanager
def serving(serve: Serve, listeners: Sequence[socket.socket]) -> Iterator[None]:
    """A further process for each listener. `serve` is pickled."""
    stopping = threading.Event()

    def start(listener: socket.socket) -> BaseProcess:
        process = multiprocessing.get_context("spawn").Process(target=_work, args=(serve, listener))
        process.start()
        return process

    def keep() -> None:
        while not stopping.wait(LOOK_SECONDS):
            for at, process in enumerate(processes):
                # An interrupt from the terminal reaches all the processes, and this one may be the last to stop.
                if not process.is_alive() and not stopping.wait(LOOK_SECONDS):
                    from prometheus_client.multiprocess import mark_process_dead

                    log.warning("A worker ended with the status %s, and is started again.", process.exitcode)
                    mark_process_dead(process.pid)  # type: ignore[no-untyped-call]
                    processes[at] = start(listeners[at])

    processes, keeper = list(map(start, listeners)), threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()
        for process in processes:
            process.terminate()
        for process in processes:
            process.join(STOPPING_SECONDS)
            process.kill()


def _work(serve: Serve, listener: socket.socket) -> None:
    def follow_the_first() -> None:
        if first := multiprocessing.parent_process():
            first.join()
            shutil.rmtree(os.environ[FIGURES], ignore_errors=True)
            os._exit(1)  # it was killed, and so is the server

    threading.Thread(target=follow_the_first, daemon=True).start()
    logging.basicConfig(format="memfs: %(message)s")
    with suppress(KeyboardInterrupt):
        serve(listener)
