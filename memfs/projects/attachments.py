"""What this machine keeps of a vault's attached folders, outside the vault: their paths, and notes for the hooks."""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memfs.config import vault_state
from memfs.errors import MemfsError
from memfs.text.ids import fingerprint
from memfs.vault import files

NOWHERE = Path(os.devnull)  # the path of a folder that this machine does not know
LONGEST_TURN = 2 * 3600  # seconds, after which a turn that never ended holds no commit back


def attached(vault: Path) -> dict[str, Path]:
    """Each project's folder, by name."""
    return listed_in(list_of(vault))


def listed_in(path: Path) -> dict[str, Path]:
    try:
        return {name: Path(folder) for name, folder in json.loads(files.read(path) or b"{}").items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise MemfsError(f"Cannot read {path}: {error}.", "Delete it, and attach the folders again.") from error


def change(vault: Path, name: str, folder: Path | None) -> None:
    def changed(_: bytes | None) -> bytes:
        folders = {each: str(place) for each, place in (attached(vault) | {name: folder}).items() if place}
        return json.dumps(folders, indent=2).encode() + b"\n"

    files.update(list_of(vault), changed)


def note_turn(vault: Path, session: str, under_way: bool) -> None:
    """A commit that an agent makes reaches the vault with its transcript, when the turn ends. Until then it waits."""
    mark = _turns(vault) / fingerprint(session)
    with suppress(OSError):
        if not under_way:
            mark.unlink()
        elif attached(vault):
            mark.parent.mkdir(exist_ok=True)
            mark.touch()


def earliest_turn(vault: Path) -> float | None:
    """When the oldest turn that is under way began."""
    starts = []
    for mark in _turns(vault).glob("*"):
        with suppress(OSError):
            if (start := mark.stat().st_mtime) > time.time() - LONGEST_TURN:
                starts.append(start)
            else:
                mark.unlink()
    return min(starts, default=None)


def note_traps(vault: Path, project: str, paths: Iterable[str]) -> None:
    """Hashes of the names of the files that have one, for a hook that has no time to open the vault."""
    path = vault_state(vault) / "traps" / fingerprint(project.casefold())
    marks = " ".join(sorted(set(map(_mark, paths)))).encode()
    if marks != ((stored := files.read(path)) or b""):
        files.replace(path, marks, stored)


def may_have_a_trap(vault: Path, paths: Iterable[str]) -> bool:
    marks = b" ".join(files.read(path) or b"" for path in (vault_state(vault) / "traps").glob("*")).decode()
    return any(_mark(path) in marks for path in paths)


def _mark(path: str) -> str:
    return fingerprint(path.replace("\\", "/").rpartition("/")[2], length=8)


def list_of(vault: Path) -> Path:
    return vault_state(vault) / "attached.json"


def _turns(vault: Path) -> Path:
    return vault_state(vault) / "turns"
