"""Shortcuts that let a command start sooner must give what the long way would."""

import time

import pytest

from memfs import config
from memfs.memory import workspace_of
from memfs.vault.scan import scan


def _swap(root):
    for old, new in (("a.md", "c"), ("b.md", "a.md"), ("c", "b.md")):
        (root / "notes" / old).rename(root / "notes" / new)


CHANGES = {
    "none": lambda _: None,
    "edit": lambda root: (root / "notes/a.md").write_text("Plums.\n"),
    "new": lambda root: (root / "notes/é.md").write_text("Figs.\n"),
    "gone": lambda root: (root / "notes/b.md").unlink(),
    "swap": _swap,
    "folder": lambda root: (root / "notes").rename(root / "other"),
    "picture": lambda root: (root / "notes/a.png").write_text("x"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_checksum_of_the_files_differs_when_their_stamps_do(memory, root, change):
    (root / "notes").mkdir()
    for name, text in (("a.md", "Pears.\n"), ("b.md", "Limes.\n"), ("ü.md", "Dates.\n")):
        (root / "notes" / name).write_text(text)
    memory.add([{"role": "user", "content": "Hello."}])
    time.sleep(0.05)  # a file that was only just saved gets no stamp
    memory.sync()
    CHANGES[change](root)
    store = workspace_of(memory).store
    listing, same = scan(store.vault), change in ("none", "picture")
    assert (listing.checksum == store.index.files.checksum()) == (listing.stamps == store.index.files.stamps()) == same


@pytest.mark.parametrize("change", [*CHANGES, "inner", "ignored"])
def test_the_next_call_sees_a_change_though_the_last_found_none(memory, root, change):
    (root / "notes/inner").mkdir(parents=True)
    for name, text in (("a.md", "Pears.\n"), ("b.md", "Limes.\n")):
        (root / "notes" / name).write_text(text)
    syncer = workspace_of(memory).syncer
    for _ in range(3):
        time.sleep(0.03)
        memory.sync()
    others = {
        "inner": lambda _: (root / "notes/inner/c.md").write_text("Figs.\n"),
        "ignored": lambda _: (root / config.SETTINGS_FILE).write_text("format: 2\nignore: [notes/b.md]\n"),
    }
    (CHANGES | others)[change](root)
    assert change == "none" or syncer.is_due()
    found = {hit.text for word in ("pears", "limes", "plums", "figs") for hit in memory.recall(word).hits}
    assert found == {(root / path).read_text().strip() for path in scan(syncer.store.vault).stamps if path.count("/")}
