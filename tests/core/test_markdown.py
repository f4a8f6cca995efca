"""Stored text stays text, and reading a page back gives what was written."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memfs.markdown import frontmatter
from memfs.markdown.escape import escape, printable, unescape
from memfs.memory import workspace_of
from memfs.pages import outline, transcript
from memfs.pages.merge import merge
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
    assert frontmatter.encode("".join(frontmatter.lines_of(frontmatter.decode(data))), data) == data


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
