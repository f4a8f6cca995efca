"""The wiki that a writer makes of an attached folder."""

import os
import random
import re

import pytest
from projects.repos import FIRING, README, WikiModel, git, save
from serving import eventually
from standin import write
from vaults import append, edit, files_holding, line_of, sound, tracked, watching

from memfs import MemfsError, writing
from memfs.memory import workspace_of
from memfs.pages.prose import Wanted, blocks_of, patched

STALE = "Its sources have changed"


@pytest.fixture
def overview(memory, repo):
    memory.attach(repo)
    write(memory, WikiModel())
    return memory.path / "wiki/kiln/Overview.md"


def id_of(page, words):
    return line_of(page, words).split("^")[-1].strip()


def test_each_paragraph_cites_its_source_and_the_pages_link_to_each_other(memory, overview):
    firing = overview.with_name("Firing.md")
    assert re.search(
        r"## Releasing\n\nA release is tagged.* \[\[transcripts/.*\|README.md:7\]\] \^g-", overview.read_text()
    )
    assert "[[wiki/kiln/Firing|Firing]]" in overview.read_text() and "|Overview]]" in firing.read_text()
    (code,) = memory.trace(id_of(firing, "cracks above")).children
    assert (code.path, code.line) == ("kiln/firing.py", 6) and "return 150" in code.text
    hit = memory.recall("how many approvals", layer="page").hits[0]
    assert hit.project == "kiln" and memory.trace(hit.id).id == id_of(overview, "approvals")
    passage = memory.recall("how many approvals", layer="note").hits[0]
    assert [node.id for node in memory.trace(passage.id, up=True).children] == [id_of(overview, "approvals")]
    assert write(memory, WikiModel()) == ""
    sound(memory)


def test_only_what_passes_both_checks_is_shown_and_it_stays_text(memory, repo):
    texts = [
        "Kiln uses `blast_mode`.",
        "Kiln fires 9 pots.",
        "Kiln never fires.",
        "Kiln fires well.",
        "Kiln ![[x]] <b>",
    ]
    extra = [{"text": text, "sources": [1]} for text in texts] + [{"text": "Kiln is uncited.", "sources": [99]}]
    verdicts = {"Kiln never fires.": "unsupported", "Kiln fires well.": "Kiln fires."}
    memory.attach(repo)
    told = write(memory, WikiModel(cues=(), extra=extra, verdicts=verdicts, plan={"Overview": ["README.md"]}))
    assert "its source lacks blast" in told and "the number 9" in told and "must cite" in told
    blocks = blocks_of(text := (memory.path / "wiki/kiln/Overview.md").read_text())
    assert [block.text for block in blocks.values()][:2] == ["Kiln fires.", "Kiln ![[x]] <b>"] and "![[" not in text


def test_a_model_that_passes_false_lines_writes_nothing_until_another_does_it_again(memory, repo, monkeypatch):
    memory.attach(repo)
    with monkeypatch.context() as patch:
        patch.setattr("standin.FALSE", set())
        write(memory, WikiModel())
    assert not (memory.path / "wiki/kiln/Overview.md").exists()
    writing.jobs_of(workspace_of(memory)).reread()
    write(memory, WikiModel())
    assert "Fridays" in (memory.path / "wiki/kiln/Overview.md").read_text()


def test_sources_that_disagree_are_shown_as_such(memory, repo):
    save(repo, {"RELEASE.md": "A release needs three approvals."})
    both = {"text": "README.md asks two approvals, and RELEASE.md three.", "sources": [2, 4], "disagree": True}
    memory.attach(repo)
    write(memory, WikiModel(cues=(), extra=[both], plan={"Overview": ["README.md", "RELEASE.md"]}))
    line = line_of(memory.path / "wiki/kiln/Overview.md", "approvals")
    assert line.startswith("**The sources disagree.**") and "|README.md:7]]" in line and "|RELEASE.md:1]]" in line


