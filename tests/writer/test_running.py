"""Who does the jobs, what that costs, and what happens when it fails. Everyone here is fictional."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
import standin
from projects.repos import README, WikiModel, kiln, save
from standin import Model, fact, write
from vaults import said, texts

from memfs import MemfsError, Memory, writing
from memfs.memory import workspace_of
from memfs.text.times import moment_of, now, stamp
from memfs.workspace import Workspace
from memfs.writer import jobs, running
from memfs.writer.jobs import Jobs

MOVED, IN_LISBON = "wohne jetzt in lissabon", "Der Nutzer wohnt in Lissabon."
LISBON = fact(IN_LISBON, MOVED)
GIT = shutil.which("git")


def ago(**span):
    return stamp(moment_of(now()) - timedelta(**span))


@pytest.fixture
def moved(memory):
    memory.add([said(MOVED)], "chat")


def test_the_writer_is_off_until_chosen_and_an_ambient_key_is_never_sent(endpoint, memory, moved, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient-key")
    monkeypatch.setenv("OPENAI_ORG_ID", "ambient-account")
    memory.distill()
    writing.write_quietly(workspace_of(memory))
    with pytest.raises(MemfsError, match="No writer is chosen"):
        memory.write()
    assert endpoint.requests == []

    monkeypatch.setenv("MEMFS_WRITER", "endpoint")
    endpoint.model = Model(LISBON)
    assert memory.write().problem is None and texts(memory) == [IN_LISBON]
    assert "ambient" not in endpoint.headers[0] and "x-memfs-capture: off" in endpoint.headers[0].lower()
    assert endpoint.requests[0]["max_tokens"] >= 16_000


def test_distiller_model_writes_with_every_distill(endpoint, memory, moved, monkeypatch):
    monkeypatch.setenv("MEMFS_DISTILLER", "model")
    endpoint.model = Model(LISBON)
    assert memory.distill() == 1 and texts(memory) == [IN_LISBON]
    monkeypatch.delenv("MEMFS_CHAT_URL")
    with pytest.raises(MemfsError, match="MEMFS_CHAT_URL"):
        memory.distill()


def test_distiller_model_sends_no_older_history_and_no_call_and_tries_again_what_failed(endpoint, memory, monkeypatch):
    memory.add([said("Unsent history.")], "old")
    memory.distill()
    monkeypatch.setenv("MEMFS_DISTILLER", "model")
    call = {"id": "a", "type": "function", "function": {"name": "Bash", "arguments": '{"command": "make unsent"}'}}
    steps = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "a", "content": "ok"}]
    memory.add([said(MOVED), *steps], "new", project="app")
    endpoint.fails(401, "Bad key")
    assert memory.distill() == 0
    endpoint.model = Model(LISBON)
    assert memory.distill() == 1 and "unsent" not in endpoint.sent.lower()
    assert texts(memory) == [IN_LISBON, "`make unsent` works in this project."]


FAILURES = {
    "timed out": lambda model: model.hangs(),
    "429": lambda model: model.fails(429, "Slow down"),
    "401": lambda model: model.fails(401, "Bad key"),
    "refused": lambda model: model.says(None, refusal="No."),
    "cut off": lambda model: model.says('{"facts": [', finish="length"),
    "valid JSON": lambda model: model.says('{"facts": [{"quote": "a"},'),
    "no list": lambda model: model.says({"memories": []}),
    "chat completion": lambda model: model.replies.append((200, "<html>")),
}


@pytest.mark.parametrize("cause", FAILURES)
@pytest.mark.slow
def test_a_failure_loses_nothing_and_status_names_it(writer, memory, moved, monkeypatch, cause):
    monkeypatch.setenv("MEMFS_CHAT_TIMEOUT", "0.2" if cause == "timed out" else "30")
    writer.model = None
    FAILURES[cause](writer), FAILURES[cause](writer)
    assert cause in memory.write().problem
    assert cause in str(memory.status().problems) and memory.status().writer.unread == 1

    monkeypatch.delenv("MEMFS_CHAT_TIMEOUT")
    writer.replies.clear()
    model = Model(LISBON)
    writer.model = lambda prompt: f"<think>{{hm}}</think>```json\n{json.dumps(model(prompt))}\n```"
    assert memory.write().problem is None
    assert texts(memory) == [IN_LISBON] and memory.status().problems == ()


def test_a_conversation_that_is_always_refused_holds_up_no_other(writer, memory):
    words = [f"wort{letter}" for letter in "abcdefghijklmnop"]
    for word in words:
        memory.add([said(f"ich mag {word} " + "sehr " * 600)], word)
    model = Model(*(fact(f"Der Nutzer mag {word}.", word) for word in words))
    writer.model = lambda prompt: "I cannot help with that." if "ich mag wortf" in prompt else model(prompt)
    assert "failed even alone" in memory.write().problem
    assert len(memory.facts()) == 15 and memory.status().writer.unread == 1
    assert len(writer.requests) < 30

    jobs = Jobs(workspace_of(memory).store, 12_000)
    jobs.reread()
    assert any("ich mag wortf" in job.prompt for job in iter(jobs.next, None))


def test_a_job_that_times_out_goes_to_the_end_of_the_queue(writer, memory, monkeypatch):
    monkeypatch.setenv("MEMFS_WRITER_JOB_TOKENS", "1")
    memory.add([said(MOVED)], "old")
    memory.add([said("endless", "2026-05-01T09:00:00Z")], "new")
    with monkeypatch.context() as patch:
        patch.setenv("MEMFS_CHAT_TIMEOUT", "0.2")
        writer.hangs()
        assert "timed out" in memory.write().problem and len(writer.requests) == 1
    memory.write()
    assert MOVED in writer.model.prompts[0]


def test_a_job_that_changes_nothing_is_not_paid_for_over_and_over(writer, memory, moved, monkeypatch):
    idle = replace(jobs.FILE, take=lambda store, reply: jobs.Taken())
    monkeypatch.setattr(jobs, "STAGES", (jobs.CHECK, jobs.READ, idle))
    writer.model = Model(LISBON)
    assert "came again" in memory.write().problem and len(writer.requests) == 3


def test_a_job_too_long_for_the_model_is_done_in_halves(writer, memory):
    for word in "abcd":
        memory.add([said(f"ich mag wort{word} " + "sehr " * 1500)], word)
    writer.model = Model(*(fact(f"Der Nutzer mag wort{word}.", f"wort{word}") for word in "abcd"))
    writer.fails(400, "the request exceeds the available context size")
    assert memory.write().problem is None and len(memory.facts()) == 4
    assert writer.model.prompts[0].count("ich mag") < 4


def test_options_that_an_endpoint_turns_down_are_given_up(writer, memory, moved):
    writer.fails(400, "Use max_completion_tokens instead of max_tokens")
    writer.fails(400, "temperature is fixed")
    writer.fails(400, "response_format json_schema is unavailable")
    assert memory.write().problem is None
    assert set(writer.requests[-1]) == {"model", "messages", "max_completion_tokens", "response_format"}


@pytest.mark.slow
def test_a_backfill_shows_its_price_first_and_reads_the_newest_first(writer, memory, cli, monkeypatch):
    monkeypatch.setenv("MEMFS_WRITER_JOB_TOKENS", "100")
    for month in (2, 3, 1):
        memory.add([said(f"month {month} " + "so " * 120, f"2026-0{month}-01T09:00:00Z")], f"chat {month}")
    assert json.loads(cli("write", "--dry-run", "--json").stdout)["conversations"] == 3 and not writer.requests
    done = cli("write")
    assert "Reading 3 conversations takes about" in done.stderr and "Did 3 jobs" in done.stdout
    assert [prompt.partition(": month ")[2][0] for prompt in writer.model.prompts] == ["3", "2", "1"]
    assert f"{memory.status().writer.tokens_today:,} of 200,000 tokens today" in cli("status").stdout
    assert "Nothing waits" in cli("write").stdout
    assert "3 conversations" in cli("write", "--again", "--dry-run").stdout and memory.status().writer.unread == 0


def test_the_background_reads_only_what_is_recent_and_quiet(writer, memory):
    for name, time in {"going on": ago(minutes=4), "quiet": ago(minutes=11), "old": ago(days=8)}.items():
        memory.add([said(f"This one is {name}.", time)], name)
    workspace = workspace_of(memory)
    writing.write_quietly(workspace)
    assert "is quiet" in writer.sent and "going on" not in writer.sent and "is old" not in writer.sent
    assert 300 < running.seconds_until_quiet(workspace.store, workspace.settings()) <= 360


def test_the_background_keeps_up_only_a_wiki_that_was_begun_once_its_folder_is_quiet(writer, root, tmp_path):
    Memory.init(root).close()
    clock, repo = ["2026-06-02T12:00:00.000Z"], kiln(tmp_path)

    def sent_at(time):
        clock[0] = f"2026-06-02T{time}:00.000Z"
        workspace.follow()
        writing.write_quietly(workspace)
        return writer.sent

    with closing(Workspace(root, clock=lambda: clock[0])) as workspace:
        Memory(workspace).attach(repo)
        assert "Fridays" not in sent_at("13:00")
        write(Memory(workspace), WikiModel())
        save(repo, {"README.md": README.replace("Fridays", "Tuesdays")})
        os.utime(repo / "README.md", (1, 1))
        assert "Tuesdays" not in sent_at("14:00") + sent_at("14:09") and "Tuesdays" in sent_at("14:11")


def test_the_background_keeps_to_the_daily_cap_and_goes_on_the_next_day(writer, root, monkeypatch):
    monkeypatch.setenv("MEMFS_WRITER_JOB_TOKENS", "100")
    monkeypatch.setenv("MEMFS_WRITER_DAILY_TOKENS", "2500")
    Memory.init(root).close()
    clock = ["2026-03-02T12:00:00.000Z"]
    with closing(Workspace(root, clock=lambda: clock[0])) as workspace:
        for number in range(4):
            Memory(workspace).add([said("so " * 120, "2026-03-01T09:00:00Z")], f"chat {number}")
        for day, unread in (("02", 2), ("02", 2), ("03", 0)):
            clock[0] = f"2026-03-{day}T13:00:00.000Z"
            writing.write_quietly(workspace)
            state = Memory(workspace).status().writer
            assert state.unread == unread and 0 < state.tokens_today <= 2500


def test_the_background_stops_at_the_first_limit_error(writer, memory, monkeypatch):
    from memfs.providers import chat_endpoint

    monkeypatch.setattr(chat_endpoint, "RETRIES", 2)
    memory.add([said(MOVED, ago(hours=1))], "chat")
    writer.fails(429, "Rate limit reached")
    writing.write_quietly(workspace_of(memory))
    writing.write_quietly(workspace_of(memory))
    assert len(writer.requests) == 1 and "Rate limit" in memory.status().problems[0]


@pytest.mark.slow
def test_the_hooks_worker_and_the_server_write_in_the_background(writer, memory, root, monkeypatch):
    from serving import serving

    from memfs.server import upkeep
    from memfs.server.access import Site
    from memfs.server.app import create_app

    writer.model = Model(LISBON)
    memory.add([said(MOVED, ago(hours=1))], "chat")
    subprocess.run([sys.executable, "-m", "memfs.integrations.hooks.worker", root], check=True, timeout=120)
    assert IN_LISBON in (root / "persona.md").read_text()

    monkeypatch.setattr(upkeep, "WRITE_EVERY", 0.05)
    memory.add([said("noch etwas", ago(hours=1))], "later")
    with serving(create_app(Site(root))):
        for _ in range(1200):
            if writer.closing.wait(0.05) or "noch etwas" in writer.sent:
                break
    assert "noch etwas" in writer.sent


@pytest.mark.slow
def test_on_postgres_one_replica_does_each_job_and_what_it_spent_counts_for_all(writer, hubs, monkeypatch):
    from serving import eventually, serving

    from memfs.server import upkeep
    from memfs.server.access import Site
    from memfs.server.app import create_app
    from memfs.writer import state

    monkeypatch.setattr(upkeep, "WRITE_EVERY", 0.05)
    writer.model = Model(LISBON)

    def written():
        with Memory(hub.vault("ana")) as ana:
            return IN_LISBON in ana.persona() and state.read(workspace_of(ana).vault).spent

    with hubs.new("postgres") as hub, hubs.again(hub) as one, hubs.again(hub) as two:
        hub.add_account("ana", "user", {})
        with Memory(hub.vault("ana")) as ana:
            ana.add([said(MOVED, ago(hours=1))], "chat")
        with serving(create_app(Site(one))), serving(create_app(Site(two))):
            eventually(written, 60)
    prompts = [request["messages"][-1]["content"] for request in writer.requests]
    assert len(prompts) == len(set(prompts))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_a_running_job_is_nobody_elses_holds_no_lock_and_resumes_after_a_kill(writer, memory, moved, root, cli, how):
    model = Model(LISBON)
    writer.model = lambda prompt: (writer.closing.wait(60) if len(writer.requests) == 2 else None) or model(prompt)
    with subprocess.Popen([sys.executable, "-m", "memfs", "write", "--vault", root], stderr=subprocess.PIPE) as process:
        while len(writer.requests) < 2 and process.poll() is None:
            writer.closing.wait(0.02)
        memory.remember("The vault is free.")
        assert json.loads(cli("write", "--next", "--json").stdout) == {}
        assert "Another process" in memory.write().problem
        process.send_signal(how)
        assert b"Traceback" not in process.stderr.read()
    assert memory.write().problem is None and IN_LISBON in texts(memory)
    assert writer.sent.count("Read the conversations") == 1


@pytest.mark.slow
def test_an_agent_pulls_jobs_in_a_shell_and_a_second_submit_counts_once(memory, moved, cli):
    model, kinds = Model(LISBON), []
    while job := json.loads(cli("write", "--next", "--json").stdout):
        assert list(job) == ["id", "kind", "prompt", "schema"]
        kinds.append(job["kind"])
        reply = json.dumps(model(job["prompt"]), ensure_ascii=False)
        if len(kinds) == 1:
            assert writing.next_job(workspace_of(memory)) is None
            assert "not a JSON object" in cli("write", "--submit", job["id"], input="Sorry.", check=False).stderr
            assert "does not fit" in cli("write", "--submit", job["id"], input="{}", check=False).stderr
            cli("write", "--submit", job["id"], input=f"\ufeff{reply}\r\n")
            assert "counts once" in cli("write", "--submit", job["id"], input=reply).stdout
        else:
            writing.submit(workspace_of(memory), job["id"], reply)
    assert kinds == ["read", "check", "arrange", "arrange", "check", "arrange"]
    assert IN_LISBON in memory.persona()
    assert "No job with the id" in cli("write", "--submit", "j-1", input="{}", check=False).stderr


def test_a_lease_runs_out_and_the_late_reply_counts_once(root):
    Memory.init(root).close()
    clock = ["2026-03-02T12:00:00.000Z"]
    with closing(Workspace(root, clock=lambda: clock[0])) as workspace:
        Memory(workspace).add([said(MOVED)], "chat")
        first = writing.next_job(workspace)
        clock[0] = "2026-03-02T12:31:00.000Z"
        Memory(workspace).add([said("und sonst")], "other")
        second = writing.next_job(workspace)
        told = [writing.submit(workspace, job.id, Model(LISBON)(job.prompt)) for job in (second, first)]
    assert told == ["Taken. Facts: 1 proposed.", "Taken."]


@pytest.mark.parametrize("chosen", [False, True])
@pytest.mark.slow
def test_an_agent_pulls_jobs_over_mcp_once_the_person_allows_it(memory, moved, root, cli, chosen):
    import anyio
    from mcp import Client, StdioServerParameters

    cli("write", "--use", "agent" if chosen else "off")

    async def pull():
        arguments, model = {}, Model(LISBON)
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "memfs", "mcp", "--vault", str(root)], env=dict(os.environ)
        )
        async with Client(server) as client:
            assert ("write" in [tool.name for tool in (await client.list_tools()).tools]) == chosen
            while chosen and "No job waits" not in (
                text := (await client.call_tool("write", arguments)).content[0].text
            ):
                arguments = {"job": text.partition("The job's id is ")[2][:14], "reply": model(text)}

    anyio.run(pull)
    assert (texts(memory) == [IN_LISBON]) == chosen


def test_jobs_done_in_a_captured_session_are_no_evidence(memory, tmp_path):
    def line(number, role, block):
        return json.dumps(
            {"type": role, "sessionId": "s", "uuid": str(number), "message": {"role": role, "content": [block]}}
        )

    use = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "memfs write --next --json"}}
    result = {"type": "tool_result", "tool_use_id": "a", "content": '{"id": "j-1", "prompt": "zebra crossing"}'}
    (tmp_path / "s.jsonl").write_text("\n".join([line(1, "assistant", use), line(2, "user", result)]))
    assert memory.ingest(tmp_path / "s.jsonl").stored == 2
    assert not memory.recall("zebra crossing", depth="raw").hits


CLIENT = """#!{python}
import json, os, sys, time
sys.path.insert(0, {tests!r})
from standin import Model
prompt, name, mood = sys.stdin.read(), os.path.basename(sys.argv[0]), os.environ.get("MOOD")
with open({log!r}, "a") as log:
    print(json.dumps([sys.argv[1:], dict(os.environ), os.listdir()]), file=log)
