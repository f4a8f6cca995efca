"""The logs as a purge sees them: every line, also of a sync tool's conflict copy, which is not indexed."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memfs.errors import StorageError
from memfs.pages.files import ATTEMPTS
from memfs.store import Store
from memfs.text.ids import ID
from memfs.vault import Vault, files, logs
from memfs.vault.scan import LOG_FOLDERS, is_log

Line = dict[str, Any]
Steps = tuple[str | int, ...]  # the keys that lead to one string of a line

WORDLESS = ("purge", "rev", "distilled", "read", "reread")
# Ids, times, hashes and the format's own words. A purged text may equal one, and must not spoil its line.
STRUCTURE = frozenset({
    "id", "v", "type", "kind", "role", "time", "clock", "replaces", "node_id", "result_ref", "amends",
    "call_id", "session", "target", "source", "said_at", "valid_at", "event", "view", "with", "page", "overrules",
    "origin", "mode", "waits", "on", "to", "after", "undoes", "bullet", "gone", "mark", "keys", "parent", "ask", "path",
    "reply", "shown", "response", "upstream_response", "by", "job", "cites", "basis", "into", "verdict", "ends",
    "why", "seal", "commit", "hash", "version", "seen", "related", "of", "asked",
})  # fmt: skip


def log_files(vault: Vault) -> list[Path]:
    """Task logs first, and events last."""
    found = (path for name in reversed(LOG_FOLDERS) for path in sorted(vault.file(vault.own(name)).rglob("*.jsonl")))
    paths = (path.relative_to(vault.root).as_posix() for path in found if not path.is_symlink())
    return [vault.file(path) for path in paths if is_log(vault, path)]


def ref_files(vault: Vault) -> dict[str, Path]:
    """By id, also those whose event has not arrived."""
    found = sorted(vault.file(vault.own("refs")).glob("r-*.txt"))
    return {path.stem: path for path in found if ID.fullmatch(path.stem) and not path.is_symlink()}


def raw_lines(path: Path) -> Iterator[bytes]:
    with files.explained("read", path), path.open("rb") as file:
        yield from file


def all_lines(vault: Vault) -> Iterator[Line]:
    return (line for path in log_files(vault) for raw in raw_lines(path) if (line := parsed(raw)))


def texts(store: Store) -> Iterator[tuple[str, str]]:
    """All that was said, put out or noted on a canvas, by id."""
    yield from store.index.events.texts()
    yield from ((record.id, str(record.body.get("text"))) for record in store.index.records.of_type("note"))
    yield from ((ref, store.refs.read(ref)) for ref in ref_files(store.vault))


def parsed(raw: bytes) -> Line | None:
    """None for a line that is torn or damaged."""
    for decode in (logs.decode_event, logs.decode_record):
        with suppress(ValueError):
            decode(raw)
            line: Line = json.loads(raw)
            return line
    return None


def is_event(line: Line) -> bool:
    return "position" in line and isinstance(line.get("text"), str)


def session_of(line: Line) -> str | None:
    """The conversation or task that a line belongs to."""
    name = line.get("session") or line.get("target")
    return None if not isinstance(name, str) or (not is_event(line) and ID.fullmatch(name)) else name


def strings(value: Any, steps: Steps = ()) -> Iterator[tuple[Steps, str]]:
    """Each string of a line that can hold someone's words."""
    if isinstance(value, str):
        yield steps, value
    elif isinstance(value, dict) and (steps or value.get("type") not in WORDLESS):
        # In a placing, `persona` names a part of that page. In a turn of the proxy, it is the briefing's text.
        for key in (key for key in value if key not in STRUCTURE and (key != "persona" or "keys" in value)):
            yield from strings(value[key], (*steps, key))
    elif isinstance(value, list):
        for number, item in enumerate(value):
            yield from strings(item, (*steps, number))


def rewrite(path: Path, change: Callable[[bytes], bytes]) -> None:
    for _ in range(ATTEMPTS):
        if (data := files.read(path)) is None or (new := change(data)) == data or files.replace(path, new, data):
            return
    raise StorageError(f"{path} keeps changing.", "Pause whatever syncs the vault, and run `memfs check`.")
