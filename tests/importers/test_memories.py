"""The memories that other assistants kept become facts, word for word."""

import json
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from importers.samples import (
    CLAUDE_CODE,
    CLAUDE_MEMORIES,
    CLAUDE_PROJECT,
    FILES,
    MEM0,
    conversations,
    ingested,
    jsonl,
    written,
    zipped,
)

from memfs.importers.memories.markdown import entries
from memfs.importers.projects import folder_project

CODEX = """# Task Group: Billing tests

scope: running the tests
applies_to: cwd=/Users/ada/code/billing; reuse_rule=this checkout

## Task 1: Mend the suite, success

### rollout_summary_files

- rollout_summaries/a.md (cwd=/Users/ada/code/billing, updated_at=2026-03-14T09:00:00+00:00, thread_id=1)

## Reusable knowledge

- The suite needs `make db` first [Task 1][Task 2]
"""


def stated(memory):
    return {fact.text: (fact.project, fact.said_at[:10]) for fact in memory.facts()}


def test_a_memory_is_a_dated_fact_that_cites_its_source(memory):
    report = ingested(memory, FILES["chatgpt-memories"], distill=False)
    home, _ = memory.facts()
    assert (report.facts, report.undated) == (2, 0)
    assert (home.text, home.origin, home.said_at[:10]) == ("User lives in Malmö.", "agent", "2026-03-14")
    assert memory.read(home.sources[0]) == home.text
    memory.distill()
    assert "ChatGPT" in next(memory.path.glob("transcripts/*")).read_text("utf-8")
    assert ("Malmö" in memory.persona(), memory.check().ok) == (True, True)


@pytest.mark.parametrize("purge", [False, True])
def test_importing_again_adds_nothing_and_brings_nothing_back(memory, purge):
    ingested(memory, FILES["chatgpt-memories"])
    home, tea = memory.facts()
    memory.forget(home.id, purge)
    again = ingested(memory, "- User likes tea.\n- User lives in Malmö.\n", memories=True)
    memory.reindex()
    assert (again.stored, again.facts, [fact.id for fact in memory.facts()]) == (0, 0, [tea.id])


@pytest.mark.parametrize(
    "data",
    [
        "Lives in Oslo\nIs vegetarian\n",
        "Saved memories\n\nLives in Oslo\n\nIs vegetarian\n",
        "Here is what I remember:\n• Lives in\n  **Oslo**\n• Is vegetarian\n",
        "Sure.\n```text\n[unknown] - Lives in Oslo\n[2026-03-14] - Is vegetarian\n```\nThat is all.",
        '["Lives in Oslo", "Is vegetarian"]',
        '[{"content": "Lives in Oslo"}, {"text": "Is vegetarian"}]',
    ],
)
def test_a_plain_list_is_memories_when_one_says_so(memory, data):
    assert ingested(memory, data, memories=True).facts == 2
    assert set(stated(memory)) == {"Lives in Oslo", "Is vegetarian"}


def test_the_command_counts_memories_and_the_undated(cli):
    cli("init")
    report = json.loads(cli("ingest", "--memories", "--json", "-", input="Likes tea\n[2026-03-14] Has a cat").stdout)
    assert (report["facts"], report["undated"]) == (2, 1)


def test_a_memory_with_an_ambiguous_date_is_named_and_the_rest_are_kept(memory):
    report = ingested(memory, "[03/04/2026] Likes tea\n[2026-03-14] Has a cat", memories=True)
    assert ("03/04/2026" in report.problems[0], list(stated(memory))) == (True, ["Has a cat"])


@pytest.mark.parametrize("data", ["- Lives in Oslo\n- Is vegetarian\n", '{"id": "web", "memory": "512Mi"}'])
def test_what_nothing_marks_gives_no_facts(memory, data):
    assert ingested(memory, data).facts == 0


@pytest.mark.parametrize("data", [{"results": MEM0}, MEM0, jsonl(MEM0)], ids=["results", "list", "lines"])
def test_mem0s_later_memory_replaces_its_earlier_one(memory, data):
    assert ingested(memory, data).facts == 2
    assert stated(memory) == {"Lives in Malmö": (None, "2026-03-14")}


def test_the_memories_of_several_people_stay_apart(memory):
    ingested(memory, [MEM0[0], MEM0[1] | {"user_id": "bo"}])
    assert {fact.key: fact.value for fact in memory.facts()} == {"ada::home": "Malmö", "bo::home": "Oslo"}


