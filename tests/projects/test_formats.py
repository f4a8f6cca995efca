import io
import random
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from projects.documents import docx, pdf

import memfs
from memfs.errors import MemfsError
from memfs.projects.formats import Heading, Reader, is_document, largest

KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
KEY = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *[KEY_LINE] * 30, "-----END " + "PRIVATE KEY-----"])
TEXTS = {
    "a.md": "# Guide\n\nThe café opens.\n\n## Hours\n\nFrom “nine”.\n",
    "a.txt": "Guide\n=====\nThe café opens.\n\nHours\n-----\nFrom “nine”.\n",
    "a.rst": "Guide\n=====\nThe café opens.\n\nHours\n-----\nFrom “nine”.\n",
    "a.html": "<h1>Guide</h1>\n\n<p>The <b>café</b> opens.\n\n<h2>Hours</h2>\n<p\n>From “nine”.</p>\n",
}
BUILDERS = {
    "a.md": str.encode,
    "a.txt": str.encode,
    "a.rst": str.encode,
    "a.html": lambda text: f"<pre>{text}</pre>".encode(),
    "a.pdf": lambda text: pdf(text.replace(f"{KEY_LINE}\n", f"{KEY_LINE}\f", 1).split("\f")),
    "a.docx": lambda text: docx(text.split("\n")),
}


@pytest.fixture(scope="module")
def reader():
    with Reader() as shared:
        yield shared


def reason(reader, path, data):
    with pytest.raises(MemfsError) as raised:
        reader.read(path, data)
    return raised.value.message


def words(document):
    return "\n".join(piece.text for piece in document.pieces)


def test_a_document_is_known_by_its_name():
    documents = "a.MD b.mdx c/README CHANGELOG d.Rst e.htm f.PDF g.docx h.doc notes.txt product-requirements.txt"
    others = "a.py Makefile LICENSE LICENSE.md MIT-LICENSE.txt requirements-dev.txt requirements/a.txt CMakeLists.txt"
    assert [name for name in f"{documents} {others} ~$g.docx".split() if is_document(name)] == documents.split()


@pytest.mark.parametrize("path", TEXTS)
def test_a_piece_has_its_headings_and_its_line_however_the_file_was_saved(reader, path):
    text = TEXTS[path]
    document = reader.read(path, text.encode())
    assert [(piece.title, piece.line, piece.text) for piece in document.pieces] == [
        ("Guide", 3, "The café opens."),
        ("Guide › Hours", 7, "From “nine”."),
    ]
    assert (document.title, document.headings[1]) == ("Guide", Heading(2, "Hours", 5, None))
    for newline, encoding in [("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\r\n", "utf-16"), ("\n", "cp1252")]:
        assert reader.read(path, text.replace("\n", newline).encode(encoding)) == document


@pytest.mark.parametrize("path", ["a.md", "a.txt", "a.rst", "a.html"])
def test_a_long_paragraph_is_cut_and_each_part_has_its_own_line(reader, path):
    pieces = reader.read(path, "\n".join(f"Line {n} says a little more." for n in range(1, 301)).encode()).pieces
    assert len(pieces) > 4
    assert all(len(piece.text) <= 1500 and piece.text.startswith(f"Line {piece.line} ") for piece in pieces)


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("a.md", "```\n{}\n```"),
        ("a.rst", ".. code-block:: c\n\n{}"),
        ("a.rst", "::\n\n{}"),
        ("a.html", "<pre>{}</pre>"),
    ],
)
def test_code_that_fits_stays_whole(reader, path, form):
    code = "\n\n".join(f"    call({n}, 'with a rather long argument');" for n in range(25))
    assert any(code in piece.text for piece in reader.read(path, f"Run it.\n\n{form.format(code)}\n".encode()).pieces)


@pytest.mark.parametrize("gap", ["\n\n", "\n- "])
def test_an_edit_changes_few_pieces(reader, gap):
    text = gap.join(f"Paragraph {n:03} is as long as all the others are." for n in range(200))
    before, after = (reader.read("a.md", each.encode()) for each in (text, text.replace("003", "003 grew, " * 12)))
    assert len({piece.text for piece in after.pieces} - {piece.text for piece in before.pieces}) <= 3


@pytest.mark.parametrize("path", BUILDERS)
def test_no_secret_or_private_span_comes_out(reader, path):
    opening, closing = ("&lt;private>", "&lt;/private>") if path == "a.html" else ("<private>", "</private>")
    text = f"Before.\n\n{KEY}\n\n{opening}Ana\n\nearns more{closing}\n\nAfter."
    document = reader.read(path, BUILDERS[path](text))
    assert not any(hidden in repr(document) for hidden in (KEY_LINE[:20], "Ana", "earns"))
    assert all(shown in words(document) for shown in ("Before.", "[redacted:private-key]", "[private]", "After."))


