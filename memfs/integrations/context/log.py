"""What was injected lately, kept on this machine. It holds ids and no words, so a purge leaves nothing in it."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from memfs.config import vault_state
from memfs.errors import MemfsError
from memfs.integrations.context.blocks import Block
from memfs.text.times import now
from memfs.vault import files

LARGEST = 1 << 20  # bytes, after which the older half goes


@dataclass(frozen=True, slots=True)
class Injection:
    time: str
    client: str
    conversation: str
    kind: str
    characters: int
    ids: Sequence[str]


def record(root: Path, client: str, conversation: str, blocks: Sequence[Block]) -> None:
    """It never raises, and waits for no disk."""
    entries = (Injection(now(), client, conversation, each.kind, len(each.text), each.shown) for each in blocks)
    if not (lines := "".join(f"{json.dumps(asdict(entry))}\n" for entry in entries)):
        return
    with suppress(OSError, MemfsError):
        (path := _path(root)).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(lines.encode())
        if path.stat().st_size > LARGEST and (stored := files.read(path)):
            files.replace(path, stored[-LARGEST // 2 :].partition(b"\n")[2], stored)


def read(root: Path) -> list[Injection]:
    """Oldest first."""
    found = []
    for line in (files.read(_path(root)) or b"").splitlines():
        with suppress(ValueError, TypeError):
            entry = Injection(**json.loads(line))
            if all(isinstance(each, str) for each in (entry.time, entry.client, entry.kind, *entry.ids)):
                found.append(entry)
    return found


def _path(root: Path) -> Path:
    return vault_state(root) / "injections.jsonl"