def test_a_changed_source_marks_its_paragraph_at_once_and_only_that_is_rewritten(memory, repo, overview):
    id, others = id_of(overview, "Fridays"), [line_of(overview, words) for words in ("fires pottery", "locked")]
    save(repo, {"README.md": README.replace("Fridays", "Tuesdays")})
    assert STALE in memory.recall("release tagged", layer="page").text and overview.read_text().count(STALE) == 1
    assert memory.trace(id).children[0].notes == ("the file no longer says this",)
    write(memory, model := WikiModel(extra=[{"replaces": 1, "text": "Kiln is a release.", "sources": [1]}]))
    assert len(model.prompts) == 2 and STALE not in overview.read_text() and id_of(overview, "Tuesdays") == id
    assert [line_of(overview, words) for words in ("fires pottery", "locked")] == others
    sound(memory)


def test_a_source_that_returns_clears_the_mark_and_one_that_is_gone_takes_its_paragraph(memory, repo, overview):
    firing, before = overview.with_name("Firing.md"), tracked(memory.path)
    save(repo, {"kiln/firing.py": "import os\n\n\n" + FIRING + "\n\ndef cool(): ...\n"})
    assert memory.trace(id_of(firing, "cracks")).children[0].line == 9 and STALE not in firing.read_text()
    save(repo, {"kiln/firing.py": FIRING.replace("return 150", "return 140")})
    memory.sync()
    assert STALE in line_of(firing, "cracks")
    git(repo, "checkout", ".")
    assert write(memory, WikiModel()) == "" and firing.read_text().endswith(
        before["wiki/kiln/Firing.md"].decode()[-300:]
    )
    save(repo, {"README.md": README.partition("## Cooling")[0]})
    write(memory, WikiModel())
    assert "locked" not in overview.read_text() and "Cooling" not in overview.read_text()


@pytest.mark.slow
def test_the_watcher_marks_a_paragraph_with_no_other_command(memory, repo, overview):
    with watching(memory.path) as watcher:
        (memory.path / "Mark.md").write_text("mark")
        watcher.until("Mark.md")
        save(repo, {"README.md": README.replace("Fridays", "Tuesdays")})
        eventually(lambda: STALE in overview.read_text())
    assert STALE in line_of(overview, "Fridays")


def test_a_number_is_found_in_code_that_groups_its_digits(memory, repo):
    save(repo, {"kiln/firing.py": "MOST_WATTS = 12_000\n"})
    memory.attach(repo)
    said = [{"sources": [1], "text": f"It draws at most {watts} watts."} for watts in ("12,000", "13,000")]
    write(memory, WikiModel(plan={"Power": ["kiln/"]}, extra=said))
    text = (memory.path / "wiki/kiln/Power.md").read_text()
    assert "12,000" in text and "13,000" not in text


def test_a_paragraph_on_a_fact_is_marked_when_that_is_corrected(memory, repo):
    stated = memory.remember("A firing of stoneware takes eleven hours.", project="kiln")
    memory.attach(repo)
    write(memory, model := WikiModel(cues=("firing of stoneware",), plan={"Stoneware firing": []}))
    page = memory.path / "wiki/kiln/Stoneware firing.md"
    assert memory.trace(id_of(page, "eleven")).children[0].id == stated.id
    memory.correct(stated.id, "A firing of stoneware takes nine hours.")
    assert STALE in line_of(page, "eleven")
    write(memory, model)
    assert "nine hours" in page.read_text() and "eleven" not in page.read_text()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_persons_edits_stand(memory, repo, overview, newline):
    edit(overview, "tagged on Fridays", "tagged on\nany day")
    edit(overview, line_of(overview, "locked"), "")
    append(overview, "\nAsk Ilse for the shed's key.\n")
    overview.write_bytes(overview.read_bytes().replace(b"\n", newline.encode()))
    overview.with_name("Firing.md").unlink()
    save(repo, {"README.md": README.replace("Fridays", "Tuesdays").replace("80", "70").replace("a sched", "one sched")})
    write(memory, model := WikiModel())
    text = overview.read_bytes().decode()
    assert f"tagged on{newline}any day" in text and "shed's key" in text and "on one schedule" in text
    assert not re.search(f"Tuesdays|locked|{STALE}|Firing", text) and not overview.with_name("Firing.md").exists()
    assert (
        "any day" in memory.recall("release tagged", layer="page").text and "not to be said again" in model.prompts[0]
    )
    assert text.count("\n") == text.count(newline)
    sound(memory)


