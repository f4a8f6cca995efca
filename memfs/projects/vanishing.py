"""Noticing what has gone from a folder: words that were cited, and the symbols and files that facts name.

A name counts as gone only if the project had it after the fact was stated. So a library's function is never missed,
and neither is the one whose removal a fact reports.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memfs.errors import MemfsError
from memfs.projects import formats
from memfs.projects.code import CodeGraph
from memfs.projects.excerpts import code_in
from memfs.projects.git import Repository
from memfs.projects.listing import Listing, read_file
from memfs.projects.places import Files, ends_in, names_in
from memfs.records import Fact, Record
from memfs.store import Store
from memfs.store.gone import gone_record, recorded_as_gone
from memfs.text.ids import fingerprint
from memfs.text.times import moment_of

LARGEST_SEARCHED = 1 << 20  # bytes
FEW = 30  # names; more are found faster by splitting each file into words
WORD = re.compile(rb"\w+")


def lapsed_excerpts(
    store: Store, project: str, root: Path, graph: CodeGraph, changed: Collection[str], after: str
) -> Iterator[Record]:
    """Of the changed files, and of those that were cited after that clock."""
    index, by_file = store.index, defaultdict[str, list[Record]](list)
    for record in index.records.of_project("cited", project):
        by_file[record.body["file"]].append(record)
    for file, records in (each for each in by_file.items() if each[0] in changed or each[1][-1].clock > after):
        code = {} if formats.is_document(file) else {each.id: each for each in code_in(project, root, graph, file)}
        index.sources.keep(
            project, f"lines of {file}", {r.target: code[r.target].line for r in records if r.target in code}
        )
        for record in records:
            stands = record.target in code or index.sources.place(str(record.body.get("of")))
            if bool(stands) == bool(recorded_as_gone(index, record.target)):
                yield gone_record(project, record.target, [] if stands else [file])


class Names:
    """Where each name was last found is kept, so that only a change to that file has it looked for again."""

    def __init__(self, store: Store, project: str, root: Path, files: Listing, repository: Repository | None) -> None:
        self._index, self._project, self._root, self._repository = store.index, project, root, repository
        self._files = files

    def lapsed(self, changed: Collection[str]) -> list[Record]:
        sources, facts = self._index.sources, self._index.facts.of_project(self._project)
        named = {fact.id: names for fact in facts if (names := names_in(fact.text))}
        homes = self._homes({name for names in named.values() for name in names}, changed)
        keys = {fact.id: fingerprint(fact.id, fact.text) for fact in facts if fact.id in named}
        had: dict[str, list[str]] = sources.state(self._project, "had", {})
        new = [fact for fact in facts if fact.id in named and keys[fact.id] not in had]
        earlier = self._had_then({fact: [name for name in named[fact.id] if not homes[name]] for fact in new})
        marked = {
            record.target: record.body["names"] for record in self._index.records.of_project("gone", self._project)
        }
        records = []
        for id, names in named.items():
            known = {*had.get(keys[id], ()), *earlier.get(id, ()), *marked.get(id, ())}
            had[keys[id]] = [name for name in names if homes[name] or name in known]
            if (gone := {name for name in had[keys[id]] if not homes[name]}) != set(marked.get(id, ())):
                records.append(gone_record(self._project, id, gone))
        sources.keep(self._project, "had", {key: had[key] for key in keys.values()})
        sources.keep(self._project, "homes", homes)
        return records

    def _homes(self, names: set[str], changed: Collection[str]) -> dict[str, str]:
        """A file that has each name, or else nothing."""
        before: dict[str, str] = self._index.sources.state(self._project, "homes", {})
        files = Files(self._files)
        homes = {name: next(iter(files.ending(name)), "") for name in names if "." in name}
        words = names - homes.keys()
        lost = {name for name in words if name not in before or before[name] in changed}
        code = [file for file in self._files if not formats.is_document(file)]
        homes |= {name: "" if name in lost else before[name] for name in words}
        homes |= self._found({name for name in words if not homes[name]}, [file for file in code if file in changed])
        return homes | self._found({name for name in lost if not homes[name]}, code)

    def _found(self, names: set[str], files: Sequence[str]) -> dict[str, str]:
        sought, found = {name.encode() for name in names}, dict[str, str]()
        for file in files:
            if not sought:
                break
            with suppress(OSError, MemfsError):
                data = read_file(self._root, file, LARGEST_SEARCHED)
                if b"\0" not in data[:1000] and (len(sought) > FEW or any(name in data for name in sought)):
                    here = sought.intersection(WORD.findall(data))
                    found |= {name.decode(): file for name in here}
                    sought -= here
        return found

    def _had_then(self, missing: dict[Fact, list[str]]) -> dict[str, list[str]]:
        """Which of each fact's missing names the next commit after it held, in a file that would be read today."""
        if not self._repository or not any(missing.values()):
            return {}
        by_commit, had = defaultdict[str, list[Fact]](list), dict[str, list[str]]()
        with suppress(MemfsError):
            timeline = self._repository.timeline()
            for fact in (fact for fact, names in missing.items() if names):
                at = bisect_left(timeline, (moment_of(max(fact.said_at, fact.last_said_at)).timestamp(), ""))
                by_commit[timeline[at][1] if at < len(timeline) else ""].append(fact)
            for hash, facts in (each for each in by_commit.items() if each[0]):
                there = self._there_at(hash, {name for fact in facts for name in missing[fact]})
                had |= {fact.id: [name for name in missing[fact] if name in there] for fact in facts}
        return had

    def _there_at(self, hash: str, names: set[str]) -> set[str]:
        assert self._repository

        def is_read(file: str) -> bool:
            return file in self._files or not (self._root / file).exists()

        words = {name for name in names if "." not in name}
        files = self._repository.files_at(hash) if names - words else []
        there = {name for name in names - words if any(is_read(file) for file in files if ends_in(file, name))}
        found = self._repository.words_at(hash, words) if words else ()
        return there | {word for file, word in found if is_read(file) and not formats.is_document(file)}
