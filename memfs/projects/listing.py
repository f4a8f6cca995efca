"""Which files of an attached folder may be read. No link is followed, and nothing there is run or written."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from memfs.config import SETTINGS_FILE
from memfs.errors import TooLargeError
from memfs.vault.scan import settled_stamp

MOST_FILES = 200_000
UNSURE = ""  # the stamp of a file so fresh that another save could leave its times as they are
SHOWN_THOUGH_HIDDEN = (".github", ".gitlab")
NOT_ITS_OWN = ("node_modules", "__pycache__")
MARKS_ANOTHER_THING = ("pyvenv.cfg", "CACHEDIR.TAG", SETTINGS_FILE)  # a virtual environment, a cache, a vault

Listing = dict[str, str]  # each file's path, with forward slashes, and a stamp that changes when the file does


def repository_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def listing(root: Path, before: Listing | None = None) -> Listing:
    """The regular files that git would not ignore, also where the folder is no repository.

    Those of `before` stay whose folder cannot be read now.
    """
    import rignore

    tracked = repository_of(root) is not None
    walk = rignore.walk(
        root, ignore_hidden=False, read_ignore_files=False, read_parents_ignores=tracked, require_git=tracked,
        follow_links=False, should_exclude_entry=_is_left_out,
    )  # fmt: skip
    found: Listing = {}
    start = len(os.path.join(root, ""))  # noqa: PTH118
    for path in walk:
        try:
            status = path.lstat()
        except OSError:  # it went while we walked
            continue
        if stat.S_ISREG(status.st_mode) and (name := str(path)[start:].replace(os.sep, "/")).isprintable():
            found[name] = settled_stamp(status)
        if len(found) > MOST_FILES:
            raise TooLargeError(f"{root} has more than {MOST_FILES:,} files.", "Attach a folder inside it.")
    return {
        name: stamp for name, stamp in (before or {}).items() if name not in found and _is_hidden(root / name)
    } | found


def read_file(root: Path, path: str, largest: int) -> bytes:
    """Raises OSError if it cannot be read, or has become a link since it was listed."""
    file = root / path
    if file.resolve() != root.resolve() / path or not file.is_file():
        raise OSError(f"{path} is no plain file of the folder")
    with file.open("rb") as stream:
        if os.fstat(stream.fileno()).st_size > largest:
            raise TooLargeError(f"It is larger than {largest / 2**20:g} MiB.")
        return stream.read(largest)


def _is_hidden(file: Path) -> bool:
    try:
        file.lstat()
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _is_left_out(path: Path) -> bool:
    name = path.name
    if name in NOT_ITS_OWN or (name.startswith(".") and name not in SHOWN_THOUGH_HIDDEN):
        return True
    with suppress(OSError):
        return path.is_dir() and any((path / mark).exists() for mark in MARKS_ANOTHER_THING)
    return True
