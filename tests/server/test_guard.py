"""What is refused before any route runs, and what no route sees."""

import socket

import pytest
from fastapi import Request
from hypothesis import given
from hypothesis import strategies as st
from serving import client_of

from memfs.server.credentials import without_key
from memfs.server.guard import LARGEST_BODY

KEY = "memfs_key_" + "0a" * 36


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:7411"}, 200),
        ({"Host": "[::1]:7411"}, 200),
        ({"Host": "localhost:7411", "Origin": "http://localhost:7411"}, 200),
        ({"Host": "memory.example"}, 200),
        ({"Origin": "https://memory.example"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.rebound.example"}, 403),
        ({"Host": "rebound.example@localhost"}, 403),
        ({"Host": "[::1"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:7411", "Origin": "http://localhost:3000"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused_even_with_a_key(named, headers, status):
    assert named.clients["ana"].get("/api/me", headers=headers).status_code == status
    if status == 403:
        assert named.clients["ana"].post("/mcp", headers=headers, json={}).status_code == status


@pytest.fixture(scope="module")
def named(found_team):
    team = found_team(hosts=["127.0.0.1", "Memory.example"])

    @team.app.post("/v1/echo")
    async def echo(request: Request):
        return {"headers": dict(request.headers), "body": (await request.body()).decode()}

    return team


def test_one_vault_refuses_a_foreign_host_too(api):
    assert api.get("/api/facts", headers={"Host": "rebound.example"}).status_code == 403
    assert api.get("/", headers={"Host": "rebound.example"}).status_code == 403


def test_a_route_that_nobody_listed_as_public_needs_a_key(named):
    for path in ("/api/nothing", "/api", "/v1/echo", "/static"):
        answer = named.clients["nobody"].get(path)
        assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_a_key_with_the_right_id_and_a_wrong_secret_is_refused(named):
    with client_of(named.url, named.keys["ana"][:-4] + "zzzz") as client:
        assert client.get("/api/me").status_code == 401


def test_a_body_past_the_limit_is_refused_before_it_is_sent(api):
    with socket.create_connection((api.base_url.host, api.base_url.port), timeout=60) as connection:
        head = f"Host: localhost\r\nAuthorization: {api.headers.get('authorization')}\r\nContent-Length: 9999999999"
        connection.sendall(f"POST /api/add HTTP/1.1\r\n{head}\r\n\r\n".encode())
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")


def test_a_body_of_no_stated_length_is_refused_at_the_limit(api):
    answer = api.post("/api/add", content=(b" " * (1 << 20) for _ in range((LARGEST_BODY >> 20) + 1)))
    assert answer.status_code == 413
    assert "8 MiB" in answer.json()["error"]


def test_answers_are_not_cached_framed_or_run(api):
    headers = api.get("/api/facts").headers
    assert headers["Cache-Control"] == "no-store"
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in headers


@pytest.mark.parametrize(
    ("sent", "seen"),
    [
        ({"X-Memfs-Key": "KEY", "Authorization": "Bearer sk-up"}, {"authorization": "Bearer sk-up"}),
        ({"Authorization": "Bearer KEY", "X-Api-Key": "sk-up"}, {"x-api-key": "sk-up"}),
        ({"Authorization": "Bearer KEY+sk-up+1"}, {"authorization": "Bearer sk-up+1"}),
        ({"X-Api-Key": "KEY+sk-up"}, {"x-api-key": "sk-up"}),
        ({"X-Api-Key": "KEY", "Authorization": "bearer KEY", "Cookie": "key=KEY"}, {}),
    ],
    ids=str,
)
def test_no_route_sees_a_hub_key_and_the_upstream_key_stays(named, sent, seen):
    key = named.keys["ana"]
    headers = {name: value.replace("KEY", key) for name, value in sent.items()}
    answer = named.clients["nobody"].post("/v1/echo", headers=headers, json={"input": f"my key is {key}."})
    assert key[-40:] not in answer.text
    assert {name: value for name, value in answer.json()["headers"].items() if "key" in name or "auth" in name} == seen
    assert "my key is [redacted:api-key]" in answer.json()["body"]


def test_a_body_in_which_a_key_could_hide_is_refused(named):
    answer = named.clients["ana"].post("/v1/echo", headers={"Content-Encoding": "gzip"}, content=b"\x1f\x8b")
    assert answer.status_code == 400 and "compressed" in answer.json()["error"]


def test_a_key_in_an_address_is_refused(named):
    assert named.clients["ana"].post(f"/v1/echo?key={named.keys['ana']}").status_code == 400


def test_a_pasted_hub_key_is_not_stored(named):
    fact = named.clients["guest"].post("/api/remember", json={"text": f"Sign in with {named.keys['guest']} today."})
    assert fact.json()["text"] == "Sign in with [redacted:api-key] today."


@given(
    st.lists(
        st.tuples(
            st.sampled_from([b"authorization", b"x-api-key", b"x-memfs-key", b"x-other"]),
            st.lists(st.sampled_from([KEY, "Bearer ", "+", "sk-up", " ", "memfs_", "\xff"])).map("".join),
        )
    )
)
def test_no_arrangement_of_headers_keeps_a_hub_key(headers):
    _, kept = without_key((name, value.encode("latin-1")) for name, value in headers)
    assert not any(KEY[-40:].encode() in value for _, value in kept)
