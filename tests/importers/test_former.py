"""A file that memfs 0.1 imported adds no copies, although it is now read better.

`former_events.jsonl` is what 0.1 stored of `SOURCES`, and is never regenerated.
"""

import json
from pathlib import Path

import pytest
from importers.samples import gpt_node, ingested

ID = "11111111-0000-4000-8000-00000000000"
WIDGET = 'See \ue200entity\ue202["city","Tartu","in Estonia"]\ue201.'
BLOCKS = [
    {"type": "injected_prompt_block", "prompt": "<system-reminder>Hm</system-reminder> A nurse"},
    {"type": "text", "text": "Plan a trip."},
]
MEMORIES = "# Task Group: Tests\n\nscope: all\n\n## Reusable knowledge\n\n- The staging port is 8443\n"


def chat(opening, **fields):
    turns = [("user", opening), ("assistant", "ok"), ("user", "ok"), ("assistant", "ok")]
    return [{"role": role, "content": text} | fields for role, text in turns]


def branched(number):
    mapping = gpt_node(f"{ID}1", None, "assistant", WIDGET) | gpt_node(f"{ID}{number}", f"{ID}1", "user", "More")
    return {"id": f"chat-{number}", "create_time": 1773478800, "mapping": mapping}


SOURCES = {
    "a time key": chat("I keep bees.", createdAt=1772359200000),
    "a dotted date": chat("I keep hens.", time="05.03.2026 10:00"),
    "a zone's name": chat("I keep goats.", time="5 Mar 2026 10:00 PST"),
    "a log with a zone": "[5 Mar 2026 10:00 GMT+0100] User: Hi there\n[5 Mar 2026 10:01 GMT+0100] Assistant: Hello\n",
    "a widget in two conversations": [branched(2), branched(3)],
    "an injected block": [
        {"uuid": f"{ID}4", "chat_messages": [{"uuid": f"{ID}5", "sender": "human", "content": BLOCKS}]}
    ],
    "a chat taken for a note": "20/6/2026 8:28 p. m. - Ilse: I keep bees.\n20/6/2026 8:29 p. m. - Olek: Nice\n",
    "notices taken for words": (
        "20/06/2026, 20:28 - Ada: One\n20/06/2026, 20:28 - Ada added Bo\n20/06/2026, 20:29 - Bo: Two\n"
    ),
}


@pytest.fixture
def upgraded(memory, root):
    (root / "raw/2026-03-14").mkdir(parents=True)
    (root / "raw/2026-03-14/all.old.jsonl").write_bytes(Path(__file__).with_name("former_events.jsonl").read_bytes())
    memory.sync()
    return memory


@pytest.mark.parametrize("source", SOURCES)
def test_nothing_is_stored_again(upgraded, source):
    report = ingested(upgraded, SOURCES[source], distill=False)
    assert (report.stored, report.problems, report.known > 0) == (0, [], True)


def test_what_a_file_has_gained_joins_its_conversation_with_its_own_time(upgraded):
    before = upgraded.status().conversations
    grown = [*SOURCES["a time key"], {"role": "user", "content": "I live in Tartu.", "createdAt": "2026-03-09"}]
    assert [ingested(upgraded, json.dumps(grown)).stored for _ in range(2)] == [1, 0]
    [fact] = (fact for fact in upgraded.facts() if "Tartu" in fact.text)
    assert (fact.said_at[:10], upgraded.status().conversations) == ("2026-03-09", before)


def test_a_repeated_message_in_a_grown_log_is_not_taken_for_a_former_one(memory):
    lines = ["Ada: One", "Bo: Two", "Ada: ok", "Ada added Cy", "Bo: Three", "Ada: ok"]
    log = [f"20/06/2026, 20:0{minute} - {line}\n" for minute, line in enumerate(lines)]
    assert [ingested(memory, "".join(log[:end]), distill=False).stored for end in (5, 6, 6)] == [4, 1, 0]


@pytest.mark.parametrize("purged", [False, True])
def test_a_memory_that_was_kept_as_a_note_gets_its_fact_unless_it_was_purged(upgraded, purged):
    if purged:
        upgraded.forget(upgraded.recall("staging port", depth="raw").hits[0].id, purge=True)
    report = ingested(upgraded, MEMORIES, distill=False)
    assert (report.stored, report.facts) == ((0, 0) if purged else (1, 1))
