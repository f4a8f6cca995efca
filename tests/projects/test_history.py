"""Commit messages as evidence."""

import pytest
from projects.repos import FIRING, REASON, WikiModel, commit, git, working
from standin import fact, write
from vaults import events_of, files_holding, sound

from memfs.memory import workspace_of
from memfs.projects import attachments

MESSAGE = 'Vent the "damper" first\n\nOtherwise steam builds up in the chamber, and the lower shelf warps.'
COMMITTING = ("Bash", {"command": f"git commit -m \"$(cat <<'EOF'\n{MESSAGE}\nEOF\n)\""})


def commits(memory):
    return sorted(event["text"] for event in events_of(memory.path).values() if event.get("kind") == "commit")


def volunteered(memory, prompt):
    things = workspace_of(memory).recaller.volunteer(prompt, prefer_project="kiln")
    return " ".join(hit.text for thing in things for hit in thing.hits)


def test_a_commit_is_recalled_with_its_hash_and_paths(memory, repo):
    memory.attach(repo)
    hit = memory.recall("why do mugs crack").hits[0]
    assert hit.text == REASON and hit.time.startswith("2026-03-01") and hit.project == "kiln"
    assert memory.trace(hit.id).notes == (f"commit {git(repo, 'rev-parse', 'HEAD')}: kiln/firing.py",)
    commit(repo, MESSAGE, {"naïve name.py": ""}, "2026-04-01T23:30:00-08:00")
    assert "naïve name.py" in memory.trace(memory.recall("steam in the chamber").hits[0].id).notes[0]


def test_a_rebase_a_second_clone_and_a_merge_add_no_copies(memory, repo, tmp_path):
    git(repo, "switch", "-c", "damper", "HEAD~")
    commit(repo, MESSAGE, {"damper.py": ""}, "2026-04-01T10:00Z")
    memory.attach(repo)
    git(repo, "rebase", "main", day="2026-05-01T10:00Z")
    memory.sync()
    assert git(repo, "rev-parse", "HEAD")[:7] in memory.code("why", "damper.py")
    git(repo, "switch", "main")
    git(repo, "merge", "--no-ff", "--no-edit", "damper")
    git(tmp_path, "clone", repo, "second")
    project = memory.attach(tmp_path / "second")
    assert (project.name, project.commits) == ("kiln", 3) and commits(memory) == ["Begin", REASON, MESSAGE]
    sound(memory)


def test_a_folder_inside_a_repository_gets_its_own_commits(memory, repo):
    commit(repo, "Reword the start", {"README.md": "# Kiln"}, "2026-04-01T10:00Z")
    memory.attach(repo / "kiln", name="firing")
    assert commits(memory) == ["Begin", REASON] and "Cap ramp_rate" in memory.code("why", "ramp_rate")


@pytest.mark.parametrize("attached_first", [False, True])
def test_a_commit_that_a_conversation_made_is_linked_to_it(memory, repo, attached_first):
    hash = commit(
        repo, f"{MESSAGE}\n\nCo-Authored-By: Someone <s@example.invalid>", {"damper.py": ""}, "2026-04-01T10:01Z"
    )
    if attached_first:
        memory.attach(repo)
    memory.add(working("2026-04-01T10:00Z", "Commit it.", COMMITTING), "damper", project="kiln")
    memory.attach(repo)
    (line,) = [line for line in memory.code("why", "damper.py").splitlines() if hash[:7] in line]
    assert "steam builds up" in line and "made in a conversation" in line
    assert hash in memory.trace(line.split()[-5].rstrip(",")).notes[0]
    assert len(commits(memory)) == 2 + attached_first


def test_a_short_message_is_not_linked_to_a_command_that_only_holds_its_words(memory, repo):
    call = ("Bash", {"command": "git add tests && git commit -m 'Vent it'"})
    memory.add(working("2026-04-01T10:00Z", "Commit it.", call), "damper", project="kiln")
    commit(repo, "Vent it", {"damper.py": ""}, "2026-04-01T10:01Z")
    commit(repo, "add tests", {"test_damper.py": ""}, "2026-04-01T10:02Z")
    memory.attach(repo)
    assert commits(memory) == ["Begin", REASON, "add tests"]


def test_a_commit_waits_for_the_turn_that_may_have_made_it(memory, repo):
    memory.attach(repo)
    attachments.note_turn(memory.path, "damper", under_way=True)
    commit(repo, MESSAGE, {"damper.py": ""}, now := workspace_of(memory).store.now())
    assert memory.projects()[0].commits == 2
    memory.add(working(now, "Commit it.", COMMITTING), "damper", project="kiln")
    attachments.note_turn(memory.path, "damper", under_way=False)
    assert memory.projects()[0].commits == 3 and len(commits(memory)) == 2


def test_the_writer_reads_the_commits_that_hold_a_reason_and_takes_no_rule_from_one(memory, repo):
    commit(repo, "Fix a typo\n\nSigned-off-by: Ilse <ilse@example.invalid>", {}, "2026-03-02T10:00Z")
    memory.attach(repo)
    cause = fact("Stoneware mugs cracked when the kiln heated faster.", "Stoneware mugs cracked", kind="cause")
    model = WikiModel(cause, fact("Never raise the cap.", "never raise the cap", kind="instruction"))
    write(memory, model)
    assert "Stoneware mugs" in model.prompts[0] and "typo" not in model.prompts[0] and "Begin" not in model.prompts[0]
    assert [(each.text, each.project) for each in memory.facts()] == [(cause["fact"], "kiln")]
    sound(memory)


def test_a_prompt_gets_the_commit_that_it_names_and_no_other(memory, repo):
    memory.attach(repo)
    assert "never raise the cap" in volunteered(memory, "Firing is slow. Make ramp_rate higher for stoneware.")
    commit(repo, "Round up\n\nOtherwise a short soak leaves the glaze unripe.", {"kiln/firing.py": FIRING + "\n"})
    memory.sync()
    assert "unripe" in volunteered(memory, "Why does fire_load ask for so long a soak? The glaze looks fine to me.")
    assert volunteered(memory, "Why do we ask for so long a soak? The glaze looks fine to me.") == ""
    for prompt in (
        "When is a release tagged?",
        "Add a schedule for the kiln's pottery.",
        "Begin the release.",
        "commit this and push",
    ):
        assert volunteered(memory, prompt) == ""


def test_a_purged_commit_does_not_come_back_from_the_repository(memory, repo):
    memory.attach(repo)
    memory.purge(memory.recall("why do mugs crack").hits[0].id)
    commit(repo, "Later", {"kiln/firing.py": FIRING + "\n"}, "2026-04-01T10:00Z")
    memory.reindex()
    assert files_holding(memory.path, b"handles") == [] and "handles" not in memory.code("why", "ramp_rate")
    sound(memory)


def test_a_repository_without_commits_or_with_a_broken_history_is_still_read(memory, repo, tmp_path):
    (tmp_path / "new").mkdir()
    git(tmp_path / "new", "init")
    assert memory.attach(tmp_path / "new").problems == ()
    (repo / ".git/HEAD").write_text("nonsense")
    project = memory.attach(repo)
    assert project.documents == 1 and "git says" in project.problems[0]
