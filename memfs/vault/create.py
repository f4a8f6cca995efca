"""Making a folder a vault, without overwriting anything in it."""

import json
import os
from itertools import count
from pathlib import Path, PurePosixPath

from memfs.config import DEFAULT_PATHS, FORMAT, SETTINGS_FILE
from memfs.errors import MemfsError
from memfs.vault import files

# git must not change these files' line endings. Logs meet only after a purge, and readers drop repeated lines.
GIT_RULES = {"raw": "-text merge=union", "refs": "-text", "ledger": "-text merge=union", "tasks": "-text merge=union"}
SETTINGS = f"""\
# Settings of this memfs vault. Models and keys are set per machine, not here.
format: {FORMAT}
# owner: Sam              # what facts call you
# timezone: Europe/Lisbon # whose day "today" is, where a source gives only UTC
# ignore: ["private/*"]   # notes to leave out of the index
"""


def create(root: Path, owner: str | None = None) -> bool:
    """Return False, and do nothing, if the folder is a vault already."""
    if (root / SETTINGS_FILE).exists():
        return False
    if root.exists() and not root.is_dir():
        raise MemfsError(f"{root} is a file.", "Give a folder for the vault.")
    with files.explained("create", root):
        files.make_folder(root)
        taken = {name.casefold() for name in os.listdir(root)}  # noqa: PTH208
    paths = {name: _free(default, taken) for name, default in DEFAULT_PATHS.items()}
    moved = "".join(f"  {name}: {path}\n" for name, path in paths.items() if path != DEFAULT_PATHS[name])
    if ".gitignore" not in taken:  # else it is left alone, since `.memfs/` ignores itself too
        _add_lines(root / ".gitignore", ["/.memfs/", f"{files.TEMPORARY}*"])
    _add_lines(root / ".stignore", ["/.memfs", f"{files.TEMPORARY}*"])
    _add_lines(root / ".gitattributes", [f"/{paths[name]}/** {rule}" for name, rule in GIT_RULES.items()])
    named = f"owner: {json.dumps(owner, ensure_ascii=False)}\n" if owner else ""
    settings = SETTINGS + named + (f"paths:\n{moved}" if moved else "")
    return files.replace(root / SETTINGS_FILE, settings.encode(), None)


def _free(default: str, taken: set[str]) -> str:
    path = PurePosixPath(default)
    others = (f"memfs-{path.stem}{f'-{n}' if n > 1 else ''}{path.suffix}" for n in count(1))
    return default if default not in taken else next(name for name in others if name not in taken)


def _add_lines(path: Path, lines: list[str]) -> None:
    if path.is_symlink():
        return
    present = (files.read(path) or b"").splitlines()
    if missing := [line for line in lines if line.encode() not in present]:
        files.append(path, "".join(f"{line}\n" for line in missing).encode())
