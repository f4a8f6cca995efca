"""Rate limits, quotas and the figures about them, on both kinds of hub."""

from contextlib import ExitStack

import pytest
from hubs import KINDS
from prometheus_client.parser import text_string_to_metric_families
from serving import client_of, eventually, serving

from memfs import MemfsError
from memfs.server.access import Site
from memfs.server.app import create_app
from memfs.text.sizes import parse_size, size_text


@pytest.fixture(params=KINDS)
def hub(request, hubs):
    with hubs.new(request.param) as hub:
        for name in ("ana", "ben"):
            hub.add_account(name, "user", {})
        yield hub


@pytest.fixture
def client(hub, hubs):
    """`client(key)` talks to a server of its own."""
    with ExitStack() as stack:

        def start(key):
            url = stack.enter_context(serving(create_app(Site(stack.enter_context(hubs.again(hub))))))
            return stack.enter_context(client_of(url, key))

        yield start


def test_a_keys_rate_counts_over_all_servers_and_spares_other_keys(hub, client):
    (key, stored), other = hub.issue_key("ana"), hub.issue_key("ana")[0]
    hub.set_limits(None, stored.id, 3, None)
    one, two = client(key), client(key)
    assert [each.get("/api/me").status_code for each in (one, two, one, two)] == [200, 200, 200, 429]
    refused = one.post("/api/remember", json={"text": "The office plant is a fern."})
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "20")
    assert "3 requests a minute" in refused.json()["error"]
    assert one.get("/api/facts", headers={"Authorization": f"Bearer {other}"}).json()["total"] == 0
    hub.set_limits(None, stored.id, 600, None)
    eventually(lambda: two.get("/api/me").status_code == 200)


def test_the_operator_sets_limits_and_sees_them(hub, hubs, cli, monkeypatch):
    monkeypatch.setenv("MEMFS_HUB", hubs.places[hub])
    shown = cli("team", "limit", "ana", "--rate", 0, "--quota", "5mb").stdout
    assert shown.splitlines() == ["each key: 6,000 a minute", "ana: any rate", "each vault: 10 GiB", "ana: 5 MB"]
    assert "no account" in cli("team", "limit", "zed", "--rate", 1, check=False).stderr


def test_the_nearest_limit_counts(hub):
    own, plain, bens = (hub.issue_key(name)[1] for name in ("ana", "ana", "ben"))
    hub.set_limits(None, None, 10, 1000)
    hub.set_limits("ana", None, 20, 0)
    hub.set_limits(None, own.id, 0, None)
    limits = hub.registry().limits
    assert [*map(limits.rate, (own, plain, bens)), limits.quota("ana"), limits.quota("ben")] == [0, 20, 10, 0, 1000]


def test_a_full_vault_takes_no_more_and_can_still_be_read_and_corrected(hub, client):
    ana = client(hub.issue_key("ana")[0])
    fact = ana.post("/api/remember", json={"text": "The office plant is a fern."}).json()
    hub.set_limits("ana", None, None, 50_000)
    assert ana.post("/api/offload", json={"task": "t", "output": "a line of the log\n" * 4000}).status_code == 200
    eventually(lambda: ana.post("/api/note", json={"task": "t", "status": "busy"}).status_code == 413)
    refused = ana.post("/api/add", json={"messages": [{"role": "user", "content": "Hushed."}]})
    assert refused.status_code == 413 and "its quota is 50 KB" in refused.json()["error"]
    for name, arguments in (("remember", {"text": "Hushed."}), ("canvas", {"task": "t", "finding": "Hushed."})):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        assert "quota" in ana.post("/mcp", json=call, headers={"Accept": "application/json, text/event-stream"}).text
    assert not ana.get("/api/recall?query=hushed&depth=raw").json()["hits"]
    assert ana.post("/api/forget", json={"id": fact["id"]}).status_code == 200
    hub.set_limits("ana", None, None, 0)
    assert ana.post("/api/remember", json={"text": "There is room again."}).status_code == 200


def test_the_figures_count_requests_by_route_and_name_nobody(hub, client):
    ana = client(hub.issue_key("ana")[0])

    def missing():
        samples = (s for family in text_string_to_metric_families(ana.get("/metrics").text) for s in family.samples)
        return sum(s.value for s in samples if s.name == "memfs_requests_total" and s.labels == wanted)

    wanted = {"route": "/api/trace/{id:path}", "status": "404"}
    before = missing()
    ana.get("/api/trace/hushed")
    ana.get("/hushed")
    assert missing() == before + 1
    text = ana.get("/metrics").text
    assert "hushed" not in text and '"ana"' not in text
    assert ("memfs_waiting_jobs" in text) == hub.is_remote


@pytest.mark.parametrize(
    ("typed", "size", "shown"),
    [("500MB", 5 * 10**8, "500 MB"), (" 2 gib", 2 << 30, "2 GiB"), ("1.5k", 1500, "1.5 KB"), ("700", 700, "700 bytes")],
)
def test_a_size_is_read_as_people_type_it(typed, size, shown):
    assert (parse_size(typed), size_text(size)) == (size, shown)


@pytest.mark.parametrize("typed", ["", "lots", "-1", "1,5GB", "5 PB", "1e99"])
def test_what_is_no_size_is_refused(typed):
    with pytest.raises(MemfsError, match="no size"):
        parse_size(typed)
