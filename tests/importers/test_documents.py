"""Chat exports, message lists and text."""

import json

import pytest
from importers.samples import CHATGPT, CLAUDE_AI, MESSAGES, conversations, damage, found, gpt_node, jsonl, said

EXCHANGE = [("user", "message", "Where is Malmö?"), ("assistant", "message", "In Sweden.")]


@pytest.mark.parametrize("export", [CHATGPT, CHATGPT | {"current_node": None}, CLAUDE_AI])
def test_an_export_gives_what_the_person_saw_in_order(export):
    [conversation] = conversations(json.dumps([export]))
    assert (conversation.title, said(conversation.messages)) == ("Trip", EXCHANGE)
    assert conversation.messages[0].time == "2026-03-14T09:00:00.000Z"


def test_a_conversation_marked_as_not_to_be_remembered_is_left_out():
    [skipped] = found(json.dumps([CHATGPT | {"is_do_not_remember": True}]))
    assert "not to be remembered" in skipped.reason


def test_chatgpt_tools_images_and_cycles():
    photo = {"content_type": "multimodal_text", "parts": [{"content_type": "image_asset_pointer"}, "Sum it"]}
    mapping = (
        gpt_node("a", "c", "user", "", content=photo)
        | gpt_node("b", "a", "assistant", "", content={"content_type": "code", "text": "1+1"}, recipient="python")
        | gpt_node("c", "b", "tool", "2", author={"role": "tool", "name": "python"})
    )
    [conversation] = conversations(json.dumps({"mapping": mapping, "current_node": "c", "title": None}))
    steps = [("[image]\nSum it", None, None), ("1+1", "python", "b"), ("2", "python", "b")]
    assert [(m.text, m.tool, m.call_id) for m in conversation.messages] == steps


def test_an_attached_document_is_kept_and_is_not_the_persons_words():
    message = {
        "sender": "human",
        "text": "",
        "content": [{"type": "text", "text": "Shorten this"}],
        "attachments": [{"file_name": "letter.txt", "extracted_content": "I am a pilot."}],
    }
    [conversation] = conversations(json.dumps([{"chat_messages": [message]}]))
    assert said(conversation.messages) == [
        ("user", "message", "Shorten this"),
        ("tool", "tool_result", "I am a pilot."),
    ]


def test_a_list_keeps_its_session_when_it_grows_or_is_renamed():
    grown = [*MESSAGES, {"role": "user", "content": "Thanks"}]
    other = [MESSAGES[0], {"role": "assistant", "content": "By the sea."}]
    first, second, third = (conversations(json.dumps(m), f"{len(m)}.json")[0] for m in (MESSAGES, grown, other))
    assert first.session == second.session != third.session


def test_each_line_can_be_a_conversation():
    shared = {"conversations": [{"from": "human", "value": "Where is Malmö?"}, {"from": "gpt", "value": "In Sweden."}]}
    assert [said(c.messages) for c in conversations(jsonl([{"messages": MESSAGES}, shared, MESSAGES]))] == [
        EXCHANGE
    ] * 3


@pytest.mark.parametrize(
    "text",
    [
        "USER: Where is Malmö?\n\nassistant: In Sweden.",
        "**You:** Where is Malmö?\n\n---\n\n**ChatGPT**: In Sweden.",
        "# Trip\n\n## User\n\nWhere is Malmö?\n\n## Assistant\n\nIn Sweden.\n",
        "You said:\nWhere is Malmö?\nChatGPT said:\nIn Sweden.",
        "\x1b[32mHuman:\x1b[0m\xa0Where is Malmo\u0308?\nAI: In Sweden.",
    ],
)
def test_a_labelled_log_becomes_turns(text):
    assert said(conversations(text, "chat.md")[0].messages) == EXCHANGE


def test_a_label_in_code_or_in_a_reply_starts_no_turn():
    reply = "Like so:\nNote: mind the gap\n```\nUser: root\n```"
    assert conversations(f"User: How?\nAssistant: {reply}")[0].messages[1].text == reply


@pytest.mark.parametrize("when", ["[2026-03-14 09:30] ", "14/03/2026, 09:30 - ", "[3/14/26, 9:30 AM] "])
def test_people_keep_their_names_and_times(when):
    [conversation] = conversations(f"{when}Zoë Berg: I moved.\n{when}Ada: Where to?\n", "chat.txt")
    time = "2026-03-14T09:30:00.000Z"
    assert [(m.role, m.name, m.time) for m in conversation.messages] == [
        ("user", "Zoë Berg", time),
        ("user", "Ada", time),
    ]


def test_an_ambiguous_date_is_not_guessed():
    [(_, reason)] = damage(found("[03/04/2026 09:30] Zoë: I moved.\n[03/04/2026 09:31] Ada: Where to?\n"))
    assert "03/04/2026" in reason


def test_other_text_becomes_passages_and_keeps_its_ids_as_it_grows():
    text = "# Soup\n\nServes: 4\nTime: 20 minutes\n\n## Steps\n```\nchop\n\nboil\n```\n"
    [note], [grown] = conversations(text, "2026-03-14.md"), conversations(text + "\nAdd salt.", "soup.md")
    assert [m.text for m in note.messages] == [
        "# Soup\n\nServes: 4\nTime: 20 minutes",
        "## Steps\n```\nchop\n\nboil\n```",
    ]
    assert (note.title, note.messages[0].kind, note.messages[0].time) == ("Soup", "note", "2026-03-14T00:00:00.000Z")
    assert grown.session == note.session
    assert [m.source_id for m in grown.messages[:2]] == [m.source_id for m in note.messages]
