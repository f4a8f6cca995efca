"""What a release stored opens, whole, in every later one. These fictional vaults are never written again."""

import json
import shutil
from pathlib import Path

import pytest
from vaults import sound

from memfs import Memory
from memfs.config import FORMAT


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_vault_of_each_format_opens_whole_and_takes_new_writes(version, root):
    folder = Path(__file__).parent / str(version)
    expected = json.loads((folder / "expected.json").read_text())
    with Memory(shutil.copytree(folder / "vault", root)) as memory:
        assert [[fact.id, fact.status, fact.text] for fact in memory.facts(history=True)] == expected["facts"]
        assert memory.status().events == expected["events"]
        assert len(memory.read(expected["output"][0])) == expected["output"][1]
        assert "260 crates" in memory.task("count-crates").canvas().prompt
        memory.remember("I am allergic to honey.")
        memory.distill()
        assert "Ask about spring." in memory.recall("ask about spring").text
        sound(memory)
