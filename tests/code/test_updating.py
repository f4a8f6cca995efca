import shutil
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import apsw
import pytest

from memfs.errors import NotFoundError
from memfs.projects.code import CodeGraph, parsing, relinking, updating
from memfs.projects.listing import UNSURE, listing

FILES = {"a.py": "def ebb(): ...\n", "b.PY": "from a import ebb\nebb()\n", "notes.md": "# Notes"}


def stored(graph):
    connection = apsw.Connection(str(graph.database))
    facts = [zlib.decompress(packed) for (packed,) in connection.execute("SELECT packed FROM facts")]
    connection.close()
    return b"".join([*facts, *(path.read_bytes() for path in graph.database.parent.iterdir())])


def test_only_what_changed_is_parsed_again(folder):
    assert folder.write(FILES) == ["a.py", "b.PY"]
    assert folder.write(FILES) == []
    assert folder.write({"a.py": "\ndef ebb(): ...\n"}) == ["a.py"]
    assert folder.graph.calls("b.PY")[0].targets[0].line == 2
    (folder.root / "a.py").unlink()
    assert folder.update() == ["a.py"]
    assert folder.graph.calls("b.PY")[0].targets == ()


@pytest.mark.parametrize("stamp", ["settled", UNSURE])
def test_an_update_that_finds_nothing_new_needs_no_write_lock(folder, stamp):
    folder.write(FILES)
    folder.graph.update(folder.root, files := dict.fromkeys(FILES, stamp))
    writer = apsw.Connection(str(folder.graph.database))
    writer.execute("BEGIN IMMEDIATE")
    assert folder.graph.update(folder.root, files) == []
    writer.close()


def test_an_unreadable_file_keeps_what_it_had(folder):
    folder.write(FILES)
    (folder.root / "a.py").unlink()
    folder.graph.update(folder.root, dict.fromkeys([*FILES, "new.py"], "other"))
    assert folder.graph.find("ebb")
    assert folder.graph.skipped() == {"new.py": "It cannot be read."}


