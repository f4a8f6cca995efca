"""What the dashboard's lists ask of the API."""


def texts(response):
    return [fact["text"] for fact in response.json()["items"]]


def test_facts_are_filtered_by_words_and_status(api, memory):
    memory.remember("The Ferry leaves at noon.")
    memory.remember("The ferry is blue.")
    memory.forget(memory.remember("The ferry leaves on Sundays.").id)
    assert texts(api.get("/api/facts?grep=LEAVES ferry")) == ["The Ferry leaves at noon."]
    assert texts(api.get("/api/facts?status=retracted")) == ["The ferry leaves on Sundays."]


def test_the_inbox_lists_new_facts_until_they_are_confirmed(api, memory):
    memory.add([{"role": "user", "content": "I live in Tromsø."}], "hello")
    memory.distill()
    (fact,) = api.get("/api/inbox?kind=new").json()["items"]
    api.post("/api/confirm", json={"id": fact["id"]})
    assert texts(api.get("/api/inbox?kind=new")) == []


def test_a_confirmation_can_replace_its_rivals(api, memory):
    for month, said in enumerate(["I use Vim.", "I use Emacs."], 1):
        memory.add([{"role": "user", "content": said, "time": f"2026-0{month}-01"}], f"talk-{month}")
    memory.distill()
    (fact,) = api.get("/api/inbox").json()["items"]
    assert fact["rivals"]
    api.post("/api/confirm", json={"id": fact["id"], "overrule": True})
    assert texts(api.get("/api/facts")) == [fact["text"]]


def test_tasks_are_listed_latest_first_and_their_phases_are_data(api, memory):
    for name in ("b", "c", "a"):
        memory.task(name).offload("1 failed", "shell", arguments={"command": "pytest"}, failed=True)
    assert [each["task"] for each in api.get("/api/canvases?limit=2").json()["items"]] == ["a", "c"]
    (phase,) = api.get("/api/canvases/a").json()["phases"]
    assert (phase["state"], phase["node_id"]) == ("failed", memory.task("a").steps[0].node_id)
