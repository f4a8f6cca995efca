"""What is not memory's business passes through intact, also when memory or the upstream fails."""

import asyncio
import gzip
import json
import logging
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import anthropic
import httpx
import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st
from serving import client_of, eventually
from starlette.responses import JSONResponse, Response, StreamingResponse
from upstreams import PATHS, Say

from memfs import MemfsError, Memory
from memfs.memory import workspace_of
from memfs.server.hub import Hub
from memfs.server.hub.registry import Share
from memfs.server.proxy import relay, workers
from memfs.server.proxy.upstream import Upstream
from memfs.vault import problems
from memfs.wire import sse

CHAT = "/v1/chat/completions"
ASK = {"model": "m", "messages": [{"role": "user", "content": "Which port does the staging database listen on?"}]}


def opened(proxy, api):
    client = proxy.client(api)
    if api == "responses":
        return client.responses.create(model="m", input="Count.", stream=True)
    endpoint = client.messages if api == "messages" else client.chat.completions
    return endpoint.create(model="m", max_tokens=500, messages=[{"role": "user", "content": "Count."}], stream=True)


def test_a_stream_flows_as_it_arrives(proxy, model, api):
    gate = threading.Event()
    model.script = [Say("one, two", gate=gate)]
    with opened(proxy, api) as events:
        assert any("one," in event.model_dump_json() for event in events)
        assert model.seen[0].dropped is None  # it is still open
        gate.set()


def test_a_client_that_hangs_up_stops_the_upstream_and_its_prompt_is_kept_once(proxy, model, captured, api):
    model.script = [Say("one, two", gate=threading.Event()), Say("three")]
    with opened(proxy, api) as events:
        assert any("one," in event.model_dump_json() for event in events)
    eventually(lambda: model.seen[0].dropped)
    eventually(lambda: captured() == [["Count."]])
    talk = proxy.talk(api)
    talk.history = [{"role": "user", "content": "Count."}, {"role": "assistant", "content": "one,"}]
    talk.say("Go on.")
    assert captured() == [["Count.", "one,", "Go on.", "three"]]
    assert model.seen[1].history[0] == model.seen[0].history[0]


@pytest.mark.parametrize("offload", [False, True])
@pytest.mark.parametrize("path", PATHS)
def test_unknown_fields_headers_and_events_pass(proxy, model, path, offload):
    events = (
        b': keep alive\r\n\r\nevent: novel\r\nid: 7\r\ndata: {"type": "novel",\r\ndata: "choices":  3}\r\n\r\n'
        b'data: not json\n\ndata: {}\n\ndata: {"type":"content_block_delta"}\n\ndata: [DONE]'
    )
    model.script = [
        Response(events, headers={"content-type": "text/event-stream", "x-novel": "1", "set-cookie": "a=b"})
    ]
    messages = [{"role": "user", "content": "half \ud83d", "novel": 1}, {"type": "novel"}, *ASK["messages"]]
    body = {
        "input" if "responses" in path else "messages": messages,
        "novel": {"n": [10**30]},
        "tools": [{"name": "x"}],
    }
    proxy.start(offload=offload)
    answer = client_of(proxy.url).post(f"{path}?beta=true", content=json.dumps(body), headers={"X-Novel": "2"})
    assert (answer.content, answer.headers["x-novel"]) == (events, "1")
    seen = model.seen[0]
    assert (seen.body["novel"], seen.headers["x-novel"], seen.url.query) == (body["novel"], "2", "beta=true")
    assert seen.history[0]["novel"] == 1 and seen.history[1] == {"type": "novel"}
    assert "half \ud83d" in seen.text and "6543" in seen.text
    client_of(proxy.url).get("/v1/models")
    assert "cookie" not in model.seen[1].headers


def test_an_upstream_error_arrives_as_it_was_sent(proxy, model, api, stream):
    body = {"type": "error", "error": {"type": "rate_limit_error", "message": "slow down"}}
    model.script = [JSONResponse(body, 429, {"retry-after": "7"})]
    with pytest.raises((openai.RateLimitError, anthropic.RateLimitError)) as caught:
        proxy.talk(api, stream).say("Hello there.")
    assert (caught.value.response.json(), caught.value.response.headers["retry-after"]) == (body, "7")


def test_a_stream_that_breaks_upstream_breaks_for_the_client(proxy, model, captured):
    async def breaking():
        yield b'data: {"choices": [{"delta": {"content": "Half"}}]}\n\n'
        raise ConnectionError

    model.script = [StreamingResponse(breaking(), media_type="text/event-stream")]
    with pytest.raises(httpx.RemoteProtocolError):
        client_of(proxy.url).post(CHAT, json=ASK)
    eventually(lambda: captured() == [[ASK["messages"][0]["content"]]])


