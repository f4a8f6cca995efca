"""The person decides what is captured, and an agent's `remember` rests on what was."""

import json
import os
import threading

import anyio
import pytest
from doors.agents import BUILD_LOG, stored
from mcp import Client, StdioServerParameters

from memfs import MemfsError
from memfs.integrations import controls
from memfs.integrations.hooks import sessions
from memfs.integrations.hooks.agent import Agent
from memfs.integrations.hooks.capture import catch_up
from memfs.memory import workspace_of


def captured(memory, agent):
    """What a stop would store, without starting a worker."""
    for session in sessions.recent(memory.path):
        catch_up(workspace_of(memory), session)
    return [text for _, text in stored(memory, agent.id)]


def remember(memory, agent, text, quote):
    caller = Agent(memory, "claude-code", agent.folder)
    return caller.storing(lambda: memory.remember(text, quote=quote, by=caller.name).id, quote)


def test_what_is_said_in_a_pause_is_never_captured(memory, agent, cli):
    agent.hook("SessionStart")
    agent.write("user", "Before.")
    cli("capture", "pause")
    assert "paused" in cli("status").stdout
    agent.write("user", "My diagnosis is private.")
    assert agent.bash("toolu_1", "make", BUILD_LOG) == {}
    with pytest.raises(MemfsError, match="capture is paused"):
        remember(memory, agent, "Ada has a diagnosis.", None)
    assert "is on" in cli("capture", "resume").stdout
    agent.write("user", "Summary: they spoke of a diagnosis.", isCompactSummary=True)
    agent.write("user", "After.")
    assert captured(memory, agent) == ["Before.", "After."]
    assert not any("diagnosis" in path.read_text() for path in memory.path.rglob("*.jsonl"))


def test_an_excluded_folder_is_not_captured_even_afterwards(memory, agent, cli):
    cli("capture", "exclude", "..", cwd=agent.folder)
    agent.hook("UserPromptSubmit", prompt="A client's secret plan.")
    agent.write("user", "A client's secret plan.")
    assert captured(memory, agent) == []
    assert sessions.recent(memory.path)[0].prompt == ""
    cli("capture", "include", agent.folder.parent)
    agent.write("user", "Public again.")
    assert captured(memory, agent) == ["Public again."]


def test_a_conversation_can_be_excluded(memory, agent, cli):
    assert "names no conversation" in cli("capture", "exclude", "--conversation", "last", check=False).stderr
    agent.hook("SessionStart")
    cli("capture", "exclude", "--conversation", "last")
    agent.write("user", "Off the record.")
    assert captured(memory, agent) == []
    shown = json.loads(cli("capture", "--json").stdout)
    assert shown["excluded"]["conversations"] == [agent.id]
    assert [each["captured"] for each in shown["recent"]] == [False]


def test_one_run_of_a_client_can_be_kept_out(memory, agent):
    agent.hook("SessionStart", env={"MEMFS_CAPTURE": "off"})
    agent.write("user", "Off the record.")
    assert captured(memory, agent) == []


def test_a_timed_pause_ends_and_a_folder_is_no_prefix():
    rules = controls.Controls(folders=("/work/bill",)).paused("2026-01-01T10", "2026-01-01T11")
    assert rules.paused_until("2026-01-01T10:30")
    assert not rules.paused_until("2026-01-01T11:01")
    assert rules.exclusion("s", ["/work/bill/src"])
    assert not rules.exclusion("s", ["/work/billing"])


def test_damaged_controls_stop_capture(memory, agent, home):
    agent.write("user", "Perhaps private.")
    controls.change(lambda rules: rules)
    (home / "memfs-home" / "capture.json").write_text('{"folders": "/work"}')
    assert agent.hook("Stop") == {}
    assert stored(memory, agent.id) == []
    assert "capture.json" in memory.status().problems[0]


@pytest.mark.slow
def test_the_registered_server_checks_a_quote_against_the_turn_under_way(memory, agent):
    agent.hook("SessionStart")
    agent.write("user", "No, we bill in euros only.")
    entry = json.loads(agent.client.servers.read_text())["mcpServers"]["memfs"]
    env = entry["env"] | {"HOME": os.environ["HOME"], "MEMFS_EMBEDDER": "off"}
    server = StdioServerParameters(command=entry["command"], args=entry["args"], env=env, cwd=agent.folder)

    async def talk():
        async with Client(server) as client:
            await client.call_tool("canvas", {"finding": "Prices are in cents."})
            return await client.call_tool("remember", {"text": "Billing is in euros.", "quote": "bill in euros only"})

    assert not anyio.run(talk).is_error
    (fact,) = memory.facts()
    assert (fact.project, memory.read(fact.sources[1])) == ("billing", "No, we bill in euros only.")
    assert memory.task(agent.id).canvas().findings == ("Prices are in cents.",)


def test_a_quote_waits_for_a_transcript_that_lags(memory, agent):
    agent.hook("SessionStart")
    late = threading.Timer(0.3, agent.write, ["assistant", "The cause is a stale lock file."])
    late.start()
    assert remember(memory, agent, "A stale lock file broke the build.", "a stale lock file")
    late.join()


def test_a_quote_from_the_prompt_needs_no_transcript_and_is_stored_once(memory, agent):
    agent.hook("UserPromptSubmit", prompt="We’ll keep invoices for ten years.")
    with pytest.raises(MemfsError, match="quote is not in"):
        remember(memory, agent, "Invoices are kept for ever.", "for ever")
    assert remember(memory, agent, "Invoices are kept for ten years.", "We'll keep invoices for ten years")
    agent.write("user", "We’ll keep invoices for ten years.")
    assert captured(memory, agent) == ["We’ll keep invoices for ten years."]
    assert sessions.recent(memory.path)[0].prompt == ""
