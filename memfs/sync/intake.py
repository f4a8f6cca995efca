"""One round of changed and missing Markdown files, under the vault's lock."""

import re
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from memfs.editing import Editor
from memfs.editing.revival import revived_by
from memfs.errors import MemfsError
from memfs.facts import acts
from memfs.index.files import UNREADABLE, Seen
from memfs.markdown import frontmatter
from memfs.markdown.conflicts import has_conflict
from memfs.markdown.escape import unescape
from memfs.pages.files import KINDS, MID_SAVE_SECONDS, File, Pages, claimed_id
from memfs.pages.identity import fact_of
from memfs.pages.plans import scene_id
from memfs.pages.publish import mark_linking, mark_stale
from memfs.records import Page
from memfs.records.changes import Change
from memfs.records.pages import IN_A_NOTE, INBOX, PERSONA, WITH_BULLETS
from memfs.sync import torn
from memfs.sync.amendments import amendments
from memfs.sync.edits import Reading
from memfs.text.redact import redact
from memfs.text.tokens import counted
from memfs.text.unicode import LEGACY, whole_characters
from memfs.vault import files

SETTLE_SECONDS = 0.1
MOST_READS = 5
BLOCK_ID = re.compile(r"(?:(?<!\S)|(?<=#)(?=\^n))\^([efpin]-[0-9a-z]{12})\b")
OWN_ID = re.compile(r"(?<!\S)\^([fp]-[0-9a-z]{12})\b")


