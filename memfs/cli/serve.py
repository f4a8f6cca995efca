"""`memfs serve`."""

import socket
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import VaultOption, app, warn
from memfs.config import find_vault, state_folder
from memfs.errors import MemfsError

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from memfs.server.access import Site

PORT = 7411


@dataclass(frozen=True)
class Serving:
    """What each of a server's processes needs to know."""

    hub: str | None
    cache: Path | None
    vault: Path | None
    hosts: list[str]
    upstream: str | None
    offload: bool

    def site(self, stack: ExitStack) -> "Site":
        from memfs.server.access import Site
        from memfs.server.hub import open_hub

        if not self.hub:
            return Site(find_vault(self.vault))
        hub = open_hub(self.hub, self.cache or state_folder() / "hubs")
        stack.callback(hub.close)
        if self.cache and not hub.is_remote:
            raise MemfsError("--cache is for a hub on PostgreSQL.", "Leave it out.")
        return Site(hub)

    def application(self, site: "Site") -> "ASGIApp":
        from memfs.server.app import create_app

        return create_app(site, hosts=self.hosts, upstream=self.upstream, offload=self.offload)

    def __call__(self, listener: socket.socket) -> None:
        from memfs.server.listening import run

        with ExitStack() as stack:
            run(self.application(self.site(stack)), listener)


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")] = PORT,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Beyond loopback, only for a hub with keys.")
    ] = "127.0.0.1",
    hub: Annotated[
        str | None, typer.Option(metavar="DIR|URL", help="Serve a team's vaults from this folder, or postgresql://….")
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where a hub on PostgreSQL keeps its disposable copies.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=64, metavar="N", help="A hub's processes. Default: one a core, up to 4.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A host name that the hub goes by. Repeatable.")
    ] = None,
    upstream: Annotated[
        str | None, typer.Option(metavar="URL", help="Also be a proxy to this model API, under /v1.")
    ] = None,
    offload: Annotated[bool, typer.Option("--offload", help="Have the proxy compact long histories.")] = False,
    vault: VaultOption = None,
) -> None:
    """Serve the dashboard, the HTTP API and MCP, for one vault or for a team."""
    if hub and vault:
        raise MemfsError("--hub and --vault exclude each other.", "A hub's vaults are in its own folder.")
    if offload and not upstream:
        raise MemfsError("--offload is the proxy's.", "Give --upstream too.")
    if not hub and (cache or (workers or 1) > 1):
        raise MemfsError("--cache and --workers are a hub's.", "Give --hub too.")
    from memfs.server import processes

    serving = Serving(hub, cache, vault, [host, *(allow_host or ())], upstream, offload)
    count = workers or (processes.by_default() if hub else 1)
    with suppress(KeyboardInterrupt), processes.pooled_figures(count), ExitStack() as stack:
        from memfs.server.listening import address_of, listen, run

        site = serving.site(stack)
        listeners = [*map(stack.enter_context, listen(site, host, port, named=bool(allow_host), count=count))]
        site.prepare()
        application = serving.application(site)  # slow, so it comes after whatever can be refused at once
        stack.enter_context(processes.serving(serving, listeners[1:]))
        warn(f"serving {f'the hub {site.hub.place}' if site.hub else site.root} at {address_of(listeners[0])}")
        if site.hub and not site.hub.registry().accounts:
            warn("it has no accounts yet; add one with `memfs team add NAME` and the same --hub")
        run(application, listeners[0])
