import json
import shutil
from functools import partial

import pytest
from vaults import append, edit, said, sound, texts, tracked

from memfs import MemfsError, Memory
from memfs.memory import workspace_of

CALL = {"id": "c1", "type": "function", "function": {"name": "bash", "arguments": '{"command": "make test"}'}}


def raw_lines(root):
    return [json.loads(line) for path in root.glob("raw/*/*.jsonl") for line in path.read_bytes().splitlines()]


def test_a_message_is_on_disk_and_searchable_when_add_returns(memory, root):
    (id,) = memory.add([said("The gate code is in the blue folder.")], session="trip")
    assert [(line["id"], line["text"]) for line in raw_lines(root)] == [(id, "The gate code is in the blue folder.")]
    assert memory.recall("gate code", depth="raw").hits[0].id == id


def test_something_said_twice_is_kept_twice_unless_it_has_an_id(memory, root):
    again = [memory.add([{"role": "user", "content": "continue"}] * 2, session="s") for _ in range(2)]
    named = [memory.add([said("go on", id="m1")], session="s") for _ in range(2)]
    assert len({id for ids in again for id in ids}) == 4
    assert named[0] == named[1]
    assert sorted(line["position"] for line in raw_lines(root)) == [0, 1, 2, 3, 4]


def test_add_gives_one_id_for_each_message_also_with_tool_calls(memory):
    messages = [said("Run them."), {"role": "assistant", "content": "On it.", "tool_calls": [CALL]}]
    ids = memory.add([*messages, {"role": "tool", "tool_call_id": "c1", "content": "3 passed"}], session="s")
    assert [memory.read(id) for id in ids] == ["Run them.", "On it.", "3 passed"]


def test_a_large_result_goes_to_refs_and_comes_back_exactly(memory, root):
    output = "".join(f"line {n}\r\n" for n in range(5000)) + "no end \x00 é"
    (id,) = memory.add([{"role": "tool", "tool_call_id": "c1", "content": output}], session="s")
    step = memory.trace(id).children[0]
    assert memory.read(step.id) == memory.read(step.children[0].id) == output
    assert len(raw_lines(root)[0]["text"]) < 2000
    assert memory.read(step.id, grep="line 4321").startswith("4322: line 4321")
    sound(memory)


def test_a_secret_reaches_no_file(memory, root):
    secret = "sk-" + "ant-api03-" + "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0Lz" * 2
    memory.add(
        [said(f"My key is {secret}"), {"role": "tool", "content": f"{secret}\n" * 200}], session="s", title=secret
    )
    memory.remember(f"The key is {secret}.")
    memory.distill()
    assert not [path for path in root.rglob("*") if path.is_file() and b"Zx9Qw8Er7" in path.read_bytes()]


def test_a_message_past_the_limit_is_refused_and_nothing_is_stored(memory, root):
    with pytest.raises(MemfsError, match="limit"):
        memory.add([said("fine"), said("x" * (9 << 20))], session="s")
    assert raw_lines(root) == []


@pytest.mark.parametrize("session", ["../../out", "CON", "a/b\\c:d", "旅行", "x" * 200, "\ud83d", "*"])
def test_any_session_name_stays_inside_the_vault(memory, root, session):
    memory.add([said("I live in Graz.")], session=session)
    memory.distill()
    assert [path.name for path in root.parent.iterdir()] == ["vault"]
    assert len(raw_lines(root)) == 1
    sound(memory)


def test_the_same_facts_return_after_the_index_is_deleted(memory, root):
    memory.add([said("I live in Berlin. I am allergic to peanuts.")], session="a")
    memory.add([said("I moved to Lisbon.", "2026-06-10T09:00:00Z")], session="b")
    memory.distill()
    memory.correct(memory.remember("The boiler is gas.").id, "The boiler is electric.")
    before, files = memory.facts(history=True), tracked(root)
    shutil.rmtree(root / ".memfs")
    with Memory(root) as fresh:
        assert fresh.facts(history=True) == before != []
        fresh.distill()
    assert memory.facts(history=True) == before
    assert tracked(root) == files


def test_a_second_distill_and_any_reading_change_no_byte(memory, root):
    memory.add([said("I work at Norvik Freight. I prefer short answers.")], session="a")
    memory.distill()
    files = tracked(root)
    memory.distill()
    memory.recall("where do I work")
    memory.trace("persona.md")
    memory.status()
    sound(memory)
    assert tracked(root) == files


def test_init_keeps_what_is_there_and_picks_other_names(root):
    (root / "Scenes").mkdir(parents=True)
    own = {"Scenes/Act one.md": b"- Enter the heron.\r\n", "Inbox.md": b"---\nzip: 01234\n: [\n---\nBuy quinces.\n"}
    for name, data in own.items():
        (root / name).write_bytes(data)
    with Memory.init(root) as memory:
        memory.remember("I live in Graz.")
        assert "quinces" in memory.recall("quinces").text
        sound(memory)
    assert {name: (root / name).read_bytes() for name in own} == own
    assert (root / "memfs-inbox.md").exists() and list((root / "memfs-scenes").iterdir())


