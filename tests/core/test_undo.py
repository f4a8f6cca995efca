"""Undo undoes, in an editor and by an act's id. A stale buffer and half a save delete nothing."""

import os
import shutil

import pytest
from vaults import append, commit, edit, fact_with, git, line_of, page_of, said, sound, texts, tick

from memfs import MemfsError, Memory
from memfs.sync import intake

PORTS = [f"Service {name}x listens on port {8000 + n}." for n, name in enumerate("ABCD")]


@pytest.fixture
def page(memory):
    for text in PORTS:
        memory.remember(text, project="billing")
    return page_of(memory, "Service Ax")


SLIPS = {
    "delete": lambda page: edit(page, line_of(page, "Bx"), ""),
    "reword": lambda page: edit(page, "port 8001", "port 81"),
    "strike": lambda page: edit(page, PORTS[1], f"~~{PORTS[1]}~~"),
    "move": lambda page: page.write_text(
        page.read_text().replace(line := line_of(page, "Bx"), "") + f"\n## Old\n{line}"
    ),
    "change": lambda page: edit(page, "port 8001.", "port 81. (changed today)"),
}


def shown(memory, page):
    memory.sync()
    return texts(memory), [line for line in page.read_text().splitlines() if line[:1] in ("-", "#")]


@pytest.mark.parametrize("slip", SLIPS)
def test_undo_and_redo_in_an_editor_that_keeps_its_buffer(memory, page, slip):
    original, before = page.read_text(), shown(memory, page)
    SLIPS[slip](page)
    slipped, after = page.read_text(), shown(memory, page)
    assert after != before
    for _ in range(2):
        page.write_text(original)
        assert shown(memory, page)[0] == before[0] and [x for x in shown(memory, page)[1] if x != "## Old"] == before[1]
        page.write_text(slipped)
        assert shown(memory, page)[0] == after[0]
    sound(memory)


def test_git_checkout_of_a_page_undoes_every_edit_since_and_keeps_what_is_new(memory, page, root):
    git(root, "init")
    commit(root)
    for old, new in ((line_of(page, "Ax"), ""), ("port 8001", "port 81"), ("port 81", "port 82")):
        edit(page, old, new)
        memory.sync()
    memory.remember("Service Ex listens on port 8004.", project="billing")
    git(root, "checkout", "--", page)
    assert texts(memory) == [*PORTS, "Service Ex listens on port 8004."]
    assert all(text in page.read_text() for text in texts(memory))
    sound(memory)


def test_one_of_two_slips_can_be_undone(memory, page):
    edit(page, "port 8000", "port 80")
    first = page.read_text()
    page.write_text(first.replace("port 8001", "port 81"))
    memory.sync()
    page.write_text(first)
    assert texts(memory, history=True) == ["Service Ax listens on port 80.", *PORTS[1:]]


def test_a_second_windows_buffer_deletes_no_bullet_and_loses_no_wording(memory, page, root):
    stale = page.read_text()
    page.write_text(stale.replace("port 8000", "port 80") + "- The cache is cleared nightly.\n")
    memory.sync()
    page.write_text(stale.replace("port 8003", "port 83"))
    assert texts(memory) == [*PORTS[:3], "Service Dx listens on port 83.", "The cache is cleared nightly."]
    assert fact_with(memory, "port 80.").status == "waiting" and "port 80." in (root / "inbox.md").read_text()


def test_a_save_undoes_no_command_and_no_other_devices_edit(memory, page, root, tmp_path):
    stale = page.read_text()
    edit(page, line_of(page, "Ax"), "")
    memory.correct(fact_with(memory, "Bx").id, "Service Bx is gone.")
    wanted = texts(memory)
    other = shutil.copytree(root, tmp_path / "other", ignore=shutil.ignore_patterns(".memfs"))
    (other / page.relative_to(root)).write_text(stale)  # the ledger has arrived there, and the page has not
    with Memory(other) as clone:
        assert texts(clone) == wanted
    page.write_text(stale)
    assert texts(memory) == sorted([PORTS[0], *wanted])


def test_a_bullet_can_be_deleted_again_after_a_command_restored_it(memory, page):
    for _ in range(2):
        edit(page, line_of(page, "Bx"), "")
        assert PORTS[1] not in texts(memory)
        memory.restore(fact_with(memory, "Bx").id)


