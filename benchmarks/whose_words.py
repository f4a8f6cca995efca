"""What becomes of pasted words, of a person's own, and of their requests not to keep or to forget something.

    python benchmarks/whose_words.py [MESSAGES]

Each `message` goes into a new vault, a day after its `fact` if it has one. What counts is the fate of the facts that
hold its `marker`.
"""

import argparse
import json
import os
import tempfile
from collections import Counter
from pathlib import Path

from memfs import Memory

FATES = ("current", "in question", "waiting", "no fact")


def fate(message: str, marker: str, fact: str | None = None) -> str:
    with tempfile.TemporaryDirectory() as folder, Memory.init(folder) as memory:
        for day, text in enumerate(filter(None, (fact, message)), 1):
            turns = (("user", text), ("assistant", "Okay."))
            memory.add([{"role": role, "content": said, "time": f"2026-03-0{day}"} for role, said in turns], str(day))
            memory.distill()
        first = (each for each in memory.facts(history=True) if each.session == "1")
        marked = [each for each in first if marker.lower() in f"{each.text} {each.spans[0].quote}".lower()]
    fates = {"in question" if each.questioned else each.status for each in marked}
    return next((each for each in FATES if each in fates), "no fact")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", nargs="?", type=Path, default=Path(__file__).with_name("whose-words.json"))
    kinds = json.loads(parser.parse_args().messages.read_text("utf-8"))
    kinds.pop("about", None)
    os.environ["MEMFS_EMBEDDER"] = "off"
    print(f"{'':14}", *(f"{name:>12}" for name in FATES))
    for kind, items in kinds.items():
        counts = Counter(fate(**item) for item in items)
        print(f"{kind:14}", *(f"{counts[name]:12}" for name in FATES))
