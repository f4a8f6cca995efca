"""How fast memfs attaches a folder, takes in one changed file, and answers new questions. It works on a copy.

python benchmarks/code_graph.py FOLDER [--peer path/to/codegraph]

The peer is the command of the npm package `@colbymchenry/codegraph`. Memory is measured on Linux only.
"""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from random import Random

from memfs import Memory
from memfs.errors import MemfsError
from memfs.projects.code import CodeGraph, Symbol
from memfs.projects.code.languages import is_test
from memfs.projects.listing import UNSURE, listing

QUESTIONS, EDITS, OPENINGS = 100, 40, 10
COMMENTS = {".py": "#", ".pyi": "#", ".pyw": "#"}

Question = tuple[str, str, str]  # its kind, action and target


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


def run_peer(command: Path, root: Path) -> None:
    quiet = {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0", "HOME": str(root.parent), "PATH": os.environ["PATH"]}
    subprocess.run(
        [command, "init", "--yes", root], env=quiet, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    )


def report(title: str, times: dict[str, list[float]]) -> None:
    print(f"\n{title:<44}{'count':>6}{'median':>9}{'90%':>9}{'worst':>9}  (ms)")
    for kind, each in times.items():
        shown = (sorted(each)[int(share * (len(each) - 1) + 0.5)] * 1000 for share in (0.5, 0.9, 1))
        print(f"  {kind:<42}{len(each):>6}{''.join(f'{it:>9,.1f}' for it in shown)}", flush=True)


def rounds(symbols: list[Symbol], chance: Random) -> Iterator[list[Question]]:
    """A question of each kind. None comes twice, and none is about a test, which nothing uses."""
    symbols = [each for each in symbols if not is_test(each.path)]
    names = [f"{each.path}:{each.qualified}" for each in symbols]
    paths, words = {each.path for each in symbols}, {each.name for each in symbols}
    kinds = {
        "find": words, "outline": paths, "callers": names, "callees": names, "impact of a symbol": names,
        "impact of a file": paths, "map of a word": words, "map of a folder": {it.rpartition("/")[0] for it in paths},
    }  # fmt: skip
    left = {kind: chance.sample(sorted(targets), len(targets)) for kind, targets in kinds.items()}
    while True:
        yield [(kind, kind.split()[0], targets.pop()) for kind, targets in left.items() if targets]


def ask(memory: Memory, question: Question) -> float:
    start = time.perf_counter()
    try:
        memory.code(*question[1:])
    except MemfsError as error:
        print(f"refused: {error.message}")
    return time.perf_counter() - start


def edit(root: Path, symbol: Symbol, chance: Random) -> None:
    """Move every line down, and add a call to the body of this function."""
    path = root / symbol.path
    lines = path.read_bytes().splitlines(keepends=True)
    last, comment = lines[symbol.end - 1], COMMENTS.get(path.suffix, "//")
    call = f"added_{chance.getrandbits(32)}(){';' * (comment == '//')}\n".encode()
    lines.insert(symbol.end - 1, last[: len(last) - len(last.lstrip())] + call)
    path.write_bytes(f"{comment} edited\n".encode() + b"".join(lines))


def everyday(memory: Memory, root: Path, graph: CodeGraph) -> None:
    symbols, chance = graph.ranked(limit=None), Random(0)
    questions = rounds(symbols, chance)
    quiet, opened, edited, syncs = (defaultdict[str, list[float]](list) for _ in range(4))
    for question in (each for _ in range(OPENINGS) for each in next(questions)):
        with closing(Memory(memory.path)) as other:
            other.sync()
            opened[question[0]].append(ask(other, question))
    report("The first question of a newly opened vault", opened)
    functions = {it.path: it for it in symbols if it.kind in ("function", "method") and it.end > it.line}
    paths = sorted(path for path in functions if not is_test(path))
    for path in chance.sample(paths, min(EDITS, len(paths))):
        syncs["nothing changed"].append(timed(memory.sync))
        edit(root, functions[path], chance)
        syncs["one changed file"].append(timed(memory.sync))
        asked = [*next(questions), ("the whole map", "map", "")]
        for question in chance.sample(asked, len(asked)):
            edited[question[0]].append(ask(memory, question))
    report("Taking in an edit", syncs)
    report("New questions right after an edit", dict(sorted(edited.items())))
    for question in (each for _ in range(QUESTIONS) for each in next(questions)):
        quiet[question[0]].append(ask(memory, question))
    report("New questions", quiet)


def worst_cases(memory: Memory, root: Path, graph: CodeGraph) -> None:
    top = graph.ranked(limit=50)
    name, hub = f"{top[0].path}:{top[0].qualified}", Counter(each.path for each in top).most_common(1)[0][0]
    times = {action: [ask(memory, ("", action, name))] for action in ("callers", "impact")}
    report(f"The most used: {top[0].qualified}", times)
    others = rounds(graph.ranked(limit=None), Random(1))
    for path in dict.fromkeys([top[0].path, hub]):
        source, symbol = (root / path).read_bytes(), next(each for each in top if each.path == path)
        times, renamed = {}, re.sub(rb"\b%b\b" % re.escape(symbol.name.encode()), b"Renamed", source)
        for step, content in (("renamed", renamed), ("restored", source)):
            (root / path).write_bytes(content)
            times[f"{step}: taking it in"] = [timed(memory.sync)]
            times[f"{step}: then any questions"] = [ask(memory, each) for _ in range(5) for each in next(others)]
        for action in ("callers", "impact"):
            times[f"restored: then its {action}"] = [ask(memory, ("", action, f"{path}:{symbol.qualified}"))]
        report(f"Renaming {symbol.name} in its file", times)
    shutil.copy(root / hub, (root / hub).with_stem("copied"))
    report("A new file", {f"a copy of {Path(hub).name}": [timed(memory.sync)]})


def measure(memory: Memory, root: Path, peer: Path | None) -> None:
    seconds, peak = with_peak(partial(memory.attach, root))
    with closing(CodeGraph(memory.attach(root).code.database)) as graph:
        lines = sum((root / path).read_bytes().count(b"\n") for path in graph.paths())
        print(f"{len(graph.paths()):,} files, {lines:,} lines")
        size = graph.database.stat().st_size / 1e6
        print(f"first index: {seconds:.1f} s, {peak:.0f} MB, a database of {size:.0f} MB", flush=True)
        if peer:
            theirs, peak = with_peak(partial(run_peer, peer.resolve(), root.parents[1] / "peer" / root.name))
            print(f"the peer: {theirs:.1f} s, {peak:.0f} MB with this process; ours takes {seconds / theirs:.2f} of it")
        everyday(memory, root, graph)
        worst_cases(memory, root, graph)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(arguments.folder, Path(scratch, "copy", arguments.folder.resolve().name), symlinks=True)
        if arguments.peer:  # it writes in the folder
            shutil.copytree(copy, Path(scratch, "peer", copy.name), symlinks=True)
        while UNSURE in listing(copy).values():  # a fresh copy is read again on every update
            time.sleep(0.5)
        os.environ |= {"MEMFS_EMBEDDER": "off", "MEMFS_HOME": str(Path(scratch, "home"))}
        with closing(Memory.init(Path(scratch, "vault"))) as vault:
            measure(vault, copy, arguments.peer)