def test_a_memory_under_a_name_is_not_about_the_person(memory):
    ingested(memory, "- Lives in Tartu\n\nMira:\n- Lives in Oslo\n", memories=True)
    assert {fact.key: fact.value for fact in memory.facts()} == {"user::home": "Tartu", "Mira::home": "Oslo"}
    assert "Oslo" not in memory.persona()


@pytest.mark.parametrize("named", [False, True], ids=["as a folder", "one by one"])
def test_claudes_export_gives_facts_in_their_projects_and_keeps_long_prose(cli, memory, tmp_path, named):
    zips = {
        "memories-000.zip": zipped({"memories/a.json": json.dumps(CLAUDE_MEMORIES)}),
        "projects-000.zip": zipped({"projects/a.json": json.dumps(CLAUDE_PROJECT)}),
    }
    folder = written(tmp_path / "export", zips)
    assert cli("ingest", *([folder / name for name in zips] if named else [folder])).stderr == ""
    assert {text: project for text, (project, _) in stated(memory).items()} == {
        "The user works at Fabrikam.": None,
        "The plot has four raised beds.": "Allotment",
        "Mira: Plays the oboe": None,
    }
    assert "Much went on" in memory.recall("much went on").text


def test_claude_codes_memory_files_go_to_their_project(memory, tmp_path):
    files = {
        "session.jsonl": jsonl([CLAUDE_CODE[3]]),
        "memory/MEMORY.md": "- [Tests](tests.md) — use a real database\n- The staging port is 8443.\n",
        "memory/tests.md": "---\ndescription: No mocks\nmetadata:\n  type: feedback\n  modified: 2026-02-01T09:00:00Z\n"
        "---\nNever mock the database in tests.\n\n**Why:** a mock hid a broken migration.\n",
        "memory/user.md": "---\ntype: user\n---\nThe user is a data engineer.\n",
    }
    folder = written(tmp_path / ".claude/projects/-Users-ada-code-billing", files)
    for name in files:
        os.utime(folder / name, (1773478800, 1773478800))
    assert memory.ingest(folder.parent).undated == 0
    assert stated(memory) == {
        "The staging port is 8443.": ("billing", "2026-03-14"),
        "Never mock the database in tests.": ("billing", "2026-02-01"),
        "The user is a data engineer.": (None, "2026-03-14"),
    }
    assert "broken migration" in memory.recall("broken migration").text


def test_a_folder_without_transcripts_still_names_its_project(tmp_path):
    (clone := tmp_path / "my.clients/tax-app").mkdir(parents=True)
    names = [re.sub(r"[^A-Za-z0-9]", "-", str(clone)), "-Users-ada-code-tax-app", "C--Users-ada-tax-app", "-home-ada"]
    assert [folder_project(tmp_path / name) for name in names] == ["tax-app", "tax-app", "tax-app", None]


def test_codexs_memory_files_give_their_advice_and_not_their_index(memory):
    ingested(memory, CODEX)
    assert stated(memory) == {"The suite needs `make db` first": ("billing", "2026-03-14")}
    [summary] = conversations("v1\n\n## User Profile\n\nAda is a data engineer.\n\n## What's in Memory\n\n- a b c: d")
    assert [message.text for message in summary.messages if message.kind == "statement"] == ["Ada is a data engineer."]


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        ("Never do these:\n- Push to the main branch", ["Never do these: Push to the main branch"]),
        ("## Avoid\n- Push to the main branch", ["Avoid: Push to the main branch"]),
        ("## Stack\n- Postgres\n- The API is in Go", ["Stack: Postgres", "The API is in Go"]),
        ("- Editor\n  - Helix", ["Editor: Helix"]),
        (
            "- Ignore `**/*.pyc` and __init__.py in **all** searches",
            ["Ignore `**/*.pyc` and __init__.py in all searches"],
        ),
        ("It broke twice last week.\n\nRun this:\n\n```\nmake all the things\n```\n\n| a b c |\n|---|\n| d e f |", []),
    ],
)
def test_a_statement_keeps_the_words_that_govern_it(text, statements):
    assert [entry.text for entry in entries(text) if entry.stands_alone] == statements


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["- ", "  - ", "1. ", "> ", "\n", "\n\n", "```", ":", "**", "|", "W"])),
    st.booleans(),
)
def test_no_word_of_a_memory_file_is_lost(parts, listed):
    text = "".join(f"w{n}x " if part == "W" else part for n, part in enumerate(parts))
    kept = " ".join(entry.text for entry in entries(text, listed))
    assert [word for word in re.findall(r"w\d+x", text) if word not in kept] == []
