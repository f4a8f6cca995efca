"""Fictional transcripts in each client's format, and a short way to see what was read from them."""

import io
import json
import zipfile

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


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def written(folder, files):
    """Write text, bytes or JSON values under a folder, and return it."""
    for name, data in files.items():
        data = data if isinstance(data, str | bytes) else json.dumps(data, indent=1)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


def ingested(memory, data, **options):
    return memory.ingest(io.BytesIO((data if isinstance(data, str) else json.dumps(data)).encode()), **options)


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
PROJECT_UUID = "0199aa00-0000-7000-8000-000000000001"
CLAUDE_PROJECT = {
    "uuid": PROJECT_UUID,
    "name": "Allotment",
    "prompt_template": "Use metric units.",
    "created_at": "2026-02-01T09:00:00Z",
    "docs": [{"uuid": "d", "filename": "soil.txt", "content": "I am a geologist. The soil is clay."}],
}
CLAUDE_MEMORIES = {
    "conversations_memory": "**Work context**\n\nThe user works at Fabrikam.\n\n*Earlier*\n\n" + "Much went on. " * 60,
    "project_memories": {PROJECT_UUID: "**Purpose**\n\n- The plot has **four** raised beds."},
    "memory_files": [
        {
            "path": "/people/mira.md",
            "content": "---\nname: mira\nsources: [chat]\n---\n- [stated] Plays the oboe\n",
            "updated_at": "2026-03-14T09:00:00Z",
        }
    ],
}
MEM0 = [
    {"id": "1", "memory": "Lives in Malmö", "user_id": "ada", "created_at": "2026-03-14T09:00:00Z", "updated_at": None},
    {"id": "2", "memory": "Lives in Oslo", "user_id": "ada", "created_at": "2025-01-20T09:00:00Z"},
]
GEMINI_CLI = [
    {"sessionId": SESSION, "projectHash": "ab" * 32, "startTime": "2026-03-14T09:00:00Z", "kind": "main"},
    {"id": "u1", "timestamp": "2026-03-14T09:00:01Z", "type": "user", "content": [{"text": "Run the café tests"}]},
    {"id": "g1", "timestamp": "2026-03-14T09:00:02Z", "type": "gemini", "content": "On it."},
    {"$set": {"lastUpdated": "2026-03-14T09:00:02Z"}},
    {
        "id": "g1",
        "timestamp": "2026-03-14T09:00:02Z",
        "type": "gemini",
        "content": "On it.",
        "thoughts": [{"subject": "Planning"}],
        "toolCalls": [
            {
                "id": "c1",
                "name": "run_shell_command",
                "args": {"command": "make"},
                "status": "success",
                "result": [{"functionResponse": {"id": "c1", "response": {"output": "no rule\nExit Code: 2"}}}],
            }
        ],
    },
    {"id": "u2", "type": "user", "content": [{"functionResponse": {"id": "c1", "response": {"output": "no rule"}}}]},
]


def activity(title, reply="<p>In <b>Sweden</b>.</p>", time="2026-03-14T09:00:00.250Z", chat=None, header="Gemini Apps"):
    record = {"header": header, "title": title, "time": time, "products": [header]}
    link = {"details": [{"url": f"https://gemini.google.com/app/{chat}"}]} if chat else {}
    return record | link | ({"safeHtmlItem": [{"html": reply}]} if reply else {})


def activity_page(*bodies, header="Gemini Apps"):
    cards = (
        f'<div class="outer-cell mdl-cell"><div class="mdl-grid"><div class="header-cell"><p>{header}<br></p></div>'
        f'<div class="content-cell mdl-typography--body-1">{body}</div><div class="content-cell"></div>'
        '<div class="content-cell mdl-typography--caption"><b>Products:</b><br>Gemini</div></div></div>'
        for body in bodies
    )
    return f"<html><head><style>.outer-cell {{}}</style></head><body>{''.join(cards)}</body></html>"


MESSAGES = [{"role": "user", "content": "Where is Malmö?"}, {"role": "assistant", "content": "In Sweden."}]
FILES = {
    "claude-code": jsonl(CLAUDE_CODE),
    "codex": jsonl(CODEX),
    "chatgpt": json.dumps([CHATGPT], indent=2),
    "claude-ai": json.dumps([CLAUDE_AI], indent=2, ensure_ascii=False),
    "claude-project": json.dumps(CLAUDE_PROJECT, indent=2),
    "claude-memories": json.dumps([CLAUDE_MEMORIES], indent=2),
    "mem0": json.dumps({"results": MEM0}, indent=2, ensure_ascii=False),
    "chatgpt-memories": "1. [2026-03-14]. User lives in Malmö.\n\n2. [2026-03-15]. User likes tea.\n",
    "gemini-cli": jsonl(GEMINI_CLI),
    "takeout": json.dumps([activity("Prompted Where is Malmö?")], indent=2, ensure_ascii=False),
    "takeout-page": activity_page("Prompted\xa0Where is Malmö?<br>Mar 14, 2026, 10:00:00 AM CET<br><p>In Sweden.</p>"),
    "whatsapp": "14/3/2026 8:28 p. m. - Zoë: Where is Malmö?\n14/3/2026 8:29 p. m. - Ada: In Sweden.\n",
    "list": json.dumps(MESSAGES, indent=2, ensure_ascii=False),
    "lines": jsonl(MESSAGES),
    "request": json.dumps({"model": "m", "messages": MESSAGES}, indent=2),
    "log": "User: Where is Malmö?\nAssistant: In Sweden.\n",
    "note": "# Trip\n\nMalmö is in Sweden.\n\nTake the night train.\n",
}
