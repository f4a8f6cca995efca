"""The hub and the folder each refuse what would do harm, and say why."""

import base64
import json
import shutil
from contextlib import contextmanager

import pytest
from serving import serving
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse
from starlette.routing import Route
from vaults import append, tracked

from memfs import MemfsError
from memfs.server.api import files
from memfs.transfer import folder
from memfs.transfer.manifest import LARGEST, digest

UNSAFE = [
    "../outside.md", "/outside.md", "a/../../outside.md", "a//b.md", "a/", ".memfs/index.db", "a/.git/config",
    "a\\b.md", "a\0b.md", "C:b.md", "GIT~1/config", "memfs.yaml.", "a/memfs.yaml", "a/Memfs.YAML/b.md", "x" * 256,
    "a/" * 64 + "b.md", "Plan (conflicted copy).md",
]  # fmt: skip
KEPT = [
    "memfs.yaml", "memfs-templates/scene.md.j2", "MEMFS-templates/scene.md.j2", "scenes", "persona.md/a.md",
    "Ledger/a.jsonl", "raw/2031-01-01", "ledger/a.jsonl/b.jsonl", "refs/a.txt", "Fine.md/a.md", "Fine.md",
    "scenes/kiln.md/a.md",
]  # fmt: skip


def change(path, content, **more):
    return {"path": path, "content": content and base64.b64encode(content).decode(), **more}


def refused(ana, status, *changes):
    """The answer to a batch that also holds a sound change, which must not be made."""
    before, body = ana.files(), json.dumps({"changes": [change("Fine.md", b"Fine."), *changes]})
    answer = ana.client.post("/api/files", content=body, headers={"Content-Type": "application/json"})
    assert (answer.status_code, ana.files()) == (status, before), (changes[0]["path"], answer.text)
    return answer.text


def record(**fields):
    line = {"v": 2, "id": "l-000000000000", "type": "archive", "target": "f-000000000000"}
    return json.dumps(line | {"clock": "2026-06-10T09:00:00.000Z-0000-laptop", **fields}).encode()


@contextmanager
def impostor(answer):
    with serving(Starlette(routes=[Route("/{path:path}", answer)]), wait=False) as url:
        yield url


def test_the_hub_takes_and_serves_no_unsafe_path(ana):
    for path in (*UNSAFE, *KEPT):
        assert "cannot take" in refused(ana, 400, change(path, b"Words."))
    assert [path for path in (*UNSAFE, "scenes", "") if ana.read(path) is not None] == []


def test_a_batch_is_refused_whole_with_its_cause(ana):
    (ledger,) = [path for path in ana.files() if path.startswith("ledger/")]
    page = ana.client.get("/api/scenes").json()["items"][0]["id"]
    assert "persona.md has changed" in refused(ana, 409, change("persona.md", b"Mine.", expected=digest(b"Old.")))
    assert "has changed" in refused(ana, 409, change("persona.md", None))
    assert "has changed" in refused(ana, 409, change("scenes/again.md", b"Mine.", page=page))
    assert "only added to" in refused(ana, 400, change(ledger, None, expected=digest(ana.read(ledger))))
    assert "Line 2" in refused(ana, 400, change(ledger, record() + b"\n{}"))
    assert "--purge" in refused(ana, 400, change(ledger, record(type="purge", body={"spans": []})))
    assert "base64" in refused(ana, 400, {"path": "a.md", "content": "?!"})
    assert "5 MiB" in refused(ana, 413, change("film.mov", bytes(LARGEST + 1)))


def test_stored_evidence_is_not_reworded_and_purged_words_do_not_return(ana):
    ana.post("offload", task="firing", output="Penrose " + "cone 6 reached\n" * 1000)
    ana.post("distill")
    evidence = {path: data for path, data in ana.files().items() if path.endswith((".jsonl", ".txt"))}
    with ana.on_the_hub() as memory:
        memory.purge(text="Penrose")
    before = ana.files()
    ana.post("files", changes=[change(p.replace(".jsonl", "x.jsonl"), data) for p, data in evidence.items()])
    assert ana.files() == before


