"""A purge removes what it listed, all of it, and nothing else."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vaults import append, edit, events_of, fact_with, files_holding, page_of, said, sound, texts, tracked

from memfs import MemfsError, Memory
from memfs.purge.masking import masked
from memfs.purge.sought import Sought
from memfs.purge.spelling import Spelt
from memfs.vault import exchange, files

IMPORTS = "from pathlib import Path\nimport numpy as np"
SOURCE = IMPORTS + "".join(f"\nquokka_{n} = load({n}, 'column {n}')" for n in range(200))


def changed_by(memory, *target, **options):
    """Purge as a person would, and return the preview. It must have listed exactly the events that changed."""
    memory.distill()
    before, pages = events_of(memory.path), tracked(memory.path)
    preview = memory.purge(*target, **options, dry_run=True)
    assert tracked(memory.path) == pages
    memory.purge(*target, **options, agreed=preview)
    memory.distill()
    after = events_of(memory.path)
    assert {id for id in before if before[id] | {"session": 0} != after[id] | {"session": 0}} == set(preview.events)
    assert all(id in str(preview) for id in preview.events)
    sound(memory)
    return preview


def test_a_source_file_goes_with_its_copies_and_common_lines_stay(memory, root):
    (other,) = memory.add([said(f"Why does this fail?\n{IMPORTS}\nIt worked yesterday.")], "other")
    (part,) = memory.add([said("\n".join(SOURCE.split("\n")[10:20]).replace("quokka", "QUOKKA"))], "part")
    (copy,) = memory.add([said(f"Here it is:\n```\n{SOURCE}\n```\nThanks.")], "copy")
    task = memory.task("read")
    task.offload(SOURCE, tool="Read")
    preview = changed_by(memory, task.steps[0].node_id)
    assert IMPORTS in memory.read(other) and "QUOKKA_12" in memory.read(part) and part in preview.left[0]
    assert memory.read(copy).startswith("Here it is:\n```\n███") and memory.read(copy).endswith("Thanks.")
    assert files_holding(root, b"quokka_150") == []


def test_a_summary_does_not_take_what_it_shares_with_other_conversations(memory):
    opening = "This session is being continued from a previous conversation that ran out of context.\n\nSummary:\n"
    own, other = (memory.add([said(f"{opening}The {w} was rebuilt.\n" * 30)], w)[0] for w in ("kiln", "mast"))
    assert changed_by(memory, own).events == (own,) and "█" not in memory.read(other)


def test_a_few_words_said_elsewhere_are_no_copy_and_are_named(memory):
    own, other = (memory.add([said("commit this and push")], name)[0] for name in "ab")
    preview = changed_by(memory, own)
    assert preview.events == (own,) and other in preview.left[0]


def test_another_persons_same_words_are_no_copy_of_a_fact(memory):
    for name in ("Ines", "Bram"):
        memory.add([said("I am allergic to walnuts.", name=name)], name)
    memory.distill()
    changed_by(memory, fact_with(memory, "Ines").id)
    assert texts(memory) == ["Bram is allergic to walnuts."]


def test_a_fact_about_a_command_does_not_take_each_run_of_it(memory):
    fact = memory.remember("Run `make lint`.", project="shop")
    (other,) = memory.add([said("Please run make lint again.")], "s", project="shop")
    assert other not in changed_by(memory, fact.id).events


def test_a_long_line_goes_to_its_end_wherever_it_is_repeated(memory, root):
    line = " ".join(f"word{n}" for n in range(900))
    own, _ = (memory.add([said(text)], name)[0] for text, name in ((line, "a"), (f"See: {line}.", "b")))
    changed_by(memory, own)
    assert files_holding(root, b"word899") == []


@pytest.fixture
def task(memory):
    task = memory.task("fix")
    task.offload("3 orders for the account", tool="bash", arguments={"command": "./lookup Quillamina --all"})
    task.offload("2 passed", tool="bash", arguments={"command": "pytest -q"})
    task.finish("fixed")
    memory.distill()
    return task


@pytest.mark.parametrize("accepted", [False, True])
@pytest.mark.parametrize("by", ["step", "call", "text"])
def test_a_command_leaves_the_canvas_the_skill_and_the_index(memory, root, task, by, accepted):
    if accepted:
        memory.accept_skill("fix")
    call = next(id for id, event in events_of(root).items() if "lookup" in event["text"])
    changed_by(
        memory, *{"step": [task.steps[0].node_id], "call": [call]}.get(by, []), text={"text": "quillamina"}.get(by)
    )
    assert files_holding(root, b"quillamina") == [] and len(task.steps) == 2
    assert "`pytest -q`" in task.canvas().markdown and "`pytest -q`" in memory.skill("fix").text
    assert memory.skill("fix").status == ("accepted" if accepted else "draft")
    assert ("3 orders" in memory.read(task.steps[0].node_id)) == (by != "step")


@pytest.mark.parametrize("folder", ["canvases", "skills", "raw", "tasks", ""])
def test_a_string_does_not_return_with_older_files(memory, root, task, tmp_path, folder):
    task.note("Quillamina has three orders.")
    old = shutil.copytree(root, tmp_path / "old", ignore=shutil.ignore_patterns(".memfs"))
    memory.purge(text="Quillamina")
    for path in (path for path in (old / folder).rglob("*") if path.is_file()):
        target = root / path.relative_to(old)
        target.write_bytes((target.read_bytes() if path.suffix == ".jsonl" else b"") + path.read_bytes())
    memory.distill()
    steps = "".join(path.read_text() for path in (*root.glob("canvases/*"), *root.glob("skills/*/*")))
    assert "lookup Quill" not in steps and (folder == "canvases" or files_holding(root, b"quillamina") == [])


@pytest.mark.parametrize("secret", ["Tq8zKw4mVx", 'p@ss"w\\0rd_*!', "correct horse battery", "密码是七七", "Zoë-4471"])
def test_a_string_leaves_every_file_and_the_words_around_it_stay(memory, root, secret):
    call = {"id": "c", "function": {"name": "bash", "arguments": json.dumps({"command": f"login {secret} --now"})}}
    history = [said(f"Try {secret} on the router."), {"role": "assistant", "tool_calls": [call]}]
    history.append({"role": "tool", "tool_call_id": "c", "content": f"ok\n{'.' * 5000}\n{secret.upper()} refused"})
    first, second, third = memory.add(history, f"router {secret}", title=f"About {secret}")
    kept = memory.remember("The router is in the hall.", sources=[first])
    memory.remember(f"The router's code is {secret}.")
    memory.distill()
    append(page_of(memory, "in the hall"), f"\nNote to self: {secret} works.\n")
    (root / "Diary.md").write_text(secret)
    preview = changed_by(memory, text=secret)
    assert "Diary.md" in preview.left[0] and texts(memory) == [kept.text]
    assert memory.read(first) == f"Try {masked(secret, [(0, 99)])} on the router."
    assert json.loads(memory.read(second))["command"].endswith("█ --now") and memory.read(third).endswith("█ refused")
    (root / "Diary.md").unlink()
    memory.purge(text=secret)
    assert (
        files_holding(root, secret.lower().encode()) == files_holding(root, secret[:4].lower().encode() + b"\\") == []
    )
    assert "Note to self: █" in page_of(memory, "in the hall").read_text()


def test_a_short_word_is_not_cut_out_of_longer_ones(memory):
    own, other = memory.add([said("Ask ANN, or Ann's brother."), said("We planned it.")], "s")
    preview = changed_by(memory, text="Ann")
    assert memory.read(own) == "Ask ███, or ███'s brother." and memory.read(other) == "We planned it."
    assert other in preview.left[0]


@pytest.mark.parametrize("word", ["2026", "memfs", "Goal", "user", "transcripts", "message"])
def test_a_word_that_the_format_uses_spoils_no_page_or_log(memory, task, word):
    memory.add([said("I live in Graz.")], "s")
    changed_by(memory, text=word)
    assert len(task.steps) == 2 and memory.status().problems == () and memory.recall("Graz").hits


def test_a_corrected_fact_stays_when_only_its_earlier_wording_had_the_string(memory, root):
    fact = memory.remember("The door code is 7741-B.")
    memory.correct(fact.id, "The door code is in the safe.")
    changed_by(memory, text="7741-B")
    assert texts(memory) == ["The door code is in the safe."] and files_holding(root, b"7741-b") == []


def test_an_amendment_without_the_string_stays(memory):
    (id,) = memory.add([said("The code is Tq8zKw4.")], "s")
    memory.distill()
    edit(page_of(memory, "Tq8zKw4", "transcripts"), "> The code is Tq8zKw4.", "> The code is in the safe.")
    changed_by(memory, text="Tq8zKw4")
    assert memory.trace(id).children[0].text == "The code is in the safe."


def test_more_than_was_listed_is_refused(memory):
    memory.add([said("The code is Tq8zKw4.")], "a")
    preview = memory.purge(text="Tq8zKw4", dry_run=True)
    (id,) = memory.add([said("Again: Tq8zKw4.")], "b")
    with pytest.raises(MemfsError, match="more than was listed"):
        memory.purge(text="Tq8zKw4", agreed=preview)
    assert "Tq8zKw4" in memory.read(id)


@pytest.mark.parametrize(
    "given", [{}, {"text": "ab"}, {"text": "x" * 2001}, {"text": "██ x"}, {"id": "a", "text": "abc"}]
)
def test_a_text_that_cannot_be_purged_is_refused(memory, given):
    with pytest.raises(MemfsError, match="purge"):
        memory.purge(**given)


def test_the_command_lists_asks_and_reads_the_string_from_its_input(memory, cli):
    (id,) = memory.add([said("The code is Tq8zKw4, I think.")], "s")
    refused = cli("forget", "--purge", "--text", "-", input="Tq8zKw4\nn\n", check=False)
    assert refused.returncode == 1 and f"{id}  user" in refused.stderr and "»Tq8zKw4«" in refused.stderr
    done = json.loads(cli("forget", "--purge", "--text", "-", "--json", input="Tq8zKw4\ny\n").stdout)
    assert done["events"] == [id] and memory.read(id) == "The code is ███████, I think."
    assert "No file that memfs writes" in cli("forget", "--purge", "--text", "Tq8zKw4").stdout


@pytest.mark.parametrize("index_kept", [True, False])
@pytest.mark.parametrize("swaps", range(4))
def test_a_kill_just_after_a_swap_leaves_no_unmasked_file(memory, root, monkeypatch, swaps, index_kept):
    memory.add([said("I live in Tq8zKw4."), {"role": "tool", "content": "." * 5000 + " Tq8zKw4 " + "." * 5000}], "s")
    memory.distill()
    swap, left = exchange.exchange, iter(range(swaps))

    def dying(temporary, path):
        swapped = swap(temporary, path)
        if next(left, None) is None:
            shutil.copy(temporary, files.temporary_in(path.parent))  # as a kill leaves it, with no clean-up
            raise KeyboardInterrupt
        return swapped

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(exchange, "exchange", dying)
        memory.purge(text="Tq8zKw4")
    memory.close()
    if not index_kept:
        shutil.rmtree(root / ".memfs")
    with Memory(root) as again:
        assert files_holding(root, b"tq8zkw4") == [] and files.leftovers(root) == []
        sound(again)


def test_check_names_a_file_that_a_killed_write_left(memory, root):
    memory.purge(memory.remember("The code is Tq8zKw4.").id)
    files.temporary_in(root / "ledger").write_text("The code is Tq8zKw4.")
    (problem,) = memory.check().problems
    assert problem.startswith("ledger/.memfs-tmp-")


def test_a_damaged_line_and_a_conflict_copy_lose_the_string_too(memory, root):
    memory.add([said("The code is Tq8zKw4mVx.")], "s")
    (log,) = root.glob("raw/*/*")
    log.with_name("s.sync-conflict-1.x.jsonl").write_text(log.read_text().replace('"id":"e-', '"id":"e-0')[:-20] + "\n")
    append(log, '{"v":2,"text":"so Tq8zKw')
    assert "damaged" in str(memory.purge(text="Tq8zKw4mVx"))
    assert files_holding(root, b"tq8z") == []


signs = st.text("ab\"\\\n'_*%41é中😀 ", max_size=6)


@given(signs, signs, signs, st.integers(0, 2), st.booleans())
def test_a_string_is_found_however_deep_in_json_it_is(before, middle, after, depth, ascii_only):
    text = f"{before} Zq{middle}Kx {after}"
    for _ in range(depth):
        text = json.dumps(text, ensure_ascii=ascii_only)
    hidden = masked(text, Sought(strings=[f"Zq{middle}Kx"]).copies(Spelt(text)))
    assert len(hidden) == len(text) and "Zq" not in hidden and "Kx" not in hidden
    for _ in range(depth):
        hidden = json.loads(hidden)
    assert hidden.startswith(f"{before} █") and hidden.endswith(f"█ {after}")
