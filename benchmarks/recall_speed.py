"""Warm recall against plain hybrid search, and how recall and capture slow down as a vault grows tenfold.

python benchmarks/recall_speed.py DATA [--events 100000] [--keep DIR]

Capture is not timed in vaults that are kept, since it would change them.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean, median

import apsw
import big_vault
import numpy as np
import sqlite_vec
from recall_sets import Question

from memfs import Memory
from memfs.config import MachineSettings
from memfs.index.arrays import units
from memfs.memory import workspace_of
from memfs.providers.embedders import embedder_for

QUERIES = 200
DEPTH = 100  # of each of the hybrid's two lists
ADDS = 40


class Hybrid:
    """The usual search: an sqlite-vec float scan and an FTS5 OR, joined by reciprocal rank. It has the same vectors."""

    def __init__(self, path, memory, embedder):
        self.embedder, self.db = embedder, apsw.Connection(str(path))
        self.db.enable_load_extension(True)
        self.db.load_extension(sqlite_vec.loadable_path())
        self.db.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize='porter unicode61')")
        self.db.execute("CREATE VIRTUAL TABLE meanings USING vec0(vector float[384])")
        index = workspace_of(memory).store.index.db
        self.origin = np.frombuffer(index.value("SELECT value FROM search_state WHERE name = 'origin'"), np.float32)
        rows = index.rows(
            "SELECT part, speaker || ': ' || text, vector FROM vectors JOIN parts ON parts.n = part "
            "JOIN docs ON docs.n = doc WHERE layer = 'event'"
        )
        with self.db:
            self.db.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", (row[:2] for row in rows))
            floats = ((row[0], units([row[2]]).tobytes()) for row in rows)
            self.db.executemany("INSERT INTO meanings (rowid, vector) VALUES (?, ?)", floats)

    def search(self, query, characters=4000):
        vector = (self.embedder.embed([query])[0] - self.origin).astype(np.float32)
        any_word = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        near = self.db.execute("SELECT rowid FROM meanings WHERE vector MATCH ? AND k = ?", (vector.tobytes(), DEPTH))
        matching = self.db.execute("SELECT rowid FROM words(?) ORDER BY rank LIMIT ?", (any_word, DEPTH))
        scores = Counter()
        for ranked in (near.fetchall(), matching.fetchall()):
            scores.update({row: 1 / (60 + place) for place, (row,) in enumerate(ranked)})
        texts = (
            self.db.execute("SELECT text FROM words WHERE rowid = ?", (row,)).get for row, _ in scores.most_common(40)
        )
        return "\n".join(texts)[:characters]


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return (time.perf_counter() - start) * 1000, result


def compare(searches, asked):
    """Each search's median milliseconds and share of evidence. They take turns, so a busy machine slows all alike."""
    times, found = {name: [] for name in searches}, {name: [] for name in searches}
    for search in searches.values():
        search("What is there to warm up?")
    for query, evidence in asked:
        for name, search in searches.items():
            milliseconds, text = timed(search, query)
            times[name].append(milliseconds)
            found[name].append(Question(None, query, "", 0, evidence).evidence_in(text))
    for name in searches:
        slow = np.percentile(times[name], 95)
        print(f"{name:34}{median(times[name]):7.1f} ms (95%: {slow:.0f} ms), evidence {fmean(found[name]):.3f}")
    return {name: median(values) for name, values in times.items()}


def capture(memories, asked):
    """The median time of one `add` and `distill`, in each vault."""

    def one(memory, text):
        memory.add([{"role": "user", "name": "Noor", "content": text}], session="today")
        memory.distill()

    texts = [next(iter(evidence.values())) for _, evidence in asked[:ADDS]]
    return [
        median(column) for column in zip(*([timed(one, m, text)[0] for m in memories] for text in texts), strict=True)
    ]


def arguments(description, events):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds locomo.json and chat.json")
    parser.add_argument("--events", type=int, default=events)
    parser.add_argument("--keep", type=Path, help="keep the vaults here, and use them again if they are there")
    return parser.parse_args()


def main():
    options = arguments(__doc__, 100_000)
    with tempfile.TemporaryDirectory() as scratch:
        folder, embedder = options.keep or Path(scratch), embedder_for(MachineSettings())
        big_vault.built(folder / "small", options.data, options.events // 10)
        asked = big_vault.built(folder / "large", options.data, options.events)
        asked = asked[:: len(asked) // QUERIES + 1]
        with Memory(folder / "small") as small, Memory(folder / "large") as large:
            index = workspace_of(large).store.index
            print(f"{index.events.count():,} events, {sum(index.facts.counts().values()):,} facts", flush=True)
            times = compare(
                {
                    "plain hybrid search": Hybrid(Path(scratch, "hybrid.db"), large, embedder).search,
                    "recall": lambda query: large.recall(query).text,
                    "recall, raw": lambda query: large.recall(query, depth="raw").text,
                    "recall, a tenth of the events": lambda query: small.recall(query).text,
                },
                asked,
            )
            adds = None if options.keep else capture([small, large], asked)
        queries = "\n".join(query for query, _ in asked)
        peak = subprocess.check_output([sys.executable, big_vault.__file__, folder / "large"], input=queries, text=True)
    print(f"recall is {times['plain hybrid search'] / times['recall']:.1f}x as fast as plain hybrid search (bar: 10)")
    print(f"a process that recalls peaks at {float(peak):.0f} MB (bar: 500)")
    print(
        f"ten times the events: recall takes {times['recall'] / times['recall, a tenth of the events']:.2f}x (bar: 3)"
    )
    if adds:
        print(f"add and distill take {adds[1] / adds[0]:.2f}x, {adds[0]:.0f} ms to {adds[1]:.0f} ms (bar: 1.5)")


if __name__ == "__main__":
    main()
