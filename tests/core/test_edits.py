import re
import shutil

import pytest
from vaults import append, edit, fact_with, line_of, page_of, said, sound, texts, tick, tracked

from memfs import Memory


@pytest.fixture
def scene(memory):
    """A page with two distilled facts, which are in the persona too."""
    memory.add([said("I am allergic to peanuts."), said("I am allergic to penicillin.")], session="intro")
    memory.distill()
    return page_of(memory, "peanuts")


def test_editing_a_bullet_corrects_the_fact_and_the_other_pages_follow(memory, scene, root):
    id = fact_with(memory, "peanuts").id
    edit(scene, "to peanuts", "to cashews")
    assert "cashews" in memory.recall("what is the user allergic to").text
    assert fact_with(memory, "cashews").id == id
    assert "cashews" in (root / "persona.md").read_text() and "to peanuts" not in memory.persona()
    tree = memory.trace(id)
    assert "peanuts" in tree.notes[0] and f"corrected in scenes/{scene.name}" in tree.children[-1].label
    memory.restore(id)
    assert "cashews" not in scene.read_text() and fact_with(memory, "peanuts").id == id
    sound(memory)


def test_the_same_correction_can_be_made_again_after_it_was_undone(memory, scene):
    for _ in range(2):
        edit(scene, "to peanuts", "to cashews")
        memory.restore(fact_with(memory, "cashews").id)
    assert "to peanuts" in scene.read_text()


def test_editing_a_persona_line_corrects_the_fact(memory, scene, root):
    edit(root / "persona.md", "to peanuts", "to walnuts")
    memory.sync()
    assert "to walnuts" in scene.read_text()


def test_an_added_bullet_is_a_fact_and_keeps_its_spelling(memory, scene):
    append(scene, "* I carry an **EpiPen** from [[Dr Okafor]].\n")
    fact = fact_with(memory, "EpiPen")
    assert fact.text == "I carry an EpiPen from Dr Okafor."
    assert re.fullmatch(
        rf"\* I carry an \*\*EpiPen\*\* from \[\[Dr Okafor]]\. \[\[.*]] \^{fact.id}\n", line_of(scene, "EpiPen")
    )
    assert "added in" in memory.trace(fact.id).children[0].label
    sound(memory)


def test_a_bullet_added_to_the_persona_is_pinned(memory, scene, root):
    append(root / "persona.md", "- Call me Captain.\n")
    assert fact_with(memory, "Captain").pinned
    assert "[[scenes/" in line_of(root / "persona.md", "Captain")
    sound(memory)


def test_a_deleted_bullet_is_retracted_and_its_evidence_never_brings_it_back(memory, scene, root):
    edit(scene, line_of(scene, "to peanuts"), "")
    fact = fact_with(memory, "peanuts")
    assert fact.status == "retracted" and "to peanuts" not in memory.persona()
    memory.close()
    ledger = next(root.glob("ledger/*"))
    ledger.write_text("".join(line for line in ledger.read_text().splitlines(True) if '"distilled"' not in line))
    with Memory(root) as again:
        again.distill()
        assert not any("peanuts" in text for text in texts(again))
        assert all("retracted" in line for line in again.recall("peanuts").text.splitlines() if "peanuts" in line)
        again.restore(fact.id)
    assert "to peanuts" in scene.read_text()


def test_striking_a_bullet_through_retracts_it(memory, scene):
    text = fact_with(memory, "peanuts").text
    edit(scene, text, f"~~{text}~~")
    assert fact_with(memory, "peanuts").status == "retracted"


@pytest.mark.parametrize("order", ["together", "cut first", "paste first"])
def test_a_moved_bullet_keeps_its_id_and_its_new_place(memory, scene, order):
    memory.remember("The boiler is serviced in May.")
    other, line, id = page_of(memory, "boiler"), line_of(scene, "to peanuts"), fact_with(memory, "peanuts").id
    cut = scene.read_text().replace(line, "")
    steps = [lambda: scene.write_text(cut), lambda: append(other, f"\n## Mine\n{line}")]
    first, second = reversed(steps) if order == "paste first" else steps
    first()
    if order != "together":
        memory.sync()
    second()
    memory.add([said("I am allergic to latex.")], session="later")
    memory.distill()
    assert (fact_with(memory, "peanuts").id, fact_with(memory, "peanuts").status) == (id, "current")
    assert page_of(memory, id) == other and f"## Mine\n{line}" in other.read_text()
    sound(memory)


