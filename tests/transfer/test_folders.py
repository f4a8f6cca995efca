"""What a person does in a pulled folder reaches the hub, whatever else happened there meanwhile."""

import codecs
import random
import shutil

import pytest
from vaults import append, edit, files_holding, line_of, said, sound, texts, tracked

from memfs import MemfsError, Memory
from memfs.config import FORMAT, vault_settings
from memfs.memory import workspace_of
from memfs.transfer import folder, pushing
from memfs.transfer.manifest import LARGEST, Entry
from memfs.transfer.remote import Remote

pytestmark = pytest.mark.slow

SCENE = "scenes/kiln.md"


def visible(root):
    return {path: data for path, data in tracked(root).items() if path[0] != "." and "conflicted copy" not in path}


def in_step(ana, *roots):
    ana.post("distill")
    for root in roots:
        ana.pull(root)
        assert visible(root) == ana.files()
        with Memory(root) as memory:
            assert texts(memory) == ana.facts()
            sound(memory)


def quietly(report):
    assert (report.conflicts, report.left_out) == ({}, {})
    return report


def before_sending(monkeypatch, act):
    """Something happens between the folder's look at the hub and each of its batches."""
    send = Remote.send
    monkeypatch.setattr(Remote, "send", lambda *given: (act(), send(*given)))


def test_a_pulled_folder_is_the_vault_and_has_nothing_to_push(ana):
    ana.post("add", messages=[said("I moved to Lisbon.")])
    ana.post("offload", task="firing", output="cone 6 reached\n" * 1000)
    ana.post("distill")
    root = ana.folder()
    in_step(ana, root)
    report = quietly(ana.push(root))
    assert (report.pushed, report.pulled) == (set(), set())
    assert not files_holding(root, ana.key.lower().encode())
    assert "Lisbon" not in (root / ".memfs-hub.json").read_text()


@pytest.mark.parametrize("mark, ending", [(b"", b"\n"), (codecs.BOM_UTF8, b"\r\n")])
def test_a_bullet_and_a_paragraph_go_through_while_an_agent_adds_to_the_scene(ana, monkeypatch, mark, ending):
    root, numbers = ana.folder(), iter(range(9))
    edit(root / SCENE, "nine hours", "ten hours")
    append(root / SCENE, "\nAsk Oyelaran about the shelves.\n")
    (root / SCENE).write_bytes(mark + (root / SCENE).read_bytes().replace(b"\n", ending))
    ana.remember("The wheel is electric.")
    before_sending(monkeypatch, lambda: ana.remember(f"Order {next(numbers)} was shipped."))
    shutil.rmtree(root / ".memfs")
    quietly(ana.push(root))
    assert {"The kiln takes ten hours.", "The wheel is electric.", "Order 0 was shipped."} < set(ana.facts())
    assert len(ana.facts()) == 5
    assert all(words in ana.read(SCENE) for words in (b"Oyelaran", b"ten hours", b"electric", b"Order 0"))
    in_step(ana, root)


def test_a_pull_keeps_edits_that_are_not_pushed(ana):
    root, other = ana.folder(), ana.folder()
    edit(root / SCENE, "nine hours", "ten hours")
    edit(root / SCENE, line_of(root / SCENE, "Penrose"), "- The apron is blue.\n")
    (transcript,) = root.glob("transcripts/*.md")
    edit(transcript, "in the shed", "in the barn")
    (root / "Plan.md").write_text("Mine.")
    append(other / SCENE, "\nWritten elsewhere.\n")
    ana.remember("The wheel is electric.")
    ana.push(other)
    for _ in range(2):
        quietly(ana.pull(root))
        page = (root / SCENE).read_text()
        assert all(words in page for words in ("ten hours", "apron", "elsewhere", "electric"))
        assert "Penrose" not in page and "in the barn" in transcript.read_text()
    assert "The kiln takes nine hours." in ana.facts() and ana.read("Plan.md") is None
    quietly(ana.push(root))
    assert [text.split()[1] for text in ana.facts()] == ["are", "apron", "kiln", "wheel"]
    in_step(ana, root, other)


