import pytest
from vaults import commit, edit, git, page_of, watching

from memfs import Memory


def indexed(root, words):
    """Straight from the index, since a call on `Memory` would catch up by itself."""
    from memfs.index.tables import Index

    index = Index(root / ".memfs/index.db")
    try:
        return sorted(doc.session for doc in index.docs.all() if words in doc.text and doc.layer == "note")
    finally:
        index.close()


@pytest.mark.parametrize("options", [(), ("--poll", "--interval", "0.1")])
@pytest.mark.slow
def test_the_watcher_takes_in_every_kind_of_save(root, options):
    with Memory.init(root) as memory:
        memory.remember("I am allergic to dust.")
        page = page_of(memory, "dust")
    git(root, "init", "-b", "main")
    with watching(root, *options) as watcher:
        edit(page, "to dust", "to honey")
        assert "corrected" in watcher.until("honey")[-1]
        assert "honey" in (root / "persona.md").read_text()

        (root / "old").mkdir()
        (root / "old/.save").write_text("The heron stands.")
        (root / "old/.save").rename(root / "old/Bird.md")
        assert len(watcher.until("old/Bird.md")) == 1  # nothing came of its own writes
        commit(root)

        (root / "old").rename(root / "new")
        watcher.until("old/Bird.md: removed")
        (root / "new/Bird.md").write_text("The heron flies.")
        (root / "First mark.md").write_text("mark")
        watcher.until("First mark.md")
        commit(root)

        git(root, "checkout", "HEAD~1")
        watcher.until("old/Bird.md: indexed")

        for number in range(500):
            (root / f"Note {number}.md").write_text(f"Quince number {number}.")
        seen = set()
        while len(seen) < 500:
            seen.add(watcher.until("Note ")[-1])
        assert len(indexed(root, "Quince")) == 500 and indexed(root, "heron") == ["old/Bird.md"]
    assert watcher.process.returncode == 0
