"""A database that stops, and replicas that are killed."""

import os
import signal
import time
from contextlib import closing
from pathlib import Path

import pytest
from postgres import Postgres, programs
from replicas.storm import storm
from serving import eventually

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not programs(), reason="PostgreSQL is not installed")]


@pytest.fixture
def own_postgres():
    with closing(Postgres("fsync=off", "max_connections=300")) as postgres:
        yield postgres


def statuses(replica):
    said = {"messages": [{"role": "user", "content": "I live in Lisbon."}]}
    answers = [replica.ana.get("/api/facts"), replica.ana.post("/api/add", json=said), replica.ana.get("/readyz")]
    assert all("127.0.0.1" not in answer.text for answer in answers)
    assert all(answer.headers["retry-after"] for answer in answers if answer.status_code == 503)
    return [answer.status_code for answer in (*answers, replica.ana.get("/healthz"))]


def test_while_the_database_is_down_requests_get_503_and_then_the_hub_recovers(own_postgres, cluster_on):
    one = cluster_on(own_postgres.database()).replica()
    one.ana.timeout = 10  # no request may wait for the database to come back
    assert one.ana.get("/api/facts").status_code == 200
    own_postgres.crash()
    for _ in range(3):
        assert statuses(one) == [503, 503, 503, 200]
        time.sleep(0.5)
    own_postgres.start()
    eventually(lambda: statuses(one) == [200] * 4)
    eventually(lambda: "Lisbon" in one.ana.get("/api/persona").text)


def test_a_database_that_hangs_hangs_no_request(own_postgres, cluster_on):
    one = cluster_on(own_postgres.database()).replica()
    one.ana.timeout = 20
    assert one.ana.get("/api/facts").status_code == 200
    first = int((own_postgres.folder / "data/postmaster.pid").read_text().split()[0])
    os.kill(first, signal.SIGSTOP)
    processes = [first, *map(int, Path(f"/proc/{first}/task/{first}/children").read_text().split())]
    try:
        for each in processes:
            os.kill(each, signal.SIGSTOP)
        assert one.ana.get("/api/facts").status_code == 503
    finally:
        for each in processes:
            os.kill(each, signal.SIGCONT)
    eventually(lambda: statuses(one) == [200] * 4)


def test_no_acknowledged_write_is_lost_or_doubled_while_replicas_are_killed(own_postgres, tmp_path, size):
    report = storm(own_postgres, tmp_path, kills=size(9, 50))
    print(report)
    assert report.read_elsewhere > report.kills
    assert not report.faults