def test_a_comment_in_a_bullet_and_the_order_of_bullets_outlast_an_agents_fact(ana):
    root = ana.folder()
    first, second = [line for line in (root / SCENE).read_text().splitlines(True) if line[:2] == "- "][:2]
    edit(root / SCENE, first + second, second + first)
    ana.remember("The wheel is electric.")
    quietly(ana.push(root))
    assert ana.read(SCENE).index(second.encode()) < ana.read(SCENE).index(first.encode())
    edit(root / SCENE, "nine hours.", "nine hours. %%in winter?%%")
    ana.remember("The apron is blue.")
    quietly(ana.push(root))
    assert b"%%in winter?%%" in ana.read(SCENE)


@pytest.mark.parametrize("path", [SCENE, "Plan.md", "photo.png"])
def test_when_both_sides_wrote_in_a_file_both_versions_are_kept(ana, path):
    one, two = ana.folder(), ana.folder()
    append(one / path, "\nFrom the laptop.\n")
    append(two / path, "\nFrom the desk.\n")
    ana.push(one)
    (copy,) = ana.push(two).conflicts.values()
    assert "conflicted copy" in copy and "desk" in (two / copy).read_text()
    assert b"laptop" in ana.read(path) and b"desk" not in ana.read(path)
    assert list(ana.push(two).left_out) == [copy]
    in_step(ana, one, two)


def test_a_push_that_loses_a_race_pulls_and_tries_again(ana, monkeypatch):
    one, two = ana.folder(), ana.folder()
    append(one / SCENE, "\nFrom the laptop.\n")
    append(two / SCENE, "\nFrom the desk.\n")
    (two / "Plan.md").write_text("Fire on Friday.")
    rivals = [one]
    before_sending(monkeypatch, lambda: rivals and ana.push(rivals.pop()))
    assert list(ana.push(two).conflicts) == [SCENE]
    assert ana.read("Plan.md") == b"Fire on Friday." and b"laptop" in ana.read(SCENE)


def test_a_note_that_was_only_saved_with_other_line_endings_is_no_conflict(ana):
    one = ana.folder()
    (one / "Plan.md").write_bytes(b"One.\nTwo.\n")
    ana.push(one)
    two = ana.folder()
    (two / "Plan.md").write_bytes(codecs.BOM_UTF8 + b"One.\r\nTwo.\r\n")
    append(one / "Plan.md", "Three.\n")
    ana.push(one)
    quietly(ana.push(two))
    assert (two / "Plan.md").read_bytes() == b"One.\nTwo.\nThree.\n"


@pytest.mark.parametrize("late", [False, True])
def test_deleting_a_page_retracts_only_what_the_person_saw(ana, monkeypatch, late):
    root = ana.folder()
    (root / SCENE).unlink()
    if late:
        before_sending(monkeypatch, lambda: ana.remember("The wheel is electric."))
    else:
        ana.remember("The wheel is electric.")
    quietly(ana.push(root))
    assert ana.facts() == ["The wheel is electric."]
    assert b"electric" in ana.read(SCENE) and b"Penrose" not in ana.read(SCENE)
    in_step(ana, root)


@pytest.mark.parametrize("renamer_first", [False, True])
@pytest.mark.parametrize("path", [SCENE, "Plan.md"])
def test_a_rename_survives_a_change_on_the_other_side(ana, path, renamer_first):
    one = ana.folder()
    (one / "Plan.md").write_text("Fire on Friday.\n")
    ana.push(one)
    two, facts = ana.folder(), ana.facts()
    (one / "Pottery").mkdir()
    (one / path).rename(one / "Pottery/Moved.md")
    append(two / path, "\nFrom the desk.\n")
    ana.remember("The wheel is electric.")
    for root in (one, two) if renamer_first else (two, one):
        quietly(ana.push(root))
    assert ana.read(path) is None and b"desk" in ana.read("Pottery/Moved.md")
    assert ana.facts() == sorted([*facts, "The wheel is electric."])
    in_step(ana, one, two)


