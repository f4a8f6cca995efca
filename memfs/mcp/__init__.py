"""Memory as MCP tools and resources, for any transport."""

from memfs.mcp.caller import Caller, Remembering
from memfs.mcp.server import build_server, serve_stdio

__all__ = ["Caller", "Remembering", "build_server", "serve_stdio"]
