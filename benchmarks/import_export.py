"""Peak memory and speed of ingesting a large export, and the speed of redaction.

    python benchmarks/import_export.py [--megabytes 500] [--distill]

Each file is made up, and is stored and indexed by a process of its own, without an embedder.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from big_vault import peak_megabytes

from memfs import Memory
from memfs.text.redact import redact

SENTENCES = [
    f"The {thing} {verb} after {number} tries, so check `{thing}_{number}.py` and its {part}."
    for thing in ("callback", "invoice", "queue", "café", "ledger")
    for verb in ("fails", "recovers", "times out")
    for part in ("cache key", "token count", "log", "tests", "settings", "owner", "schema", "retries")
    for number in range(20)
]


def words(chance):
    return " ".join(chance.choices(SENTENCES, k=chance.randint(1, 30)))


def chatgpt_conversation(chance):
    mapping, parent = {}, None
    for turn in range(20):
        id = str(uuid.UUID(int=chance.getrandbits(128)))
        content = {"content_type": "text", "parts": [words(chance)]}
        author = {"role": ("user", "assistant")[turn % 2]}
        message = {"id": id, "author": author, "create_time": 1.77e9 + turn, "content": content}
        mapping[id], parent = {"id": id, "parent": parent, "message": message}, id
    return {"id": parent, "title": "Made up", "current_node": parent, "mapping": mapping}


def claude_code_line(chance):
    role, id = chance.choice(("user", "assistant")), str(uuid.UUID(int=chance.getrandbits(128)))
    message = {"role": role, "content": words(chance)}
    return {"type": role, "uuid": id, "sessionId": "one", "timestamp": "2026-03-14T09:00:00Z", "message": message}


def write(path, record, size, opening, between, closing):
    chance, written = random.Random(1), 0
    with path.open("w") as file:
        while written < size:
            written += file.write((between if written else opening) + json.dumps(record(chance)))
        file.write(closing)


def measure(path, distill):
    with Memory.init(path.with_name("vault")) as memory:
        report = memory.ingest(path, distill=distill)
        assert not report.problems
        print(report.stored, time.process_time(), peak_megabytes())
        assert memory.recall("Why does the invoice time out?").hits


def main(megabytes, distill):
    formats = {
        "ChatGPT export on one line": (chatgpt_conversation, "[", ", ", "]"),
        "One Claude Code session": (claude_code_line, "", "\n", "\n"),
    }
    for name, (record, *frame) in formats.items():
        with tempfile.TemporaryDirectory() as folder:
            write(path := Path(folder, "export"), record, megabytes * 1e6, *frame)
            apart = os.environ | {"MEMFS_EMBEDDER": "off", "MEMFS_HOME": f"{folder}/home"}
            command = [sys.executable, __file__, "--ingest", path, *["--distill"] * distill]
            events, seconds, peak = map(float, subprocess.check_output(command, env=apart).split())
            stored = sum(file.stat().st_size for file in Path(folder, "vault").rglob("*"))
        print(
            f"{name}: {megabytes} MB, {events:,.0f} events, peak {peak:.0f} MB (bar: 1,000),",
            f"{seconds:.0f} s of CPU, a vault of {stored / 1e6:,.0f} MB",
            flush=True,
        )
    text = "\n".join(random.Random(1).choices(SENTENCES, k=megabytes * 5000))
    start = time.process_time()
    assert redact(text) == text
    print(f"Redaction: {len(text) / 1e6:.0f} MB at {len(text) / 1e6 / (time.process_time() - start):.0f} MB/s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--distill", action="store_true", help="also make facts and pages, which takes far longer")
    parser.add_argument("--ingest", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    measure(given.ingest, given.distill) if given.ingest else main(given.megabytes, given.distill)
