"""Comparing the vault with its index, and taking in the difference."""

import logging
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memfs.errors import MemfsError
from memfs.pages.files import Pages
from memfs.records.changes import Change
from memfs.vault.scan import Glance, Listing, is_log, scan

SMALL = 500  # a vault with no more entries is scanned before every call
SCAN_SHARE = 0.05  # of a long-lived process's time that scanning a larger one may take
GLANCE_SECONDS = 1.0  # after a scan, for which a glance will do; on some drives a new file leaves its folder as it was
GRACE_SECONDS = 1.0  # that a page must stay absent; editors save by deleting and renaming

log = logging.getLogger("memfs")


class Taken(NamedTuple):
    changes: list[Change]
    repairs: bool  # whether pages should be written at once


class Syncer:
    def __init__(self, pages: Pages) -> None:
        self.pages, self.store = pages, pages.store
        self.listing = Listing()  # of the last whole scan
        self._next_scan = 0.0
        self._glance: Glance | None = None  # of a small vault in which that scan found no change
        self._scanned: object = None  # the index that the last whole scan was compared with

    def is_due(self) -> bool:
        """Whether a call on a long-lived workspace should be preceded by a whole scan."""
        if self.is_rebuilt():
            return True
        overdue, glance = time.monotonic() - self._next_scan, self._glance
        return overdue >= 0 and not (glance and overdue < GLANCE_SECONDS and glance.shows_no_change())

    def take_in(self, paths: Iterable[str | Path] | None = None) -> Taken:
        """Changes to these files and folders, or to the whole vault."""
        self.store.vault.refresh()
        return self._take_in([""] if paths is None or self.is_rebuilt() else self._inside(paths))

    def is_rebuilt(self) -> bool:
        """Whether the index is another than the one that was last compared with the whole vault."""
        self.store.reopen()
        return self._scanned is not self.store.index

    def _take_in(self, tops: Sequence[str]) -> Taken:
        self.store.reopen()
        changed, gone = self._compare(tops)
        if missing := [path for path in gone if (page := self.store.index.pages.at(path)) and page.kind != "inbox"]:
            tops = [""]  # it may have gone anywhere
            changed, gone = self._compare(tops)
            if not (self.store.vault.origin or self._turned_up(missing, changed)):
                self._wait(missing)
                changed, gone = self._compare(tops)
        if not changed and not gone:
            return Taken([], False)
        from memfs.sync.intake import Intake

        vault = self.store.vault
        with self.store.indexing():
            # Another process may have done the work, or written a page, while this one waited for the lock.
            changed, gone = self._compare([*changed, *gone])
            if vault.origin:
                for path in gone:
                    vault.origin.touch(path)
            logs = [path for path in (*changed, *gone) if is_log(vault, path)]
            self.store.read_logs(logs)
            intake = Intake(self.pages, [path for path in gone if not is_log(vault, path)])
            intake.run([path for path in changed if not is_log(vault, path)])
        for change in intake.changes:
            if change.what in ("deleted", "revived", "undone", "held"):
                log.warning("%s", change)
        read = [Change("removed" if path in gone else "indexed", path) for path in logs]
        return Taken(read + intake.changes, intake.repairs and not vault.read_only)

    def _compare(self, tops: Sequence[str]) -> tuple[list[str], list[str]]:
        started = time.monotonic()
        files, listing = self.store.index.files, scan(self.store.vault, tops)
        changed, gone = [], []
        if list(tops) != [""] or listing.checksum != files.checksum():
            known, stamps = {path: stamp for top in tops for path, stamp in files.stamps(top).items()}, listing.stamps
            changed = [path for path, stamp in stamps.items() if known.get(path) != stamp]
            gone = [path for path in known.keys() - stamps.keys() if not listing.doubts(path)]
        if "" in tops:
            pause = (time.monotonic() - started) / SCAN_SHARE if listing.entries > SMALL else 0
            self.listing, self._next_scan, self._scanned = listing, time.monotonic() + pause, self.store.index
            quiet = not (pause or changed or gone)
            self._glance = Glance(self.store.vault, listing) if quiet else None
        return changed, gone

    def _turned_up(self, missing: Sequence[str], changed: Sequence[str]) -> bool:
        """Whether no scene or persona can be gone for good, so that there is nothing to wait for."""
        pages = (self.store.index.pages.at(path) for path in missing)
        wanted = {page.id.encode() for page in pages if page and page.kind in ("scene", "persona")}
        for path in changed:
            if wanted and not is_log(self.store.vault, path):
                with suppress(OSError), (self.store.vault.root / path).open("rb") as file:
                    head = file.read(4096)
                    wanted = {id for id in wanted if id not in head}
        return not wanted

    def _wait(self, missing: Sequence[str]) -> None:
        """A folder's time tells how long ago a file left it, at the least."""
        ages = [GRACE_SECONDS]
        for path in missing:
            with suppress(OSError):
                ages.append(max(0.0, time.time() - (self.store.vault.root / path).parent.stat().st_mtime))
        time.sleep(GRACE_SECONDS - min(ages))

    def _inside(self, paths: Iterable[str | Path]) -> list[str]:
        root = self.store.vault.root
        given = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
        if not all(isinstance(path, str | Path) and "\0" not in str(path) for path in given):
            raise MemfsError("`paths` must be paths of files or folders.", "Leave it out to take in the whole vault.")
        inside = (place.relative_to(root) for path in given if (place := root / str(path)).is_relative_to(root))
        return ["/".join(path.parts) for path in inside if ".." not in path.parts]
