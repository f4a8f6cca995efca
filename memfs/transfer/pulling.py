"""Bringing the hub's changes into a folder, under its lock. An edit that is not pushed yet is never overwritten."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from memfs.config import SETTINGS_FILE
from memfs.pages.files import File, claimed_id
from memfs.transfer import manifest, writing
from memfs.transfer.lines import is_tombstone, merged, stored_part
from memfs.transfer.link import Link
from memfs.transfer.manifest import Entry, digest, is_evidence, is_ref
from memfs.transfer.remote import Remote
from memfs.transfer.versions import Version, version_of
from memfs.vault import files, names
from memfs.vault.scan import is_log
from memfs.workspace import Workspace

ROUNDS = 3


@dataclass
class Report:
    pulled: set[str] = field(default_factory=set)
    pushed: set[str] = field(default_factory=set)
    conflicts: dict[str, str] = field(default_factory=dict)  # a path, and the copy that has the person's version
    left_out: dict[str, str] = field(default_factory=dict)  # a path, and why


class _MovingError(Exception):
    """A file changed between two looks at it."""


class Puller:
    def __init__(self, workspace: Workspace, remote: Remote, link: Link) -> None:
        self.workspace, self.remote, self.base = workspace, remote, link.base
        self.vault, self.store, self.pages = workspace.vault, workspace.store, workspace.pages
        self.report = Report()
        self.sent: set[bytes] = set()  # lines that the hub has acknowledged
        self.purged_here = False  # whether the folder has a tombstone that the hub lacks
        self._moving: list[str] = []

    def pull(self, theirs: Mapping[str, Entry] | None = None) -> None:
        for _ in range(ROUNDS):
            self._moving = []
            self._round(theirs or self.remote.manifest()[1])
            if not self._moving:
                return
            theirs = None
        self.report.left_out |= dict.fromkeys(self._moving, "it keeps changing; pull again")

    def listed(self) -> dict[str, Entry]:
        return {path: manifest.entry_of(self.store, path) for path in manifest.paths(self.vault)}

    def is_held(self, path: str) -> bool:
        """Whether a file that is not listed may still be there, or a page's edits have not been taken in."""
        place, seen = self.vault.root / path, self.store.index.files.get(path)
        why = writing.obstacle(self.vault, path) if not place.is_dir() else None
        if not os.path.lexists(place) and os.path.lexists(place.with_name(f".{place.name}.icloud")):
            why = "it is a cloud placeholder"
        if why := why or (seen.problem if seen and self.store.index.pages.at(path) else None):
            self.report.left_out[path] = why
        return bool(why)

    def _round(self, theirs: Mapping[str, Entry]) -> None:
        self.workspace.sync()
        self._files(theirs, only=SETTINGS_FILE)
        self.vault.refresh()
        purged = self._evidence(theirs)
        if not self._moving:  # pages are read by the revisions in the logs
            self._files(theirs)
        if purged or self.purged_here:
            self.store.index.work.purges.add(["scrub" if purged else "enforce"])
        self.workspace.sync()
        self.workspace.publisher.publish()

    def _evidence(self, theirs: Mapping[str, Entry]) -> bool:
        """Return whether a purge came with it."""
        mine, index = self.listed(), self.store.index
        paths = [path for path in sorted({*theirs, *mine, *self.base}) if is_evidence(self.vault, path)]
        paths = [path for path in paths if len({_digest(side.get(path)) for side in (theirs, mine, self.base)}) > 1]
        paths = [path for path in paths if not self._is_blocked(path)]
        ledgers = [path for path in paths if self.vault.owner_of(path) == "ledger"]
        before = index.records.count("purge")
        self._each(self._log, ledgers, theirs)
        if purged := index.records.count("purge") > before:
            # Now, while the events still hold the words by which the edited pages are searched.
            index.work.purges.add(["scrub"])
            self.workspace.publisher.finish_purges()
        self._each(self._ref, [path for path in paths if is_ref(self.vault, path)], theirs)
        self._each(self._log, [path for path in paths if is_log(self.vault, path) and path not in ledgers], theirs)
        return purged

    def _log(self, path: str, entry: Entry | None) -> None:
        mine = files.read(self.vault.file(path))
        start = stored_part(mine, self.base.get(path))
        data = self._fetch(entry, start or b"") if entry else b""
        shared, own = merged(data, mine or b"", start, self.sent)
        self.purged_here |= any(map(is_tombstone, own))
        if start and own and own[0] in start and self.vault.owner_of(path) == "ledger":
            # The hub is back at a backup, so what it lacks was never deleted.
            for other in [other for other in self.base if not is_evidence(self.vault, other)]:
                del self.base[other]
        if shared or own:
            self._put(path, shared + b"".join(own), mine, None)
        elif mine is not None:
            self._remove(path, mine)
        if entry:
            self.base[path] = version_of(self.pages, path, data)
        else:
            self.base.pop(path, None)

    def _ref(self, path: str, entry: Entry | None) -> None:
        """Only a purge changes one, so the hub's replaces the folder's."""
        mine = files.read(self.vault.file(path))
        if not entry:
            self.base.pop(path, None)
        elif mine is None or entry.digest != _digest(self.base.get(path)):
            self._put(path, data := self._fetch(entry, mine or b""), mine, None)
            self.base[path] = version_of(self.pages, path, data)

    def _each(self, step: Callable[[str, Entry | None], None], paths: list[str], theirs: Mapping[str, Entry]) -> None:
        for path in paths:
            with self._patiently():
                step(path, theirs.get(path))
        self.store.read_logs([path for path in paths if is_log(self.vault, path)])

    @contextmanager
    def _patiently(self) -> Iterator[None]:
        try:
            yield
        except _MovingError as moving:
            self._moving.append(moving.args[0])

    def _files(self, theirs: Mapping[str, Entry], only: str | None = None) -> None:
        def chosen(path: str) -> bool:
            return path == only if only else not is_evidence(self.vault, path) and not manifest.fault(path)

        base = {path: version for path, version in self.base.items() if chosen(path)}
        here, there = (
            _by_origin(base, [e for e in side.values() if chosen(e.path)]) for side in (self.listed(), theirs)
        )
        fresh = not self.store.index.files.has_markdown()  # such an index reads all pages as a rebuild does
        # What goes or moves first, since it may free a name.
        for origin in sorted({*base, *there}, key=lambda origin: (origin in there, origin not in here, origin)):
            was, mine, entry = base.get(origin), here.get(origin), there.get(origin)
            if was and entry and (entry.path, entry.digest) == (origin, was.digest):
                continue
            if self.is_held(mine.path if mine else entry.path if entry else origin):
                continue
            with self._patiently():
                if entry:
                    self._file(origin, was, mine, entry, fresh)
                elif was:
                    self._gone(origin, was, mine)

    def _gone(self, origin: str, was: Version, mine: Entry | None) -> None:
        """An edit or a new name outlasts a deletion."""
        if mine and mine.path == origin:
            data = self._read(mine)
            if version_of(self.pages, origin, data, mine.page).words == was.words:
                self._remove(origin, data)
        self.base.pop(origin, None)

    def _file(self, origin: str, was: Version | None, mine: Entry | None, entry: Entry, fresh: bool) -> None:
        old = self._read(mine) if mine else None
        data = old if old is not None and digest(old) == entry.digest else self._fetch(entry)
        page = entry.page if entry.page and claimed_id(File(entry.path, data, "").text) == entry.page else None
        theirs = version_of(self.pages, entry.path, data, page)
        target = mine.path if mine and entry.path == origin else entry.path
        if self._is_blocked(target):
            return
        if mine and old is not None:
            winner = _winner(was, version_of(self.pages, mine.path, old, mine.page), theirs)
            if not winner:
                self._set_aside(target, old)
            self._put(target, data if winner in (theirs, None) else old, old if target == mine.path else None, page)
            if target != mine.path:
                self._remove(mine.path, old)
        elif not was or was.words != theirs.words:  # else the person's deletion stands
            self._put(target, data, None, None if fresh else page)
        if self.base.get(origin) is was:  # another page may have taken that name
            self.base.pop(origin, None)
        self.base[entry.path] = theirs

    def _fetch(self, entry: Entry, start: bytes = b"") -> bytes:
        if (data := self.remote.fetch(entry, start)) is None:
            raise _MovingError(entry.path)
        return data

    def _read(self, mine: Entry) -> bytes:
        data, seen = files.read(self.vault.file(mine.path)), self.store.index.files.get(mine.path)
        if data is None or digest(data) != mine.digest:
            raise _MovingError(mine.path)
        if mine.page and not (seen and seen.digest == File(mine.path, data, "").digest):
            raise _MovingError(mine.path)  # its latest edits are in no log yet
        return data

    def _put(self, path: str, data: bytes, before: bytes | None, page: str | None) -> None:
        if before is None and (before := files.read(self.vault.file(path))) not in (None, data):
            other = self.store.index.pages.at(path)  # a page with only its title is written again elsewhere
            if not other or len(version_of(self.pages, path, before or b"", other.id).written) > 1:
                self._set_aside(path, before or b"")
        if not writing.put(self.pages, path, data, before, page):
            raise _MovingError(path)
        self.report.pulled |= {path} if data != before else set()

    def _remove(self, path: str, data: bytes) -> None:
        if not writing.remove(self.pages, path, data):
            raise _MovingError(path)
        self.report.pulled.add(path)

    def _set_aside(self, path: str, data: bytes) -> None:
        name = PurePosixPath(path)
        pattern = str(name.with_name(f"{name.stem[: names.LONGEST - 10]} (*){name.suffix[:10].replace('*', '')}"))
        copy = names.unused(pattern, "conflicted copy", lambda path: os.path.lexists(self.vault.root / path))
        if not files.replace(self.vault.file(copy), data, None):
            raise _MovingError(path)
        self.report.conflicts[path] = copy

    def _is_blocked(self, path: str) -> bool:
        if why := writing.obstacle(self.vault, path):
            self.report.left_out[path] = why
        return bool(why)


def _digest(file: Entry | Version | None) -> str | None:
    return file.digest if file else None


def _by_origin(base: Mapping[str, Version], entries: list[Entry]) -> dict[str, Entry]:
    """Each file by the path that it had when last in step: a page is known by its id, and a note by its bytes."""
    found = {e.path: e for e in entries if e.path in base and len({e.page, base[e.path].page} - {None}) < 2}
    gone = {version.page or version.digest: path for path, version in base.items() if path not in found}
    for entry in [entry for entry in entries if entry.path not in found]:
        found[gone.pop(entry.page or entry.digest, f"/{entry.page or entry.path}")] = entry
    return found


def _winner(was: Version | None, mine: Version, theirs: Version) -> Version | None:
    """The version that has all that people wrote in either. The logs bring its bullets up to date."""
    if mine.words == theirs.words:
        return mine if was and mine.is_reordered(was) else theirs
    if was:
        return theirs if mine.words == was.words else mine if theirs.words == was.words else None
    if mine.page and theirs.page:  # both sides wrote it from the same logs
        return theirs if mine.written <= theirs.written else mine if theirs.written <= mine.written else None
    return None
