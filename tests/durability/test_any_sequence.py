"""After any adds, edits, undos, partial writes and purges, the incremental index equals one rebuilt from the files.

On the way, an undo and a finished write leave the facts as they were, and a purge changes only what it listed.
"""

import random
import shutil
from contextlib import contextmanager

import pytest
from vaults import append, events_of, files_holding, said, sound, tracked

from memfs import MemfsError, Memory
from memfs.pages import publish
from memfs.sync import intake, syncer

SAYINGS = ["I live in {place}.", "I am allergic to {thing}.", "I love {thing}.", "I work at {place} Freight.", "Hello."]
PLACES, THINGS = ["Graz", "Oslo", "Porto"], ["dust", "honey", "latex", "jazz"]


class Person:
    def __init__(self, memory, seed):
        self.memory, self.root, self.chance = memory, memory.path, random.Random(seed)
        self.buffers = []

    def saying(self):
        return self.chance.choice(SAYINGS).format(place=self.chance.choice(PLACES), thing=self.chance.choice(THINGS))

    def page(self, pattern="**/*.md"):
        return self.chance.choice(sorted(self.root.glob(pattern)) or sorted(self.root.glob("*.md")))

    def take(self, page):
        """Remove one bullet from a page, and return it."""
        lines = page.read_text().splitlines(keepends=True)
        line = self.chance.choice([line for line in lines if line.startswith("- ")] or [""])
        page.write_text("".join(lines).replace(line, "", 1))
        return line

    def add(self):
        self.memory.add([said(self.saying(), f"2026-0{self.chance.randint(1, 9)}-01")], self.chance.choice("abc"))
        if self.chance.random() < 0.8:
            self.memory.distill()

    def remember(self):
        self.memory.remember(self.saying())

    def forget_or_restore(self):
        if facts := self.memory.facts(history=True):
            try:
                self.chance.choice([self.memory.forget, self.memory.restore])(self.chance.choice(facts).id)
            except MemfsError as error:
                assert "to undo" in str(error)

    def reword(self):
        page = self.page()
        old, new = self.chance.sample(self.chance.choice([PLACES, THINGS]), 2)
        page.write_text(page.read_text().replace(f" {old}", f" {new}", 1))

    def write(self):
        append(self.page(), self.chance.choice(["- {}\n", "\n{}\n", "\n## {}\n"]).format(self.saying()))

    def write_a_page(self):
        (path := self.root / self.chance.choice(["Note.md", "deep/Other.md", "scenes/Mine.md"])).parent.mkdir(
            exist_ok=True
        )
        append(path, f"- {self.saying()}\n")

    def delete_a_bullet(self):
        self.take(self.page("scenes/*.md"))

    def move_a_bullet(self):
        line = self.take(self.page("scenes/*.md"))
        append(self.page(), line)

    def rename(self):
        page = self.page("*/*.md")
        page.rename(page.with_name(f"Renamed {self.chance.randint(1, 999)}.md"))

    def delete_a_page(self):
        self.page("*/*.md").unlink()
        self.memory.distill()

    def open_a_buffer(self):
        self.buffers.append((page := self.page("scenes/*.md"), page.read_text()))

    def save_a_stale_buffer(self):
        if self.buffers and (buffer := self.chance.choice(self.buffers))[0].exists():
            buffer[0].write_text(buffer[1])

    def settled(self):
        """A scene with nothing waiting to be written, and every fact as it stands."""
        self.memory.distill()
        page = self.page("scenes/*.md")
        return page, page.read_bytes(), self.standing()

    def standing(self):
        return {(fact.id, fact.text, fact.status) for fact in self.memory.facts(history=True)}

    def slip_and_undo(self):
        page, saved, before = self.settled()
        bullets = [line for line in saved.decode().splitlines(keepends=True) if "^f-" in line and "~~" not in line]
        if bullets and page.parent.name == "scenes":
            line, word = self.chance.choice(bullets), f"Slip{self.chance.randrange(10**9)}"
            slips = ["", line.replace("- ", f"- {word} ", 1), f"- {word} (changed 2026-10-01) {line[-16:]}"]
            page.write_text(saved.decode().replace(line, self.chance.choice(slips)))
            self.memory.sync()
            page.write_bytes(saved)
            assert {fact for fact in self.standing() if fact[1:] != (word, "retracted")} == before

    def write_in_two_parts(self):
        page, saved, before = self.settled()
        cut = self.chance.randrange(len(saved) + 1)
        with patience(), page.open("wb", buffering=0) as file:
            file.write(saved[:cut])
            self.memory.sync()
            file.write(saved[cut:])
        page.write_bytes(saved)
        assert self.standing() == before

    def purge(self):
        self.memory.distill()
        before, facts = events_of(self.root), self.memory.facts(history=True)
        targets = [*({"id": id} for id in (*before, *(fact.id for fact in facts))), *({"text": t} for t in THINGS)]
        target = self.chance.choice(targets)
        preview = self.memory.purge(**target, dry_run=True)
        self.memory.purge(**target, agreed=preview)
        self.memory.distill()
        after = events_of(self.root)
        assert {id for id in before if before[id] != after[id]} <= set(preview.events)
        if word := target.get("text"):
            left = set(files_holding(self.root, word.encode())) - {".memfs/index.db", ".memfs/index.db-wal"}
            assert all(path in preview.left[0] for path in left)


ACTS = [Person.add] * 4 + [
    Person.remember, Person.forget_or_restore, Person.reword, Person.write, Person.write_a_page,
    Person.delete_a_bullet, Person.move_a_bullet, Person.rename, Person.delete_a_page, Person.open_a_buffer,
    Person.save_a_stale_buffer, Person.slip_and_undo, Person.write_in_two_parts, Person.purge,
]  # fmt: skip


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(200 if metafunc.config.getoption("--full") else 6))


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(syncer, "GRACE_SECONDS", 0)
    monkeypatch.setattr(intake, "SETTLE_SECONDS", 0)
    for module in (intake, publish):
        monkeypatch.setattr(module, "MID_SAVE_SECONDS", 0)


@contextmanager
def patience():
    """memfs waits for a save to end, as it does outside these tests."""
    with pytest.MonkeyPatch.context() as patch:
        for module in (intake, publish):
            patch.setattr(module, "MID_SAVE_SECONDS", 1000)
        yield


@pytest.mark.slow
def test_the_incremental_index_equals_a_rebuilt_one(memory, root, tmp_path, seed):
    person = Person(memory, seed)
    for _ in range(40):
        person.chance.choice(ACTS)(person)
        if person.chance.random() < 0.6:
            memory.sync()
    memory.distill()
    sound(memory)
    copy = shutil.copytree(root, tmp_path / "copy", ignore=shutil.ignore_patterns(".memfs"))
    with Memory(copy) as rebuilt:
        assert rebuilt.facts(history=True) == memory.facts(history=True)
        rebuilt.distill()
    assert tracked(copy) == tracked(root)
