"""A correction keeps its place in time, a change on a date keeps history, and a wrong date outranks nothing."""

import pytest
from vaults import edit, fact_with, line_of, page_of, said, sound, texts

from memfs import MemfsError


def say(memory, *dated):
    for text, day in dated:
        memory.add([said(text, day)], session=day)
        memory.distill()


@pytest.fixture
def timeout(memory):
    say(memory, ("The callback timeout is 30 seconds.", "2026-01-10"))
    say(memory, ("The callback timeout is now 60 seconds.", "2026-06-10"))
    return memory.facts()[0]


@pytest.mark.parametrize("wording", ["Callbacks now get 90 seconds.", "A minute and a half.", "It might be 90."])
def test_a_correction_in_other_words_replaces_the_earlier_value_and_yields_to_a_later_one(memory, timeout, wording):
    memory.correct(timeout.id, "Callbacks wait for longer.")
    memory.correct(timeout.id, wording)
    assert texts(memory) == [wording] and fact_with(memory, "30 seconds").superseded_by == timeout.id
    memory.remember("The callback timeout is now 120 seconds.")
    assert texts(memory) == ["The callback timeout is now 120 seconds."]
    sound(memory)


def test_a_replaced_fact_stays_between_its_neighbours_whatever_its_wording(memory, timeout):
    say(memory, ("The callback timeout is now 75 seconds.", "2026-09-10"))
    memory.correct(timeout.id, "I like jazz.")
    assert [fact.status for fact in memory.facts(history=True)] == ["superseded", "superseded", "current"]


def test_a_correction_that_is_about_something_else_is_asked_about_and_not_replaced(memory, timeout):
    memory.correct(timeout.id, "I like jazz.")
    later = memory.remember("The callback timeout is now 120 seconds.")
    assert later.rivals == (timeout.id,) and "I like jazz." in texts(memory)


def test_a_retraction_says_what_it_made_current_again(memory, timeout, cli):
    assert "is current again: The callback timeout is 30 seconds." in cli("forget", timeout.id).stderr
    memory.restore(timeout.id)
    page = page_of(memory, "60 seconds")
    edit(page, line_of(page, "60 seconds"), "")
    assert [change.text for change in memory.sync() if change.what == "revived"] == texts(memory)
    memory.restore(timeout.id)
    assert "is current again" in cli("forget", "--purge", "--yes", timeout.id).stdout


@pytest.fixture
def tablets(memory):
    say(memory, ("I am allergic to latex.", "2026-01-10"), ("I take citalopram every day.", "2026-01-11"))
    return fact_with(memory, "citalopram")


def test_a_change_on_a_date_keeps_the_old_fact_true_of_its_time(memory, tablets, cli):
    cli("change", tablets.id, "Sertraline, 50 mg.", "--on", "10 June 2026")
    old, new = fact_with(memory, "citalopram"), fact_with(memory, "Sertraline")
    assert (old.status, old.superseded_by, old.valid_until[:10]) == ("superseded", new.id, "2026-06-10")
    assert tablets.text in texts(memory, as_of="2026-06-09") and new.text not in texts(memory, as_of="2026-06-09")
    assert new.text in texts(memory, as_of="2026-06-10") and tablets.text not in texts(memory, as_of="2026-06-10")
    assert "[outdated since 10 Jun 2026]" in memory.recall("citalopram").text
    memory.forget(new.id)
    assert tablets.text in texts(memory)
    sound(memory)


def test_a_change_that_the_rules_missed_is_mended_between_two_facts(memory, tablets):
    later = memory.remember("The doctor took me off the tablets.", valid_at="2026-05-01")
    assert memory.change(tablets.id, later.id).id == later.id
    assert fact_with(memory, "citalopram").valid_until[:10] == "2026-05-01"
    with pytest.raises(MemfsError, match="given way"):
        memory.change(later.id, tablets.id)


def test_a_fact_can_end_and_begin_again(memory, tablets):
    assert memory.change(tablets.id, on="2026-03-01").status == "superseded"
    say(memory, ("I take citalopram every day.", "2026-08-01"))
    assert [f.status for f in memory.facts(history=True) if "citalopram" in f.text] == ["superseded", "current"]


