"""A page that is back at an earlier state, by an editor's undo or by `git checkout`, takes back the edits since.

A second window's stale buffer looks the same. So nothing is deleted this way: a bullet that was added stays, and where
the save holds other edits too, a wording that it takes back waits in the inbox.
"""

from collections.abc import Sequence
from functools import cached_property

from memfs.editing import Editor
from memfs.editing.changes import Marked, marked
from memfs.facts import acts
from memfs.markdown.blocks import lines_of
from memfs.pages import outline
from memfs.pages.files import Pages
from memfs.pages.identity import Line, fact_of
from memfs.pages.revisions import Mark, Revision
from memfs.records import Page, Record
from memfs.records.changes import Change
from memfs.text.redact import redact

OVERWRITTEN = "an older copy of its page was saved over it"


def made_on(record: Record, page: Page, device: str) -> bool:
    """Another device's act may arrive before its page does, so only this one's can be undone by a save."""
    return str(record.body.get("view")).startswith(f"{page.id}@") and record.clock.endswith(f"-{device}")


def change_on(line: Line) -> Marked | None:
    """The change that a person has marked on a bullet. A struck one only ended."""
    if not line.was or Mark.of(line.bullet).text == line.was.text or not (mark := marked(line.bullet.said.text)):
        return None
    return mark._replace(text="") if line.bullet.said.struck else mark


class Undoing:
    def __init__(
        self, pages: Pages, editor: Editor, page: Page, base: Revision | None, lines: Sequence[Line], text: str
    ) -> None:
        self.pages, self.index, self.editor = pages, pages.store.index, editor
        self.page, self.base, self.text = page, base or Revision(""), text
        self.lines = {line.fact: line for line in lines if line.bullet.said.text}
        self.shown = set(map(fact_of, self.base.blocks))
        self._wordings: dict[str, Record] = {}  # by fact, the last correction that was undone

    def take_back(self) -> list[Change]:
        changes = []
        for record in filter(self._is_gone, self._standing()) if self.base.name else ():
            if self.editor.undo(record.body["event"]) and (fact := self.index.facts.get(record.target)):
                changes.append(Change("undone", self.page.path, fact.id, fact.text))
                self._wordings |= {fact.id: record} if record.type == "correct" else {}
        return list(dict.fromkeys(changes[::-1]))[::-1]

    def keep_wordings(self, beside_edits: bool) -> None:
        for id, record in self._wordings.items():
            if (beside_edits or self._has_new_prose) and (fact := self.index.facts.get(id)):
                self.editor.state(
                    record.body["text"], key=f"{self.editor.view}:{record.id}", project=fact.project,
                    topic=fact.topic, section=fact.section, waits=OVERWRITTEN,
                )  # fmt: skip

    def _standing(self) -> list[Record]:
        """The acts that were read from this revision and, if the page is just as it was then, from later ones."""
        ids = self.shown.union(map(fact_of, self.pages.revisions.latest(self.page.id).blocks))
        made = [record for record in acts.in_force(self.index.records.acts_on(ids)) if "view" in record.body]
        since = self.pages.revisions.clock(self.page.id, self.base.name)
        return [
            record
            for record in made
            if record.body["view"] == self.editor.view or (record.clock > since and self._is_unedited)
            if made_on(record, self.page, self.pages.store.vault.device)
        ]

    def _is_gone(self, act: Record) -> bool:
        """Whether the page no longer shows the edit that this act came from."""
        if not (line := self.lines.get(act.target)):
            return act.type == "place" and act.target not in self.shown
        if not line.was:
            return False
        now, undecided = Mark.of(line.bullet), not line.bullet.ticked
        match act.type:
            case "retract" | "confirm" | "dismiss":
                return (now.struck == line.was.struck and undecided) or bool(change_on(line))
            case "correct":
                return now.text == line.was.text
            case "change":
                return bool(act.body.get("bullet", now.text) != now.text)
            case "restore" if "undoes" in act.body and now.text == line.was.text:
                undone = map(self.index.records.get, act.replaces)
                return any(each and each.body.get("text") == line.bullet.said.text for each in undone)
            case "place":
                return now.heading == line.was.heading
        return False

    @cached_property
    def _is_unedited(self) -> bool:
        same = (line.was == Mark.of(line.bullet) and not line.bullet.ticked for line in self.lines.values())
        return self.lines.keys() == self.shown and all(same) and not self._has_new_prose

    @cached_property
    def _has_new_prose(self) -> bool:
        page = outline.parse(redact(self.text))
        known = {line.strip() for line in lines_of(self.index.pages.text(self.page.id))}
        own = {at for bullet in page.bullets for at in range(bullet.start, bullet.boxes_end)}
        own |= {at for heading in page.headings for at in range(heading.start, heading.end)}
        prose = (line.strip() for at, line in enumerate(page.lines) if at >= page.top and at not in own)
        return any(line and line not in known for line in prose)