def test_a_deleted_note_goes_everywhere_unless_it_was_edited(ana):
    one = ana.folder()
    (one / "Old").mkdir()
    for name in ("Old/Gone.md", "Edited.md", "Shelf"):
        (one / name).write_text(name)
    ana.push(one)
    two = ana.folder()
    for name in ("Old/Gone.md", "Edited.md", "Shelf"):
        (one / name).unlink()
    (one / "Shelf").mkdir()
    (one / "Shelf/Top.md").write_text("A folder in the place of a file.")
    append(two / "Edited.md", " and more")
    quietly(ana.push(one))
    quietly(ana.push(two))
    assert ana.read("Edited.md") == b"Edited.md and more" and not (two / "Old").exists()
    in_step(ana, one, two)


def test_what_local_commands_store_is_pushed(ana):
    root = ana.folder()
    (root / "scenes/Garden.md").write_text("# Garden\n\n- The pear tree needs pruning.\n")
    with Memory(root) as memory:
        memory.remember("The apron is blue.")
        memory.add([said("I moved to Lisbon.")])
        memory.task("firing").offload("cone 6 reached\n" * 1000, "shell")
        memory.distill()
        facts = texts(memory)
    quietly(ana.push(root))
    assert ana.facts() == facts and len(facts) == 6
    in_step(ana, root)


def test_a_conversation_that_both_sides_distil_gives_one_fact_and_one_page(ana):
    root = ana.folder()
    with Memory(root) as memory:
        memory.add([said("I moved to Lisbon.")], "move")
        memory.distill()
    ana.post("add", messages=[said("I moved to Lisbon.")], session="move")
    ana.post("distill")
    quietly(ana.push(root))
    assert len(ana.facts()) == 4
    in_step(ana, root)


def test_large_pushes_go_in_batches_and_what_stays_is_named(ana):
    root, noise = ana.folder(), random.Random(1).randbytes(LARGEST + 1)
    for name, data in {"a.png": noise[:-1], "b.png": noise[1:], "film.mov": noise, "why?.": b"."}.items():
        (root / name).write_bytes(data)
    append(root / "memfs.yaml", "owner: Mallory\n")
    (root / "memfs-templates").mkdir()
    (root / "memfs-templates/scene.md.j2.txt").write_text("{{ title }}")
    (root / "Link.md").symlink_to(root / "memfs.yaml")
    edit(next(root.glob("raw/*/*.jsonl")), "Penrose", "Truro")
    report = ana.push(root)
    left = {path.partition("/")[0] for path in report.left_out}
    assert left == {"film.mov", "why?.", "memfs.yaml", "memfs-templates", "raw"}
    assert (ana.folder() / "b.png").read_bytes() == noise[1:]
    assert not [path for path, data in ana.files().items() if b"Mallory" in data or b"Truro" in data]
    assert "Truro" in next(root.glob("raw/*/*.jsonl")).read_text()


def test_the_first_edit_of_a_vault_in_format_1_is_pushed_without_a_warning(ana):
    ana.post("distill")
    with ana.on_the_hub() as memory, (store := workspace_of(memory).store).writing():
        edit(store.vault.file("memfs.yaml"), f"format: {FORMAT}", "format: 1")
    root = ana.folder()
    assert vault_settings(root).format == 1
    edit(root / SCENE, "nine hours", "ten hours")
    report = ana.push(root)
    assert (report.left_out, report.conflicts, vault_settings(root).format) == ({}, {}, FORMAT)
    assert "The kiln takes ten hours." in ana.facts()
    in_step(ana, root)


