"""What a purge costs for an output of 1,000 lines and of 10,000, whole and by one string. It holds the lock throughout.

python benchmarks/purge.py
"""

import os
import tempfile
import time
from statistics import median

from memfs import Memory

SIZES = (1_000, 10_000)
RUNS = 21


def seconds(lines: int, by_text: bool) -> float:
    log = "".join(f"2026-03-01T10:00:00Z INFO worker request id={n * 7919} for Quillamina done\n" for n in range(lines))
    with tempfile.TemporaryDirectory() as folder, Memory.init(folder) as memory:
        task = memory.task("serve")
        task.offload(log, tool="bash", arguments={"command": "cat server.log"})
        task.finish()
        memory.distill()
        started = time.perf_counter()
        memory.purge(text="Quillamina") if by_text else memory.purge(task.steps[0].node_id)
        spent = time.perf_counter() - started
        assert "Quillamina" not in memory.read(task.steps[0].node_id)
    return spent


if __name__ == "__main__":
    os.environ["MEMFS_EMBEDDER"] = "off"
    seconds(10, False)  # loads the code
    for name, by_text in (("The output", False), ("A string on each line", True)):
        runs = [[seconds(lines, by_text) for lines in SIZES] for _ in range(RUNS)]  # in turn, so drift hits both
        small, large = map(median, zip(*runs, strict=True))
        print(f"{name:24}{small:6.2f} s {large:6.2f} s {large / small:5.1f}× for ten times the lines")
