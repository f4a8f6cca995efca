"""How soon a save is searchable, and what an edit and the catch-up scan cost among 100 and 10,000 notes.

python benchmarks/edits.py
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from memfs import Memory

SIZES = (100, 10_000)
SAVES = 30


def fill(root: Path, notes: int) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnoprstuvw", k=chance.randint(3, 9))) for _ in range(5000)]
    for number in range(notes):
        path = root / f"folder {number // 100}" / f"Note {number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join(" ".join(chance.choices(words, k=50)) for _ in range(4)))


def seconds(work: Callable[[int], object]) -> float:
    times = []
    for number in range(SAVES):
        time.sleep(0.05)
        started = time.perf_counter()
        work(number)
        times.append(time.perf_counter() - started)
    return median(times)


def measure(root: Path, notes: int) -> dict[str, float]:
    fill(root, notes)
    note = root / "folder 0" / "Note 0.md"
    with Memory.init(root) as memory:
        fact = memory.remember("The mast is 0 metres high.")
        scene = root / memory.scenes()[0].path

        def edit_note(number: int) -> None:
            note.write_text(f"Revision {number} of this note.")
            assert memory.sync([note])

        figures = {"take in one note": seconds(edit_note), "scan, nothing changed": seconds(lambda _: memory.sync())}
    command = [sys.executable, "-m", "memfs", "watch", "--vault", str(root)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as watcher:
        lines = watcher.stdout or iter(())

        def saved(path: Path, text: str, printed: str) -> None:
            """The watcher prints a change once it is in the index."""
            path.write_text(text)
            next(line for line in lines if printed in line)

        def edit_bullet(number: int) -> None:
            saved(scene, scene.read_text().replace(f"is {number} metres", f"is {number + 1} metres"), fact.id)

        try:
            next(lines)
            figures["save to searchable, a note"] = seconds(lambda n: saved(note, f"Watched {n}.", note.name))
            figures["save to searchable, a bullet"] = seconds(edit_bullet)
        finally:
            watcher.terminate()
    return figures


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"MEMFS_EMBEDDER": "off", "MEMFS_HOME": f"{folder}/home"}
        small, large = (measure(Path(folder, str(notes)), notes) for notes in SIZES)
    print(f"{'median of ' + str(SAVES):32}{SIZES[0]:>7,} notes{SIZES[1]:>8,} notes   ratio")
    for name in small:
        print(f"{name:32}{small[name] * 1000:10.1f} ms{large[name] * 1000:11.1f} ms{large[name] / small[name]:8.2f}")


if __name__ == "__main__":
    main()
