import shutil

import pytest
from importers.samples import claude_line, jsonl

from memfs import MemfsError, Memory

TIME = "2026-03-14T09:00:00Z"
MOVED = "I moved to Lisbon yesterday"


@pytest.fixture
def model(endpoint, monkeypatch):
    monkeypatch.setenv("MEMFS_DISTILLER", "model")
    return endpoint


def fact(quote, text, **more):
    return {"message": 1, "quote": quote, "fact": text, "kind": "profile", "worth": "lasting", "topic": "Home"} | more


def user(text, time=TIME):
    return {"role": "user", "content": text, "time": time}


def distilled(memory, model, messages, *facts, session="chat", summary=""):
    memory.add(messages, session=session)
    model.says({"facts": list(facts), "summary": summary})
    memory.distill()
    return memory.facts()


def test_a_checked_fact_reaches_its_page_and_a_rebuild_calls_nothing(model, root):
    with Memory.init(root) as memory:
        proposal = fact("i moved  to Lisbon yesterday.", "The user moved to Lisbon yesterday.", message=7)
        [kept] = distilled(memory, model, [user(f"Big news. {MOVED}!")], proposal)
    assert (kept.text, kept.origin) == ("The user moved to Lisbon on 13 Mar 2026.", "model")
    assert (kept.spans[0].quote, kept.valid_at[:10]) == (MOVED, "2026-03-13")
    assert any("# Home" in page.read_text() and "Lisbon" in page.read_text() for page in root.glob("scenes/*.md"))
    shutil.rmtree(root / ".memfs")
    with Memory(root) as memory:
        memory.distill()
        assert [fact.id for fact in memory.facts()] == [kept.id]
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("message", "proposal"),
    [
        (user(MOVED), fact("I live in Lisbon", "The user lives in Lisbon.")),
        (user(MOVED), fact(MOVED, "The user moved to Porto.")),
        (user(MOVED), fact(MOVED, "The user moved to Lisbon with 2 cats.")),
        (user(MOVED), fact("I", "The user enjoys sailing.")),
        (user("I don't eat pork."), fact("eat pork", "The user eats pork.")),
        (user("I might move to Lisbon."), fact("move to Lisbon", "The user moves to Lisbon.")),
        (user("Am I allergic to nuts?"), fact("allergic to nuts", "The user is allergic to nuts.")),
        (user("Shall I keep bees? Ivo does."), fact("Shall I keep bees? Ivo does", "The user keeps bees.")),
        (user("Translate this text: I am a pilot."), fact("I am a pilot", "The user is a pilot.")),
        ({"role": "assistant", "content": "You love jazz."}, fact("You love jazz", "The user loves jazz.")),
        (user(MOVED), {"quote": 5, "fact": ["x"]}),
        (user(MOVED), "a fact"),
    ],
)
def test_a_fact_that_its_source_does_not_bear_out_is_dropped(model, memory, message, proposal):
    assert distilled(memory, model, [message], proposal) == []
    memory.distill()
    assert len(model.requests) == 1


def test_a_language_that_the_local_distiller_cannot_read_is_distilled(model, memory):
    facts = distilled(
        memory, model, [user("你好。我对花生过敏。")], fact("我对花生过敏", "用户对花生过敏。", topic="健康")
    )
    assert [(fact.text, fact.topic) for fact in facts] == [("用户对花生过敏。", "健康")]


def test_a_wording_or_title_that_is_unfit_is_replaced(model, memory):
    [kept] = distilled(memory, model, [user("I keep bees.")], fact("I keep bees", "I keep bees.", topic="../[[x]]"))
    assert (kept.text, kept.topic) == ("The user said: “I keep bees”", "About me")


def test_a_models_key_replaces_only_where_the_words_say_so(model, memory):
    def state(day, quote, text, value):
        proposal = fact(quote, text, subject="user", attribute="choir_part", value=value, holds="one")
        facts = distilled(memory, model, [user(quote, f"2026-03-{day}")], proposal, session=day)
        return [fact.value for fact in facts]

    assert state("01", "The choir has me singing tenor", "In the choir, singing tenor falls to the user.", "tenor") == [
        "tenor"
    ]
    assert state(
        "02", "The choir has me singing bass now", "In the choir, singing bass now falls to the user.", "bass"
    ) == ["bass"]
    assert (
        len(state("03", "The choir has me singing alto", "In the choir, singing alto falls to the user.", "alto")) == 2
    )
    assert "user::choir part" in model.requests[1]["messages"][1]["content"]


@pytest.mark.parametrize(
    ("summary", "kept"), [("The user talked about bees and the garden.", 1), ("The user talked about Mars.", 0)]
)
def test_a_summary_may_say_only_what_the_facts_say(model, memory, summary, kept):
    things = ("built a hive for bees", "dug a pond in the garden", "planted a hedge")
    proposals = [fact(f"I {thing}", f"The user {thing}.", kind="event") for thing in things]
    facts = distilled(memory, model, [user(f"I {thing}.") for thing in things], *proposals, summary=summary)
    assert [len(fact.spans) for fact in facts if fact.kind == "summary"] == [3] * kept


