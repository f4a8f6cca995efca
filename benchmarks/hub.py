"""A hub under load: errors, lost writes, latencies and the server's peak memory.

    python benchmarks/hub.py [--vaults 200] [--clients 32] [--requests 50] [--messages 200]
                             [--workers N] [--postgres URL] [--whole]

The accounts and their conversations are made up. They form teams of ten, and each shares a scene with its team, so a
recall searches ten vaults. Clients send without a pause, each time as a random account. The server is then killed, and
every acknowledged write is looked for in the files. The embedder is the one configured on this machine.

With --postgres the hub is first moved into that empty database. With --whole each shares all of its vault.
"""

import argparse
import http.client
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

from memfs import Memory
from memfs.server.hub import Hub, open_hub
from memfs.server.hub.registry import Share

TEAM = 10
MIX = {"recall": 40, "facts": 10, "trace": 15, "add": 25, "remember": 10}
SERVICES = ["billing", "search", "checkout", "mailer", "gateway", "reports", "inventory", "login", "export", "ledger"]
SETTINGS = ["timeout", "retry limit", "batch size", "cache size", "pool size", "queue depth"]
PLACES = ["Ghent", "Porto", "Tartu", "Graz", "Lyon", "Turku", "Split", "Cork"]
MARK = re.compile(r"zq\d+x\d+z")


def sentence(rng: random.Random) -> str:
    service, setting, number = rng.choice(SERVICES), rng.choice(SETTINGS), rng.randrange(2, 900)
    return rng.choice(
        [
            f"We decided that the {service} {setting} is {number}.",
            f"Why does the {service} service fail after {number} requests? It may be the {setting}.",
            f"I visited {rng.choice(PLACES)} last week to talk about the {service} service with {number} customers.",
            f"Could you check the {setting} of {service} against ticket {number}, and tell me what you find?",
        ]
    )


def found_hub(folder: Path, vaults: int, messages: int) -> tuple[Hub, dict[str, str], dict[str, str]]:
    """The hub, and each account's key and one of its facts. Every team is a copy of the first."""
    hub, keys, facts, scenes = Hub(folder / "hub"), {}, {}, {}
    for number in range(vaults):
        name, team, model = f"user{number}", f"team{number // TEAM}", folder / f"model{number % TEAM}"
        if number % TEAM == 0:
            hub.create_team(team)
        if number < TEAM:
            scenes[model] = fill(model, random.Random(number), messages)
        shutil.copytree(model, hub.vault(name))
        hub.add_account(name, "user", {team: []}, adopt=True)
        hub.share(Share(vault=name, page=scenes[model][0], visibility="team"))
        keys[name], facts[name] = hub.issue_key(name)[0], scenes[model][1]
    return hub, keys, facts


def fill(root: Path, rng: random.Random, messages: int) -> tuple[str, str]:
    with Memory.init(root) as memory:
        for start in range(0, messages, 20):
            turns = [{"role": ("user", "assistant")[turn % 2], "content": sentence(rng)} for turn in range(20)]
            memory.add(turns, f"talk-{start}")
        for service in SERVICES:
            fact = memory.remember(f"The {service} {rng.choice(SETTINGS)} is {rng.randrange(2, 900)}.")
        memory.distill()
        return max(memory.scenes(), key=lambda scene: memory.read(scene.id).count(" is ")).id, fact.id


class Client:
    def __init__(self, address: str, keys: dict[str, str], facts: dict[str, str], number: int) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=300)
        self.keys, self.facts, self.number, self.rng = keys, facts, number, random.Random(number)
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.written: list[tuple[str, str, str]] = []  # account, id, and a word that only this write holds

    def ask(self, account: str, path: str, body: object = None) -> dict:
        headers = {"Authorization": f"Bearer {self.keys[account]}", "Content-Type": "application/json"}
        self.connection.request("POST" if body else "GET", path, json.dumps(body).encode() if body else None, headers)
        answer = self.connection.getresponse()
        text = answer.read()
        if answer.status != 200:
            raise OSError(f"{path}: {answer.status} {text[:200]!r}")
        return json.loads(text)

    def run(self, requests: int) -> "Client":
        for turn, verb in enumerate(self.rng.choices(list(MIX), list(MIX.values()), k=requests)):
            started = time.perf_counter()
            try:
                self.act(verb, self.rng.choice(list(self.keys)), f"zq{self.number}x{turn}z")
                self.seconds[verb].append(time.perf_counter() - started)
            except (OSError, http.client.HTTPException) as error:
                self.errors.append(str(error))
                self.connection.close()
        return self

    def act(self, verb: str, account: str, mark: str) -> None:
        service, setting = self.rng.choice(SERVICES), self.rng.choice(SETTINGS)
        if verb == "add":
            body = {"messages": [{"role": "user", "content": f"{sentence(self.rng)} See {mark}."}], "session": "live"}
            self.written.append((account, self.ask(account, "/api/add", body)["ids"][0], mark))
        elif verb == "remember":
            fact = self.ask(account, "/api/remember", {"text": f"The {service} job {mark} runs at night."})
            self.written.append((account, fact["id"], mark))
        else:
            question = urlencode({"query": f"What is the {service} {setting}?"})
            paths = {"recall": f"recall?{question}", "facts": "facts?limit=20", "trace": f"trace/{self.facts[account]}"}
            self.ask(account, f"/api/{paths[verb]}")


def settle(client: Client) -> float:
    """Seconds until every vault is distilled and embedded."""
    started = time.perf_counter()
    client.connection.close()  # it may have idled past the server's patience
    for account in client.keys:
        while (status := client.ask(account, "/api/status"))["undistilled"] or status["unembedded"]:
            if status["problems"]:
                sys.exit(f"{account}: {status['problems']}")
            time.sleep(0.2)
    return time.perf_counter() - started