@pytest.mark.parametrize("seen_between", [False, True])
def test_a_bullet_moved_into_a_note_stays_a_fact(memory, scene, root, seen_between):
    line = line_of(scene, "to peanuts")
    edit(scene, line, "")
    if seen_between:
        memory.sync()
    (root / "Mine.md").write_text(line)
    memory.distill()
    assert fact_with(memory, "peanuts").status == "current"
    assert "to peanuts" not in scene.read_text() and (root / "Mine.md").read_text() == line
    sound(memory)


def test_a_renamed_page_keeps_its_id_and_links_follow(memory, scene, root):
    (root / "Body").mkdir()
    moved = scene.rename(root / "Body" / "What ails me.md")
    memory.add([said("I am allergic to latex.")], session="later")
    memory.distill()
    assert not scene.exists() and "latex" in moved.read_text()
    assert "[[Body/What ails me#^" in (root / "persona.md").read_text()
    sound(memory)


def test_a_scene_written_by_hand_is_adopted(memory, root):
    (root / "scenes").mkdir()
    (root / "scenes/Boat.md").write_text("# Boat\n\nBought used.\n\n- The mast is nine metres.\n- [ ] varnish\n")
    assert texts(memory) == ["The mast is nine metres."]
    page = (root / "scenes/Boat.md").read_text()
    assert (
        "memfs_id" in page
        and "Bought used.\n\n- The mast is nine metres. [[" in page
        and page.endswith("- [ ] varnish\n")
    )
    sound(memory)


def test_a_deleted_page_retracts_its_facts_says_so_and_can_be_restored(memory, scene):
    before = texts(memory)
    scene.unlink()
    (change,) = [change for change in memory.sync() if change.what == "deleted"]
    assert texts(memory) == [] and "2 facts" in change.text
    memory.restore(re.search(r"restore (\S+)`", change.text)[1])
    assert texts(memory) == before and "to peanuts" in scene.read_text()


def test_a_page_that_comes_back_from_the_trash_brings_its_facts(memory, scene):
    before, data = texts(memory), scene.read_bytes()
    scene.unlink()
    assert texts(memory) == []
    scene.write_bytes(data)
    assert texts(memory) == before


@pytest.mark.parametrize("absence", ["empty", "placeholder", "folder", "rebuild"])
def test_a_page_that_only_seems_gone_retracts_nothing(memory, scene, root, absence):
    before = texts(memory)
    if absence == "empty":
        scene.write_bytes(b"")
    elif absence == "placeholder":
        scene.rename(scene.with_name(f".{scene.name}.icloud"))
    elif absence == "folder":
        shutil.rmtree(scene.parent)
    else:
        scene.unlink()
        shutil.rmtree(root / ".memfs")
    memory.distill()
    assert texts(memory) == before
    assert scene.exists() == (absence != "placeholder")
    assert bool(memory.status().problems) == (absence in ("empty", "placeholder"))


def test_prose_headings_and_properties_stay_byte_for_byte_and_are_searched(memory, scene):
    edit(scene, "updated:", "zip: 01234  # keep\nversion: 1.10\nupdated:")
    own = "Ask the   pharmacist about *ampicillin*.  \n\n## Mine\n\n```\n- not a fact\n```\n> - nor this\n"
    append(scene, own)
    memory.add([said("I am allergic to latex.", "2026-02-01")], session="later")
    memory.distill()
    page = scene.read_text()
    assert "latex" in page and own in page and "zip: 01234  # keep\nversion: 1.10\n" in page
    assert len(memory.facts()) == 3 and not any(fact.edited for fact in memory.facts())
    assert "pharmacist" in memory.recall("pharmacist ampicillin").hits[0].text


