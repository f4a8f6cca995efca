"""The MCP server, on standard input and output."""

from contextlib import nullcontext
from pathlib import Path

from memfs.cli.app import VaultOption, app, open_memory


@app.command()
def mcp(vault: VaultOption = None) -> None:
    """Serve memory to an agent over MCP, on standard input and output."""
    from memfs.importers.projects import project_of
    from memfs.mcp import Caller, build_server, serve_stdio

    with open_memory(vault) as memory:
        caller = Caller(memory=memory, project=project_of(Path.cwd()))
        serve_stdio(build_server(lambda _: nullcontext(caller)))
