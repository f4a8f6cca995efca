import errno
import json
import os
import random
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import apsw
import pytest
from vaults import append, edit, events_of, said, sound, texts, tracked

from memfs import MemfsError, Memory
from memfs.config import FORMAT
from memfs.memory import workspace_of
from memfs.store import indexer
from memfs.vault import files

FACT = "The user lives in Graz."


@pytest.fixture
def filled(root):
    with Memory.init(root) as memory:
        memory.add([said("I live in Graz.")], session="s")
        memory.distill()
    return root


@pytest.mark.parametrize("room", [0, 40_000])
@pytest.mark.slow
def test_a_full_disk_gives_a_clear_error_and_leaves_the_files_intact(filled, tmp_path, room):
    (source := tmp_path / "long.md").write_text("A long paragraph about tides.\n\n" * 5000)
    before = tracked(filled)
    done = subprocess.run(
        [sys.executable, "-m", "memfs", "ingest", source, "--vault", filled],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "Cannot" in done.stderr
    assert {name: data for name, data in tracked(filled).items() if data} == before
    with Memory(filled) as memory:
        assert memory.ingest(source).stored
        sound(memory)


WRITES = {
    "add": lambda memory: memory.add([said("The ferry leaves at nine.")], session="s"),
    "remember": lambda memory: memory.remember("The ferry leaves at nine."),
    "correct": lambda memory: memory.correct(memory.facts()[0].id, "The ferry leaves at nine."),
    "offload": lambda memory: memory.task("t").offload("The ferry leaves at nine.\n" * 400),
}


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("room", range(7))
def test_a_write_that_a_full_disk_refuses_can_be_repeated_and_is_stored_once(filled, monkeypatch, write, room):
    """The disk fills up after `room` writes to a log, the index or a page."""
    left = iter(range(room))

    def filling(work, error):
        def call(*arguments, **options):
            if (work is not read_logs or options.get("appended")) and next(left, None) is None:
                with files.explained("write", filled):
                    raise error
            return work(*arguments, **options)

        return call

    read_logs, no_room = indexer.read_logs, OSError(errno.ENOSPC, "No space left on device")
    with Memory(filled) as memory:
        try:
            with monkeypatch.context() as patch:
                patch.setattr(indexer, "read_logs", filling(read_logs, apsw.FullError("database or disk is full")))
                patch.setattr(files, "append", filling(files.append, no_room))
                patch.setattr(files, "replace", filling(files.replace, no_room))
                WRITES[write](memory)
        except MemfsError as error:
            assert "Free some space" in error.hint
            WRITES[write](memory)
        memory.distill()
        assert sum("ferry" in event["text"] for event in events_of(filled).values()) == 1
        sound(memory)


def test_a_torn_last_line_spoils_nothing(filled):
    for log in (*filled.glob("raw/*/*"), *filled.glob("ledger/*")):
        append(log, '{"v":1,"id":"e-torn","text":"half a li')
    with Memory(filled) as memory:
        (id,) = memory.add([said("I am allergic to dust.")], session="s")
        memory.distill()
        memory.reindex()
        assert memory.read(id) == "I am allergic to dust." and len(memory.facts()) == 2
        assert memory.check().ok and len(memory.check().warnings) == 2


@pytest.mark.parametrize(
    "line", ["[]", '{"v":1}', '{"v":9,"id":"x"}', "\x00\x00", "[" * 100_000, '{"v":1,"id":5,"type":"fact"}']
)
def test_a_damaged_line_is_named_and_the_rest_is_read(filled, line):
    log = next(filled.glob("ledger/*"))
    log.write_text(f"{line}\n{log.read_text()}")
    with Memory(filled) as memory:
        assert texts(memory) == [FACT] and "line 1" in memory.status().problems[0]


@pytest.mark.parametrize("damage", ["header", "middle", "truncated", "empty"])
def test_a_corrupt_index_is_rebuilt(filled, damage):
    index, before = filled / ".memfs/index.db", tracked(filled)
    data, noise = index.read_bytes(), random.Random(1).randbytes
    keep = {"header": 0, "middle": len(data) // 3, "truncated": len(data) // 2, "empty": 0}[damage]
    index.write_bytes(data[:keep] + (noise(len(data) - keep) if damage in ("header", "middle") else b""))
    with Memory(filled) as memory:
        assert "Graz" in memory.recall("where does the user live").text and texts(memory) == [FACT]
        sound(memory)
    assert tracked(filled) == before


@pytest.mark.slow
def test_a_read_only_vault_can_be_read_and_refuses_writes(filled):
    before = tracked(filled)
    # Root may write anything, unless it gives up that right.
    unprivileged = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    subprocess.run(["chmod", "-R", "a-w", filled], check=True)
    try:
        read, written = (
            subprocess.run(
                [*unprivileged, sys.executable, "-m", "memfs", *words], cwd=filled, capture_output=True, text=True
            )
            for words in (["recall", "where does the user live"], ["remember", "I row."])
        )
    finally:
        subprocess.run(["chmod", "-R", "u+w", filled], check=True)
    assert "Graz" in read.stdout and written.returncode == 1 and "read-only" in written.stderr
    assert tracked(filled) == before


def test_a_vault_of_a_newer_format_is_refused_untouched(filled):
    with Memory(filled) as opened:
        edit(filled / "memfs.yaml", f"format: {FORMAT}", "format: 20")
        before = tracked(filled)
        for attempt in (lambda: Memory.init(filled), lambda: opened.remember("I row.")):
            with pytest.raises(MemfsError, match="Upgrade memfs"):
                attempt()
    assert tracked(filled) == before


def test_a_task_outlives_damage_to_the_index(memory, root):
    task = memory.task("tides")
    task.offload("high at six", tool="cat")
    db = workspace_of(memory).store.index.db
    db.script("PRAGMA wal_checkpoint(TRUNCATE); PRAGMA shrink_memory")
    with (root / ".memfs/index.db").open("r+b") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(4096)
        file.write(b"\xff" * (size - 4096))
    task.offload("low at noon", tool="cat")
    assert db is not workspace_of(memory).store.index.db and len(task.steps) == 2
    sound(memory)


def test_threads_go_on_reading_through_a_rebuild_and_are_told_of_a_close(filled):
    memory, seen = Memory(filled), set()

    def read():
        while True:
            seen.add(tuple(texts(memory)))
            memory.trace(memory.facts()[0].id)

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            for _ in range(4):
                memory.reindex()
        finally:
            memory.close()
    assert seen == {(FACT,)} and all("closed" in reader.exception().message for reader in readers)


@pytest.mark.parametrize(
    ("type", "body"),
    [
        ("confirm", {"overrules": 5}),
        ("correct", {"text": " "}),
        ("place", {"page": "../x"}),
        ("purge", {"spans": [["", 0, 1]]}),
        ("retract", {"spans": [], "with": 5}),
        ("rev", {"rev": "r1", "set": {"": ""}}),
    ],
)
def test_a_record_with_an_odd_body_is_skipped_and_named(filled, type, body):
    (ledger,) = filled.glob("ledger/*.jsonl")
    fact = json.loads(ledger.read_text().splitlines()[0])
    append(ledger, json.dumps(fact | {"id": "l-aaaaaaaaaaaa", "type": type, "body": body}) + "\n")
    with Memory(filled) as memory:
        assert texts(memory) == [FACT] and "is not valid" in memory.status().problems[0]