def test_a_reply_without_a_finish_reason_is_captured(proxy, model, captured):
    events = b'data: {"choices": [{"delta": {"content": "Terse."}}]}\n\ndata: [DONE]\n\n'
    model.script = [Response(events, media_type="text/event-stream")]
    assert client_of(proxy.url).post(CHAT, json=ASK).content == events
    assert captured() == [[ASK["messages"][0]["content"], "Terse."]]


def test_a_compressed_answer_is_still_read(proxy, model, captured):
    body = gzip.compress(json.dumps({"choices": [{"message": {"role": "assistant", "content": "Zipped."}}]}).encode())
    model.script = [Response(body, headers={"content-encoding": "gzip", "content-type": "application/json"})]
    assert proxy.talk().say("Hello there.") == "Zipped."
    assert captured() == [["Hello there.", "Zipped."]]


def test_other_routes_and_unreadable_bodies_go_through_untouched(proxy, model, captured):
    client = client_of(proxy.url)
    assert list(proxy.client("chat").models.list()) == []
    bodies = [b"", b"\xff", b"[" * 100_000, b'{"messages": []}', b' {"messages": 3}', b' {"messages": [3]}']
    for path, body in [("/v1/messages/count_tokens", json.dumps(ASK).encode()), *((CHAT, body) for body in bodies)]:
        assert client.post(path, content=body).status_code == 200
        assert (model.seen[-1].url.path, model.seen[-1].raw) == (path, body)
    model.script = [Response(status_code=307, headers={"location": f"{model.url}/elsewhere"})]
    assert client.delete("/v1/files/a%20b?x=%26").status_code == 307
    assert (model.seen[-1].method, model.seen[-1].url.query) == ("DELETE", "x=%26")
    assert captured() == []


def test_nothing_but_v1_of_that_upstream_is_reached(proxy, model):
    client = client_of(proxy.url)
    for path in ("/v1/%2e%2e/admin", "/v1/a/..%2f..%2fadmin", "/v1%2fmodels", "/v1/..%5cadmin"):
        assert client.get(path).status_code == 400
    assert client.get("/admin").status_code == 404
    assert client.post(CHAT, json=ASK, headers={"Host": "rebound.example"}).status_code == 403
    assert client.post(CHAT, json=ASK, headers={"Origin": "https://site.example"}).status_code == 403
    assert not model.seen


@pytest.mark.parametrize(
    ("given", "base"),
    [("", "/v1"), ("/v1/", "/v1"), ("/anthropic", "/anthropic/v1"), ("/v1beta/openai/", "/v1beta/openai")],
)
def test_the_upstream_is_the_base_url_that_the_client_had(proxy, model, given, base):
    client_of(proxy.start(upstream=model.url + given).url).get("/v1/models")
    assert model.seen[0].url.path == f"{base}/models"


@pytest.mark.parametrize(
    "url", ["localhost:11434", "ftp://a.example", "http://", "http://me:pw@a.example", "http://[x"]
)
def test_a_bad_upstream_is_refused_at_the_start(url):
    with pytest.raises(MemfsError, match="--upstream"):
        Upstream(url)


def test_an_upstream_that_is_down_is_named(proxy, api, captured):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises((openai.APIStatusError, anthropic.APIStatusError), match=f"502.*No answer from {place}"):
            proxy.start(upstream=f"http://{place}").talk(api).say("Hello there.")
    assert captured() == []


def test_the_callers_key_is_forwarded_and_kept_nowhere(proxy, model, root, home, caplog):
    caplog.set_level(logging.DEBUG, "memfs")
    proxy.talk(key="hunter-of-quinces").say("Hello there.")
    proxy.talk("messages", headers={"X-Api-Key": "hunter-of-quinces"}).say("Hello there.")
    assert model.seen[0].headers["authorization"] == "Bearer hunter-of-quinces"
    assert model.seen[1].headers["x-api-key"] == "hunter-of-quinces"
    files = [path for top in (root, home) for path in top.rglob("*") if path.is_file()]
    assert not [path for path in files if b"quinces" in path.read_bytes()] and "quinces" not in caplog.text


def test_a_broken_vault_costs_no_answer_and_status_says_why(proxy, model, root, cli, captured):
    settings = (root / "memfs.yaml").read_text()
    proxy.stack.close()
    (root / "memfs.yaml").write_text("format: 99\n")
    talk = proxy.start().talk()
    assert talk.say("One.")
    (root / "memfs.yaml").write_text(settings)
    status = cli("status", check=False)
    assert "went without memory" in status.stdout + status.stderr and "format 99" in status.stdout + status.stderr
    talk.say("Two.")
    assert [each[::2] for each in captured()] == [["One.", "Two."]]
    assert not [line for line in problems.read(root) if line.startswith("proxy")]


