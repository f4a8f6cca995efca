"""Each sample is a small project. `-> name=Target` after a call says what it reaches, with `?` for a guess."""

import codecs
import random
import re

import pytest

from memfs.projects.code.answers import answer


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


def test_a_call_reaches_the_definition_that_the_language_would_run(folder, sample):
    folder.write(sample)
    found = {
        (path, call.line, call.name): "?" * call.guess + ",".join({each.qualified for each in call.targets})
        for path in folder.graph.paths()
        for call in folder.graph.calls(path)
    }
    assert {site: found.get(site) for site in promised(sample)} == promised(sample)


def test_every_call_is_among_the_callers_of_its_target(folder, sample):
    folder.write(sample)
    for call in (call for path in folder.graph.paths() for call in folder.graph.calls(path)):
        for target in call.targets:
            assert call in folder.graph.callers(f"{target.path}:{target.qualified}")


def test_garbled_source_never_raises(folder, sample):
    chance = random.Random(9)
    folder.write({f"{copy}/{path}": garbled(text, chance) for copy in range(12) for path, text in sample.items()})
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
@pytest.mark.parametrize("sample", ["go"], indirect=True)
def test_line_endings_and_encodings_change_nothing(folder, sample, saved):
    files = {**sample, "café.py": "def crème(): ...\n\ncrème()\n"}
    folder.write(files)
    clean = everything(folder.graph)
    assert folder.write({path: saved(text) for path, text in files.items()})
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
