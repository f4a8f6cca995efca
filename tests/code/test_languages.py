"""Each sample is a small project. `-> name=Target` after a call says what it reaches, with `?` for a guess."""

import codecs
import random
import re
from pathlib import Path

import pytest

from memfs.projects.code import CodeGraph
from memfs.projects.code.answers import answer
from memfs.projects.listing import listing

SAMPLES = {
    path.stem: dict(re.findall(r"^--- (\S+)\n(.*?)(?=^--- |\Z)", path.read_text("utf-8"), re.M | re.S))
    for path in sorted(Path(__file__).with_name("samples").iterdir())
}
each_language = pytest.mark.parametrize("files", SAMPLES.values(), ids=SAMPLES)


def promised(files):
    return {
        (path, number, link.partition("=")[0]): link.partition("=")[2]
        for path, text in files.items()
        for number, line in enumerate(text.splitlines(), 1)
        for links in re.findall(r"(?:#|//) -> (.*)", line)
        for link in links.split()
    }


def everything(graph):
    asked = {path: (graph.outline(path), graph.calls(path), graph.impact(path)) for path in graph.paths()}
    return asked, graph.ranked(), graph.skipped()


def garbled(text, chance):
    tokens = re.findall(r"\w+|\s+|.", text)
    for _ in range(chance.randint(1, 8)):
        tokens[chance.randrange(len(tokens))] = chance.choice(["", chance.choice(tokens)])
    return "".join(tokens[: chance.choice([len(tokens), chance.randrange(len(tokens))])])


@each_language
def test_a_call_reaches_the_definition_that_the_language_would_run(folder, files):
    folder.write(files)
    found = {
        (path, call.line, call.name): "?" * call.guess + ",".join({each.qualified for each in call.targets})
        for path in folder.graph.paths()
        for call in folder.graph.calls(path)
    }
    assert {site: found.get(site) for site in promised(files)} == promised(files)


@each_language
def test_every_call_is_among_the_callers_of_its_target(folder, files):
    folder.write(files)
    for call in (call for path in folder.graph.paths() for call in folder.graph.calls(path)):
        for target in call.targets:
            assert call in folder.graph.callers(f"{target.path}:{target.qualified}")


@each_language
def test_any_sequence_of_edits_gives_the_answers_of_a_fresh_index(folder, files, tmp_path):
    chance = random.Random(4)
    folder.write(files)
    for step in range(8):
        everything(folder.graph)
        path, other = chance.choices(list(files), k=2)
        if step % 4 == 3:
            (folder.root / other).unlink(missing_ok=True)
        folder.write({path: chance.choice([files[path], files[other], garbled(files[path], chance)])})
        fresh = CodeGraph(tmp_path / f"{step}.db")
        fresh.update(folder.root, listing(folder.root))
        assert everything(folder.graph) == everything(fresh)
        fresh.close()


@each_language
def test_garbled_source_never_raises(folder, files):
    chance = random.Random(9)
    folder.write({f"{copy}/{path}": garbled(text, chance) for copy in range(25) for path, text in files.items()})
    assert not folder.graph.skipped()
    for path in folder.graph.paths():
        folder.graph.calls(path)
        answer(folder.graph, "outline", path)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("latin-1"),
    ],
    ids=["crlf", "cr", "bom", "utf-16", "latin-1"],
)
def test_line_endings_and_encodings_change_nothing(folder, saved):
    files = {**SAMPLES["go"], "café.py": "def crème(): ...\n\ncrème()\n"}
    folder.write(files)
    clean = everything(folder.graph)
    assert folder.write({path: saved(text) for path, text in files.items()}).changed
    assert everything(folder.graph) == clean


def test_a_folder_that_is_a_package_answers_to_its_own_name(folder):
    folder.write(
        {"__init__.py": "", "json.py": "def dumps(): ...", "a.py": "import harbour.json\nharbour.json.dumps()"}
    )
    folder.write({"b.py": "import json\njson.dumps()"})
    assert [call.path for call in folder.graph.callers("dumps")] == ["a.py"]


def test_circles_of_imports_bases_and_assignments_end(folder):
    ring = "from {0} import *\nfrom {0} import x, {1}\nclass {2}({1}): ...\ny = y.z\nx().y(); {2}().m(); y()\n"
    folder.write({"a.py": ring.format("b", "B", "A"), "b.py": ring.format("a", "A", "B")})
    assert [call.name for call in folder.graph.calls("a.py") if call.targets] == ["A"]


def test_a_file_with_a_syntax_error_gives_what_it_can(folder):
    folder.write({"a.py": "def whole(): ...\ndef broken(:\n    pass\ndef later():\n    whole()\n"})
    assert [call.caller for call in folder.graph.callers("whole")] == ["later"]
