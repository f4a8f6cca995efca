"""Durable writes. When one of these returns, the bytes are on disk; when it fails, the file is as it was."""

import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memfs.errors import StorageError

TEMPORARY = ".memfs-tmp-"
SPOOL = f"{TEMPORARY}output-"  # written without the vault's lock, for as long as its command runs
PLAIN = getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0)
HELD_PAUSES = (0.01, 0.05, 0.1, 0.2, 0.4, 0.8)  # seconds
REMEDIES = {
    errno.ENOSPC: "Free some space and try again; nothing stored was lost.",
    errno.EDQUOT: "Free some space and try again; nothing stored was lost.",
    errno.EFBIG: "Raise the limit on file size and try again; nothing stored was lost.",
    errno.ELOOP: "memfs does not follow symbolic links inside a vault.",
}


@contextmanager
def explained(action: str, path: Path) -> Iterator[None]:
    """Turn an operating system's error into one that names the file and the remedy."""
    try:
        yield
    except OSError as error:
        remedy = REMEDIES.get(error.errno or 0, "Check the folder and its permissions.")
        raise StorageError(f"Cannot {action} {path}: {error.strerror or error}.", remedy) from error


def read(path: Path) -> bytes | None:
    """A file's bytes, or None if there is no such file."""
    with explained("read", path):
        try:
            with os.fdopen(os.open(path, os.O_RDONLY | PLAIN), "rb") as file:
                return file.read()
        except FileNotFoundError:
            return None


def append(path: Path, lines: bytes) -> int:
    """Add whole lines to a log, and return its size before. A torn last line is closed off, so it spoils no other."""
    with explained("write", path):
        make_folder(path.parent)
        with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | PLAIN, 0o666), "r+b", 0) as file:
            size = file.seek(0, os.SEEK_END)
            if size and file.seek(size - 1) >= 0 and file.read(1) != b"\n":
                lines = b"\n" + lines
            try:
                left = memoryview(lines)
                while left:
                    left = left[file.write(left) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)
                raise
        if not size:
            sync_folder(path.parent)
        return size


def take_back(path: Path, size: int) -> None:
    """Undo an `append`. It needs no room on the disk."""
    with explained("write", path), os.fdopen(os.open(path, os.O_RDWR | PLAIN), "r+b", 0) as file:
        file.truncate(size)
        os.fsync(file.fileno())


def replace(path: Path, data: bytes, expected: bytes | None) -> bool:
    """Swap in new content, unless the file no longer holds `expected` (None: no file). Return whether it did."""
    with explained("write", path):
        make_folder(path.parent)
        temporary = temporary_in(path.parent)
        try:
            with temporary.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileNotFoundError):
                temporary.chmod(stat.S_IMODE(path.stat().st_mode))
            # Checked last, since writing and flushing is the slow part in which a person may save.
            if read(path) != expected or not _swapped_in(temporary, path, data, expected):
                return False
        finally:
            temporary.unlink(missing_ok=True)
        sync_folder(path.parent)
        return True


def update(path: Path, change: Callable[[bytes | None], bytes]) -> bytes:
    """Replace a file by what `change` makes of it, and return that. It is called again after another's write."""
    for _ in range(20):
        stored = read(path)
        if replace(path, data := change(stored), stored):
            return data
    raise StorageError(f"{path} keeps changing.", "Try again.")


def remove_empty(folders: Iterable[Path]) -> None:
    """The innermost first, up to the first that holds anything."""
    with suppress(OSError):
        for folder in folders:
            folder.rmdir()


def _swapped_in(temporary: Path, path: Path, data: bytes, expected: bytes | None) -> bool:
    """A save can still come between the last check and the rename. Where files can be exchanged, it is put back."""
    from memfs.vault.exchange import exchange

    if expected is None or not exchange(temporary, path):
        return move(temporary, path, lambda: read(path) == expected)
    if read(temporary) == expected:
        return True
    if exchange(temporary, path) and read(temporary) != data:
        temporary.replace(path)  # an even later save
    return False


def move(source: Path, target: Path, still_wanted: Callable[[], bool] = lambda: True) -> bool:
    """Rename over the target. Windows refuses that for as long as a scanner or an indexer holds either file."""
    for pause in HELD_PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            source.replace(target)
            return True
        time.sleep(pause)
        if not still_wanted():
            return False
    source.replace(target)
    return True


def temporary_in(folder: Path, prefix: str = TEMPORARY) -> Path:
    return folder / f"{prefix}{os.urandom(6).hex()}"


def is_leftover(name: str) -> bool:
    return name.startswith(TEMPORARY) and not name.startswith(SPOOL)


def leftovers(root: Path) -> list[Path]:
    """To whoever holds the vault's lock: the files of writes that were killed. One may hold what it replaced."""
    return sorted(path for path in root.rglob(f"{TEMPORARY}*") if is_leftover(path.name) and not path.is_dir())


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    """Make a new name durable. Windows and some network drives cannot, and need not."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
