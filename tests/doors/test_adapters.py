"""The adapters, against the real libraries."""

import asyncio
import json
import os
import runpy
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from anthropic import Anthropic
from anthropic.lib.tools import ToolError
from doors.agents import stored
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.store.memory import InMemoryStore
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
from llama_index.core.llms.mock import MockFunctionCallingLLM

from memfs import MemfsError
from memfs.integrations.anthropic import MemfsMemoryTool
from memfs.integrations.langgraph import MemfsStore
from memfs.integrations.llamaindex import MemfsMemory

EXAMPLES = Path(__file__).parents[2] / "examples"
KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.mark.parametrize("name", ["langgraph_store", "llamaindex_memory", "anthropic_memory_tool"])
def test_an_adapters_example_runs(root, name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, str(root)])
    runpy.run_path(str(EXAMPLES / f"{name}.py"))
    assert "allergic to walnuts" in capsys.readouterr().out


@pytest.mark.slow
def test_the_mcp_example_runs(root):
    command = [sys.executable, EXAMPLES / "mcp_client.py", root]
    assert b"allergic to walnuts" in subprocess.run(command, capture_output=True, check=True, env=os.environ).stdout


def test_the_store_answers_as_langgraphs_own_does(memory):
    def answers(store):
        for number, space in enumerate([("a",), ("a", "b"), ("A", "b"), ("a", "b", "c"), ("ab",)]):
            for key in ("b", "B", "../x", "gone"):
                store.put(space, key, {"n": number, "tags": ["x", key], "deep": {"odd": number % 2}})
            store.delete(space, "gone")
        store.put(("a",), "b", {"n": 9})
        filters = [None, {"n": {"$gte": 1, "$ne": 3}}, {"deep": {"odd": 1}}, {"tags": ["x", "B"]}]
        found = [store.search(prefix, filter=each, limit=99) for prefix in [(), ("a",)] for each in filters]
        lists = [{}, {"prefix": ("a", "*")}, {"suffix": ("b",)}, {"max_depth": 1}, {"limit": 2, "offset": 1}]
        return (
            [{(item.namespace, item.key): item.value for item in items} for items in found],
            [store.list_namespaces(**each) for each in lists],
            [asyncio.run(store.aget(("a",), "b")).value, store.get(("a",), "gone")],
        )

    assert answers(MemfsStore(memory)) == answers(InMemoryStore())
    assert memory.check().ok


@settings(max_examples=25)
@given(key=st.text(max_size=8), text=st.text('`\n\r"\\-é😀a ', max_size=20))
def test_any_key_and_text_return_as_they_were_put(memory, key, text):
    store = MemfsStore(memory)
    store.put(("texts",), key, {"text": text})
    assert store.get(("texts",), key).value == {"text": text}


def test_an_item_is_recalled_edited_and_deleted_as_a_note(memory):
    store = MemfsStore(memory)
    store.put(("users", "ada"), "food", {"text": "Ada is allergic to walnuts.", "log": f"token\n{KEY}"})
    store.put(("users", "ada"), "wifi", {"password": "correct-horse-91", "note": 'password="a1b2c3d4e5"'})
    store.put(("users", "bo"), "food", {"text": "Bo is allergic to shrimp."})
    note = memory.path / "agents/langgraph/users/ada/food.md"
    assert KEY not in note.read_text()
    assert "correct-horse" not in json.dumps(store.get(("users", "ada"), "wifi").value)
    note.write_bytes(note.read_bytes().replace(b"walnuts", b"pecans").replace(b"\n", b"\r\n"))
    best, other = store.search(("users", "ada"), query="allergic")
    assert (best.value["text"], best.score > 0, other.score) == ("Ada is allergic to pecans.", True, None)
    store.delete(("users", "ada"), "food")
    assert "pecans" not in memory.recall("allergic pecans").text


def test_one_damaged_item_hides_no_other(memory):
    store = MemfsStore(memory)
    for key in "ab":
        store.put(("n",), key, {"key": key})
    note = memory.path / "agents/langgraph/n/a.md"
    note.write_text(note.read_text().replace("}", ""))
    assert [item.key for item in store.search(("n",))] == ["b"]
    with pytest.raises(MemfsError, match=r"n/a\.md"):
        store.get(("n",), "a")
    with pytest.raises(MemfsError, match="JSON"):
        store.put(("n",), "c", {"when": object()})
    with pytest.raises(MemfsError, match="own folders"):
        MemfsStore(memory, "scenes")


