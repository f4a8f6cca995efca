"""Encodings, damage, folders and archives."""

import copy
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from importers.samples import (
    CHATGPT,
    CLAUDE_AI,
    CLAUDE_CODE,
    CLAUDE_MEMORIES,
    CLAUDE_PROJECT,
    CODEX,
    FILES,
    GEMINI_CLI,
    MEM0,
    activity,
    conversations,
    damage,
    found,
    jsonl,
    zipped,
)

from memfs.errors import NotFoundError
from memfs.importers import jsonstream, read, read_stream
from memfs.records import Conversation

SAVED_AS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "windows": lambda text: text.encode("cp1252"),
    "blank lines": lambda text: "\n" + text.replace("}\n", "}\n \n") + "\n\n",
    "upper-case roles": lambda text: text.replace('"user"', '"User"').replace('"human"', '"HUMAN"'),
    "other dates": lambda text: text.replace("2026-03-14T09:", "14 March 2026 09:").replace('Z"', ' +0000"'),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zip": lambda text: zipped({"export/data": text}),
}


@pytest.mark.parametrize("format", FILES)
@pytest.mark.parametrize("saved", SAVED_AS)
def test_however_a_file_was_saved_it_gives_the_same(format, saved):
    assert (clean := conversations(FILES[format]))
    items = found(SAVED_AS[saved](FILES[format]))
    assert ([item for item in items if isinstance(item, Conversation)], damage(items)) == (clean, [])


@pytest.mark.parametrize("number", [1, 3, 5])
@pytest.mark.parametrize("broken", ['{"type": "user", "mess', "oops", "[" * 100_000, "5"], ids=range(4))
def test_a_broken_line_is_named_and_the_rest_is_read(number, broken):
    lines = FILES["claude-code"].splitlines()
    lines.insert(number - 1, broken)
    items = found("\n".join(lines), "log.jsonl")
    assert [where for where, _ in damage(items)] == [f"log.jsonl:{number}"]
    assert items[-1] == conversations(FILES["claude-code"])[0]


@pytest.mark.parametrize("indent", [None, 2])
def test_damage_in_an_export_costs_one_conversation(indent):
    text = json.dumps([CLAUDE_AI | {"name": name} for name in ("One", "Two", "Three")], indent=indent)
    items = found(text.replace('"Two"', "Two"))
    assert [item.title for item in items if isinstance(item, Conversation)] == ["One", "Three"]
    assert [where for where, _ in damage(items)] == [f"input:{text[: text.index('Two')].count(chr(10)) + 1}"]


@pytest.mark.parametrize("lost", [1, 30])
def test_an_export_that_was_cut_short_says_so(lost):
    items = found(json.dumps([CHATGPT, CLAUDE_AI])[:-lost])
    assert isinstance(items[0], Conversation)
    assert len(damage(items)) == 1


def test_an_export_is_handed_over_before_its_end_is_read():
    stream = io.BytesIO(json.dumps({"conversations": [CHATGPT] * 8000}).encode())
    assert next(read_stream(stream, "export")).title == "Trip"
    assert stream.tell() < len(stream.getvalue()) / 2


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


@given(
    st.lists(st.dictionaries(st.text(max_size=3), values), max_size=4), st.integers(1, 30), st.sampled_from([None, 1])
)
def test_records_are_whole_wherever_a_chunk_ends(records, size, indent):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jsonstream, "CHUNK", size)
        assert [value for _, value in jsonstream.documents(io.StringIO(json.dumps(records, indent=indent)))] == records


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


WHOLE = (CHATGPT, CLAUDE_AI, CLAUDE_PROJECT, CLAUDE_MEMORIES, activity("Prompted Hi", chat="a1"))


@settings(max_examples=1000)
@given(
    st.sampled_from([CLAUDE_CODE, CODEX, GEMINI_CLI, MEM0, *([record] for record in WHOLE)]),
    st.integers(0, 10_000),
    values,
)
def test_no_value_in_any_field_stops_an_import(records, choice, value):
    records = copy.deepcopy(records)
    spots = list(places(records))
    holder, key = spots[choice % len(spots)]
    holder[key] = value
    for conversation in conversations(jsonl(records)):
        assert conversation.session
        assert all(isinstance(message.text, str) for message in conversation.messages)


def test_a_folder_is_read_whole_and_unknown_files_are_named(tmp_path):
    files = {
        "a/session.dat": FILES["claude-code"].encode(),
        "export.zip": zipped({"conversations-000.json": FILES["chatgpt"], "user.json": '{"email": "a@example.test"}'}),
        "cut.zip": zipped({"a.md": "Words"})[:-30],
        "package.json": b'{"name": "shop"}',
        "table.csv": b"a,b\n1,2\n",
        "blob": bytes(range(256)),
        ".trash/old.md": b"Gone",
        "own/page.md": b"Written by memfs",
    }
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    (tmp_path / "a/loop").symlink_to(tmp_path)
    items = list(read(tmp_path, skip=lambda path: path.name == "own"))
    assert [item.title for item in items if isinstance(item, Conversation)] == [
        "Raise the café callback timeout",
        "Trip",
    ]
    named = [where.removeprefix(f"{tmp_path}/") for where, _ in damage(items)]
    assert named == ["blob", "cut.zip", "package.json", "table.csv"]


def test_archives_nest_only_so_deep():
    twice = zipped({"inner.zip": zipped({"a.md": "Words"})})
    assert len(conversations(twice)) == 1
    assert "nested" in damage(found(zipped({"outer.zip": twice})))[0][1]


def test_a_missing_path_is_an_error(tmp_path):
    with pytest.raises(NotFoundError, match="nowhere"):
        read(tmp_path / "nowhere")