def test_a_page_that_is_left_empty_is_written_again_and_an_unreadable_one_stops_no_other(memory, repo, overview):
    overview.write_text("")
    os.utime(overview, (1, 1))
    memory.distill()
    assert "Fridays" in overview.read_text()
    firing = overview.with_name("Firing.md")
    before = firing.read_bytes()
    os.truncate(firing, 65 << 20)
    save(repo, {"README.md": README.replace("Fridays", "Tuesdays"), "kiln/firing.py": FIRING.replace("150", "140")})
    memory.sync()
    write(memory, WikiModel())
    assert "Tuesdays" in overview.read_text() and not workspace_of(memory).store.index.work.wikis.waiting()
    firing.write_bytes(before)
    memory.sync()
    assert STALE in line_of(firing, "150")


def test_a_save_from_an_older_view_deletes_and_pins_nothing(memory, repo, overview):
    opened = overview.read_text()
    save(repo, {"README.md": README.replace("Fridays", "Tuesdays") + "\n## Shelves\n\nShelves get kiln wash.\n"})
    write(memory, WikiModel(cues=("is tagged", "kiln wash")))
    overview.write_text(opened + "\nMine.\n")
    memory.distill()
    assert all(words in overview.read_text() for words in ("Tuesdays", "kiln wash", "Mine."))


@pytest.mark.parametrize(
    ("name", "text"), [("Release.md", "# When is a release tagged?\n"), ("When is a release tagged.md", "")]
)
def test_a_persons_question_is_answered_and_kept_answered(memory, repo, overview, name, text):
    (page := overview.with_name(name)).write_text(text)
    (note := overview.with_name("Mine.md")).write_text("# Thoughts\n\nWhy not?\n")
    write(memory, WikiModel(cues=("is tagged",)))
    assert text in page.read_text() and "|README.md:7]]" in line_of(page, "Fridays") and "memfs" not in note.read_text()
    save(repo, {"README.md": README.replace("A release is tagged on Fridays, and needs two approvals.", "")})
    write(memory, WikiModel(cues=("is tagged",)))
    assert "do not answer this yet" in page.read_text() and "Fridays" not in page.read_text()
    save(repo, {"docs/ship.md": "Each release is tagged at noon."})
    write(memory, WikiModel(cues=("is tagged",)))
    assert "at noon" in page.read_text() and "do not answer" not in page.read_text()
    sound(memory)


def test_a_reworded_question_gets_a_new_answer(memory, overview):
    (page := overview.with_name("Q.md")).write_text("When is a release tagged?\n")
    write(memory, WikiModel())
    edit(page, "When is a release tagged?", "When is the door locked?")
    write(memory, WikiModel())
    assert "stays locked" in page.read_text() and "Fridays" not in page.read_text()


def test_a_job_whose_source_changes_while_it_is_out_comes_again(memory, repo):
    memory.attach(repo)
    model, workspace = WikiModel(plan={"Overview": ["README.md"]}), workspace_of(memory)
    while "Write the page" not in (job := writing.next_job(workspace)).prompt:
        writing.submit(workspace, job.id, model(job.prompt))
    save(repo, {"README.md": README.replace("Fridays", "Tuesdays")})
    memory.sync()
    writing.submit(workspace, job.id, model(job.prompt))
    write(memory, model)
    assert "Tuesdays" in (text := (memory.path / "wiki/kiln/Overview.md").read_text()) and "Fridays" not in text


