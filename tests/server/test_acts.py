"""Reviewing and changing memory, over the API."""

import pytest
from serving import client_of, serving

from memfs.demo import open_demo
from memfs.server.access import Site
from memfs.server.app import create_app

alone = pytest.mark.parametrize("served", ["vault"], indirect=True)


def under_review(api):
    lists = api.get("/api/dashboard/review").json()
    return {
        name: [each.get("fact", each)["text"] for each in page["items"]]
        for name, page in lists.items()
        if page["total"]
    }


def test_what_is_dismissed_leaves_the_review_and_stays_as_it_was(api):
    for n, text in enumerate(["I live in Rotterdam.", "I moved to Lisbon."]):
        api.post("/api/add", json={"messages": [{"role": "user", "content": text}], "session": f"talk-{n}"})
    api.post("/api/distill")
    assert under_review(api) == {"replaced": ["The user lives in Rotterdam."], "new": ["The user moved to Lisbon."]}
    ids = [fact["id"] for fact in api.get("/api/facts?history=true").json()["items"]]

    assert api.post("/api/dashboard/dismiss", json={"ids": [*ids, "f-000000000000"]}).status_code == 404
    assert len(under_review(api)) == 2
    facts = api.post("/api/dashboard/dismiss", json={"ids": ids}).json()["facts"]
    assert (under_review(api), sorted(fact["status"] for fact in facts)) == ({}, ["current", "superseded"])
    api.post("/api/restore", json={"id": facts[0]["act"]})
    assert len(under_review(api)) == 2


@alone
@pytest.mark.parametrize("verb", ["correct", "change", "confirm", "forget", "restore"])
def test_an_act_on_a_fact_that_has_changed_meanwhile_does_nothing(api, memory, verb):
    fact = memory.remember("The ferry leaves at noon.")
    memory.correct(fact.id, "The ferry leaves at dusk.")
    before = memory.facts(history=True)
    body = {"id": fact.id} | ({"text": "The ferry leaves at six."} if verb == "correct" else {})
    answer = api.post(f"/api/{verb}", json=body | {"seen": {"text": fact.text, "status": "current"}})
    assert (answer.status_code, memory.facts(history=True)) == (409, before)
    assert "It now reads “The ferry leaves at dusk.”" in answer.json()["error"]
    assert api.post(f"/api/{verb}", json=body | {"seen": {"text": before[0].text, "status": "current"}}).is_success
    assert memory.facts(history=True) != before


@alone
def test_only_a_rival_is_overruled(api, memory):
    upload, download, other = map(
        memory.remember, ["The upload timeout is 30 seconds.", "The download timeout is 45 seconds.", "I like figs."]
    )
    new = memory.remember("The timeout is 60 seconds now.")
    refusal = api.post("/api/confirm", json={"id": new.id, "overrule": [upload.id, other.id]})
    assert (f"{other.id} is no rival" in refusal.json()["error"], len(memory.facts())) == (True, 4)
    api.post("/api/confirm", json={"id": new.id, "overrule": [upload.id]})
    assert {fact.id for fact in memory.facts()} == {download.id, other.id, new.id}


@alone
def test_a_rejected_skill_is_not_recalled(api, memory):
    task = memory.task("rotate-certs")
    task.offload("renewed", "shell", arguments={"command": "certtool renew"})
    task.finish()

    def recalled_when(status):
        assert api.post("/api/accept", json={"id": "rotate-certs", "status": status}).json()["status"] == status
        return "skill" in {hit.layer for hit in memory.recall("rotate certs with certtool").hits}

    assert [recalled_when(status) for status in ("accepted", "rejected", "draft")] == [True, False, False]


def say(memory, text):
    memory.add([{"role": "user", "content": text}], text)
    memory.distill()


@alone
@pytest.mark.parametrize("how", ["dashboard/dismiss", "confirm", "remember"])
def test_a_fact_that_was_settled_is_asked_about_again_when_memfs_replaces_it(api, memory, how):
    memory.remember("I live in Rotterdam.") if how == "remember" else say(memory, "I live in Rotterdam.")
    (old,) = memory.facts()
    if how != "remember":
        api.post(f"/api/{how}", json={"id": old.id} if how == "confirm" else {"ids": [old.id]}).raise_for_status()
    assert under_review(api) == {}
    say(memory, "I moved to Lisbon.")
    assert under_review(api)["replaced"] == [old.text]
    assert f"~~{old.text}~~" in (memory.path / "inbox.md").read_text("utf-8")
    api.post("/api/dashboard/dismiss", json={"ids": [old.id]})
    memory.reindex()
    assert "replaced" not in under_review(api)


@alone
def test_a_change_that_a_person_made_is_not_asked_about(api, memory):
    memory.remember("I live in Rotterdam.")
    memory.change(memory.remember("I moved to Lisbon.").id, "I live in Porto.")
    memory.remember("I live in Ghent.", valid_at="2001-01-01")
    assert (len(memory.facts(history=True)), under_review(api)) == (4, {})


@pytest.fixture
def written(root):
    with open_demo(root) as memory, serving(create_app(Site(root))) as url, client_of(url, None) as api:
        yield memory, api


def test_undoing_a_word_on_the_writers_change_asks_again_and_a_known_fact_is_not_added_twice(written):
    memory, api = written
    asked, old = under_review(api), api.get("/api/dashboard/review").json()["replaced"]["items"][0]
    for verb, body in (("dashboard/dismiss", {"ids": [old["id"]]}), ("confirm", {"id": old["id"]})):
        answer = api.post(f"/api/{verb}", json=body).json()
        assert old["text"] not in under_review(api).get("replaced", [])
        api.post("/api/restore", json={"id": answer.get("facts", [answer])[0]["act"]})
        assert under_review(api) == asked

    known = {fact.text: fact.id for fact in memory.facts()}
    again = memory.remember("Noor is allergic to hazelnuts.")
    assert (again.id, len(memory.facts())) == (known[again.text], len(known))
