"""Opening the socket, and running the application on it."""

import gc
import signal
import socket
import sys
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from memfs.errors import MemfsError
from memfs.server.access import Site
from memfs.text.hosts import is_loopback

OPEN_FILES = 8192  # an open vault takes four, and a connection one
BACKLOG = 1024
SHUTDOWN_SECONDS = 5


def listen(site: Site, host: str, port: int, named: bool = False, count: int = 1) -> list[socket.socket]:
    """A socket for each process. `named`: it also goes by other host names, so strangers' requests may be passed on."""
    if named or not is_loopback(host):
        _require_keys(site)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
        listeners = [listener] * count
        if count > 1 and sys.platform == "linux":  # on one socket, the first process to wake takes every connection
            address = listener.getsockname()  # that it could be had alone shows that no other server has it
            listener.close()
            listeners = [
                socket.create_server(address, family=family, backlog=BACKLOG, reuse_port=True) for _ in listeners
            ]
    except (OSError, UnicodeError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise MemfsError(
            f"Cannot listen on {host}, port {port}: {cause}.", "Choose another --port or --host."
        ) from error
    for each in listeners:
        each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it; asyncio skips this socket
    return listeners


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


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Until a signal to stop. uvicorn raises that again at its end, and the caller has yet to tidy up."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.freeze()  # the modules, which each collection would go through again
    gc.set_threshold(20_000)
    server_for(app).run([listener])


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
