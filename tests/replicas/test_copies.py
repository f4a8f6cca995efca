"""Replicas with caches of their own, on one database."""

import shutil
import subprocess
import threading
from itertools import product

import psycopg
import pytest
from hubs import bytes_in
from postgres import programs
from serving import eventually, serving

from memfs import MemfsError, Memory
from memfs.index.vector_cache import text_hash
from memfs.memory import workspace_of
from memfs.server import upkeep
from memfs.server.access import Site
from memfs.server.app import create_app
from memfs.server.hub import contents
from memfs.server.hub.registry import Share
from memfs.server.postgres import jobs, schema
from memfs.vault import problems

slow = pytest.mark.slow


def post(client, route, **body):
    answer = client.post(f"/api/{route}", json=body)
    assert answer.status_code == 200, answer.text
    return answer.json()


def say(client, text, session="chat"):
    return post(client, "add", messages=[{"role": "user", "content": text}], session=session)["ids"][0]


def facts(client):
    return {fact["id"]: fact for fact in client.get("/api/facts?history=true").raise_for_status().json()["items"]}


def files_of(root):
    return {name: contents.place_of(root, name).read_bytes() for name in contents.names(root)}


def sql(cluster, statement, *values):
    with psycopg.connect(cluster.place, autocommit=True, options="-c search_path=memfs") as connection:
        found = connection.execute(statement, values or None)
        return found.fetchall() if found.description else None


def settled(cluster):
    eventually(lambda: not sql(cluster, "SELECT 1 FROM procrastinate_jobs WHERE queue_name = 'distill'"))


def test_a_write_is_read_at_once_on_another_replica_and_from_an_empty_cache(cluster):
    one, two = cluster.replica(), cluster.replica()
    assert not facts(two.ana)
    fact = post(one.ana, "remember", text="The billing timeout is 30 seconds.")
    assert "30 seconds" in two.ana.get("/api/recall?query=billing timeout").json()["text"]
    post(two.ana, "correct", id=fact["id"], text="The billing timeout is 45 seconds.")
    assert facts(one.ana)[fact["id"]]["text"] == "The billing timeout is 45 seconds."
    say(one.ana, "I live in Lisbon.")
    eventually(lambda: "Lisbon" in two.ana.get("/api/persona").text)
    assert facts(cluster.replica().ana) == facts(one.ana) == facts(two.ana)


@slow
def test_whatever_the_routes_write_reaches_the_database_and_reading_writes_nothing(cluster, tmp_path):
    one, two = cluster.replica(), cluster.replica()
    kept = post(one.ana, "remember", text="The office plant is a fern.")
    gone = post(two.ana, "remember", text="The billing timeout is 30 seconds.")
    post(one.ana, "offload", task="build", output="a line of the log\n" * 2000, arguments={"command": "make"})
    post(two.ana, "note", task="build", finding="It builds.")
    post(one.ana, "finish", task="build")
    post(two.ana, "forget", id=gone["id"])  # its scene goes too
    say(one.ana, "I live in Lisbon.")
    settled(cluster)
    before, three = sql(cluster, "SELECT change FROM vaults ORDER BY name"), cluster.replica()
    cluster.operator.export("ana", tmp_path / "out")
    for replica in (one, two, three):
        assert facts(replica.ana)[kept["id"]]["status"] == "current"
        assert replica.ana.get("/api/steps/build").json()["total"] == 1
        assert not replica.ana.get("/api/status").json()["problems"]
        post(replica.ana, "distill")
        assert files_of(replica.hub.vault("ana")) == files_of(tmp_path / "out")
    assert sql(cluster, "SELECT change FROM vaults ORDER BY name") == before
    with Memory(tmp_path / "out") as memory:
        assert not memory.check().problems


