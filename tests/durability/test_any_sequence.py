"""After any adds, edits, moves and deletions, the incremental index equals one rebuilt from the files."""

import random
import shutil

import pytest
from vaults import append, said, sound, tracked

from memfs import MemfsError, Memory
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


ACTS = [Person.add] * 4 + [
    Person.remember, Person.forget_or_restore, Person.reword, Person.write, Person.write_a_page,
    Person.delete_a_bullet, Person.move_a_bullet, Person.rename, Person.delete_a_page, Person.open_a_buffer,
    Person.save_a_stale_buffer,
]  # fmt: skip


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(200 if metafunc.config.getoption("--full") else 6))


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(syncer, "GRACE_SECONDS", 0)
    monkeypatch.setattr(intake, "SETTLE_SECONDS", 0)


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
