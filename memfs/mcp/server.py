"""The tools and resources on the official SDK's server."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from importlib.metadata import PackageNotFoundError, version
from typing import Any, TypeVar

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from memfs.errors import MemfsError, NotFoundError
from memfs.mcp import tools
from memfs.mcp.caller import Caller
from memfs.mcp.schemas import INSTRUCTIONS, TOOLS
from memfs.text.tags import tagged

PERSONA, SCENES = "memfs://persona", "memfs://scenes/"
MARKDOWN = "text/markdown"

Context = ServerRequestContext[Any, Any]
CallerFor = Callable[[Context], AbstractContextManager[Caller]]
Result = TypeVar("Result")


def build_server(caller_for: CallerFor, with_jobs: bool = False) -> Server[Any]:
    """`caller_for` is entered in a worker thread for each request. Over HTTP, `context.request` is that request."""
    offered = [name for name in TOOLS if with_jobs or name != "write"]

    async def run(context: Context, work: Callable[[Caller], Result]) -> Result:
        def call() -> Result:
            with caller_for(context) as caller:
                return work(caller)

        return await anyio.to_thread.run_sync(call)

    async def ask(context: Context, work: Callable[[Caller], Result]) -> Result:
        try:
            return await run(context, work)
        except MemfsError as error:
            code = types.INVALID_PARAMS if isinstance(error, NotFoundError) else types.INTERNAL_ERROR
            raise MCPError(code, str(error)) from error

    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(name) for name in offered])

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in offered:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool `{params.name:.40}`. Choose {', '.join(offered)}.")
        work = functools.partial(tools.answer, name=params.name, arguments=params.arguments or {})
        try:
            text, failed = await run(context, work), False
        except MemfsError as error:  # as a result, so that the model can mend its call
            text, failed = tagged("error", str(error)), True
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    async def list_resources(context: Context, params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=await ask(context, _resources))

    async def read_resource(context: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        text = await ask(context, functools.partial(_read, uri=params.uri))
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=params.uri, mime_type=MARKDOWN, text=text)]
        )

    return Server(
        "memfs", version=_version(), instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool,
        on_list_resources=list_resources, on_read_resource=read_resource,
    )  # fmt: skip


def serve_stdio(server: Server[Any]) -> None:
    """Serve one client until it closes standard input."""
    from mcp.server.stdio import stdio_server

    async def serve() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(serve)


def _tool(name: str) -> types.Tool:
    schema = TOOLS[name]
    # No tool destroys anything: a retraction can be undone, and purging is not offered.
    hints = types.ToolAnnotations(read_only_hint=not schema.writes, destructive_hint=False, open_world_hint=False)
    return types.Tool(name=name, description=schema.description, input_schema=schema.as_json(), annotations=hints)


def _resources(caller: Caller) -> list[types.Resource]:
    about = "The user's lasting profile, preferences and instructions."
    return [
        types.Resource(uri=PERSONA, name="Persona", description=about, mime_type=MARKDOWN),
        *(types.Resource(uri=SCENES + page.id, name=page.title, mime_type=MARKDOWN) for page in caller.memory.scenes()),
    ]


def _read(caller: Caller, uri: str) -> str:
    from memfs.pages.prompt import for_prompt

    if uri == PERSONA:
        return tagged("persona", caller.memory.persona() or "Nothing is known yet.")
    for page in caller.memory.scenes():
        if uri == SCENES + page.id:
            return tagged("scene", for_prompt(caller.memory.read(page.id)))
    raise NotFoundError(f"There is no resource {uri:.80}.", "List the resources again.")


def _version() -> str:
    try:
        return version("memfs-vault")
    except PackageNotFoundError:
        return ""
