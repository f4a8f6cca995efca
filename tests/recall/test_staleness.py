"""Recall tells what holds now from what held once, and goes from facts to raw text only when it must."""

import time
from datetime import UTC, date, datetime, timedelta

import pytest
from recall.recalling import chatter, ids, say


@pytest.fixture(autouse=True)
def routine(memory):
    chatter(memory)


def now():
    time.sleep(0.01)
    moment = datetime.now(UTC)
    time.sleep(0.01)
    return moment


@pytest.fixture
def moved(memory):
    turns = say(memory, "I live in Berlin.", "2026-01-10"), say(memory, "I moved to Lisbon.", "2026-06-10")
    memory.distill()
    return turns


def test_the_current_value_comes_first(memory, moved):
    result = memory.recall("Where do I live?")
    assert "Lisbon" in result.hits[0].text
    assert all(hit.status == "outdated" for hit in result.hits if "Berlin" in hit.text)


def test_a_raw_turn_with_an_old_value_is_marked_and_follows_the_new_one(memory, moved):
    result = memory.recall("Where do I live?", depth="raw")
    assert ids(result)[:2] == [moved[1], moved[0]]
    assert "[outdated since 10 Jun 2026] I live in Berlin." in result.text


@pytest.mark.parametrize("depth", ["auto", "raw", "compact"])
def test_as_of_gives_what_was_true_then(memory, moved, depth):
    text = memory.recall("Where do I live?", depth=depth, as_of="2026-03-01").text
    assert ("Berlin" in text, "Lisbon" in text, "outdated" in text) == (True, False, False)


def test_known_at_gives_what_was_believed_then(memory):
    first = memory.remember("The office is in Porto.", "office", "city")
    then = now()
    memory.remember("The office is in Ghent.", "office", "city")
    memory.forget(first.id)
    result = memory.recall("Where is the office?", known_at=then)
    assert [(hit.id, hit.status) for hit in result.hits] == [(first.id, "current")]


def test_after_32_changes_the_current_value_still_comes_first(memory):
    for change in range(33):
        day = date(2026, 1, 1) + timedelta(change)
        last = memory.remember(f"The retry limit is {100 + change}.", "retry", "limit", valid_at=day)
    result = memory.recall("What is the retry limit?")
    assert result.hits[0].id == last.id
    assert sum(hit.status == "outdated" for hit in result.hits) <= 3


def test_a_doubt_annotates_and_hides_nothing(memory):
    for day, name in enumerate(("Ines", "Tomas", "Yuki"), 1):
        memory.remember(f"The engineer on call is {name}.", "on call", "engineer", valid_at=f"2020-01-0{day}")
    assert "- [may be out of date] The engineer on call is Yuki." in memory.recall("Who is on call?").text


def test_retracted_evidence_is_not_shown_as_current(memory):
    say(memory, "I am allergic to peanuts. The new tram line opens near the harbour soon.")
    memory.distill()
    memory.forget(next(fact.id for fact in memory.facts() if "peanuts" in fact.text))
    for query in ("allergic to peanuts", "tram line"):
        assert "peanuts" not in memory.recall(query).text
    assert "tram line" in memory.recall("tram line").text
    assert "[retracted] I am allergic" in memory.recall("allergic to peanuts", depth="raw").text


def test_a_correction_wins_over_the_words_it_corrects(memory):
    say(memory, "I work at Brindle Labs.")
    memory.distill()
    fact = memory.correct(next(f.id for f in memory.facts() if "Brindle" in f.text), "I work at Quillon Bank.")
    for query in ("Where do I work?", "Quillon", "Brindle Labs"):
        result = memory.recall(query)
        assert result.hits[0].id == fact.id
        assert all(hit.status == "corrected" for hit in result.hits if "Brindle" in hit.text)
    assert "[corrected" in memory.recall("Brindle Labs", depth="raw").text


def test_an_amended_turn_shows_its_new_words(memory, root):
    say(memory, "The gate code rhymes with heron.")
    memory.distill()
    page = next(path for path in root.glob("transcripts/*.md") if "heron" in path.read_text())
    page.write_text(page.read_text().replace("with heron.", "with falcon."))
    memory.sync()
    text = memory.recall("gate code", depth="raw").text
    assert "[amended] The gate code rhymes with falcon." in text
    assert "heron" not in text


def test_a_chain_of_entities_is_followed(memory):
    for text in ("My manager is Dana.", "Dana's sister is Priya.", "Priya lives in Oslo.", "Marek lives in Brno."):
        memory.remember(text)
    result = memory.recall("Where does my manager's sister live?")
    texts = [hit.text for hit in result.hits]
    assert {"My manager is Dana.", "Dana's sister is Priya.", "Priya lives in Oslo."} == set(texts[:3])
    assert any(step.name == "entity link" for step in result.steps)


def test_auto_stops_at_a_fact_that_suffices(memory):
    fact = memory.remember("The wifi network is called Heronsgate.")
    result = memory.recall("What is the wifi network called?")
    assert ids(result) == [fact.id]
    assert str(result.steps[-1]) == "stop: facts and pages suffice"


def test_auto_goes_on_to_raw_text_when_no_fact_answers(memory):
    turn = say(memory, "Try the spare valve in the left drawer.", role="assistant")
    memory.distill()
    result = memory.recall("Where is the spare valve?")
    assert ids(result)[0] == turn
    assert [step.name for step in result.steps][-4:] == ["compact", "provenance", "wider search", "stop"]
    assert turn not in ids(memory.recall("Where is the spare valve?", depth="compact"))


def test_a_fact_outside_the_allowed_ids_is_never_named(memory):
    old = memory.remember("The office is in Porto.", "office", "city")
    new = memory.remember("The office is in Ghent.", "office", "city")
    result = memory.recall("Where is the office?", only=[old.id])
    assert ids(result) == [old.id]
    assert not any(secret in repr(result) for secret in ("Ghent", new.id[:8]))
