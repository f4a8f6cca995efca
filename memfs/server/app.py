"""The application: the guard in front, and behind it the API, MCP, the dashboard and the proxy."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from memfs.errors import MemfsError, TooLargeError
from memfs.server import metrics, tools
from memfs.server.access import Site
from memfs.server.api import acts, conversations, files, projects, queries, review, sharing, tasks, teams, writer
from memfs.server.errors import Json, Problem, refusal
from memfs.server.guard import Guard, promptly
from memfs.text.tokens import clip

STATIC = Path(__file__).parent / "static"


def create_app(
    site: Site, *, hosts: Collection[str] = (), upstream: str | None = None, offload: bool = False
) -> FastAPI:
    mcp = tools.transport()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        site.upkeep.start(site.gate.has_a_queue)
        try:
            async with mcp.run():
                yield
        finally:
            if site.upkeep.close():  # a long distillation resumes at the next start
                site.vaults.close()

    # FastAPI's own pages of documentation load scripts from other hosts.
    app = FastAPI(
        title="memfs", version=version("memfs-vault"), lifespan=lifespan, docs_url=None, redoc_url=None,
        redirect_slashes=False,
    )  # fmt: skip
    app.add_middleware(Guard, site=site, hosts=hosts)
    app.add_middleware(metrics.Counting)
    _explain_errors(app, f"{site.root}/" if site.hub else "")
    of_a_hub = (sharing, teams, files) if site.hub else ()
    for module in (queries, review, conversations, projects, writer, acts, tasks, *of_a_hub):
        app.include_router(module.routes)
    app.router.routes.append(Route("/mcp", StreamableHTTPASGIApp(mcp), methods=["POST"]))
    if upstream:
        _add_proxy(app, upstream, offload)

    @app.get("/healthz", tags=["server"], operation_id="healthz")
    async def healthz() -> dict[str, bool]:
        """Whether the server is up. It needs no key."""
        return {"ok": True}

    @app.get("/readyz", tags=["server"], operation_id="readyz")
    async def readyz() -> dict[str, bool]:
        """Whether it can serve: 503 while a hub's registry cannot be read. It needs no key."""
        if site.hub:
            await promptly(site, site.hub.registry)
        return {"ok": True}

    @app.get("/metrics", tags=["server"], operation_id="metrics", response_class=PlainTextResponse)
    def figures() -> Response:
        """Figures for Prometheus, of all this server's processes. They name no account."""
        return metrics.answer(site.hub.waiting_jobs() if site.hub else None)

    static = StaticFiles(directory=STATIC, check_dir=False)

    @app.get("/", include_in_schema=False)
    async def dashboard(request: Request) -> Response:
        return await static.get_response("index.html", request.scope)

    app.mount("/static", static)
    return app


def _add_proxy(app: FastAPI, upstream: str, offload: bool) -> None:
    from memfs.server.proxy import router

    app.include_router(router(upstream, offload=offload))


def _explain_errors(app: FastAPI, hidden: str) -> None:
    @app.exception_handler(MemfsError)
    async def refused(_: Request, error: MemfsError) -> Response:
        return refusal(error, hidden)

    @app.exception_handler(RecursionError)
    async def too_deep(_: Request, error: RecursionError) -> Response:
        return refusal(TooLargeError("The request is nested too deeply.", "Flatten it."))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        causes = (f"{clip('.'.join(map(str, each['loc'])), 80)}: {each['msg']}" for each in error.errors()[:3])
        hint = "/openapi.json describes each route; send a body as application/json."
        return Json(Problem(f"{'; '.join(causes)}.", hint), 422)

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: HTTPException) -> Response:
        return Json(
            Problem(f"{error.detail}.", "/openapi.json describes each route."), error.status_code, error.headers
        )
