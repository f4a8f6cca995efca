import pytest
from vaults import append, commit, edit, git, line_of, page_of, said, sound, texts

from memfs import Memory


@pytest.fixture
def clones(tmp_path):
    with Memory.init(tmp_path / "a") as a:
        a.add([said(f"I am allergic to {thing}.") for thing in ("dust", "peanuts", "latex")], session="shared")
        a.add([said("I live in Berlin.")], session="home")
        a.distill()
        git(a.path, "init", "-b", "main")
        commit(a.path)
        git(tmp_path, "clone", "a", "b")
        with Memory(tmp_path / "b") as b:
            yield a, b


def merge(a, b):
    """Each pulls the other's work, and leaves the conflicts to memfs."""
    for memory in (a, b):
        commit(memory.path)
    for into, other in ((a, b), (b, a)):
        git(into.path, "pull", "--no-rebase", "--no-edit", other.path, "main", check=False)
        into.distill()
        commit(into.path)
    assert a.facts(history=True) == b.facts(history=True)
    for memory in (a, b):
        assert not [path for path in memory.path.rglob("*.md") if "<<<<<<<" in path.read_text()]
        sound(memory)


def test_two_clones_merge_to_the_same_facts_and_keep_both_sides_lines(clones):
    a, b = clones
    for memory, name, month in ((a, "Lisbon", 6), (b, "Oslo", 3)):
        memory.add([said(f"I live in {name}. I am allergic to {name} pollen.", f"2026-0{month}-01")], session=name)
        memory.add([said(f"More from {name}.", f"2026-0{month}-01")], session="shared")
        append(page_of(memory, "dust"), f"- I carry pills from {name}.\n\nA thought from {name}.\n")
        memory.distill()
    edit(page_of(a, "dust"), "to peanuts", "to cashews")
    edit(page_of(b, "dust"), line_of(page_of(b, "dust"), "latex"), "")
    a.sync(), b.sync()
    merge(a, b)
    now, page = " ".join(texts(a)), page_of(a, "dust").read_text()
    assert "lives in Lisbon" in now and "cashews" in now and len(a.facts()) == 7
    assert not any(words in now for words in ("latex", "peanuts", "lives in Oslo"))
    assert [page.count(f"{words} from {name}.") for words in ("pills", "thought") for name in ("Lisbon", "Oslo")] == [
        1
    ] * 4
    assert page == page_of(b, "dust").read_text()
    assert all(f"More from {name}." in page_of(a, "dust", "transcripts").read_text() for name in ("Lisbon", "Oslo"))


@pytest.mark.parametrize("taken_in", [True, False])
def test_two_corrections_of_one_fact_both_survive(clones, taken_in):
    for memory, nut in zip(clones, ("cashews", "walnuts"), strict=True):
        edit(page_of(memory, "dust"), "to peanuts", f"to {nut}")
        if taken_in:
            memory.sync()
    merge(*clones)
    now = " ".join(texts(clones[0]))
    assert "cashews" in now and "walnuts" in now and "peanuts" not in now


def test_the_same_history_imported_on_both_sides_is_there_once(clones, tmp_path):
    (source := tmp_path / "chat.json").write_text('[{"role": "user", "content": "I work at Norvik Freight."}]')
    for memory in clones:
        memory.ingest(source)
    merge(*clones)
    (fact,) = [fact for fact in clones[0].facts() if "Norvik" in fact.text]
    assert len(fact.sources) == 1 and page_of(clones[0], "Norvik", "transcripts").read_text().count("^e-") == 1


def test_merging_an_older_clone_does_not_undo_a_purge(clones):
    a, b = clones
    a.add([said("I am allergic to mould.")], session="shared")
    append(page_of(a, "dust"), "\nA thought.\n")
    a.distill()
    b.forget(next(fact.id for fact in b.facts() if "dust" in fact.text), purge=True)
    merge(a, b)
    for memory in clones:
        files = [path for path in memory.path.rglob("*") if path.is_file() and ".git" not in path.parts]
        assert [path for path in files if b"dust" in path.read_bytes() or "dust" in path.name] == []
        assert "The user is allergic to mould." in texts(memory)


def test_a_purge_that_arrives_already_masked_clears_this_clones_index_too(clones):
    a, b = clones
    a.purge(text="peanuts")
    commit(a.path)
    git(b.path, "pull", "--no-rebase", "--no-edit", a.path, "main")
    assert "latex" in " ".join(texts(b))
    assert not [path.name for path in (b.path / ".memfs").iterdir() if b"peanut" in path.read_bytes()]


def test_checking_out_an_older_commit_retracts_nothing(clones):
    a, _ = clones
    a.add([said("I work at Norvik Freight.")], session="work")
    a.distill()
    commit(a.path)
    after = a.facts()
    git(a.path, "checkout", "HEAD~1")
    assert len(a.facts()) == len(after) - 1 and git(a.path, "status", "--porcelain").stdout == ""
    git(a.path, "checkout", "main")
    assert a.facts() == after
