"""How often a change replaces the old statement, and how often a look-alike leaves it standing.

    python benchmarks/changes.py [PAIRS]

Each line of PAIRS is `KIND | first | second`, with a letter of KINDS. The two go into a new vault five months apart, as
chat messages. A change may go on with `| question | new value | old value`: it then counts only if the question's first
hit holds the new value, and no current fact gives the old value alone.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from memfs import Memory

KINDS = {"R": "changes", "K": "look-alikes", "T": "endings told in passing", "N": "mentions that end nothing"}
TIMES = ("2026-01-10T09:00Z", "2026-06-10T09:00Z")


def tell(memory, text, time):
    memory.add([{"role": "user", "content": text, "time": time}], session=time)
    memory.distill()


def is_answered(memory, question, new, old):
    stale = any(old in fact.text and new not in fact.text for fact in memory.facts())
    return not stale and any(new in hit.text for hit in memory.recall(question).hits[:1])


def outcome(first, second, *asked):
    with tempfile.TemporaryDirectory() as folder, Memory.init(Path(folder) / "vault") as memory:
        tell(memory, first, TIMES[0])
        earlier = {fact.id for fact in memory.facts()}
        tell(memory, second, TIMES[1])
        facts = memory.facts(history=True)
        if any(fact.status == "superseded" for fact in facts):
            return "replaced" if not asked or is_answered(memory, *asked) else "replaced, but not answered"
    if not earlier:
        return "the first was no fact"
    return "asked about" if any(fact.rivals or fact.touched_by for fact in facts) else "left standing"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="?", type=Path, default=Path(__file__).with_name("changes.txt"))
    lines = parser.parse_args().pairs.read_text("utf-8").splitlines()
    pairs = [line.split(" | ") for line in lines if line and not line.startswith("#")]
    for label, name in KINDS.items():
        counts = Counter(outcome(*pair) for kind, *pair in pairs if kind == label)
        shown = "; ".join(f"{count} {what}" for what, count in counts.most_common())
        if counts:
            print(f"{counts.total()} {name}: {shown}")


if __name__ == "__main__":
    main()
