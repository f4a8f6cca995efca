"""Vectors outlive the index, and a purge reaches them."""

import os
import shutil
import subprocess
import sys
import threading
import zlib

import apsw
import numpy as np
import pytest
from vaults import files_holding, said

from memfs import Memory
from memfs.index import vector_cache
from memfs.memory import workspace_of
from memfs.vault.create import create
from memfs.workspace import Workspace

SECRET = "The passphrase of the shed is zanzibarquokka."


class Counting:
    """Its vectors are random, and the same for the same text."""

    local, name = True, "counting"

    def __init__(self):
        self.seen, self.meanwhile = [], lambda texts: None

    def embed(self, texts, queries=0):
        self.seen += texts
        self.meanwhile(texts)
        return np.stack([np.random.default_rng(zlib.crc32(t.encode())).normal(size=64) for t in texts], dtype="f4")


@pytest.fixture
def embedder():
    return Counting()


@pytest.fixture
def opened(root, embedder):
    return lambda: Memory(Workspace(root, embedder=lambda _: embedder))


@pytest.fixture
def before(root, opened, embedder):
    """The vectors of a vault that is embedded and closed."""
    create(root)
    (root / "Boat.md").write_text("# Boat\n\nThe mast is made of spruce.\n")
    with opened() as memory:
        memory.add([said("I live in Oslo."), said(SECRET), *(said(f"Crate {n} is sealed.") for n in range(100))])
        memory.distill()
        embedder.seen.clear()
        return vectors_of(memory)


def vectors_of(memory):
    db = workspace_of(memory).store.index.db
    texts = "SELECT text, vector, bits FROM parts JOIN vectors ON parts.n = part JOIN signs USING (part)"
    assert memory.status().unembedded == 0
    return {text: rest for text, *rest in db.rows(texts) + db.rows("SELECT word, vector FROM word_vectors")}


def outdate(root):
    index = apsw.Connection(str(root / ".memfs/index.db"))
    index.pragma("user_version", 1)
    index.close()


def left_by_an_earlier_release(root):
    (root / ".memfs/vectors.db").unlink()
    index = apsw.Connection(str(root / ".memfs/index.db"))
    index.execute("ALTER TABLE work RENAME TO stale")
    index.close()
    outdate(root)


def damage(root):
    (root / ".memfs/index.db").write_bytes(b"not a database" * 1000)


@pytest.mark.parametrize("lose", [lambda _: None, outdate, left_by_an_earlier_release, damage])
def test_a_rebuilt_index_has_the_same_vectors_and_embeds_nothing(root, before, opened, embedder, lose):
    lose(root)
    with opened() as memory:
        memory.reindex()
        assert (vectors_of(memory), embedder.seen) == (before, [])


@pytest.mark.parametrize("flips", [1, 30, 1000])
def test_a_damaged_cache_gives_no_wrong_vector(root, before, opened, embedder, flips):
    data, chance = bytearray((root / ".memfs/vectors.db").read_bytes()), np.random.default_rng(flips)
    for at in chance.integers(len(data), size=flips):
        data[at] ^= 0x55
    (root / ".memfs/vectors.db").write_bytes(data)
    for _ in range(3):
        damage(root)
        embedder.seen.clear()
        with opened() as memory:
            memory.distill()
            assert vectors_of(memory) == before
    assert not embedder.seen


def test_another_model_gets_none_of_them(before, opened, embedder):
    embedder.name = "another"
    with opened() as memory:
        memory.distill()
    assert SECRET in embedder.seen


def left_of_the_secret(root, before):
    traces = (b"zanzibarquokka", before[SECRET][0], before["zanzibarquokka"][0])
    return [path.name for path in (root / ".memfs").iterdir() if any(each in path.read_bytes() for each in traces)]


def test_a_purge_leaves_no_byte_of_a_word_or_its_vectors_and_keeps_the_rest(root, before, opened, embedder):
    assert "vectors.db" in left_of_the_secret(root, before)
    with opened() as memory, opened() as other:
        other.recall("shed")
        memory.purge(text="zanzibarquokka")
        assert left_of_the_secret(root, before) == files_holding(root, b"zanzibarquokka") == []
        embedder.seen.clear()
        memory.reindex()
    assert all(text.startswith("The passphrase") for text in embedder.seen)


def test_a_purge_that_came_from_elsewhere_reaches_it_though_the_index_is_rebuilt(root, before, opened):
    shutil.copytree(root / ".memfs", root.parent / "earlier")
    with opened() as memory:
        memory.purge(text="zanzibarquokka")
    shutil.copytree(root.parent / "earlier", root / ".memfs", dirs_exist_ok=True)
    outdate(root)
    opened().close()
    assert left_of_the_secret(root, before) == []


@pytest.mark.parametrize("first", [Memory.status, Memory.reindex])
def test_what_is_purged_while_the_model_runs_is_not_kept(root, before, opened, embedder, first):
    with opened() as memory, Memory(root) as other:
        embedder.meanwhile = lambda texts: "quillfeather" in texts and (first(other), other.purge(text="quillfeather"))
        memory.add([said("Ask quillfeather.")])
        memory.distill()
        assert "quillfeather" in embedder.seen
        assert files_holding(root, b"quillfeather") == []


def test_it_stays_in_proportion_to_the_index(root, before, opened, embedder, monkeypatch):
    monkeypatch.setattr(vector_cache, "SPARE", 10)
    monkeypatch.setattr(vector_cache, "COUNTED_EVERY", 10)
    sizes = []
    with opened() as memory:
        for draft in range(30):
            (root / "Draft.md").write_text("".join(f"# Part {n}\n\nDraft {draft}.\n\n" for n in range(40)))
            memory.distill()
            sizes.append((root / ".memfs/vectors.db").stat().st_size)
        embedder.seen.clear()
        memory.reindex()
    assert max(sizes[15:]) <= max(sizes[:15])
    assert not embedder.seen


def test_a_backlog_is_embedded_while_it_is_distilled(root, opened, embedder):
    create(root)
    begun, interval = threading.Event(), sys.getswitchinterval()
    embedder.meanwhile = lambda texts: begun.set()

    def progress(stage, done, total):
        assert stage != "Distilling" or begun.wait(60)

    with opened() as memory:
        memory.add([said("I live in Oslo."), *(said(f"Crate {n} is sealed.") for n in range(300))])
        memory.distill(progress=progress)
        assert "The user lives in Oslo." in vectors_of(memory)
    assert len(embedder.seen) == len(set(embedder.seen))
    assert sys.getswitchinterval() == interval


@pytest.mark.slow
def test_several_processes_fill_it_at_once(root, opened, embedder):
    create(root)
    script = """
import sys
from recall.test_vector_cache import Counting, Memory, Workspace, said
with Memory(Workspace(sys.argv[1], embedder=lambda _: Counting())) as memory:
    for number in range(15):
        memory.add([said(f"Writer {sys.argv[2]} sealed crate {number}.")], sys.argv[2])
        memory.distill()
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    writers = [subprocess.Popen([sys.executable, "-c", script, root, name], env=environment) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    damage(root)
    with opened() as memory:
        memory.distill()
    assert not embedder.seen
