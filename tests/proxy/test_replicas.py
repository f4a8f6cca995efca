"""One conversation through several of a hub's servers, as behind a load balancer."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hubs import KINDS
from serving import eventually
from upstreams import Say

from memfs import Memory


@pytest.fixture(params=KINDS)
def pair(request, hubs, proxy_for, captured):
    """Two proxies, Ana's key, what is stored for her, and the hub."""
    with hubs.new(request.param) as hub, hubs.again(hub) as one, hubs.again(hub) as two:
        hub.add_account("ana", "user", {})
        with Memory(hub.vault("ana")) as ana:
            ana.remember("The user prefers metric units.", pinned=True)

        def stored():
            with Memory(hub.vault("ana")) as ana:
                return captured(ana)

        proxies = [proxy_for(each, offload=True) for each in (one, two)]
        yield proxies, hub.issue_key("ana")[0], stored, hub
        for proxy in proxies:
            proxy.stack.close()


def test_a_conversation_goes_on_where_it_was_and_its_start_stays_the_same(pair, model):
    proxies, key, stored, _ = pair
    model.script = [Say(calls=[("read", {"path": "a.txt"})]), Say("It is long."), Say("Bye.")]
    talk = proxies[0].talk(key=key, tools=True, stream=True)
    talk.say("Read a.txt.")
    talk.proxy = proxies[1]
    talk.result("a line of the file\n" * 50)
    talk.proxy = proxies[0]
    talk.say("Thanks.")
    ((first, *_, thanks, bye),) = stored()
    assert (first, thanks, bye, len(stored()[0])) == ("Read a.txt.", "Thanks.", "Bye.", 6)
    sent = [seen.body["messages"] for seen in model.seen]
    assert "metric" in str(sent[0]) and all(later[: len(sent[0])] == sent[0] for later in sent)


def test_openings_in_flight_on_two_servers_are_two_conversations(pair, model):
    proxies, key, stored, hub = pair
    gate = threading.Event()
    model.script = [Say("First answer.", gate=gate), Say("Second answer.", gate=gate)]
    with ThreadPoolExecutor() as pool:
        for proxy in proxies:
            pool.submit(proxy.talk(stream=True, key=key).say, "hi")
        eventually(lambda: len(model.seen) == 2)
        gate.set()
    assert sorted(stored()) == [["hi", "First answer."], ["hi", "Second answer."]]
    assert not hub.board.in_flight("ana")


def test_a_full_vault_gets_its_answer_and_its_memory_but_stores_nothing(pair, model):
    proxies, key, stored, hub = pair
    hub.set_limits("ana", None, None, 1)
    model.script = [Say("Hello!")]
    assert proxies[0].talk(key=key).say("hi") == "Hello!"
    assert "metric" in model.seen[0].text and not stored()
