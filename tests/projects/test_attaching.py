"""Attaching a folder: what is read, what is left alone, and undoing it."""

import json
import os
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import apsw
import pytest
from projects.documents import docx, pdf
from projects.repos import README, WikiModel, commit, git, save
from standin import write
from vaults import edit, files_holding, sound, tracked

from memfs import MemfsError, Memory
from memfs.projects import documents, formats, listing

KEY = "ghp_" + "Zq3" * 12


def hit_for(memory, query):
    return memory.recall(query, layer="note").hits[0]


def test_a_passage_is_recalled_and_traces_to_its_file_and_line(memory, repo):
    project = memory.attach(repo)
    assert (project.name, project.commits, project.documents, project.code_files) == ("kiln", 2, 1, 1)
    node = memory.trace(hit_for(memory, "when is a release tagged").id)
    assert (node.layer, node.path, node.line) == ("source", "README.md", 7)
    assert git(repo, "rev-parse", "HEAD:README.md")[:7] in node.label
    assert memory.facts() == []
    sound(memory)


@pytest.mark.slow
def test_each_kind_of_document_is_read_and_one_that_cannot_be_is_named(memory, tmp_path):
    save(tmp_path / "papers", {
        "Glazes.PDF": pdf(["Cover", "Celadon needs a reducing atmosphere."]),
        "wheel.docx": docx(["# Wheel", "Centre the porcelain with wet hands."]),
        "slip.html": "<title>Slip</title>\n<p>Terracotta slip dries overnight.</p>",
        "locked.pdf": pdf(["Secret"], encrypted=True),
        "torn.docx": b"PK\x03\x04 and no more",
    })  # fmt: skip
    project = memory.attach(tmp_path / "papers")
    assert project.documents == 3 and "encrypted" in project.skipped["locked.pdf"] and "torn.docx" in project.skipped
    assert "page 2" in memory.trace(hit_for(memory, "celadon atmosphere").id).label
    assert memory.trace(hit_for(memory, "centre porcelain").id).notes == ("under Wheel",)
    assert memory.trace(hit_for(memory, "terracotta slip").id).line == 2
    assert "**locked.pdf** was skipped" in (memory.path / "wiki/papers/Sources.md").read_text()


@pytest.mark.slow
def test_attaching_again_tries_what_was_skipped(memory, tmp_path, monkeypatch):
    save(tmp_path / "papers", {"a.md": "Glazes.", "wheel.docx": docx(["Centre the porcelain."])})
    os.utime(tmp_path / "papers/wheel.docx", (1, 1))
    with monkeypatch.context() as patched:
        patched.setattr(formats, "largest", lambda file: 100)
        assert list(memory.attach(tmp_path / "papers").skipped) == ["wheel.docx"]
    assert memory.projects()[0].skipped and not memory.attach(tmp_path / "papers").skipped


def test_the_index_page_lists_documents_with_their_headings_and_links(memory, repo):
    save(repo, {"docs/glaze.md": "# Glaze <b>![[x]]\n\nSee [the start](../README.md).\n\n## Mixing\n\nStir.\n"})
    memory.attach(repo)
    page = (memory.path / "wiki/kiln/Sources.md").read_text()
    readme = next(line for line in page.splitlines() if line.startswith("**README.md**"))
    assert "Releasing · Cooling" in readme and f"Links to [[#^{readme[-14:]}|README.md]]" in page
    assert "<b>" not in page.replace("\\<", "") and "![[" not in page
    (repo / "docs/glaze.md").unlink()
    memory.sync()
    assert "docs/" not in (memory.path / "wiki/kiln/Sources.md").read_text()


def test_what_is_ignored_linked_or_secret_is_not_read_and_the_folder_stays_as_it_was(memory, repo, tmp_path):
    save(tmp_path / "outside", {"far.md": "The wombat is outside."})
    (repo / "near.md").symlink_to(tmp_path / "outside/far.md")
    (repo / "linked").symlink_to(tmp_path / "outside")
    save(repo, {".gitignore": "build/\n", "build/a.md": "wombat", "docs/.gitignore": "*.txt", "docs/b.txt": "wombat"})
    save(repo, {"node_modules/x/c.md": "wombat", "env/pyvenv.cfg": "", "env/d.py": "wombat = 1"})
    commit(repo, f"Use the token {KEY}", {"keys.md": f"The token is {KEY}.", "keys.py": f"def f(t='{KEY}'): ..."})
    before = {path: path.read_bytes() for path in repo.rglob("*") if path.is_file()}
    memory.attach(repo)
    memory.code("why", "ramp_rate")
    assert files_holding(memory.path, b"wombat") == files_holding(memory.path, KEY.lower().encode()) == []
    assert {path: path.read_bytes() for path in repo.rglob("*") if path.is_file()} == before