@pytest.mark.parametrize("by_id", [False, True])
def test_a_purge_takes_a_paragraph_and_its_copy_and_the_writer_does_not_bring_them_back(memory, repo, overview, by_id):
    copy = memory.trace(id_of(overview, "Fridays")).children[0].id
    done = memory.purge(copy) if by_id else memory.purge(text="Fridays")
    assert "wiki/kiln/Overview.md" in done.pages and "kiln/README.md" in done.left[0]
    writing.jobs_of(workspace_of(memory)).reread()
    write(memory, WikiModel())
    assert not [name for name, data in tracked(memory.path).items() if b"Fridays" in data]
    assert "█" not in overview.read_text() and "locked" in overview.read_text()
    save(repo, {"README.md": README.replace("Fridays", "Tuesdays")})
    memory.purge(text="Fridays")
    assert files_holding(memory.path, b"fridays") == []
    sound(memory)


def test_a_purge_clears_what_the_code_no_longer_has(memory, repo, overview):
    save(repo, {"kiln/odd.py": "def wombat_password(): ..."})
    assert "kiln/kiln/odd.py" in memory.purge(text="wombat_password", dry_run=True).left[0]
    (repo / "kiln/odd.py").unlink()
    memory.purge(text="wombat_password")
    assert files_holding(memory.path, b"wombat") == []


@pytest.mark.parametrize("edited", [False, True])
def test_a_projects_name_is_purged_once_it_is_detached(memory, repo, edited):
    memory.attach(repo, name="zanzibar")
    write(memory, WikiModel())
    append(memory.path / "wiki/zanzibar/Overview.md", "\nMine.\n" * edited)
    with pytest.raises(MemfsError, match="Detach it first"):
        memory.purge(text="Zanzibar")
    memory.detach(repo)
    assert ("rename: wiki/zanzibar" in str(memory.purge(text="Zanzibar"))) == edited
    if edited:
        (memory.path / "wiki/zanzibar").rename(memory.path / "wiki/old")
        memory.purge(text="Zanzibar")
    assert files_holding(memory.path, b"zanzibar") == [] and not memory.recall("mugs cracked at their handles").hits
    sound(memory)


def test_check_finds_a_citation_whose_copy_is_lost(memory, overview):
    next(memory.path.glob("raw/*/cited-*")).unlink()
    assert "which is not in the vault" in " ".join(memory.check().problems)


def test_any_sequence_of_patches_keeps_the_persons_words_and_shows_the_rest_once():
    chance = random.Random(15)
    for _ in range(150):
        text, entries, theirs, removed = "# Page\n", {}, [], set()
        for turn in range(6):
            ids = sorted(chance.sample(range(8), chance.randint(0, 6)))
            wanted = [
                Wanted(f"g-{n:012}", ["", "A", "B", "C"][n // 2], f"Says {n} {chance.randint(0, 1)}.") for n in ids
            ]
            text, entries = patched(text, wanted, entries)
            assert patched(text, wanted, entries) == (text, entries) and "\n\n\n" not in text.rstrip()
            assert all(text.count(words) == 1 for words in theirs)
            own = {id: block for id, block in blocks_of(text).items() if "Mine" not in block.text}
            removed &= {each.id for each in wanted}
            expected = [each for each in wanted if each.id not in removed and not re.search(rf"Mine.*{each.id}", text)]
            assert sorted((id, b.heading, b.text) for id, b in own.items()) == [tuple(each) for each in expected]
            if own and (act := chance.randint(0, 3)) < 3:
                block, mine = chance.choice(list(own.values())), f"Mine {turn}."
                new = [f"{mine} ^{block.id}\n", f"{block.raw}\n{mine}\n", ""][act]
                text = text.replace(block.raw, new) if new else text.replace(f"\n{block.raw}", "")
                theirs += [mine] * bool(new)
                removed |= set() if new else {block.id}
