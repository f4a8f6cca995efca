"""Figures for Prometheus. No label holds an account's name or anything that a caller has typed."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess
from prometheus_client.exposition import CONTENT_TYPE_LATEST
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memfs.server.processes import FIGURES

OWN = CollectorRegistry()
REQUESTS = Counter("memfs_requests", "Requests that were answered.", ["route", "status"], registry=OWN)
SECONDS = Histogram("memfs_request_seconds", "Time until an answer begins.", ["route"], registry=OWN)
JOBS = Histogram("memfs_job_seconds", "Time of a vault's background work.", ["job", "outcome"], registry=OWN)
OPEN_VAULTS = Gauge("memfs_open_vaults", "Vaults held open.", registry=OWN, multiprocess_mode="livesum")


class Counting:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "none")
                REQUESTS.labels(route, message["status"]).inc()
                SECONDS.labels(route).observe(time.perf_counter() - started)
            await send(message)

        await self.app(scope, receive, counted)


@contextmanager
def job(name: str) -> Iterator[Callable[[], None]]:
    """Gives what to call if it fails without raising."""
    started, outcomes = time.perf_counter(), ["done"]
    try:
        yield lambda: outcomes.append("failed")
    except Exception:
        outcomes.append("failed")
        raise
    finally:
        JOBS.labels(name, outcomes[-1]).observe(time.perf_counter() - started)


def answer(waiting_jobs: int | None) -> Response:
    now = CollectorRegistry()
    now.register(multiprocess.MultiProcessCollector(None) if FIGURES in os.environ else OWN)  # type: ignore[no-untyped-call]
    text = generate_latest(now).decode()
    if waiting_jobs is not None:
        name = "memfs_waiting_jobs"
        text += f"# HELP {name} Jobs that are due, on the whole hub.\n# TYPE {name} gauge\n{name} {waiting_jobs}\n"
    return Response(text, media_type=CONTENT_TYPE_LATEST)
