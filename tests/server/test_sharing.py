"""What a shared page gives away, and what it does not."""

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from serving import client_of

from memfs import Memory
from memfs.text.tokens import estimate_tokens


def share(team, page, visibility="team", who="ana", **readers):
    answer = team.clients[who].post("/api/share", json={"page": page, "visibility": visibility, **readers})
    assert answer.status_code == 200, answer.text
    return answer.json()


def readable(team, who):
    return {vault["name"]: vault["access"] for vault in team.clients[who].get("/api/vaults").json()["items"]}


def test_a_trace_stops_at_the_edge_of_a_shared_scene_and_says_so(team):
    share(team, team.ids.scene)
    (edge,) = team.clients["member"].get(f"/api/trace/{team.ids.fact}").json()["children"]
    assert edge["layer"] == "edge"
    assert "not shared" in edge["text"]
    assert "says hushboss" in team.clients["ana"].get(f"/api/trace/{team.ids.fact}").text


def test_nothing_private_leaks_sideways_from_shared_pages(team):
    ids = team.ids
    share(team, ids.scene)
    share(team, "rotate-certs")
    names = [*vars(ids).values(), "f-", "e-", "diary", "persona.md", "inbox.md", f"p{ids.fact[1:]}", "transcripts"]
    names += [id[:length] for id in vars(ids).values() for length in (3, 8)] + [ids.private[:-1] + "_", ids.event[2:]]
    paths = [f"/api/{verb}/{name}?" for verb in ("trace", "read", "facts", "scenes", "skills") for name in names]
    paths += [f"/api/trace/{name}?up=true&" for name in names] + [f"/api/history?key={name}&" for name in names]
    for query in ("billing timeout", "what did the boss say about billing?", "the timeout before the billing talk"):
        for option in ("", "depth=raw", "depth=compact", "as_of=2026-03-02", "known_at=2999-01-01", "layer=note"):
            paths.append(f"/api/recall?query={query}&{option}&")
    paths += [f"/api/{name}?history=true&" for name in ("facts", "status", "skills", "scenes", "log", "shares")]
    for path in paths:
        answer = team.clients["member"].get(f"{path}vault=ana")
        text = answer.text.lower()
        assert answer.status_code in (200, 404), path
        assert "hush" not in text, path
        assert "transcripts/" not in text and "canvases/" not in text, path
        for private in (ids.event, ids.private, ids.private_scene):
            assert private in path or private not in text, path


@pytest.mark.parametrize(
    ("path", "held", "absent"),
    [
        ("/api/recall?query=billing timeout&session={}", "hushsession", "nosuchsession"),
        ("/api/recall?query=billing timeout&speaker={}", "user", "nosuchname"),
        ("/api/recall?query=billing timeout {}", "hushboss", "nosuchword"),
        ("/api/history?key={}", "Hushville", "Nosuchville"),
        ("/api/read/$scene?grep={}", "hushtitle", "nosuchtitle"),
        ("/api/trace/{}?up=false", "diary.md", "nosuch.md"),
    ],
)
def test_a_guess_at_what_is_private_is_neither_confirmed_nor_denied(team, path, held, absent):
    share(team, team.ids.scene)
    path = path.replace("$scene", team.ids.scene) + "&vault=ana"
    answers = [team.clients["member"].get(path.format(guess)).text.replace(guess, "") for guess in (held, absent)]
    assert answers[0] == answers[1]


def test_a_private_vault_looks_like_one_that_does_not_exist(team):
    answers = [team.clients["admin"].get(f"/api/facts?vault={name}") for name in ("ana", "zed")]
    assert [answer.status_code for answer in answers] == [404, 404]
    assert answers[0].text.replace("ana", "zed") == answers[1].text


def test_a_private_scene_in_a_shared_vault_keeps_the_conversations_private_too(team):
    share(team, None)
    assert readable(team, "member")["ana"] == "whole"
    share(team, team.ids.private_scene, "private")
    member = team.clients["member"]
    assert readable(team, "member")["ana"] == "pages"
    assert "kiloticks" in member.get("/api/facts?vault=ana").text
    for path in ("/api/facts?", "/api/persona?", "/api/recall?query=where do I live&"):
        assert "Hushville" not in member.get(f"{path}vault=ana").text
    assert member.get(f"/api/read/{team.ids.event}").status_code == 404

    team.clients["ana"].post("/api/unshare", json={"page": team.ids.private_scene})
    assert readable(team, "member")["ana"] == "whole"


