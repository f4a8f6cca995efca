"""Long-term memory for a LangGraph graph, kept as notes. The data is fictional.

python examples/langgraph_store.py VAULT
"""

import sys
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore

from memfs import Memory
from memfs.integrations.langgraph import MemfsStore


class State(TypedDict):
    question: str
    answer: str


def look_up(state: State, *, store: BaseStore) -> dict[str, str]:
    (best,) = store.search(("users", "ada"), query=state["question"], limit=1)
    return {"answer": best.value["text"]}


with Memory.init(sys.argv[1]) as memory:
    store = MemfsStore(memory)
    store.put(("users", "ada"), "food", {"text": "Ada is allergic to walnuts."})
    store.put(("users", "ada"), "travel", {"text": "Ada prefers night trains to flights."})

    graph = StateGraph(State).add_node(look_up).add_edge(START, "look_up").compile(store=store)
    print(graph.invoke({"question": "What is Ada allergic to?"})["answer"])
