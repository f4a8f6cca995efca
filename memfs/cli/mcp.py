"""The MCP server, on standard input and output."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from memfs.cli.app import VaultOption, app, open_memory


@app.command()
def mcp(
    client: Annotated[
        str | None, typer.Option(metavar="NAME", help="The client that calls, as `memfs connect` names it.")
    ] = None,
    vault: VaultOption = None,
) -> None:
    """Serve memory to an agent over MCP, on standard input and output."""
    from memfs.integrations.hooks.agent import Agent
    from memfs.mcp import Caller, build_server, serve_stdio

    folder = Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd())
    with open_memory(vault) as memory:

        @contextmanager
        def caller(_: object) -> Iterator[Caller]:
            agent = Agent(memory, client, folder)
            yield Caller(memory=memory, by=agent.name, project=agent.project, task=agent.task, storing=agent.storing)

        serve_stdio(build_server(caller))
