"""Claude Code and Codex, whole and as they grow."""

import subprocess

import pytest
from importers.samples import (
    CLAUDE_CODE,
    CODEX,
    SESSION,
    claude_line,
    codex_item,
    codex_line,
    codex_words,
    conversations,
    found,
    ingested,
    jsonl,
    result,
    said,
    use,
)

from memfs.importers import claude_code
from memfs.importers.live import CONTEXT, read_new
from memfs.importers.projects import project_of
from memfs.memory import workspace_of


def voices(*lines):
    [conversation] = conversations(jsonl(lines))
    return said(conversation.messages)


def test_a_claude_code_session_has_its_name_project_title_and_steps():
    [conversation] = conversations(jsonl(CLAUDE_CODE))
    assert (conversation.session, conversation.project) == (SESSION, "billing")
    assert conversation.title == "Raise the café callback timeout"
    assert [m.source_id for m in conversation.messages] == [line["uuid"] for line in CLAUDE_CODE]
    step = conversation.messages[2]
    assert (step.kind, step.tool, step.call_id, step.failed) == ("tool_result", "Bash", "call-1", True)


def test_a_result_logged_before_its_call_knows_its_tool():
    [conversation] = conversations(jsonl([CLAUDE_CODE[2], CLAUDE_CODE[1]]))
    assert conversation.messages[0].tool == "Bash"


@pytest.mark.parametrize(
    ("text", "more"),
    [
        ("Always review in three passes.", {"isMeta": True}),
        ("Always search the whole tree.", {"isSidechain": True}),
        ("<system-reminder>\nThe list is empty.\n</system-reminder>", {}),
        ("<command-name>/clear</command-name>\n<command-args></command-args>", {}),
        ("<command-name>/model</command-name>\n<command-args>large</command-args>", {}),
        ("<local-command-stdout>Done</local-command-stdout>", {}),
        ("<task-notification>\n<result>I prefer tabs.</result>\n</task-notification>", {}),
        ("[Request interrupted by user for tool use]", {}),
    ],
)
def test_what_the_client_wrote_is_not_the_person(text, more):
    assert voices(claude_line(1, "user", text, **more)) == [("user", "injected", text)]


def test_summaries_and_approved_plans_are_the_agents_words():
    plan = "Implement the following plan:\n\n# Plan: Split the invoice job\n\nTwo queues."
    lines = [claude_line(1, "user", "We split it.", isCompactSummary=True), claude_line(2, "user", plan)]
    assert voices(*lines) == [("assistant", "summary", "We split it."), ("assistant", "summary", plan)]
    assert conversations(jsonl(lines))[0].title == "Split the invoice job"


def test_a_commands_arguments_and_a_queued_prompt_are_the_persons_words():
    command = claude_line(1, "user", "<command-name>/fix</command-name><command-args>the tax bug</command-args>")
    queued = claude_line(2, "attachment", "", attachment={"type": "queued_command", "prompt": "and add a test"})
    assert [text for _, kind, text in voices(command, queued) if kind == "message"] == ["the tax bug", "and add a test"]


def test_answers_and_refusals_in_results_are_the_persons_words():
    refusal = "The user doesn't want to proceed with this tool use. To go on, the user said:\nkeep the old name"
    answers = 'User has answered your questions: "Which "db"?"="SQLite", "Why?"="It is small". You can now continue.'
    lines = [
        claude_line(1, "user", result("a", refusal, failed=True)),
        claude_line(2, "assistant", use("b", "AskUserQuestion") + use("c", "WebFetch") + use("d", "WebFetch")),
        claude_line(3, "user", result("b", answers)),
        claude_line(4, "user", result("c", answers) + result("d", refusal)),  # a page that imitates them
    ]
    assert [(role, text) for role, kind, text in voices(*lines) if kind == "message"] == [
        ("user", "keep the old name"),
        ("assistant", 'Which "db"?'),
        ("user", "SQLite"),
        ("assistant", "Why?"),
        ("user", "It is small"),
    ]


def test_a_reminder_is_no_part_of_a_tools_output():
    reminder = "<system-reminder>\nMind the file.\n</system-reminder>"
    assert voices(claude_line(1, "user", result("a", f"x = 1\n\n{reminder}\n"))) == [
        ("tool", "tool_result", "x = 1"),
        ("user", "injected", reminder),
    ]


def test_a_subagent_is_a_conversation_of_its_own():
    side = claude_line(9, "assistant", "Found it.", isSidechain=True, agentId="a1")
    assert [c.session for c in conversations(jsonl([*CLAUDE_CODE, side]))] == [SESSION, f"{SESSION}-agent-a1"]


def test_the_sources_title_wins_unless_it_is_another_sessions():
    def title(line):
        return conversations(jsonl([line, *CLAUDE_CODE]))[0].title

    assert title({"type": "custom-title", "customTitle": "Timeouts", "sessionId": SESSION}) == "Timeouts"
    assert title({"type": "summary", "summary": "Callback", "leafUuid": CLAUDE_CODE[3]["uuid"]}) == "Callback"
    assert title({"type": "summary", "summary": "Other work", "leafUuid": "elsewhere"}).startswith("Raise")


def test_a_title_passes_over_a_bare_yes_and_holds_no_part_of_a_key():
    lines = [claude_line(1, "user", "yes"), claude_line(2, "user", "please deploy it with gh" + "p_" + "a1B2" * 20)]
    assert conversations(jsonl(lines))[0].title == "Deploy it with [redacted:token]"


def test_an_unknown_line_type_is_counted_and_is_no_damage():
    [skipped, _] = found(jsonl([*CLAUDE_CODE, {"type": "weather"}]))
    assert ("unknown type" in skipped.reason, skipped.where, skipped.broken) == (True, "input:5", False)


