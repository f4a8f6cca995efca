"""What a saved page means. Each block is compared with the revision that the person was looking at."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import cached_property, partial
from itertools import compress

from memfs.editing import Editor
from memfs.editing.changes import changed, checked_date
from memfs.editing.revival import revived_by
from memfs.errors import MemfsError
from memfs.facts import acts
from memfs.markdown import frontmatter
from memfs.markdown.conflicts import has_conflict, union
from memfs.pages import outline
from memfs.pages.files import Pages
from memfs.pages.identity import Line, fact_of, identify
from memfs.pages.revisions import Mark
from memfs.records import Fact, Page, Record
from memfs.records.changes import Change
from memfs.records.facts import LONGEST_FACT
from memfs.records.ledger import MASK
from memfs.records.pages import IN_A_NOTE
from memfs.store.later_words import later_message
from memfs.sync.undoing import Undoing, change_on, made_on
from memfs.text.times import moment_of, stamp

TYPING = timedelta(minutes=10)

Elsewhere = Callable[[str, str], str | None]  # a block id and a path to leave out: the page, or IN_A_NOTE


class Reading:
    """One save of one page."""

    def __init__(self, pages: Pages, page: Page, text: str, elsewhere: Elsewhere) -> None:
        self.pages, self.index, self.page, self.elsewhere = pages, pages.store.index, page, elsewhere
        self.text = union(text) if has_conflict(text) else text
        self.rev = frontmatter.prop(self.text, "memfs_rev")
        self.base = pages.revisions.get(page.id, self.rev)
        self.by_hand = not self.index.records.last(page.id, "rev") and not self.rev
        self.editor = Editor(pages.store, where=page.path, view=f"{page.id}@{self.rev or ''}")
        self._revived: list[Fact] = []

    def unreadable(self) -> str | None:
        """Why a change that the page marks cannot be made. To read it as a correction would rewrite history."""
        for line in self._lines if self.page.kind != "transcript" and "(changed" in self.text.lower() else ():
            try:
                if (mark := change_on(line)) and (fact := self.index.facts.get(line.fact)):
                    checked_date(mark.on, self.pages.store.now())
                    if mark.text == self._wording_before(fact):
                        raise MemfsError("It is marked as changed, and says the same.", "Reword it, or strike it out.")
            except MemfsError as error:
                return f"line {line.bullet.start + 1}: {error} The page's edits wait until then."
        return None

    def take_in(self) -> list[Change]:
        lines = self._lines
        undoing = Undoing(self.pages, self.editor, self.page, self.base, lines, self.text)
        undone = undoing.take_back()
        changes = [change for line in self._worked_on() for change in self._line(line)]
        changes += self._deletions({line.fact for line in lines if line.bullet.said.text})
        undoing.keep_wordings(beside_edits=bool(changes))
        return [*undone, *changes, *(Change("revived", self.page.path, fact.id, fact.text) for fact in self._revived)]

    @cached_property
    def _lines(self) -> list[Line]:
        bullets = outline.parse(self.text).bullets
        if self.page.kind == "inbox":
            bullets = tuple(bullet for bullet in bullets if (bullet.said.id or "")[:1] == "i")
        return identify(self.index, self.page.id, self.rev, self.base, bullets)

    @cached_property
    def _project(self) -> str | None:
        """That of all the page's facts, if they have one."""
        projects = {fact.project or None for fact in self.index.facts.many(line.fact for line in self._lines).values()}
        return projects.pop() if len(projects) == 1 else None

    def _worked_on(self) -> list[Line]:
        """Without those that are as they were written, and whose facts still stand."""
        same = [line.was == Mark.of(line.bullet) and not line.bullet.ticked for line in self._lines]
        facts = self.index.facts.many(line.fact for line in compress(self._lines, same))
        standing = {id for id, fact in facts.items() if fact.status in ("current", "superseded")}
        return [line for line, alike in zip(self._lines, same, strict=True) if not (alike and line.fact in standing)]

    def _line(self, line: Line) -> Iterator[Change]:
        if line.event:
            yield from self._addition(line)
            return
        edits = (self._returned, self._reworded, self._struck, self._moved, self._ticked)
        for step in (self._changed,) if change_on(line) else edits:
            # Each step can change the fact, and even which fact holds this one.
            if line.bullet.said.text and (fact := self.index.facts.holder(line.fact)) and (what := step(line, fact)):
                yield Change(what, self.page.path, fact.id, line.bullet.said.text)

    def _addition(self, line: Line) -> Iterator[Change]:
        said, scene = line.bullet.said, self.page.kind == "scene"
        new = not self.index.records.about(line.fact)
        if new:
            given = {"topic": self.page.title, "project": self._project} if scene else {"pinned": True}
            self.editor.state(said.text, key=line.event, **given)
        if scene and (fact := self.index.facts.holder(line.fact)) and not self.index.records.about(line.fact, "place"):
            self.editor.place(fact, quietly=True, page=self.page.id, section=line.bullet.heading or None)
        if new:
            yield Change("added", self.page.path, line.fact, said.text)

    def _returned(self, line: Line, fact: Fact) -> str | None:
        """A stale buffer still holds a retracted bullet. Only one that was put back or worked on returns."""
        if fact.status not in ("retracted", "archived") or line.bullet.said.struck or not self.base:
            return None
        removals = acts.in_force(self.index.records.about(fact.id))
        undeleted = any(record.body.get("gone") == self.page.id for record in removals)
        touched = not line.was or line.was[:2] != Mark.of(line.bullet)[:2]
        if self.page.kind == "inbox" or not (undeleted or touched):
            return None
        return "restored" if self._first_return(fact) and self.editor.restore([fact]) else None

    def _first_return(self, fact: Fact) -> bool:
        """Whether this view has not brought the fact back before; a later `forget` must outlast a repeated save."""
        restores = (record.body for record in self.index.records.about(fact.id, "restore"))
        return not any(body.get("view") == self.editor.view and "undoes" not in body for body in restores)

    def _changed(self, line: Line, fact: Fact) -> str | None:
        mark, bullet = change_on(line), Mark.of(line.bullet).text
        standing = acts.in_force(self.index.records.about(line.fact))
        if not mark or any(record.body.get("bullet") == bullet for record in standing):
            return None
        for record in self._just_typed(line.fact):
            self.editor.undo(record.body["event"])
        fact = self.index.facts.holder(line.fact) or fact
        if fact.status not in ("current", "superseded") or mark.text == fact.text:
            return None
        return (
            "changed" if changed(self.editor, fact, mark.text[:LONGEST_FACT] or None, mark.on, bullet=bullet) else None
        )

    def _just_typed(self, id: str) -> list[Record]:
        """An editor that saves by itself has saved the new words, as corrections, before their date was typed."""
        since = stamp(moment_of(self.pages.store.now()) - TYPING)
        corrections = (r for r in acts.in_force(self.index.records.about(id)) if r.type == "correct" and r.time > since)
        return [record for record in corrections if made_on(record, self.page, self.pages.store.vault.device)]

    def _wording_before(self, fact: Fact) -> str:
        typed = self._just_typed(fact.id)
        return acts.wordings([r for r in acts.in_force(self.index.records.about(fact.id)) if r not in typed])[-1]

    def _retract(self, fact: Fact) -> str | None:
        self._revived += revived_by(self.index, [fact], partial(self.editor.retract, [fact]))
        now = self.index.facts.get(fact.id)
        return "retracted" if now and now.status == "retracted" != fact.status else None

    def _reworded(self, line: Line, fact: Fact) -> str | None:
        text = line.bullet.said.text[:LONGEST_FACT]
        if line.was:
            differs = Mark.of(line.bullet).text != line.was.text
        else:
            members = {line.fact, *acts.members(fact)}
            differs = all(text not in acts.wordings(self.index.records.about(id)) for id in members)
        return "corrected" if differs and MASK not in text and self.editor.correct(fact, text) else None

    def _struck(self, line: Line, fact: Fact) -> str | None:
        struck = line.bullet.said.struck
        if not line.was or struck == bool(line.was.struck):
            return None
        if struck:
            return self._retract(fact)
        return "confirmed" if self.editor.confirm(fact) else None

    def _moved(self, line: Line, fact: Fact) -> str | None:
        letter = (line.bullet.said.id or "f")[0]
        if self.page.kind == "persona" and self.base and not line.was:
            return "pinned" if self.editor.place(fact, pinned=True, off_persona=False) else None
        moved = line.was.heading != Mark.of(line.bullet).heading if line.was else bool(self.base) or self.by_hand
        if self.page.kind != "scene" or not moved:
            return None
        leaves = {"pinned": False, "off_persona": True} if letter == "p" else {}
        placed = self.editor.place(fact, False, page=self.page.id, section=line.bullet.heading or None, **leaves)
        return "moved" if placed else None

    def _ticked(self, line: Line, fact: Fact) -> str | None:
        if len(line.bullet.ticked) != 1:
            return None
        box = line.bullet.ticked[0]
        if line.bullet.said.struck:  # the item asks about the change, not about the old fact
            box = {"confirm": "dismiss", "reject": "confirm"}.get(box, "")
        if box == "reject":
            return self._retract(fact)
        if box == "ended" and (event := later_message(self.index, fact)):
            return "changed" if self.editor.change(fact, None, min(event.time, self.editor.store.now())) else None
        if box == "dismiss":
            return "dismissed" if self.editor.dismiss(fact) else None
        overruled = fact.rivals if box == "replace" else ()
        return "confirmed" if box in ("confirm", "replace") and self.editor.confirm(fact, overruled) else None

    def _deletions(self, present: set[str]) -> Iterator[Change]:
        holders = {fact.merged_into or id for id, fact in self.index.facts.many(present).items()}
        emptied = {bullet.said.id for bullet in outline.parse(self.text).bullets if not bullet.said.text}
        unlinked = self.text.replace("#^", "")
        for block in self.base.entries if self.base else ():
            if block[0] == "#" or fact_of(block) in present or (f"^{block}" in unlinked and block not in emptied):
                continue
            fact = self.index.facts.holder(fact_of(block))
            if fact and fact.id not in holders and (what := self._deleted(block, fact)):
                yield Change(what, self.page.path, fact.id, fact.text)

    def _deleted(self, block: str, fact: Fact) -> str | None:
        if self.page.kind == "inbox":
            return "dismissed" if self.editor.dismiss(fact) else None
        place = self.elsewhere(block, self.page.path)
        if place == IN_A_NOTE:
            moved = {"page": IN_A_NOTE} if block[0] == "f" else {"pinned": False, "off_persona": True}
            return "moved" if self.editor.place(fact, False, **moved) else None
        return None if place else self._retract(fact)