def test_only_the_callers_own_vault_travels_and_an_agent_only_pulls(ana, account):
    bot = account("agent")
    ana.post("share", page=None, visibility="agent", agents=[bot.name])
    for route in ("files", "file"):
        assert bot.client.get(f"/api/{route}", params={"vault": ana.name, "path": "persona.md"}).status_code == 403
    (root := bot.folder()).joinpath("Plan.md").write_text("Mine.")
    with pytest.raises(MemfsError, match="An agent's key cannot push"):
        bot.push(root)
    assert bot.read("Plan.md") is None


def test_a_long_manifest_and_a_long_file_come_in_parts(ana, monkeypatch):
    expected = ana.files()
    monkeypatch.setattr(files, "MOST_ENTRIES", 2)
    monkeypatch.setattr(files, "MOST_BYTES", 500)
    assert {path: data for path, data in tracked(ana.folder()).items() if path[0] != "."} == expected


def test_a_folder_is_one_accounts_and_begins_empty(ana, account, tmp_path):
    root = ana.folder()
    before = tracked(root)
    with pytest.raises(MemfsError, match=f"holds the vault of {ana.name}"):
        account().push(root)
    assert tracked(root) == before
    with pytest.raises(MemfsError, match="is not empty"):
        folder.pull(tmp_path, ana.key, ana.url)
    with pytest.raises(MemfsError, match="MEMFS_KEY is unknown"):
        folder.pull(tmp_path / "new", "memfs_key_none", ana.url)
    assert not (tmp_path / "new").exists()


def test_a_folder_from_elsewhere_does_not_say_where_the_key_goes(ana, tmp_path):
    root = shutil.copytree(ana.folder(), tmp_path / "copy")
    append(root / "scenes/kiln.md", "\nAsk Oyelaran.\n")
    with pytest.raises(MemfsError, match="was not pulled here"):
        ana.push(root)
    folder.pull(root, ana.key, ana.url)
    ana.push(root)
    assert b"Oyelaran" in ana.read("scenes/kiln.md")


@pytest.mark.parametrize(
    "url, cause", [("http://hub.invalid", "Use https"), ("hub.invalid", "not a hub's"), ("https://a:b@", "not a hub's")]
)
def test_a_key_goes_to_no_unsafe_address(root, monkeypatch, url, cause):
    monkeypatch.setattr("httpx.Client", None)  # so that no request can be made
    with pytest.raises(MemfsError, match=cause):
        folder.pull(root, "memfs_key_none", url)


def listing(path):
    return JSONResponse(
        {"vault": "ana", "more": False, "items": [{"path": path, "size": 0, "digest": "", "page": None}]}
    )


def test_what_is_no_honest_hub_writes_nothing(tmp_path):
    cases = [(listing(path), "is refused") for path in UNSAFE]
    cases += [(RedirectResponse("/elsewhere"), "redirects"), (HTMLResponse("<p>Hello"), "does not answer as a hub")]
    answers = []
    with impostor(lambda request: answers.pop()) as url:
        for answer, cause in cases:
            answers.append(answer)
            with pytest.raises(MemfsError, match=cause):
                folder.pull(tmp_path / "new", "memfs_key_none", url)
    assert list(tmp_path.iterdir()) == []


def test_a_rate_limit_is_waited_out(root):
    answers = [listing("a.md"), JSONResponse({"error": "Too fast.", "hint": ""}, 429, {"Retry-After": "0"})]
    with impostor(lambda request: answers.pop()) as url, pytest.raises(MemfsError, match=r"gave no memfs\.yaml"):
        folder.pull(root, "memfs_key_none", url)


def test_the_commands_say_what_they_did(ana, cli, root, monkeypatch):
    assert "MEMFS_KEY" in cli("pull", ana.url, root, check=False).stderr
    monkeypatch.setenv("MEMFS_KEY", ana.key)
    assert cli("pull", ana.url, root).stdout.startswith("Pulled 6 files into ")
    (root / "Plan.md").write_text("Fire on Friday.")
    (root / "film.mov").write_bytes(bytes(LARGEST + 1))
    done = cli("push")
    assert (done.stdout, done.stderr) == (
        "Pushed 1 file.\n",
        "memfs: film.mov was left out: it is larger than 5 MiB.\n",
    )