class Intake:
    """An edit reaches the ledger before its file is marked as read, so a crash in between loses nothing."""

    def __init__(self, pages: Pages, gone: Sequence[str]) -> None:
        self.pages, self.store, self.index = pages, pages.store, pages.store.index
        self.gone = set(gone)
        self.changes: list[Change] = []
        self.repairs = False  # whether pages must be written, although the caller may only be reading
        self._rebuilding = not self.index.files.has_markdown()
        self._waiting: dict[str, tuple[File, Page]] = {}

    def run(self, changed: Sequence[str]) -> None:
        copies = [
            p for path in self.gone if (page := self.index.pages.at(path)) for p in self.index.files.claiming(page.id)
        ]
        for path in sorted({*changed, *copies} - self.gone, key=lambda path: (len(path), path)):
            self._look(path, again=path in copies)
        for file, page in self._waiting.values():
            self._page(file, page)
        for path in sorted(self.gone):
            self._missing(path)

    def _look(self, path: str, again: bool) -> None:
        seen = self.index.files.get(path)
        try:
            file = self._whole(path, seen)
            if file and not (seen and seen.digest == file.digest and not seen.unreadable):
                file = self._untorn(file)
        except MemfsError as error:
            self._hold(path, error.message)
            return
        if not file:
            return  # it went since the scan; the next one decides what that means
        if (not seen or seen.digest != file.digest) and self._predates_a_purge(file.text):
            self.index.work.purges.add(["enforce"])
        if seen and seen.digest == file.digest and not again and not seen.unreadable:
            self.index.files.put(replace(seen, stamp=file.stamp))
        elif seen and self.index.pages.at(path) and not file.data.strip():
            self.index.files.put(replace(seen, stamp=file.stamp, digest=file.digest, problem="it is empty"))
            mark_stale(self.pages, self.index.pages.at(path))
        elif page := self._identify(file):
            self._waiting[page.id] = (file, page)
            if page.kind not in WITH_BULLETS:  # nothing moves between these, and they can be large
                self._page(*self._waiting.pop(page.id))
        else:
            self._note(file)

    def _whole(self, path: str, seen: Seen | None) -> File | None:
        """Half a save looks like deletions, so a page that has just shrunk is read until it holds still."""
        file = self.pages.load(path)
        for _ in range(MOST_READS):
            if not (file and seen and seen.page and len(file.data) < seen.size and 0 <= file.age < SETTLE_SECONDS):
                break
            time.sleep(SETTLE_SECONDS - file.age)
            before, file = file, self.pages.load(path)
            if file and file.data == before.data:
                break
        return file

    def _untorn(self, file: File) -> File | None:
        """A page that breaks off is left for its writer to finish. If none does, it gets the rest back."""
        page = self.index.pages.at(file.path)
        if not page or page.kind not in WITH_BULLETS or not file.data.strip():
            return file
        whole = replace(file, data=whole_characters(file.data))
        text, before = whole.text, self.index.pages.text(page.id)
        if whole.saved.encoding in LEGACY and any(
            word.encode() in file.data for word in before.split() if not word.isascii()
        ):
            raise MemfsError("it mixes UTF-8 with another encoding; save it as UTF-8")
        if not (rest := torn.missing_rest(before, redact(text))):
            return file
        if 0 <= file.age < MID_SAVE_SECONDS or self.store.vault.read_only:
            raise MemfsError("it breaks off in the middle of a line, as if it were still being saved")
        if torn.is_shortened_bullet(text, rest):
            return file
        files.replace(
            self.store.vault.file(file.path),
            whole.holding(text + rest),
            file.data,
        )
        return self.pages.load(file.path)

    def _hold(self, path: str, why: str) -> None:
        """Nothing is taken from the file and nothing written to it, and each scan looks again."""
        self.index.files.put(replace(self.index.files.get(path) or Seen(path), stamp=UNREADABLE, problem=why))

    def _predates_a_purge(self, text: str) -> bool:
        ids = [fact_of(id) if id[0] in "pi" else id for id in BLOCK_ID.findall(text)] if claimed_id(text) else []
        return self.index.records.any_purged(ids)

    def _identify(self, file: File) -> Page | None:
        path, text, before = file.path, file.text, self.index.pages.at(file.path)
        id = claimed_id(text) or (before.id if before else self._adopted(file))
        if not id or id in self._waiting:
            return None
        if (holder := self.index.pages.get(id)) and holder.path != path and self._still_holds(holder):
            return None
        return Page(id, KINDS[id[0]], path, unescape(frontmatter.title_of(text, path)))

    def _still_holds(self, page: Page) -> bool:
        try:
            file = None if page.path in self.gone else self.pages.load(page.path)
        except MemfsError:
            return True
        return bool(file and claimed_id(file.text) in (page.id, None))

    def _adopted(self, file: File) -> str | None:
        """What a person writes among the scenes is a scene."""
        owner = self.store.vault.owner_of(file.path)
        if self.store.vault.read_only or not file.data.strip() or frontmatter.prop(file.text, "memfs_id"):
            return None
        if owner != "scenes":
            return {"persona": PERSONA, "inbox": INBOX}.get(owner or "")
        named = scene_id(file.path.rpartition("/")[2][:-3])
        holder = self.index.pages.get(named)
        return (
            scene_id(f"\n{file.path}") if named in self._waiting or (holder and holder.path not in self.gone) else named
        )

    def _page(self, file: File, page: Page) -> None:
        before, edits = self.index.pages.get(page.id), []
        if page.kind in (*WITH_BULLETS, "transcript") and not self.store.vault.read_only:
            reading = Reading(self.pages, page, file.text, self._elsewhere)
            if why := reading.unreadable():
                seen = self.index.files.get(page.path)
                self.changes += [] if seen and seen.problem == why else [Change("held", page.path, None, why)]
                self._hold(page.path, why)
                return
            edits = list(amendments(reading)) if page.kind == "transcript" else reading.take_in()
            behind = reading.base and reading.base.entries != self.pages.revisions.latest(page.id).entries
            unmarked = claimed_id(file.text) != page.id
            self.repairs |= bool(edits or unmarked or reading.text != file.text or (behind and not self._rebuilding))
        with self.index.db.transaction():
            if before and before.path != page.path:
                self.pages.forget(before.path)
                self.gone.discard(before.path)
                self._relink()
                edits.append(Change("renamed", page.path, page.id, f"from {before.path}"))
            mark_stale(self.pages, self.index.pages.at(page.path))  # it may have been saved over another page
            self.pages.index(file, page.id)
            mark_stale(self.pages, page)
        self.changes += edits or [Change("indexed", page.path)]

    def _note(self, file: File) -> None:
        known = {block.id for block in self.index.pages.blocks_in(file.path)}
        if not self._rebuilding and not self.store.vault.read_only:
            for block in set(OWN_ID.findall(file.text)) - known:
                self._pasted(block, file.path)
        copy = claimed_id(file.text) and "it has the memfs_id of another page, and is read as a note"
        conflict = has_conflict(file.text) and "it has git conflict markers, and is not indexed"
        self.pages.index(file, None, conflict or copy or None, searched=not conflict)
        self.changes.append(Change("indexed", file.path))

    def _pasted(self, block: str, path: str) -> None:
        """A bullet that was cut from a page, taken as deleted, and has now turned up in a note."""
        fact, editor = self.index.facts.get(fact_of(block)), Editor(self.store, where=path)
        records = acts.in_force(self.index.records.about(fact_of(block)))
        if fact and any(record.type == "retract" and "view" in record.body for record in records):
            editor.restore([fact])
            editor.place(self.index.facts.holder(fact.id) or fact, page=IN_A_NOTE)
            self.changes.append(Change("moved", path, fact.id, fact.text))
            self.repairs = True

    def _missing(self, path: str) -> None:
        page, change = self.index.pages.at(path), Change("removed", path)
        place = self.store.vault.root / path
        # A folder that is gone whole was not mounted, synced or checked out, and a file that is still there has been
        # excluded. Nobody deletes in a replica's copy. Such pages are written again.
        deleted = place.parent.is_dir() and not place.exists() and not self.store.vault.origin
        if page and page.kind in ("scene", "persona") and deleted:
            change = self._deleted(page) or change
        with self.index.db.transaction():
            self.pages.forget(path)
            mark_stale(self.pages, page)
        self.changes.append(change)

    def _deleted(self, page: Page) -> Change | None:
        last = self.pages.revisions.latest(page.id)
        shown = [block.id for block in self.index.pages.blocks_in(page.path) if block.id in last.entries]
        holders = (self.index.facts.holder(fact_of(id)) for id in shown if not self._elsewhere(id, page.path))
        facts = list({fact.id: fact for fact in holders if fact and fact.status != "retracted"}.values())
        if self.store.vault.read_only or not facts:
            return None
        retract = partial(Editor(self.store, where=page.path).retract, facts, gone=page.id)
        self.changes += [Change("revived", page.path, f.id, f.text) for f in revived_by(self.index, facts, retract)]
        self.repairs = True
        undo = f"`memfs restore {page.id}` brings {'it' if len(facts) == 1 else 'them'} back"
        return Change("deleted", page.path, None, f"with {counted(len(facts), 'fact')}, now retracted; {undo}")

    def _elsewhere(self, block: str, path: str) -> str | None:
        """Where else a bullet stands, by the files of this round and by the index for the rest."""
        for file, page in self._waiting.values():
            if page.path != path and f"^{block}" in file.text and block in OWN_ID.findall(file.text):
                return page.id
        read = {page.path for _, page in self._waiting.values()} | self.gone | {path}
        found = [other for other in self.index.pages.blocks([block]) if other.path not in read]
        return (found[0].page or IN_A_NOTE) if found else None

    def _relink(self) -> None:
        mark_linking(self.pages)
        self.repairs = True
