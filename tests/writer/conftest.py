"""A chat endpoint on loopback. It gives the replies that a test lines up, and then those of its `model`."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standin import Model

from memfs.providers import chat_endpoint


class Endpoint(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.requests, self.headers = [], [], []
        self.closing, self.model = threading.Event(), None

    def says(self, content, finish="stop", **more):
        text = json.dumps(content) if isinstance(content, dict) else content
        choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text, **more}}
        self.replies.append((200, json.dumps({"choices": [choice]})))

    def fails(self, status, message):
        self.replies.append((status, json.dumps({"error": {"message": message}})))

    def hangs(self):
        self.replies.append((None, ""))

    @property
    def sent(self):
        return "\n".join(message["content"] for request in self.requests for message in request["messages"])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.headers.append(str(self.headers))
        if self.server.model and not self.server.replies:
            self.server.says(self.server.model(self.server.requests[-1]["messages"][-1]["content"]))
        status, body = self.server.replies.pop(0) if self.server.replies else (500, "{}")
        if status is None:
            self.server.closing.wait(30)
            return
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint(home, monkeypatch):
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("MEMFS_CHAT_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("MEMFS_CHAT_MODEL", "small")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(chat_endpoint, "RETRIES", 0)
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def writer(endpoint, monkeypatch):
    """The endpoint, chosen as the writer."""
    monkeypatch.setenv("MEMFS_WRITER", "endpoint")
    endpoint.model = Model()
    return endpoint
