"""The API on one vault, alone and on each kind of hub."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import client_of, eventually, serving

from memfs import Memory
from memfs.memory import workspace_of
from memfs.server import vaults
from memfs.server.access import Site
from memfs.server.app import create_app


def said(text):
    return {"messages": [{"role": "user", "content": text}], "session": "chat"}


def texts(answer):
    return [item["text"] for item in answer.json()["items"]]


def test_a_message_is_distilled_in_the_background_and_traced_to_its_words(api):
    (event,) = api.post("/api/add", json=said("Hello! I live in Lisbon.")).json()["ids"]
    sections = eventually(lambda: api.get("/api/persona").json()["sections"])
    (line,) = sections[0]["lines"]
    assert line["text"] == "The user lives in Lisbon."
    node = api.get(f"/api/trace/{line['id']}").json()
    while node["children"]:
        node = node["children"][0]
    assert node["id"] == event
    assert node["text"][slice(*node["span"])] == "I live in Lisbon"


def test_what_was_stored_while_no_server_ran_is_distilled_at_the_start(memory, served):
    memory.add(said("I live in Lisbon.")["messages"])
    with serving(create_app(Site(served[0]))):
        assert eventually(memory.facts)[0].value == "Lisbon"


def test_an_edit_on_disk_is_taken_in_without_any_request(memory, api, served):
    if getattr(served[0], "is_remote", False):
        pytest.skip("nobody edits a replica's copy")
    memory.remember("The billing timeout is 30 seconds.")
    page = memory.path / memory.scenes()[0].path
    page.write_text(page.read_text().replace("30 seconds", "45 seconds"))
    eventually(lambda: any('"correct"' in log.read_text() for log in memory.path.glob("ledger/*")))
    assert texts(api.get("/api/facts")) == ["The billing timeout is 45 seconds."]


def test_correcting_retracting_and_restoring_change_the_page_on_disk(memory, api):
    id = api.post("/api/remember", json={"text": "The billing timeout is 30 seconds."}).json()["id"]

    def on_disk():
        return "".join(page.read_text() for page in memory.path.glob("scenes/*.md"))

    assert api.post("/api/correct", json={"id": id, "text": "The billing timeout is 45 seconds."}).json()["id"] == id
    assert "45 seconds" in on_disk()
    assert api.post("/api/forget", json={"id": id}).json()["facts"][0]["status"] == "retracted"
    assert "45 seconds" not in on_disk()
    api.post("/api/restore", json={"id": id})
    assert "45 seconds" in on_disk()
    assert api.post("/api/confirm", json={"id": id}).json()["confirmed_at"]


def test_a_change_is_dated_and_undone_by_its_own_id(api):
    old = api.post("/api/remember", json={"text": "I take tablets.", "valid_at": "2026-01-10"}).json()
    new = api.post("/api/change", json={"id": old["id"], "to": "I get injections.", "on": "2026-06-10"}).json()
    assert texts(api.get("/api/facts")) == ["I get injections."]
    assert texts(api.get("/api/facts", params={"as_of": "2026-03-01"})) == ["I take tablets."]
    api.post("/api/restore", json={"id": new["act"]})
    assert texts(api.get("/api/facts")) == ["I take tablets."]


def test_a_fact_has_a_timeline_and_a_value_at_each_date(api):
    for city, year in (("Berlin", 2019), ("Lisbon", 2023)):
        last = api.post("/api/remember", json={"text": f"I live in {city}.", "valid_at": f"{year}-01-01"}).json()
    assert [fact["value"] for fact in api.get(f"/api/history?key={last['id']}").json()["items"]] == ["Berlin", "Lisbon"]
    assert texts(api.get("/api/facts?as_of=2020-06-01")) == ["I live in Berlin."]
    assert api.get("/api/doubts?below=1").json()["items"][0]["fact"]["id"] == last["id"]


def test_a_scene_comes_as_plain_lines_with_a_persons_own_prose(memory, api):
    fact = memory.remember("The banner says <b>[hi](there)</b> *twice*.")
    scene = memory.scenes()[0]
    workspace = workspace_of(memory)
    with workspace.store.writing(), workspace.vault.file(scene.path).open("a") as page:  # as a push does
        page.write("\n## Mine\nAsk **Noor** first. <!-- not\nfor show -->\n")
    sections = api.get(f"/api/scenes/{scene.id}").json()["sections"]
    assert [(line["id"], line["text"]) for section in sections for line in section["lines"]] == [
        (fact.id, fact.text),
        (None, "Ask Noor first."),
    ]


def test_paging_gives_every_item_once(memory, api):
    stored = [memory.remember(f"Locker {number} holds the key to room {number}.").id for number in range(7)]
    found, offset = [], 0
    while offset is not None:
        page = api.get("/api/facts", params={"limit": 3, "offset": offset}).json()
        found, offset = found + [fact["id"] for fact in page["items"]], page["next_offset"]
    assert (found, page["total"]) == (stored, 7)
    assert api.get("/api/facts?limit=1001").status_code == 422


def test_an_offloaded_output_opens_from_its_canvas_by_lines(api):
    output = "".join(f"line {number} of the build log\n" for number in range(1, 2001))
    shown = api.post("/api/offload", json={"task": "ci/build", "output": output, "tool": "make"}).json()["text"]
    assert len(shown) < len(output) / 10
    canvas = api.get("/api/canvases/ci/build").json()
    assert canvas["tokens_saved"] > 10_000
    node = next(ids[0] for ids in canvas["nodes"].values() if ids)
    assert texts(api.get(f"/api/read/{node}?lines=40-41")) == ["line 40 of the build log", "line 41 of the build log"]
    found = api.get(f"/api/read/{node}?grep=line 199&limit=2").json()
    assert ([line["number"] for line in found["items"]], found["next_offset"]) == ([199, 1990], 2)


def test_asking_for_an_unknown_canvas_makes_none(api):
    assert api.get("/api/canvases/nothing").status_code == 404
    assert api.get("/api/canvases").json()["total"] == 0


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/api/remember", b'{"text": " "}', 400, "needs some text"),
        ("/api/remember", b'{"text": "%s"}' % (b"x" * 3000), 413, "2,000 characters"),
        ("/api/remember", b'{"text": "a", "pined": true}', 422, "pined"),
        ("/api/remember", b"{", 422, "JSON"),
        ("/api/forget", b'{"id": "f-zzzzzz"}', 404, "f-zzzzzz"),
        ("/api/forget", b'{"id": "f-zzzzzz", "purge": true}', 422, "purge"),
        ("/api/ingest", b'{"path": "notes"}', 404, "Not Found"),
        ("/api/add", b'{"messages": %s}' % (b"[" * 100_000), 400, "parsing"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_cause(api, path, body, status, cause):
    answer = api.post(path, content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code == status
    assert cause in answer.json()["error"]


def test_requests_that_wait_for_one_vault_hold_up_no_other(team):
    ana = workspace_of(memory := Memory(team.hub.vault("ana")))
    with memory, ThreadPoolExecutor(8) as pool:
        with ana.vault.locked():
            waiting = [pool.submit(team.clients["ana"].post, "/api/add", json=said("Later.")) for _ in range(8)]
            for _ in range(8):
                assert team.clients["guest"].post("/api/add", json=said("Now.")).status_code == 200
            assert not any(each.done() for each in waiting)
        assert [each.result().status_code for each in waiting] == [200] * 8


def test_vaults_past_the_limit_are_let_go_and_open_again(found_team, monkeypatch):
    monkeypatch.setattr(vaults, "MOST_OPEN", 2)
    team = found_team()
    names = ("ana", "admin", "member", "guest")
    for name in names:
        team.clients[name].post("/api/add", json=said(f"I live in {name.title()}ville."))
    for name in names:
        with client_of(team.url, team.keys[name]) as client:
            eventually(lambda: f"{name.title()}ville" in client.get("/api/facts").text)  # noqa: B023
