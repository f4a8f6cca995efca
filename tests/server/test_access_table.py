"""Every role, visibility and route, against one table. A route or an MCP tool without a rule fails the test."""

import json
from dataclasses import dataclass, field
from itertools import count

import pytest
from fastapi.routing import iter_route_contexts
from serving import serving
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from memfs.mcp.schemas import TOOLS
from memfs.server.hub.registry import Share
from memfs.server.proxy import METHODS

pytestmark = pytest.mark.slow

# Who reads what Ana gives each visibility.
VISIBILITIES = {
    "private": ({}, set()),
    "team": ({"teams": ("core",)}, {"admin", "member", "reviewer", "team-bot"}),
    "restricted": (
        {"users": ("guest",), "roles": ("core:reviewer",), "agents": ("granted-bot",)},
        {"guest", "reviewer", "granted-bot"},
    ),
    "agent": ({"agents": ("bound-bot",)}, {"bound-bot"}),
}
# What a reader then sees: all of the vault, or one part.
WORDS = {"vault": "hush", "scene": "kiloticks", "skill": "frobnicate", "wiki": "vermilion", "code": "sinterize"}
TARGETS = {name: {name} for name in WORDS} | {"vault": set(WORDS)}
NUMBERS = count()
KEYLESS = ("nobody", "revoked")


@dataclass
class Public:
    """Anyone may ask, and no memory is in the answer."""

    path: str


@dataclass
class Own:
    """Any account may ask, and is told about itself. Only Ana is told `hers`."""

    path: str
    hers: str = ""


@dataclass
class Read:
    """The answer holds `word` exactly if the caller reads `needs`. With `listing`, less is still a success."""

    path: str
    needs: str
    word: str = ""
    listing: bool = False
    refused: str = ""  # whoever reads only this is told that it does not suffice


@dataclass
class Write:
    """Only the owner succeeds."""

    body: dict = field(default_factory=dict)


@dataclass
class Refused:
    """A change to Ana's account that nobody else may make, whatever she shares. test_teams.py has those that work."""

    body: dict
    told: dict  # the status, by caller
    otherwise: int = 404


@dataclass
class Tool:
    """An MCP request. Its answer holds the word of `needs` exactly if the caller reads that."""

    method: str
    params: dict
    needs: str | None


@dataclass
class Prompt:
    """A request for a model. What the upstream receives holds the word of `needs` exactly if the caller reads that."""

    words: str
    needs: str


def tool(name, needs, **arguments):
    return Tool("tools/call", {"name": name, "arguments": arguments}, needs)


