"""When pages are written: after an act, in slices after an import, and now and then in a burst of calls."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from memfs.index.vector_cache import VectorCache
from memfs.records.changes import Change
from memfs.records.pages import WITH_BULLETS
from memfs.records.progress import Progress
from memfs.sync import Syncer

if TYPE_CHECKING:
    from memfs.pages.publish import PagePass

BURST_SECONDS = 2.0  # of writing pages for one call after another, before it is put off
PAGE_SHARE = 0.2  # of the time that it may take from then on
ROUNDS = 5
SLICE = 20  # transcripts that are written in one turn at the lock

log = logging.getLogger("memfs")


class Publisher:
    def __init__(self, syncer: Syncer) -> None:
        self._syncer, self._pages, self._store = syncer, syncer.pages, syncer.store
        self._debt = self._paid_at = 0.0
        self._deferred = False

    def publish(self, progress: Progress | None = None) -> None:
        """Write the pages that are out of date."""
        self.finish_purges()
        # After a large import there are thousands, and other writers must get their turns.
        keys = self._store.index.work.transcripts.waiting()
        for done in range(0, len(keys) - SLICE, SLICE):
            with self._pass() as one:
                one.transcripts(keys[done : done + SLICE])
            if progress:
                progress("Writing pages", done, len(keys))
            time.sleep(0.003)
        self.write()

    def publish_soon(self) -> None:
        """At once, unless calls come so fast that writing pages has become most of the work. `flush` catches up."""
        now = time.monotonic()
        self._debt = max(0.0, self._debt - (now - self._paid_at) * PAGE_SHARE)
        self._deferred, self._paid_at = self._debt > BURST_SECONDS, now
        if not self._deferred:
            self.publish()
            self._debt += time.monotonic() - now

    def flush(self) -> None:
        if self._deferred:
            self._deferred = False
            self.publish()

    def write(self) -> list[Change]:
        """Write all that waits, and return the edits that had to be taken in first."""
        changes: list[Change] = []
        if not self._syncer.is_rebuilt() and not self._store.index.work.any_pages():
            return changes
        for _ in range(ROUNDS):
            with self._pass() as one:
                one.run()
                whole = self._write_wikis()
            if (whole and not one.unread) or not (taken := self._syncer.take_in().changes):
                break
            changes += taken
        return changes

    def finish_purges(self) -> None:
        """Mask purged words that came back, and clear the pages and the index of those that went."""
        if self._store.vault.read_only or not self._store.index.work.purges.waiting():
            return
        from memfs.projects.projects import scrub_graphs
        from memfs.purge import enforce

        with self._store.writing():
            index = self._store.index
            if enforce(self._pages) or "scrub" in index.work.purges.waiting():
                index.work.pages.add(page.id for kind in WITH_BULLETS for page in index.pages.of_kind(kind))
                index.work.wikis.add(index.records.projects())
                self.write()
                scrub_graphs(self._store)
                if self._store.vault.origin:
                    self._store.vault.origin.purged()
                if not self._store.index.scrub():
                    log.warning("Purged words stay in the index's log until another process stops reading it.")
                    return
            elif (cache := VectorCache(index.db)).predates_a_purge() and not cache.scrub():
                return
            for step in index.work.purges.waiting():
                index.work.purges.done(step)

    def _write_wikis(self) -> bool:
        queue = self._store.index.work.wikis
        for project in queue.waiting():
            from memfs.projects.wiki import WikiPass

            if WikiPass(self._pages, project).run():
                queue.done(project)
        return not queue.waiting()

    @contextmanager
    def _pass(self) -> Iterator["PagePass"]:
        from memfs.pages.publish import PagePass

        with self._store.writing():
            if self._syncer.is_rebuilt():  # an index that knows no pages would have them written a second time
                self._syncer.take_in()
            yield PagePass(self._pages, self._syncer.listing.doubts)
