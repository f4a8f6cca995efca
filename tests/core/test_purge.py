import json
import shutil
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vaults import append, files_holding, page_of, said, sound, texts

from memfs import Memory
from memfs.memory import workspace_of
from memfs.purge.masking import masked
from memfs.purge.sought import Sought
from memfs.purge.spelling import Spelt
from memfs.vault import files

SECRET = "I am allergic to zanzibarite."
HISTORY = [
    said(f"{SECRET} I live in Graz."),
    {
        "role": "assistant",
        "tool_calls": [
            {
                "id": "c1",
                "type": "function",
                "function": {"name": "save", "arguments": json.dumps({"note": f"x\n{SECRET}"})},
            }
        ],
    },
    {"role": "tool", "tool_call_id": "c1", "content": "ok\n" * 1500 + SECRET.upper() + "\n" + "ok\n" * 1500 + SECRET},
]


holding = partial(files_holding, word=b"zanzibar")


@pytest.fixture
def source(tmp_path):
    (path := tmp_path / "chat.json").write_text(json.dumps(HISTORY))
    return path


@pytest.fixture
def fact(memory, source):
    memory.ingest(source)
    (found,) = [fact for fact in memory.facts() if "zanzibarite" in fact.text]
    return found


def test_the_words_leave_every_file_and_the_rest_stays(memory, fact, root):
    task = memory.task("zanzibarite-check")
    task.offload(f"{SECRET}\n" + "fine\n" * 2000, tool="cat")
    task.note(f"Noted: {SECRET}")
    memory.correct(fact.id, "Zanzibarite gives me a rash.")
    append(page_of(memory, fact.id), f"\nAs I said: {SECRET}\n")
    memory.distill()
    assert {name.split("/")[0] for name in holding(root)} >= {".memfs", "raw", "refs", "ledger", "tasks", "transcripts"}
    memory.forget(fact.id, purge=True)
    assert holding(root, word=b"to zanzibar") == holding(root, word=b"zanzibarite gives") == []
    assert texts(memory, history=True) == ["The user lives in Graz."]
    sound(memory)


def test_titles_and_file_names_go_too(memory, fact, root):
    assert any(name.startswith("transcripts/") and "zanzibar" in name for name in holding(root))
    with Memory(root) as other:
        other.recall("zanzibarite")
        memory.forget(fact.id, purge=True)
        assert holding(root) == []
        assert not other.recall("zanzibarite").hits
    call = next(
        event for event in workspace_of(memory).store.index.events.of_session(fact.session) if event.kind == "tool_call"
    )
    assert json.loads(call.text)["note"].startswith("x\n█")
    sound(memory)


def test_the_same_source_does_not_bring_it_back(memory, fact, source, root):
    memory.forget(fact.id, purge=True)
    source.write_text(json.dumps([*HISTORY, said("Thanks.")]))
    assert memory.ingest(source).stored == 1
    assert holding(root) == []
    for folder in ("raw", "refs"):
        shutil.rmtree(root / folder)
    memory.ingest(source)
    assert holding(root) == []


@pytest.mark.parametrize("folder", ["raw", "ledger", "transcripts", "scenes", ""])
def test_older_files_that_return_are_masked_again(memory, fact, root, tmp_path, folder):
    old = shutil.copytree(root, tmp_path / "old", ignore=shutil.ignore_patterns(".memfs"))
    memory.forget(fact.id, purge=True)
    for path in (old / folder).rglob("*"):
        if path.is_file():
            (target := root / path.relative_to(old)).parent.mkdir(exist_ok=True)
            joined = path.suffix == ".jsonl" and target.exists()
            target.write_bytes((target.read_bytes() if joined else b"") + path.read_bytes())
    memory.distill()
    assert holding(root) == []
    assert texts(memory) == ["The user lives in Graz."]


def test_a_message_or_an_output_can_be_purged_whole(memory, fact, root):
    (id,) = memory.add([{"role": "tool", "content": "pin 7741\n" + "quokka census row\n" * 500}], session="s")
    memory.forget(memory.trace(id).children[0].id, purge=True)
    memory.forget(fact.sources[0], purge=True)
    assert holding(root, word=b"quokka") == holding(root, word=b"pin 7741") == holding(root, word=b"in graz") == []
    sound(memory)