TALK = [{"role": "user", "content": "Hello there."}]
NO_ADMINS = dict.fromkeys(("member", "reviewer", "team-bot"), 403)
RULES = {
    "GET /": [Public("/")],
    "GET /healthz": [Public("/healthz")],
    "GET /readyz": [Public("/readyz")],
    "GET /metrics": [Own("/metrics")],
    "GET /openapi.json": [Public("/openapi.json")],
    "GET /static": [Public("/static/index.html")],
    "GET /api/me": [Own("/api/me")],
    "GET /api/vaults": [Own("/api/vaults")],
    "GET /api/shares": [Own("/api/shares")],
    "GET /api/dashboard/shareable": [Own("/api/dashboard/shareable?vault=ana", "$private_scene")],
    "GET /api/teams": [Own("/api/teams")],
    "GET /api/keys": [Own("/api/keys?vault=ana", "$key")],
    "GET /api/log": [Own("/api/log")],
    "GET /api/files": [Own("/api/files")],
    "GET /api/file": [Own("/api/file?path=persona.md")],
    "GET /api/status": [Read("/api/status", "vault", '"notes":1', listing=True)],
    "GET /api/recall": [
        Read("/api/recall?query=billing timeout", "scene", listing=True),
        Read("/api/recall?query=billing timeout&depth=raw", "vault", listing=True),
        Read("/api/recall?query=certtool renew&layer=skill", "skill", listing=True),
        Read("/api/recall?query=the kiln glows", "wiki", listing=True),
    ],
    "GET /api/facts": [
        Read("/api/facts", "scene", listing=True),
        Read("/api/facts?history=true&known_at=2999-01-01", "vault", listing=True),
    ],
    "GET /api/facts/{id}": [Read("/api/facts/$fact", "scene"), Read("/api/facts/$private", "vault")],
    "GET /api/history": [Read("/api/history?key=$fact", "scene"), Read("/api/history?key=user::home", "vault")],
    "GET /api/doubts": [Read("/api/doubts?below=1", "vault", listing=True)],
    "GET /api/inbox": [Read("/api/inbox", "vault", '"uncertain":true', listing=True)],
    "GET /api/dashboard/review": [Read("/api/dashboard/review", "vault", listing=True)],
    "GET /api/dashboard/conversations": [
        Read("/api/dashboard/conversations", "vault", listing=True),
        Read(
            "/api/dashboard/conversations?grep=talk", "vault", '"total":1', listing=True
        ),  # a count would confirm a guess
    ],
    "GET /api/around/{id}": [Read("/api/around/$event", "vault"), Read("/api/around/$fact?grep=billing", "vault")],
    "GET /api/persona": [Read("/api/persona", "vault", listing=True)],
    "GET /api/scenes": [Read("/api/scenes", "vault", "$private_scene", listing=True)],
    "GET /api/scenes/{id}": [Read("/api/scenes/$scene", "scene"), Read("/api/scenes/$private_scene", "vault")],
    "GET /api/dashboard/pages/{id:path}": [
        Read("/api/dashboard/pages/$scene", "scene"),
        Read("/api/dashboard/pages/$skill", "skill"),
        Read("/api/dashboard/pages/$page", "wiki"),
        Read("/api/dashboard/pages/$private_scene", "vault"),
        Read("/api/dashboard/pages/diary.md", "vault"),
    ],
    "GET /api/dashboard/projects": [Read("/api/dashboard/projects", "code", "kiln", listing=True)],
    "GET /api/wiki": [Read("/api/wiki", "wiki", "$page", listing=True)],
    "GET /api/wiki/{id}": [Read("/api/wiki/$page", "wiki")],
    "GET /api/code": [
        Read("/api/code?action=outline&target=kiln.py", "code"),
        Read("/api/code?action=why&target=kiln.py&project=Kiln", "vault", refused="code"),
    ],
    "GET /api/dashboard/code/symbols": [Read("/api/dashboard/code/symbols?target=sinter", "code")],
    "GET /api/dashboard/code/calls": [Read("/api/dashboard/code/calls?target=kiln.py", "code")],
    "GET /api/dashboard/code/why": [Read("/api/dashboard/code/why?target=kiln.py", "vault", refused="code")],
    "GET /api/dashboard/writer": [Own("/api/dashboard/writer", hers="$paragraph")],
    "GET /api/dashboard/injections": [Own("/api/dashboard/injections")],
    "GET /api/dashboard/muted": [Own("/api/dashboard/muted")],
    "POST /api/dashboard/mute": [Write({"id": "$event"})],
    "GET /api/trace/{id:path}": [
        Read("/api/trace/$fact", "scene"),
        Read("/api/trace/$event?up=true", "vault"),
        Read("/api/trace/$paragraph", "wiki"),
        Read("/api/trace/$page", "wiki"),
        Read("/api/trace/$copy", "vault"),
    ],
    "GET /api/read/{id:path}": [
        Read("/api/read/$scene", "scene"),
        Read("/api/read/$skill", "skill"),
        Read("/api/read/$page", "wiki"),
        Read("/api/read/$ref", "vault"),
        Read("/api/read/diary.md", "vault"),
    ],
    "GET /api/canvases": [Read("/api/canvases", "vault", "rotate-certs", listing=True)],
    "GET /api/canvases/{task:path}": [Read("/api/canvases/rotate-certs", "vault", "mermaid")],
    "GET /api/steps/{task:path}": [Read("/api/steps/rotate-certs", "vault", "$node")],
    "GET /api/skills": [Read("/api/skills", "skill", listing=True)],
    "GET /api/skills/{id}": [Read("/api/skills/$skill", "skill")],
    "POST /api/add": [Write({"messages": TALK})],
    "POST /api/distill": [Write()],
    "POST /api/remember": [Write({"text": "The office plant is a fern."})],
    "POST /api/correct": [Write({"id": "$fact", "text": "The billing timeout is 61 kiloticks."})],
    "POST /api/change": [Write({"id": "$fact", "to": "The billing timeout is 62 kiloticks."})],
    "POST /api/confirm": [Write({"id": "$fact"})],
    "POST /api/dashboard/dismiss": [Write({"ids": ["$fact"]})],
    "POST /api/forget": [Write({"id": "$fact"})],
    "POST /api/restore": [Write({"id": "$fact"})],
    "POST /api/offload": [Write({"task": "other", "output": "done"})],
    "POST /api/compact": [Write({"task": "other", "messages": TALK})],
    "POST /api/note": [Write({"task": "other", "finding": "It works."})],
    "POST /api/finish": [Write({"task": "other"})],
    "POST /api/accept": [Write({"id": "$skill"})],
    "POST /api/files": [Write({"changes": [{"path": "Pushed.md", "content": "SGku"}]})],
    "POST /api/share": [Write({"page": "$private_scene", "visibility": "team"})],
    "POST /api/unshare": [Write({"page": "$private_scene"})],
    "POST /api/member": [Refused({"team": "core", "name": "ana"}, NO_ADMINS | {"admin": 409})],
    "POST /api/leave": [Refused({"team": "core", "name": "admin"}, NO_ADMINS | {"admin": 403})],
    "POST /api/key": [Refused({"account": "ana"}, {}, 422)],
    "POST /api/revoke": [Refused({"id": "$key"}, {})],
    **{f"{method} /v1/{{path:path}}": [Own("/v1/models")] for method in ("GET", "PUT", "PATCH", "DELETE", "OPTIONS")},
    "POST /v1/{path:path}": [Prompt("What is the value of the billing timeout?", "scene")],
    "POST /mcp": [
        tool("recall", "scene", query="billing timeout"),
        tool("trace", "scene", id="$fact"),
        tool("trace", "skill", id="$skill"),
        tool("trace", "vault", id="$event"),
        tool("code", "code", action="map"),
        tool("code", "vault", action="why", target="kiln.py"),
        tool("history", "scene", key="$fact"),
        Tool("resources/read", {"uri": "memfs://scenes/$prefix$scene"}, "scene"),
        # These reach the caller's own vault only.
        tool("forget", None, id="$fact"),
        tool("remember", None, text="Copied.", source="$event"),
        tool("canvas", None, task="rotate-certs"),
        Tool("resources/read", {"uri": "memfs://persona"}, None),
    ],
}


