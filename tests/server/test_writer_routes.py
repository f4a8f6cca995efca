"""How the writer stands, what agents were told, and calling a line wrong."""

import shutil
from itertools import count

import pytest
from projects.repos import kiln
from server.furnished import COMPLAINT, FALSE, KEPT, SOFTENED, decide, hook, write_with_faults
from serving import client_of, serving
from standin import Model, fact, write
from upstreams import Model as Upstream
from vaults import said, sound, tracked

from memfs import MemfsError, Memory
from memfs.integrations.connect import clients, skillfile
from memfs.memory import workspace_of
from memfs.server.access import Site
from memfs.server.app import create_app
from memfs.server.hub import Hub
from memfs.server.hub.registry import Share

NUMBERS = count()


@pytest.fixture(scope="module")
def upstream():
    model = Upstream()
    with serving(model.app, wait=False) as model.url:
        yield model


@pytest.fixture
def api(memory, upstream):
    with serving(create_app(Site(memory.path), upstream=upstream.url)) as url, client_of(url) as client:
        yield client


def hooked(memory, prompt=None):
    return hook(memory, f"talk-{next(NUMBERS)}", prompt)


def proxied(api, upstream, prompt):
    """What the model gets in a new conversation, which is not stored."""
    body = {"model": "m", "messages": [{"role": "user", "content": f"{prompt} ({next(NUMBERS)})"}]}
    assert api.post("/v1/chat/completions", json=body, headers={"X-Memfs-Capture": "off"}).status_code == 200
    return upstream.seen[-1].text


def told(api, kind):
    return api.get("/api/dashboard/injections", params={"kind": kind}).json()["items"][0]["lines"]


def mute(api, id, muted=True):
    return api.post("/api/dashboard/mute", json={"id": id, "muted": muted})


def test_the_report_has_what_waits_what_changed_and_why_a_line_was_rejected_until_that_is_purged(api, memory):
    write_with_faults(memory)
    memory.add([said("I also keep hens.")], "later")
    report = api.get("/api/dashboard/writer").json()
    assert report["status"]["unread"] == 1
    changes = {line["text"]: line["note"] for line in report["changes"]}
    assert changes == {KEPT: "Added", SOFTENED: "Added, in the check's softer words"}
    (rejected,) = report["rejections"]
    assert (rejected["text"], rejected["note"]) == (FALSE, "Its sources do not support it")
    assert memory.read(rejected["id"]).strip() == "I like quince."
    assert report["dropped"] == {"its quote is not in the conversation": 1}

    sure = "The user keeps many hens."
    write(memory, Model(fact(sure, "keep hens"), verdicts={sure: "The user keeps 40 hens."}, summary=False))
    assert "softer wording did not hold" in api.get("/api/dashboard/writer").json()["rejections"][0]["note"]
    memory.forget(rejected["id"], purge=True)
    memory.purge("bees")
    answer = api.get("/api/dashboard/writer").text
    assert "quince" not in answer and "bees" not in answer and "Porto" in answer


def test_a_muted_message_is_told_by_no_hook_and_no_proxy_until_that_is_undone(api, upstream, memory, cli):
    decide(memory)
    assert "at most twice" in hooked(memory) and "at most twice" in hooked(memory, COMPLAINT)
    (line,) = [line for line in told(api, "recall") if "at most twice" in line["text"]]
    assert "at most twice" in told(api, "recent")[0]["text"]
    assert [mute(api, line["id"]).json()["status"] for _ in range(2)] == ["muted", "muted"]
    assert b"".join(tracked(memory.path / "ledger").values()).count(b'"type":"mute"') == 1
    for text in (hooked(memory), hooked(memory, COMPLAINT), proxied(api, upstream, COMPLAINT)):
        assert "at most twice" not in text and "third try" not in text
    assert "at most twice" in memory.recall("payment callback retried").text
    assert "(muted) Settled" in cli("injections").stdout
    assert [each["id"] for each in api.get("/api/dashboard/muted").json()["items"]] == [line["id"]]

    assert mute(api, line["id"], False).json()["status"] == "current"
    assert "at most twice" in hooked(memory, COMPLAINT) and "at most twice" in proxied(api, upstream, COMPLAINT)
    assert api.get("/api/dashboard/muted").json()["total"] == 0

    stood = told(api, "recent")[0]
    mute(api, stood["id"])
    assert [each["text"] for each in api.get("/api/dashboard/muted").json()["items"]] == [stood["text"]]


