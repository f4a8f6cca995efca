import json
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from agent_runs import REQUEST, history, mended, openai_step, pytest_log, worked
from markdown_it import MarkdownIt

from memfs.mcp import Caller, tools
from memfs.tasks import Step
from memfs.tasks.mermaid import Finding, graph, sketch

PARSER = Path(__file__).parent / "mermaid"
HOSTILE = [
    *"\"'`[](){}<>|#&;\\*_%\n\r\x00\u202e😀漢", "```", "-->", "end", "%%{init: {}}%%", "1. ", "- ", "#quot;", "$$x$$",
    "<img src=x>", "![](http://a.example/b)", "style a fill:#f00;", "direction TB", "fa:fa-car", ":::", "@{",
    "click p1", "classDef a b:#c;", "accTitle: x", "<!-- /memfs:graph -->", "\n## Status\n", " ",
]  # fmt: skip


def hostile(chance):
    return "".join(chance.choices(HOSTILE, k=chance.randint(1, 8)))


def made_up(count, chance, text):
    return [
        Step(
            node_id=f"n-{n:012}", result_ref="", tool_call_id=None, number=n, tool="x", summary=text(), files=(text(),),
            activity=chance.choice(["look", "edit", "run", "check"]), failed=chance.random() < 0.3, outcome=text(),
            request=text() if chance.random() < 0.1 else "", learned=text() if chance.random() < 0.1 else "",
        )
        for n in range(1, count + 1)
    ]  # fmt: skip


def edit(path, old, new):
    assert old in path.read_text(encoding="utf-8")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")


@pytest.fixture
def task(memory):
    task = memory.task("fix-callback")
    task.compact(mended())
    return task


@pytest.fixture
def page(task, root):
    return root / "canvases" / "fix-callback.md"


def test_a_canvas_tells_the_goal_what_failed_what_was_found_and_where_it_stands(task, page):
    text = page.read_text(encoding="utf-8")
    diagram = text.split("```")[1]
    for words in (
        "callback times out",
        "pytest -q<br/>✗ TimeoutError",
        "Step 4: KeyError",
        "gateway answers",
        "Edit callback.py",
        "last check passed",
    ):
        assert words in diagram
    assert len(re.findall(r"\bp\d\[", diagram)) < len(task.steps)
    assert re.findall(r"(?m)\^(n-\w+)$", text) == [step.node_id for step in task.steps]
    links = re.findall(r"\[output\]\((.*?)\)", text)
    assert (page.parent / links[0]).read_text() == pytest_log()


@pytest.mark.parametrize("count", [1, 10, 1000])
def test_the_graph_stays_small_and_covers_every_step(count):
    steps = made_up(count, random.Random(count), lambda: "some words " * 20)
    drawn = graph("goal", "", steps, [])
    assert len(drawn.nodes) <= 24
    assert len(drawn.source) < 8000
    assert sorted(id for box, ids in drawn.nodes.items() if box[0] == "p" for id in ids) == [s.node_id for s in steps]


@pytest.mark.skipif(
    not (shutil.which("node") and (PARSER / "node_modules").is_dir()), reason="needs `npm install` there"
)
@pytest.mark.slow
def test_mermaids_own_parser_reads_every_canvas_and_finds_only_our_boxes(task):
    chance = random.Random(7)
    sources = [task.canvas().mermaid, graph("", "", [], []).source]
    for count in [*range(1, 40), 1000]:
        steps = made_up(count, chance, lambda: hostile(chance))
        findings = [Finding(hostile(chance), steps[0].node_id)]
        sources.append(graph(hostile(chance), hostile(chance), steps, findings).source)
        assert len(sketch(steps, 4).splitlines()) <= 5 and "`" not in sketch(steps, 4)  # it is read, and never drawn
    parsed = subprocess.run(
        ["node", "parse.mjs"], cwd=PARSER, input=json.dumps(sources), capture_output=True, encoding="utf-8", check=True
    )
    for source, result in zip(sources, json.loads(parsed.stdout), strict=True):
        assert "error" not in result, source
        ours = set(re.findall(r'(?m)(?:^ *|--> ?|-\.- |subgraph )(\w+)[\[(]+"', source))
        assert set(result["boxes"]) == ours, source


def test_tool_output_stays_text_on_the_page(memory):
    task, chance = memory.task("t"), random.Random(3)
    for _ in range(25):
        task.offload(hostile(chance), hostile(chance), arguments={"command": hostile(chance)}, failed=True)
    task.note("x" + hostile(chance), status="<img src=x> ![](http://a.example/b)")
    html = MarkdownIt().render(task.canvas().markdown)
    assert (html.count("<img"), html.count("<pre>"), html.count("<h2>Status")) == (0, 1, 1)


