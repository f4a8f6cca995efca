"""Which files a vault has, and how each looked. An event from the file system only means "look again"."""

import os
import re
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import repeat
from operator import attrgetter
from zlib import crc32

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
STAMP = "%d:%d:%d:%d"
CHECKSUMS = 1 << 40  # so that SQLite can add up millions
BY_DESCRIPTOR = os.scandir in os.supports_fd and os.stat in os.supports_dir_fd

Look = tuple[int, ...]  # a stamp's numbers
look_of: Callable[[os.stat_result], Look] = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")


@dataclass(slots=True)
class Listing:
    """Each log and Markdown file. What is under `unsure` may exist, though it was not seen."""

    found: list[tuple[str, list[str], list[Look]]] = field(default_factory=list)  # a path's start, and how it goes on
    unsure: dict[str, str] = field(default_factory=dict)  # a path, and why
    conflicts: list[str] = field(default_factory=list)
    entries: int = 0
    folders: dict[str, Look] = field(default_factory=dict)  # each just before it was listed; empty if just changed

    @property
    def stamps(self) -> dict[str, str]:
        """By path. They are made anew each time."""
        return {
            prefix + name: STAMP % look
            for prefix, names, looks in self.found
            for name, look in zip(names, looks, strict=True)
        }

    @property
    def checksum(self) -> int:
        """The sum of each file's `checksum_of`. It shows that nothing has changed at far less cost than the stamps."""
        total = 0
        for prefix, names, looks in self.found:
            paths = map(crc32, map(str.encode, names), repeat(crc32(prefix.encode())))
            total += sum(map(hash, zip(paths, looks, strict=True)))
        return total % CHECKSUMS

    def doubts(self, path: str) -> bool:
        return any(not top or f"{path}/".startswith(f"{top}/") for top in self.unsure)


class Glance:
    """A listing's folders and files as they looked. While they all look so, listing them again would show the same."""

    def __init__(self, vault: Vault, listing: Listing) -> None:
        self._vault, self._settings, self._listing = vault, vault.settings, listing
        self._sure = bool(listing.folders) and not listing.unsure and all(listing.folders.values())

    def shows_no_change(self) -> bool:
        self._vault.refresh()
        if self._sure and self._vault.settings is self._settings:
            with suppress(OSError):
                return list(map(look_of, map(os.lstat, self._looks))) == list(self._looks.values())
        return False

    @cached_property
    def _looks(self) -> dict[bytes, Look]:
        root, listing = self._vault.root, self._listing
        folders = ("", list(listing.folders), list(listing.folders.values()))
        return {
            os.fsencode(f"{root}/{prefix}{name}"): look
            for prefix, names, looks in (folders, *listing.found)
            for name, look in zip(names, looks, strict=True)
        }


def stamp_of(status: os.stat_result) -> str:
    """Differs after any change. It is compared for inequality, since a restored file can be older."""
    return STAMP % look_of(status)


def checksum_of(path: str, stamp: str) -> int:
    """Python hashes numbers alike in every process. A stamp that matches no file gets a checksum that does not."""
    look = tuple(map(int, stamp.split(":"))) if ":" in stamp else ()
    return hash((crc32(path.encode()), look)) % CHECKSUMS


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
        listing.found.append(("", [path], [look_of(status)]))


def _walk(vault: Vault, folder: str, listing: Listing) -> None:
    place, descriptor = f"{vault.root}/{folder}", None
    try:
        # From an open folder, the system need not follow each file's whole path.
        descriptor = os.open(place, os.O_RDONLY | os.O_DIRECTORY) if BY_DESCRIPTOR else None
        if descriptor is not None:
            listing.folders[folder] = look_of(status) if settled_stamp(status := os.fstat(descriptor)) else ()
        with os.scandir(place if descriptor is None else descriptor) as entries:
            inner = _list(vault, folder, list(entries), listing)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        listing.unsure[folder] = f"it cannot be read ({error.strerror})"
        return
    finally:
        if descriptor is not None:
            os.close(descriptor)
    for path in inner:
        _walk(vault, path, listing)


def _list(vault: Vault, folder: str, entries: list[os.DirEntry[str]], listing: Listing) -> list[str]:
    """Note a folder's files, and return the folders in it that are to be entered."""
    every = [entry.name for entry in entries]
    if folder and SETTINGS_FILE in every:
        return []  # another vault
    listing.entries += len(entries)
    prefix, sure = f"{folder}/" if folder else "", _surely_wanted(vault, folder, "/".join(every))
    names, looks, inner = list[str](), list[Look](), list[str]()
    for name, entry in zip(every, entries, strict=True):
        if name[0] == ".":
            if hidden := PLACEHOLDER.fullmatch(name):
                listing.unsure[prefix + hidden[1]] = "it is a cloud placeholder"
        elif not entry.is_file(follow_symlinks=False):
            if entry.is_dir(follow_symlinks=False) and _entered(vault, name, prefix + name):
                inner.append(prefix + name)
        elif name.endswith(sure) or _wanted(vault, name, prefix + name, listing):
            try:
                # On Windows a folder's listing has no inode, so it would never equal the file's own stamp.
                looks.append(look_of(entry.stat(follow_symlinks=False) if BY_DESCRIPTOR else os.lstat(entry)))
                names.append(name)
            except OSError as error:
                listing.unsure[prefix + name] = f"it cannot be read ({error.strerror})"
    listing.found.append((prefix, names, looks))
    return inner


def _surely_wanted(vault: Vault, folder: str, names: str) -> tuple[str, ...]:
    """The endings with which a file of this folder needs no closer look."""
    if "onflict" in names or not names.isascii():
        return ()
    if (owner := vault.owner_of(folder)) in LOG_FOLDERS:
        return ".md", ".jsonl"
    return (".md",) if owner or not (vault.settings.ignore or vault.excluded.patterns) else ()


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
