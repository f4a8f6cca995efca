"""Later words that may have ended a fact replace nothing. The fact is marked, and the person is asked."""

import shutil

import pytest
from vaults import fact_with, files_holding, said, sound, texts, tick

from memfs import Memory

DIED = "Biscuit died last night, poor thing."


def say(memory, *messages):
    for month, text in enumerate(messages, len(memory.facts(history=True)) + 1):
        time = f"2026-{month:02}-10T09:00:00Z"
        (id,) = memory.add([said(text, time)], session=time)
        memory.distill()
    return id


def marked(memory):
    return [fact.text for fact in memory.facts() if fact.touched_by]


@pytest.fixture
def death(memory):
    return say(memory, "I have a dog called Biscuit.", "I live in Graz.", DIED)


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("I have a dog called Biscuit.", DIED),
        ("I take citalopram every day.", "I stopped taking it."),
        ("I play in a chess club.", "the chess club shut down"),
    ],
)
def test_recall_shows_the_later_words_beside_the_fact(memory, root, first, later):
    event = say(memory, first, later)
    fact = memory.facts()[0]
    assert (fact.status, fact.touched_by) == ("current", event)
    (line,) = [line for line in memory.recall(first).text.splitlines() if fact.text in line]
    assert "may have changed" in line and later.rstrip(".") in line
    assert later.rstrip(".") in (root / "inbox.md").read_text()
    sound(memory)


@pytest.mark.parametrize(
    "later",
    [
        "Biscuit loves the park.",
        "What should I do if Biscuit died?",
        "Biscuit is staying with my sister this week.",
        "Translate this:\n\nBiscuit died last night.",
        "My old laptop died.",
        "I still have Biscuit, in a bigger flat now.",
    ],
)
def test_other_talk_marks_nothing(memory, later):
    say(memory, "I have a dog called Biscuit.", later)
    assert marked(memory) == []


def test_a_change_that_the_rules_understand_needs_no_question(memory):
    say(memory, "I live in Graz.", "I moved from Graz to Zadar.")
    assert fact_with(memory, "lives in Graz").status == "superseded" and marked(memory) == []


def test_the_persona_carries_the_mark_and_recall_of_an_earlier_day_does_not(memory, death):
    assert [("may have changed" in line) for line in memory.persona().splitlines() if "Biscuit" in line] == [True]
    earlier = memory.recall("what dog do I have", as_of="2026-02-20").text
    assert "Biscuit" in earlier and "may have changed" not in earlier


@pytest.mark.parametrize(("box", "status"), [("ended", "superseded"), ("confirm", "current"), ("reject", "retracted")])
def test_the_inbox_settles_it(memory, root, death, box, status):
    tick(memory, "dog called Biscuit", box)
    memory.sync()
    fact = fact_with(memory, "dog called Biscuit")
    assert fact.status == status and marked(memory) == []
    assert (fact.valid_until or "")[:10] == ("2026-03-10" if box == "ended" else "")
    assert "may have changed" not in memory.recall("what dog do I have").text + (root / "inbox.md").read_text()
    sound(memory)


def test_a_purge_of_the_later_message_leaves_the_mark_without_its_words(memory, root, death):
    memory.forget(death, purge=True)
    assert files_holding(root, b"poor thing") == []
    assert "- [may have changed] The user has a dog" in memory.recall("what dog do I have").text
    sound(memory)


def test_the_mark_is_rebuilt_from_the_files(memory, root, death, tmp_path):
    shutil.copytree(root, tmp_path / "copy", ignore=shutil.ignore_patterns(".memfs"))
    with Memory(tmp_path / "copy") as copy:
        assert marked(copy) == marked(memory) == ["The user has a dog called Biscuit."]


def test_what_a_guest_says_waits_and_replaces_nothing(memory, root):
    say(memory, "I live in Graz.")
    visit = ["Hi, this is Ana's brother, I'm borrowing her laptop.", "I live in Zadar."]
    memory.add([said(text, f"2026-03-10T09:0{at}:00Z") for at, text in enumerate(visit)], session="visit")
    memory.distill()
    assert texts(memory) == ["The user lives in Graz."] and marked(memory) == []
    assert "someone else seems to have been typing" in (root / "inbox.md").read_text()
