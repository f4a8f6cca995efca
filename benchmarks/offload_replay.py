"""Replay recorded agent runs through `Task.compact`, one model request at a time.

    python benchmarks/offload_replay.py RUN...

A run is a JSON list of OpenAI chat messages, or a Claude Code or Codex transcript.
docs/offload.md explains the figures.
"""

import argparse
import json
import os
import re
import tempfile
from collections import Counter
from pathlib import Path

from memfs import Memory, importers
from memfs.records import Conversation

CACHED, FRESH = 0.1, 1.25  # the price of a character that repeats the last request's start, and of any other


def chat_messages(path):
    if path.suffix == ".json":
        return json.loads(path.read_text(encoding="utf-8"))
    conversations = [found for found in importers.read(path) if isinstance(found, Conversation)]
    messages = []
    for piece in max(conversations, key=lambda conversation: len(conversation.messages)).messages:
        if piece.kind == "tool_result":
            messages.append({"role": "tool", "tool_call_id": piece.call_id, "content": piece.text})
        elif piece.role != "assistant" or piece.kind == "summary":
            messages.append({"role": "user", "content": piece.text})
        else:
            if not messages or messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": ""})
            if piece.kind == "tool_call":
                call = {
                    "id": piece.call_id,
                    "type": "function",
                    "function": {"name": piece.tool, "arguments": piece.text},
                }
                messages[-1].setdefault("tool_calls", []).append(call)
            else:
                messages[-1]["content"] += piece.text
    return messages


def arguments(message):
    values = []
    for call in message.get("tool_calls") or ():
        try:
            values += json.loads(call["function"]["arguments"]).values()
        except (ValueError, AttributeError):
            values.append(call["function"]["arguments"])
    return "\n".join(map(str, values))


def texts(messages):
    return [f"{message.get('content') or ''}\n{arguments(message)}" for message in messages]


def identifiers(text):
    return {word for word in re.findall(r"\b[A-Za-z_]\w{5,}", text) if re.search("_|[a-z][A-Z]", word)}


def bill(request, previous):
    same = next((i for i, (a, b) in enumerate(zip(request, previous, strict=False)) if a != b), len(previous))
    return CACHED * sum(map(len, request[:same])) + FRESH * sum(map(len, request[same:]))


def replay(run, memory):
    task, totals = memory.task("replay"), Counter()
    everything, whole, sent, seen = texts(run), [], [], set()
    for index, message in enumerate(run):
        if message["role"] != "assistant":
            continue
        seen |= identifiers("\n".join(everything[len(whole) : index]))
        view = texts(task.compact(run[:index]))
        reused = identifiers(arguments(message)) & seen
        totals.update(
            requests=1, folds=view[: len(sent)] != sent,
            whole=sum(map(len, everything[:index])), sent=sum(map(len, view)),
            whole_bill=bill(everything[:index], whole), bill=bill(view, sent),
            reused=len(reused), in_view=len(reused & identifiers("\n".join(view))),
        )  # fmt: skip
        whole, sent = everything[:index], view
    steps = {step.tool_call_id: step for step in task.steps}
    for result in (message for message in run[: len(whole)] if message["role"] == "tool"):
        back = memory.read(steps[result["tool_call_id"]].node_id)
        totals.update(
            results=1, exact=back == result["content"], redacted=back != result["content"] and "[redacted:" in back
        )
    return totals


def row(name, t):
    saved, cost = 1 - t["sent"] / t["whole"], t["bill"] / t["whole_bill"]
    return (
        f"{name[:36]:36} {t['requests']:8} {t['folds']:5} {saved:6.1%} {cost:6.3f}"
        f" {t['in_view']:6}/{t['reused']:<6} {t['exact']:5}/{t['results']:<5} {t['redacted']:8}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("runs", nargs="+", type=Path)
    os.environ["MEMFS_EMBEDDER"] = "off"
    totals, runs = Counter(), parser.parse_args().runs
    print(f"{'run':36} requests folds  saved   bill names in view   recovered redacted")
    for path in runs:
        with tempfile.TemporaryDirectory() as folder, Memory.init(Path(folder) / "vault") as memory:
            figures = replay(chat_messages(path), memory)
        print(row(path.stem, figures), flush=True)
        totals.update(figures)
    print(row("all", totals))


if __name__ == "__main__":
    main()
