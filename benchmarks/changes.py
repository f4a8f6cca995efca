"""How often a change replaces the old statement, and how often a look-alike leaves it standing.

    python benchmarks/changes.py [PAIRS]

Each line of PAIRS is `R | first | second` or `K | first | second`. The two go into a new vault five months apart:
once as chat messages, and once through `remember`.
"""

import argparse
import os
import tempfile
from collections import Counter
from pathlib import Path

from memfs import Memory

TIMES = ("2026-01-10T09:00Z", "2026-06-10T09:00Z")


def as_chat(memory, text, time):
    memory.add([{"role": "user", "content": text, "time": time}], session=time)
    memory.distill()


def as_statement(memory, text, time):
    memory.remember(text, valid_at=time)


def outcome(store, first, second):
    with tempfile.TemporaryDirectory() as folder, Memory.init(Path(folder) / "vault") as memory:
        store(memory, first, TIMES[0])
        earlier = {fact.id for fact in memory.facts()}
        store(memory, second, TIMES[1])
        facts = memory.facts(history=True)
    if any(fact.status == "superseded" for fact in facts):
        return "replaced"
    if not earlier or all(fact.id in earlier for fact in facts):
        return "one was not kept as a fact"
    return "both kept, and asked about" if any(fact.rivals for fact in facts) else "both kept"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="?", type=Path, default=Path(__file__).with_name("changes-unseen.txt"))
    lines = parser.parse_args().pairs.read_text("utf-8").splitlines()
    pairs = [line.split(" | ") for line in lines if line and not line.startswith("#")]
    os.environ["MEMFS_EMBEDDER"] = "off"
    for way, store in (("chat", as_chat), ("remember", as_statement)):
        for label, name in (("R", "changes"), ("K", "look-alikes")):
            counts = Counter(outcome(store, first, second) for kind, first, second in pairs if kind == label)
            shown = "; ".join(f"{count} {what}" for what, count in counts.most_common())
            print(f"{way}, {counts.total()} {name}: {shown}")


if __name__ == "__main__":
    main()
