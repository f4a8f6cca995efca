"""After any edits, the stored links and ranks are those of a fresh index."""

import posixpath
import random
import re
from contextlib import closing, suppress

import apsw
import pytest

from memfs.errors import MemfsError
from memfs.projects.code import CodeGraph
from memfs.projects.code.linking.links import Links
from memfs.projects.listing import listing

STEPS = 6
PYTHON = {
    "shapes.py": "class A:\n def go(self): ...\n def own(self): ...\nclass B:\n def go(self): ...\nclass C(A): ...\n",
    "make.py": (
        "from shapes import *\ndef make():\n x = A()\n y = x\n x = B()\n return y\ndef give(): ...\nmade = A\n"
    ),
    "door.py": "from make import make\n",
    "app/use.py": (
        "import late, door\nfrom make import C, made\n"
        "def use(it):\n door.make().go()\n C().go()\n it.own()\n late.f()\n made()\n door.extra()\n"
    ),
    "more.py": "def extra(): ...\n",
}
OTHERS = {
    "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["one/*"]}}}',
    "one/a.ts": "export class A { go() {} }\nexport class B { go() {} }\nexport function each(f: (a: A) => void) {}",
    "two/a.ts": "export function each() {}",
    "use.ts": "import {each} from '@/a'\neach(it => it.go())",
    "p/a.go": "package p\ntype T struct{}",
    "p/b.go": "package p\n",
    "p/use.go": 'package p\nimport "example.org/q"\nfunc use(t T) { t.Get(); later(); q.F() }',
    "j/A.java": "package j; class A { static void f(int a) {}\n static void f(int a, int b) {} }",
    "j/Use.java": "package j; class Use { void use() { A.f(1); } }",
}
EDITS = {
    "a renamed method": ("shapes.py", "def go", "def went"),
    "an added override": ("shapes.py", "C(A): ...", "C(A):\n def go(self): ..."),
    "another base": ("shapes.py", "C(A)", "C(B)"),
    "a namesake that spoils a guess": ("more.py", "def extra(): ...", "class D:\n def own(self): ..."),
    "a return type": ("make.py", "make():", "make() -> B:"),
    "another result": ("make.py", "return y", "return x"),
    "a local that is returned": ("make.py", "x = A()", "x = B()"),
    "a local that is bound again": ("make.py", "y = x", "y = x\n y = B()"),
    "a local that is read later": ("make.py", "y = x\n x = B()", "x = B()\n y = x"),
    "a name that hides a starred one": ("make.py", "def give", "def A(): ...\ndef give"),
    "a variable": ("make.py", "made = A", "made = B"),
    "a re-export": ("door.py", "import make", "import give as make"),
    "a new star": ("door.py", "\n", "\nfrom more import *"),
    "a new module": ("late.py", "", "def f(): ..."),
    "a nearer module": ("app/door.py", "", "def make(): ..."),
    "a package that hides a module": ("door/__init__.py", "", "def extra(): ..."),
    "a manifest": ("tsconfig.json", "one", "two"),
    "a callback's type": ("one/a.ts", "a: A", "a: B"),
    "a method in another file": ("p/b.go", "\n", "\nfunc (t T) Get() {}"),
    "a function in another file": ("p/b.go", "\n", "\nfunc later() {}"),
    "a new file in a package": ("p/c.go", "", "package p\nfunc later() {}"),
    "a new package": ("q/q.go", "", "package q\nfunc F() {}"),
    "an overload": ("j/A.java", "f(int a) {}\n static void f(int a, int b)", "f() {}\n static void f(int a)"),
}


def answers(graph, chance=None):
    """In any order, since a question links only the files that it needs."""
    symbols = graph.ranked(limit=None)
    questions = [(action, f"{it.path}:{it.qualified}") for it in symbols for action in ("callers", "callees")]
    questions += [("impact", path) for path in graph.paths()]
    found = {}
    for action, target in chance.sample(questions, len(questions)) if chance else questions:
        with suppress(MemfsError):
            found[action, target] = getattr(graph, action)(target)
    return symbols, found


def fresh_answers(folder):
    with closing(CodeGraph(path := folder.root.parent / "fresh.db")) as graph:
        graph.update(folder.root, listing(folder.root))
        found = answers(graph)
    path.unlink()
    return found


def edited(files, original, chance):
    """The files that a random edit writes. None deletes one."""
    path, other = chance.choice(sorted(files)), chance.choice(sorted(files))
    text, lines = files[path], files[path].splitlines(keepends=True) or [""]
    words = list(re.finditer(r"\w+", re.sub(r"(#|//) ->.*", lambda it: " " * len(it[0]), text)))
    at, new = chance.randrange(len(lines)), chance.choice(re.findall(r"\w+", files[other]) or ["x"])
    without = "".join(lines[:at] + lines[at + 1 :])
    folder, (stem, suffix) = posixpath.dirname(other), posixpath.splitext(path)
    places = [posixpath.join(folder, posixpath.basename(path)), f"{stem}/index{suffix}", f"{stem}/__init__{suffix}"]
    choices = [
        {path: without},
        {path: lines[at] + text},
        {path: without, other: files[other] + lines[at]},
        {chance.choice(places): text},
        {path: None, chance.choice(places): text},
        {path: None} if len(files) > 2 else {},
        original,
    ]
    for word in chance.choices(words, k=3) if words else ():
        choices += [{path: text[: word.start()] + new + text[word.end() :]}, {path: text.replace(word[0], new)}]
    return chance.choice(choices)


@pytest.fixture(params=[0, 60], ids=["linked by questions", "linked by updates"])
def either_way(request, monkeypatch):
    monkeypatch.setattr("memfs.projects.code.graph.SECONDS_FOR_A_FILE", request.param)


def test_any_sequence_of_edits_gives_the_answers_of_a_fresh_index(folder, either_way, sample, request):
    chance, files = random.Random(request.node.name), dict(sample)
    folder.write(files)
    for step in range(STEPS):
        files |= edited(files, sample, chance)
        for path in [path for path, text in files.items() if text is None]:
            del files[path]
            (folder.root / path).unlink()
        folder.write(files)
        if step % 3 != 1:
            assert answers(folder.graph, chance) == fresh_answers(folder)


@pytest.mark.parametrize(("path", "old", "new"), EDITS.values(), ids=EDITS)
def test_an_edit_reaches_the_files_that_rest_on_it(folder, path, old, new):
    folder.write(files := PYTHON if path.endswith(".py") else OTHERS)
    before = answers(folder.graph)
    folder.write({path: files.get(path, "").replace(old, new, 1)})
    assert before != answers(folder.graph) == fresh_answers(folder)
    (folder.root / path).unlink()
    folder.write(files)
    assert answers(folder.graph) == before


@pytest.fixture
def linkings(monkeypatch):
    """The paths that are linked."""
    paths, in_file = [], Links.in_file
    monkeypatch.setattr(Links, "in_file", lambda links, file: paths.append(file.path) or in_file(links, file))
    return paths


def test_an_edit_that_no_other_file_can_see_links_only_its_own(folder, either_way, linkings):
    folder.write(PYTHON)
    answers(folder.graph)
    linkings.clear()
    folder.write({"make.py": "def first(z): z()\n" + PYTHON["make.py"].replace(" x =", " w = print()\n x =")})
    answers(folder.graph)
    folder.graph.close()
    answers(folder.graph)
    assert linkings == ["make.py"]


@pytest.mark.parametrize("obstacle", ["another writer", "read only"])
def test_a_question_is_answered_when_nothing_can_be_written(folder, monkeypatch, obstacle):
    monkeypatch.setattr("memfs.projects.code.graph.SECONDS_FOR_A_FILE", 0)
    folder.write(PYTHON)
    with closing(apsw.Connection(str(folder.graph.database))) as writer:
        if obstacle == "read only":
            folder.graph.close()
            monkeypatch.setattr(
                apsw, "connection_hooks", [lambda it: it.pragma("query_only", it.filename == writer.filename)]
            )
        else:
            writer.execute("BEGIN IMMEDIATE")
        assert answers(folder.graph) == fresh_answers(folder)


def test_links_of_an_earlier_revision_are_not_saved(folder, monkeypatch):
    monkeypatch.setattr("memfs.projects.code.graph.SECONDS_FOR_A_FILE", 0)
    folder.write(PYTHON)
    with closing(CodeGraph(folder.graph.database)) as slow, monkeypatch.context() as patch:
        patch.setattr("memfs.projects.code.graph.keep", lambda _: None)
        answers(slow)
        folder.write({"door.py": ""})
        patch.undo()
        slow.defined([])
    assert answers(folder.graph) == fresh_answers(folder)