def test_what_is_hidden_moves_no_line_and_gives_no_heading_or_link(reader):
    text = f"{KEY}\n<private>\n# Pay\n[x](pay.md)\n</private>\n\n# Af\x1bter\nword"
    document = reader.read("a.md", text.encode())
    assert (document.pieces[-1].title, document.pieces[-1].line) == ("After", text.count("\n") + 1)
    assert "pay" not in repr(document).lower()


@pytest.mark.parametrize(
    ("path", "text", "links"),
    [
        (
            "docs/a.md",
            '[b](b.md#x "B") [c](<../c d.md>) [e](/e%20f.md) [[Note#x|n]] [r] [w](https://example.com/w.md) [s](#s)\n'
            "[out](../../out.md) `[code](code.md)`\n\n```\n[f](fenced.md)\n```\n\n[r]: sub/r.md",
            ("docs/b.md", "c d.md", "e f.md", "docs/sub/r.md", "Note"),
        ),
        (
            "docs/a.rst",
            ".. versionadded:: 2\n\n   :doc:`B <b>`, :doc:`/top` and `c <../c.rst>`_\n\n"
            ".. toctree::\n   :maxdepth: 2\n\n   self\n   D <sub/d>\n   all/*\n",
            ("docs/b", "top", "c.rst", "docs/sub/d"),
        ),
        ("docs/a.html", '<nav><a href="n.html">n</a></nav><a href="b.html?q#x">b</a><a href="//a">', ("docs/b.html",)),
    ],
)
def test_links_lead_to_other_files_of_the_folder(reader, path, text, links):
    assert reader.read(path, text.encode()).links == links


def test_a_table_that_fits_stays_whole_below_a_long_paragraph(reader):
    table = "\n".join(["| a | b |", "|---|---|", *(f"| row {n} | some more words |" for n in range(40))])
    text = "# A > B | C\n> quoted\n---\n\n" + "A line of words.\n" * 50 + table
    document = reader.read("a.md", text.encode())
    assert [heading.text for heading in document.headings] == ["A > B | C"]
    assert any(table in piece.text for piece in document.pieces)


def test_a_stray_control_character_or_colour_code_is_dropped(reader):
    assert words(reader.read("a.txt", b"The \x1b[32mtests\x1b[0m pass\0.")) == "The tests pass."


def test_front_matter_gives_the_title(reader):
    assert reader.read("a.md", b'---\ntitle: "Own"\n---\n# First\ntext').title == "Own"


def test_a_comment_in_plain_text_is_no_heading(reader):
    assert not reader.read("INSTALL", b"Run:\n# make install\n").headings


def test_sphinx_roles_and_directives_keep_their_text(reader):
    text = "The :class:`~a.App`\n===================\n\n.. py:function:: run(port)\n\n   :param port: See :ref:`ports`."
    (piece,) = reader.read("a.rst", text.encode()).pieces
    assert (piece.title, piece.text) == ("The a.App", text[text.index("..") :])


def test_a_page_gives_only_what_it_shows(reader):
    page = (
        "<title>Own</title><style>no</style><script>no</script><nav>no</nav><!-- no --><p hidden>no</p>"
        '<p style="display: none">no</p><ul><li><p>one</p><li>two</ul>'
        "<table><tr><th>a</th><th>b</th></tr><tr><td><p>1</p></td>\n<td>2</td></tr></table>"
    )
    document = reader.read("a.html", page.encode())
    assert (document.title, words(document)) == ("Own", "- one\n\n- two\n\n| a | b\n| 1 | 2")


def test_a_page_that_marks_its_main_part_gives_only_that(reader):
    page = b"<div>Menu</div><main><h1>C#<a href='#c'>#</a></h1>Words.</main>"
    assert [(piece.title, piece.text) for piece in reader.read("a.html", page).pieces] == [("C#", "Words.")]


def test_a_page_is_read_in_the_charset_that_it_declares(reader):
    assert words(reader.read("a.html", '<meta charset="koi8-r"><p>Привет'.encode("koi8-r"))) == "Привет"


def test_a_pdf_has_paragraphs_pages_and_its_bookmarks_as_headings(reader):
    wrapped = (
        "The pump is checked every week by the mainte-\nnance crew, who also look at the seals and at\nthe valves."
    )
    data = pdf([f"1 Pumps\n{wrapped}\n\nIt is loud.", "", "Call Ana."], [("Pumps", 1), ("Help", 3)])
    joined = "The pump is checked every week by the maintenance crew, who also look at the seals and at the valves."
    assert [(piece.title, piece.page, piece.line, piece.text) for piece in reader.read("a.pdf", data).pieces] == [
        ("1 Pumps", 1, None, f"{joined}\n\nIt is loud."),
        ("Help", 3, None, "Call Ana."),
    ]


