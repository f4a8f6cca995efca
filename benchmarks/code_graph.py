"""How fast the code graph indexes a folder, takes in one changed file, and answers. It works on a copy.

python benchmarks/code_graph.py FOLDER [--peer path/to/codegraph]

The peer is the command of the npm package `@colbymchenry/codegraph`. Memory is measured on Linux only.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from tree_sitter import Parser

from memfs.projects.code import CodeGraph
from memfs.projects.code.answers import ACTIONS, answer
from memfs.projects.code.languages import grammar_of
from memfs.projects.code.parsing import grammar
from memfs.projects.listing import UNSURE, listing

RANKS = (0, 10, 100, 1000)  # the symbols that are asked about, by how much they are used
REPEATS = 5


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def resident(process: str) -> int:
    """The bytes of a process and all of its descendants."""
    with suppress(OSError):
        pages = int(Path("/proc", process, "statm").read_text().split()[1])
        children = [
            it for task in Path("/proc", process, "task").iterdir() for it in (task / "children").read_text().split()
        ]
        return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(resident, children))
    return 0


def with_peak(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds, and megabytes."""
    sizes, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            sizes.append(resident(str(os.getpid())))

    threading.Thread(target=watch, daemon=True).start()
    seconds = timed(work)
    done.set()
    return seconds, max(sizes) / 1e6


def parse_only(root: Path, paths: list[str]) -> None:
    for path in paths:
        Parser(grammar(grammar_of(path))).parse((root / path).read_bytes())


def run_peer(command: Path, root: Path) -> None:
    quiet = {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0", "HOME": str(root.parent), "PATH": os.environ["PATH"]}
    subprocess.run(
        [command, "init", "--yes", root], env=quiet, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    )


def queries(graph: CodeGraph) -> None:
    ranked = graph.ranked(limit=None)
    symbols = [ranked[rank] for rank in RANKS if rank < len(ranked)]
    for action in ACTIONS:
        targets = {"outline": [it.path for it in symbols], "map": ["", symbols[0].name]}
        first, warm = [], []
        for target in targets.get(action, [f"{it.path}:{it.qualified}" for it in symbols]):
            graph.close()
            first.append(timed(ask := partial(answer, graph, action, target)))
            warm.append(statistics.median(timed(ask) for _ in range(REPEATS)))
        cold = ", ".join(f"{seconds * 1000:,.0f}" for seconds in first)
        print(f"{action}: warm at most {max(warm) * 1000:.1f} ms; with empty caches {cold} ms", flush=True)


def measure(root: Path, peer: Path | None) -> None:
    graph = CodeGraph(root.parent / "graph.db")

    def update() -> None:
        graph.update(root, listing(root))

    seconds, peak = with_peak(update)
    paths = sorted(graph.paths(), key=lambda path: (root / path).stat().st_size)
    lines = sum((root / path).read_bytes().count(b"\n") for path in paths)
    print(f"{len(paths):,} files, {lines:,} lines, {graph.counts()[1]:,} symbols")
    print(f"first index: {seconds:.1f} s, {peak:.0f} MB, a database of {graph.database.stat().st_size / 1e6:.0f} MB")
    print(f"that is {seconds / timed(partial(parse_only, root, paths)):.2f} times a bare parse in one process")
    if peer:
        theirs, peak = with_peak(partial(run_peer, peer.resolve(), root))
        print(
            f"the peer: {theirs:.1f} s, {peak:.0f} MB with this process; ours takes {seconds / theirs:.2f} of its time"
        )
    print(f"nothing changed: {timed(update) * 1000:.0f} ms")
    for label, path in (("median", paths[len(paths) // 2]), ("99th-percentile", paths[len(paths) * 99 // 100])):
        (root / path).write_bytes((root / path).read_bytes() + b"\n")
        print(f"one changed file, of {label} size: {timed(update) * 1000:.0f} ms", flush=True)
    queries(graph)
    graph.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(arguments.folder, Path(scratch, "copy", arguments.folder.resolve().name), symlinks=True)
        while UNSURE in listing(copy).values():  # a fresh copy is read again on every update
            time.sleep(0.5)
        measure(copy, arguments.peer)
