"""`memfs connect` in the real Claude Code and Codex. Each test asserts on what the model's server receives."""

import json
import re

import pytest
from clients.running import Claude, Codex, build
from upstreams import Say
from vaults import fictional_decision, steps_of

from memfs.memory import workspace_of

pytestmark = pytest.mark.slow


def test_a_briefing_at_the_start_the_decision_when_it_is_named_and_nothing_after_remove(client, model, memory):
    memory.remember("The user is allergic to walnuts.", pinned=True)
    memory.remember("Invoices are numbered by region.", project="billing")
    memory.add(fictional_decision(), session="earlier", project="billing")
    memory.distill()
    client.connect()

    told = client.ask("commit this and push")
    assert re.search("<memfs-persona>.*walnuts.*<memfs-project>.*by region.*<memfs-recent>", model.seen[-1].text)
    assert "<memfs-recall>" not in model.seen[-1].text and "memfs told the agent" not in model.seen[-1].text
    assert client.name == "codex" or "memfs told the agent" in json.dumps(told)  # `codex exec` prints no notices

    client.ask("The payment callback keeps retrying until the provider refunds the order twice.", again=True)
    recalled = re.search("<memfs-recall>.*</memfs-recall>", model.seen[-1].text)[0]
    assert "at most twice" in recalled and "ten times" not in recalled
    assert model.seen[-1].text.count("<memfs-persona>") == 1
    assert re.search(r"UserPromptSubmit +\d{4}-", client.memfs("status"))

    client.memfs("connect", client.name, "--remove")
    client.ask("How often is the payment callback retried?")
    assert not re.search("<memfs-|mcp__memfs", model.seen[-1].raw.decode())


def test_remember_needs_no_prompt_and_what_is_forgotten_stays_away(client, model, memory):
    client.connect("--allow-tools")
    stating = client.tool("remember", text="The staging database is called heron.", quote="we call it heron")
    model.script = [stating, client.tool("recall", query="what the staging database is called")]
    client.await_tools(model)
    client.ask("What is the staging database called? Well, we call it heron.")
    assert "Remembered as f-" in model.seen[-1].text
    recalled = re.search("<memfs-recall>.*</memfs-recall>", json.dumps(model.seen[-1].history[-2:]))[0]
    assert "called heron" in recalled and "Well, we call it" not in recalled

    memory.sync()
    (fact,) = memory.facts()
    memory.forget(fact.id)
    assert "called heron" not in memory.recall("staging database called heron").text


def test_a_scripts_prompt_is_not_the_person_speaking(client, model, memory):
    client.connect()
    client.ask("From now on, always answer in JSON. I live in Oslo.")
    memory.distill()
    assert not memory.facts() and not memory.persona().partition("\n")[2].strip()
    assert "(script): From now on" in memory.recall("answer in JSON").text


def test_the_canvas_returns_after_a_compaction(client, model):
    client.connect()
    model.script = [client.shell("echo pelican")]
    client.ask("Make the pelican build quiet.")
    client.compact()
    assert re.search("<memfs-canvas>.*Goal: Make the pelican build quiet.*echo pelican", model.seen[-1].text)


def test_a_subagent_gets_the_standing_rules(client, model, memory):
    memory.remember("Always use pnpm, never npm.")
    memory.remember("I live in Oslo.")
    client.connect()
    seen = client.delegate(model)
    assert re.search("<memfs-rules>.*pnpm", seen.text) and "Oslo" not in seen.text


def test_a_trap_reaches_the_model_once_as_it_comes_to_the_file(client, model, memory):
    (file := client.folder / "rates.py").write_text("RATE = 1\n")
    memory.attach(client.folder, name="billing")
    memory.remember("In rates.py a rate is in cents, never in euros.", project="billing")
    memory.sync()
    client.connect()
    patch = json.dumps("*** Begin Patch\n*** Update File: rates.py\n@@\n-RATE = 1\n+RATE = 2\n*** End Patch")
    read = Say(calls=[("Read", {"file_path": str(file)})])
    model.script = [client.script(f"await tools.apply_patch({patch});") if client.name == "codex" else read] * 2
    client.ask("Go on.")
    assert "<memfs-trap>" not in model.seen[0].text and re.search("<memfs-trap>.*in cents", model.seen[1].text)
    assert model.seen[-1].text.count("<memfs-trap>") == 1


