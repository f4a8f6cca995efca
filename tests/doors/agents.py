"""Stand-ins for the clients. Each runs the commands in its settings through a shell, as the real one does."""

import json
import os
import re
import subprocess
import time
import uuid
from datetime import UTC, datetime

from memfs.integrations.connect import clients, settings
from memfs.integrations.hooks import worker
from memfs.memory import workspace_of

BUILD_LOG = "".join(f"compiling unit_{n}.c with the usual flags\n" for n in range(600)) + "warning: heron is unused\n"


def settle(root):
    """Wait for the background worker."""
    deadline = time.monotonic() + 120
    while not worker.is_idle(root):
        assert time.monotonic() < deadline, "the worker did not exit"
        time.sleep(0.05)


def stored(memory, session):
    memory.sync()
    return [
        (e.kind, e.text) for e in workspace_of(memory).store.index.events.of_session(session) if e.kind != "injected"
    ]


class Agent:
    name = "claude-code"

    def __init__(self, root, folder):
        self.client, self.folder, self.id = clients.client_named(self.name), folder, str(uuid.uuid4())
        settings.apply(settings.plan(self.client, root))
        (folder / ".git").mkdir(parents=True, exist_ok=True)
        self.transcript = folder.parent / f"{self.id}.jsonl"

    def fields(self):
        return {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": str(self.folder)}

    def hook(self, event, env=None, raw=None, **fields):
        (entry,) = json.loads(self.client.hooks.read_text())["hooks"][event]
        if not re.search(entry.get("matcher", ""), fields.get("tool_name", "")):
            return {}
        done = subprocess.run(
            ["/bin/sh", "-c", entry.get("hooks", [entry])[0]["command"]],
            input=json.dumps(self.fields() | {"hook_event_name": event} | fields).encode() if raw is None else raw,
            env={"HOME": os.environ["HOME"], "MEMFS_EMBEDDER": "off", "MEMFS_HOOK_SECONDS": "60"} | (env or {}),
            cwd=self.folder,
            capture_output=True,
            timeout=90,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}")

    def context(self, event, **fields):
        return self.hook(event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def log(self, record):
        with self.transcript.open("a") as file:
            file.write(json.dumps({"timestamp": datetime.now(UTC).isoformat()} | record) + "\n")

    def write(self, role, content, **more):
        line = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": self.id, "cwd": str(self.folder)}
        self.log(line | {"message": {"role": role, "content": content}} | more)

    def call(self, id, tool, **arguments):
        self.write("assistant", [{"type": "tool_use", "id": id, "name": tool, "input": arguments}])

    def result(self, id, text):
        self.write("user", [{"type": "tool_result", "tool_use_id": id, "content": text}])

    def bash(self, id, command, stdout):
        response = {"stdout": stdout, "stderr": "", "interrupted": False, "isImage": False}
        fields = {"tool_name": "Bash", "tool_use_id": id, "tool_input": {"command": command}}
        return self.hook("PostToolUse", tool_response=response, **fields)


class Codex(Agent):
    name = "codex"

    def item(self, **payload):
        if not self.transcript.exists():
            self.log({"type": "session_meta", "payload": {"id": self.id, "cwd": str(self.folder)}})
        self.log({"type": "response_item", "payload": payload})


class Cursor(Agent):
    name = "cursor"

    def fields(self):
        common = {"cursor_version": "3.0", "transcript_path": None, "generation_id": "turn-1"}
        return common | {"conversation_id": self.id, "workspace_roots": [str(self.folder)]}
