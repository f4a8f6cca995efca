"""An open vault folder: its settings, its paths, this device's name in it, and its lock."""

import copy
import logging
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memfs import config
from memfs.errors import StorageError
from memfs.text.ids import encode
from memfs.vault import files, obsidian
from memfs.vault.origin import ORIGINS

if TYPE_CHECKING:
    from filelock import BaseFileLock

CACHE = ".memfs"
LOCK = "lock"
LOCK_SECONDS = 600


class Vault:
    """Paths inside a vault are relative, with forward slashes."""

    def __init__(self, root: Path, device: str | None = None) -> None:
        self.root = root.expanduser().resolve()
        self.origin = ORIGINS[self.root.parent](self.root) if self.root.parent in ORIGINS else None
        self._device = self.origin.device if self.origin else device
        self._settings_stamp: object = None
        self.warnings: tuple[str, ...] = ()  # about its settings
        self.refresh()
        self.read_only = not self._claim_cache()
        self.cache = _temporary_folder() if self.read_only else self.root / CACHE
        self.turn = threading.RLock()  # the lock's part among threads

    def refresh(self) -> None:
        """Read the settings again if they changed: a newer memfs may have upgraded the vault meanwhile."""
        stamp = None
        with suppress(OSError):
            paths = (self.root / config.SETTINGS_FILE, obsidian.settings_of(self.root))
            stamp = [(status.st_mtime_ns, status.st_size) for status in map(os.stat, filter(None, paths))]
        if not stamp or stamp != self._settings_stamp:
            self.settings, self.excluded = config.vault_settings(self.root), obsidian.excluded(self.root)
            before, self.warnings = self.warnings, (*self.settings.warnings, *self.excluded.warnings)
            self._settings_stamp = stamp
            for warning in (each for each in self.warnings if each not in before):
                logging.getLogger("memfs").warning("%s", warning)

    def own(self, name: str) -> str:
        """The path of one of memfs's own files or folders, by its name in `config.DEFAULT_PATHS`."""
        return self.settings.paths[name]

    def owner_of(self, path: str) -> str | None:
        """The name of the own file or folder that holds this path. An older vault's `wiki/` may be the person's."""
        owners = (name for name, own in self.settings.paths.items() if f"{path}/".startswith(f"{own}/"))
        return next((name for name in owners if name != "wiki"), None)

    def file(self, path: str) -> Path:
        """Where a path is on disk. Whoever changes a file asks here first."""
        place = inside(self.root, path)
        if self.origin:
            self.origin.touch(path)
        return place

    @cached_property
    def state(self) -> Path:
        """This machine's own folder about the vault. It never travels with it."""
        return config.vault_state(self.root)

    @property
    def device(self) -> str:
        """Random and kept outside the vault, so that two clones never append to one file."""
        if not self._device:
            path = self.state / "device"
            with self.locked():
                stored = files.read(path)
                if not (stored and stored.strip().isalnum()):
                    files.replace(path, encode(os.urandom(10), 8).encode(), stored)
                self._device = path.read_text("ascii").strip()
        return self._device

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time, among threads and processes. A holder may take it again."""
        from filelock import Timeout

        with self.turn:
            if self._lock.is_locked:  # by this thread, since it has the turn
                yield
                return
            with files.explained("lock", self.cache):
                if not self.read_only:
                    self._claim_cache()
                try:
                    self._lock.acquire(timeout=LOCK_SECONDS, poll_interval=0.002)
                except Timeout as error:
                    cause = f"Another memfs process has held {self.root} for {LOCK_SECONDS} seconds."
                    raise StorageError(cause, "Let it finish, or end it.") from error
            try:
                yield
            finally:
                self._lock.release()

    def mirror(self, cache: Path) -> "Vault":
        """The same folder, read-only, with its index somewhere else."""
        mirror = copy.copy(self)
        mirror.read_only, mirror.cache, mirror.origin = True, cache, None
        mirror.__dict__.pop("_lock", None)
        return mirror

    def require_writable(self) -> None:
        if self.read_only:
            raise StorageError(f"{self.root} is read-only.", "Copy it to a folder that you can write.")

    def close(self) -> None:
        if self.origin:
            self.origin.close()
        if self.read_only:
            shutil.rmtree(self.cache, ignore_errors=True)

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self.cache / LOCK, thread_local=False)

    def _claim_cache(self) -> bool:
        cache = inside(self.root, CACHE)
        with suppress(OSError):
            cache.mkdir(exist_ok=True)
            for entry in cache.iterdir():
                if entry.is_symlink():  # it came with the vault, and a write would go where it leads
                    entry.unlink()
            if not (cache / ".gitignore").exists():
                (cache / ".gitignore").write_text("*\n")
        return os.access(self.root, os.W_OK) and os.access(cache, os.W_OK)


def inside(root: Path, path: str) -> Path:
    """A path is refused if it, or a symbolic link on the way, leads elsewhere."""
    place = root
    for part in path.split("/"):
        place = place / part
        if part in ("", ".", "..") or place.name != part or place.is_symlink():
            raise StorageError(f"{path} leads outside the vault.", "memfs does not follow symbolic links.")
    return place


def _temporary_folder() -> Path:
    import tempfile

    return Path(tempfile.mkdtemp(prefix="memfs-index-"))