def test_a_file_that_cannot_be_seen_is_not_deleted_on_the_hub(ana):
    root = ana.folder()
    for name in ("Cloud.md", "Linked.md"):
        (root / name).write_text(name)
    ana.push(root)
    (root / "Cloud.md").rename(root / ".Cloud.md.icloud")
    (root / "Linked.md").unlink()
    (root / "Linked.md").symlink_to("persona.md")
    (root / SCENE).write_text("")
    shutil.rmtree(root / "ledger")
    before = ana.files()
    assert set(ana.push(root).left_out) == {"Cloud.md", "Linked.md", SCENE}
    assert ana.files() == before


@pytest.mark.parametrize("requests", range(2, 7))
def test_an_interrupted_first_pull_resumes(ana, tmp_path, monkeypatch, requests):
    root, fetch, left = tmp_path / "new", Remote.fetch, iter(range(requests))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(Remote, "fetch", lambda *given: (next(left), fetch(*given))[1])
        folder.pull(root, ana.key, ana.url)
    facts = ana.facts()
    with Memory(root) as memory:
        memory.distill()
    quietly(ana.push(root))
    assert ana.facts() == facts
    in_step(ana, root)


@pytest.mark.parametrize("batches", range(1, 5))
def test_a_push_whose_answer_is_lost_resumes_and_doubles_nothing(ana, monkeypatch, batches):
    root, send, left = ana.folder(), Remote.send, iter(range(batches - 1))
    edit(root / SCENE, "nine hours", "ten hours")
    append(root / SCENE, "\nAsk Oyelaran.\n")
    (root / "scenes/My garden.md").write_text("# Garden\n\nIt faces south.\n\n- The pear tree needs pruning.\n")
    monkeypatch.setattr(pushing, "MOST_CHANGES", 1)
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(Remote, "send", lambda *given: (send(*given), next(left)))
        ana.push(root)
    quietly(ana.push(root))
    assert len(ana.facts()) == 4 and "The kiln takes ten hours." in ana.facts()
    pages = b"".join(data for path, data in ana.files().items() if path.startswith("scenes/"))
    assert [pages.count(words) for words in (b"Oyelaran", b"faces south", b"pear tree")] == [1, 1, 1]
    in_step(ana, root)


def test_a_hub_that_is_back_at_a_backup_takes_nothing_from_the_folder(ana, monkeypatch):
    root, backup = ana.folder(), ana.client.get("/api/files").json()["items"]
    (root / "Plan.md").write_text("Fire on Friday.")
    ana.remember("The wheel is electric.")
    ana.push(root)
    logs = {each["path"]: Entry(**each) for each in backup if each["path"].endswith((".jsonl", ".yaml"))}
    monkeypatch.setattr(Remote, "manifest", lambda _: (ana.name, logs))
    ana.pull(root)
    assert (root / "Plan.md").exists() and "electric" in (root / SCENE).read_text()


def test_two_conversations_with_one_title_each_keep_a_page(ana):
    root = ana.folder()
    with Memory(root) as memory:
        memory.add([said("Here first.")], "here", title="Hello")
        memory.distill()
    ana.post("add", messages=[said("There first.")], session="there", title="Hello")
    ana.post("distill")
    quietly(ana.push(root))
    assert len(list(root.glob("transcripts/*hello*"))) == 2
    in_step(ana, root)