REFORMATS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "stars": lambda text: text.replace("\n- ", "\n*   ").encode(),
    "numbers": lambda text: text.replace("\n- ", "\n1. ").encode(),
    "wrapped": lambda text: text.replace(" allergic to ", "\n  allergic to\n  ").replace(" ^f", "\n  ^f").encode(),
    "bare links": lambda text: text.replace("[[transcripts/", "[[").encode(),
    "markdown links": lambda text: re.sub(r"\[\[(.*?)#(.*?)\|(.*?)]]", r"[\3](../\1.md#\2)", text).encode(),
    "bold": lambda text: text.replace(" allergic ", " **allergic** ").encode(),
    "ids removed": lambda text: re.sub(r" \^f-\w+", "", text).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "no properties": lambda text: text.split("---\n")[2].encode(),
    "open fence": lambda text: text.replace("\n- ", "\n```\n- ", 1).encode(),
}


@pytest.mark.parametrize("name", REFORMATS)
def test_reformatting_is_no_edit(memory, scene, name):
    before = memory.facts(history=True)
    scene.write_bytes(REFORMATS[name](scene.read_text()))
    assert memory.facts(history=True) == before
    memory.add([said("I am allergic to latex.")], session="later")
    memory.distill()
    page = scene.read_text("utf-16" if name == "utf-16" else "utf-8")
    assert [page.count(f"^{fact.id}") for fact in memory.facts()] == [1, 1, 1]
    assert name != "crlf" or b"\n" not in scene.read_bytes().replace(b"\r\n", b"")
    assert name != "cr" or (b"\n" not in scene.read_bytes() and page.count("memfs_id") == 1)
    sound(memory)


def test_a_copied_bullet_with_new_words_is_a_new_fact(memory, scene):
    line = line_of(scene, "to peanuts")
    append(scene, line.replace("to peanuts", "to shellfish"))
    assert len(memory.facts()) == 3 and not fact_with(memory, "peanuts").edited
    sound(memory)


def test_a_stale_buffer_deletes_no_new_fact_and_counts_once(memory, scene):
    stale = scene.read_text().replace("to peanuts", "to cashews") + "- I take antihistamines in May.\n"
    memory.add([said("I am allergic to latex.")], session="later")
    memory.distill()
    counts = []
    for _ in range(2):
        scene.write_text(stale)
        counts.append(memory.status().events)
        assert all(word in scene.read_text() for word in ("latex", "cashews", "antihistamines"))
    assert counts[0] == counts[1] and len(memory.facts()) == 4


def test_a_stale_buffer_does_not_undo_forget(memory, scene):
    stale = scene.read_text()
    memory.forget(fact_with(memory, "peanuts").id)
    scene.write_text(stale + "\nA thought.\n")
    assert fact_with(memory, "peanuts").status == "retracted"
    assert "to peanuts" not in scene.read_text() and "A thought." in scene.read_text()


def test_an_unknown_revision_retracts_nothing(memory, scene):
    edit(scene, line_of(scene, "memfs_rev"), "memfs_rev: rzzzzzzz\n")
    edit(scene, line_of(scene, "to peanuts"), "")
    assert len(memory.facts()) == 2


def test_editing_a_transcript_amends_the_message_and_keeps_the_original(memory):
    (id,) = memory.add([said("The ferry leaves at nine.\n\n# Bring *tickets*")], session="trip")
    memory.distill()
    page = page_of(memory, "ferry", "transcripts")
    edit(page, "> The ferry leaves at nine", "> The ferry leaves at ten")
    assert "leaves at ten" in memory.recall("when does the ferry leave", depth="raw").text
    assert "at nine" in memory.read(id)
    assert memory.trace(id).children[0].text == "The ferry leaves at ten.\n\n# Bring *tickets*"
    memory.add([said("Thanks.")], session="trip")
    memory.distill()
    assert "at ten" in page.read_text() and "Thanks." in page.read_text()
    sound(memory)


