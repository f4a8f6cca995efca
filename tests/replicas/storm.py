"""Three replicas take 32 clients' writes, while they are killed in turn and PostgreSQL crashes."""

import random
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field

import httpx
from serving import client_of, eventually

from memfs import Memory
from memfs.server.hub import open_hub

ACCOUNTS = [f"user{number}" for number in range(6)]
CLIENTS = 32
BETWEEN_KILLS = 10  # writes that a replica acknowledges, at the least
MARK = re.compile(r"zq\d+x\d+z")


@dataclass
class Report:
    kills: int = 0
    acknowledged: int = 0
    read_elsewhere: int = 0
    refused: int = 0
    faults: list = field(default_factory=list)


class Replica:
    def __init__(self, place, cache):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.place, self.cache, self.url, self.log = place, cache, f"http://127.0.0.1:{self.port}", f"{cache}.log"
        self.taken = 0
        self.start()

    def start(self):
        options = ["--hub", self.place, "--cache", self.cache, "--port", self.port, "--workers", 1]
        with open(self.log, "a") as log:  # noqa: PTH123
            self.process = subprocess.Popen([sys.executable, "-m", "memfs", "serve", *map(str, options)], stderr=log)

    def close(self):
        self.process.kill()
        self.process.wait()

    def is_ready(self):
        if self.process.poll() is not None:  # it was started while the database was down
            self.start()
        with suppress(httpx.HTTPError), client_of(self.url) as client:
            return client.get("/readyz").status_code == 200
        return False


def storm(postgres, folder, kills):
    place, report, over = postgres.database(), Report(), threading.Event()
    with ExitStack() as stack:
        hub = stack.enter_context(closing(open_hub(place)))
        for name in ACCOUNTS:
            hub.add_account(name, "user", {})
        keys = {name: hub.issue_key(name)[0] for name in ACCOUNTS}
        replicas = [stack.enter_context(closing(Replica(place, folder / f"cache{n}"))) for n in range(3)]
        eventually(lambda: all(replica.is_ready() for replica in replicas))
        with ThreadPoolExecutor(CLIENTS) as pool:
            clients = [pool.submit(_write, n, keys, replicas, report, over) for n in range(CLIENTS)]
            try:
                _harass(postgres, replicas, kills, report)
            finally:
                over.set()
        written = [write for client in clients for write in client.result()]
        report.acknowledged = len(written)
        replicas.append(stack.enter_context(closing(Replica(place, folder / "empty"))))
        eventually(lambda: all(replica.is_ready() for replica in replicas))
        for name in ACCOUNTS:
            report.faults += _differences(name, keys[name], replicas)
            hub.export(name, folder / name)
            report.faults += _losses(folder / name, [write[1:] for write in written if write[0] == name])
    report.faults += [log.name for log in folder.glob("*.log") if "Traceback" in log.read_text()]
    return report


def _harass(postgres, replicas, kills, report):
    rng = random.Random(0)
    for kill in range(kills):
        victim = replicas[kill % 3]
        before = victim.taken
        eventually(lambda: victim.is_ready() and victim.taken >= before + BETWEEN_KILLS)  # noqa: B023
        time.sleep(rng.random() / 2)
        victim.close()
        report.kills += 1
        if kill % 5 == 4:  # the whole machine is replaced
            shutil.rmtree(victim.cache, ignore_errors=True)
        victim.start()
        if kill in (kills // 3, 2 * kills // 3):
            postgres.crash()
            time.sleep(1)
            postgres.start()


def _write(number, keys, replicas, report, over):
    """Each write is sent once, and one that is acknowledged is then read from another replica."""
    rng, written = random.Random(number), []
    with client_of("") as client:
        for turn in range(10**6):
            if over.is_set():
                break
            name, mark, (here, there) = rng.choice(ACCOUNTS), f"zq{number}x{turn}z", rng.sample(replicas, 2)
            client.headers["Authorization"] = f"Bearer {keys[name]}"
            route, body = "add", {"messages": [{"role": "user", "content": f"I visited {mark} last week."}]}
            if rng.random() < 0.25:
                route, body = "remember", {"text": f"The job {mark} runs at night."}
            if answer := _answer(report, client.post, f"{here.url}/api/{route}", json=body):
                written.append((name, id := answer.get("id") or answer["ids"][0], mark))
                here.taken += 1
                if read := _answer(report, client.get, f"{there.url}/api/read/{id}"):
                    report.read_elsewhere += 1
                    report.faults += [] if mark in str(read) else [f"{id} reads wrongly"]
    return written


def _answer(report, send, url, **body):
    with suppress(httpx.TransportError):
        if (answer := send(url, **body)).status_code == 200:
            return answer.json()
        report.faults += [] if answer.status_code == 503 else [f"{url}: {answer.status_code} {answer.text}"]
    report.refused += 1
    time.sleep(0.2)
    return None


def _differences(name, key, replicas):
    with ExitStack() as stack:
        clients = [stack.enter_context(client_of(replica.url, key)) for replica in replicas]
        eventually(lambda: not clients[0].get("/api/status").json().get("undistilled", 1), 300)
        listed = [client.get("/api/facts?history=true&limit=1000").raise_for_status().json() for client in clients]
    if any(each != listed[0] for each in listed):
        yield f"the replicas list other facts for {name}"
    yield from (f"{fact['id']} was retracted" for fact in listed[0]["items"] if fact["status"] == "retracted")


def _losses(root, written):
    stored = Counter(mark for log in root.glob("raw/*/*.jsonl") for mark in MARK.findall(log.read_text()))
    yield from (f"{mark} is stored {count} times" for mark, count in stored.items() if count > 1)
    with Memory(root) as memory:
        yield from (f"{mark} is lost" for id, mark in written if not stored[mark] or mark not in memory.read(id))
        yield from memory.check().problems