def test_no_program_that_the_repository_names_is_run(memory, repo, tmp_path):
    (program := tmp_path / "program").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    signed = git(repo, "cat-file", "commit", "HEAD").replace("\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n\n", 1)
    (tmp_path / "signed").write_text(signed + "\n")
    git(repo, "update-ref", "HEAD", git(repo, "hash-object", "-t", "commit", "-w", tmp_path / "signed"))
    save(repo, {".gitattributes": "* diff=x filter=x\n"})
    for name in ("core.fsmonitor", "core.pager", "gpg.program", "diff.external", "diff.x.textconv", "filter.x.clean"):
        git(repo, "config", name, str(program))
    git(repo, "config", "log.showSignature", "true")
    memory.remember("`old_helper` is slow.", project="kiln", valid_at="2026-01-01")
    assert memory.attach(repo).problems == ()
    assert "Cap ramp_rate" in memory.code("why", "ramp_rate") and "Begin" in memory.code("why", "firing.py")
    assert not (tmp_path / "ran").exists()


def test_only_what_changed_is_read_again(memory, repo, monkeypatch):
    save(repo, {"other.md": "Shelves are wiped on Mondays."})
    memory.attach(repo)
    kept, read, reading = hit_for(memory, "door locked").id, [], documents.formats.Reader.read
    monkeypatch.setattr(documents.formats.Reader, "read", lambda *each: read.append(each[1]) or reading(*each))
    save(repo, {"README.md": README.replace("Fridays", "Tuesdays").replace("# Kiln\n", "# Kiln\n\n\n")})
    (repo / "other.md").touch()
    assert "Tuesdays" in hit_for(memory, "release tagged").text and "Fridays" not in memory.recall("Fridays").text
    assert read == ["README.md"] and memory.trace(kept).line == 13
    git(repo, "checkout", "README.md")
    assert "Fridays" in hit_for(memory, "release tagged").text


def test_distill_links_the_code_that_an_edit_left_pending(memory, repo, monkeypatch):
    monkeypatch.setattr("memfs.projects.code.graph.SECONDS_FOR_A_FILE", 0)
    graph = memory.attach(repo).code
    save(repo, {"plan.py": "from kiln.firing import fire_load\n\nfire_load(1)\n"})
    memory.sync()
    with closing(apsw.Connection(str(graph.database))) as db:
        assert db.execute("SELECT count(*) FROM pending").get == 1
        memory.distill()
        assert db.execute("SELECT count(*) FROM pending").get == 0
    assert "plan.py" in memory.code("callers", "fire_load")


def test_a_file_that_trips_its_reader_is_skipped_and_stops_no_recall(memory, repo, monkeypatch):
    monkeypatch.setattr("memfs.projects.code.readers.reader.Reader.call", lambda *_: [][0])
    assert "fails on its syntax" in memory.attach(repo).skipped["kiln/firing.py"]
    assert "Fridays" in hit_for(memory, "when is a release tagged").text


def test_a_folder_that_is_out_of_reach_loses_nothing(memory, repo, tmp_path):
    memory.attach(repo)
    write(memory, WikiModel())
    before = tracked(memory.path)
    repo.rename(tmp_path / "away")
    assert "is missing or empty" in memory.status().problems[0]
    assert "Fridays" in hit_for(memory, "release tagged").text and tracked(memory.path) == before
    assert memory.attach(tmp_path / "away", name="kiln").problems == () and tracked(memory.path) == before


@pytest.mark.skipif(not hasattr(os, "seteuid"), reason="needs POSIX permissions")
def test_a_subfolder_that_may_not_be_read_keeps_its_files_in_silence(capfd):
    with tempfile.TemporaryDirectory() as name:
        save(root := Path(name), {"locked/in/a.md": "", "b.md": ""})
        before, user = listing.listing(root), os.geteuid()
        root.chmod(0o755)
        (root / "locked").chmod(0)
        os.seteuid(user or 65534)  # root may read anything
        try:
            assert list(listing.listing(root)) == ["b.md"] and listing.listing(root, before).keys() == before.keys()
        finally:
            os.seteuid(user)
    assert capfd.readouterr().err == ""


def test_the_index_is_disposable(root, repo):
    with Memory.init(root) as memory:
        memory.attach(repo)
        write(memory, WikiModel())
        first, before = hit_for(memory, "release tagged").id, tracked(root)
    shutil.rmtree(root / ".memfs")
    with Memory(root) as memory:
        assert hit_for(memory, "release tagged").id == first and "fire_load" in memory.code("callers", "ramp_rate")
        memory.reindex()
        assert write(memory, WikiModel()) == "" and tracked(root) == before
    assert not [name for name, data in before.items() if str(repo).encode() in data]


