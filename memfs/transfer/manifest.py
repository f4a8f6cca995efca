"""Which of a vault's files travel. The hub and the folder each hold the other's paths to these rules."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from memfs.config import SETTINGS_FILE
from memfs.pages.templating import OVERRIDES
from memfs.store import Store
from memfs.vault import Vault, files
from memfs.vault.scan import CONFLICT, DEEPEST, SKIPPED_FOLDERS, is_log, settled_stamp

LARGEST = 5 << 20  # of a pushed file, and of a batch: as base64 it must fit in a request
MOST_CHANGES = 200
LONGEST_PATH, LONGEST_NAME = 800, 255  # bytes
# Windows reads a colon as a drive or a stream, drops a final dot or space, and knows `.git` as `GIT~1`.
UNSAFE = re.compile(r"[\x00-\x1f\\:\ud800-\udfff]|[. ](/|$)|~\d/")
REF = re.compile(r"/r-[0-9a-z]{12}\.txt")

_digests: WeakKeyDictionary[Vault, dict[str, tuple[str, str]]] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Entry:
    path: str
    size: int
    digest: str  # SHA-256
    page: str | None  # its id, if it is one of memfs's pages


@dataclass(frozen=True, slots=True)
class Manifest:
    vault: str
    items: list[Entry]
    more: bool


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_ref(vault: Vault, path: str) -> bool:
    return vault.owner_of(path) == "refs" and bool(REF.fullmatch(path.removeprefix(vault.own("refs"))))


def is_evidence(vault: Vault, path: str) -> bool:
    return is_log(vault, path) or is_ref(vault, path)


def fault(path: str) -> str | None:
    """Why no file travels by this path."""
    parts = path.split("/")
    if any(part[:1] in ("", ".") for part in parts):
        return "it is hidden, or leads outside the vault"
    if UNSAFE.search(path):
        return "some systems cannot hold its name"
    if (
        len(path.encode()) > LONGEST_PATH
        or len(parts) > DEEPEST
        or max(map(len, map(str.encode, parts))) > LONGEST_NAME
    ):
        return "its path is too long"
    if path != SETTINGS_FILE and SETTINGS_FILE in map(str.casefold, parts):
        return "it would make another vault"
    if CONFLICT.search(parts[-1]):
        return "it is a conflicted copy; merge it by hand, and delete it"
    return None


def push_fault(vault: Vault, path: str) -> str | None:
    """Why the hub takes no file by this path. Its disk may not tell letter cases apart."""
    lower = path.casefold()
    if lower.partition("/")[0] in (SETTINGS_FILE, OVERRIDES):
        return "only the hub's operator changes settings and templates"
    for name, own in vault.settings.paths.items():
        inside, is_file = lower.startswith(f"{own.casefold()}/"), name in ("persona", "inbox")
        if inside if is_file else lower == own.casefold():
            return f"memfs keeps its {name} by that name"
        guarded = name in ("raw", "ledger", "refs") or (name == "tasks" and ".jsonl" in lower)
        if inside and guarded and (".jsonl/" in lower or not is_evidence(vault, path)):
            return f"{own}/ is for what memfs writes there"
    return fault(path)


def paths(vault: Vault, folder: str = "") -> Iterator[str]:
    """Without hidden files, symbolic links and other vaults. A folder that cannot be read is an error, not empty."""
    with files.explained("read", vault.root / folder), os.scandir(vault.root / folder) as found:
        entries = [entry for entry in found if entry.name[0] != "."]
    if folder and any(entry.name == SETTINGS_FILE for entry in entries):
        return
    for entry in entries:
        path = folder + entry.name
        if entry.is_file(follow_symlinks=False):
            yield path
        elif entry.is_dir(follow_symlinks=False) and (path == OVERRIDES or entry.name not in SKIPPED_FOLDERS):
            yield from paths(vault, f"{path}/") if path.count("/") < DEEPEST else ()


def entry_of(store: Store, path: str) -> Entry:
    """Of one of `paths`. A file is hashed again only when it has changed."""
    known, place = _digests.setdefault(store.vault, {}), store.vault.root / path
    with files.explained("read", place):
        stamp = settled_stamp(status := place.lstat())
        if not stamp or known.get(path, ("",))[0] != stamp:
            with place.open("rb") as file:
                known[path] = stamp, hashlib.file_digest(file, "sha256").hexdigest()
    page = store.index.pages.at(path)
    return Entry(path, status.st_size, known[path][1], page.id if page else None)