@slow
def test_a_write_whose_commit_fails_is_gone_from_its_replica_too(cluster):
    one = cluster.replica()
    kept = post(one.ana, "remember", text="The office plant is a fern.")
    settled(cluster)
    sql(cluster, "ALTER TABLE pieces ADD CONSTRAINT full_up CHECK (position('hushed' IN data) = 0) NOT VALID")
    for route, body in (("remember", {"text": "The code is hushed."}), ("offload", {"task": "t", "output": "hushed"})):
        assert one.ana.post(f"/api/{route}", json=body).status_code == 503
        assert list(facts(one.ana)) == [kept["id"]]
        assert "hushed" not in one.ana.get("/api/recall?query=hushed code&depth=raw").json()["text"]
    assert b"hushed" not in b"".join(files_of(one.hub.vault("ana")).values())
    sql(cluster, "ALTER TABLE pieces DROP CONSTRAINT full_up")
    post(one.ana, "remember", text="The code is hushed.")
    assert len(facts(cluster.replica().ana)) == 2


@slow
def test_a_copy_that_was_tampered_with_or_deleted_is_put_right(cluster):
    with Memory(root := cluster.operator.vault("ana")) as memory:
        fact = memory.remember("The office plant is a fern.")
        right = files_of(root)
    next(root.glob("scenes/*.md")).unlink()
    next(root.glob("ledger/*.jsonl")).write_bytes(b"")
    (root / "stray.md").write_text("The office plant is a cactus.")
    with Memory(root) as memory:
        assert (memory.facts(), files_of(root)) == ([fact], right)
    contents.discard(root)
    with Memory(root) as memory:
        assert (memory.facts(), files_of(root)) == ([fact], right)


@slow
@pytest.mark.parametrize(
    ("pattern", "emptied"),
    [*product(["scenes/*.md", "ledger/*.jsonl"], [False, True]), ("raw", False), (".memfs", False), ("*", False)],
)
def test_what_happens_to_the_cache_of_a_running_replica_never_reaches_the_database(cluster, pattern, emptied):
    one, two = cluster.replica(), cluster.replica()
    post(one.ana, "remember", text="The office plant is a fern.")
    settled(cluster)
    assert facts(one.ana) == facts(two.ana)
    for path in (each for replica in (one, two) for each in replica.hub.vault("ana").glob(pattern)):
        shutil.rmtree(path) if path.is_dir() else path.write_bytes(b"") if emptied else path.unlink()
    for client, text in ((one.ana, "The mailer timeout is 60 seconds."), (two.ana, "The search limit is 90.")):
        assert any(client.post("/api/remember", json={"text": text}).status_code == 200 for _ in range(2))
    assert [fact["status"] for fact in facts(cluster.replica().ana).values()] == ["current"] * 3
    with Memory(cluster.operator.vault("ana")) as memory:
        assert not memory.check().problems


@slow
def test_a_revoked_key_and_a_withdrawn_share_hold_everywhere_from_the_next_request(cluster):
    replicas = cluster.replica(), cluster.replica()
    post(replicas[0].ana, "remember", text="The billing timeout is 30 seconds.")
    scene = replicas[0].ana.get("/api/scenes").json()["items"][0]["id"]
    for page in (None, scene):
        cluster.operator.share(Share(vault="ana", page=page, visibility="team"))
        assert all("30 seconds" in each.ben.get("/api/recall?query=billing timeout").text for each in replicas)
        post(replicas[0].ana, "unshare", page=page)
        assert not any("30 seconds" in each.ben.get("/api/recall?query=billing timeout").text for each in replicas)
    cluster.operator.revoke_key(cluster.keys["ana"])
    assert [each.ana.get("/api/facts").status_code for each in replicas] == [401, 401]