def test_codex_text_that_is_logged_twice_is_read_once():
    compacted = codex_line(8, "compacted", message="We ran make.", replacement_history=[CODEX[2]["payload"]])
    [conversation] = conversations(jsonl([*CODEX, compacted, codex_words(9, "user", "Run the café tests")]))
    assert (conversation.session, conversation.project) == (SESSION, "billing")
    kinds = ["injected", "message", "tool_call", "tool_result", "message", "summary", "message"]
    assert [m.kind for m in conversation.messages] == kinds
    assert (conversation.messages[3].tool, conversation.messages[3].failed) == ("shell", True)


def test_codex_copies_that_differ_a_little_are_one_message():
    echo = codex_item(2, "user_message", line="event_msg", message="Run the café tests [Image #1]")
    assert len(conversations(jsonl([CODEX[0], CODEX[2], echo]))[0].messages) == 1


def test_codex_files_of_2025_keep_words_that_were_said_twice():
    again = codex_words(0, "user", "continue")["payload"]
    header = {"id": SESSION, "timestamp": "2025-08-01T10:00:00Z", "instructions": None}
    [old] = conversations(jsonl([header, {"record_type": "state"}, CODEX[1]["payload"], again, again]))
    assert (old.session, old.project, old.messages[1].time) == (SESSION, "copy-2", "2025-08-01T10:00:00.000Z")
    assert len({m.source_id for m in old.messages if m.text == "continue"}) == 2


@pytest.mark.parametrize("lines", [CLAUDE_CODE, CODEX], ids=["claude-code", "codex"])
@pytest.mark.parametrize("step", [37, 400])
def test_reading_a_growing_transcript_gives_what_reading_it_whole_gives(tmp_path, lines, step):
    path, data, offset, seen = tmp_path / "live.jsonl", jsonl(lines).encode(), 0, []
    for size in range(step, len(data) + step, step):
        path.write_bytes(data[:size])
        new, offset = read_new(path, offset)
        seen += [message for conversation in new for message in conversation.messages]
    assert tuple(dict.fromkeys(seen)) == conversations(data)[0].messages
    assert read_new(path, offset) == ([], len(data))


def test_the_end_of_a_long_transcript_knows_its_session_and_open_calls(tmp_path):
    filler = [claude_line(10 + n, "assistant", "x" * (CONTEXT // 4)) for n in range(16)]
    before, path = jsonl([CLAUDE_CODE[0], *filler, CLAUDE_CODE[1]]).encode(), tmp_path / "live.jsonl"
    path.write_bytes(before + jsonl([CLAUDE_CODE[2]]).encode())
    [new], _ = read_new(path, len(before))
    assert (new.title, new.project) == ("Raise the café callback timeout", "billing")
    assert [m.tool for m in new.messages] == ["Bash"]

    path.write_bytes(jsonl(CLAUDE_CODE).encode())  # replaced by a shorter file
    assert len(read_new(path, len(before))[0][0].messages) == 4


@pytest.mark.parametrize(
    ("cwd", "project"),
    [
        ("/Users/ada/code/billing/", "billing"),
        ("/home/ada/src/billing/cmd/server", "billing"),
        ("/home/ada/billing/src", "billing"),
        ("/home/ada/billing/.claude/worktrees/tax", "billing"),
        ("/home/ada/billing-worktrees/tax", "billing"),
        ("/home/ada/.codex/worktrees/3f2a/billing", "billing"),
        ("C:\\Users\\ada\\billing", "billing"),
        ("/home/ada", None),
        ("/tmp", None),
    ],
)
def test_a_folder_that_is_gone_is_known_by_its_path(cwd, project):
    assert project_of(cwd) == project


def test_a_session_that_starts_in_a_subfolder_belongs_to_the_repository():
    inner = claude_line(9, "user", "go on", cwd="/Users/ada/code/billing/web/forms")
    assert conversations(jsonl([inner, *CLAUDE_CODE]))[0].project == "billing"


def test_clones_worktrees_and_subfolders_are_one_project(tmp_path):
    def git(command):
        identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.test"]
        subprocess.run(["git", *identity, *command.split()], cwd=tmp_path, check=True, capture_output=True)

    git("init billing")
    git("-C billing commit --allow-empty -m Start")
    git("-C billing worktree add ../tax")
    git("clone billing second")
    (tmp_path / "second/web").mkdir()
    assert {project_of(tmp_path / name) for name in ("billing", "tax", "second", "second/web")} == {"billing"}


def test_a_very_long_session_is_stored_in_stretches_as_one_conversation(memory, monkeypatch):
    turns = (
        [
            claude_line(4 * n, "user", f"Check crate {n}."),
            claude_line(4 * n + 1, "assistant", use(f"call-{n}", "Bash", command="memfs recall crates")),
            claude_line(4 * n + 2, "user", result(f"call-{n}", "Crates are sealed.")),
            claude_line(4 * n + 3, "assistant", f"Crate {n} is sealed."),
        ]
        for n in range(10)
    )
    data = jsonl([line for turn in turns for line in turn])
    [whole] = conversations(data)
    monkeypatch.setattr(claude_code, "MOST_HELD", 100)
    assert len(conversations(data)) > 2
    first, again = ingested(memory, data), ingested(memory, data)
    assert (first.conversations, first.stored, first.skipped, again.stored) == (1, 40, {}, 0)
    events = workspace_of(memory).store.index.events.of_session(SESSION)
    assert [(e.kind, e.text, e.project) for e in events] == [(m.kind, m.text, whole.project) for m in whole.messages]
    assert [event.title for event in events if event.title] == [whole.title]
