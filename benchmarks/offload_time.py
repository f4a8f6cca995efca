"""How the time of `Task.compact` grows with the history: ten times the steps should take about ten times as long.

python benchmarks/offload_time.py
"""

import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from memfs import Memory

SIZES = (100, 1000)
TURNS = 30


def exchange(number):
    command = ("cat", "grep -n total", "pytest -q")[number % 3] + f" shop/part_{number % 37}.py"
    call = {"id": f"call_{number}", "function": {"name": "bash", "arguments": json.dumps({"command": command})}}
    lines = (f"order_{number}_{line} = line_total(price, {line})" for line in range(200 if number % 10 == 0 else 40))
    return [
        {"role": "assistant", "content": f"Looking at part {number}.", "tool_calls": [call | {"type": "function"}]},
        {"role": "tool", "tool_call_id": call["id"], "content": "\n".join(lines)},
    ]


def milliseconds(task, history):
    start = time.perf_counter()
    task.compact(history)
    return (time.perf_counter() - start) * 1000


def measure(steps, vault):
    history = [{"role": "user", "content": "Find out why the totals are wrong."}]
    for number in range(steps):
        history += exchange(number)
    with Memory.init(vault) as memory:
        first = milliseconds(memory.task("totals"), history)
    with Memory(vault) as memory:
        task = memory.task("totals")
        resumed, turns = milliseconds(task, history), []
        for number in range(steps, steps + TURNS):
            history += exchange(number)
            turns.append(milliseconds(task, history))
    return {"first call, storing everything": first, "after a restart": resumed, "a turn, mean": statistics.mean(turns)}


def main():
    os.environ["MEMFS_EMBEDDER"] = "off"
    with tempfile.TemporaryDirectory() as folder:
        measure(10, Path(folder) / "warm-up")
        small, large = (measure(steps, Path(folder) / str(steps)) for steps in SIZES)
    print(f"{'':32}{SIZES[0]:>6} steps{SIZES[1]:>6} steps  ratio")
    for name in small:
        print(f"{name:32}{small[name]:9.0f} ms{large[name]:9.0f} ms{large[name] / small[name]:7.1f}")


if __name__ == "__main__":
    main()