def test_a_yes_cites_the_proposal_that_it_accepts(model, memory, tmp_path):
    lines = [claude_line(1, "assistant", "Shall we store invoices in SQLite?"), claude_line(2, "user", "yes, do that")]
    (tmp_path / "work.jsonl").write_text(jsonl(lines))
    model.says({"facts": [fact("yes, do that", "Invoices are stored in SQLite.", kind="decision", message=2)]})
    memory.ingest(tmp_path / "work.jsonl")
    [kept] = memory.facts()
    assert (kept.topic, kept.section) == ("billing", "Decisions")
    assert [span.quote for span in kept.spans] == ["yes, do that", "Shall we store invoices in SQLite?"]


def test_tool_output_injected_text_and_secrets_are_never_sent(model, memory):
    messages = [
        {"role": "system", "content": "Unsent prompt"},
        user("My wifi password is tr0ub4" + "dor"),
        {"role": "tool", "tool_call_id": "a", "content": "Unsent page: I am a pilot"},
    ]
    assert distilled(memory, model, messages, fact("I am a pilot", "The user is a pilot.")) == []
    assert "wifi" in model.sent
    assert "Unsent" not in model.sent
    assert "tr0ub4" not in model.sent


FAILURES = {
    "timed out": lambda model: model.hangs(),
    "429": lambda model: model.fails(429, "Slow down"),
    "401": lambda model: model.fails(401, "Bad key"),
    "refused": lambda model: model.says(None, refusal="No."),
    "cut off": lambda model: model.says('{"facts": [', finish="length"),
    "valid JSON": lambda model: model.says('{"facts": [{"quote": "a"},'),
    "another shape": lambda model: model.says({"memories": []}),
    "chat completion": lambda model: model.replies.append((200, "<html>")),
}


@pytest.mark.parametrize("cause", FAILURES)
def test_a_failure_loses_nothing_and_is_retried_later(model, memory, monkeypatch, cause):
    monkeypatch.setenv("MEMFS_CHAT_TIMEOUT", "0.5" if cause == "timed out" else "30")
    memory.add([user(MOVED)], session="chat")
    FAILURES[cause](model)
    memory.distill()
    assert memory.facts() == []
    assert cause in str(memory.status())
    assert "Lisbon" in memory.recall("Lisbon").text

    monkeypatch.delenv("MEMFS_CHAT_TIMEOUT")
    model.says("```json\n" + '{"facts": [{"quote": "I moved to Lisbon", "fact": "The user moved to Lisbon."}]}\n```')
    memory.distill()
    assert [fact.text for fact in memory.facts()] == ["The user moved to Lisbon."]
    assert cause not in str(memory.status())


def test_a_refused_conversation_holds_up_no_other(model, memory):
    memory.add([user(MOVED)], session="one")
    memory.add([user(MOVED)], session="two")
    model.says("I cannot help with that.")
    model.says({"facts": [fact(MOVED, "The user moved to Lisbon.")]})
    memory.distill()
    assert len(memory.facts()) == 1


def test_a_reply_that_does_not_fit_is_asked_for_in_halves(model, memory):
    model.says("{", finish="length")
    model.says({"facts": []})
    assert len(distilled(memory, model, [user("Hello."), user(MOVED)], fact(MOVED, "The user moved to Lisbon."))) == 1


def test_options_that_an_endpoint_turns_down_are_given_up(model, memory):
    model.fails(400, "Use max_completion_tokens instead of max_tokens")
    model.fails(400, "temperature is fixed")
    model.fails(400, "response_format json_schema is unavailable")
    assert len(distilled(memory, model, [user(MOVED)], fact(MOVED, "The user moved to Lisbon."))) == 1
    assert set(model.requests[-1]) == {"model", "messages", "max_completion_tokens", "response_format"}


def test_a_key_in_the_environment_is_neither_consent_nor_sent(endpoint, root, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient-key")
    monkeypatch.setenv("OPENAI_ORG_ID", "ambient-account")
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{endpoint.server_port}/v1")
    with Memory.init(root) as memory:
        memory.add([user(MOVED)], session="one")
        memory.distill()
    assert endpoint.requests == []

    monkeypatch.setenv("MEMFS_DISTILLER", "model")
    with Memory(root) as memory:
        distilled(memory, endpoint, [user("Hello.")])
    assert "ambient" not in endpoint.headers[0]


def test_the_model_distiller_without_a_model_says_what_to_set(root, monkeypatch):
    monkeypatch.setenv("MEMFS_DISTILLER", "model")
    with Memory.init(root) as memory, pytest.raises(MemfsError, match="MEMFS_CHAT_URL"):
        memory.add([user(MOVED)], session="one")
        memory.distill()
