"""Which files a vault has, and how each looked. An event from the file system only means "look again"."""

import os
import re
import stat
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from memfs.config import SETTINGS_FILE
from memfs.vault.folder import Vault
from memfs.vault.names import composed

LOG_FOLDERS = ("raw", "ledger", "tasks")
SKIPPED_FOLDERS = ("node_modules", "__pycache__", "memfs-templates")
CONFLICT = re.compile(r"\.sync-conflict-|conflicted copy|\(case conflict", re.I)
PLACEHOLDER = re.compile(r"\.(.+)\.icloud")
DEEPEST = 64
SECOND = 1_000_000_000
TICK = 20_000_000  # nanoseconds within which two saves can get the same time


@dataclass(slots=True)
class Listing:
    """`stamps` has each log and Markdown file. What is under `unsure` may exist, though it was not seen."""

    stamps: dict[str, str] = field(default_factory=dict)
    unsure: dict[str, str] = field(default_factory=dict)  # a path, and why
    conflicts: list[str] = field(default_factory=list)
    entries: int = 0

    def doubts(self, path: str) -> bool:
        return any(not top or f"{path}/".startswith(f"{top}/") for top in self.unsure)


def stamp_of(status: os.stat_result) -> str:
    """Differs after any change. It is compared for inequality, since a restored file can be older."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def settled_stamp(status: os.stat_result) -> str:
    """For a file saved so lately that another save could get the same stamp, one that matches nothing."""
    coarse = status.st_mtime_ns % SECOND == 0
    recent = 0 <= time.time_ns() - status.st_mtime_ns < (2 * SECOND if coarse else TICK)
    return "" if recent else stamp_of(status)


def is_log(vault: Vault, path: str) -> bool:
    return path.endswith(".jsonl") and vault.owner_of(path) in LOG_FOLDERS


def scan(vault: Vault, tops: Iterable[str] = ("",)) -> Listing:
    """List these files and folders; the empty path is the whole vault."""
    listing = Listing()
    for top in tops:
        if not top:
            _walk(vault, "", listing)
        elif _reachable(vault, top):
            _look(vault, top, listing)
    return listing


def is_read(vault: Vault, path: str) -> bool:
    """Whether a note at this path would be indexed."""
    return _reachable(vault, path) and not _ignored(vault, path, True)


def _reachable(vault: Vault, path: str) -> bool:
    """Whether a walk from the root would come to this path."""
    parts = path.split("/")
    folders = [(name, "/".join(parts[: depth + 1])) for depth, name in enumerate(parts[:-1])]
    return not parts[-1].startswith(".") and all(
        _entered(vault, name, folder)
        and not (vault.root / folder).is_symlink()
        and not (vault.root / folder / SETTINGS_FILE).exists()
        for name, folder in folders
    )


def _look(vault: Vault, path: str, listing: Listing) -> None:
    folder, _, name = path.rpartition("/")
    try:
        status = (vault.root / path).lstat()
    except (FileNotFoundError, NotADirectoryError):
        if (vault.root / folder / f".{name}.icloud").exists():
            listing.unsure[path] = "it is a cloud placeholder"
        return
    except OSError as error:
        listing.unsure[path] = f"it cannot be read ({error.strerror})"
        return
    if stat.S_ISDIR(status.st_mode) and _entered(vault, name, path):
        _walk(vault, path, listing)
    elif stat.S_ISREG(status.st_mode) and _wanted(vault, name, path, listing):
        listing.stamps[path] = stamp_of(status)


def _walk(vault: Vault, folder: str, listing: Listing) -> None:
    try:
        with os.scandir(f"{vault.root}/{folder}") as found:
            entries = {entry.name: entry for entry in found}
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        listing.unsure[folder] = f"it cannot be read ({error.strerror})"
        return
    if folder and SETTINGS_FILE in entries:
        return  # another vault
    listing.entries += len(entries)
    prefix, stamps = f"{folder}/" if folder else "", listing.stamps
    sure = _surely_wanted(vault, folder, "/".join(entries))
    for name, entry in entries.items():
        path = prefix + name
        if name[0] == ".":
            if hidden := PLACEHOLDER.fullmatch(name):
                listing.unsure[prefix + hidden[1]] = "it is a cloud placeholder"
        elif not entry.is_file(follow_symlinks=False):
            if entry.is_dir(follow_symlinks=False) and _entered(vault, name, path):
                _walk(vault, path, listing)
        elif name.endswith(sure) or _wanted(vault, name, path, listing):
            try:
                # On Windows a folder's listing has no inode, so it would never equal the file's own stamp.
                stamps[path] = stamp_of(os.lstat(entry.path))
            except OSError as error:
                listing.unsure[path] = f"it cannot be read ({error.strerror})"


def _surely_wanted(vault: Vault, folder: str, names: str) -> tuple[str, ...]:
    """The endings with which a file of this folder needs no closer look."""
    if "onflict" in names or not names.isascii():
        return ()
    if owner := vault.owner_of(folder):
        return (".md", ".jsonl") if owner in LOG_FOLDERS else (".md",)
    return () if vault.settings.ignore or vault.excluded.patterns else (".md",)


def _entered(vault: Vault, name: str, path: str) -> bool:
    skipped = name.startswith(".") or name in SKIPPED_FOLDERS or path == vault.own("refs")
    return not skipped and path.count("/") < DEEPEST and _nameable(name) and not _ignored(vault, path)


def _wanted(vault: Vault, name: str, path: str, listing: Listing) -> bool:
    if not (name[-3:].lower() == ".md" or is_log(vault, path)) or not _nameable(name) or _ignored(vault, path, True):
        return False
    if "onflict" in name and CONFLICT.search(name):
        listing.conflicts.append(path)
        return False
    return True


def _nameable(name: str) -> bool:
    """A name that is not valid Unicode can be neither stored nor linked to."""
    return name.isascii() or not any("\ud800" <= character <= "\udfff" for character in name)


def _ignored(vault: Vault, path: str, is_file: bool = False) -> bool:
    patterns = vault.settings.ignore
    listed = bool(patterns) and any(fnmatchcase(composed(path), composed(p).strip("/")) for p in patterns)
    return (listed or (is_file and vault.excluded.has(path))) and not vault.owner_of(path)
