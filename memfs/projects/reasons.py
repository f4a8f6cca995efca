"""What stands behind a file or a symbol: the commits that changed it, the conversations that edited it, their facts."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from memfs.errors import MemfsError
from memfs.projects.code import Symbol
from memfs.projects.folder import Folder
from memfs.projects.history import message_of
from memfs.projects.listing import read_file
from memfs.projects.places import FEW_FILES, edited_in, names_in, turn_of
from memfs.projects.vanishing import LARGEST_SEARCHED
from memfs.records import Event, Fact
from memfs.records.facts import PAGE_WEIGHT
from memfs.store import Store
from memfs.text.commits import holds_a_reason
from memfs.text.unicode import decoded

MOST_COMMITS, MOST_EDITS = 200, 100  # the latest


@dataclass(frozen=True, slots=True)
class Committed:
    event: Event  # its own, or the call that made it
    hash: str
    message: str
    files: int

    @property
    def has_reason(self) -> bool:
        return holds_a_reason(self.message)


@dataclass(frozen=True, slots=True)
class Edit:
    """A turn in which an agent changed it."""

    prompt: Event
    events: tuple[Event, ...]
    files: int


class Reasons:
    def __init__(self, store: Store, folder: Folder, file: str, symbol: Symbol | None = None) -> None:
        self._index, self._folder, self._file, self._symbol = store.index, folder, file, symbol
        self._files = folder.files

    @cached_property
    def commits(self) -> list[Committed]:
        """The latest first. git follows lines and renames; without it, the stored paths tell."""
        hashes = self._from_git()
        keys = hashes if hashes is not None and self._symbol else [*(hashes or ()), self._file]
        records = (r for r in self._index.records.naming("commit", keys) if r.body["project"] == self._folder.project)
        latest = list({record.body["commit"]: record for record in records}.values())[-MOST_COMMITS:]
        events = self._index.events.many(id for r in latest for id in (r.target, r.body["commit"]))
        found = [
            Committed(
                event, each.body["hash"], message_of(events.get(each.body["commit"], event)), len(each.body["files"])
            )
            for each in latest
            if (event := events.get(each.target))
        ]
        named = [each for each in found if hashes is not None or not self._symbol or self._symbol.name in each.message]
        return sorted(named, key=lambda each: each.event.time, reverse=True)

    @cached_property
    def edits(self) -> list[Edit]:
        """The latest first."""
        turns: list[Edit] = []
        calls = self._index.events.calls_with(self._file.rpartition("/")[2], self._folder.project)
        for call in [each for each in reversed(calls) if self._changes_it(each)][:MOST_EDITS]:
            if not any(call in turn.events for turn in turns) and (events := turn_of(self._index, call)):
                turns.append(Edit(events[0], tuple(events), len(set(edited_in(events)))))
        return turns

    def facts(self) -> list[Fact]:
        """Those that name it, and then those drawn from a change that was mostly to it."""
        sources = [each.event.id for each in self.commits if each.files <= FEW_FILES]
        sources += [event.id for edit in self.edits if edit.files <= FEW_FILES for event in edit.events]
        drawn = (self._index.facts.holder(fact.id) for fact in reversed(self._index.facts.citing(sources)))
        found = {fact.id: fact for fact in (*self._naming(), *filter(None, drawn))}
        return [
            fact
            for fact in found.values()
            if fact.status == "current" and fact.project and not (fact.is_summary or fact.questioned)
            and (fact.weight >= PAGE_WEIGHT or not fact.is_rule_made) and fact.kind != "command"
        ]  # fmt: skip

    def _naming(self) -> list[Fact]:
        """For a file, a name that only it defines will do."""
        files, graph = self._files, self._folder.graph

        def is_it(name: str) -> bool:
            return name == self._symbol.name if self._symbol else files.named(name, graph) == self._file

        return [
            fact for fact in self._index.facts.of_project(self._folder.project) if any(map(is_it, names_in(fact.text)))
        ]

    def _from_git(self) -> list[str] | None:
        with suppress(OSError, MemfsError):
            if repository := self._folder.repository:
                lines = (self._symbol.line, self._symbol.end) if self._symbol else None
                text = decoded(read_file(self._folder.root, self._file, LARGEST_SEARCHED)).text if lines else ""
                return repository.touching(self._file, lines, text)
        return None

    def _changes_it(self, call: Event) -> bool:
        edited = self._file in map(self._files.at, edited_in([call]))
        return edited and (not self._symbol or self._symbol.name in call.text)
