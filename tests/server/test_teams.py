"""What an admin and an owner do for themselves, on both kinds of hub. The people are fictional."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from types import SimpleNamespace

import pytest
from hubs import KINDS
from serving import client_of, eventually, serving

from memfs import Memory
from memfs.errors import ConflictError
from memfs.server.access import Site
from memfs.server.app import create_app
from memfs.server.hub import Hub, rules
from memfs.server.hub.rules import Actor

pytestmark = pytest.mark.slow

NUMBERS = count()


@pytest.fixture(scope="module", params=KINDS)
def site(request, hubs, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, hubs.new(request.param) as hub:
        patch.setenv("MEMFS_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("MEMFS_EMBEDDER", "off")
        with serving(create_app(Site(hub))) as url:
            yield hub, url


@pytest.fixture
def crew(site):
    """A new team with its admin. Each caller has its `name` and `key`."""
    (hub, url), team = site, f"crew{next(NUMBERS)}"

    def holder(key):
        client = stack.enter_context(client_of(url, key))
        client.key, client.name = key, client.get("/api/me").json()["name"]
        return client

    def account(name, *roles):
        hub.add_account(f"{name}.{team}", "user", {team: roles})
        return holder(hub.issue_key(f"{name}.{team}")[0])

    def add(name, **more):
        return post(admin, "member", team=team, name=name, **more)

    with ExitStack() as stack:
        hub.create_team(team)
        admin = account("ada", "admin")
        yield SimpleNamespace(hub=hub, team=team, admin=admin, account=account, holder=holder, add=add)


def post(client, verb, **body):
    return client.post(f"/api/{verb}", json=body)


def items(client, route, **params):
    return client.get(f"/api/{route}", params=params).json()["items"]


def works(client):
    return client.get("/api/me").status_code == 200


def test_a_caller_sees_their_own_teams_and_no_other(crew):
    ben = crew.account("ben", "reviewer")
    members = [{"name": crew.admin.name, "kind": "user", "roles": ["admin"]}]
    members += [{"name": ben.name, "kind": "user", "roles": ["reviewer"]}]
    crew.hub.create_team(f"{crew.team}b")
    crew.hub.join(f"{crew.team}b", crew.admin.name)
    assert items(ben, "teams") == [{"name": crew.team, "members": members}]
    assert [team["name"] for team in items(crew.admin, "teams")] == [crew.team, f"{crew.team}b"]
    assert post(crew.admin, "member", team=f"{crew.team}b", name="cy").status_code == 403


def test_an_admin_adds_an_agent_that_reads_only_what_the_whole_team_reads(crew, hubs):
    ben = crew.account("ben")
    post(ben, "remember", text="The ferry leaves at noon.")
    post(ben, "share", page=None, visibility="restricted", roles=["admin"])
    bot = crew.holder(crew.add("bot", kind="agent").json()["key"])
    assert bot.get("/api/me").json() == {"name": "bot", "kind": "agent", "hub": True, "teams": {crew.team: []}}
    assert [vault["name"] for vault in items(bot, "vaults")] == ["bot"]
    post(ben, "share", page=None, visibility="team")
    assert "noon" in bot.get("/api/recall?query=ferry").text
    assert bot.key.encode() not in hubs.stored(hubs.places[crew.hub])
    assert [(each["act"], each["by"]) for each in items(bot, "log")] == [
        (act, crew.admin.name) for act in ("key", "join", "add")
    ]


def test_no_way_of_adding_gives_an_admin_the_vault_of_a_member(crew):
    ben = crew.account("ben")
    post(ben, "remember", text="The vault word is zebrafinch.")
    post(ben, "share", page=None, visibility="team")
    assert crew.add(ben.name).status_code == 409
    for spelling in (ben.name.upper(), f"{ben.name} ", f"{ben.name}\n", f"{ben.name}.", f"x/../{ben.name}"):
        assert "cannot name an account" in crew.add(spelling).json()["error"]
    for more in ({"roles": ["admin"]}, {"adopt": True}):
        assert crew.add("cy", **more).status_code == 422
    left = post(crew.admin, "leave", team=crew.team, name=ben.name).json()
    assert [member["name"] for member in left["members"]] == [crew.admin.name]
    assert "zebrafinch" in ben.get("/api/facts").text
    assert "zebrafinch" not in crew.admin.get("/api/recall?query=vault word").text
    assert crew.add(ben.name).status_code == 409
    crew.hub.remove_account(ben.name)
    assert crew.add(ben.name).status_code == 409, "the vault is still there"


def test_the_name_of_an_erased_account_inherits_nothing(crew):
    ben, cy = crew.account("ben"), crew.account("cy")
    post(ben, "remember", text="The vault word is zebrafinch.")
    post(ben, "share", page=None, visibility="restricted", users=[cy.name])
    post(cy, "share", page=None, visibility="restricted", users=[ben.name])
    assert "zebrafinch" in ben.get("/api/recall?query=vault word").text
    crew.hub.remove_account(ben.name)
    crew.hub.erase(ben.name)
    heir = crew.holder(crew.add(ben.name).json()["key"])
    assert "zebrafinch" not in heir.get("/api/recall?query=vault word&depth=raw").text
    assert items(heir, "facts", history=True) == items(heir, "shares") == []
    assert [vault["name"] for vault in items(heir, "vaults")] == [ben.name]
    assert [entry["act"] for entry in items(heir, "log")] == ["key", "join", "add"]


def test_only_the_operator_takes_an_admin_out(crew):
    for name in (crew.account("bea", "admin").name, crew.admin.name):
        assert "is an admin" in post(crew.admin, "leave", team=crew.team, name=name).json()["error"]
    assert post(crew.admin, "leave", team=crew.team, name="nobody").status_code == 404


def test_a_new_members_own_key_ends_whatever_the_admin_did_with_the_first(crew):
    first = crew.holder(crew.add("dee").json()["key"])
    assert [key["seen_by"] for key in items(first, "keys")] == [crew.admin.name]
    assert post(first, "share", page=None, visibility="restricted", users=[crew.admin.name]).status_code == 200
    own = crew.holder(post(first, "key", label="Laptop").json()["key"])
    assert crew.admin.get("/api/facts?vault=dee").status_code == 404
    assert not works(first)
    assert [(key["label"], key["seen_by"]) for key in items(own, "keys")] == [("Laptop", None)]


def test_an_owner_makes_and_revokes_keys_but_not_the_last(crew):
    ada = crew.admin
    made = post(ada, "key", label=f"Instead of {ada.key}").json()
    second, (old, new) = crew.holder(made["key"]), items(ada, "keys")
    assert new["id"] == made["id"]
    assert ada.key not in new["label"]
    assert "control character" in post(ada, "key", label="\x1b[2J").json()["error"]
    assert post(second, "revoke", id=old["id"]).json() == old
    assert not works(ada)
    assert "only key" in post(second, "revoke", id=new["id"]).json()["error"]


def test_the_operator_revokes_a_leaked_key_with_those_that_it_could_have_made(crew):
    leaked = crew.holder(crew.hub.issue_key(crew.admin.name)[0])
    spare = crew.holder(post(leaked, "key").json()["key"])
    given = crew.holder(crew.hub.issue_key(crew.admin.name)[0])
    assert len(crew.hub.revoke_key(leaked.key)) == 2
    assert [works(each) for each in (crew.admin, leaked, spare, given)] == [True, False, False, True]


def test_making_keys_is_no_way_around_a_rate_limit(crew):
    second = crew.holder(post(crew.admin, "key").json()["key"])
    third = crew.holder(post(second, "key").json()["key"])
    crew.hub.set_limits(None, crew.admin.key, 1, None)
    eventually(lambda: works(crew.admin))  # that spends the minute
    assert [each.get("/api/me").status_code for each in (second, third)] == [429, 429]


def test_bounds_and_names_hold_for_requests_that_come_at_once(crew, monkeypatch):
    def statuses(ask, times):
        with ThreadPoolExecutor(times) as pool:
            return sorted(answer.status_code for answer in pool.map(ask, range(times)))

    monkeypatch.setattr(rules, "MOST_KEYS", 3)
    monkeypatch.setattr(rules, "MOST_ADDED", 2)
    assert statuses(lambda _: crew.add("twin"), 3) == [200, 409, 409]
    post(crew.admin, "leave", team=crew.team, name="twin")  # its vault stays, so it still counts
    assert statuses(lambda n: crew.add(f"extra{n}"), 3) == [200, 403, 403]
    assert statuses(lambda _: post(crew.admin, "key"), 4) == [200, 200, 409, 409]
    ids = [key["id"] for key in items(crew.admin, "keys")]
    statuses(lambda n: post(crew.admin, "revoke", id=ids[n]), 3)
    assert crew.hub.registry().keys_of(crew.admin.name)


def test_making_and_revoking_keys_does_not_grow_the_registry(crew):
    sizes = set()
    for _ in range(3):
        post(crew.admin, "revoke", id=post(crew.admin, "key").json()["id"])
        sizes.add(len(crew.hub.registry().keys))
    assert len(sizes) == 1


def test_a_request_that_waited_is_judged_by_the_hub_as_it_is_then(crew):
    hub, ada = crew.hub, Actor.of(crew.hub.registry(), crew.admin.name)
    hub.join(crew.team, ada.name, [])
    with pytest.raises(rules.ForbiddenError):
        hub.add_member(ada, crew.team, "late", "user")
    hub.revoke_key(crew.admin.key)
    with pytest.raises(ConflictError):
        hub.make_own_key(ada, "")


def test_the_log_gives_a_pages_title_only_to_those_who_read_it_now(crew, hubs):
    def titles(client):
        return [entry["title"] for entry in items(client, "log") if "share" in entry]

    ben = crew.account("ben")
    post(ben, "remember", text="The ferry leaves at noon.", pinned=True)
    (scene,) = items(ben, "dashboard/shareable")
    post(ben, "share", page=scene["id"], visibility="team")
    assert titles(ben) == titles(crew.admin) == [scene["title"]]
    post(ben, "share", page=None, visibility="team")
    post(ben, "share", page=scene["id"], visibility="private")
    assert [entry.get("title") for entry in items(crew.admin, "log", limit=3)] == [None] * 3
    assert items(ben, "log")[0]["title"] == scene["title"]
    assert scene["title"] not in json.dumps(crew.hub.entries())


def test_every_part_that_is_listed_can_be_shared_by_its_id(team):
    ana, ids = team.clients["ana"], team.ids
    parts = {part["id"]: part for part in items(ana, "dashboard/shareable")}
    assert {ids.scene, ids.private_scene, ids.skill, ids.wiki, ids.page, ids.code} <= set(parts)
    assert parts[ids.page]["within"] == ids.wiki
    for id in parts:
        assert post(ana, "share", page=id, visibility="team").json()["page"] == id
    logged = items(team.clients["admin"], "log", limit=len(parts))
    assert {entry["share"]["page"]: entry["title"] for entry in logged} == {id: parts[id]["title"] for id in parts}


def test_a_hub_of_the_first_release_opens_whole_and_takes_a_member(tmp_path):
    secret, time = f"memfs_key_{'0' * 72}", "2026-01-01T00:00:00.000Z"
    key = {"id": "0" * 8, "account": "ana", "sha256": hashlib.sha256(secret.encode()).hexdigest(), "created": time}
    share = {"vault": "bot", "visibility": "team", "teams": ["core"]}
    stored = {
        "format": 1, "accounts": {"ana": "user", "bot": "agent"}, "teams": {"core": {"ana": ["admin"], "bot": []}},
        "keys": [key], "shares": [share],
    }  # fmt: skip
    entry = {
        "time": time,
        "by": None,
        "act": "share",
        "account": "bot",
        "teams": ["core"],
        "share": share,
    }
    for name in stored["accounts"]:
        Memory.init(tmp_path / "hub" / "vaults" / name).close()
    (tmp_path / "hub" / "hub.json").write_text(json.dumps(stored))
    (tmp_path / "hub" / "log.jsonl").write_text(f"{json.dumps(entry)}\n")
    with serving(create_app(Site(Hub(tmp_path / "hub")))) as url, client_of(url, secret) as ana:
        assert items(ana, "log") == [entry]
        assert post(ana, "member", team="core", name="cy").status_code == 200
        assert [member["name"] for member in items(ana, "teams")[0]["members"]] == ["ana", "bot", "cy"]
        assert [vault["name"] for vault in items(ana, "vaults")] == ["ana", "bot"]
        assert items(ana, "keys") == [{"id": key["id"], "label": "", "created": time, "seen_by": None}]
