"""Warm recall in a developer's real history, over embedding its query on one thread.

python benchmarks/recall_warm.py DATA [--keep DIR]

Each round is a new process that asks every question once, so no recall gains from having seen its own words before.
"""

import argparse
import json
import multiprocessing
import tempfile
from pathlib import Path
from statistics import fmean, median

from recall_speed import timed

from memfs import Memory
from memfs.memory import workspace_of

ROUNDS = 5


def one_round(vault, questions):
    """The milliseconds of each recall, and of embedding each question. They take turns."""
    with Memory(vault) as memory:
        embed = workspace_of(memory).embedding.embedder.embed
        memory.recall("What is there to warm up?")
        return [(timed(memory.recall, question)[0], timed(embed, [question], 1)[0]) for question in questions]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds history/ and history.json")
    parser.add_argument("--keep", type=Path, help="keep the vault here, and use it again if it is there")
    options = parser.parse_args()
    questions = [item["question"] for item in json.loads((options.data / "history.json").read_text(encoding="utf-8"))]
    with tempfile.TemporaryDirectory() as scratch:
        with Memory.init(vault := options.keep or Path(scratch)) as memory:
            memory.distill() if memory.status().events else memory.ingest(options.data / "history")
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            times = [pair for _ in range(ROUNDS) for pair in pool.apply(one_round, (vault, questions))]
    for name, average in (("median", median), ("mean", fmean)):
        recall, embedding = map(average, zip(*times, strict=True))
        print(f"{name}: recall {recall:.1f} ms, embedding {embedding:.2f} ms: {recall / embedding:.1f}x (bar: 4)")


if __name__ == "__main__":
    main()
