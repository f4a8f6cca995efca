"""Cold commands and ingest, against memsearch on the same embedding model, and against a bare Python.

python benchmarks/cold_start.py DATA [--memsearch PATH]

Without --memsearch, it is installed in an environment of its own. Both tools get three LoCoMo conversations:
memfs as message lists, and memsearch as Markdown with a heading for each turn.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from memfs import Memory
from memfs.providers.embed_local import DEFAULT_MODEL

RUNS = 7
MEMSEARCH = ("memsearch[onnx]>=0.4,<0.5", "tokenizers<1")
CAPTURE = """
import json, pathlib, sys
from memfs import Memory
with Memory.init(sys.argv[1]) as memory:
    for path in sorted(pathlib.Path(sys.argv[2]).iterdir()):
        memory.add(json.loads(path.read_text(encoding="utf-8")), session=path.stem)
    assert memory.recall(sys.argv[3]).hits
"""


def seconds(*command, env=None):
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr}")
    return time.perf_counter() - start


def install(folder):
    seconds(sys.executable, "-m", "venv", folder)
    seconds(folder / "bin" / "python", "-m", "pip", "install", *MEMSEARCH)
    return folder / "bin" / "memsearch"


def write_inputs(data, folder):
    conversations = json.loads((data / "locomo.json").read_text(encoding="utf-8"))[:3]
    for kind in ("json", "md"):
        (folder / kind).mkdir()
    for number, conversation in enumerate(conversations):
        for at, turns in enumerate(conversation["sessions"]):
            (folder / "json" / f"{number}-{at}.json").write_text(json.dumps(turns), encoding="utf-8")
            page = "".join(f"## {turn['name']}, {turn['time'][:10]}\n\n{turn['content']}\n\n" for turn in turns)
            (folder / "md" / f"{number}-{at}.md").write_text(page, encoding="utf-8")
    return [item["question"] for item in conversations[0]["questions"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds locomo.json")
    parser.add_argument("--memsearch", type=Path, help="the memsearch command")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, memfs = Path(scratch), (sys.executable, "-m", "memfs")
        peer, queries = options.memsearch or install(folder / "peer"), write_inputs(options.data, folder)
        # memsearch reads settings from the home folder, so it gets an empty one, and the same cache of models.
        models = os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        apart = os.environ | {"HOME": scratch, "HF_HOME": models}
        same = ("--provider", "onnx", "--model", DEFAULT_MODEL, "--milvus-uri")
        (folder / "warm.md").write_text("# Warm\n\nThis fetches the model and compiles each module.\n")
        seconds(peer, "index", folder / "warm.md", *same, folder / "warm.db", env=apart)
        for name in ("warm", "vault"):
            seconds(*memfs, "init", folder / name)
        seconds(*memfs, "ingest", folder / "warm.md", "--vault", folder / "warm")

        indexed = seconds(peer, "index", folder / "md", *same, folder / "peer.db", env=apart)
        searchable = seconds(sys.executable, "-c", CAPTURE, folder / "captured", folder / "json", queries[0])
        ingested = seconds(*memfs, "ingest", folder / "json", "--vault", folder / "vault")
        with Memory(folder / "vault") as memory:
            fact = memory.facts()[0].id
        rounds = [
            (
                seconds(peer, "search", query, *same, folder / "peer.db", env=apart),
                seconds(*memfs, "recall", query, "--vault", folder / "vault"),
                seconds(sys.executable, "-c", "import typer, apsw"),
                seconds(*memfs, "trace", fact, "--vault", folder / "vault"),
                seconds(*memfs, "--help"),
            )
            for query in queries[:RUNS]
        ]
    search, recall, bare, trace, usage = map(median, zip(*rounds, strict=True))
    print(f"memsearch index {indexed:.1f} s, memsearch search {search:.2f} s, importing typer and apsw {bare:.3f} s")
    print(f"searchable after {searchable:.2f} s: {indexed / searchable:.1f}x sooner (bar: 20)")
    print(f"embedded and distilled after {ingested:.1f} s: {indexed / ingested:.1f}x sooner (bar: 2)")
    print(f"memfs recall {recall:.2f} s: {search / recall:.1f}x as fast (bar: 3)")
    print(f"memfs trace takes {trace / bare:.1f}x that import, and memfs --help {usage / bare:.1f}x (bar: 3)")


if __name__ == "__main__":
    main()
