"""Claude's memory tool, on a vault. The data is fictional.

python examples/anthropic_memory_tool.py VAULT MODEL    asks Claude, and needs ANTHROPIC_API_KEY
python examples/anthropic_memory_tool.py VAULT          makes the call that Claude would make
"""

import sys

from anthropic import Anthropic

from memfs import Memory
from memfs.integrations.anthropic import MemfsMemoryTool

vault, *model = sys.argv[1:]

with Memory.init(vault) as memory:
    tool = MemfsMemoryTool(memory)
    if model:
        messages = [{"role": "user", "content": "Remember that I'm allergic to walnuts."}]
        runner = Anthropic().beta.messages.tool_runner(model=model[0], max_tokens=1024, messages=messages, tools=[tool])
        runner.until_done()
    elif "food.md" not in tool.call({"command": "view", "path": "/memories"}):
        tool.call({"command": "create", "path": "/memories/food.md", "file_text": "The user is allergic to walnuts."})

    print(memory.recall("What is the user allergic to?").text)