def test_the_agent_sees_a_persons_edits_at_the_next_fold_and_not_before(memory, root):
    task, page = memory.task("t"), root / "canvases" / "t.md"
    task.compact(history(1))
    task.note("The limit is 30 seconds.", status="Reading the code")
    before = task.compact(history(10))
    assert "The limit is 30 seconds." in before[1]["content"]
    edit(page, "- The limit is 30 seconds.", "* Never touch tax.py\n- The limit is 45 seconds.")
    edit(page, "\nReading the code", "\nWait for the vendor")
    assert task.compact(history(11))[: len(before)] == before
    canvas = task.compact(history(25))[1]["content"]
    assert "Status: Wait for the vendor\nFindings:\n- Never touch tax.py\n- The limit is 45 seconds. (n-" in canvas
    assert "30 seconds" not in canvas


def test_the_agent_replaces_its_own_status_but_never_a_persons(task, page):
    task.note(status="First")
    task.note(status="Second")
    assert task.canvas().status == "Second"
    edit(page, "\nSecond", "\nAsk Ada first.")
    task.note(status="Third")
    assert task.canvas().status == "Ask Ada first. Third"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_nothing_that_a_person_wrote_is_overwritten(task, page, ending):
    task.note("A wrong guess.")
    edit(page, "memfs_steps", "zip: 01234 # mine\nmemfs_steps")
    edit(page, "flowchart TD\n", "flowchart TD\n  mine[My own box]\n")
    edit(page, "`cat shop/callback.py`", "`cat shop/callback.py` (my remark)")
    text = re.sub(r"(?m)^(- A wrong guess|6\. ).*\n", "", page.read_text(encoding="utf-8"))
    page.write_bytes(f"{text}\n## Mine\n\nMy prose.\n".replace("\n", ending).encode())
    for number in (6, 7):
        task.offload("done", arguments={"command": f"make part{number}"})
    text = page.read_bytes().decode()
    for mine in ("zip: 01234 # mine", "mine[My own box]", "(my remark)", f"My prose.{ending}"):
        assert text.count(mine) == 1
    assert "- A wrong guess" not in text
    assert re.findall(r"(?m)^\d+(?=\. )", text) == ["1", "2", "3", "4", "5", "7", "8"]
    assert text.count("```mermaid") == 2
    assert text.count("\n") == text.count(ending)


def test_a_save_from_a_stale_editor_loses_no_finding_or_step(task, page):
    stale = page.read_text(encoding="utf-8")
    task.offload("new")
    task.note("Retries are off.")
    page.write_text(stale.replace("## Findings\n", "## Findings\n\n- Mine.\n"), encoding="utf-8")
    assert task.canvas().findings == ("Mine.", "Retries are off.")
    assert task.steps[-1].node_id in page.read_text(encoding="utf-8")


def test_a_renamed_canvas_is_followed_while_the_task_runs(task, page):
    page.rename(page.with_name("mine.md"))
    task.offload("more")
    assert [file.name for file in page.parent.iterdir()] == ["mine.md"]
    assert task.steps[-1].node_id in page.with_name("mine.md").read_text(encoding="utf-8")


def test_each_step_links_to_its_transcript_once_that_is_written(memory, task, page, root):
    memory.distill()
    links = re.findall(r"\[\[(transcripts/.*?)#(\^e-\w+)", page.read_text(encoding="utf-8"))
    assert [block in (root / f"{path}.md").read_text(encoding="utf-8") for path, block in links] == [True] * 6
    assert {child.id for child in memory.trace("canvases/fix-callback.md").children} == {s.node_id for s in task.steps}


def test_purged_words_leave_the_diagram_and_the_folds_and_do_not_return(memory, root):
    asked = 'Mend the "Zanzibar" [export] for the ward. ' + "It has been failing for a long time now. " * 3
    whole = [{"role": "user", "content": asked}, *openai_step(99, "saw patient_quixote today"), *history(12)[1:]]
    task = memory.task("t")
    assert "patient_quixote" in task.compact(whole)[1]["content"]
    memory.forget(memory.recall("Zanzibar", depth="raw").hits[0].id, purge=True)
    memory.forget(task.steps[0].node_id, purge=True)
    assert (root / "canvases" / "t.md").read_text(encoding="utf-8").count("```mermaid") == 1
    assert "quixote" not in task.compact(whole + openai_step(12))[1]["content"]
    kept = b"".join(file.read_bytes() for file in root.rglob("*.*") if file.suffix in (".md", ".jsonl", ".txt"))
    assert (kept.count(b"Zanzibar"), kept.count(b"quixote"), kept.count(b"```mermaid\n")) == (0, 0, 1)