def test_a_tick_and_an_amendment_are_undone_too(memory, root):
    (id,) = memory.add([said("I am allergic to latex.")], "s")
    memory.distill()
    inbox, transcript = root / "inbox.md", page_of(memory, "latex", "transcripts")
    saved = {path: path.read_text() for path in (inbox, transcript)}
    tick(memory, "latex", "reject")
    edit(transcript, "> I am allergic to latex", "> I am allergic to lace")
    assert texts(memory) == []
    for path, text in saved.items():
        path.write_text(text)
    assert len(texts(memory)) == 1 and "lace" not in transcript.read_text()
    assert [hit.text for hit in memory.recall("allergic", layer="event").hits if hit.id == id] == [
        "I am allergic to latex."
    ]


@pytest.mark.slow
def test_a_page_cut_at_any_byte_loses_nothing_once_its_writer_has_finished(memory, page, monkeypatch):
    monkeypatch.setattr(intake, "SETTLE_SECONDS", 0)
    memory.remember("Zoë's café opens at 9.", project="billing")
    whole, before = page.read_bytes(), texts(memory, history=True)
    ends = [at + step for at, byte in enumerate(whole) if byte in b"\n\xc3" for step in (0, 1, 2, 3)]
    for cut in sorted({*range(0, len(whole), 23), *ends}):
        whole = page.read_bytes()
        with page.open("wb", buffering=0) as file:
            file.write(whole[:cut])
            memory.sync()
            file.write(whole[cut:])
        assert texts(memory) == texts(memory, history=True) == before, cut
    sound(memory)


def test_a_page_whose_writer_died_is_reported_and_then_made_whole(memory, page):
    append(page, "\nMy own last words.\n")
    memory.sync()
    whole = page.read_text()
    page.write_text(whole[: whole.index("port 8001")])
    assert texts(memory) == PORTS and "breaks off" in memory.status().problems[0]
    os.utime(page, (0, 0))
    assert texts(memory) == PORTS and page.read_text() == whole and memory.status().problems == ()


def test_deleting_the_last_bullet_is_no_half_save(memory, page):
    page.write_text(page.read_text().replace(line_of(page, "Dx"), "").rstrip() + "\n- Service Dx is off")
    assert texts(memory) == [*PORTS[:3], "Service Dx is off"]


ACTS = {
    "correct": lambda memory, id: memory.correct(id, "The user lives in Linz."),
    "confirm": lambda memory, id: memory.confirm(id),
    "forget": lambda memory, id: memory.forget(id)[0],
    "change": lambda memory, id: memory.change(id, "The user lives in Linz.", "2026-03-01"),
    "end": lambda memory, id: memory.change(id),
}


@pytest.mark.parametrize("act", ACTS)
def test_every_act_is_undone_by_its_own_id_and_so_is_the_undoing(memory, act):
    def state():
        return [(f.text, f.valid_until, f.confirmed_at) for f in memory.facts(history=True) if f.status != "retracted"]

    memory.add([said("I live in Graz.")], "s")
    memory.distill()
    (fact,), before = memory.facts(), state()
    id = ACTS[act](memory, fact.id).act
    after = state()
    assert id in [child.id for child in memory.trace(fact.id).children] and after != before
    undoing = memory.restore(id[:9])[0].act
    assert state() == before
    with pytest.raises(MemfsError, match="has been undone"):
        memory.restore(id)
    memory.restore(undoing)
    assert state() == after
    memory.reindex()
    assert state() == after


def test_an_earlier_act_can_be_undone_under_a_later_one(memory, cli):
    fact = memory.remember("The mast is nine metres.")
    first = cli("correct", fact.id, "The mast is ten metres.").stderr.split("`memfs restore ")[1][:14]
    confirmed = memory.confirm(fact.id).confirmed_at
    cli("restore", first)
    assert [(f.text, f.confirmed_at) for f in memory.facts()] == [(fact.text, confirmed)]


def test_forget_takes_words_and_lists_what_they_match_before_it_acts(memory, cli):
    for text in ("I have a ferret.", "My ferrets' vet is in Graz.", "I row."):
        memory.remember(text)
    refused = cli("forget", "my", "Ferret", input="\n", check=False)
    assert refused.returncode == 1 and "I have a ferret." in refused.stderr and "I row." not in refused.stderr
    with pytest.raises(MemfsError, match="I have a ferret"):
        memory.forget("ferret")
    assert len(memory.forget("ferret", dry_run=True)) == 2 and len(texts(memory)) == 3
    cli("forget", "ferret", "vet", input="y\n")
    assert texts(memory) == ["I have a ferret.", "I row."]
    assert "no fact has those words" in cli("forget", "walrus", check=False).stderr