@pytest.fixture(scope="module")
def upstream():
    """It answers with all that it was sent, in a field that the proxy passes on and does not remember."""

    async def echo(request):
        return JSONResponse({"choices": [], "sent": [request.headers.items(), (await request.body()).decode()]})

    with serving(Starlette(routes=[Route("/{path:path}", echo, methods=METHODS)])) as url:
        yield f"{url}/v1"


@pytest.fixture(scope="module")
def founded(found_team, upstream):
    return found_team(upstream=upstream)


def filled(text, team, **more):
    for name, value in sorted((vars(team.ids) | more).items(), reverse=True):
        text = text.replace(f"${name}", value)
    return text


def send(team, who, route, rule, named=True):
    client, (method, path) = team.clients[who], route.split()
    if isinstance(rule, Prompt):  # a new conversation each time, since an old one keeps what it was told
        messages = [{"role": "user", "content": f"{rule.words} ({next(NUMBERS)})"}]
        return client.post("/v1/chat/completions", json={"model": "any", "messages": messages})
    if isinstance(rule, Tool):
        message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": rule.method, "params": rule.params})
        content = filled(message, team, prefix="" if who == "ana" else "ana/")
        headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
        return client.post(path, content=content, headers=headers)
    if isinstance(rule, Write | Refused):
        return client.post(f"{path}?vault=ana", json=json.loads(filled(json.dumps(rule.body), team)))
    path = filled(rule.path, team)
    return client.request(method, path + f"{'&' if '?' in path else '?'}vault=ana" * (named and isinstance(rule, Read)))


