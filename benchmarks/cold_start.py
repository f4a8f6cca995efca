"""Cold commands and ingest, against memsearch on the same embedding model, and against a bare Python.

python benchmarks/cold_start.py DATA [--memsearch PATH] [--keep DIR]

Without --memsearch, it is installed in an environment of its own. Both tools get three LoCoMo conversations:
memfs as message lists, and memsearch as Markdown with a heading for each turn. What is kept is only
searched again, so ingest is timed in the first run alone.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import memfs
from memfs import Memory
from memfs.providers.embed_local import DEFAULT_MODEL

RUNS = 7
MEMFS = (sys.executable, "-m", "memfs")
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


def compile_memfs():
    """As pip does for any package. In a checkout where Python writes no bytecode, each start would compile it."""
    compileall.compile_dir(Path(memfs.__file__).parent, quiet=2)


def install(folder):
    if not (command := folder / "bin" / "memsearch").exists():
        seconds(sys.executable, "-m", "venv", folder)
        seconds(folder / "bin" / "python", "-m", "pip", "install", *MEMSEARCH)
    return command


def write_inputs(data, folder):
    conversations = json.loads((data / "locomo.json").read_text(encoding="utf-8"))[:3]
    for kind in ("json", "md"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
    for number, conversation in enumerate(conversations):
        for at, turns in enumerate(conversation["sessions"]):
            (folder / "json" / f"{number}-{at}.json").write_text(json.dumps(turns), encoding="utf-8")
            page = "".join(f"## {turn['name']}, {turn['time'][:10]}\n\n{turn['content']}\n\n" for turn in turns)
            (folder / "md" / f"{number}-{at}.md").write_text(page, encoding="utf-8")
    return [item["question"] for item in conversations[0]["questions"]]


def ingest(folder, peer, query):
    (folder / "warm.md").write_text("# Warm\n\nThis fetches the model and compiles each module.\n")
    peer("index", folder / "warm.md", "warm.db")
    for name in ("warm", "vault"):
        seconds(*MEMFS, "init", folder / name)
    seconds(*MEMFS, "ingest", folder / "warm.md", "--vault", folder / "warm")

    indexed = peer("index", folder / "md", "peer.db")
    searchable = seconds(sys.executable, "-c", CAPTURE, folder / "captured", folder / "json", query)
    ingested = seconds(*MEMFS, "ingest", folder / "json", "--vault", folder / "vault")
    print(f"memsearch index {indexed:.1f} s")
    print(f"searchable after {searchable:.2f} s: {indexed / searchable:.1f}x sooner (bar: 20)")
    print(f"embedded and distilled after {ingested:.1f} s: {indexed / ingested:.1f}x sooner (bar: 3)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds locomo.json")
    parser.add_argument("--memsearch", type=Path, help="the memsearch command")
    parser.add_argument("--keep", type=Path, help="keep both tools' data here, and use it again if it is there")
    options = parser.parse_args()
    compile_memfs()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        memsearch, queries = options.memsearch or install(folder / "peer"), write_inputs(options.data, folder)
        # memsearch reads settings from the home folder, so it gets an empty one, and the same cache of models.
        models = os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        apart = os.environ | {"HOME": scratch, "HF_HOME": models}

        def peer(command, argument, database):
            same = ("--provider", "onnx", "--model", DEFAULT_MODEL, "--milvus-uri", folder / database)
            return seconds(memsearch, command, argument, *same, env=apart)

        if not (folder / "vault").exists():
            ingest(folder, peer, queries[0])
        with Memory(folder / "vault") as memory:
            memory.distill()
            fact = memory.facts()[0].id
        rounds = [
            (
                peer("search", query, "peer.db"),
                seconds(*MEMFS, "recall", query, "--vault", folder / "vault"),
                seconds(sys.executable, "-c", "import typer, apsw"),
                seconds(*MEMFS, "trace", fact, "--vault", folder / "vault"),
                seconds(*MEMFS, "--help"),
            )
            for query in queries[:RUNS]
        ]
    search, recall, bare, trace, usage = map(median, zip(*rounds, strict=True))
    print(f"memsearch search {search:.2f} s, importing typer and apsw {bare:.3f} s")
    print(f"memfs recall {recall:.2f} s: {search / recall:.1f}x as fast (bar: 6)")
    print(f"memfs trace takes {trace / bare:.1f}x that import, and memfs --help {usage / bare:.1f}x (bar: 3)")


if __name__ == "__main__":
    main()
