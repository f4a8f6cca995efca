"""Fictional transcripts in each client's format, and a short way to see what was read from them."""

import io
import json

from memfs.importers import read_stream
from memfs.records import Conversation, Skipped

SESSION = "5d1c0f4e-7a52-4b8e-9c3d-000000000001"


def found(data, name="input"):
    return list(read_stream(io.BytesIO(data if isinstance(data, bytes) else data.encode()), name))


def conversations(data, name="input"):
    return [item for item in found(data, name) if isinstance(item, Conversation)]


def damage(items):
    return [(item.where, item.reason) for item in items if isinstance(item, Skipped) and item.broken]


def said(messages):
    return [(message.role, message.kind, message.text) for message in messages]


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def claude_line(number, role, content, **more):
    return {
        "type": role,
        "uuid": f"00000000-0000-4000-8000-{number:012}",
        "sessionId": SESSION,
        "cwd": "/Users/ada/code/billing",
        "timestamp": f"2026-03-14T09:{number % 60:02}:00Z",
        "message": {"role": role, "content": content},
    } | more


def use(id, name, **arguments):
    return [{"type": "tool_use", "id": id, "name": name, "input": arguments}]


def result(id, text, failed=False):
    return [{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": failed}]


def codex_line(second, type, **payload):
    return {"timestamp": f"2026-03-14T09:00:{second:02}Z", "type": type, "payload": payload}


def codex_item(second, kind, /, line="response_item", **fields):
    return codex_line(second, line) | {"payload": {"type": kind, **fields}}


def codex_words(second, role, text):
    return codex_item(second, "message", role=role, content=[{"type": "input_text", "text": text}])


def gpt_node(id, parent, role, text, **more):
    content = {"content_type": "text", "parts": [text]}
    return {id: {"parent": parent, "message": {"id": id, "author": {"role": role}, "content": content} | more}}


CLAUDE_CODE = [
    claude_line(1, "user", "Can you raise the café callback timeout?"),
    claude_line(2, "assistant", use("call-1", "Bash", command="make test")),
    claude_line(3, "user", result("call-1", "1 failed", failed=True)),
    claude_line(4, "assistant", [{"type": "text", "text": "It is 60 seconds now."}]),
]
CODEX = [
    codex_line(0, "session_meta", id=SESSION, cwd="/srv/copy-2", git={"repository_url": "git@git.test:a/billing.git"}),
    codex_words(1, "user", "<environment_context>\n<cwd>/srv/copy-2</cwd>\n</environment_context>"),
    codex_words(2, "user", "Run the café tests"),
    codex_item(2, "user_message", line="event_msg", message="Run the café tests"),
    codex_item(3, "reasoning", summary=[]),
    codex_item(4, "function_call", name="shell", arguments='{"cmd": "make"}', call_id="call-1"),
    codex_item(5, "function_call_output", call_id="call-1", output="Exit code: 2\nOutput:\nno rule"),
    codex_item(6, "agent_message", line="event_msg", message="There is no rule."),
    codex_words(7, "assistant", "There is no rule."),
]
CHATGPT = {
    "conversation_id": SESSION,
    "title": "Trip",
    "create_time": 1773478800,
    "current_node": "d",
    "mapping": {"root": {"parent": None, "message": None}}
    | gpt_node("a", "root", "system", "Be brief", metadata={"is_visually_hidden_from_conversation": True})
    | gpt_node("b", "a", "user", "Where is Malmö?")
    | gpt_node("c", "b", "assistant", "In Denmark.")
    | gpt_node("d", "b", "assistant", "In Sweden.\ue200cite\ue202turn0search1\ue201"),
}
CLAUDE_AI = {
    "uuid": SESSION,
    "name": "Trip",
    "chat_messages": [
        {"uuid": "b", "sender": "assistant", "created_at": "2026-03-14T09:00:00Z", "text": "In Sweden."},
        {"uuid": "a", "sender": "human", "created_at": "2026-03-14T09:00:00Z", "text": "Where is Malmö?"},
    ],
}
MESSAGES = [{"role": "user", "content": "Where is Malmö?"}, {"role": "assistant", "content": "In Sweden."}]
FILES = {
    "claude-code": jsonl(CLAUDE_CODE),
    "codex": jsonl(CODEX),
    "chatgpt": json.dumps([CHATGPT], indent=2),
    "claude-ai": json.dumps([CLAUDE_AI], indent=2, ensure_ascii=False),
    "list": json.dumps(MESSAGES, indent=2, ensure_ascii=False),
    "lines": jsonl(MESSAGES),
    "request": json.dumps({"model": "m", "messages": MESSAGES}, indent=2),
    "log": "User: Where is Malmö?\nAssistant: In Sweden.\n",
    "note": "# Trip\n\nMalmö is in Sweden.\n\nTake the night train.\n",
}
