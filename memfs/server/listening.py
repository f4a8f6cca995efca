"""Opening the socket, and running the application on it."""

import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from memfs.errors import MemfsError
from memfs.server.access import Site
from memfs.text.hosts import is_loopback

OPEN_FILES = 8192  # an open vault takes four, and a connection one
SHUTDOWN_SECONDS = 5


def listen(site: Site, host: str, port: int, named: bool = False) -> socket.socket:
    """`named`: it also goes by other host names, so something is expected to pass strangers' requests on."""
    if named or not is_loopback(host):
        _require_keys(site)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, UnicodeError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise MemfsError(
            f"Cannot listen on {host}, port {port}: {cause}.", "Choose another --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it; asyncio skips this socket
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """It keeps no access log, since an address holds a person's query."""
    _allow_open_files()
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, server_header=False, proxy_headers=False, ws="none",
        lifespan="on", timeout_keep_alive=75, timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )  # fmt: skip
    return uvicorn.Server(config)


def _require_keys(site: Site) -> None:
    cause = "Without keys, memfs serves only this machine."
    if not site.hub:
        raise MemfsError(cause, "Leave out --host and --allow-host, or serve a hub with --hub.")
    if all(key.revoked for key in site.hub.registry().keys.values()):
        raise MemfsError(cause, "Add an account first, with `memfs team add`.")


def _allow_open_files() -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES if hard < 0 else min(OPEN_FILES, hard), hard))
