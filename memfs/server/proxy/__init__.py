"""The proxy: memory for any client that can set a base URL.

`relay` moves bytes, and never waits on a vault for long. `exchange` does a request's work in the vault, in a worker
thread. `apis` knows the three wire formats.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, Request
from starlette.responses import Response

from memfs.server.proxy.relay import Relay
from memfs.server.proxy.upstream import Upstream
from memfs.server.proxy.workers import Workers

METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]


def router(upstream: str, *, offload: bool) -> APIRouter:
    target, workers = Upstream(upstream), Workers(offload)

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        async with target.connected(), workers.opened():
            yield

    routes = APIRouter(lifespan=lifespan)

    @routes.api_route("/v1/{path:path}", methods=METHODS, include_in_schema=False)
    async def proxy(request: Request) -> Response:
        return Relay(target, workers, request, await request.body())

    return routes