def team_against_own(client: Client) -> str:
    """The same questions in turn, over all that an account reads and over its own vault, once both are warm."""
    seconds = defaultdict(list)
    for account in list(client.keys)[::TEAM]:
        for turn, service in enumerate(["warming", *SERVICES]):
            for name, more in (("team", {}), ("own", {"vault": account})):
                question = {"query": f"What is the {service} {SETTINGS[turn % len(SETTINGS)]}?", **more}
                started = time.perf_counter()
                client.ask(account, f"/api/recall?{urlencode(question)}")
                seconds[name] += [time.perf_counter() - started] * bool(turn)
    team, own = (median(seconds[name]) * 1000 for name in ("team", "own"))
    return f"a recall over {TEAM} vaults takes {team:.1f} ms, {team / own:.2f} times one over a single vault"


def moved(source: str, target: str) -> None:
    with closing(open_hub(source)) as old, closing(open_hub(target)) as new:
        new.take_over(old, lambda _: None)


def lost_writes(hub: Hub, written: list[tuple[str, str, str]]) -> int:
    """A write counts as lost unless its words are in its own vault's raw log once, in no other, and its id reads."""
    stored = Counter(
        (log.parents[2].name, mark)
        for log in hub.vaults.glob("*/raw/*/*.jsonl")
        for mark in MARK.findall(log.read_text())
    )
    anywhere, by_account, lost = Counter(mark for _, mark in stored), defaultdict(list), 0
    for account, id, mark in written:
        by_account[account].append((id, mark))
    for account, writes in by_account.items():
        with Memory(hub.vault(account)) as memory:
            lost += sum(
                stored[account, mark] != 1 or anywhere[mark] != 1 or mark not in memory.read(id) for id, mark in writes
            )
    return lost


def resources(pid: int) -> str:
    """Of the server's processes together."""
    try:
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
        folders = [Path(f"/proc/{each}") for each in (pid, *children.split())]
        status = "".join((folder / "status").read_text() for folder in folders)
        files = sum(len(list((folder / "fd").iterdir())) for folder in folders)
    except OSError:
        return "peak memory is measured on Linux only"
    peak, threads = (sum(map(int, re.findall(rf"{name}:\s*(\d+)", status))) for name in ("VmHWM", "Threads"))
    return f"peak memory {peak / 1024:.0f} MiB, {threads} threads, {files} open files"


def report(alone: Client, clients: list[Client], seconds: float) -> None:
    print(f"{'ms':10}{'alone p50':>10}{'p50':>8}{'p95':>8}{'p99':>8}{'count':>8}")
    for verb in MIX:
        quiet, busy = sorted(alone.seconds[verb]), sorted(each for client in clients for each in client.seconds[verb])
        if quiet and busy:
            shares = "".join(f"{busy[int(share * len(busy))] * 1000:8.0f}" for share in (0.5, 0.95, 0.99))
            print(f"{verb:10}{quiet[len(quiet) // 2] * 1000:10.0f}{shares}{len(busy):8}")
    rate = sum(len(times) for client in clients for times in client.seconds.values()) / seconds
    quiet_rate = sum(map(len, alone.seconds.values())) / sum(map(sum, alone.seconds.values()))
    print(f"{rate:.0f} requests a second, {rate / quiet_rate:.2f} times one client's rate")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("vaults", 200), ("clients", 32), ("requests", 50), ("messages", 200)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--workers")
    parser.add_argument("--postgres", metavar="URL")
    parser.add_argument("--whole", action="store_true")
    size = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="memfs-hub-") as folder:
        os.environ["XDG_STATE_HOME"] = f"{folder}/state"
        hub, keys, facts = found_hub(Path(folder), size.vaults, size.messages)
        for name in keys if size.whole else ():
            hub.share(Share(vault=name, visibility="team"))
        if size.postgres:
            moved(hub.place, size.postgres)
        command = [sys.executable, "-m", "memfs", "serve", "--hub", size.postgres or hub.root, "--port", "0"]
        command, log = command + (["--workers", size.workers] if size.workers else []), Path(folder, "log")
        with log.open("w") as errors, subprocess.Popen(command, stderr=errors) as server:
            try:
                while not (address := re.search(r"http://\S+", log.read_text())):
                    if server.poll() is not None:
                        sys.exit(log.read_text())
                    time.sleep(0.1)
                alone, *clients = (Client(address[0], keys, facts, number) for number in range(size.clients + 1))
                settle(alone)
                for account in list(keys)[::TEAM]:  # the first recall loads the model and the catalogs
                    alone.act("recall", account, "")
                alone.run(size.requests)
                started = time.perf_counter()
                with ThreadPoolExecutor(size.clients) as pool:
                    list(pool.map(lambda client: client.run(size.requests), clients))
                seconds, lag = time.perf_counter() - started, settle(alone)
                used, embedder = resources(server.pid), alone.ask("user0", "/api/status")["embedder"]
                spanning = team_against_own(alone)
            finally:
                server.kill()
        failed = [error for client in (alone, *clients) for error in client.errors]
        written = [write for client in (alone, *clients) for write in client.written]
        if size.postgres:
            moved(size.postgres, (hub := Hub(Path(folder, "back"))).place)
        lost = lost_writes(hub, written)
        print(f"{size.vaults} vaults of {size.messages} messages, {size.clients} clients, embedder {embedder}")
        report(alone, clients, seconds)
        print(spanning)
        print(f"all was distilled {lag:.0f} s after the last request; {used}")
        print(f"{len(failed)} errors, {lost} of {len(written)} writes lost", *failed[:5], sep="\n")
        print(*log.read_text().splitlines()[1:20], sep="\n")
    sys.exit(bool(failed or lost))


if __name__ == "__main__":
    main()
