import json
import re
from pathlib import Path

import pytest
import yaml
from agent_runs import history, mended, openai_step

from memfs import MemfsError


def finished(memory, name="fix-callback", messages=None):
    task = memory.task(name)
    task.compact(messages or mended())
    task.finish("The timeout is now 60 seconds.")
    return task


def part(skill, heading):
    return skill.text.split(f"## {heading}\n")[1].split("\n## ")[0]


def test_a_finished_task_leaves_a_draft_whose_every_step_cites_its_node(memory):
    task = finished(memory)
    (skill,) = memory.skills()
    assert (skill.status, skill.path) == ("draft", "skills/fix-callback/SKILL.md")
    assert "callback times out" in part(skill, "When to use it")
    worked = part(skill, "Steps that worked")
    assert re.findall(r"(?m)^\d\. (\w+)", worked) == ["Look", "Reproduce", "Change", "Check"]
    assert re.findall(r"\^(n-\w+)", worked) == [task.steps[n].node_id for n in (1, 2, 4, 5)]
    assert "warm_cache.py` → KeyError" in part(skill, "Dead ends")
    assert "`pytest -q` → 400 passed" in part(skill, "How success was checked")


@pytest.mark.parametrize("name", ["fix-callback", "Réparer: l'API <v2> #1", "修复回调", "a-" * 90, "con", "2026"])
def test_the_front_matter_follows_the_agent_skills_format(memory, root, name):
    finished(memory, name, [{"role": "user", "content": 'Mend "a: b" <now>\n---\n#x'}, *openai_step(0)])
    (path,) = (root / "skills").glob("*/SKILL.md")
    front = yaml.safe_load(path.read_text(encoding="utf-8").split("\n---\n")[0])
    assert set(front) == {"name", "description", "metadata"}
    assert front["name"] == path.parent.name
    assert re.fullmatch(r"(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*", front["name"])
    assert 'Mend "a: b"' in front["description"]
    assert all(isinstance(value, str) for value in front["metadata"].values())


def test_a_skill_does_not_claim_success_that_no_step_shows(memory):
    finished(memory, messages=mended()[:-2])
    assert "Not proven: Nothing was run after the last change." in memory.skills()[0].text


def test_an_edit_that_was_undone_is_a_dead_end_and_the_one_that_stayed_is_quoted(memory):
    commands = ["sed -i s/30/5/ a.py", "git checkout a.py", "cat > a.py <<EOF\nDOC = '```'\nTIMEOUT = 60\nEOF"]
    finished(memory, messages=history(3, lambda n: openai_step(n, "", commands[n])))
    (skill,) = memory.skills()
    assert "`sed -i s/30/5/ a.py` → undone later" in part(skill, "Dead ends")
    assert "s/30/5/" not in part(skill, "Steps that worked")
    assert "    TIMEOUT = 60\n    EOF\n    ````" in part(skill, "Steps that worked")


def test_an_untouched_draft_is_redrawn_and_an_edited_one_is_not(memory, root):
    task = finished(memory)
    task.note("Retries are off.")
    skill = memory.draft_skill("fix-callback")
    assert "Retries are off." in skill.text
    (root / skill.path).write_text(skill.text + "\nAsk Ada first.\n", encoding="utf-8")
    task.note("Another finding.")
    assert memory.draft_skill("fix-callback").text == skill.text + "\nAsk Ada first.\n"


def test_accepting_changes_one_line(memory, cli):
    finished(memory)
    (before,) = memory.skills()
    assert "draft" in cli("skills").stdout
    cli("skills", "accept", "fix-callback")
    (after,) = json.loads(cli("skills", "--json").stdout)
    assert after["status"] == "accepted"
    assert memory.draft_skill("fix-callback").text == before.text.replace("status: draft", "status: accepted")


def test_recall_offers_a_skill_only_once_it_is_accepted(memory):
    finished(memory)

    def offered():
        return [hit.id for hit in memory.recall("the payment callback times out").hits if hit.layer == "skill"]

    assert offered() == []
    skill = memory.accept_skill("fix-callback")
    assert offered() == [skill.id]


def test_a_rejected_skill_is_not_offered_installed_or_drafted_again_and_an_installed_copy_stays(memory, cli):
    memory.task("count-crates").offload("260 crates", "bash", arguments={"command": "wc -l crates.txt"})
    memory.draft_skill("count-crates")
    page = memory.path / memory.accept_skill("count-crates").path
    assert memory.recall("count crates", layer="skill").hits
    (copy,) = json.loads(cli("skills", "install", "count-crates", "--client", "cursor", "--json").stdout)["installed"]
    page.write_text(rejected := page.read_text().replace("memfs_status: accepted", "memfs_status: rejected"))
    assert memory.draft_skill("count-crates").status == "rejected" and page.read_text() == rejected
    assert not memory.recall("count crates", layer="skill").hits
    assert cli("skills", "install", "count-crates", "--client", "codex", check=False).returncode == 1
    assert "wc -l crates.txt" in Path(copy).read_text()


def test_a_persons_own_skill_of_the_same_name_is_left_alone(memory, root):
    own = root / "skills" / "fix-callback" / "SKILL.md"
    own.parent.mkdir(parents=True)
    own.write_text("Mine.")
    finished(memory)
    assert own.read_text() == "Mine."
    assert "name: fix-callback-2" in (root / "skills" / "fix-callback-2" / "SKILL.md").read_text(encoding="utf-8")


def test_what_is_not_there_is_named(memory):
    memory.task("chat").compact(history(0))
    with pytest.raises(MemfsError, match="no steps"):
        memory.draft_skill("chat")
    with pytest.raises(MemfsError, match="No skill is named 'other'"):
        memory.accept_skill("other")