def test_a_folder_that_is_no_vault_is_named(root):
    with pytest.raises(MemfsError, match="memfs init"):
        Memory(root)


def test_check_fails_on_a_damaged_vault(memory, root, cli):
    memory.add([said("I live in Berlin."), {"role": "tool", "content": "x\n" * 5000}], session="a")
    memory.distill()
    cli("check")
    edit(next(root.glob("raw/*/a.*")), "I live in Berlin.", "Nothing.")
    next(root.glob("refs/*")).unlink()
    append(root / "persona.md", "- Made up. ^p-000000000000\n")
    done = cli("check", check=False)
    assert done.returncode == 1
    assert all(words in done.stdout for words in ("quotes words that are gone", "is missing", "not in the ledger"))


def test_check_notices_an_index_that_disagrees(memory):
    memory.remember("I live in Graz.")
    workspace_of(memory).store.index.db.run("DELETE FROM facts")
    assert "memfs reindex" in memory.check().problems[0]
    memory.reindex()
    assert texts(memory) == ["I live in Graz."]
    sound(memory)


def test_a_symbolic_link_leads_nothing_in_or_out(memory, root, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "diary.md").write_text("The walrus sleeps.")
    (root / "diary.md").symlink_to(outside / "diary.md")
    (root / "raw").symlink_to(outside)
    assert not memory.recall("walrus").hits
    with pytest.raises(MemfsError, match="outside the vault"):
        memory.add([said("hello")], session="s")
    assert [path.name for path in outside.iterdir()] == ["diary.md"]


def test_a_remembered_quote_is_checked(memory):
    (id,) = memory.add([said("Let’s use   Postgres for the queue.")], session="s")
    fact = memory.remember("The queue runs on Postgres.", quote="let's use postgres", by="agent")
    assert (fact.spans[1].source, fact.spans[1].quote) == (id, "Let’s use   Postgres")
    with pytest.raises(MemfsError, match="quote is not in"):
        memory.remember("The queue runs on Redis.", quote="use Redis", by="agent")


def test_a_cited_note_is_copied_so_that_the_fact_outlives_it(memory, root):
    (root / "Garden.md").write_text("The quince was planted in 2019.\n")
    passage = memory.recall("quince planted").hits[0].id
    fact = memory.remember("The quince dates from 2019.", sources=[passage])
    (root / "Garden.md").unlink()
    assert "The quince was planted in 2019." in [node.text for node in memory.trace(fact.id).children]
    assert "gone from Garden.md" in memory.check().warnings[0]
    sound(memory)


def test_ingesting_twice_stores_nothing_twice_and_a_grown_file_adds_its_new_part(memory, tmp_path, cli):
    source, messages = tmp_path / "chat.json", [said("I live in Graz."), said("continue"), said("continue")]
    source.write_text(json.dumps(messages))
    assert [memory.ingest(source).stored for _ in range(2)] == [3, 0]
    source.write_text(json.dumps([*messages, said("continue")]))
    report = json.loads(cli("ingest", source, "--json").stdout)
    assert (report["stored"], report["known"]) == (1, 3)


def test_a_failure_is_one_line_without_a_traceback(memory, cli):
    for arguments in (["trace", "f-zzzz"], ["ingest", "nowhere"], ["remember", " "], ["facts", "--as-of", "soon"]):
        done = cli(*arguments, check=False)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


def test_an_id_that_a_client_uses_again_in_another_session_loses_no_message(memory):
    ids = [memory.add([said(text, id="message-0000000001")], session) for session, text in ("ax", "by", "by", "cx")]
    assert [memory.read(id) for (id,) in ids] == ["x", "y", "y", "x"] and memory.status().events == 2


@pytest.mark.parametrize("wrong", [5, b"x", [3]])
def test_an_argument_of_the_wrong_type_is_refused_and_nothing_is_stored(memory, root, wrong):
    fact = memory.remember("The user lives in Graz.")
    before = tracked(root)
    calls = [
        *(
            partial(memory.remember, "A fact.", **{name: wrong})
            for name in ("subject", "project", "sources", "quote", "by")
        ),
        *(partial(memory.add, [said("Hello")], **{name: wrong}) for name in ("session", "title", "project")),
        *(partial(method, wrong) for method in (memory.restore, memory.sync, memory.ingest)),
        partial(memory.read, fact.id, lines=wrong),
    ]
    for call in calls:
        with pytest.raises(MemfsError):
            call()
    assert tracked(root) == before


def test_sync_takes_one_path_too(memory, root):
    (root / "Garden.md").write_text("Plant beans.")
    assert [change.path for change in memory.sync("Garden.md")] == ["Garden.md"]


def test_links_in_an_index_folder_that_came_with_the_vault_are_not_followed(root, tmp_path):
    Memory.init(root).close()
    for name in (".gitignore", "lock", "index.db"):
        (root / ".memfs" / name).unlink(missing_ok=True)
        (root / ".memfs" / name).symlink_to(tmp_path / f"outside{name}")
    with Memory(root) as memory:
        memory.remember("The user lives in Graz.")
    assert not list(tmp_path.glob("outside*"))
