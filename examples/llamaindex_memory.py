"""A LlamaIndex chat engine that remembers across conversations. The data is fictional.

python examples/llamaindex_memory.py VAULT
"""

import sys

from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.llms import MockLLM

from memfs import Memory
from memfs.integrations.llamaindex import MemfsMemory

llm = MockLLM(max_tokens=1)  # put your own model here

with Memory.init(sys.argv[1]) as memory:
    monday = SimpleChatEngine.from_defaults(llm=llm, memory=MemfsMemory(memory))
    monday.chat("I'm allergic to walnuts.")
    memory.distill()  # writes facts, pages and the persona; recall finds the words without it

    friday = SimpleChatEngine.from_defaults(llm=MockLLM(), memory=MemfsMemory(memory))
    print(friday.chat("What am I allergic to?"))  # this mock answers with the prompt that it was sent