def test_recall_spans_the_readable_vaults_names_each_and_keeps_to_the_budget(team):
    share(team, team.ids.scene)
    member = team.clients["reviewer"]
    member.post("/api/remember", json={"text": "The billing timeout alarm rings in the ops channel."})
    found = member.get("/api/recall", params={"query": "billing timeout"}).json()
    assert {hit["vault"] for hit in found["hits"]} == {"ana", "reviewer"}
    assert any("60 kiloticks" in line and "(ana " in line for line in found["text"].splitlines())
    assert [step["name"] for step in found["steps"]].index("stop") == len(found["steps"]) - 1
    for budget in (1, 20, 30):
        text = member.get("/api/recall", params={"query": "billing timeout", "budget": budget}).json()["text"]
        assert estimate_tokens(text) <= budget


def test_recall_follows_a_shared_page_as_its_owner_changes_it(team):
    share(team, team.ids.scene)

    def recalled():
        return team.clients["member"].get("/api/recall?query=billing timeout&vault=ana").json()["text"]

    assert "60 kiloticks" in recalled()
    team.clients["ana"].post("/api/correct", json={"id": team.ids.fact, "text": "The billing timeout is 75 kiloticks."})
    assert "75 kiloticks" in recalled() and "60 kiloticks" not in recalled()
    team.clients["ana"].post("/api/restore", json={"id": team.ids.fact})
    assert "60 kiloticks" in recalled()


def test_pages_of_several_vaults_are_searched_together_and_each_hit_keeps_its_vault_and_id(found_team):
    team, ids = found_team(), {}
    for who, number in (("admin", 11), ("member", 22), ("reviewer", 33)):
        text = f"The mailer queue of {who} holds {number} letters."
        ids[who] = team.clients[who].post("/api/remember", json={"text": text, "project": "mail"}).json()["id"]
        (scene,) = team.clients[who].get("/api/scenes").json()["items"]  # its id is the same in each vault
        share(team, scene["id"], who=who)

    def found(who):
        hits = team.clients[who].get("/api/recall?query=mailer queue&depth=compact").json()["hits"]
        return sorted((hit["vault"], hit["id"]) for hit in hits)

    assert found("team-bot") == found("member") == sorted(ids.items())
    assert found("guest") == []
    team.clients["admin"].post("/api/forget", json={"id": ids.pop("admin")})
    assert found("member") == sorted(ids.items())
    share(team, scene["id"], "restricted", who="reviewer", users=["guest"])
    assert (found("team-bot"), found("guest")) == ([("member", ids["member"])], [("reviewer", ids["reviewer"])])


def test_a_teammate_reads_an_edit_of_a_shared_pages_file_at_once(folder_team):
    team = folder_team
    share(team, team.ids.scene)
    page = team.hub.vault("ana") / team.clients["ana"].get(f"/api/scenes/{team.ids.scene}").json()["path"]
    for old, new in (("60 kiloticks", "61 kiloticks"), ("61 kiloticks", "60 kiloticks")):
        assert old in team.clients["member"].get("/api/recall?query=billing timeout").text
        page.write_text(page.read_text().replace(old, new))
        assert new in team.clients["member"].get("/api/recall?query=billing timeout").text


def test_a_shared_scene_is_recalled_by_meaning(found_team, monkeypatch):
    monkeypatch.setenv("MEMFS_EMBEDDER", "local")
    team = found_team()
    fact = team.clients["ana"].post("/api/remember", json={"text": "The office dog is a beagle."}).json()
    team.clients["ana"].post("/api/distill")
    page = team.clients["ana"].get(f"/api/trace/{fact['id']}?up=true").json()["children"][0]["path"]
    share(team, page)
    found = team.clients["member"].get("/api/recall?query=which puppy is at the office?").json()
    assert found["hits"][0]["id"] == fact["id"]
    assert any(step["detail"].startswith("ana:") and "meaning" in step["detail"] for step in found["steps"])


def test_sharing_is_logged_for_the_owner_and_the_admins_only(team):
    share(team, team.ids.scene)
    team.clients["ana"].post("/api/unshare", json={"page": team.ids.scene})
    for who in ("ana", "admin"):
        last = team.clients[who].get("/api/log?limit=2").json()["items"]
        assert [(e["act"], e["by"], e["share"]["page"]) for e in last] == [
            (act, "ana", team.ids.scene) for act in ("unshare", "share")
        ]
    for who in ("member", "stranger"):
        assert team.ids.scene not in team.clients[who].get("/api/log?limit=1000").text
    assert "ana" not in readable(team, "member")


