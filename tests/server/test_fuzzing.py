"""schemathesis sends what `/openapi.json` allows, and what it forbids, to a hub of our own."""

import json
import os
import subprocess
import sys
from itertools import product
from urllib.parse import quote

import pytest

from memfs.server.hub import rules
from memfs.server.hub.registry import Share

pytestmark = pytest.mark.slow

EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "4")  # for each route


@pytest.fixture
def team(team, monkeypatch):
    """Ana is an admin, so that her requests get past the rules of a team. The key that sends them cannot be revoked."""
    revocable, sending = rules.revocable, team.ids.key
    monkeypatch.setattr(rules, "revocable", lambda held, owner, id: revocable(held, owner, "" if id == sending else id))
    team.hub.join("core", "ana", ["admin"])
    return team


def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(team, tmp_path):
    team.hub.share(Share(vault="member", visibility="team"))
    done = subprocess.run(
        [
            sys.executable, "-m", "schemathesis.cli", "run", f"{team.url}/openapi.json",
            "--header", f"Authorization: Bearer {team.keys['ana']}", "--phases", "examples,fuzzing",
            "--checks", "not_a_server_error,response_schema_conformance,content_type_conformance",
            "--max-examples", EXAMPLES, "--seed", "1", "--request-timeout", "120", "--suppress-health-check", "all",
        ],
        cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "127.0.0.1"},
    )  # fmt: skip
    assert done.returncode == 0, done.stdout + done.stderr
    assert team.clients["ana"].get("/api/me").status_code == 200, "it lost its key, and tried little after that"


TEXTS = ["\ud800 half", "nul\0here", " ", "..", "9999-12-31T23:59:59-23:00", "0001-01-01", "İ" * 900]
DEEP = "[" * 900 + "]" * 900
MESSAGES = [
    '{"role": "user", "content": DEEP}',
    '{"role": ["user"], "content": {"type": {}}, "time": NaN, "name": 1, "id": {}}',
    '{"role": "user", "content": "\\ud800 I live in \\u0000.", "time": 1e308}',
    '{"role": "assistant", "tool_calls": [null, {"id": [], "function": {"name": {}, "arguments": DEEP}}]}',
    '{"role": "tool", "tool_call_id": [], "content": [1, null, {"type": "text", "text": {}}]}',
    '{"type": "function_call_output", "call_id": {}, "output": DEEP}',
]


def test_awkward_text_and_nesting_are_no_server_error(team):
    """What schemathesis seldom makes: a request that is sound but for one field, about a fact that exists."""
    schema, client = team.clients["ana"].get("/openapi.json").json(), team.clients["ana"]
    sound = {"id": team.ids.fact, "text": "It is so.", "task": "rotate-certs", "output": "ok", "page": None}
    sound |= {"messages": [{"role": "user", "content": "Hi."}], "visibility": "restricted", "finding": "So."}
    sound |= {"team": "core", "name": "newcomer"}
    posts = [
        (path, f'{{"messages": [{m}]{more}}}')
        for m in MESSAGES
        for path, more in (("add", ""), ("compact", ', "task": "t"'))
    ]
    posts = [(f"/api/{path}", body.replace("DEEP", DEEP)) for path, body in posts]
    posts.append(("/api/offload", f'{{"task": "t", "output": "ok", "arguments": {DEEP}}}'))
    gets = []
    for path, methods in schema["paths"].items():
        if body := methods.get("post", {}).get("requestBody"):
            name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
            fields = schema["components"]["schemas"][name]["properties"]
            base = {name: sound[name] for name in fields if name in sound}
            for name, text in product(fields, TEXTS):
                posts.append((path, json.dumps(base | {name: [text] if fields[name].get("type") == "array" else text})))
        names = [each["name"] for each in methods.get("get", {}).get("parameters", ())]
        for name, text in product(set(names) - {"limit", "offset", "vault"}, TEXTS):
            values = {"id": team.ids.fact, "task": "rotate-certs", "query": "billing", "key": "billing"}
            values[name] = quote(text, errors="surrogatepass").replace(".", "%2E")
            gets.append(f"{path.format(**values)}?{'&'.join(f'{n}={v}' for n, v in values.items())}")
    headers = {"Content-Type": "application/json", "Connection": "close"}
    failed = [path[:200] for path in gets if client.get(path, headers=headers).status_code >= 500]
    failed += [(p, body[:200]) for p, body in posts if client.post(p, content=body, headers=headers).status_code >= 500]
    assert not failed, "\n".join(map(ascii, failed))
    assert client.post("/api/distill").status_code == 200