answer = dict(answer="In Lissabon.", citations=[dict(quote="Lissabon")])
reply = Model(*{facts!r})(prompt) if "citations" not in prompt + str(sys.argv) else answer
usage = dict(input_tokens=700, output_tokens=300)
if mood == "hang":
    time.sleep(60)
if mood == "die":
    os.kill(os.getpid(), 9)
if name == "claude":
    results = dict(prose=dict(result="Prose."), limit=dict(is_error=True, result="Usage limit reached"))
    print(json.dumps(dict(subtype="success", usage=usage) | results.get(mood, dict(structured_output=reply))))
elif name == "codex" and mood == "limit":
    print(json.dumps(dict(type="turn.failed", error=dict(message="You've hit your usage limit"))))
elif name == "codex":
    text = "Prose." if mood == "prose" else json.dumps(reply)
    print(json.dumps(dict(type="item.completed", item=dict(type="agent_message", text=text))))
    print(json.dumps(dict(type="turn.completed", usage=usage)))
else:
    print("Prose." if mood else json.dumps(reply))
    print("429 Too Many Requests" * (mood == "limit"), file=sys.stderr)
sys.exit(mood == "limit")
"""


@pytest.fixture
def clients(tmp_path, monkeypatch):
    """Stand-ins for the coding clients, alone on the PATH so that no real one can run. It returns their calls."""
    (folder := tmp_path / "my bin").mkdir()
    log, tests = tmp_path / "calls.jsonl", str(Path(standin.__file__).parent)
    for name in ("claude", "codex", "command"):
        script = CLIENT.format(python=sys.executable, tests=tests, log=str(log), facts=[LISBON])
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("MEMFS_WRITER_COMMAND", f"'{folder}/command' --fast")
    return lambda: [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("claude", {"-p", "--safe-mode", "--tools", "", "--no-session-persistence", "--json-schema"}),
        ("codex", {"exec", "--ephemeral", "--ignore-user-config", "read-only", "hooks", "--output-schema"}),
        ("command", {"--fast"}),
    ],
)
@pytest.mark.slow
def test_a_client_or_command_writes_and_answers_uncaptured(clients, memory, moved, monkeypatch, name, flags):
    monkeypatch.setenv("MEMFS_WRITER", name)
    written = memory.write()
    assert texts(memory) == [IN_LISBON]
    assert written.tokens == 1000 * written.jobs or name == "command"
    arguments, environment, files = clients()[0]
    assert flags <= set(arguments) and environment["MEMFS_CAPTURE"] == "off" and set(files) <= {"schema.json"}
    assert MOVED not in " ".join(arguments)
    assert memory.ask("Wo wohnt der Nutzer? Lissabon?").text == "In Lissabon."


@pytest.mark.parametrize("name", ["claude", "codex", "command"])
@pytest.mark.parametrize(
    ("mood", "cause", "calls"), [("limit", "lifted", 1), ("prose", "valid JSON", 2), ("die", "code -9", 2)]
)
@pytest.mark.slow
def test_a_client_that_fails_is_named(clients, memory, moved, monkeypatch, name, mood, cause, calls):
    monkeypatch.setenv("MEMFS_WRITER", name)
    monkeypatch.setenv("MOOD", mood)
    assert cause in memory.write().problem
    assert len(clients()) == calls and memory.status().writer.unread == 1


@pytest.mark.slow
def test_a_client_that_hangs_or_is_missing_is_named(clients, memory, moved, monkeypatch):
    for name, value in {"MEMFS_WRITER": "codex", "MOOD": "hang", "MEMFS_CHAT_TIMEOUT": "0.2"}.items():
        monkeypatch.setenv(name, value)
    assert "timed out" in memory.write().problem
    monkeypatch.setenv("PATH", str(memory.path))
    assert "codex was not found" in memory.write().problem


def at_a_terminal(root, answers, *arguments):
    import pty

    ours, theirs = pty.openpty()
    os.write(ours, answers)
    command = [sys.executable, "-m", "memfs", *map(str, arguments), "--vault", str(root)]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs), open(ours, "rb", 0) as screen:  # noqa: PTH123
        os.close(theirs)
        shown = b""
        try:
            while piece := screen.read(4096):
                shown += piece
        except OSError:  # how Linux ends a terminal
            pass
    return shown.decode()


@pytest.mark.slow
def test_init_asks_once_and_says_what_goes_where(clients, root, home):
    shown = at_a_terminal(root, b"n\n", "init")
    assert "Let claude write your pages? It sends your messages" in shown and "draws on your Claude plan" in shown
    assert "Let claude" not in at_a_terminal(root, b"", "init")
    assert (home / "memfs-home/config.yaml").read_text() == 'writer: "off"\n' and clients() == []


@pytest.mark.slow
def test_ingest_and_connect_offer_it_and_a_backfill_waits_for_a_yes(clients, root, tmp_path, cli):
    cli("init")
    (tmp_path / "chat.json").write_text(json.dumps([said(f"{MOVED} {number} " + "ja " * 60) for number in range(4)]))
    shown = at_a_terminal(root, b"y\nn\n", "ingest", tmp_path / "chat.json")
    assert "Reading 1 conversation takes about" in shown and clients() == []
    assert "passed the check" in at_a_terminal(root, b"n\ny\n", "connect", "codex", "--no-history", "--no-attach")


@pytest.mark.slow
def test_connect_offers_the_repository_that_one_is_in_unless_it_is_excluded(clients, root, tmp_path, cli, monkeypatch):
    cli("init")
    cli("write", "--use", "off")
    (tmp_path / "my bin/git").symlink_to(GIT)
    monkeypatch.chdir(repo := kiln(tmp_path))
    connect = ("connect", "codex", "--no-history", "--no-allow-tools")
    cli("capture", "exclude", repo)
    assert "Attach" not in at_a_terminal(root, b"y\n", *connect)
    cli("capture", "include", repo)
    assert "Attached kiln: 2 commits" in at_a_terminal(root, b"y\n", *connect)
    assert "Attach" not in at_a_terminal(root, b"y\n", *connect)


@pytest.mark.parametrize("before", ["# mine\r\nchat_timeout: 20\r\n", "writer: off\nchat_timeout: 20 # mine"])
@pytest.mark.slow
def test_choosing_a_writer_keeps_the_rest_of_the_settings(clients, home, cli, before):
    (path := home / "memfs-home/config.yaml").parent.mkdir()
    path.write_bytes(before.encode())
    assert "ChatGPT plan" in cli("write", "--use", "Codex").stdout
    assert path.read_text().count("writer") == 1 and "# mine" in path.read_text() and '"codex"' in path.read_text()
    assert "MEMFS_CHAT_URL" in cli("write", "--use", "endpoint", check=False).stderr