def test_queries_refresh_first_and_need_no_folder(folder):
    folder.write(FILES)
    shutil.rmtree(folder.root)
    refreshed = []
    graph = CodeGraph(folder.graph.database, lambda: refreshed.append(True))
    assert graph.callers("ebb")
    assert refreshed
    graph.close()


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("big.py", b"\n" * (parsing.LARGEST + 1), "larger than"),
        ("packed.js", b"a();" * 9000, "minified"),
        ("app.min.js", b"a()", "minified"),
        ("film.ts", b"G@\0\0\0\1\xb0\x0d\0" * 99, "binary"),
        ("deep.py", b"(\n" * 9000 + b"1" + b")\n" * 9000, "nests"),
        ("deep.rs", b"use " + b"a::{\n" * 9000 + b"b" + b"}" * 9000 + b";", "nests"),
        ("wide.py", b"(" + b"a,\n" * 900 + b") = " + b"b" * 9000, "many names"),
        ("wide.js", b"let [" + b"a,\n" * 900 + b"] = " + b"b" * 9000, "many names"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_a_limit_is_named_and_skipped(folder, path, content, reason):
    folder.write({**FILES, path: content})
    assert reason in folder.graph.skipped()[path]
    with pytest.raises(NotFoundError, match=reason):
        folder.graph.outline(path)
    folder.write({"a.py": "def flow(): ..."})
    assert folder.graph.find("flow")


def test_a_parse_past_the_time_limit_is_given_up(folder, monkeypatch):
    monkeypatch.setattr(parsing, "SLOWEST_SECONDS", 0)
    folder.write({"a.py": "x = 1"})
    assert "seconds" in folder.graph.skipped()["a.py"]


def test_long_sums_and_long_chains_of_assignments_are_no_trouble(folder):
    steps = "    x = x.again()\n" * 500
    folder.write(
        {"a.py": f"class A:\n  def again(self): return self\ndef f(x: A):\n{steps}", "b.js": "1" + "\n+f()" * 3000}
    )
    assert len(folder.graph.callers("again")) == 500
    assert len(folder.graph.calls("b.js")) == 3000


def test_no_secret_body_or_comment_is_stored(folder):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    folder.write({"a.py": f'MOTTO = "fair winds"\ndef log_in(token="{key}"):  # gently\n    print("ahoy")\n'})
    assert folder.graph.find("MOTTO")[0].signature == "MOTTO"
    assert "[redacted:" in folder.graph.find("log_in")[0].signature
    assert [word for word in (key[4:], "fair winds", "gently", "ahoy") if word.encode() in stored(folder.graph)] == []


def test_scrubbing_leaves_no_trace_of_a_dropped_file(folder):
    folder.write({**FILES, "gone.py": "def smuggle(): ..."})
    (folder.root / "gone.py").unlink()
    folder.update()
    assert folder.graph.scrub()
    assert b"smuggle" not in stored(folder.graph)


@pytest.mark.parametrize("harm", ["", "PRAGMA user_version=99", "DROP TABLE links", "UPDATE facts SET packed = x'00'"])
def test_a_damaged_or_foreign_database_is_made_anew(folder, harm):
    folder.write(FILES)
    folder.graph.close()
    if harm:
        connection = apsw.Connection(str(folder.graph.database))
        connection.execute(harm)
        connection.close()
    else:
        folder.graph.database.write_bytes(b"not a database" * 999)
    assert len(folder.graph.callers("ebb")) == 1
    assert folder.graph.problems() == []


def test_a_check_names_damage(folder):
    folder.write(FILES)
    folder.graph.close()
    folder.graph.database.write_bytes(b"not a database" * 999)
    assert "damaged" in folder.graph.problems()[0]


def test_several_graphs_and_threads_share_a_database(folder):
    for name in "abcdefgh":
        (folder.root / f"{name}.py").write_text(f"import a\ndef {name}(): a.a()")
    graphs = [CodeGraph(folder.graph.database) for _ in range(3)]

    def work(graph):
        graph.update(folder.root, listing(folder.root))
        return len(graph.callers("a"))

    with ThreadPoolExecutor(6) as threads:
        assert set(threads.map(work, graphs * 4)) == {8}
    folder.write({"h.py": ""})
    assert [len(graph.callers("a")) for graph in graphs] == [7] * 3
    for graph in graphs:
        graph.close()


@pytest.mark.parametrize("interpreter", [sys.executable, "absent"], ids=["workers", "none can start"])
def test_workers_run_nothing_of_the_folder(folder, monkeypatch, interpreter):
    monkeypatch.setattr(updating, "WORTH_WORKERS", 200)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr(sys, "executable", interpreter)
    if interpreter != "absent":  # so that only a worker can do it
        monkeypatch.setattr(parsing, "_facts", None)
        monkeypatch.setattr(relinking, "linked", None)
    monkeypatch.chdir(folder.root)
    monkeypatch.setenv("PYTHONPATH", str(folder.root))
    traps = ("pickle.py", "json.py", "sitecustomize.py", "tree_sitter.py", "memfs/__init__.py")
    folder.write({**FILES, **dict.fromkeys(traps, "open('ran', 'w')\n" * 4)})
    monkeypatch.setattr("memfs.projects.code.linking.usage.linked", None)
    assert len(folder.graph.paths()) == 7
    assert len(folder.graph.callers("ebb")) == 1
    assert not (folder.root / "ran").exists()


def test_a_query_loads_no_parser(folder):
    folder.write(FILES)
    code = (
        "import sys, pathlib; from memfs.projects.code import CodeGraph, answers;"
        "answers.answer(CodeGraph(pathlib.Path(sys.argv[1])), 'callers', 'ebb');"
        "assert not {'tree_sitter', 'bs4'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, folder.graph.database], check=True)
