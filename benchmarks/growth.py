"""How the cost of writing grows: with the facts that a vault has, and with ten times the values, bullets or notes.

python benchmarks/growth.py DATA [--keep DIR] [--only distilling|values|bullets|notes]

There is no embedder, whose fixed cost for each text would hide the growth. Ratios are of the clock, and in brackets of
the processor's time.
"""

import argparse
import os
import random
import shutil
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import big_vault
import numpy as np
from edits import fill as write_notes

from memfs import Memory
from memfs.memory import workspace_of

FACTS = (1000, 50_000)
CONVERSATIONS = 40
START = datetime(2024, 1, 1, tzinfo=UTC)


def timed(work, *arguments):
    """Seconds of the clock and of the processor."""
    start = np.array([time.perf_counter(), time.process_time()])
    work(*arguments)
    return np.array([time.perf_counter(), time.process_time()]) - start


def report(name, small, large, bar):
    clock, processor = large / small
    print(f"{name:58}{small[0]:7.3f} s{large[0]:8.3f} s{clock:6.2f}x ({processor:.2f}x; bar: {bar})", flush=True)


def grow(vault, filler, facts):
    with Memory.init(vault) as memory:
        workspace = workspace_of(memory)
        while (lacking := facts - sum(workspace.store.index.facts.counts().values())) > 0:
            for _ in range(min(lacking // big_vault.TURNS + 1, 200)):
                workspace.add(filler.conversation())
            memory.distill()


def distilling(data, kept, scratch):
    """The same new conversations go to a copy of each vault in turn. The mean counts the rare slow one too."""
    filler, times = big_vault.Filler(data), []
    new = [filler.conversation() for _ in range(CONVERSATIONS + 1)]
    for facts in FACTS:
        if not (vault := kept / f"{facts} facts").exists():
            shutil.rmtree(unfinished := kept / "unfinished", ignore_errors=True)
            grow(unfinished, filler, facts)
            unfinished.rename(vault)
        Memory(vault).close()  # an index that another release left is rebuilt once, and not in every copy
        shutil.copytree(vault, scratch / f"copy of {facts}")
    with Memory(scratch / f"copy of {FACTS[0]}") as small, Memory(scratch / f"copy of {FACTS[1]}") as large:
        for number, conversation in enumerate(new):
            taken = {}
            for memory in (small, large)[:: -1 if number % 2 else 1]:  # the second finds its words in the caches
                workspace_of(memory).add(conversation)
                taken[memory] = timed(memory.distill)
            times.append((taken[small], taken[large]))
    report(f"distilling a conversation at {FACTS[0]:,} and {FACTS[1]:,} facts", *np.mean(times[1:], axis=0), 1.5)


def value(number):
    return {"role": "user", "content": f"I moved to Town{number}.", "time": START + timedelta(hours=number)}


def values_remembered(memory, count):
    for number in range(count):
        memory.remember(f"Litware is on tier {number}.", "Litware", "tier")


def values_remembered_in_any_order(memory, count):
    for number in random.Random(1).sample(range(count), count):
        memory.remember(f"Litware is on tier {number}.", "Litware", "tier", START + timedelta(hours=number))


def values_told_one_by_one(memory, count):
    for number in range(count):
        memory.add([value(number)], session=f"day {number // 24}")
        memory.distill()


def values_told_at_once(memory, count):
    memory.add([value(number) for number in range(count)])
    memory.distill()


def bullet(number):
    thing, verb = random.Random(number).choice(("pump", "valve", "hatch")), ("checked", "painted")[number % 2]
    return f"- The {thing} on deck {number} was {verb} by crew {number % 17}.\n"


def bullets_at_once(memory, count):
    (page := memory.path / "scenes" / "Upkeep.md").parent.mkdir(exist_ok=True)
    page.write_text("".join(map(bullet, range(count))))
    memory.sync()


def bullets_one_by_one(memory, count):
    (memory.path / "scenes").mkdir(exist_ok=True)
    for number in range(count):
        with (page := memory.path / "scenes" / "Upkeep.md").open("a") as file:
            file.write(bullet(number))
        memory.sync([page])


def notes_at_once(memory, notes):
    notes.rename(memory.path / "notes")
    memory.sync()


def notes_one_by_one(memory, notes):
    for path in sorted(notes.rglob("*.md")):
        memory.sync([path.rename(memory.path / path.name)])


def notes_imported(memory, notes):
    memory.ingest(notes)


WORK = {
    "values": {
        values_remembered: (100,),
        values_remembered_in_any_order: (30,),
        values_told_one_by_one: (30,),
        values_told_at_once: (100, 500),
    },
    "bullets": {bullets_at_once: (30, 200), bullets_one_by_one: (10,)},
    "notes": {notes_at_once: (100, 1000), notes_one_by_one: (100,), notes_imported: (100,)},
}


def in_a_new_vault(work, count, scratch):
    """Until it is closed, since pages may be put off until then."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        given, memory = count, Memory.init(Path(folder, "vault"))
        if work in WORK["notes"]:
            write_notes(given := Path(folder, "notes"), count)
        return timed(work, memory, given) + timed(memory.close)


def tenfold(work, counts, scratch):
    in_a_new_vault(work, 5, scratch)  # imports and tables are loaded once
    for count in counts:
        small, large = (in_a_new_vault(work, size, scratch) for size in (count, 10 * count))
        report(f"{work.__name__.replace('_', ' ')}, {count:,} and {10 * count:,}", small, large, 12)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds chat.json")
    parser.add_argument("--keep", type=Path, help="a folder in which the large vault is built once")
    parser.add_argument("--only", choices=["distilling", *WORK])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"MEMFS_EMBEDDER": "off", "MEMFS_HOME": f"{folder}/home"}
        if options.only in (None, "distilling"):
            distilling(options.data, options.keep or Path(folder), Path(folder))
        for kind, works in WORK.items():
            for work, counts in works.items() if options.only in (None, kind) else ():
                tenfold(work, counts, folder)


if __name__ == "__main__":
    main()
