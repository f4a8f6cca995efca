"""Peak memory and speed of reading a large export, and the speed of redaction.

    python benchmarks/import_export.py [--megabytes 500]

Each file is made up, and is read in a process of its own. The ratio compares with parsing its JSON and no more.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from memfs.importers import read
from memfs.records import Conversation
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
    """Returns the seconds that parsing the records takes."""
    chance, written, parsing = random.Random(1), 0, 0.0
    with path.open("w") as file:
        while written < size:
            text = json.dumps(record(chance))
            written += file.write((between if written else opening) + text)
            start = time.process_time()
            json.loads(text)
            parsing += time.process_time() - start
        file.write(closing)
    return parsing


def measure(path):
    start = time.process_time()
    messages = sum(len(item.messages) for item in read(path) if isinstance(item, Conversation))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(messages, time.process_time() - start, peak)


def main(megabytes):
    formats = {
        "ChatGPT export on one line": (chatgpt_conversation, "[", ", ", "]"),
        "One Claude Code session": (claude_code_line, "", "\n", "\n"),
    }
    for name, (record, *frame) in formats.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "export")
            parsing = write(path, record, megabytes * 1e6, *frame)
            output = subprocess.check_output([sys.executable, __file__, "--read", path])
        messages, seconds, peak = map(float, output.split())
        print(
            f"{name}: {megabytes} MB, {messages:,.0f} messages, peak {peak / 1e6:.0f} MB,",
            f"{seconds:.1f} s of CPU ({seconds / parsing:.1f}× json.loads)",
        )
    text = "\n".join(random.Random(1).choices(SENTENCES, k=megabytes * 5000))
    start = time.process_time()
    assert redact(text) == text
    print(f"Redaction: {len(text) / 1e6:.0f} MB at {len(text) / 1e6 / (time.process_time() - start):.0f} MB/s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--read", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    measure(arguments.read) if arguments.read else main(arguments.megabytes)