def test_a_purge_on_the_hub_reaches_the_folder_its_edits_and_its_index(ana):
    ana.post("add", messages=[said("The shed code is tangerine-otter-42.")], session="tangerine-otter-42")
    ana.post("offload", task="firing", output="tangerine-otter-42 " + "cone 6 reached\n" * 1000)
    ana.remember("The lock opens with tangerine-otter-42.")
    ana.post("distill")
    root, idle = ana.folder(), ana.folder()
    append(root / SCENE, "\nAsk Oyelaran.\n")
    with Memory(root) as memory:
        memory.remember("The apron is blue.")
    with ana.on_the_hub() as memory:
        memory.purge(text="tangerine-otter-42")
    for each in (root, idle):
        quietly(ana.pull(each))
        assert files_holding(each, b"tangerine") == []
    quietly(ana.push(root))
    assert b"Oyelaran" in ana.read(SCENE) and "The apron is blue." in ana.facts()
    assert not [path for path, data in ana.files().items() if b"tangerine" in data]
    in_step(ana, root, idle)


def test_a_purge_in_the_folder_holds_there_and_stops_pushes_until_the_hub_has_purged(ana):
    root = ana.folder()
    with Memory(root) as memory:
        memory.purge(text="Penrose")
    (root / "Plan.md").write_text("Fire on Friday.")
    ana.remember("The wheel is electric.")
    before = ana.files()
    with pytest.raises(MemfsError, match="memfs team run NAME forget ID --purge"):
        ana.push(root)
    assert ana.files() == before and files_holding(root, b"penrose") == []
    with ana.on_the_hub() as memory:
        memory.purge(text="Penrose")
    quietly(ana.push(root))
    assert ana.read("Plan.md") == b"Fire on Friday."


def test_a_purge_of_what_was_never_pushed_stops_nothing(ana):
    root, facts = ana.folder(), ana.facts()
    with Memory(root) as memory:
        memory.purge(memory.remember("The lock opens with tangerine-otter-42.").id)
    (root / "Plan.md").write_text("Fire on Friday.")
    quietly(ana.push(root))
    assert ana.read("Plan.md") and ana.facts() == facts
    assert not [path for path, data in ana.files().items() if b"tangerine" in data]
    assert ana.push(root).pushed == set()


@pytest.mark.parametrize("seed", range(4))
def test_two_folders_and_an_agent_lose_nothing_and_converge(ana, size, seed):
    chance, roots, writings = random.Random(seed), [ana.folder(), ana.folder()], []
    writers = roots[: 1 + seed % 2]  # with one, nothing may conflict
    # Each fact is edited in one folder only, so that its last wording is known.
    facts = {root: ana.facts()[at::2] for at, root in enumerate(roots)}
    for step in range(size(25, 80)):
        root, words = chance.choice(roots), f"Batch {step} has the mark z{step}z."
        (scene,) = [path for path in root.glob("scenes/*.md") if "conflicted copy" not in path.name]
        shown = [text for text in facts[root] if text in scene.read_text()]
        match chance.choice(["agent", "bullet", "reword", "delete", "prose", "note", "rename", "pull", "push", "push"]):
            case "agent":
                ana.remember(words)
                facts[root].append(words)
            case "bullet":
                scene.write_text(scene.read_text().replace("\n- ", f"\n- {words}\n- ", 1))
                facts[root].append(words)
            case "reword" if shown:
                edit(scene, old := chance.choice(shown), words)
                facts[root][facts[root].index(old)] = words
            case "delete" if shown[1:]:
                edit(scene, line_of(scene, old := chance.choice(shown)), "")
                facts[root].remove(old)
            case "prose" | "note" as kind if root in writers:
                append(scene if kind == "prose" else root / f"Note {chance.randrange(2)}.md", f"\n{words}\n")
                writings.append(words.encode())
            case "rename":
                scene.rename(scene.with_stem(f"kiln {step}"))
            case "pull":
                ana.pull(root)
            case "push":
                ana.push(root)
    for root in roots:
        ana.push(root)
    assert ana.facts() == sorted(text for own in facts.values() for text in own)
    copies = [path.read_bytes() for root in roots for path in root.rglob("*conflicted copy*")]
    assert writers[1:] or not copies
    kept = b"".join([*copies, *ana.files().values()])
    assert [words for words in writings if words not in kept] == []
    in_step(ana, *roots)
