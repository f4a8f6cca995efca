"""The one API that requests go to, and what of a request and a response travels on."""

import re
import secrets
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx
from starlette.requests import Request

from memfs.errors import MemfsError, ProviderError
from memfs.server.credentials import Headers
from memfs.text.hosts import is_loopback

CONNECT_SECONDS = 15  # nothing else is timed: a model may think for long, and the client has its own limit
VERSION = re.compile(r"/v\d[a-z0-9]*(?:/|$)")
HOST = re.compile(rb"[\w.:-]+")
OWN_HEADERS = b"x-memfs-"
OF_ONE_HOP = frozenset(
    b"connection keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer transfer-encoding "
    b"upgrade".split()
)
EXAMPLE = "Give the base URL that the client used before, such as http://localhost:11434/v1."


class Upstream:
    def __init__(self, url: str) -> None:
        self.base = _base(url)
        self._via = f"1.1 memfs-{secrets.token_hex(4)}".encode()

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        self._client = httpx.AsyncClient(
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=16, keepalive_expiry=4),
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),  # one caller's cookie is not another's
            trust_env=not (self.base.scheme == "http" and is_loopback(self.base.host)),
        )
        async with self._client:
            yield

    async def send(self, request: Request, body: bytes, *, read: bool = False) -> httpx.Response:
        """The response, still open. With `read` it is asked for uncompressed, since the proxy reads along."""
        given = request.headers.raw
        if any(name == b"via" and self._via in value for name, value in given):
            raise ProviderError("The upstream is this proxy itself.", "Give --upstream the model API's address.")
        dropped = (b"host", b"content-length", b"expect", *([b"accept-encoding"] if read else []))
        headers = [pair for pair in passed_on(given, *dropped) if not pair[0].startswith(OWN_HEADERS)]
        headers += [(b"via", self._via), *([(b"accept-encoding", b"identity")] if read else [])]
        outgoing = httpx.Request(request.method, self._address(request), headers=headers, content=body)
        try:
            return await self._client.send(outgoing, stream=True)
        except httpx.HTTPError as error:
            raise self.failure(error) from None

    def failure(self, error: httpx.HTTPError) -> ProviderError:
        # Other errors' texts can quote a header, and so a key.
        cause = str(error).rstrip(".") if isinstance(error, httpx.NetworkError) else ""
        place = self.base.netloc.decode()
        return ProviderError(f"No answer from {place}: {cause or type(error).__name__}.", "Check --upstream.")

    def _address(self, request: Request) -> httpx.URL:
        path, query = request.scope["raw_path"], request.scope["query_string"]
        refused = MemfsError("The path leads out of /v1, or is not a valid one.", "Name the route plainly.")
        if not path.startswith(b"/v1/") or ".." in re.split(r"[/\\;]", request.scope["path"]):
            raise refused
        try:
            return self.base.copy_with(raw_path=self.base.raw_path + path[3:] + (query and b"?" + query))
        except (httpx.InvalidURL, ValueError):
            raise refused from None


def passed_on(headers: Iterable[tuple[bytes, bytes]], *dropped: bytes) -> Headers:
    """The headers that are meant for the far end."""
    given = [(name.lower(), value) for name, value in headers]
    named = {word.strip() for name, value in given if name == b"connection" for word in value.lower().split(b",")}
    return [(name, value) for name, value in given if name not in OF_ONE_HOP and name not in (*named, *dropped)]


def _base(url: str) -> httpx.URL:
    """What stands for `/v1`. OpenAI's base URLs hold their version, and Anthropic's do not."""
    try:
        base = httpx.URL(url.strip())
    except httpx.InvalidURL:
        base = httpx.URL()
    if base.scheme not in ("http", "https") or not HOST.fullmatch(base.raw_host) or (base.port or 0) > 65535:
        raise MemfsError("--upstream is not an http or https URL.", EXAMPLE)
    if base.userinfo or base.query or base.fragment:
        raise MemfsError("--upstream takes no user name, query or fragment.", "The client sends its own key and query.")
    path = base.raw_path.decode().rstrip("/?")
    return base.copy_with(raw_path=(path if VERSION.search(path) else f"{path}/v1").encode())