def test_a_mute_outlives_the_index_reaches_another_machine_and_holds_no_words(api, memory, tmp_path):
    *_, settled = decide(memory)
    with workspace_of(memory).store.writing():  # the server writes too
        elsewhere = shutil.copytree(memory.path, tmp_path / "clone", ignore=shutil.ignore_patterns(".memfs"))
    with Memory(elsewhere) as clone:
        assert "at most twice" in hooked(clone, COMPLAINT)
        mute(api, settled)
        shutil.copytree(memory.path / "ledger", elsewhere / "ledger", dirs_exist_ok=True)
        clone.sync()
        assert hooked(clone, COMPLAINT) == ""
    memory.reindex()
    assert hooked(memory, COMPLAINT) == ""
    sound(memory)
    memory.forget(settled, purge=True)
    assert "parked" not in api.get("/api/dashboard/muted").text
    sound(memory)


def test_a_commit_and_a_passage_can_be_muted_and_a_fact_or_an_unknown_id_cannot(api, memory, tmp_path):
    memory.attach(kiln(tmp_path), name="billing")
    (memory.path / "glaze.md").write_text("The celadon glaze needs nepheline syenite and wollastonite.\n")
    own = memory.remember("I live in Oslo.")
    memory.sync()
    for prompt, words in (
        ("Why is `ramp_rate` capped? Stoneware mugs cracked at their handles.", "never raise the cap"),
        ("What does the celadon glaze need besides nepheline syenite?", "wollastonite"),
    ):
        assert words in hooked(memory, prompt)
        mute(api, told(api, "recall")[0]["id"])
        assert words not in hooked(memory, prompt)
    assert "Retract it" in mute(api, own.id).json()["hint"]
    assert [mute(api, id).status_code for id in ("e-000000000000", "../glaze.md")] == [404, 404]


def test_on_a_hub_only_the_owner_reads_these_and_a_teammates_fact_is_muted_for_the_caller_alone(upstream, tmp_path):
    hub, question = Hub(tmp_path / "hub"), "When does the harbour ferry leave for Skerry?"
    hub.create_team("crew")
    for name, roles in (("ana", []), ("ben", ["admin"])):
        hub.add_account(name, "user", {"crew": roles})
    with Memory(hub.vault("ana")) as memory:
        ferry = memory.remember("The harbour ferry leaves for Skerry at noon.")
        (scene,) = memory.scenes()
    hub.share(Share(vault="ana", page=scene.id, visibility="team"))
    with (
        serving(create_app(Site(hub), upstream=upstream.url)) as url,
        client_of(url, hub.issue_key("ana")[0]) as ana,
        client_of(url, hub.issue_key("ben")[0]) as ben,
    ):
        assert "at noon" in proxied(ben, upstream, question)
        assert told(ben, "recall") == [{"id": ferry.id, "vault": "ana", "text": ferry.text, "status": "current"}]
        assert mute(ben, ferry.id).status_code == 200
        assert "at noon" not in proxied(ben, upstream, question) and "at noon" in proxied(ana, upstream, question)

        hub.unshare("ana", scene.id)
        assert told(ben, "recall") == [{"id": ferry.id, "vault": None, "text": "", "status": "muted"}]
        assert mute(ben, ferry.id, False).json()["status"] == "gone"
        hub.share(Share(vault="ana", visibility="team"))
        for route in ("writer", "injections", "muted"):
            assert [each.get(f"/api/dashboard/{route}?vault=ana").status_code for each in (ana, ben)] == [200, 403]


def test_a_rejected_skill_is_refused_as_that_and_not_as_a_draft(api, memory):
    task = memory.task("rotate-key")
    task.offload("done", "shell", arguments={"command": "make rotate"})
    task.finish()
    assert api.post("/api/accept", json={"id": "rotate-key", "status": "rejected"}).status_code == 200
    with pytest.raises(MemfsError, match="rotate-key was rejected"):
        skillfile.install(memory.skill("rotate-key"), clients.client_named("claude-code"))
