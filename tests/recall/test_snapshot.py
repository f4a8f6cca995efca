"""A large vault's catalog is kept in a file. Recall must give the same with it, without it, and behind it."""

import errno
import os
import random
import zlib
from types import SimpleNamespace

import numpy as np
import pytest
from recall.recalling import ROUTINE, ids, say

from memfs import Memory
from memfs.index import snapshots
from memfs.memory import workspace_of
from memfs.recall import held, snapshot
from memfs.workspace import Workspace

WORDS = sorted({word.strip(".").lower() for text in ROUTINE for word in text.split()})
QUERIES = ["Who plays the trombone?", "ferry storm", "What did Ines say about ferns in March 2026?", "pub quizzes"]


class Letters:
    """Words that begin alike mean the same."""

    local, name = True, "letters"

    def embed(self, texts, queries=0):
        vectors = np.array([sum(map(self._word, text.lower().split())) for text in texts], np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _word(self, word):
        return sum(np.random.default_rng(zlib.crc32(part.encode())).normal(size=96) for part in (word, word[:2]))


def opened(root):
    return Memory(Workspace(root, embedder=lambda _: Letters()))


def talk(memory, chooser, conversations):
    for _ in range(conversations):
        session, time = f"talk-{chooser.randrange(12)}", f"2026-0{chooser.randint(1, 4)}-10T09:00:00Z"
        texts = (" ".join(chooser.sample(WORDS, 7)) for _ in range(8))
        names = ("Ines", "Tomas") * 4
        memory.add(
            [{"role": "user", "name": n, "content": t, "time": time} for n, t in zip(names, texts, strict=True)],
            session,
        )
    workspace_of(memory).embedding.update()


def answers(root):
    with opened(root) as memory:
        return [memory.recall(query) for query in QUERIES]


def without_snapshot(root):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(snapshot, "load", lambda _: None)
        return answers(root)


def files(root):
    return list((root / ".memfs").glob("catalog-*"))


@pytest.fixture
def large(root, monkeypatch):
    monkeypatch.setattr(snapshots, "FEWEST_CHANGES", 100)
    Memory.init(root).close()
    with opened(root) as memory:
        talk(memory, random.Random(1), 30)
        say(memory, "My cousin Quillon plays the zither.", name="Xanthippe")
        memory.distill()
    assert len(files(root)) == 1 and snapshot.load(files(root)[0])
    return root


@pytest.mark.parametrize("slots", [50, 10_000])
def test_recall_is_the_same_from_a_snapshot_whatever_came_after_it(large, monkeypatch, slots):
    monkeypatch.setattr(held, "MOST_BYTES", 96 * slots)
    files(large)[0].unlink()
    chooser = random.Random(slots)
    with opened(large) as memory:
        memory.distill()
        (path,) = files(large)
        for conversations in (0, 1, 8):  # the last are more than it has room for
            talk(memory, chooser, conversations)
            expected = without_snapshot(large)
            assert all(result.hits for result in expected) and files(large) == [path]
            assert answers(large) == [memory.recall(query) for query in QUERIES] == expected


def test_what_is_forgotten_after_a_snapshot_is_not_recalled_from_it(large):
    with opened(large) as memory:
        (large / "note.md").write_text("The theremin is in the attic.\n")
        talk(memory, random.Random(2), 8)
        memory.distill()
        assert "attic" in memory.recall("theremin").text
    (large / "note.md").unlink()
    with opened(large) as memory:
        assert "attic" not in memory.recall("theremin").text


@pytest.mark.parametrize("kept", [0, 10, 5000, -100])
def test_a_snapshot_that_is_cut_short_is_passed_over_and_written_again(large, kept):
    expected, (path,) = answers(large), files(large)
    path.write_bytes(path.read_bytes()[:kept])
    assert answers(large) == expected
    with opened(large) as memory:
        memory.distill()
    assert snapshot.load(*files(large))


def test_a_full_disk_leaves_no_snapshot_and_fails_no_distill(large, monkeypatch, caplog):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    expected = answers(large)
    files(large)[0].unlink()
    monkeypatch.setattr(snapshot, "os", SimpleNamespace(name=os.name, fsync=full))
    with opened(large) as memory:
        memory.distill()
    assert "No space" in caplog.text and not files(large) and answers(large) == expected


def test_a_vault_without_vectors_has_a_snapshot_too(memory, root, monkeypatch):
    monkeypatch.setattr(snapshots, "FEWEST_CHANGES", 100)
    talk(memory, random.Random(3), 20)
    expected = [memory.recall(query, depth="raw") for query in QUERIES]
    workspace_of(memory).embed()
    with Memory(root) as other:
        assert snapshot.load(*files(root)) and [other.recall(query, depth="raw") for query in QUERIES] == expected


@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_purge_leaves_no_word_in_a_snapshot(large, rebuilt):
    assert b"quillon" in files(large)[0].read_bytes()
    if rebuilt:
        (large / ".memfs" / "index.db").unlink()
    with opened(large) as memory:
        assert not (rebuilt and files(large))
        memory.purge(text="Quillon")
        assert not files(large)
        memory.distill()
        assert ids(memory.recall("zither")) and b"quillon" not in files(large)[0].read_bytes().lower()


def test_a_snapshot_that_was_begun_before_a_purge_is_not_written(large, monkeypatch):
    described = snapshot._described  # noqa: SLF001
    with opened(large) as memory, opened(large) as other:

        def overtaken(*arguments):
            found = described(*arguments)
            other.purge(text="Quillon")
            return found

        monkeypatch.setattr(snapshot, "_described", overtaken)
        monkeypatch.setattr("memfs.index.database.Database.scrub", lambda _: True)  # it would wait for the reader
        workspace_of(memory).recaller.save_snapshot()
    assert not files(large)
