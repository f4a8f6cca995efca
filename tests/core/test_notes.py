"""What is searched of a person's own notes, and what stays out."""

import json

import pytest
from vaults import page_of, texts

from memfs import Memory

ENCODED = "9bFlIkpYt5HfavHYMD5hzcS7hsPRxC" * 9


def exclude(folder, *filters):
    (folder / ".obsidian").mkdir(parents=True, exist_ok=True)
    (folder / ".obsidian/app.json").write_text(json.dumps({"userIgnoreFilters": filters}))


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"The walrus of {name}.")


def found(memory):
    return sorted(hit.session for hit in memory.recall("walrus", layer="note").hits)


@pytest.mark.parametrize(
    "front",
    ["Ref QX-4471", "# QX-4471", "updated: QX-4471", "QX-4471:\n  city: Cork", "Ref QX-4471:", "a: |\n  QX-4471"],
)
def test_all_front_matter_is_searchable(memory, root, front):
    (root / "Letter.md").write_text(f"---\n{front}\nrating:\n---\nThe lease ends in May.\n")
    assert "QX-4471" in memory.recall("QX-4471").text and not memory.recall("rating").hits


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "note",
    [
        f"---\nexcalidraw-plugin: parsed\n---\nraised bed\n\n%%\n```compressed-json\n{ENCODED[:60]}\n```\n%%\n",
        f'---\nexcalidraw-plugin: raw\n---\nraised bed\n\n```json\n{{"seed": "{ENCODED[:60]}"}}\n```\n',
        f"raised bed ![plan](data:image/png;base64,{ENCODED})\n\n{ENCODED}\n",
    ],
)
def test_a_drawing_gives_its_words_and_not_its_data(memory, root, note, newline):
    (root / "Garden.md").write_text(note, newline=newline)
    text = memory.recall("garden raised bed").text
    assert "raised bed" in text and ENCODED[:20] not in text and "json" not in text


def test_obsidians_excluded_files_stay_out_and_follow_its_settings(memory, root):
    write(root, "Journal/day.md", "Journalism.md", "a/draft 1.md", "Plain.md")
    exclude(root, "journal/", r"/draft \d+\.md$/")
    assert found(memory) == ["Journalism.md", "Plain.md"]
    exclude(root)
    assert len(found(memory)) == 4


@pytest.mark.parametrize(("saved", "typed"), [("Cafe\u0301", "Caf\xe9"), ("Caf\xe9", "Cafe\u0301")])
def test_a_folder_stays_out_however_its_accents_are_stored(memory, root, saved, typed):
    write(root, f"{saved} A/day.md", f"{saved} B/day.md", f"{saved} C/day.md", "Plain.md")
    exclude(root, f"{typed} A/", f"/{typed} B/")
    with (root / "memfs.yaml").open("a", encoding="utf-8") as file:
        file.write(f'ignore: ["{typed} C/*"]\n')
    assert found(memory) == ["Plain.md"]


def test_they_stay_out_of_an_import_and_of_a_vault_in_a_subfolder(memory, tmp_path):
    write(tmp_path / "notes", "Journal/day.md", "Plain.md", "memory/Secret/a.md", "memory/b.md")
    exclude(tmp_path / "notes", "Journal/", "memory/", "memory/Secret/")
    assert memory.ingest(tmp_path / "notes").stored == 1
    with Memory.init(tmp_path / "notes/memory") as inner:
        assert found(inner) == ["b.md"]


def test_excluding_a_scenes_folder_retracts_nothing(memory, root):
    memory.remember("The mast is nine metres.")
    (root / "Boat").mkdir()
    page_of(memory, "mast").rename(root / "Boat/Mast.md")
    memory.sync()
    exclude(root, "Boat/")
    assert texts(memory) == ["The mast is nine metres."]


@pytest.mark.parametrize(
    "settings", ['{"userIgnoreFilters": ["/(a+)+$/"]}', '{"userIgnoreFilters": ["/[/"]}', "{", "[]"]
)
def test_a_filter_that_cannot_be_used_is_reported(memory, root, settings):
    exclude(root)
    (root / ".obsidian/app.json").write_text(settings)
    (problem,) = memory.status().problems
    assert "app.json" in problem and "searched" in problem


@pytest.mark.parametrize(
    ("line", "key"), [('exclude: ["a"]', "exclude"), ("Ignore: []", "Ignore"), ("paths: {scene: x}", "scene")]
)
def test_an_unknown_setting_gets_a_warning(memory, root, cli, line, key):
    with (root / "memfs.yaml").open("a") as file:
        file.write(f"{line}\n")
    assert f"`{key}` is no setting" in memory.status().problems[0] and f"`{key}`" in cli("facts").stderr