def faults(team, who, reads, route, rule):
    answer = send(team, who, route, rule)
    text, status = answer.text.lower(), answer.status_code
    if isinstance(rule, Public):
        expected = 200
    elif who in KEYLESS:
        expected = 401
    elif isinstance(rule, Write):
        expected = 403 if reads else 404
    elif isinstance(rule, Refused):
        expected = rule.told.get(who, rule.otherwise)
    elif isinstance(rule, Read):
        expected = 200 if rule.needs in reads or (reads and rule.listing) else 403 if rule.refused in reads else 404
    else:
        expected = 200
    if status != expected:
        yield f"{status} instead of {expected}"
    if needs := getattr(rule, "needs", None):
        word = filled(getattr(rule, "word", "") or WORDS[needs], team)
        if (status == 200 and word in text) != (needs in reads):
            yield f"`{word}` is {'shown' if word in text else 'missing'}"
    if (hers := getattr(rule, "hers", "")) and (filled(hers, team) in text) != (who == "ana"):
        yield f"`{hers}` is {'missing' if who == 'ana' else 'shown'}"
    if isinstance(rule, Read) and ("$" in rule.path or "recall" in route):
        text += send(team, who, route, rule, named=False).text.lower()  # a route may look for an id in every vault
    if "memfs_key_" in text:
        yield "a hub key leaks"
    yield from (f"`{word}` leaks" for what, word in WORDS.items() if what not in reads and word in text)


def each_rule():
    return [(route, rule) for route, rules in RULES.items() for rule in rules]


def logs_of(team):
    assert team.clients["ana"].post("/api/distill").status_code == 200
    return {path: path.read_bytes() for path in team.hub.vault("ana").rglob("*.jsonl")}


def test_every_route_and_tool_has_a_rule(team):
    routes = iter_route_contexts(team.app.routes)
    served = {f"{method} {route.path}" for route in routes for method in set(route.methods or ["GET"]) - {"HEAD"}}
    assert served == set(RULES)
    ruled = {rule.params["name"] for rule in RULES["POST /mcp"] if rule.method == "tools/call"}
    assert ruled == set(TOOLS) - {"write"}


def test_the_writers_jobs_are_given_to_nobody_over_http(team, monkeypatch):
    monkeypatch.setenv("MEMFS_WRITER", "agent")
    for who in team.clients.keys() - set(KEYLESS):
        assert "memfs-job" not in send(team, who, "POST /mcp", tool("write", None)).text
    assert "Unknown tool `write`" in send(team, "ana", "POST /mcp", tool("write", None)).text


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("visibility", VISIBILITIES)
def test_each_role_reads_what_was_shared_with_it_and_changes_nothing(team, visibility, target):
    grants, readers = VISIBILITIES[visibility]
    team.hub.share(Share(vault="ana", page=getattr(team.ids, target, None), visibility=visibility, **grants))
    before = logs_of(team), team.hub.registry().shares
    found = [
        f"{who}, {route}, {rule}: {fault}"
        for who in team.clients.keys() - {"ana", *KEYLESS}
        for route, rule in each_rule()
        if not isinstance(rule, Public | Refused)
        for fault in faults(team, who, TARGETS[target] if who in readers else set(), route, rule)
    ]
    assert not found, "\n".join(sorted(found))
    assert (logs_of(team), team.hub.registry().shares) == before


def test_nobody_gets_into_an_account_or_ends_its_keys(team):
    team.hub.share(Share(vault="ana", visibility="team"))
    before, others = team.hub.registry().encode(), team.clients.keys() - {"ana", *KEYLESS}
    refused = [(who, *each) for each in each_rule() if isinstance(each[1], Refused) for who in others]
    assert not [(who, route, fault) for who, route, rule in refused for fault in faults(team, who, set(), route, rule)]
    assert team.hub.registry().encode() == before


@pytest.mark.parametrize("who", KEYLESS)
def test_without_a_valid_key_only_the_public_routes_answer(team, who):
    team.hub.share(Share(vault="ana", visibility="team"))
    assert not [(route, fault) for route, rule in each_rule() for fault in faults(team, who, set(), route, rule)]


def test_the_owner_reads_and_changes_everything(found_team, upstream):
    team = found_team(upstream=upstream)
    reading = [(route, rule) for route, rule in each_rule() if vars(rule).get("needs") or isinstance(rule, Own)]
    assert not [(rule, fault) for route, rule in reading for fault in faults(team, "ana", set(WORDS), route, rule)]
    for route, rule in (each for each in each_rule() if not isinstance(each[1], Refused)):
        answer = send(team, "ana", route, rule)
        assert answer.status_code == 200, (route, answer.text)
        assert '"isError":true' not in answer.text, answer.text