def test_the_command_shows_asks_and_names_what_it_cannot_reach(memory, fact, root, cli):
    (root / "Diary.md").write_text(SECRET)
    (other,) = memory.add([{"role": "assistant", "content": "Avoid zanzibarite, then."}], session="s")
    refused = cli("forget", "--purge", fact.id, input="", check=False)
    assert refused.returncode == 1 and fact.text in refused.stderr and fact.text in texts(memory)
    done = cli("forget", "--purge", fact.id, input="y\n")
    assert all(words in done.stdout for words in ("Diary.md", other, "git history", "other machines"))
    assert (root / "Diary.md").read_text() == SECRET and fact.text not in texts(memory)


words = st.lists(st.text("abé中😀\"\\\n' ", min_size=1, max_size=6), min_size=1, max_size=4).map(" ".join)


@given(words, words, words, st.booleans())
def test_a_mask_keeps_the_length_and_keeps_json_valid(before, middle, after, ascii_only):
    quote = f"distinctive {middle.replace('😀', '')} ending"
    text = json.dumps({"a": f"{before} {quote} {after}"}, ensure_ascii=ascii_only)
    hidden = masked(text, Sought(copied=[quote]).copies(Spelt(text)))
    assert len(hidden) == len(text) and "distinctive" not in json.loads(hidden)["a"]


@pytest.mark.parametrize("session", ["zanzibarite allergy", SECRET])
def test_a_conversation_named_after_the_words_is_renamed_and_goes_on(memory, root, session):
    history = [said(SECRET, id="1"), said("I live in Graz.", id="2")]
    memory.add(history, session)
    memory.distill()
    memory.forget(next(fact.id for fact in memory.facts() if "zanzibarite" in fact.text), purge=True)
    memory.add([*history, said("I work at Acme.", id="3")], session)
    memory.distill()
    assert holding(root) == [] and memory.status().conversations == 1 and memory.status().events == 3
    assert "Acme" in page_of(memory, "I live in Graz", "transcripts").read_text()
    sound(memory)


def test_a_task_named_after_the_words_keeps_its_steps_and_its_pages(memory, root):
    task = memory.task("fix zanzibarite leak")
    task.offload("the zanzibarite valve is open\n", tool="cat", arguments={"path": "valves"})
    task.offload("1 passed\n", tool="pytest")
    task.finish()
    memory.forget(task.steps[0].node_id, purge=True)
    task.offload("done\n", tool="echo")
    memory.distill()
    assert holding(root) == [] and len(task.steps) == len(memory.task("fix zanzibarite leak").steps) == 3
    assert len(memory.canvases()) == len(list(root.glob("canvases/*"))) == len(memory.skills()) == 1
    sound(memory)


def test_a_name_stays_if_its_words_do(memory):
    ids = memory.add([said("The callback secret is tangerine."), said("The callback is slow.")], "fix-callback")
    memory.forget(ids[0], purge=True)
    assert workspace_of(memory).store.index.events.sessions() == ["fix-callback"]


def test_words_of_a_script_without_spaces_leave_titles_and_names(memory, root):
    (id,) = memory.add([said("我对花生过敏")], "花生问题", title="花生过敏的讨论")
    memory.distill()
    memory.forget(id, purge=True)
    assert holding(root, word="花生".encode()) == []


def test_the_key_and_project_of_a_remembered_fact_go_with_it(memory, root):
    fact = memory.remember("The loan is overdue.", subject="Zanzibar Bank", attribute="loan", project="zanzibar")
    memory.forget(fact.id, purge=True)
    assert holding(root) == []


def test_purging_a_time_or_an_id_spoils_no_other_fact(memory, fact):
    before = texts(memory)
    for id in memory.add([said(fact.said_at), said(fact.sources[0]), said(fact.id)], "s"):
        memory.forget(id, purge=True)
    assert texts(memory) == before
    sound(memory)


@pytest.mark.parametrize("writes", range(0, 8, 2))
def test_a_purge_that_is_cut_short_ends_when_the_vault_is_next_opened(memory, fact, root, monkeypatch, writes):
    replace, left = files.replace, iter(range(writes))

    def dying(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return replace(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(files, "replace", dying)
        memory.forget(fact.id, purge=True)
    memory.close()
    with Memory(root) as again:
        assert holding(root) == [] and texts(again) == ["The user lives in Graz."]
        sound(again)
