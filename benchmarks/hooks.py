"""Each hook's wall time, as a client sees it: a new process from a shell, until it exits.

    python benchmarks/hooks.py HISTORY [--runs 9]

HISTORY is a folder of Claude Code transcripts. All but the largest fill a temporary vault. The largest is replayed a
turn at a time through the commands that `memfs connect claude-code` writes. The yardstick is a bare Python's start.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from memfs import Memory
from memfs.integrations.connect.clients import hook_entries
from memfs.integrations.hooks import worker

LOG = "".join(f"tests/test_unit_{n}.py::test_case PASSED\n" for n in range(700)) + "700 passed in 9.1s\n"


def turns_of(transcript):
    """Each prompt, with the lines from it up to the next."""
    turns = []
    for line in transcript.read_text("utf-8").removesuffix("\n").split("\n"):
        record = json.loads(line)
        said = record.get("message", {}).get("content") if record.get("type") == "user" else None
        if isinstance(said, str) and not said.startswith("<"):
            turns.append((record, []))
        if turns:
            turns[-1][1].append(line + "\n")
    return turns


def seconds(command, payload=None):
    started = time.perf_counter()
    subprocess.run(command, shell=isinstance(command, str), input=json.dumps(payload), text=True, capture_output=True)
    return time.perf_counter() - started


def bash(call_id, output):
    response = {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}
    return {"tool_name": "Bash", "tool_use_id": call_id, "tool_input": {"command": "pytest"}, "tool_response": response}


def replay(vault, source, transcript, runs):
    command = hook_entries("claude-code", vault)["Stop"]["hooks"][0]["command"]
    times = defaultdict(list)

    def hook(label, event, **fields):
        times[label].append(seconds(command, common | {"hook_event_name": event} | fields))
        while not worker.is_idle(vault):  # as while the person reads the answer
            time.sleep(0.05)

    for number, (record, lines) in enumerate(turns_of(source)[:runs]):
        common = {"session_id": record["sessionId"], "cwd": record["cwd"], "transcript_path": str(transcript)}
        times["bare Python"].append(seconds([*worker.PYTHON, "-c", "pass"]))
        hook("SessionStart", "SessionStart", source="startup")
        hook("UserPromptSubmit", "UserPromptSubmit", prompt=record["message"]["content"])
        hook("PostToolUse, small result", "PostToolUse", **bash(f"small-{number}", "ok"))
        hook("PostToolUse, offloaded", "PostToolUse", **bash(f"large-{number}", LOG))
        with transcript.open("a", encoding="utf-8") as file:
            file.writelines(lines)
        hook("Stop", "Stop")
        hook("SessionStart after compaction", "SessionStart", source="compact")
        hook("SessionEnd", "SessionEnd")
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("history", type=Path)
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    *earlier, largest = sorted(options.history.rglob("*.jsonl"), key=lambda path: path.stat().st_size)
    with tempfile.TemporaryDirectory() as folder:
        # Hooks never load the embedder, so vectors would only lengthen the setting up.
        os.environ.update(MEMFS_HOME=f"{folder}/home", MEMFS_EMBEDDER="off", MEMFS_HOOK_SECONDS="60")
        with Memory.init(Path(folder) / "vault") as memory:
            for path in earlier:
                memory.ingest(path, distill=False)
            memory.distill()
            events = memory.status().events
            times = replay(memory.path, largest, Path(folder) / "live.jsonl", options.runs)
            problems = memory.status().problems
    bare = statistics.median(times["bare Python"])
    print(f"{events:,} events in the vault, {len(times['Stop'])} turns, {os.cpu_count()} cores")
    print(f"{'':32}{'median':>10}{'slowest':>10}{'× bare':>8}")
    for label, each in times.items():
        median = statistics.median(each)
        print(f"{label:32}{median * 1000:7.0f} ms{max(each) * 1000:7.0f} ms{median / bare:8.1f}")
    sys.exit("\n".join(problems) or None)  # a hook that failed would look fast


if __name__ == "__main__":
    main()
