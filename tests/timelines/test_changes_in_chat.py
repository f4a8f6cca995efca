from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memfs import Memory
from memfs.distill.pipeline import local
from memfs.facts.outlines import loaded
from memfs.facts.timeline import settle
from memfs.records import Event, Fact, Window

LINES = Path(__file__).with_name("messages.txt").read_text("utf-8").splitlines()
PAIRS = [line.split(" | ") for line in LINES if not line.startswith("#")]
VOCABULARY = sorted({word for _, *pair in PAIRS for sentence in pair for word in sentence.split()})


def told(*messages, project=None):
    """The settled facts of messages that were sent a month apart."""
    facts = []
    for month, text in enumerate(messages, 1):
        time = f"2026-{month:02}-10T09:00:00.000Z"
        event = Event(id=f"e-{month}", session=time, role="user", text=text, time=time, position=0, project=project)
        for place, claim in enumerate(local(Window(events=(event,), fresh=frozenset({event.id}))).claims):
            known = {field.name: getattr(claim, field.name) for field in fields(claim)}
            facts.append(Fact(id=f"f-{month}{place}", **known | {"said_at": time, "session": time, "known_from": time}))
    return settle(facts)


def replaced(*messages, project=None):
    return [fact.spans[0].source for fact in told(*messages, project=project) if fact.status == "superseded"]


def test_the_promised_changes_replace_the_old_message():
    assert {tuple(replaced(*pair)) for label, *pair in PAIRS if label == "P"} == {("e-1",)}


def test_half_of_the_other_changes_do_and_none_replaces_the_new_message():
    results = [replaced(*pair) for label, *pair in PAIRS if label == "R"]
    assert results.count(["e-1"]) >= len(results) / 2
    assert not any("e-2" in sources for sources in results)


@pytest.mark.parametrize("typed", [str.lower, str.upper])
def test_letter_case_changes_no_result(typed):
    promised = [pair for label, *pair in PAIRS if label == "P"]
    assert not [pair for pair in promised if replaced(*map(typed, pair)) != ["e-1"]]
    assert not [pair for label, *pair in PAIRS if label == "K" and replaced(*map(typed, pair))]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I live in Graz.", "I'm in Lisbon this week."),
        ("I live in Graz.", "I'm staying in Porto until Friday."),
        ("I drive a Corolla.", "I'm driving a Fiat while mine is being repaired."),
        ("I wake up at 7.", "I'm waking up at 5 for the next two weeks."),
        ("I drive a Corolla.", "We got a puppy called Tesla."),
        ("I use Vim.", "My cat is called Emacs now."),
    ],
)
def test_a_passing_state_or_a_name_that_is_also_a_brand_replaces_nothing(first, second):
    assert told(first) and not replaced(first, second)


def test_a_look_alike_replaces_nothing():
    assert not [pair for label, *pair in PAIRS if label == "K" and replaced(*pair)]


def test_a_vaguer_change_replaces_a_fact_only_if_it_fits_no_other():
    upload, search, change = "The upload timeout is 30s.", "The search timeout is 5s.", "The timeout is 60s now."
    assert replaced(upload, change) == ["e-1"]
    *earlier, last = told(upload, search, change)
    assert [fact.status for fact in earlier] == ["current", "current"]
    assert set(last.rivals) == {fact.id for fact in earlier}


@pytest.mark.parametrize("greeting", ["Good morning!", "Happy Friday!", "Happy New Year!", "Greetings from Oslo."])
def test_a_greeting_gives_no_value(greeting):
    assert not told(greeting)


def test_no_break_spaces_are_spaces():
    said = "I live in Graz and my dog is called Biscuit."
    assert [fact.text for fact in told(said.replace(" ", "\xa0"))] == [fact.text for fact in told(said)] != []


def test_a_contraction_does_not_make_a_message_foreign():
    assert told("I've started drinking kombucha.")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            "The callback timeout is 30 seconds. Never log card numbers.",
            "Good. The callback timeout is 60 seconds now.",
        ),
        ("The default branch is master.", "We renamed the default branch to main."),
        ("We use Postgres for the ledger.", "We moved the ledger to CockroachDB."),
        ("The worker listens on port 3000.", "We changed the worker port to 8080."),
        ("Our CI runs on Jenkins.", "CI is on Buildkite now."),
    ],
)
def test_a_setting_changes_within_a_coding_conversation(first, second):
    assert replaced(first, second, project="billing") == ["e-1"]


@pytest.mark.parametrize("later", ["Why is the timeout 60 seconds now?", "The read timeout is 60 seconds now."])
def test_a_question_or_another_setting_changes_none(later):
    assert not replaced("The write timeout is 30 seconds.", later, project="billing")


def test_a_corrected_or_purged_fact_keeps_no_outline_of_its_old_words(tmp_path):
    with Memory.init(tmp_path / "vault") as memory:
        secret = memory.remember("The zeppelins are kept for 30 days.")
        memory.forget(secret.id, purge=True)
        assert not any("zeppelin" in path.read_text() for path in (tmp_path / "vault").rglob("*.jsonl"))
        memory.correct(memory.remember("Logs are kept for 30 days.").id, "Receipts are kept for 30 days.")
        memory.remember("Log retention is 90 days now.")
        assert len(memory.facts()) == 2


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(VOCABULARY), min_size=1, max_size=12))
def test_any_run_of_words_gives_an_outline_that_can_be_read_back(words):
    for fact in told(" ".join(words)):
        assert not fact.outline or loaded(fact.outline).stored() == fact.outline