@slow
def test_a_purge_leaves_the_words_in_no_table_and_no_cache(cluster, cli, monkeypatch):
    monkeypatch.setattr(jobs, "ROUND_SECONDS", 0.2)
    asked, idle = cluster.replica(), cluster.replica()
    post(asked.ana, "remember", text="The office plant is a fern.")
    say(asked.ana, "My door code is zebrafinch.", session="about zebrafinch")
    post(asked.ana, "remember", text="The vault word is zebrafinch.")
    post(asked.ana, "offload", task="build", output="zebrafinch in the log\n" * 400)
    cluster.operator.share(Share(vault="ana", visibility="team"))
    settled(cluster)
    assert all("zebrafinch" in each.ben.get("/api/recall?query=door code").text for each in (asked, idle))

    cli("team", "run", "--hub", cluster.place, "ana", "forget", "--purge", "--text", "zebrafinch", "--yes")
    for client in (asked.ana, asked.ben):
        assert "zebrafinch" not in client.get("/api/recall?query=door code vault word&depth=raw").text
    assert b"zebrafinch" not in cluster.hubs.stored(cluster.place)
    for replica in (asked, idle):
        eventually(lambda: b"zebrafinch" not in bytes_in(replica.hub.root), 30)  # noqa: B023
    settled(cluster)
    epoch = sql(cluster, "SELECT epoch FROM vaults ORDER BY name")
    assert all("fern" in each.ana.get("/api/facts").text for each in (asked, idle, cluster.replica()))
    assert sql(cluster, "SELECT epoch FROM vaults ORDER BY name") == epoch


@slow
def test_a_write_that_comes_upon_a_purge_sets_off_no_further_one(cluster):
    with cluster.hubs.open(cluster.place) as hub, Memory(hub.vault("ana")) as behind:
        behind.remember("The vault word is zebrafinch.")
        with Memory(cluster.operator.vault("ana")) as memory:
            memory.purge(text="zebrafinch")
        epochs = sql(cluster, "SELECT epoch FROM vaults ORDER BY name")
        behind.remember("The office plant is a fern.")
        assert sql(cluster, "SELECT epoch FROM vaults ORDER BY name") == epochs
        assert b"zebrafinch" not in bytes_in(hub.root)


@slow
def test_an_erased_vault_leaves_every_cache_and_its_name_inherits_nothing(cluster, monkeypatch):
    monkeypatch.setattr(jobs, "ROUND_SECONDS", 0.2)
    one = cluster.replica()
    for name in ("ana", "ben"):
        post(getattr(one, name), "remember", text="The vault word is zebrafinch.")
    settled(cluster)
    for name in ("ana", "ben"):
        cluster.operator.remove_account(name)
        cluster.operator.erase(name)
    cluster.operator.add_account("ana", "user", {})
    one.ana.headers["Authorization"] = f"Bearer {cluster.operator.issue_key('ana')[0]}"
    assert not facts(one.ana)
    eventually(lambda: b"zebrafinch" not in bytes_in(one.hub.root), 30)


@slow
def test_replicas_follow_a_restored_backup_even_where_its_history_has_gone_another_way(cluster, tmp_path):
    one, two = cluster.replica(), cluster.replica()
    post(one.ana, "remember", text="The office plant is a fern.")
    settled(cluster)
    subprocess.run([programs() / "pg_dump", "-Fc", "-f", tmp_path / "dump", cluster.place], check=True)
    post(one.ana, "remember", text="The billing timeout is 30 seconds.")
    settled(cluster)
    restore = [programs() / "pg_restore", "--clean", "--single-transaction", "-d", cluster.place, tmp_path / "dump"]
    eventually(lambda: subprocess.run(restore, capture_output=True).returncode == 0)  # it may deadlock with a replica
    for text in ("The mailer timeout is 60 seconds.", "The search timeout is 90 seconds."):
        eventually(lambda: two.ana.post("/api/remember", json={"text": text}).status_code == 200)  # noqa: B023
    eventually(lambda: one.ana.get("/api/facts").status_code == 200)
    assert sorted(fact["text"].split()[1] for fact in facts(one.ana).values()) == ["mailer", "office", "search"]
    assert facts(one.ana) == facts(two.ana)


