"""Moving a vault or a whole hub, and naming a hub."""

import json

import pytest
from hubs import KINDS
from serving import client_of, serving

from memfs import MemfsError, Memory
from memfs.server.access import Site
from memfs.server.app import create_app
from memfs.server.hub import Hub, contents, open_hub
from memfs.server.hub.registry import Share


def files_of(root):
    return {name: contents.place_of(root, name).read_bytes() for name in contents.names(root)}


@pytest.mark.parametrize("kind", KINDS)
def test_a_vault_goes_in_and_comes_out_byte_for_byte(cli, hubs, memory, tmp_path, kind):
    fact = memory.remember("The office plant is a fern.")
    memory.task("build").offload("a line of the log\n" * 100_000, "shell")
    odd = {"Ünï?%s.md": b"A note.\r\n", "empty.md": b"", "art/a.png": bytes(range(256)), ".obsidian/app.json": b"{}"}
    for name, data in (odd | {".git/config": b"", "art/.memfs-tmp-0": b""}).items():
        (memory.path / name).parent.mkdir(exist_ok=True)
        (memory.path / name).write_bytes(data)
    (memory.path / "link.md").symlink_to(memory.path / "empty.md")
    place = hubs.place(kind)
    cli("team", "add", "ana", "--from", memory.path, "--hub", place)
    cli("team", "export", "ana", out := tmp_path / "out", "--hub", place)
    assert files_of(out) == files_of(memory.path) and odd.items() <= files_of(out).items()
    assert not {".git", ".memfs", "link.md"} & {path.name for path in out.iterdir()}
    assert json.loads(cli("team", "run", "ana", "facts", "--json", "--hub", place).stdout)[0]["id"] == fact.id
    assert "not empty" in cli("team", "export", "ana", out, "--hub", place, check=False).stderr


@pytest.mark.parametrize("kind", KINDS)
def test_a_refused_move_changes_nothing(hubs, tmp_path, kind):
    with hubs.new(kind) as hub:
        hub.add_account("ana", "user", {})
        for refused, cause in (
            (lambda: hub.add_account("ben", "user", {}, source=tmp_path), "not a memfs vault"),
            (lambda: hub.add_account("ben", "user", {"nowhere": []}), "no team"),
            (lambda: hub.export("ben", tmp_path / "out"), "no vault"),
            (lambda: hub.erase("ana"), "still has an account"),
            (lambda: hub.erase("../ana"), "cannot name"),
            (lambda: hub.take_over(hub, print), "in use"),
        ):
            with pytest.raises(MemfsError, match=cause):
                refused()
        assert (list(hub.registry().accounts), hub.vault_names(), list(tmp_path.iterdir())) == (["ana"], ["ana"], [])


@pytest.mark.slow
def test_a_hub_moves_to_postgres_and_back_with_its_keys_shares_and_log(cli, hubs, tmp_path):
    old = Hub(tmp_path / "old")
    old.create_team("core")
    for name in ("ana", "ben", "left"):
        old.add_account(name, "user", {"core": []})
    with Memory(old.vault("ana")) as memory:
        fact = memory.remember("The billing timeout is 60 seconds.")
    key = old.issue_key("ben")[0]
    old.share(Share(vault="ana", visibility="team"))
    old.set_limits("ben", None, 100, 10**6)
    old.remove_account("left")
    cli("team", "move", place := hubs.place("postgres"), "--hub", old.root)
    cli("team", "move", tmp_path / "back", "--hub", place)
    back = Hub(tmp_path / "back")
    assert (back.registry(), back.entries()[2:]) == (old.registry(), old.entries())
    assert all(files_of(back.vault(name)) == files_of(old.vault(name)) for name in ("ana", "ben", "left"))
    with hubs.open(place) as hub, serving(create_app(Site(hub))) as url, client_of(url, key) as ben:
        assert ben.get("/api/recall?query=billing timeout").json()["hits"][0]["id"] == fact.id


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("mysql://ana:hushed@127.0.0.1/hub", "not kept at mysql"),
        ("host=127.0.0.1 password=hushed", "as a URL"),
        ("postgresql://ana:hushed%zz@127.0.0.1/hub", "not a valid"),
        ("POSTGRES://ana:hushed@/hub?host={nowhere}", "Cannot connect"),
    ],
)
def test_a_wrong_url_names_its_cause_and_never_the_password(place, cause, tmp_path):
    with pytest.raises(MemfsError, match=cause) as refused:
        open_hub(place.format(nowhere=tmp_path))
    assert "hushed" not in str(refused.value)
