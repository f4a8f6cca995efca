"""The MCP server, on standard input and output."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from memfs.cli.app import VaultOption, app, open_memory
from memfs.errors import MemfsError


@app.command()
def mcp(
    client: Annotated[
        str | None, typer.Option(metavar="NAME", help="The client that calls, as `memfs connect` names it.")
    ] = None,
    vault: VaultOption = None,
) -> None:
    """Serve memory to an agent over MCP, on standard input and output."""
    from memfs.config import machine_settings
    from memfs.integrations.hooks.agent import Agent
    from memfs.mcp import Caller, build_server, serve_stdio
    from memfs.memory import workspace_of

    with_jobs = False
    with suppress(MemfsError):  # a mistake in the settings stops only what depends on them
        with_jobs = machine_settings().writer == "agent"
    folder = Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd())
    with open_memory(vault) as memory:

        @contextmanager
        def caller(_: object) -> Iterator[Caller]:
            agent = Agent(memory, client, folder)
            yield Caller(
                memory=memory, by=agent.name, project=agent.project, task=agent.task, storing=agent.storing,
                asking=agent.asking, attached=agent.attached, workspace=workspace_of(memory) if with_jobs else None,
            )  # fmt: skip

        serve_stdio(build_server(caller, with_jobs))
