"""An index holds settled facts. When the same ledger would settle another way, every index must be rebuilt."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

from memfs.facts import touching
from memfs.facts.timeline import settle
from memfs.index.tables import GENERATION
from memfs.records import Fact, Span

# Add a line for each new generation, and change none.
DIGESTS = {
    3: "1d638fd9209811ad",
    4: "1d638fd9209811ad",
}
# Fictional facts as format 1 stored them, so that a change to a distiller does not count. Each line settles by itself.
STORED = Path(__file__).with_name("stored.jsonl")
SETTLED = ("id", "status", "superseded_by", "valid_from", "valid_until", "rivals", "repeats", "mentions")


def facts_of(line):
    for month, stored in enumerate(json.loads(line), 1):
        time, span = f"2026-{month:02}-10T09:00:00.000Z", Span(f"e-{month}", 0, 1, stored["text"])
        yield Fact(id=f"f-{month}", spans=(span,), said_at=time, known_from=time, session=time, **stored)


def outcomes():
    for line in STORED.read_text("utf-8").splitlines():
        for fact in sorted(settle(list(facts_of(line))), key=lambda fact: fact.id):
            yield [getattr(fact, name) for name in SETTLED], sorted(touching.tokens(fact))


def test_settling_changes_only_with_a_new_generation():
    digest = hashlib.sha256(json.dumps(list(outcomes())).encode()).hexdigest()[:16]
    assert DIGESTS.get(GENERATION) == digest, f"Raise GENERATION in index/tables.py, and add it here with {digest}"


def test_stored_outlines_replace_as_many_facts_as_when_they_were_written():
    lines = STORED.read_text("utf-8").splitlines()
    keyless = ([replace(fact, subject=None, attribute=None) for fact in facts_of(line)] for line in lines)
    assert sum(fact.status == "superseded" for pair in keyless for fact in settle(pair)) == 65
