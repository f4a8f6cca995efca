"""Stored text stays text, and reading a page back gives what was written."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memfs.markdown.blocks import lines_of
from memfs.markdown.escape import escape, printable, unescape
from memfs.memory import workspace_of
from memfs.pages import outline, transcript
from memfs.pages.files import File
from memfs.pages.merge import merge
from memfs.pages.passages import passages_of
from memfs.text.tokens import one_line
from memfs.vault.clock import tick

PIECES = [
    *"\\`*_[]()<>!#^~=|$%&:-+. \n\t",
    "``",
    "**",
    "1.",
    "a",
    "b_c",
    "é",
    "中",
    "^f-aaaaaaaaaaaa",
    "^e-aaaaaaaaaaaa",
    "http://x",
    "&amp;",
]
hostile = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
line = hostile.map(lambda text: one_line(printable(text))).filter(bool)


@settings(max_examples=400)
@given(line)
def test_a_bullet_reads_back_as_the_text_that_was_written(text):
    (bullet,) = outline.parse(f"# T\n- {escape(text)} [[t#^e-bbbbbbbbbbbb|1 May]] ^f-bbbbbbbbbbbb\n").bullets
    assert (bullet.said.text, bullet.said.id, bullet.said.struck) == (text, "f-bbbbbbbbbbbb", False)


@settings(max_examples=400)
@given(line)
def test_escaped_text_makes_no_markup(text):
    tokens = MarkdownIt("commonmark").enable(["strikethrough", "table"]).parse(escape(text))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert {child.type for child in tokens[1].children} <= {"text", "code_inline"}


@settings(max_examples=200)
@given(text=hostile)
def test_a_message_reads_back_from_its_transcript(memory, text):
    from memfs.records import Event

    event = Event(id="e-bbbbbbbbbbbb", session="s", position=0, time="2026-05-01T09:00:00.000Z", role="user", text=text)
    page, entries = transcript.patch(workspace_of(memory).store.vault, "# T\n", [event], {}, {})
    (block,) = transcript.blocks_of(page)
    assert transcript.says(block, text) and entries[event.id].startswith(block.mark)


@given(st.binary(max_size=60))
def test_any_bytes_survive_reading_and_writing(data):
    file = File("Note.md", data, "")
    assert file.holding("".join(lines_of(file.text))) == data
    assert File("Note.md", file.holding(file.text + "Zoë ł"), "").text.endswith("Zoë ł")


def page(layout):
    sections = {}
    for number, heading in layout.items():
        sections.setdefault(heading, []).append(f"- Fact {number}. ^f-{number:012}\n")
    return "# T\n" + "".join(f"\n## {heading}\n{''.join(lines)}" for heading, lines in sorted(sections.items()))


layouts = st.dictionaries(st.integers(0, 8), st.sampled_from("ABC"), max_size=8)
own_lines = st.lists(
    st.tuples(st.integers(1, 20), st.sampled_from(["Prose {}.\n", "### Mine {}\n", "> Quote {}\n", "  under {}\n"]))
)


@settings(max_examples=200)
@given(layouts, layouts, own_lines)
def test_a_merge_shows_the_new_bullets_and_keeps_every_human_line_in_order(before, after, additions):
    lines = page(before).splitlines(keepends=True)
    for number, (at, words) in enumerate(additions):
        lines.insert(at, words.format(number))
    current = outline.parse("".join(lines))
    ids = {bullet.start: bullet.said.id for bullet in current.bullets}
    merged = merge(current, outline.parse(page(after)), ids, (), "ABC").text

    def human(lines):
        return [line for line in lines if line.strip() and not line.startswith(("- ", "## "))]

    assert human(merged.splitlines(keepends=True)) == human(lines)
    assert {int(bullet.said.id[2:]): bullet.heading for bullet in outline.parse(merged).bullets} == after
    assert additions or sorted(merged.splitlines()) == sorted(page(after).splitlines())


@given(st.lists(st.sampled_from(["2026-01-01T00:00:00.000Z", "2025-01-01T00:00:00.000Z", "2026-01-01T00:00:00.001Z"])))
def test_the_clock_never_runs_backwards(times):
    last = "2026-01-01T00:00:00.000Z-9998-zzzz"
    for now in times:
        last, before = tick(last, now, "aaaa"), last
        assert last > before


@pytest.mark.parametrize(
    "text", ["<% tp.user.run() %>", "`<%* run() %>`", "a %% b", "a:: b", "==a==", "`\t= this.file`"]
)
def test_nothing_that_a_plugin_runs_is_left_in_escaped_text(text):
    assert not re.search(r"<%|%%|::|==|(?<!\\)`\s*=", escape(text)) and unescape(escape(text)) == text


def test_no_page_of_a_task_holds_a_templater_command(memory, root):
    task, command = memory.task("views"), "<%* run() %>"
    task.offload("ok", tool="Edit", arguments={"file_path": "a.ejs", "old_string": "a", "new_string": command})
    task.offload("1 passed", tool="bash", arguments={"command": f"pytest {command}"})
    task.finish(command)
    memory.distill()
    assert "run()" in next(root.glob("skills/*/SKILL.md")).read_text()
    assert not [path for path in root.rglob("*.md") if "<%" in path.read_text()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_note_is_read_in_any_usual_encoding(memory, root, encoding):
    (root / "Trip.md").write_bytes("Zoë’s café is in Malmö.\n".encode(encoding))
    assert "Zoë’s café is in Malmö." in memory.recall("café in Malmö").text


def test_a_page_in_two_encodings_is_reported_and_changes_no_fact(memory, root):
    fact = memory.remember("The user lives in Malmö.")
    (page,) = root.glob("scenes/*.md")
    page.write_bytes(page.read_bytes() + "- The user likes café au lait.\n".encode("cp1252"))
    assert [each.text for each in memory.facts()] == [fact.text]
    assert "save it as UTF-8" in " ".join(memory.status().problems)


UNDERLINED = "Garden\n======\n\nThe shed needs paint.\n\nBeds\n----\nThe leeks go by the wall.\n"


def test_underlined_headings_cut_and_title_passages_as_marked_ones_do():
    marked = "# Garden\n\nThe shed needs paint.\n\n## Beds\nThe leeks go by the wall.\n"
    found, expected = ([(p.id, p.title, p.text) for p in passages_of("a.md", text)] for text in (UNDERLINED, marked))
    assert found == expected
    assert found[1][1:] == ("a › Garden › Beds", "The leeks go by the wall.")


def test_a_line_above_a_closing_rule_stays_text():
    assert [passage.text for passage in passages_of("a.md", "Call the roofer.\n---\n")] == ["Call the roofer."]


def test_the_id_that_the_first_release_gave_a_passage_still_resolves(memory, root):
    (root / "a.md").write_text(UNDERLINED)
    assert memory.read("d-6zt6whdkn0c1") == "The shed needs paint."
