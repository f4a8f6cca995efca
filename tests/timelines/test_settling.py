"""An index settles a few facts at a time. It must end as if all were settled at once, in whatever order they came."""

import random
from dataclasses import replace

import pytest

from memfs.distill.statements import describe
from memfs.facts import acts, timeline
from memfs.memory import workspace_of
from memfs.records import Record, Span
from memfs.records.ledger import WRITER
from memfs.text.ids import make_id

THEMES = [
    ["I live in Berlin.", "I moved to Lisbon.", "I live in Germany.", "I no longer live in Berlin.", "I live in Oslo."],
    ["I like jazz.", "I don't like jazz.", "I like opera.", "I no longer like opera.", "I like jazz and opera."],
    [*(f"I use {tool}." for tool in ("Vim", "Zed", "Emacs", "Helix", "Nano", "Kate", "Atom", "Neovim", "Xcode")),
     "I switched from Vim to Zed.", "I no longer use Emacs.", "I stopped using Helix.", "I switched to Nano."],
    ["I work at Litware.", "I also work at Contoso.", "I quit my job.", "I started a new job at Fabrikam."],
    ["The upload timeout is 30s.", "The timeout is 60s now.", "The read timeout is 5s.", "The timeout is 9s now.",
     "The upload timeout is 45s now.", "Logs are kept for 30 days.", "Log retention is 90 days now."],
]  # fmt: skip


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(600 if metafunc.config.getoption("--full") else 12))


def day(number):
    return f"{1900 + number}-01-01T00:00:00.000Z"


def claim(number, text, time, **more):
    span = Span(make_id("e", number), 0, len(text), text)
    worded = replace(describe(text, origin="agent"), spans=(span,), said_at=time, session="one", position=number)
    return acts.fact_record(acts.fact_id(span), replace(worded, **more))


def act(chance, id, other, time):
    type, body = chance.choice(
        [
            ("retract", {"spans": []}), ("archive", {}), ("confirm", {}), ("confirm", {"overrules": [other]}),
            ("change", {"on": time, "to": other}), ("change", {"on": time, "to": None}), ("purge", {"spans": []}),
            ("place", {"theme": "", "by": WRITER}), ("place", {"into": other, "by": WRITER}),
            ("change", {"on": time, "after": time}), ("correct", {"text": "I live in Riga."}),
        ]
    )  # fmt: skip
    return Record(type=type, target=id, body=body)


def test_facts_settle_as_they_would_all_at_once(memory, monkeypatch, seed):
    chance, store, ids = random.Random(seed), workspace_of(memory).store, []
    monkeypatch.setattr(timeline, "MOST_COMPARED", 4)
    monkeypatch.setattr(timeline, "MOST_RIVALS", 2)
    sentences = [text for theme in chance.sample(THEMES, chance.randint(1, 2)) for text in theme]
    late, acted = chance.choice((0, 0.1, 0.5)), chance.choice((0, 0.1, 0.3))
    for step in range(40):
        records = []
        for _ in range(chance.choice((1, 1, 1, 3))):
            time = day(chance.randint(0, step) if chance.random() < late else step // 2 * 2)
            if ids and chance.random() < acted:
                records.append(act(chance, chance.choice(ids), chance.choice(ids), time))
            else:
                records.append(
                    claim(len(ids), chance.choice(sentences), time, origin=chance.choice(("agent", "model")))
                )
                ids.append(records[-1].target)
        store.append(records)
        at_once = timeline.settle(list(store.index.facts.unsettled(ids).values()))
        assert store.index.facts.many(ids) == {fact.id: fact for fact in at_once}
    incremental = store.index.facts.many(ids)
    store.reset()
    assert store.index.facts.many(ids) == incremental


@pytest.mark.parametrize("time", [day, lambda _: day(0)])
def test_a_new_value_is_compared_only_with_the_one_that_holds(memory, monkeypatch, time):
    store, compared, judge = workspace_of(memory).store, set(), timeline.judge
    store.append(claim(number, f"The retry limit is {number}.", time(number)) for number in range(50))
    monkeypatch.setattr(timeline, "judge", lambda *pair: compared.update(f.value for f in pair) or judge(*pair))
    store.append([claim(50, "The retry limit is 50.", time(50))])
    assert compared == {"49", "50"}
    assert [fact.value for fact in memory.facts()] == ["50"]
