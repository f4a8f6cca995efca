"""Moving files between a copy and the tables."""

import os
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import BinaryIO, NamedTuple

from memfs.config import SETTINGS_FILE
from memfs.errors import StorageError
from memfs.server.hub import contents
from memfs.server.postgres.manifest import Held, Manifest
from memfs.server.postgres.tables import Content, Tables, chunks
from memfs.vault import files
from memfs.vault.scan import stamp_of

SETTLED = 10  # seconds of age that a pulled file is given, so that nothing waits for the end of its saving


class Pulled(NamedTuple):
    paths: list[str]
    lost: bool  # whether something that the copy had written was taken back


def pull(root: Path, manifest: Manifest, tables: Tables, verify: bool) -> Pulled:
    """Make the folder equal to the tables. `verify` where it may differ from its manifest."""
    strays = changed(root, manifest, {*contents.names(root), *manifest.paths()}) if verify else {}
    manifest.put(strays)
    if manifest.state().digest == tables.head.digest:
        return Pulled([], False)
    wanted: dict[str, Content | None] = dict(tables.files(after=manifest.state().change))
    if manifest.digest_with(wanted) != tables.head.digest:  # a file has gone, or the database was restored
        wanted = dict.fromkeys(manifest.paths()) | tables.files()
    wanted = {path: content for path, content in wanted.items() if content != manifest.content(path)}
    # A folder counts as filled once it has its settings. A file may take the name of a folder that goes.
    order = sorted(wanted, key=lambda path: (wanted[path] is not None, path == SETTINGS_FILE))
    manifest.put({path: _fetch(root, tables, path, manifest.get(path), wanted[path]) for path in order})
    own = [path for path in order if not path.startswith(contents.STATE)]
    return Pulled(own, any(path in strays for path in own))


def changed(root: Path, manifest: Manifest, paths: Iterable[str], appended: bool = False) -> dict[str, Held | None]:
    """Those that look other than the manifest says. `appended` vouches that a log in its old place has only grown."""
    found: dict[str, Held | None] = {}
    for path in paths:
        held, place = manifest.get(path), contents.place_of(root, path)
        try:
            status = place.lstat()
        except (FileNotFoundError, NotADirectoryError):
            status = None
        if not (status and stat.S_ISREG(status.st_mode)):
            found |= {path: None} if held else {}
        elif not held or held.stamp != stamp_of(status):
            start = held.content if held and appended and _has_grown(path, held, status) else Content()
            with place.open("rb") as file:
                file.seek(start.size)
                found[path] = Held(stamp_of(os.fstat(file.fileno())), reduce(Content.with_more, chunks(file), start))
    return found


def push(root: Path, manifest: Manifest, tables: Tables, found: dict[str, Held | None], appended: bool) -> list[str]:
    """Store those of the `changed` files whose bytes differ, and return their paths."""
    paths = [path for path, now in found.items() if (now and now.content) != manifest.content(path)]
    for path in paths:
        held, found[path] = manifest.get(path), None
        with suppress(FileNotFoundError), contents.place_of(root, path).open("rb") as file:
            status = os.fstat(file.fileno())
            kept = held.content if held and appended and _has_grown(path, held, status) else None
            file.seek(kept.size if kept else 0)
            found[path] = Held(stamp_of(status), tables.write(path, file, kept))
        if not found[path]:
            tables.delete(path)
    return paths


def _has_grown(path: str, held: Held, status: os.stat_result) -> bool:
    return path.endswith(".jsonl") and held.is_start_of(stamp_of(status))


def _fetch(root: Path, tables: Tables, path: str, held: Held | None, wanted: Content | None) -> Held | None:
    place = contents.place_of(root, path)
    if not wanted:
        place.unlink(missing_ok=True)
        # A folder's name may hold purged words too.
        files.remove_empty(place.parents[: path.count("/") - path.startswith(contents.STATE)])
        return None
    content = None
    if held and path.endswith(".jsonl") and held.content.size < wanted.size:
        with suppress(FileNotFoundError), place.open("r+b") as file:
            if stamp_of(os.fstat(file.fileno())) == held.stamp:
                content = _received(file, tables.read(path, file.seek(0, os.SEEK_END)), held.content)
    if content != wanted:
        place.parent.mkdir(parents=True, exist_ok=True)
        temporary = files.temporary_in(place.parent)
        try:
            with temporary.open("xb") as file:
                if _received(file, tables.read(path, 0), Content()) != wanted:
                    raise StorageError(f"The database's copy of {place} is damaged.", "Restore it from a backup.")
            os.utime(temporary, (then := time.time() - SETTLED, then))
            files.move(temporary, place)
        finally:
            temporary.unlink(missing_ok=True)
    return Held(stamp_of(place.lstat()), wanted)


def _received(file: BinaryIO, pieces: Iterable[bytes], content: Content) -> Content:
    for data in pieces:
        file.write(data)
        content = content.with_more(data)
    file.flush()
    os.fsync(file.fileno())
    return content
