"""What memory knows of code: why it is so, what has gone from it, and its traps."""

import pytest
from doors.agents import Agent, Codex, Cursor, settle
from projects.repos import FIRING, WikiModel, commit, git, save, working
from standin import fact, write
from vaults import page_of, sound

from memfs import MemfsError
from memfs.text.tokens import estimate_tokens

CAUSE = "The peak overshot because the thermocouple lags by a minute."
REPORT = "The peak overshot because the thermocouple lags by a minute. I lowered it."


@pytest.fixture
def known(memory, repo):
    change = {"file_path": "/elsewhere/kiln/kiln/firing.py", "old_string": "PEAK = 1260", "new_string": "PEAK = 1240"}
    memory.add(
        working("2026-02-10T10:00Z", "Glaze runs off the pots.", ("Edit", change), reply=REPORT), "runs", project="kiln"
    )
    memory.remember("`fire_load` returns hours, not minutes.", project="kiln")
    memory.remember("The kiln is in the shed.", project="kiln")
    memory.attach(repo)
    write(memory, WikiModel(fact(CAUSE, "thermocouple lags", kind="cause", worth="useful"), plan={"Overview": []}))
    return memory


def test_why_gives_the_facts_commits_and_conversations_behind_a_file_or_a_symbol(known, repo):
    whole = known.code("why", "firing.py")
    assert all(words in whole for words in ("returns hours", CAUSE, "Stoneware mugs", "Begin", "Glaze runs off"))
    assert "shed" not in whole
    save(repo, {"kiln/firing.py": "# A\n# new\n# start\n\n" + FIRING})
    ramp, load, peak = (known.code("why", name) for name in ("ramp_rate", "fire_load", "PEAK"))
    assert ramp.startswith("ramp_rate (kiln/firing.py:10)") and "Stoneware mugs" in ramp and "Glaze" not in ramp
    assert "returns hours" in load and "Stoneware mugs" not in load and CAUSE in peak
    assert all(estimate_tokens(known.code("why", "firing.py", budget=budget)) <= budget for budget in (50, 80, 130))


def test_why_follows_a_rename_and_takes_any_file(known, repo):
    git(repo, "mv", "kiln/firing.py", "kiln/heat.py")
    commit(repo, "Rename", {"Makefile": "all:"}, "2026-04-01T10:00Z")
    assert "Stoneware mugs" in known.code("why", "heat.py") and "Rename" in known.code("why", "Makefile")


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        (("why", ""), "needs a target"),
        (("why", "no_such"), "no_such"),
        (("find", "x" * 2000), "at most"),
        ((3,), "text"),
    ],
)
def test_a_bad_question_names_its_cause(memory, repo, asked, cause):
    memory.attach(repo)
    with pytest.raises(MemfsError, match=cause):
        memory.code(*asked)


def test_a_fact_whose_symbol_or_file_has_gone_is_doubtful_until_it_returns_or_is_confirmed(memory, repo):
    texts = ("`fire_load` returns hours.", "Schedules are in kiln/firing.py.", "Use `read_csv` from pandas.py.")
    symbol, file, _ = (memory.remember(text, project="kiln") for text in texts)
    memory.attach(repo)
    assert memory.doubts() == []
    save(repo, {"kiln/firing.py": FIRING.replace("fire_load", "firing_hours")})
    assert [(doubt.fact.id, doubt.gone) for doubt in memory.doubts()] == [(symbol.id, ("fire_load",))]
    assert "[doubtful: `fire_load` is gone from the code]" in memory.recall("what returns hours").text
    assert "may have changed" in page_of(memory, "returns hours").read_text()
    git(repo, "checkout", ".")
    assert memory.doubts() == [] and "may have changed" not in page_of(memory, "returns hours").read_text()
    (repo / "kiln/firing.py").rename(repo / "kiln/heat.py")
    assert [doubt.fact.id for doubt in memory.doubts()] == [file.id]
    memory.reindex()
    assert "gone from the code" in memory.trace(file.id).notes[0]
    memory.confirm(file.id)
    assert memory.doubts() == []
    sound(memory)


def test_history_tells_what_went_before_the_folder_was_attached(memory, repo):
    commit(repo, "Add a soak", {"kiln/soak.py": "def soak_minutes(): ..."}, "2026-03-10T10:00Z")
    git(repo, "rm", "kiln/soak.py")
    commit(repo, "Drop the soak", {}, "2026-03-20T10:00Z")
    said = {"2026-03-09": "`soak_minutes` holds the peak.", "2026-03-19": "`soak_minutes` was removed as useless."}
    for day, text in said.items():
        memory.add([{"role": "user", "content": text, "time": day}], day, project="kiln")
    memory.attach(repo)
    write(memory, WikiModel(*(fact(text, text, kind="fact") for text in said.values())))
    assert [doubt.fact.text for doubt in memory.doubts()] == [said["2026-03-09"]]


@pytest.mark.slow
@pytest.mark.parametrize("client", [Agent, Codex, Cursor])
def test_a_trap_is_told_once_to_each_agent_that_comes_to_its_file(known, repo, client, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    agent = client(known.path, repo)

    def told(file, tool="Edit", **more):
        if client is Cursor:
            fields = {"tool_name": "Write", "tool_input": {"file_path": str(repo / file)}, "tool_output": "{}"}
            return agent.hook("postToolUse", **fields).get("additional_context", "")
        patch = {"command": f"*** Begin Patch\n*** Update File: {file}\n@@\n-a\n+b\n*** End Patch"}
        call = ("apply_patch", patch) if client is Codex else (tool, {"file_path": str(repo / file)})
        return agent.context("PreToolUse", tool_name=call[0], tool_input=call[1], **more)

    assert told("README.md") == told("README.md", "Read") == ""
    assert told("vendor/kiln/firing.py") == ""
    first = told("kiln/firing.py", "Read")
    assert CAUSE in first and "returns hours" in first and "shed" not in first
    assert told("kiln/firing.py") == ""
    assert client is Cursor or CAUSE in told("kiln/firing.py", agent_id="helper")
    settle(known.path)
