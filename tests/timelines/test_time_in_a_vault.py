import json
from pathlib import Path

import pytest

from memfs import MemfsError, Memory
from memfs.facts.doubts import still_true
from memfs.memory import workspace_of

MOVES = [("I live in Berlin.", "2024-01-10"), ("I moved to Lisbon.", "2024-06-10"), ("I live in Berlin.", "2025-02-01")]


def say(memory, text, time):
    memory.add([{"role": "user", "content": text, "time": time}], session=time)
    memory.distill()


def tracked(root):
    return {path: path.read_bytes() for path in Path(root).rglob("*") if path.is_file() and ".memfs" not in path.parts}


def test_conversations_in_any_order_give_the_same_history(tmp_path):
    timelines = []
    for name, moves in (("forward", MOVES), ("shuffled", [MOVES[2], MOVES[0], MOVES[1]])):
        with Memory.init(tmp_path / name) as memory:
            for move in moves:
                say(memory, *move)
            timelines.append([(f.id, f.value, f.status, f.valid_until) for f in memory.history("user::home")])
    assert timelines[0] == timelines[1]
    assert [row[1:3] for row in timelines[0]] == [
        ("Berlin", "superseded"),
        ("Lisbon", "superseded"),
        ("Berlin", "current"),
    ]


def test_after_32_changes_the_current_value_comes_first(memory):
    for seconds in range(100, 133):
        memory.remember(f"The export timeout is {seconds} seconds.")
    assert "132" in memory.recall("What is the export timeout?").hits[0].text
    assert [fact.value for fact in memory.facts()] == ["132 seconds"]
    assert len(memory.history("export timeout")) == 33


def test_a_remembered_fact_about_the_past_takes_its_place_in_the_past(memory):
    memory.remember("I live in Oslo.", valid_at="2024-01-01")
    memory.remember("I live in Rome.", valid_at="2020-01-01")
    assert [fact.value for fact in memory.facts()] == ["Oslo"]
    assert [fact.value for fact in memory.facts(as_of="2022-01-01")] == ["Rome"]


def test_a_given_key_replaces_across_wordings(memory):
    memory.remember("Gold, paid yearly", subject="Litware", attribute="tier")
    memory.remember("They dropped down a level, to silver", subject="litware", attribute="Tier")
    assert [fact.status for fact in memory.history("Litware::tier")] == ["superseded", "current"]


def test_forgetting_a_change_brings_back_the_value_before(memory):
    memory.remember("I live in Oslo.")
    memory.forget(memory.remember("I moved to Rome.").id)
    assert [fact.value for fact in memory.facts()] == ["Oslo"]


def test_an_unclear_change_is_asked_about_in_the_inbox(memory, root):
    memory.remember("I use Vim.")
    memory.remember("I use Emacs.")
    memory.distill()
    assert len(memory.facts()) == 2
    assert "I use Emacs." in (root / "inbox.md").read_text()


def test_history_is_found_by_key_words_value_or_id_and_shows_sources(memory, cli):
    for move in MOVES:
        say(memory, *move)
    timeline = memory.history("user::home")
    assert all(memory.history(key) == timeline for key in ("home", "user::city", "Lisbon", timeline[0].id[:8]))
    shown = cli("history", "home").stdout
    assert "10 Jan 2024 to 10 Jun 2024" in shown
    assert f"{timeline[1].sources[0][:8]}  “I moved to Lisbon" in shown


@pytest.mark.parametrize("key", ["", "nothing::here", "f-zzzz", "x" * 1000, None])
def test_history_of_nothing_is_an_error(memory, key):
    with pytest.raises(MemfsError):
        memory.history(key)


def test_the_chance_follows_the_stated_model():
    assert still_true(age=0, changes=5, held=10) == 1
    assert still_true(age=114, changes=2, held=100) == pytest.approx(0.5**2.15)


def test_what_changed_often_is_doubted_and_still_recalled(memory, root, cli):
    for move in MOVES:
        say(memory, *move)
    say(memory, "I work at Litware.", "2025-02-02")
    memory.remember("I was born in Graz.", valid_at="1990-01-01")
    memory.distill()
    before = tracked(root)
    (doubt,) = memory.doubts(at="2025-12-01")
    assert (doubt.fact.value, doubt.changes) == ("Berlin", 2)
    assert not memory.doubts(at="2025-02-20")
    assert json.loads(cli("doubts", "--at", "2025-12-01", "--json").stdout)[0]["chance"] == doubt.chance
    assert "Berlin" in memory.recall("Where do I live?").hits[0].text
    assert tracked(root) == before


def test_confirming_a_fact_lifts_the_doubt(memory):
    for move in MOVES:
        say(memory, *move)
    memory.confirm(memory.doubts()[0].fact.id)
    assert not memory.doubts()


@pytest.mark.parametrize("given", [lambda id: [id[:8]], lambda id: id, lambda id: {id}, lambda id: iter([id])])
def test_a_confirmed_fact_replaces_only_the_rivals_that_are_named(memory, given):
    emacs, _, helix = (memory.remember(f"I use {editor}.") for editor in ("Emacs", "Vim", "Helix"))
    memory.confirm(helix.id, overrule=given(emacs.id))
    assert [fact.text for fact in memory.facts()] == ["I use Vim.", "I use Helix."]
    with pytest.raises(MemfsError, match="is no rival"):
        memory.confirm(helix.id, overrule=given(memory.remember("I keep bees.").id))


def test_stale_facts_are_archived_reversibly_and_never_a_persons(memory, root, cli):
    # A distiller's weights may change, so the slight facts are written directly.
    slight, pinned = (
        workspace_of(memory).editor("agent").state(text, weight=0.1, valid_at="2020-01-01T00:00:00.000Z", pinned=pin)
        for text, pin in (("The kettle was descaled.", False), ("The boiler was serviced.", True))
    )
    recent = workspace_of(memory).editor("agent").state("The gutter was cleared.", weight=0.1)
    written = memory.remember("The fence was painted.", valid_at="2020-01-01")
    memory.distill()
    before = tracked(root)
    assert slight.text in cli("forget", "--stale", "--dry-run").stdout
    assert tracked(root) == before

    assert [(fact["id"], fact["status"]) for fact in json.loads(cli("forget", "--stale", "--json").stdout)] == [
        (slight.id, "archived")
    ]
    memory.reindex()
    assert {fact.id for fact in memory.facts()} == {pinned.id, recent.id, written.id}
    memory.restore(slight.id)
    assert slight.id in {fact.id for fact in memory.facts()}


@pytest.mark.parametrize("arguments", [(), ("f-abc", "--stale"), ("f-abc", "--dry-run"), ("--stale", "--days", "-1")])
def test_forget_refuses_unclear_requests(memory, cli, arguments):
    done = cli("forget", *arguments, check=False)
    assert done.returncode != 0
    assert "Traceback" not in done.stderr


def test_a_named_key_is_replaced_even_where_the_words_alone_would_be_unclear(memory):
    for town in ("Berlin", "Alderby"):
        memory.remember(f"Ines lives in {town}.", subject="Ines", attribute="city")
    assert [fact.value for fact in memory.facts()] == ["Alderby"]


def test_restating_a_value_hides_nothing_that_a_person_wrote(memory):
    said = ["I work at Litware as a buyer.", "I work at Litware on the search team.", "I work at Litware."]
    for text in said:
        memory.remember(text)
    assert [fact.text for fact in memory.facts()] == said[:2]