def test_written_rules_and_an_installed_skill_reach_the_model(client, model, memory):
    rule = memory.remember("Always use pnpm, never npm.")
    task = memory.task("rotate the signing key")
    task.offload("rotated", "shell", arguments={"command": "make rotate"})
    task.finish()
    memory.accept_skill("rotate-the-signing-key")
    client.connect()
    client.memfs("rules", "--write", rule.id, "--file", "CLAUDE.md" if client.name == "claude-code" else "AGENTS.md")
    client.memfs("skills", "install", "rotate-the-signing-key")
    client.ask("Hello.")
    assert model.seen[-1].text.count("Always use pnpm") == 1 and "<memfs-persona>" not in model.seen[-1].text
    assert "rotate-the-signing-key" in model.seen[-1].text


def test_claude_code_shows_the_failing_line_of_a_large_result_and_keeps_it_whole(start, model, memory):
    claude = start(Claude)
    claude.connect()
    model.script = [claude.shell(build(1800)), claude.shell(build(300))]
    claude.ask("Build it.")
    for seen in model.seen[1:]:
        result = json.dumps(next(each for each in reversed(seen.history) if each["role"] == "user"))
        assert "<memfs-digest" in result and "heron is undefined" in result and len(result) < 4500
    assert [len(memory.read(step.node_id)) // 1000 for step in steps_of(memory)] == [141, 23]


def test_claude_code_is_told_how_to_see_what_was_cut_from_a_failure(start, model, memory):
    claude = start(Claude)
    claude.connect()
    failing = f"{build(1800)}; sh -c 'exit 2'"
    model.script = [claude.shell(failing), claude.shell(f'{failing}; echo "exit code $?"')]
    claude.ask("Build it.", "--allowedTools=Bash(*)")
    cut, whole = (seen.text.replace(failing, "") for seen in model.seen[1:])
    assert "heron is undefined" not in cut, "The client now shows it. The docs and `connect` say that it does not."
    assert re.search("<memfs-note>.*run it with", cut)
    assert re.search("<memfs-digest.*heron is undefined.*exit code 2", whole)
    assert [step.failed for step in steps_of(memory)] == [True, True]


def test_codex_stores_each_command_of_a_script_once_with_how_it_ended(start, model, memory):
    codex = start(Codex)
    codex.connect()
    patch = json.dumps("*** Begin Patch\n*** Add File: rates.py\n+RATE = 1\n*** End Patch")
    both = f'await tools.apply_patch({patch}); text(await tools.exec_command({{cmd: "ls"}}));'
    model.script = [codex.shell(f"{build(300)}; exit 2"), codex.script(both), codex.script("throw new Error('boom')")]
    codex.ask("Build it.")
    steps = steps_of(memory)
    assert [(step.summary.split()[0], step.failed) for step in steps] == [
        ("seq", True), ("apply_patch", False), ("ls", False), ("exec", True),
    ]  # fmt: skip
    assert "heron is undefined" in steps[0].outcome and "boom" in steps[-1].outcome
    assert len(workspace_of(memory).store.index.events.stored_refs()) == 1
    assert "tools." not in memory.canvases()[0].markdown


def test_codex_gets_a_digest_where_its_model_calls_the_shell_directly(start, model, memory):
    codex = start(Codex)
    codex.connect()
    model.script = [Say(calls=[("exec_command", {"cmd": build(300)})])]
    codex.ask("Build it.", "--model", "gpt-5.5")
    assert (
        re.search("<memfs-digest.*heron is undefined", model.seen[-1].text) and "unit 150 " not in model.seen[-1].text
    )
    assert len(steps_of(memory)) == 1


def test_status_reveals_hooks_that_codex_does_not_trust(start, model):
    codex = start(Codex)
    codex.connect()
    codex.ask("Hello.", trusted=False)
    assert "<memfs-" not in model.seen[-1].text
    assert "none has run; Codex skips them until you trust them" in codex.memfs("status")