def test_a_deleted_transcript_is_written_again(memory, scene):
    page = page_of(memory, "peanuts", "transcripts")
    data = page.read_bytes()
    page.unlink()
    memory.distill()
    assert page.read_bytes() == data and len(memory.facts()) == 2


def test_a_tick_in_the_inbox_confirms_or_rejects(memory, scene, root):
    tick(memory, "to penicillin", "confirm")
    tick(memory, "to peanuts", "reject")
    assert fact_with(memory, "penicillin").confirmed_at and fact_with(memory, "peanuts").status == "retracted"
    assert "allergic" not in (root / "inbox.md").read_text()


def test_a_replacement_can_be_rejected_in_the_inbox(memory):
    memory.add([said("I live in Berlin.")], session="a")
    memory.add([said("I live in Lisbon.", "2026-06-10")], session="b")
    memory.distill()
    assert fact_with(memory, "Berlin").status == "superseded" and "~~" in page_of(memory, "Berlin.").read_text()
    tick(memory, "in Berlin.", "reject")
    assert fact_with(memory, "Berlin").status == "current"


def test_sync_debris_is_reported_and_not_indexed(memory, root):
    (root / ".trash").mkdir()
    for name in ("A.sync-conflict-20260101.md", "B (conflicted copy).md", ".trash/C.md", "D.md.swp"):
        (root / name).write_text("The walrus sleeps.")
    (root / "E.md").write_text("<<<<<<< HEAD\nThe walrus sleeps.\n=======\nNo.\n>>>>>>> other\n")
    assert not memory.recall("walrus").hits
    assert len(memory.status().problems) == 3


def test_a_vault_may_bring_its_own_template_but_not_its_own_code(memory, root):
    (root / "memfs-templates").mkdir()
    template = root / "memfs-templates/scene.md.j2"
    template.write_text(
        "# On {{ title }}\n{% for _, lines in sections %}"
        "{% for l in lines %}+ {{ l.text | text }} ^{{ l.id }}\n{% endfor %}{% endfor %}"
    )
    memory.remember("The mast is nine metres.")
    assert "# On " in page_of(memory, "+ The mast").read_text()
    template.write_text("{{ title.__class__.__mro__[1].__subclasses__() }}")
    with pytest.raises(Exception, match=r"scene\.md\.j2 failed"):
        memory.remember("The keel is lead.")
    template.unlink()
    memory.distill()
    assert "keel" in page_of(memory, "The keel").read_text()


def test_a_rebuild_takes_nothing_for_an_edit(memory, scene, root):
    memory.add([said("a\r\n\r\n> b ^e-aaaaaaaaaaaa\n    `c`\\\n- [ ] d\x07\u2028\n> **User** · x")], session="odd")
    memory.remember("`a ^f-aaaaaaaaaaaa` ~~b~~ [[c#^e-aaaaaaaaaaaa|d]] <img src=x> **e** \\")
    append(scene, "- My own line.\n")
    memory.distill()
    files = tracked(root)
    memory.reindex()
    memory.distill()
    assert tracked(root) == files


@pytest.fixture
def moved(memory):
    """Berlin, and then Lisbon."""
    memory.add([said("I live in Berlin.", "2025-01-01")], session="before")
    memory.add([said("I moved to Lisbon.", "2025-06-01")], session="after")
    memory.distill()
    return page_of(memory, "Berlin")


def test_mending_a_replaced_bullet_does_not_make_it_current(memory, moved):
    edit(moved, "in Berlin", "in Bremen")
    assert texts(memory) == ["The user moved to Lisbon."]
    assert "~~The user lives in Bremen.~~" in moved.read_text()


@pytest.mark.parametrize("wording", ["Lisbon, at last!", "The user likes cats.", "Not Lisbon.", "住在里斯本"])
def test_a_reworded_fact_still_replaces_the_old_one_whatever_it_says(memory, moved, wording):
    edit(moved, "The user moved to Lisbon.", wording)
    assert texts(memory) == [wording]