def test_a_turn_that_cannot_be_stored_is_stored_later(proxy, model, root, captured):
    (root / "tasks").mkdir(exist_ok=True)
    (root / "tasks").rmdir()
    (root / "tasks").write_text("in the way")
    talk = proxy.talk()
    talk.say(ASK["messages"][0]["content"])
    talk.say("Two.")
    assert model.seen[1].history[0] == model.seen[0].history[0] and "not stored yet" in problems.read(root)[-1]
    (root / "tasks").unlink()
    talk.say("Three.")
    assert [len(each) for each in captured()] == [6]


def test_a_locked_vault_holds_up_neither_the_server_nor_the_answer(proxy, model, memory, captured, monkeypatch):
    monkeypatch.setattr(workers, "STALL_SECONDS", 0.5)
    monkeypatch.setattr(relay, "SAVE_SECONDS", 0.1)
    talk = proxy.talk()
    with ThreadPoolExecutor() as pool, workspace_of(memory).store.writing():
        (memory.path / "note.md").write_text("A note that waits to be indexed.\n")
        asking = pool.submit(talk.say, "Where is the note that waits?")
        assert client_of(proxy.url).get("/healthz").status_code == 200
        assert asking.result(60)
    monkeypatch.setattr(workers, "STALL_SECONDS", 60)
    talk.say("Two.")
    eventually(lambda: [len(each) for each in captured()] == [4])


def test_on_a_hub_each_caller_gets_what_they_may_read_and_no_hub_key_leaves(tmp_path, proxy_for, model, captured):
    hub = Hub(tmp_path / "hub")
    hub.create_team("core")
    for name, teams in {"ana": {"core": []}, "ben": {"core": ["admin"]}, "eve": {}}.items():
        hub.add_account(name, "user", teams)
    keys = {name: hub.issue_key(name)[0] for name in ("ana", "ben", "eve")}
    with Memory(hub.vault("ana")) as ana:
        ana.remember("The billing timeout is 60 kiloticks.")
        ana.remember("I prefer hushed rooms.", pinned=True)
    proxy = proxy_for(hub, offload=True)

    def told(name, api="chat"):
        model.script = [Say("Noted.")]
        proxy.talk(api, key=f"{keys[name]}+upstream").say(f"What is the billing timeout? ({len(model.seen)})")
        return [word for word in ("kiloticks", "hushed") if word in model.seen[-1].text]

    assert (told("ana"), told("ben")) == (["kiloticks", "hushed"], [])
    hub.share(Share(vault="ana", visibility="team", teams=("core",)))
    assert (told("ben", "messages"), told("eve")) == (["kiloticks"], [])
    assert {seen.headers["authorization"] for seen in model.seen} == {"Bearer upstream"}

    proxy.talk(key=keys["eve"]).say(f"My key is {keys['eve']}.")
    assert "authorization" not in model.seen[-1].headers
    assert not [seen for seen in model.seen if "memfs_key_" in f"{seen.headers}{seen.raw}"]
    with pytest.raises(openai.AuthenticationError):
        proxy.talk(key="upstream").say("Hello there.")

    # Neither resending Ana's very words nor naming her step brings her memory.
    with Memory(hub.vault("ana")) as ana:
        task = ana.task("audit")
        task.offload("hushed output")
        model.script = [Say(calls=[("memfs_trace", {"id": task.steps[0].node_id})]), Say("No.")]
        eve = proxy.talk(key=keys["eve"], tools=True)
        eve.history = [{"role": "user", "content": "What is the billing timeout? (0)"}]
        eve.history.append({"role": "assistant", "content": "Noted."})
        eve.say("Go on.")
        assert "No step has the id" in model.seen[-1].text and "hushed" not in model.seen[-1].text
        assert len(captured(ana)) == 2


@given(st.lists(st.sampled_from([b"data: 1", b"\n", b"\r\n", b"\r", b":", b"\xff"])), st.integers(1, 9))
def test_frames_join_into_the_stream_however_it_is_cut(pieces, size):
    stream = b"".join(pieces)

    async def chunks():
        for start in range(0, len(stream), size):
            yield stream[start : start + size]

    async def collected():
        return [frame async for frame in sse.frames(chunks())]

    frames = asyncio.run(collected())
    assert b"".join(frames) == stream and not [frame for frame in frames if b"\n\n" in frame[:-1]]
