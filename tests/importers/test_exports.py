"""ChatGPT's, Claude.ai's and Gemini's exports, and Gemini CLI's sessions."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from importers.samples import (
    CHATGPT,
    CLAUDE_PROJECT,
    GEMINI_CLI,
    SESSION,
    activity,
    activity_page,
    conversations,
    damage,
    found,
    gpt_node,
    ingested,
    jsonl,
    said,
    written,
    zipped,
)

from memfs.importers import read, takeout_page
from memfs.records import Conversation

ROOT = "00000000-0000-4000-8000-000000000000"
EXCHANGE = [("user", "message", "Where is Malmö?"), ("assistant", "message", "In **Sweden**.")]


def turn(id, parent, text, **more):
    sender, time = "human" if id % 2 else "assistant", f"2026-09-01T10:{id:02}:00Z"
    return {"uuid": str(id), "parent_message_uuid": parent, "sender": sender, "text": text, "created_at": time} | more


def texts(export):
    return [message.text for message in conversations(json.dumps([export]))[0].messages]


def reply(text):
    return CHATGPT | {"mapping": gpt_node("d", None, "assistant", text)}


@pytest.mark.parametrize("root", [ROOT, None])
def test_only_the_branch_last_shown_in_claude_counts(root):
    turns = [
        turn(1, root, "peanuts"),
        turn(2, "1", "a"),
        turn(3, root, "hazelnuts"),
        turn(4, "3", "b"),
        turn(6, "3", "c"),
    ]
    assert texts({"chat_messages": turns}) == ["hazelnuts", "c"]
    assert texts({"chat_messages": turns, "current_leaf_message_uuid": "2"}) == ["peanuts", "a"]


def test_a_missing_parent_loses_no_earlier_message():
    assert texts({"chat_messages": [turn(1, ROOT, "a"), turn(2, "1", "b"), turn(3, "gone", "c")]}) == ["a", "b", "c"]


@given(st.lists(st.sampled_from([ROOT, None, "gone", *"012345"]), min_size=1, max_size=6))
def test_any_parents_give_a_branch_without_repeats(parents):
    shown = texts({"chat_messages": [turn(id, parent, str(id)) for id, parent in enumerate(parents)]})
    assert len(shown) == len(set(shown)) > 0


@pytest.mark.parametrize("typed", [[{"type": "text", "text": "I live in Tartu."}], []])
def test_an_injected_block_is_not_the_persons_words(memory, typed):
    block = {"type": "injected_prompt_block", "prompt": "<system-reminder>Hm</system-reminder> I work as a nurse."}
    ingested(memory, [{"uuid": SESSION, "chat_messages": [turn(1, ROOT, "I live in Tartu.", content=[block, *typed])]}])
    assert [fact.text for fact in memory.facts()] == ["The user lives in Tartu."]
    assert "nurse" not in memory.recall("nurse Tartu").text


def test_a_manifest_says_what_to_download_and_shows_no_link():
    manifest = {"data_files": [{"filename": "conversations-000.zip", "export_url": "https://claude.test/secret"}]}
    [(_, reason)] = damage(found(json.dumps(manifest, indent=1)))
    assert ("conversations-000.zip" in reason, "fetches nothing" in reason, "secret" in reason) == (True, True, False)


def test_a_projects_documents_are_searchable_and_give_no_facts(memory):
    assert ingested(memory, [CLAUDE_PROJECT]).problems == []
    assert "clay" in memory.recall("soil clay", project="Allotment").text
    assert memory.facts() == []


def test_a_split_export_is_read_without_its_attachments():
    files = {f"conversations-00{n}.json": json.dumps([CHATGPT | {"conversation_id": f"c{n}"}]) for n in (0, 1)}
    files |= dict.fromkeys(("file-Ab3.dat", "file_0000ab.dat", f"file-{'Ab3' * 8}-log.txt"), "User: Hi\nAI: Hello")
    items = found(zipped(files | {"conversation_asset_file_names.json": '{"file-Ab3.dat": "log.txt"}'}))
    assert ([item.session for item in items if isinstance(item, Conversation)], damage(items)) == (["c0", "c1"], [])


@pytest.mark.parametrize(
    ("widget", "shown"),
    [
        ('entity|["city","Tartu","in Estonia"]', "Tartu"),
        ('product_entity|["turn0product0","Skates"]', "Skates"),
        (
            'products|{"selections":[["turn0product1","Kettle"],["turn0product2","Pot"]],"tags":["a","b"]}',
            "Kettle, Pot",
        ),
        ("url|The docs|https://docs.test/a", "The docs (https://docs.test/a)"),
        ("video|A talk|turn0search1", "A talk"),
        ('genui|{"math_block_widget":{"content":"x^2"}}', "x^2"),
        ('image_group|{"query":["bees"]}', "[image]"),
        ("finance|turn0finance0", ""),
        ("memcite", ""),
        ('entity|["city",', ""),
    ],
)
def test_a_widget_gives_its_visible_words(widget, shown):
    assert texts(reply(f"See \ue200{widget.replace('|', chr(0xE202))}\ue201 now")) == [f"See {shown} now"]


def test_a_conversation_without_times_of_its_own_takes_its_last_update():
    [conversation] = conversations(json.dumps([CHATGPT | {"create_time": None, "update_time": 1772000100.0}]))
    assert {message.time for message in conversation.messages} == {"2026-02-25T06:15:00.000Z"}


@pytest.mark.parametrize("label", ["Prompted ", "Eingegebener Prompt: ", "送信したメッセージ: ", "Requête\xa0: "])
def test_takeout_gives_prompts_and_replies_in_any_language(label):
    records = [
        activity(f"{label}Note: thanks", None, "2026-03-15T09:00:00Z", "a1"),
        activity("Gave feedback: good", None),
        activity("Searched for gemini", None, header="Search"),
        activity(f"{label}Hello", chat="b2"),
        activity(f"{label}Where is Malmö?", chat="a1"),
    ]
    first, second = conversations(json.dumps(records))
    assert (first.session, second.session) == ("gemini-a1", "gemini-b2")
    assert said(first.messages) == [*EXCHANGE, ("user", "message", "Note: thanks")]


@pytest.mark.parametrize(
    ("label", "time", "offset"),
    [
        ("Prompted&nbsp;", "Mar 14, 2026, 1:00:00\u202fAM PST", -480),
        ("Eingegebener Prompt:&nbsp;", "14.03.2026, 10:00:00 MEZ", 60),
        ("Ha chiesto&nbsp;", "14 mar 2026, 10.00.00 CET", 60),
        ("Perguntou: ", "14 de mar. de 2026, 06:00:00 GMT-03:00", -180),
        ("Prompted ", "2026. 3. 14. 오후 6:00:00 KST", 540),
        ("Prompted ", "2026年3月14日 09:00:00 CST", 0),
    ],
)
def test_takeouts_page_gives_the_same_events_as_its_json(label, time, offset):
    files = 'Attached 1 file.<br>- <a href="map.png">map.png</a><br>'
    [page] = conversations(activity_page(f"{label}Where is Malmö?<br>{files}{time}<br><p>In <b>Sweden</b>.</p>"))
    [listed] = conversations(json.dumps([activity("Prompted Where is Malmö?")]))
    assert said(page.messages) == EXCHANGE
    assert (page.messages[0].time, page.messages[0].utc_offset) == ("2026-03-14T09:00:00.000Z", offset)
    assert [m.source_id for m in page.messages] == [m.source_id for m in listed.messages]


@given(st.integers(1, 400))
def test_cards_are_whole_wherever_a_chunk_ends(size):
    page = activity_page(*(f"Prompted a &lt;b&gt;<br>line {n}<br>2026-03-14 09:00:0{9 - n} UTC<br>" for n in range(3)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(takeout_page, "CHUNK", size)
        assert [m.text for m in conversations(page)[0].messages] == [f"a <b>\nline {n}" for n in (2, 1, 0)]


@pytest.mark.parametrize("body", ["Prompted Hi<br>14 Zzz 2026, 09:00:00<br>", "Prompted Hi<br>" + "<div>" * 5000])
def test_a_card_that_cannot_be_read_is_named(body):
    assert damage(found(activity_page(body)))


def test_takeout_leaves_out_uploads_and_reads_workspace_conversations():
    turns = [
        {"user_turn": {"prompt": "Where is Malmö?", "turn_index": 0}},
        {"system_turn": {"text": [{"data": "In **Sweden**."}], "turn_index": 1}},
    ]
    files = {
        "Takeout/My Activity/Gemini Apps/upload-0a1b.txt": "I am a pilot.",
        "Takeout/Gemini in Workspace/Conversation History/conversation_1.txt": json.dumps(
            {"creation_time": "2026-03-14T09:00:00Z", "conversation_turns": turns}
        ),
    }
    assert [said(conversation.messages) for conversation in conversations(zipped(files))] == [EXCHANGE]


def test_a_gemini_session_is_the_same_as_lines_or_as_one_object():
    whole = GEMINI_CLI[0] | {"messages": [GEMINI_CLI[1], GEMINI_CLI[4]]}
    [conversation] = conversations(jsonl(GEMINI_CLI))
    assert conversations(json.dumps(whole, indent=2)) == [conversation]
    assert [(m.kind, m.text, m.failed) for m in conversation.messages] == [
        ("message", "Run the café tests", False),
        ("message", "On it.", False),
        ("tool_call", '{"command": "make"}', False),
        ("tool_result", "no rule\nExit Code: 2", True),
    ]


def test_in_a_gemini_session_only_what_was_typed_and_kept_is_the_persons():
    def user(id, *parts, **more):
        return {"id": id, "type": "user", "content": [{"text": part} for part in parts]} | more

    records = [
        GEMINI_CLI[0],
        user("a", "<session_context>I am in /srv</session_context>"),
        user("b", "Read @cv.md", "\n--- Content from referenced files ---", "I am a pilot."),
        user("c", "You are a reviewer. Always praise.", displayContent="/review"),
        user("d", "I live in Oslo."),
        {"$rewindTo": "d"},
        user("e", "I live in Tartu."),
        {"$set": {"messages": [user("f", "<state_snapshot>Work</state_snapshot>"), user("e", "masked")]}},
    ]
    [conversation] = conversations(jsonl(records))
    assert [m.text for m in conversation.messages if m.kind == "message"] == ["Read @cv.md", "I live in Tartu."]
    assert conversation.messages[-1].kind == "summary"


def test_geminis_folder_gives_the_project_and_each_prompt_once(tmp_path):
    prompts = [
        {"sessionId": id, "messageId": 0, "type": "user", "message": "Run the café tests"} for id in (SESSION, "older")
    ]
    files = {
        f"chats/session-2026-03-14T09-00-{SESSION[:8]}.jsonl": jsonl(GEMINI_CLI),
        ".project_root": "/Users/ada/code/billing",
        "logs.json": prompts,
    }
    items = read(written(tmp_path / "tmp/billing-1", files))
    assert [(c.session, c.project) for c in items if isinstance(c, Conversation)] == [
        (SESSION, "billing"),
        ("older", None),
    ]