def test_a_word_file_is_located_by_its_headings(reader):
    (piece,) = reader.read("a.DOCX", docx(["# Guide", "## Hours", "From nine.", "To <five>."])).pieces
    assert (piece.title, piece.line, piece.page, piece.text) == (
        "Guide › Hours",
        None,
        None,
        "From nine.\n\nTo <five>.",
    )


def test_nothing_that_a_document_names_is_read(reader, tmp_path):
    (other := tmp_path / "other.txt").write_text("outsider")
    text = f".. include:: {other}\n\n.. raw:: html\n   :file: {other}\n\n.. csv-table::\n   :file: {other}\n"
    assert "outsider" not in words(reader.read("a.rst", text.encode()))
    doctype = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{other.as_uri()}">]>'
    assert words(reader.read("a.docx", docx(["Own."], doctype, "<w:p><w:r><w:t>&e;</w:t></w:r></w:p>"))) == "Own."


def test_nothing_in_the_working_directory_is_imported(tmp_path, monkeypatch):
    for name in ("docutils.py", "sitecustomize.py", "queue.py"):
        (tmp_path / name).write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(sys, "path", ["", str(tmp_path), *sys.path])
    with Reader() as fresh:
        assert words(fresh.read("a.rst", b"Read.")) == "Read."


def test_a_missing_library_is_named_by_its_extra(tmp_path, monkeypatch):
    (tmp_path / "mammoth.py").write_text("raise ModuleNotFoundError")
    monkeypatch.syspath_prepend(tmp_path)
    with Reader() as fresh:
        assert ".[documents]" in reason(fresh, "a.docx", docx(["Words."]))


def test_a_file_that_is_skipped_says_why(reader):
    assert reason(reader, "a.pdf", pdf(["", ""])) == "It is scanned, and has no text."
    assert reason(reader, "a.pdf", pdf(["Words."], encrypted=True)) == "It is encrypted."
    assert reason(reader, "a.pdf", pdf([""] * 2001)) == "It has more than 2,000 pages."
    assert reason(reader, "a.pdf", b"Words.") == reason(reader, "a.docx", b"Words.") == "It is damaged."
    assert reason(reader, "a.doc", b"") == "It is in Word's old format."
    assert reason(reader, "a.txt", bytes(range(256))) == "It is binary."
    assert reason(reader, "a.md", b"a" * (largest("a.md") + 1)) == "It is larger than 2 MiB."
    assert reason(reader, "a.docx", docx([], raw="<w:p>" * 2000 + "</w:p>" * 2000)) == "It is nested too deeply."


@pytest.mark.parametrize("path", BUILDERS)
def test_garbled_input_gives_a_document_or_a_reason(reader, path):
    chance = random.Random(path)
    sample = (TEXTS[path].encode() * 3) if path in TEXTS else BUILDERS[path](TEXTS["a.md"])
    for _ in range(40):
        data = bytearray(sample[: chance.choice([chance.randrange(len(sample)), None])])
        for _ in range(chance.randrange(6) if data else 0):
            data[chance.randrange(len(data))] = chance.choice([chance.randrange(256), *b"\n<`#-"])
        try:
            assert all(piece.text.strip().encode() for piece in reader.read(path, bytes(data)).pieces)
        except MemfsError as error:
            assert error.message.startswith("It ")


@pytest.mark.slow
def test_a_zip_bomb_is_not_unpacked(reader):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("word/document.xml", "w") as member:
        for _ in range(257):
            member.write(bytes(2**20))
    assert reason(reader, "a.docx", file.getvalue()) == "It unpacks to more than 256 MiB."


@pytest.mark.slow
@pytest.mark.parametrize(
    ("library", "message"),
    [
        ("import threading; threading.Event().wait()", "It took longer than 3 s."),
        ("import os; os._exit(1)", "It is damaged, or needs more than 1 GiB."),
        pytest.param(
            "bytes(2**31)",
            "It needs more than 1 GiB.",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps memory"),
        ),
    ],
)
def test_a_library_that_hangs_dies_or_swells_costs_one_file(tmp_path, monkeypatch, library, message):
    (tmp_path / "mammoth.py").write_text(library)
    monkeypatch.syspath_prepend(tmp_path)
    with Reader(seconds=3) as fresh:
        assert reason(fresh, "a.docx", docx(["Words."])) == message
        assert words(fresh.read("a.html", b"Next.")) == "Next."


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="hands a pipe down")
def test_the_child_ends_with_its_parent():
    script = (
        "import functools, os, subprocess; from memfs.projects.formats import Reader\n"
        "subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[os.dup(1)])\n"
        "reader = Reader(); print(reader.read('a.html', b'<h1>Read').title, flush=True); os._exit(0)"
    )
    # The output ends only once the child, which holds it open too, has gone.
    assert subprocess.check_output([sys.executable, "-c", script], cwd=Path(memfs.__file__).parents[1]) == b"Read\n"
