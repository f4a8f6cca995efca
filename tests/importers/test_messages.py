import pytest
from hypothesis import given
from hypothesis import strategies as st
from importers.samples import result, said, use
from openai.types.chat import ChatCompletionMessage

from memfs.errors import MemfsError
from memfs.importers.messages import from_each
from memfs.records import Message


def from_dicts(messages):
    return [message for group in from_each(messages) for message in group]


@given(st.text(), st.sampled_from(["user", "assistant"]))
def test_a_plain_message_is_one_message_with_its_text_unchanged(text, role):
    assert from_dicts([{"role": role, "content": text}]) == [Message(role=role, text=text)]


def test_name_time_and_id_are_kept():
    [message] = from_dicts([{"role": " Human", "content": "Hi", "name": "Ada", "time": "14 March 2026", "id": 7}])
    assert (message.role, message.name, message.time, message.source_id) == (
        "user",
        "Ada",
        "2026-03-14T00:00:00.000Z",
        "7",
    )


@pytest.mark.parametrize(
    "messages",
    [
        [
            {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "ls", "arguments": '{"at": "é"}'}}]},
            {"role": "tool", "tool_call_id": "c", "content": " a\n"},
        ],
        [
            {"type": "function_call", "id": "item", "call_id": "c", "name": "ls", "arguments": '{"at": "é"}'},
            {"type": "function_call_output", "call_id": "c", "output": " a\n"},
        ],
        [
            {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm"}, *use("c", "ls", at="é")]},
            {"role": "user", "content": result("c", [{"type": "text", "text": " a\n"}])},
        ],
    ],
    ids=["chat", "responses", "anthropic"],
)
def test_every_dialect_gives_the_same_call_and_result(messages):
    assert [(m.kind, m.tool, m.call_id, m.text) for m in from_dicts(messages)] == [
        ("tool_call", "ls", "c", '{"at": "é"}'),
        ("tool_result", "ls", "c", " a\n"),
    ]


@pytest.mark.parametrize("id", ["m", "m" * 15, "m" * 16])
def test_the_pieces_of_a_message_have_ids_as_unique_as_its_own(id):
    content = [{"type": "text", "text": "Looking."}, *use("a", "ls"), *use("b", "ls")]
    [pieces] = from_each([{"role": "assistant", "content": content, "id": id}])
    assert (pieces[0].text, pieces[0].source_id) == ("Looking.", id)
    assert len({piece.source_id for piece in pieces}) == 3
    assert {len(piece.source_id) >= 16 for piece in pieces} == {len(id) >= 16}


def test_even_an_item_without_words_has_a_message():
    assert [len(group) for group in from_each([{"type": "reasoning"}, {"role": "user", "content": None}])] == [1, 1]


def test_a_reply_from_the_sdk_is_taken_as_it_is():
    assert from_dicts([ChatCompletionMessage(role="assistant", content="Hi")])[0].text == "Hi"


def test_an_image_leaves_a_mark_and_half_an_emoji_can_be_stored():
    content = [{"type": "text", "text": "See \ud83d"}, {"type": "image_url", "image_url": {"url": "data:AAAA"}}]
    assert from_dicts([{"role": "user", "content": content}])[0].text == "See \ufffd\n[image]"


def test_recalled_text_is_split_from_the_persons_words():
    block = '<memfs-recall budget="9">\nAda likes tea.\n</memfs-recall>'
    assert said(from_dicts([{"role": "user", "content": f"{block}\n\nI like coffee."}])) == [
        ("user", "message", "I like coffee."),
        ("user", "injected", block),
    ]


def test_a_tag_that_is_only_mentioned_stays():
    text = "Why is `<system-reminder>` closed by `</system-reminder>`, and <memfs-recall> not?"
    assert said(from_dicts([{"role": "user", "content": text}])) == [("user", "message", text)]


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ("Hello", "a list of messages, not str"),
        ({"role": "user", "content": "Hi"}, "a list of messages, not dict"),
        (["Hello"], "Message 1: Expected a message"),
        ([{"content": "Hi"}], 'no "role"'),
        ([{"role": "Ada", "content": "Hi"}], "Unknown role 'Ada'"),
        ([{"role": "user", "contents": "Hi"}], 'no "content"'),
        ([{"role": "user", "content": 5}], "not int"),
        ([{"role": "user", "content": [{"words": "Hi"}]}], "content block"),
        ([{"role": "user", "content": "Hi", "time": "soon"}], "'soon' as a time"),
    ],
)
def test_a_bad_shape_is_named(messages, cause):
    with pytest.raises(MemfsError, match=cause):
        from_dicts(messages)
