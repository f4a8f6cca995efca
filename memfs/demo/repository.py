"""The demo's fictional repository. Its commits have the same hashes on every machine."""

import os
import subprocess
from importlib.resources import files
from pathlib import Path

import yaml

from memfs.text.times import moment_of, parse_time


def build(folder: Path, author: str) -> None:
    written: dict[str, str] = {}
    stream = ""
    for commit in yaml.safe_load(files("memfs.demo").joinpath("repository.yaml").read_text("utf-8")):
        changed = commit.get("files", {})
        if edit := commit.get("replace"):
            changed = {edit["file"]: written[edit["file"]].replace(edit["old"], edit["new"])}
        written |= changed
        time = moment_of(parse_time(commit["time"])).timestamp()
        stream += f"commit refs/heads/main\ncommitter {author} <demo@example.invalid> {time:.0f} +0000\n"
        stream += _data(commit["message"])
        stream += "".join(f"M 100644 inline {path}\n{_data(text)}" for path, text in changed.items())
    for path, text in written.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for command, given in (("init --initial-branch=main", ""), ("fast-import --quiet", stream), ("reset", "")):
        subprocess.run(
            ["git", *command.split()], input=given.encode(), cwd=folder, env=env, capture_output=True, check=True
        )


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