def test_a_correction_keeps_the_key_that_the_caller_gave(memory):
    memory.remember("Wait 30 seconds", "billing", "timeout")
    memory.correct(memory.remember("Wait 60 seconds", "billing", "timeout").id, "Wait 90 seconds")
    assert texts(memory) == ["Wait 90 seconds"]
    memory.remember("Wait 5 seconds", "billing", "timeout")
    assert texts(memory) == ["Wait 5 seconds"]


@pytest.mark.parametrize("page", ["scene", "persona"])
def test_a_bullet_that_is_saved_while_it_is_typed_is_one_fact(memory, scene, root, page):
    path = scene if page == "scene" else root / "persona.md"
    buffer, before = path.read_text(), texts(memory)
    for typed in ("I dri", "I drink gre", "I drink green tea.", "I drink green tea.", "Room 1", "Room 12"):
        path.write_text(f"{buffer}- {typed}\n")
        memory.sync()
    assert texts(memory) == sorted([*before, "I drink green tea.", "Room 1", "Room 12"])
    assert path.read_text().count("- I dri") == 1
    sound(memory)


def test_a_list_of_links_is_prose(memory, scene):
    before, links = texts(memory), "\n## [[Doctors]]\n- [[Dr Okafor]]\n- ![[scan.png]]\n- ???\n"
    append(scene, links)
    assert texts(memory) == before
    memory.remember("The user is allergic to wasps.")
    assert links in scene.read_text()


def test_links_reach_a_page_whose_name_no_wikilink_can_hold(memory, scene, root):
    scene.rename(scene.with_name("C# [old].md"))
    memory.sync()
    assert "(scenes/C%23%20%5Bold%5D.md#^f-" in (root / "persona.md").read_text()
    edit(root / "persona.md", "to peanuts", "to cashews")
    assert fact_with(memory, "cashews").text == "The user is allergic to cashews."
    sound(memory)


def test_a_page_that_cannot_be_read_holds_up_no_other(memory, scene, monkeypatch):
    monkeypatch.setattr("memfs.pages.files.LARGEST_PAGE", 5000)
    append(scene, "\n" + "word " * 2000)
    memory.remember("The user is allergic to wasps.")
    memory.remember("The user lives in Graz.")
    assert page_of(memory, "Graz") and any(scene.name in problem for problem in memory.status().problems)
    assert len(memory.check().problems) == 1
    monkeypatch.setattr("memfs.pages.files.LARGEST_PAGE", 50000)
    memory.distill()
    assert "wasps" in scene.read_text() and memory.status().problems == ()


@pytest.mark.parametrize(("old", "new"), [("- The", "- [ ] The"), ("- The", "> - The"), ("nuts. ", "nuts. %%ask%% ")])
def test_a_checkbox_a_quote_or_a_comment_is_no_new_wording(memory, scene, old, new):
    before = texts(memory)
    edit(scene, old, new)
    memory.distill()
    assert texts(memory) == before and new in scene.read_text()


def test_wrapping_a_transcript_amends_nothing(memory):
    call = {"id": "c", "function": {"name": "bash", "arguments": '{"command": "make the tide tables"}'}}
    memory.add([said("Run the build."), {"role": "assistant", "tool_calls": [call]}], session="s")
    memory.distill()
    page = page_of(memory, "tide tables", "transcripts")
    edit(page, " UTC\n> Run the", "\n> UTC Run\n> the")
    edit(page, "tide tables", "tide\n  tables")
    assert [change.what for change in memory.sync()] == ["indexed"]


def test_a_correction_keeps_a_key_that_the_wording_does_not_give(memory):
    for number, seconds in enumerate((30, 60), 1):
        memory.add([said(f"The timeout is {seconds} seconds.", f"2026-01-0{number}")], f"s{number}", project="billing")
    memory.distill()
    (fact,) = memory.facts()
    corrected = memory.correct(fact.id, fact.text.replace("60", "90"))
    assert memory.facts() == [corrected] and (corrected.key, corrected.value) == (fact.key, "90 seconds")
