import json

import pytest

QUESTION = "Where is the spare key?"
QUOTE = "the spare key is under the blue flowerpot"
FOUND = "The spare key is under the blue flowerpot."


def reply(answer=FOUND, quote=QUOTE, number=1):
    return {"citations": [{"number": number, "quote": quote}], "answer": answer}


@pytest.fixture
def said(memory):
    return memory.add([{"role": "user", "content": f"Before I forget, {QUOTE}.", "time": "2026-03-14"}], session="a")[0]


def test_without_a_model_the_evidence_is_printed_with_the_remedy(said, cli):
    done = cli("ask", QUESTION)
    assert QUOTE in done.stdout
    assert "MEMFS_CHAT_URL" in done.stderr


def test_an_answer_comes_with_its_citations(endpoint, said, cli):
    endpoint.says(reply(number=9))
    answer = json.loads(cli("ask", QUESTION, "--json", "--no-save").stdout)
    assert (answer["text"], answer["citations"], answer["saved"]) == (FOUND, [{"id": said, "quote": QUOTE}], None)


def test_a_verified_finding_makes_the_question_cheap_and_is_written_once(endpoint, memory, said):
    assert memory.recall(QUESTION, depth="compact").hits == []
    endpoint.says(reply())
    saved = memory.ask(QUESTION).saved
    [hit] = memory.recall(QUESTION, depth="compact").hits
    assert (hit.id, hit.text, hit.sources) == (saved, FOUND, (said,))
    endpoint.says(reply())
    assert memory.ask(QUESTION).saved is None
    assert len(memory.facts()) == 1


def test_a_finding_that_was_forgotten_does_not_come_back(endpoint, memory, said):
    endpoint.says(reply())
    memory.forget(memory.ask(QUESTION).saved)
    endpoint.says(reply(quote="spare key is under the blue flowerpot"))
    assert memory.ask(QUESTION).saved is None
    assert memory.facts() == []


@pytest.mark.parametrize(
    "content",
    [reply(quote="the key is in the shed"), reply("The spare key is with Marta."), {"citations": [], "answer": FOUND}],
)
def test_an_answer_that_the_evidence_does_not_bear_out_is_withheld(endpoint, memory, said, content):
    endpoint.says(content)
    answer = memory.ask(QUESTION)
    assert (answer.text, answer.saved, memory.facts()) == (None, None, [])
    assert answer.problem
    assert QUOTE in answer.evidence


@pytest.mark.parametrize("text", ["It is under the blue flowerpot.", "The spare key is not under the blue flowerpot."])
def test_an_answer_that_is_no_sound_fact_is_not_kept(endpoint, memory, said, text):
    endpoint.says(reply(text))
    assert memory.ask(QUESTION).saved is None
    assert memory.facts() == []


def test_a_tools_output_can_answer_but_never_becomes_a_fact(endpoint, memory):
    memory.add([{"role": "tool", "tool_call_id": "a", "name": "fetch", "content": QUOTE}], session="a")
    endpoint.says(reply())
    answer = memory.ask(QUESTION)
    assert (answer.text, answer.saved) == (FOUND, None)


def test_no_evidence_costs_no_call(endpoint, memory):
    assert memory.ask(QUESTION).text is None
    assert endpoint.requests == []


def test_a_failure_is_one_line_without_the_key(endpoint, said, cli, monkeypatch):
    monkeypatch.setenv("MEMFS_CHAT_KEY", "made-up-key")
    endpoint.fails(401, "Wrong key made-up-key")
    done = cli("ask", QUESTION, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "401" in done.stderr
    assert "made-up-key" not in done.stderr
