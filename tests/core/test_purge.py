import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vaults import append, page_of, said, sound, texts

from memfs import Memory
from memfs.purge.masking import Phrases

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


def holding(root, word=b"zanzibar"):
    """Every file whose bytes or name hold the word, the index and its log among them."""
    paths = [path for path in root.rglob("*") if ".git" not in path.parts]
    found = [p for p in paths if word.decode() in p.name.lower() or (p.is_file() and word in p.read_bytes().lower())]
    return sorted(path.relative_to(root).as_posix() for path in found)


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
    assert holding(root, b"to zanzibar") == holding(root, b"zanzibarite gives") == []
    assert texts(memory, history=True) == ["The user lives in Graz."]
    sound(memory)


def test_titles_and_file_names_go_too(memory, fact, root):
    assert any(name.startswith("transcripts/") and "zanzibar" in name for name in holding(root))
    with Memory(root) as other:
        other.recall("zanzibarite")
        memory.forget(fact.id, purge=True)
        assert holding(root) == []
        assert not other.recall("zanzibarite").hits
    call = next(event for event in memory._store.index.events.of_session(fact.session) if event.kind == "tool_call")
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
    assert holding(root, b"quokka") == holding(root, b"pin 7741") == holding(root, b"in graz") == []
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
    hidden = Phrases([quote]).mask(text)
    assert len(hidden) == len(text) and "distinctive" not in json.loads(hidden)["a"]
