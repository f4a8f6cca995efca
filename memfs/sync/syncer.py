"""Comparing the vault with its index, and acting on the difference."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memfs.errors import MemfsError, StorageError
from memfs.pages.files import Pages
from memfs.records.changes import Change
from memfs.records.pages import WITH_BULLETS
from memfs.records.progress import Progress
from memfs.vault.scan import Listing, is_log, scan

if TYPE_CHECKING:
    from memfs.pages.publish import Publisher

SMALL = 500  # a vault with no more entries is scanned before every call
SCAN_SHARE = 0.05  # of a long-lived process's time that scanning a larger one may take
GRACE_SECONDS = 1.0  # that a page must stay absent; editors save by deleting and renaming
BURST_SECONDS = 2.0  # of writing pages for one call after another, before it is put off
PAGE_SHARE = 0.2  # of the time that it may take from then on
ROUNDS = 5
SLICE = 20  # transcripts that are written in one turn at the lock

log = logging.getLogger("memfs")


class Syncer:
    def __init__(self, pages: Pages) -> None:
        self.pages, self.store = pages, pages.store
        self.listing = Listing()  # of the last whole scan
        self._next_scan = self._debt = self._paid_at = 0.0
        self._deferred = False
        self._scanned: object = None  # the index that the last whole scan was compared with

    def catch_up(self) -> None:
        """Before a call on a long-lived `Memory`."""
        if self._rebuilt() or time.monotonic() >= self._next_scan:
            self.sync()

    def sync(self, paths: Iterable[str | Path] | None = None) -> list[Change]:
        """Take in changes to these files and folders, or to the whole vault."""
        self.store.vault.refresh()
        tops = [""] if paths is None or self._rebuilt() else self._inside(paths)
        changes, repairs = self._take_in(tops)
        self.finish_purges()
        return changes + self._publish() if repairs else changes

    def finish_purges(self) -> None:
        """Mask purged words that came back, and clear the index of those that went."""
        if self.store.vault.read_only or not self.store.index.pages.stale("purge"):
            return
        from memfs.purge import enforce

        with self.store.writing():
            marks = self.store.index.pages
            if enforce(self.pages) or "scrub" in marks.stale("purge"):
                marks.mark("page", [page.id for kind in WITH_BULLETS for page in marks.of_kind(kind)])
                self._publish()
                if not self.store.index.scrub():
                    log.warning("Purged words stay in the index's log until another process stops reading it.")
                    return
            for step in marks.stale("purge"):
                marks.unmark("purge", step)

    def publish(self, progress: Progress | None = None) -> None:
        """Write the pages that are out of date."""
        self.finish_purges()
        # After a large import there are thousands, and other writers must get their turns.
        keys = self.store.index.pages.stale("transcript")
        for done in range(0, len(keys) - SLICE, SLICE):
            with self._publisher() as publisher:
                publisher.transcripts(keys[done : done + SLICE])
            if progress:
                progress("Writing pages", done, len(keys))
            time.sleep(0.003)
        self._publish()

    def publish_act(self) -> None:
        self.afterwards(self.publish)

    def afterwards(self, work: Callable[[], object]) -> None:
        """Upkeep that follows a write. The write is stored, and an error now would have the caller repeat it."""
        try:
            self.store.recovering(work, self.sync)
        except StorageError as error:
            log.warning("That is stored, and the pages will follow later. %s", error.message)

    def publish_soon(self) -> None:
        """At once, unless calls come so fast that writing pages has become most of the work. `flush` catches up."""
        now = time.monotonic()
        self._debt = max(0.0, self._debt - (now - self._paid_at) * PAGE_SHARE)
        self._deferred, self._paid_at = self._debt > BURST_SECONDS, now
        if not self._deferred:
            self.publish_act()
            self._debt += time.monotonic() - now

    def flush(self) -> None:
        if self._deferred:
            self._deferred = False
            self.publish()

    def _rebuilt(self) -> bool:
        self.store.reopen()
        return self._scanned is not self.store.index

    @contextmanager
    def _publisher(self) -> Iterator["Publisher"]:
        from memfs.pages.publish import Publisher

        with self.store.writing():
            if self._rebuilt():  # an index that knows no pages would have them written a second time
                self._take_in([""])
            yield Publisher(self.pages, self.listing.doubts)

    def _publish(self) -> list[Change]:
        """Return the edits that had to be taken in first."""
        changes: list[Change] = []
        for _ in range(ROUNDS):
            with self._publisher() as publisher:
                publisher.run()
            if not publisher.unread or not (taken := self._take_in([""])[0]):
                break
            changes += taken
        return changes

    def _take_in(self, tops: Sequence[str]) -> tuple[list[Change], bool]:
        self.store.reopen()
        changed, gone = self._compare(tops)
        if missing := [path for path in gone if (page := self.store.index.pages.at(path)) and page.kind != "inbox"]:
            tops = [""]  # it may have gone anywhere
            changed, gone = self._compare(tops)
            if not self._turned_up(missing, changed):
                self._wait(missing)
                changed, gone = self._compare(tops)
        if not changed and not gone:
            return [], False
        from memfs.sync.intake import Intake

        vault = self.store.vault
        with self.store.indexing():
            # Another process may have done the work, or written a page, while this one waited for the lock.
            changed, gone = self._compare([*changed, *gone])
            logs = [path for path in (*changed, *gone) if is_log(vault, path)]
            self.store.read_logs(logs)
            intake = Intake(self.pages, [path for path in gone if not is_log(vault, path)])
            intake.run([path for path in changed if not is_log(vault, path)])
        for change in intake.changes:
            if change.what in ("deleted", "revived", "undone", "held"):
                log.warning("%s", change)
        read = [Change("removed" if path in gone else "indexed", path) for path in logs]
        return read + intake.changes, intake.repairs and not vault.read_only

    def _compare(self, tops: Sequence[str]) -> tuple[list[str], list[str]]:
        started = time.monotonic()
        known = {path: stamp for top in tops for path, stamp in self.store.index.files.stamps(top).items()}
        listing = scan(self.store.vault, tops)
        changed = [path for path, stamp in listing.stamps.items() if known.get(path) != stamp]
        gone = [path for path in known.keys() - listing.stamps.keys() if not listing.doubts(path)]
        if "" in tops:
            pause = (time.monotonic() - started) / SCAN_SHARE if listing.entries > SMALL else 0
            self.listing, self._next_scan, self._scanned = listing, time.monotonic() + pause, self.store.index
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
