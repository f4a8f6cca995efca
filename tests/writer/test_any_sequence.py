"""Jobs and a person's acts, in any order. Everyone here is fictional."""

import random
from contextlib import suppress

import pytest
from standin import Model, fact, write
from vaults import said, sound

from memfs import MemfsError, writing
from memfs.memory import workspace_of

CITIES = ["Ghent", "Porto", "Tartu", "Graz", "Lyon", "Turku"]


def any_model(rng):
    homes = [f"The user lives in {city}." for city in CITIES]
    facts = [
        fact(home, f"I live in {city}", **{rng.choice(["narrows", "repeats", "date", "date"]): rng.choice(homes)})
        | {"replaces": rng.sample(homes, rng.randrange(3))}
        for home, city in zip(homes, CITIES, strict=True)
    ]
    a, b, c, d, e = rng.sample(homes, 5)
    return Model(
        *rng.sample(facts, 5), merges={f"{a} {b}": [a, b]}, outdated={c: d}, verdicts={e: "unsupported"},
        pages={home: rng.choice(["One", "One", "Two", ""]) for home in homes},
    )  # fmt: skip


@pytest.mark.parametrize("seed", range(2))
def test_the_index_equals_a_rebuilt_one_and_a_persons_acts_stand(memory, size, seed):
    rng, workspace, worded, gone = random.Random(seed), workspace_of(memory), {}, set()
    for step in range(size(45, 300)):
        facts, what = memory.facts(), rng.random()
        if what < 0.25 or not facts:
            time = f"2026-{rng.randint(1, 9):02}-{rng.randint(1, 28):02}T09:00:00Z"
            memory.add([said(f"I live in {rng.choice(CITIES)}.", time)], f"chat {step}")
            memory.distill()
        elif what < 0.8:
            model = any_model(rng)
            for _ in range(rng.randint(1, 4)):
                if job := writing.next_job(workspace):
                    writing.submit(workspace, job.id, model(job.prompt))
        elif what < 0.84:
            writing.jobs_of(workspace).reread()
        else:
            id, act = rng.choice(facts).id, rng.choice(["correct", "forget", "confirm", "change"])
            with suppress(MemfsError):
                getattr(memory, act)(id, *[f"My own words, {step}."] * (act == "correct"))
                worded |= {id: f"My own words, {step}."} if act == "correct" else {}
                gone |= {id} if act == "forget" else set()
    write(memory, any_model(rng))
    now = {each.id: each for each in memory.facts(history=True)}
    assert {id: memory.read(id) for id in worded} == worded
    assert {now[id].status for id in gone} <= {"retracted"}
    sound(memory)