@slow
def test_a_text_is_embedded_once_for_all_replicas(cluster, monkeypatch):
    from memfs.providers.embed_local import LocalEmbedder

    monkeypatch.setenv("MEMFS_EMBEDDER", "local")
    embed, stored = LocalEmbedder.embed, []

    def counting(self, texts, queries=0):
        stored.extend(() if queries else texts)
        return embed(self, texts, queries)

    monkeypatch.setattr(LocalEmbedder, "embed", counting)
    one = cluster.replica()
    settled(cluster)
    post(one.ana, "remember", text="The office dog is a beagle.")
    say(one.ana, "The vault word is zebrafinch.")
    settled(cluster)
    assert "The office dog is a beagle." in stored

    def recalled(replica):
        assert not replica.ana.get("/api/status").json()["unembedded"]
        return replica.ana.get("/api/recall?query=which puppy is at the office?").json()["hits"]

    stored.clear()
    assert recalled(cluster.replica()) == recalled(one) != []
    assert set(stored) <= {"puppy"}  # a word of the query

    def has(text):
        return bool(sql(cluster, "SELECT 1 FROM vectors WHERE text_hash = %s", text_hash(text)))

    assert has("zebrafinch") and has("The vault word is zebrafinch.") and not has("puppy")
    with Memory(cluster.operator.vault("ana")) as memory:
        memory.purge(text="zebrafinch")
    assert not has("zebrafinch") and not has("The vault word is zebrafinch.")
    assert has("The office dog is a beagle.")


@slow
def test_a_job_that_a_dead_replica_had_taken_is_done_by_another(cluster, monkeypatch):
    monkeypatch.setattr(jobs, "ROUND_SECONDS", 0.2)
    with Memory(cluster.operator.vault("ana")) as memory:
        memory.add([{"role": "user", "content": "I live in Lisbon."}])
    sql(cluster, "UPDATE procrastinate_jobs SET status = 'doing'")
    one = cluster.replica()
    assert eventually(lambda: facts(one.ana), 30)


@slow
def test_a_job_that_a_stopping_replica_breaks_off_is_done_by_another(cluster, monkeypatch):
    begun, over = threading.Event(), threading.Event()
    with Memory(cluster.operator.vault("ana")) as memory:
        memory.add([{"role": "user", "content": "I live in Lisbon."}])
    sql(cluster, "DELETE FROM procrastinate_jobs WHERE args ->> 'vault' = 'ben'")
    with monkeypatch.context() as patch, cluster.hubs.open(cluster.place) as hub:
        patch.setattr(upkeep, "CLOSING_SECONDS", 0.2)
        patch.setattr(jobs.Queued, "_distill", lambda *_: (begun.set(), over.wait()))
        with serving(create_app(Site(hub))):
            assert begun.wait(60)
        eventually(lambda: sql(cluster, "SELECT status FROM procrastinate_jobs") != [("doing",)])
        over.set()
    one = cluster.replica()
    assert eventually(lambda: facts(one.ana), 30)


@slow
def test_what_failed_on_one_replica_shows_on_all(cluster):
    with Memory(cluster.operator.vault("ana")) as memory, workspace_of(memory).store.indexing():
        problems.record(memory.path, "the writer", "The model is down.")
    assert "The model is down." in cluster.replica().ana.get("/api/status").json()["problems"][0]


@slow
def test_the_schema_migrates_itself_and_an_older_memfs_refuses_it(cluster, monkeypatch):
    one = cluster.replica()
    fact = post(one.ana, "remember", text="The office plant is a fern.")
    with monkeypatch.context() as newer:
        newer.setattr(schema, "STEPS", [*schema.STEPS, "ALTER TABLE vaults ADD COLUMN colour TEXT"])
        for _ in range(2):
            with cluster.hubs.open(cluster.place) as hub, Memory(hub.vault("ana")) as memory:
                assert memory.facts()[0].id == fact["id"]
    assert sql(cluster, "SELECT version, (SELECT count(colour) FROM vaults) FROM hub") == [(len(schema.STEPS) + 1, 0)]
    assert [one.ana.get(path).status_code for path in ("/api/facts", "/readyz")] == [503, 503]
    with pytest.raises(MemfsError, match="Upgrade"), cluster.hubs.open(cluster.place) as hub:
        hub.exists()