def test_what_has_held_since_an_old_change_is_not_doubted_today(memory):
    memory.change(memory.remember("I live in Graz.", valid_at="2010-01-01").id, "I live in Oslo.", "2011-01-01")
    assert memory.doubts() == []


def test_a_change_may_be_dated_before_the_old_fact_was_told(memory):
    memory.remember("I live in Graz.")
    linz = memory.remember("I moved to Linz.")
    memory.change(linz.id, "I live in Wels.", "2026-02-01")
    assert texts(memory) == ["I live in Wels."]
    assert all(f.valid_from <= (f.valid_until or "9") for f in memory.facts(history=True))


@pytest.mark.parametrize(("on", "cause"), [("2999-01-01", "has not come"), ("03/04/2026", "day from the month")])
def test_a_change_with_a_bad_date_is_refused_and_its_page_is_left_alone(memory, tablets, on, cause):
    with pytest.raises(MemfsError, match=cause):
        memory.change(tablets.id, "Sertraline.", on)
    page = page_of(memory, "latex")
    edit(page, "to latex.", f"to lace. (changed {on})")
    saved = page.read_text()
    memory.distill()
    assert cause in memory.status().problems[0] and page.read_text() == saved and "lace" not in "".join(texts(memory))
    edit(page, on, "2026-04-03")
    assert fact_with(memory, "latex").valid_until[:10] == "2026-04-03" and memory.status().problems == ()


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_change_is_one_with_any_line_end(memory, tablets, newline):
    page = page_of(memory, "latex")
    page.write_text(page.read_text().replace("to latex.", "to lace. (changed 2026-04-03)"), newline=newline)
    assert fact_with(memory, "latex").valid_until[:10] == fact_with(memory, "lace").valid_from[:10] == "2026-04-03"


@pytest.mark.parametrize("folder", ["scenes", "."])
@pytest.mark.parametrize("saves", [1, 2])
@pytest.mark.parametrize("mark", ["(changed 3 Apr 2026)", "(Changed on April 3, 2026).", "(changed: 2026-04-03)"])
def test_a_change_is_marked_on_its_bullet(memory, tablets, root, folder, saves, mark):
    page = page_of(memory, "latex") if folder == "scenes" else root / "persona.md"
    edit(page, "to latex.", "to lace.")
    if saves == 2:  # an editor that saves by itself
        memory.sync()
    edit(page, "to lace.", f"to lace. {mark}")
    old, new = fact_with(memory, "latex"), fact_with(memory, "lace")
    assert (old.valid_until[:10], new.valid_from[:10], new.status) == ("2026-04-03", "2026-04-03", "current")
    assert f"- {new.text} [[" in page.read_text() and f"~~{old.text}~~" in page_of(memory, new.id).read_text()
    sound(memory)


def test_a_struck_bullet_with_a_date_ended_and_was_not_wrong(memory, tablets):
    fact = fact_with(memory, "latex")
    edit(page_of(memory, "latex"), fact.text, f"~~{fact.text}~~ (changed 3 Apr 2026)")
    assert (fact_with(memory, "latex").status, len(memory.facts(history=True))) == ("superseded", 2)


@pytest.mark.parametrize("order", [1, -1])
def test_a_message_dated_in_the_future_outranks_nothing_and_is_reported(memory, caplog, order):
    say(memory, *[("I live in Berlin.", "2999-01-10"), ("I moved to Lisbon.", "2026-02-10")][::order])
    assert "has not come" in caplog.text and "Berlin" in memory.status().problems[0]
    assert fact_with(memory, "Lisbon").status == "current" and "Lisbon" in memory.recall("where do I live").hits[0].text
    memory.remember("I moved to Oslo.")
    assert texts(memory) == ["I moved to Oslo."] and memory.status().problems == ()


def test_a_start_in_the_future_does_not_replace_what_is_said_afterwards(memory, caplog):
    planned = memory.remember("I live in Berlin.", valid_at="2999-01-10")
    assert "has not come" in caplog.text and memory.status().problems
    assert memory.remember("I moved to Lisbon.").rivals == (planned.id,)
    memory.forget(planned.id)
    assert memory.status().problems == ()
