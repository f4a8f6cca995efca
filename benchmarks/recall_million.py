"""Time, memory and disk for a million events, with made-up text and vectors. The made-up events are not distilled.

python benchmarks/recall_million.py DATA [--events 1000000]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import big_vault
from recall_speed import compare, timed

from memfs import Memory


def gigabytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds locomo.json and chat.json")
    parser.add_argument("--events", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        vault = Path(scratch)
        with Memory.init(vault) as memory:
            asked, filler = big_vault.add_locomo(memory, options.data)[::4], big_vault.Filler(options.data)
            start = time.perf_counter()
            big_vault.fill(memory, filler, options.events, distill=False)
            print(
                f"{memory.status().events:,} events stored in {time.perf_counter() - start:.0f} s",
                flush=True,
            )
            compare({"recall, raw": lambda query: memory.recall(query, depth="raw").text}, asked)
        index = gigabytes(vault / ".memfs")
        print(f"disk: {gigabytes(vault) - index:.2f} GB of files, {index:.2f} GB of index")
        command = [sys.executable, "-m", "memfs", "recall", "--vault", vault, asked[0][0]]
        print(f"from a cold process: {timed(subprocess.check_output, command)[0] / 1000:.1f} s")
        queries = "\n".join(query for query, _ in asked)
        peak = subprocess.check_output([sys.executable, big_vault.__file__, vault], input=queries, text=True)
        print(f"a process that recalls peaks at {float(peak):.0f} MB")


if __name__ == "__main__":
    main()
