"""What one vault costs a hub on PostgreSQL, and what 10,000 accounts cost its registry.

    python benchmarks/hub_capacity.py VAULT URL

VAULT is any distilled vault, and URL an empty database.
"""

import argparse
import os
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from memfs import Memory
from memfs.memory import workspace_of
from memfs.server.hub import contents, keys, open_hub
from memfs.server.hub.registry import Registry, Share
from memfs.server.hub.rules import reaches

ACCOUNTS = 10_000
OPENED = 10
QUERY = "Why did the last release fail?"


@contextmanager
def timing(what):
    started = time.perf_counter()
    yield
    print(f"{what}: {(time.perf_counter() - started) * 1000:,.2f} ms")


def megabytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def one_vault(vault, url, folder):
    with closing(open_hub(url, folder / "first")) as hub:
        hub.add_account("ana", "user", {}, source=vault)
        with Memory(hub.vault("ana")) as memory:
            memory.distill()
            memory.recall(QUERY)
            print(f"{memory.status().events:,} events, in {contents.size_of(memory.path) / 1e6:.1f} MB of files")
        for table in ("pieces", "vectors"):
            print(f"{table}: {hub.database.rows('SELECT pg_total_relation_size(?)', table)[0][0] / 1e6:.1f} MB")
    with closing(open_hub(url, folder / "second")) as hub:
        with timing("from an empty cache to the first recall"), Memory(hub.vault("ana")) as memory:
            workspace_of(memory).embed()
            memory.recall(QUERY)
        print(f"cache: {megabytes(hub.root):.1f} MB")
        before, opened = resident(), []
        with timing(f"opening it from the cache and recalling, {OPENED} times"):
            for _ in range(OPENED):
                opened.append(Memory(hub.vault("ana")))
                opened[-1].recall(QUERY)
        print(f"memory for each: {(resident() - before) / OPENED:.1f} MB")
        for memory in opened:
            memory.close()


def many_accounts():
    registry = Registry()
    for number in range(ACCOUNTS):
        name, team = f"user{number}", f"team{number // 10}"
        registry.accounts[name] = "user"
        registry.teams.setdefault(team, {})[name] = []
        key = keys.issue(name, "", "2026-01-01T00:00:00.000Z")[1]
        registry.keys[key.id] = key
        registry.shares.append(Share(vault=name, page="s-000000000000", visibility="team", teams=(team,)))
    with timing(f"writing a registry of {ACCOUNTS:,} accounts"):
        stored = registry.encode()
    with timing(f"reading its {len(stored) / 1e6:.1f} MB after a change"):
        reaches(registry := Registry.decode(stored), "user0")
    with timing("finding what one account reads"):
        reaches(registry, "user5000")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vault", type=Path)
    parser.add_argument("url")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="memfs-capacity-") as folder:
        os.environ["XDG_STATE_HOME"] = f"{folder}/state"
        one_vault(options.vault, options.url, Path(folder))
    many_accounts()


if __name__ == "__main__":
    main()
