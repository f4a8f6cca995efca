"""`memfs serve` and `memfs team`, as real processes."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from hubs import KINDS
from serving import client_of, started

from memfs import MemfsError, Memory
from memfs.server.hub import Hub
from memfs.server.hub.registry import Share
from memfs.server.hub.rules import reaches


@pytest.fixture(params=KINDS)
def hub(request, hubs):
    with hubs.new(request.param) as hub:
        yield _with_a_team(hub)


def _with_a_team(hub):
    hub.create_team("core")
    for name in ("ana", "ben"):
        hub.add_account(name, "user", {"core": []})
    return hub


@pytest.mark.slow
def test_one_vault_is_served_without_a_key(memory):
    memory.remember("The office plant is a fern.")
    with started("--vault", memory.path) as (url, _), client_of(url) as client:
        assert client.get("/healthz").json() == {"ok": True}
        assert client.get("/api/facts").json()["items"][0]["text"] == "The office plant is a fern."


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_hub_starts_empty_and_follows_memfs_team_while_it_runs(cli, hubs, kind):
    folder = hubs.place(kind)
    with started("--hub", folder) as (url, _):
        with client_of(url) as client:
            assert client.get("/api/facts").status_code == 401
        cli("team", "create", "core", "--hub", folder)
        key = cli("team", "add", "ana", "--team", "core", "--role", "admin", "--hub", folder).stdout.strip()
        with client_of(url, key) as client:
            assert client.get("/api/me").json()["teams"] == {"core": ["admin"]}
            assert key[-40:].encode() not in hubs.stored(folder)
            (listed,) = json.loads(cli("team", "list", "--json", "--hub", folder).stdout)["keys"]
            cli("team", "revoke", listed["id"], "--hub", folder)
            assert client.get("/api/me").status_code == 401


def test_without_keys_the_server_does_not_listen_beyond_loopback(cli, memory, tmp_path):
    for options in (["--host", "0.0.0.0"], ["--allow-host", "a.example"], ["--host", "::", "--hub", tmp_path / "hub"]):
        refused = cli("serve", "--port", "0", *options, check=False)
        assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
        assert "Without keys" in refused.stderr


def test_a_port_in_use_is_one_line(cli, memory):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = cli("serve", "--port", taken.getsockname()[1], check=False)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "--port" in refused.stderr


def test_the_operator_shares_a_scene_by_its_title_and_it_is_logged(cli, hub, hubs, monkeypatch):
    monkeypatch.setenv("MEMFS_HUB", hubs.places[hub])
    with Memory(hub.vault("ana")) as memory:
        memory.remember("The billing timeout is 60 seconds.")
        (scene,) = memory.scenes()
    cli("team", "share", "ana", scene.title, "--visibility", "restricted", "--user", "ben")
    assert reaches(hub.registry(), "ben")["ana"].reads(scene.id)
    assert f"share  ana {scene.id}: restricted: ben" in cli("team", "log").stdout
    cli("team", "unshare", "ana", scene.id)
    assert "ana" not in reaches(hub.registry(), "ben")


@pytest.mark.parametrize("name", ["../up", "a/b", "Ana", ".hidden", "", "nul", "a" * 41, "ana\n", "ana"])
def test_an_account_gets_a_plain_new_name_or_none(hub, name):
    with pytest.raises(MemfsError):
        hub.add_account(name, "user", {})
    assert hub.vault_names() == ["ana", "ben"]


def test_a_name_that_is_used_again_inherits_nothing(hub):
    hub.share(Share(vault="ana", visibility="restricted", users=("ben",)))
    hub.issue_key("ben")
    hub.remove_account("ben")
    with pytest.raises(MemfsError, match="--adopt"):
        hub.add_account("ben", "user", {})
    hub.add_account("ben", "user", {}, adopt=True)
    registry = hub.registry()
    assert (list(reaches(registry, "ben")), registry.keys, registry.teams_of("ben")) == (["ben"], {}, {})


def test_a_page_that_loses_its_last_reader_does_not_fall_to_its_vaults_readers(hub):
    hub.add_account("cy", "user", {})
    hub.share(Share(vault="ana", visibility="team"))
    hub.share(Share(vault="ana", page="s-000000000000", visibility="restricted", users=("cy",)))
    hub.remove_account("cy")
    assert not reaches(hub.registry(), "ben")["ana"].reads("s-000000000000")


def test_acts_at_the_same_time_are_all_kept(hub):
    with ThreadPoolExecutor(4) as pool:
        issued = list(pool.map(lambda _: hub.issue_key("ana")[1].id, range(12)))
    assert sorted(hub.registry().keys) == sorted(issued)


@pytest.mark.parametrize(
    "slip", [('"team",', '"teem",'), ('"page"', '"pgae"'), ('"format": 1', '"format": 2'), ("}", "")]
)
def test_a_slip_in_the_registry_is_an_error_and_grants_nothing(tmp_path, slip):
    hub = _with_a_team(Hub(tmp_path / "hub"))
    hub.share(Share(vault="ana", page="s-000000000000", visibility="team"))
    path = hub.root / "hub.json"
    path.write_text(path.read_text().replace(*slip))
    with pytest.raises(MemfsError, match=r"hub\.json"):
        hub.registry()
