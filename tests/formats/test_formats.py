"""What a release stored opens, whole, in every later one. These fictional vaults are never written again."""

import json
import shutil
from pathlib import Path

import pytest
from vaults import said, sound, tracked

from memfs import Memory
from memfs.config import FORMAT, vault_settings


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
    assert vault_settings(root).format == FORMAT


@pytest.mark.parametrize(
    ("settings", "encoding"),
    [("# Mine\r\nformat: 1  # keep\r\nowner: Zoë\r\n", "utf-8-sig"), ('{"format": 1, owner: Zoë}', "utf-16")],
)
def test_an_earlier_vault_is_read_untouched_and_marked_at_its_first_new_line(root, settings, encoding):
    shutil.copytree(Path(__file__).parent / "1/vault", root)
    (root / "memfs.yaml").write_bytes(settings.encode(encoding))
    before = tracked(root)
    with Memory(root) as memory:
        assert memory.recall("Oslo").hits and tracked(root) == before
        memory.add([said("Hello.")])
    assert (root / "memfs.yaml").read_bytes() == settings.replace("1", str(FORMAT)).encode(encoding)
