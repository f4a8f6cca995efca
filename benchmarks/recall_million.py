"""Time, memory and disk for a million events, with made-up text and vectors. The made-up events are not distilled.

python benchmarks/recall_million.py DATA [--events 1000000] [--keep DIR]
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import big_vault
from cold_start import MEMFS, RUNS, compile_memfs, seconds
from recall_speed import arguments, compare

from memfs import Memory

FEW = 10_000  # events


def gigabytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e9


def main():
    options = arguments(__doc__, 1_000_000)
    with tempfile.TemporaryDirectory() as scratch:
        small, large = ((options.keep or Path(scratch)) / name for name in ("small", "large"))
        big_vault.built(small, options.data, FEW, distill=False)
        asked = big_vault.built(large, options.data, options.events, distill=False)[::4]
        with Memory(large) as memory:
            compare({"recall, raw": lambda query: memory.recall(query, depth="raw").text}, asked)
        index = gigabytes(large / ".memfs")
        print(f"disk: {gigabytes(large) - index:.2f} GB of files, {index:.2f} GB of index")
        compile_memfs()
        rounds = [
            [seconds(*MEMFS, "recall", query, "--vault", vault) for vault in (small, large)]
            for query, _ in asked[:: len(asked) // (2 * RUNS)]
        ]
        few, many = map(median, zip(*rounds, strict=True))
        print(f"from a cold process: {many:.2f} s, and {few:.2f} s among {FEW:,} events: {many / few:.2f}x (bar: 2)")
        queries = "\n".join(query for query, _ in asked)
        peak = subprocess.check_output([sys.executable, big_vault.__file__, large], input=queries, text=True)
        print(f"a process that recalls peaks at {float(peak):.0f} MB")


if __name__ == "__main__":
    main()
