"""`--offload`, with clients that have never heard of memfs's tool."""

import re

import anthropic
import openai
import pytest
from starlette.responses import JSONResponse
from upstreams import Say

from memfs.server.proxy.exchange import MOST_ROUNDS

LOG = "".join(f"line {n}: the pump reads {n * 7} and all is calm\n" for n in range(1, 601))
NEEDLE = "line 300: the pump reads 2100"
READ = ("read", {"path": "pump.log"})


def opening(text="", also=(), thinking=""):
    def say(seen):
        node = re.findall(r"n-[0-9a-z]{12}", seen.text)[0]
        return Say(text, [("memfs_trace", {"id": node, "lines": "300-300"}), *also], thinking)

    return say


@pytest.fixture
def proxy(proxy):
    return proxy.start(offload=True)


def test_the_model_opens_a_step_and_the_client_sees_one_reply(proxy, model, memory, captured, api, stream):
    model.script = [Say(calls=[READ]), opening("Checking.", thinking="a"), Say("It read 2100.", thinking="b")]
    talk = proxy.talk(api, stream, tools=True)
    talk.say("What did the pump read at line 300?")
    assert talk.result(LOG).split() == ["Checking.", "It", "read", "2100."]
    assert not talk.calls and "memfs_trace" not in talk.reply.model_dump_json(warnings=False)
    usage = talk.reply.usage
    assert (usage.prompt_tokens if api == "chat" else usage.input_tokens) == 20

    proxy.start()
    talk.say("Thanks.")
    first, digested, opened, later = model.seen
    assert "<memfs-digest" in digested.text and NEEDLE not in digested.text and NEEDLE in opened.text
    assert later.history[: len(opened.history)] == opened.history
    assert later.text.count("Checking.") == later.text.count("It read 2100.") == 1
    assert first.body["tools"] == later.body["tools"] and "\\u0000" not in later.text
    (texts,) = captured()
    assert len(texts) == len(set(texts)) and not [text for text in texts if "memfs" in text]
    assert not memory.status().problems


def test_a_call_beside_the_clients_own_is_answered_with_it(proxy, model, api, stream):
    model.script = [Say(calls=[READ]), opening(also=[READ]), Say("Both read.")]
    talk = proxy.talk(api, stream, tools=True)
    talk.say("Compare them.")
    talk.result(LOG)
    assert [name for _, name in talk.calls] == ["read"]
    assert talk.result("a short file") == "Both read."
    assert NEEDLE in model.seen[-1].text and "a short file" in model.seen[-1].text


@pytest.mark.parametrize("options", [{}, {"conversation": "conv_1"}])
def test_it_works_where_the_upstream_holds_the_history(proxy, model, captured, stream, options):
    model.script = [Say(calls=[READ]), opening(), opening(also=[READ]), Say("Done.")]
    talk = proxy.talk("responses", stream, tools=True, chained=True, **options)
    talk.say("Compare them.")
    talk.result(LOG)
    assert talk.result("a short file") == "Done."
    assert model.seen[-1].text.count(NEEDLE) == 2 and "line 200:" not in model.seen[-1].text
    assert [len(each) for each in captured()] == [6]


def test_a_client_that_drops_reasoning_still_sends_a_valid_history(proxy, model):
    model.script = [Say(calls=[READ]), opening(thinking="a"), Say("It read 2100.", thinking="b")]
    talk = proxy.talk("responses", tools=True)
    talk.say("What did the pump read?")
    talk.result(LOG)
    talk.history = [item for item in talk.history if item.get("type") != "reasoning"]
    talk.say("Thanks.")
    assert NEEDLE in model.seen[-1].text


def test_a_long_run_is_folded_and_each_step_is_stored_once(proxy, model, memory, captured, api):
    model.default = lambda _: Say(calls=[READ])
    talk = proxy.talk(api, tools=True)
    talk.say("Which port does the staging database listen on?")
    for step in range(12):
        talk.result(f"step {step}\n{LOG[:3000]}")
    last = model.seen[-1]
    assert "<memfs-canvas>" in last.text and len(last.text) < len(str(talk.history)) * 0.6
    assert last.history[0] == model.seen[0].history[0] and "6543" in last.text
    assert [len(each) for each in captured()] == [1 + 13 + 12]
    assert [canvas.steps for canvas in memory.canvases()] == [12] and not memory.status().problems


def test_a_model_that_never_stops_opening_is_stopped(proxy, model, api, stream):
    model.script, model.default = [Say(calls=[READ])], opening("Again.")
    talk = proxy.talk(api, stream, tools=True)
    talk.say("Look.")
    talk.result(LOG)
    assert not talk.calls and len(model.seen) == MOST_ROUNDS + 2
    assert "none" in str(model.seen[-1].body["tool_choice"])


def test_an_error_in_a_later_round_reaches_the_client(proxy, model, api, stream):
    refusal = JSONResponse({"type": "error", "error": {"type": "overloaded_error", "message": "too busy"}}, 529)
    model.script = [Say(calls=[READ]), opening(), refusal]
    talk = proxy.talk(api, stream, tools=True)
    talk.say("Look.")
    with pytest.raises((openai.APIError, anthropic.APIError), match="too busy"):
        talk.result(LOG)


def test_nothing_is_hidden_where_it_could_not_be_opened_or_may_not_be_stored(proxy, model, captured):
    model.default = lambda _: Say(calls=[READ])
    for options in ({"n": 2}, {"headers": {"X-Memfs-Capture": "off"}}):
        talk = proxy.talk(tools=True, **options)
        talk.say(f"Look, {len(model.seen)}.")
        talk.result(LOG)
        assert NEEDLE in model.seen[-1].text and len(model.seen[-1].body["tools"]) == 1
    assert len(captured()) == 1