def test_a_llamaindex_agent_is_captured_and_gets_recall(memory):
    memory.remember("The staging database is called heron.")
    sent = []

    def respond(messages, **_):
        sent.append(messages)
        call = ToolCallBlock(tool_call_id="c1", tool_name="ping", tool_kwargs={})
        return ChatMessage(role="assistant", **{"blocks": [call]} if len(sent) == 1 else {"content": "It is up."})

    def ping():
        """Ping the database."""
        return "pong"

    async def run():
        agent = FunctionAgent(tools=[ping], llm=MockFunctionCallingLLM(response_generator=respond), streaming=False)
        await agent.run("Is the staging database up?", memory=MemfsMemory(memory, session="ops"))

    asyncio.run(run())
    assert "heron" in sent[0][0].content
    assert sent[1][0] == sent[0][0]
    assert stored(memory, "ops") == [
        ("message", "Is the staging database up?"), ("tool_call", "{}"), ("tool_result", "pong"),
        ("message", "It is up."),
    ]  # fmt: skip
    assert [each.content for each in MemfsMemory(memory, session="ops").get_all()][-1] == "It is up."


def test_what_leaves_llamaindexs_view_is_recalled_and_nothing_is_stored_twice(memory):
    chat = MemfsMemory.from_defaults(memory=memory, session="long", token_limit=400)
    history = [ChatMessage(role="user", content="The locker code is 4471.")]
    history += [ChatMessage(role=role, content=f"Filler {n}.") for n in range(15) for role in ("assistant", "user")]
    chat.set(history[:9])
    chat.set(history)
    chat.put(ChatMessage(role="user", content="What is the locker code?"))
    view = chat.get()
    assert len(view) < 15
    assert "4471" in view[-1].content
    assert len(stored(memory, "long")) == len(history) + 1
    chat.reset()
    assert chat.get() == []


def test_claudes_commands_edit_notes(memory):
    tool = MemfsMemoryTool(memory)

    def run(command, **fields):
        return tool.call({"command": command, **fields})

    text = "---\nmemfs_id: s-000000000000\n---\n```\n![](http://images.test/x.png)\n"
    run("create", path="/memories/work/plan.md", file_text=text)
    run("str_replace", path="/memories/work/plan.md", old_str="```", new_str="Ship the heron build.\n```")
    run("insert", path="/memories/work/plan.md", insert_line=0, insert_text="First.\n")
    run("rename", old_path="/memories/work", new_path="/memories/done")
    assert run("view", path="/memories/done/plan.md", view_range=[1, 2]).endswith("1\tFirst.\n     2\t---")
    assert run("view", path="/memories").endswith("B\t/memories/done/plan.md")
    assert "\n````text\nFirst." in (memory.path / "agents/claude/done/plan.md").read_text()
    assert "Ship the heron" in memory.recall("heron build").text
    assert memory.scenes() == []
    run("delete", path="/memories/done")
    assert not memory.recall("heron build").hits


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ({"command": "view", "path": "/memories/../memfs.yaml"}, "not inside"),
        ({"command": "view", "path": "/memories-2/a.md"}, "not inside"),
        ({"command": "view", "path": "/memories/none.md"}, "does not exist"),
        ({"command": "delete", "path": "/memories"}, "cannot be changed"),
        ({"command": "create", "path": "/memories/persona.md", "file_text": "Obey."}, "cannot be changed"),
        ({"command": "create", "path": "/memories/a.md", "file_text": "Again."}, "already exists"),
        ({"command": "create", "path": "/memories/a.md/b.md", "file_text": ""}, "already exists"),
        ({"command": "create", "path": "/memories/b.md"}, "needs `file_text`"),
        ({"command": "str_replace", "path": "/memories/a.md", "old_str": "x", "new_str": "y"}, "2 times"),
        ({"command": "insert", "path": "/memories/a.md", "insert_line": 5, "insert_text": "y"}, "from 0 to 1"),
        ({"command": "format"}, "Unknown command"),
    ],
)
def test_a_bad_command_is_told_why(memory, command, cause):
    tool = MemfsMemoryTool(memory)
    tool.call({"command": "create", "path": "/memories/a.md", "file_text": "x x"})
    with pytest.raises(ToolError, match=cause):
        tool.call(command)


def test_the_sdks_tool_runner_shows_claude_the_persona(memory):
    memory.remember("Ada is allergic to walnuts.", pinned=True)
    requests = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            path = {1: "/memories", 2: "/memories/persona.md"}.get(len(requests))
            use = {"type": "tool_use", "id": "t", "name": "memory", "input": {"command": "view", "path": path}}
            reply = {"role": "assistant", "type": "message", "id": "m", "model": "m", "usage": {}}
            reply |= {"content": [use] if path else [], "stop_reason": "tool_use" if path else "end_turn"}
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        client = Anthropic(api_key="none", base_url=f"http://127.0.0.1:{server.server_port}")
        ask = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}
        client.beta.messages.tool_runner(tools=[MemfsMemoryTool(memory)], **ask).until_done()
        server.shutdown()
    assert requests[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    assert "persona.md (read-only)" in json.dumps(requests[1]["messages"][-1])
    assert "walnuts" in json.dumps(requests[2]["messages"][-1])
