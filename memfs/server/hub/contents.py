"""What of a vault travels: its files, and the little that a machine keeps about it and another machine needs."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memfs.config import vault_state
from memfs.errors import MemfsError
from memfs.vault import files
from memfs.vault.folder import CACHE, inside

LEFT_BEHIND = (CACHE, ".git")  # a repository's history would keep what a purge removes
STATE = f"{CACHE}/"  # begins the name of a file that lies in the machine's folder about the vault
SHARED_STATE = ("attached.json", "writer.json", "problems/*.json")


def names(root: Path) -> Iterator[str]:
    """A symbolic link is not among them."""

    def unreadable(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise error

    for folder, folders, found in os.walk(root, onerror=unreadable):
        folders[:] = [name for name in folders if name not in LEFT_BEHIND]
        above = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        for name in found:
            place = f"{folder}/{name}"
            plain = os.path.isfile(place) and not os.path.islink(place)  # noqa: PTH113, PTH114
            if plain and name not in LEFT_BEHIND and not name.startswith(files.TEMPORARY):
                yield above + name
    yield from state_names(root)


def state_names(root: Path) -> list[str]:
    state = vault_state(root)
    return [STATE + path.relative_to(state).as_posix() for pattern in SHARED_STATE for path in state.glob(pattern)]


def place_of(root: Path, name: str) -> Path:
    return inside(vault_state(root), name.removeprefix(STATE)) if name.startswith(STATE) else inside(root, name)


def size_of(root: Path) -> int:
    size = 0
    for name in names(root):
        with suppress(OSError):  # it has just gone, or is the machine's
            size += os.lstat(f"{root}/{name}").st_size
    return size


def copy(source: Path, target: Path) -> None:
    """Into a folder that is missing or empty. It appears whole or not at all."""
    with arriving(target) as folder:
        for name in names(source):
            files.make_folder((place := place_of(folder, name)).parent)
            with place_of(source, name).open("rb") as old, place.open("wb") as new:
                shutil.copyfileobj(old, new)
                new.flush()
                os.fsync(new.fileno())


@contextmanager
def arriving(target: Path) -> Iterator[Path]:
    """A folder to fill, which then takes the target's name."""
    target = target.expanduser().resolve()
    with files.explained("write", target):
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise MemfsError(f"{target} is not empty.", "Give a new folder.")
        with passing(files.temporary_in(target.parent)) as folder:
            files.make_folder(folder)
            yield folder
            discard(target)
            folder.rename(target)
            files.sync_folder(target.parent)
            if vault_state(folder).exists():
                vault_state(folder).rename(vault_state(target))


@contextmanager
def passing(root: Path) -> Iterator[Path]:
    """A vault's folder that leaves no trace."""
    try:
        yield root
    finally:
        discard(root)


def discard(root: Path) -> None:
    for folder in (vault_state(root), root):
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def of_vault(root: Path) -> Iterator[Path]:
    """A vault with its edits taken in, held still."""
    from memfs.workspace import Workspace

    workspace = Workspace(root)
    try:
        with workspace.store.indexing():
            yield workspace.path
    finally:
        workspace.close()


@contextmanager
def of_new() -> Iterator[Path]:
    from memfs.memory import Memory

    with passing(Path(tempfile.mkdtemp(prefix="memfs-new-"))) as root:
        Memory.init(root).close()
        yield root