def test_a_machine_without_the_folder_reads_the_wiki_and_changes_none_of_it(memory, repo, tmp_path):
    memory.attach(repo)
    write(memory, WikiModel())
    shutil.copytree(memory.path, tmp_path / "clone", ignore=shutil.ignore_patterns(".memfs"))
    with Memory(tmp_path / "clone") as clone:
        clone.distill()
        (source,) = clone.trace(clone.recall("release tagged", layer="page").hits[0].id).children
        assert (source.path, source.line) == ("README.md", 7) and clone.projects() == []
        assert tracked(clone.path) == tracked(memory.path)
        sound(clone)


def test_a_vault_that_is_moved_keeps_what_it_read_and_asks_for_the_folder(root, repo, tmp_path):
    with Memory.init(root) as memory:
        memory.attach(repo)
    with Memory(root.rename(tmp_path / "moved")) as memory:
        assert "Attach it again" in memory.status().problems[0] and "Fridays" in hit_for(memory, "release").text
        assert "fire_load" in memory.code("callers", "ramp_rate") and "Stoneware" in memory.code("why", "ramp_rate")
        assert memory.attach(repo).problems == ()


def test_detach_undoes_it_but_for_a_persons_words_and_attaching_again_costs_nothing(memory, repo):
    memory.attach(repo)
    write(memory, WikiModel())
    edit(memory.path / "wiki/kiln/Overview.md", "stays locked above 80", "stays bolted above 60")
    assert memory.detach(repo) == "kiln"
    assert not memory.recall("stoneware mugs cracked at their handles").hits and not memory.recall("Fridays").hits
    assert [path.name for path in (memory.path / "wiki/kiln").iterdir()] == ["Overview.md"]
    assert "bolted" in memory.recall("door bolted").text and not list(memory.path.glob(".memfs/code-*.db"))
    assert not list(memory.path.glob("transcripts/*commits*")) and memory.status().writer.unread == 0
    with pytest.raises(MemfsError, match="No folder is attached"):
        memory.code("map")
    sound(memory)

    memory.attach(repo)
    assert write(memory, WikiModel()) == "" and "handles" in memory.recall("stoneware mugs cracked").text
    overview = (memory.path / "wiki/kiln/Overview.md").read_text()
    assert "Fridays" in overview and "bolted" in overview and "locked" not in overview
    sound(memory)
    (memory.path / "wiki/kiln/Overview.md").unlink()
    memory.detach(repo)
    assert not (memory.path / "wiki/kiln").exists()


def test_what_cannot_be_attached_is_refused_with_its_cause(memory, repo, tmp_path, home, monkeypatch):
    save(tmp_path, {"a/docs/x.md": "One.", "b/Docs/x.md": "Two.", "file": ""})
    memory.attach(tmp_path / "a/docs")
    for folder, name, cause in [
        (tmp_path / "file", None, "no folder"), (memory.path, None, "in the vault"), (home, None, "far more"),
        (tmp_path / "b/Docs", None, "another --name"), (tmp_path / "a/docs", "else", "attached already"),
        (repo, "a/b", "no slash"), (repo, " ", "1 to 60"),
    ]:  # fmt: skip
        with pytest.raises(MemfsError, match=cause):
            memory.attach(folder, name=name)
    monkeypatch.setattr(listing, "MOST_FILES", 1)
    with pytest.raises(MemfsError, match="more than 1 files"):
        memory.attach(repo)
    assert [project.name for project in memory.projects()] == ["docs"]


def test_a_vault_inside_the_folder_is_not_read_and_an_ignored_wiki_folder_stays_private(repo):
    with Memory.init(repo / "memory") as memory:
        save(memory.path, {"wiki/diary.md": "The wombat is mine."})
        (memory.path / "memfs.yaml").write_text('format: 2\nignore: ["wiki/*"]\n')
        project = memory.attach(repo)
        assert project.documents == 1 and "paths" in project.problems[0] and not memory.recall("wombat").hits
        assert write(memory, WikiModel()).count("Taken") == 1 and not (memory.path / "wiki/kiln").exists()


@pytest.mark.slow
def test_the_commands(cli, memory, repo):
    assert "To have this repository's" in cli("connect", "cursor", cwd=repo).stdout
    assert "Attached kiln: 2 commits, 1 document and 1 file" in cli("connect", "cursor", "--attach", cwd=repo).stdout
    assert "fire_load" in cli("code", "callers", "ramp_rate").stdout
    assert "Cap ramp_rate" in cli("code", "why", "firing.py", cwd=repo / "kiln").stdout
    assert json.loads(cli("status", "--json").stdout)["projects"][0]["commits"] == 2
    assert "writing the wiki takes" in cli("write", "--dry-run").stdout
    assert "Unknown action" in cli("code", "explain", "x", check=False).stderr
    assert "Detached kiln" in cli("detach", cwd=repo / "kiln").stdout
