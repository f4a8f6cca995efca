"""Remember and recall through `memfs mcp`, with the MCP SDK's client. The data is fictional.

python examples/mcp_client.py VAULT
"""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

from memfs import Memory


async def main(vault: str) -> None:
    Memory.init(vault).close()
    command = ["-m", "memfs", "mcp", "--vault", vault]
    async with Client(StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))) as client:
        await client.call_tool("remember", {"text": "Ada is allergic to walnuts."})
        result = await client.call_tool("recall", {"query": "What is Ada allergic to?"})
        print(result.content[0].text)


asyncio.run(main(sys.argv[1]))