def test_a_resumed_task_can_put_its_canvas_in_a_prompt(task, memory):
    task.answer("memfs_note", {"finding": "Retries are off."})
    prompt = memory.task("fix-callback").canvas().prompt
    assert REQUEST in prompt
    assert "Retries are off." in prompt
    assert "```mermaid" in prompt


def test_an_imported_transcript_gets_a_canvas_that_the_command_lists_and_prints(memory, cli, tmp_path):
    use = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": "pytest -q"}}
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": pytest_log(), "is_error": True}
    turns = [("user", REQUEST), ("assistant", [use]), ("user", [result])]
    lines = (
        {
            "type": role, "uuid": f"{n:032}", "parentUuid": f"{n - 1:032}" if n else None, "sessionId": "session-one",
            "timestamp": f"2026-06-10T09:00:0{n}Z", "message": {"role": role, "content": content},
        }
        for n, (role, content) in enumerate(turns)
    )  # fmt: skip
    (tmp_path / "run.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    memory.ingest(tmp_path / "run.jsonl")
    (listed,) = json.loads(cli("canvas", "--json").stdout)
    assert (listed["task"], listed["steps"]) == ("session-one", 1)
    assert "✗ `pytest -q` → TimeoutError" in cli("canvas", "session-one").stdout
    assert cli("canvas", "session-one", "--mermaid").stdout.split("\n")[1] == "flowchart TD"
    assert "No task" in cli("canvas", "nothing", check=False).stderr


def test_tasks_whose_names_differ_only_in_case_keep_their_own_pages(memory):
    tasks = [memory.task(name) for name in ("Fix/It", "fix it", "../fix it")]
    for task in tasks:
        task.compact(history(0) + openai_step(0))
    assert len({task.canvas().path.lower() for task in tasks}) == 3
    assert [len(task.steps) for task in tasks] == [1, 1, 1]


@pytest.mark.parametrize("opening", ["hi", "2", "commit this", "yes, go ahead", "commit this and push"])
def test_the_goal_is_the_first_request_that_names_something(memory, opening):
    memory.add(worked(opening, "Done.", command="ls"), "t")
    assert memory.task("t").canvas().goal == (opening if opening.endswith("push") else "")
    memory.add(worked("Make the invoice export faster.", "Done.", edit="export.py"), "t")
    memory.add(worked("And the ledger import.", "Done.", edit="import.py"), "t")
    assert memory.task("t").canvas().goal == "Make the invoice export faster."


@pytest.mark.parametrize(
    ("command", "printed", "failed"),
    [
        ("mise run lint 2>&1 | tail -3", "a.go:3: unused\n[lint] ERROR task failed", True),
        ("mise run lint | head", "error: unused import\n  a.go:3\n  more\n  and more", True),
        ("go build ./... 2>&1 | head", "a/b.go:150:25: too many arguments", True),
        ("make deploy || true", "fatal: no remote", True),
        ("pytest | tail", "ERROR logged by a test\n3 passed in 1s", False),
        ("pytest -k 'a|b'", "ERROR logged by a test", False),
    ],
)
def test_a_pipe_does_not_turn_a_failure_green(memory, command, printed, failed):
    task = memory.task("t")
    task.offload(printed, "shell", arguments={"command": command})
    (box,) = task.canvas().phases
    assert (box.state, box.failures) == (("failed", 1) if failed else ("passed", 0))
    assert failed or "ERROR" not in box.outcome


def test_the_count_of_failures_is_that_of_the_marked_steps(memory):
    task = memory.task("t")
    for command in ("cat gone.py", "pytest", "cat lost.py"):
        task.offload("error: no such file", "shell", arguments={"command": command}, failed=True)
    canvas = task.canvas()
    counted = sum(map(int, re.findall(r"(\d) failure", canvas.mermaid)))
    assert len(re.findall(r"(?m)^\d\. ✗", canvas.markdown)) == counted == 3


def test_a_model_is_given_names_as_they_are(memory):
    task, command = memory.task("t"), "pytest a/__init__.py[1] && echo $HOME"
    task.offload('error: "x" in ```', "shell", arguments={"command": command}, failed=True)
    canvas = task.canvas()
    assert command in canvas.prompt.split("```")[1]
    page = tools.trace(Caller(memory=memory), canvas.path)
    assert re.search(r"#\d+;", canvas.mermaid) and not re.search(r"#\d+;", canvas.prompt + page)


def test_a_chat_does_not_become_a_task_by_a_purge(memory):
    memory.add([{"role": "user", "content": "Our wifi phrase is tangerine-otter-42."}], session="guests")
    memory.task("count").offload("12", "ls")
    memory.purge(text="tangerine-otter-42")
    assert [canvas.task for canvas in memory.canvases()] == ["count"]
