"""What every request passes first: its host, origin, key and size. A route is private unless listed here."""

from collections.abc import Callable, Collection
from contextlib import nullcontext
from functools import partial
from typing import TypeVar
from urllib.parse import unquote, urlsplit

import anyio
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memfs.errors import MemfsError, TooLargeError
from memfs.server.access import SCOPE, Site
from memfs.server.credentials import masked, without_key
from memfs.server.errors import ForbiddenError, UnavailableError, refusal
from memfs.server.hub.keys import KEY
from memfs.text.hosts import is_loopback

PUBLIC = ("/", "/healthz", "/readyz", "/openapi.json")
STATIC = "/static/"
PROXIED = "/v1/"
LARGEST_BODY = 8 << 20
LARGEST_PROXIED = 64 << 20  # a model's request may carry images and documents
PATIENCE = 4  # seconds, for a database that neither answers nor refuses
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
SAFETY = {
    "content-security-policy": POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
}

Result = TypeVar("Result")


class Guard:
    """`hosts` are the names that the server goes by, besides loopback and the address that a request came to."""

    def __init__(self, app: ASGIApp, site: Site, hosts: Collection[str] = ()) -> None:
        self.app, self.site = app, site
        self.hosts = {name for host in hosts if (name := host_name(host))}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        path = scope["path"]
        public, proxied = path in PUBLIC or path.startswith(STATIC), path.startswith(PROXIED)
        send = send if proxied else _with_safety(send, "no-cache" if public else "no-store")
        try:
            self._check_source(scope, public)
            key, scope["headers"] = without_key(scope["headers"])
            if KEY.search(unquote(f"{path}?{scope['query_string'].decode('latin-1')}")):
                raise MemfsError("A key does not belong in an address.", "Send it as `Authorization: Bearer KEY`.")
            if not public:
                scope[SCOPE] = await promptly(self.site, partial(self.site.admit, key))
            if key and proxied and Headers(scope=scope).get("content-encoding", "identity") != "identity":
                raise MemfsError("A hub cannot keep its keys out of a compressed body.", "Send it uncompressed.")
            body = await _body(scope, receive, 0 if public else LARGEST_PROXIED if proxied else LARGEST_BODY)
        except MemfsError as error:
            return await refusal(error, f"{self.site.root}/")(scope, receive, send)
        if body is not None:
            async with nullcontext() if public or proxied else self.site.gate.passing():
                await self.app(scope, _replaying(masked(body) if proxied else body, receive), send)
        return None

    def _check_source(self, scope: Scope, public: bool) -> None:
        """A page on another site can reach loopback through a browser, by a rebound name or by a plain request."""
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        name, reached = host_name(host), (scope.get("server") or ("",))[0]
        if len(headers.getlist("host")) != 1 or not (name and (is_loopback(name) or name in {*self.hosts, reached})):
            raise ForbiddenError("This server does not go by that host name.", "On a hub, add it with --allow-host.")
        place = (origin or "").lower().partition("://")[2]
        foreign = origin is not None and place != host.lower() and not self._is_front(place)
        if foreign or (not public and headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            raise ForbiddenError("Requests from other sites are refused.", "Open this server's own address.")

    def _is_front(self, place: str) -> bool:
        """A reverse proxy may have put its own target in `Host`."""
        return place in self.hosts and not is_loopback(place)


async def promptly(site: Site, ask: Callable[[], Result]) -> Result:
    """Ask the hub something small, without waiting for a thread that the routes have taken."""
    if not (site.hub and site.hub.is_remote):
        return ask()
    with anyio.move_on_after(PATIENCE):
        return await anyio.to_thread.run_sync(ask, abandon_on_cancel=True, limiter=site.asking)
    raise UnavailableError


def host_name(host: str) -> str | None:
    """Without a port or brackets, in lower case. None if it is no plain host."""
    try:
        parts = urlsplit(f"//{host}")
        return parts.hostname if parts.netloc == host and "@" not in host and parts.port != 0 else None
    except ValueError:
        return None


async def _body(scope: Scope, receive: Receive, limit: int) -> bytes | None:
    """None if the client hung up. A stated length that is too large is refused before anything is read."""
    too_large = TooLargeError(f"A request's body has at most {limit >> 20} MiB here.", "Send it in smaller parts.")
    stated = Headers(scope=scope).get("content-length", "")
    if stated.isdecimal() and (len(stated) > 18 or int(stated) > limit):
        raise too_large
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > limit:
            raise too_large
        if not message.get("more_body"):
            return bytes(body)
    return None


def _replaying(body: bytes, receive: Receive) -> Receive:
    waiting: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay


def _with_safety(send: Send, caching: str) -> Send:
    async def safely(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in (SAFETY | {"cache-control": caching}).items():
                headers.setdefault(name, value)
        await send(message)

    return safely