@pytest.mark.parametrize(
    ("grant", "cause"),
    [
        ({"visibility": "team"}, "page"),
        ({"page": None, "visibility": "team", "teams": ["other"]}, "not in the team"),
        ({"page": None, "visibility": "team", "users": ["guest"]}, "takes no users"),
        ({"page": None, "visibility": "restricted"}, "needs readers"),
        ({"page": None, "visibility": "restricted", "users": ["zed"]}, "no account"),
        ({"page": None, "visibility": "agent", "agents": ["guest"]}, "not the agents"),
        ({"page": "persona.md", "visibility": "team"}, "no scene, skill or page"),
        ({"page": "", "visibility": "team"}, "page"),
    ],
)
def test_a_share_that_is_unclear_shares_nothing(team, grant, cause):
    answer = team.clients["ana"].post("/api/share", json=grant)
    assert 400 <= answer.status_code < 500
    assert cause in answer.json()["error"]
    assert not team.hub.registry().shares


def test_leaving_a_team_ends_reading_in_both_directions(team):
    team.hub.add_account("leaver", "user", {"core": []})
    with client_of(team.url, team.hub.issue_key("leaver")[0]) as leaver:
        share(team, None)
        leaver.post("/api/share", json={"page": None, "visibility": "team"})
        assert "leaver" in readable(team, "member")
        team.hub.leave("core", "leaver")
        assert leaver.get("/api/facts?vault=ana").status_code == 404
        team.hub.join("core", "leaver")
        assert "leaver" not in readable(team, "member")


def test_an_agent_signs_what_it_remembers(team):
    bot = team.clients["team-bot"]
    fact = bot.post("/api/remember", json={"text": "The staging cluster sleeps at night."}).json()
    assert fact["origin"] == "agent"
    assert "team-bot" in bot.get(f"/api/trace/{fact['id']}").json()["children"][0]["label"]


def test_a_vault_can_be_carried_away(team, tmp_path):
    team.hub.export("ana", tmp_path / "mine")
    with Memory(tmp_path / "mine") as memory:
        assert "60 kiloticks" in memory.recall("billing timeout").text


def test_a_symbolic_link_leads_into_no_other_vault(folder_team):
    team = folder_team
    own, other = team.hub.vault("guest"), team.hub.vault("ana")
    (own / "stolen.md").symlink_to(other / "diary.md")
    (own / "borrowed").symlink_to(other)
    guest = team.clients["guest"]
    for name in ("stolen.md", "borrowed/diary.md", "..%2Fana%2Fdiary.md", str(other / "diary.md")):
        assert guest.get(f"/api/read/{name}").status_code == 404
    assert not guest.get("/api/recall?query=billing timeout headache").json()["hits"]
    assert guest.get("/api/facts?vault=../vaults/ana").status_code == 404


def test_a_vault_that_is_a_link_is_refused_and_spoils_no_other_recall(folder_team):
    team = folder_team
    team.hub.add_account("linked", "user", {"core": []})
    with client_of(team.url, team.hub.issue_key("linked")[0]) as linked:
        linked.post("/api/share", json={"page": None, "visibility": "team"})
        (team.hub.vaults / "linked").rename(team.hub.root / "moved")
        (team.hub.vaults / "linked").symlink_to(team.hub.vault("ana"))
        answer = linked.get("/api/facts")
    assert answer.status_code == 503
    assert str(team.hub.root) not in answer.text
    found = team.clients["member"].get("/api/recall?query=billing timeout")
    assert (found.status_code, found.json()["hits"]) == (200, [])


def test_the_sdks_client_reads_a_shared_scene_over_http(team):
    share(team, team.ids.scene, "agent", agents=["bound-bot"])

    async def ask():
        headers = {"Authorization": f"Bearer {team.keys['bound-bot']}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as http,
            Client(streamable_http_client(f"{team.url}/mcp", http_client=http)) as client,
        ):
            recalled = await client.call_tool("recall", {"query": "billing timeout"})
            traced = await client.call_tool("trace", {"id": team.ids.fact[:8]})
            scene = await client.read_resource((await client.list_resources()).resources[-1].uri)
            return recalled.content[0].text, traced.content[0].text, scene.contents[0].text

    recalled, traced, scene = anyio.run(ask)
    assert "60 kiloticks. (ana " in recalled
    assert "not shared" in traced
    assert "60 kiloticks" in scene
    assert "hush" not in (recalled + traced + scene).lower()
