"""`memfs serve`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from memfs.cli.app import VaultOption, app, warn
from memfs.config import find_vault
from memfs.errors import MemfsError

PORT = 7411


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")] = PORT,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Beyond loopback, only for a hub with keys.")
    ] = "127.0.0.1",
    hub: Annotated[Path | None, typer.Option(metavar="DIR", help="Serve a team's vaults from this folder.")] = None,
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
    from memfs.server.access import Site
    from memfs.server.hub import Hub
    from memfs.server.listening import address_of, listen, server_for

    site = Site(Hub(hub) if hub else find_vault(vault))
    with listen(site, host, port, named=bool(allow_host)) as listener:
        site.prepare()
        from memfs.server.app import create_app  # slow, so it comes after whatever can be refused at once

        application = create_app(site, hosts=[host, *(allow_host or ())], upstream=upstream, offload=offload)
        warn(f"serving {'the hub ' if hub else ''}{site.root} at {address_of(listener)}")
        if site.hub and not site.hub.registry().accounts:
            warn(f"it has no accounts yet; add one with `memfs team add NAME --hub {hub}`")
        with suppress(KeyboardInterrupt):
            server_for(application).run([listener])
