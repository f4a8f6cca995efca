"""A proxy in front of a loopback model, and conversations through the real SDKs."""

import functools
from contextlib import ExitStack

import anthropic
import httpx2
import openai
import pytest
from serving import serving
from upstreams import Model

from memfs.memory import workspace_of
from memfs.server.access import Site
from memfs.server.app import create_app
from memfs.server.proxy import relay, workers

KEY = "upstream-key-of-the-caller"
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}
TOOLS = {
    "chat": {"type": "function", "function": {"name": "read", "parameters": SCHEMA}},
    "responses": {"type": "function", "name": "read", "parameters": SCHEMA},
    "messages": {"name": "read", "input_schema": SCHEMA},
}


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """However slow the machine, a turn is stored when its reply has ended."""
    monkeypatch.setattr(relay, "SAVE_SECONDS", 120)
    monkeypatch.setattr(workers, "STALL_SECONDS", 120)


@pytest.fixture
def model():
    fake = Model()
    with serving(fake.app, wait=False) as fake.url:
        yield fake


@functools.cache
def http():
    return httpx2.Client(trust_env=False, verify=False, timeout=120)  # it is plain HTTP


class Proxy:
    def __init__(self, served, model):
        self.served, self.model, self.stack, self.options = served, model, ExitStack(), {}

    def start(self, **options):
        """Also a restart."""
        self.stack.close()
        self.options = {"upstream": self.model.url} | self.options | options
        self.url = self.stack.enter_context(serving(create_app(Site(self.served), **self.options)))
        return self

    def client(self, api, key=KEY, **options):
        options |= {"api_key": key, "max_retries": 0, "http_client": http()}
        if api == "messages":
            return anthropic.Anthropic(base_url=self.url, **options)
        return openai.OpenAI(base_url=f"{self.url}/v1", **options)

    def talk(self, api="chat", stream=False, **options):
        return Talk(self, api, stream, **options)


class Talk:
    """A client's conversation. It resends its history, or with `chained` leaves that to the upstream."""

    def __init__(self, proxy, api, stream, tools=False, chained=False, key=KEY, headers=None, **options):
        self.proxy, self.api, self.stream, self.chained, self.key = proxy, api, stream, chained, key
        self.options = options | {"model": "m", "extra_headers": headers} | ({"tools": [TOOLS[api]]} if tools else {})
        self.history, self.calls = [], []

    def say(self, text):
        self.history.append({"role": "user", "content": text})
        return self.send()

    def result(self, text):
        if self.api == "messages":
            blocks = [{"type": "tool_result", "tool_use_id": id, "content": text} for id, _ in self.calls]
            self.history.append({"role": "user", "content": blocks})
        elif self.api == "chat":
            self.history += [{"role": "tool", "tool_call_id": id, "content": text} for id, _ in self.calls]
        else:
            self.history += [{"type": "function_call_output", "call_id": id, "output": text} for id, _ in self.calls]
        return self.send()

    def send(self):
        return getattr(self, f"_{self.api}")(self.proxy.client(self.api, self.key))

    def _chat(self, client):
        if self.stream:
            with client.chat.completions.stream(messages=self.history, **self.options) as events:
                self.reply = events.get_final_completion()
        else:
            self.reply = client.chat.completions.create(messages=self.history, **self.options)
        message = self.reply.choices[0].message
        assert message.role == "assistant"
        calls = [
            {"id": call.id, "type": "function", "function": call.function.model_dump(include={"name", "arguments"})}
            for call in message.tool_calls or ()
        ]
        self.calls = [(call["id"], call["function"]["name"]) for call in calls]
        self.history.append(
            {"role": "assistant", "content": message.content or None} | ({"tool_calls": calls} if calls else {})
        )
        return message.content

    def _messages(self, client):
        options = {"max_tokens": 1000, "messages": self.history} | self.options
        if self.stream:
            with client.messages.stream(**options) as events:
                self.reply = events.get_final_message()
        else:
            self.reply = client.messages.create(**options)
        blocks = [block.model_dump(exclude_none=True) for block in self.reply.content]
        self.calls = [(block["id"], block["name"]) for block in blocks if block["type"] == "tool_use"]
        self.history.append({"role": "assistant", "content": blocks})
        return " ".join(block["text"] for block in blocks if block["type"] == "text")

    def _responses(self, client):
        if self.stream:
            with client.responses.stream(input=self.history, **self.options) as events:
                numbers = [event.sequence_number for event in events]
                self.reply = events.get_final_response()
            assert numbers == list(range(len(numbers)))
        else:
            self.reply = client.responses.create(input=self.history, **self.options)
        items = [item.model_dump(exclude_none=True, warnings=False) for item in self.reply.output]
        self.calls = [(item["call_id"], item["name"]) for item in items if item["type"] == "function_call"]
        self.history = [] if self.chained else [*self.history, *items]
        if self.chained and "conversation" not in self.options:
            self.options["previous_response_id"] = self.reply.id
        return " ".join(item["content"][0]["text"] for item in items if item["type"] == "message")


@pytest.fixture
def proxy_for(model):
    with ExitStack() as stack:

        def start(served, **options):
            made = Proxy(served, model)
            stack.callback(made.stack.close)
            return made.start(**options)

        yield start


@pytest.fixture
def proxy(memory, proxy_for):
    memory.remember("The user prefers metric units.", pinned=True)
    memory.add([{"role": "user", "content": "The staging database listens on port 6543."}], session="earlier")
    return proxy_for(memory.path)


@pytest.fixture
def captured(memory):
    """The texts that the proxy has stored, as a list for each conversation."""

    def read(vault=memory):
        vault.sync()
        events = workspace_of(vault).store.index.events
        found = [events.of_session(session) for session in events.sessions()]
        spoken = [each for each in found if each[0].session != "earlier" and each[0].kind != "statement"]
        return [[event.text for event in each] for each in sorted(spoken, key=lambda each: each[0].clock)]

    return read


@pytest.fixture(params=["chat", *(pytest.param(api, marks=pytest.mark.slow) for api in ("responses", "messages"))])
def api(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param
