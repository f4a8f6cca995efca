"""Nothing is lost, with real processes. `benchmarks/durability.py` runs these at their full size."""

import json
import random
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from vaults import append, page_of, sound, texts, watching

from memfs import Memory

pytestmark = pytest.mark.slow


@contextmanager
def agent(root, name, role, rounds=0):
    command = [sys.executable, Path(__file__).with_name("agent.py"), root, name, role, str(rounds)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def acknowledged(process):
    return dict(json.loads(line) for line in process.stdout if line.startswith("[") and line.endswith("\n"))


def assert_all_there(root, written):
    with Memory(root) as memory:
        assert written and {id: memory.read(id) for id in written} == written
        assert not [fact for fact in memory.facts(history=True) if fact.status == "retracted"]
        sound(memory)


def test_killing_a_writer_at_any_moment_loses_no_acknowledged_write(memory, root, size):
    memory.remember("I am allergic to dust.")
    page, chance, written, lines = page_of(memory, "dust"), random.Random(9), {}, []
    memory.close()
    for number in range(size(5, 100)):
        with agent(root, f"k{number}", "writer") as process:
            assert process.stdout.readline() == "ready\n"
            written.update([json.loads(process.stdout.readline())])
            lines.append(f"Shelf {number} holds the jam.")
            append(page, f"- {lines[-1]}\n")
            time.sleep(chance.random() * 0.6)
            process.kill()
            written |= acknowledged(process)
        if size(False, True):
            assert_all_there(root, written)
    assert_all_there(root, written)
    with Memory(root) as again:
        assert set(lines) <= set(texts(again))


def test_four_writers_a_watcher_and_readers_refuse_and_lose_nothing(memory, root, size):
    rounds = size(3, 50)
    with (
        watching(root) as watcher,
        agent(root, "r", "reader", rounds * 4) as reader,
        agent(root, "a", "writer", rounds) as a,
        agent(root, "b", "writer", rounds) as b,
        agent(root, "c", "writer", rounds) as c,
        agent(root, "d", "writer", rounds) as d,
    ):
        written = {id: text for writer in (a, b, c, d) for id, text in acknowledged(writer).items()}
        assert [process.wait() for process in (a, b, c, d, reader)] == [0] * 5
        assert watcher.process.poll() is None
    assert len(written) == 4 * 3 * rounds
    assert_all_there(root, written)
    assert memory.status().problems == ()
    assert len(memory.facts()) == 4 * 2 * rounds


@pytest.mark.parametrize("by_rename", [False, True])
def test_saves_from_a_stale_buffer_lose_no_line_and_delete_no_new_fact(memory, root, size, by_rename):
    memory.remember("I am allergic to dust.")
    page, chance, lines = page_of(memory, "dust"), random.Random(3), []
    buffer = page.read_text()
    with agent(root, "w", "rememberer") as process:
        assert process.stdout.readline() == "ready\n"
        for number in range(size(20, 200)):
            lines.append(f"- Shelf {number} holds the jam." if number % 2 else f"Thought number {number}.")
            buffer += f"\n{lines[-1]}\n"
            if by_rename:
                (root / "save.tmp").write_text(buffer)
                (root / "save.tmp").replace(page)
            else:
                page.write_text(buffer)
            time.sleep(chance.random() * 0.1)
            assert lines[-1] in page.read_text()
        written = dict([json.loads(process.stdout.readline())])
        process.kill()
        written |= acknowledged(process)
    memory.distill()
    assert [line for line in lines if page.read_text().count(line) != 1] == []
    assert {line[2:] for line in lines if line[0] == "-"} | set(written.values()) <= set(texts(memory))
    assert_all_there(root, written)
