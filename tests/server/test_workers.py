"""`memfs serve --workers`, as real processes."""

import os
import re
import signal
import sys
from pathlib import Path

import httpx
import pytest
from hubs import KINDS
from serving import client_of, eventually, started

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="it finds processes in /proc")]


def workers_of(process):
    children = (
        pid for path in Path(f"/proc/{process.pid}/task").glob("*/children") for pid in path.read_text().split()
    )
    return [int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def is_gone(pid):
    try:
        return "zombie" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


@pytest.mark.parametrize("kind", KINDS)
def test_workers_serve_one_hub_are_replaced_and_end_with_the_first(hubs, cli, tmp_path, kind):
    place = hubs.place(kind)
    key = cli("team", "add", "ana", "--hub", place).stdout.strip()

    def ask(method, path, **body):
        with client_of(url, key) as client:  # a new connection, so any worker's
            return client.request(method, path, **body).raise_for_status()

    with started("--hub", place, "--workers", 3) as (url, process):
        for number in range(12):
            said = {"messages": [{"role": "user", "content": f"I visited Town{number} last week."}]}
            (id,) = ask("POST", "/api/add", json=said).json()["ids"]
            assert f"Town{number}" in ask("GET", f"/api/read/{id}").text
        assert re.search(r'memfs_requests_total\{route="/api/add",status="200"\} 12.0', ask("GET", "/metrics").text)
        eventually(lambda: not ask("GET", "/api/status").json()["undistilled"])
        assert ask("GET", "/api/facts").json()["total"] == 12
        assert "--port" in cli("serve", "--hub", place, "--port", url.rpartition(":")[2], check=False).stderr

        first, second = workers_of(process)
        os.kill(first, signal.SIGKILL)
        eventually(lambda: len(set(workers_of(process)) - {first}) == 2)
        assert all(ask("GET", "/api/facts").json()["total"] == 12 for _ in range(12))
        workers = workers_of(process)
        assert second in workers
        process.kill()
        eventually(lambda: all(map(is_gone, workers)))
        with pytest.raises(httpx.TransportError):
            ask("GET", "/healthz")
