"""Bring the stored facts in step with a folder's files."""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from memfs.errors import TooLargeError
from memfs.projects.code.languages import grammar_of, is_manifest
from memfs.projects.code.parsing import LARGEST, Parsed
from memfs.projects.code.results import Updated
from memfs.projects.code.tables import Tables
from memfs.projects.code.workers import parsed_in_order
from memfs.projects.listing import UNSURE, Listing, read_file
from memfs.records.progress import Progress

STAGE = "Reading code"
BATCH = 100  # files in a transaction, so that others wait little and an interrupted run keeps its work
TOO_LARGE, UNREADABLE = "too large", "unreadable"  # in place of a hash


class Update:
    def __init__(self, tables: Tables, root: Path, files: Listing) -> None:
        self.tables, self.root = tables, root
        self.wanted = {path: stamp for path, stamp in files.items() if grammar_of(path) or is_manifest(path)}
        self.known = tables.stamps()
        self.hashes: dict[str, str] = {}
        self.unchanged: list[str] = []
        self.refused: list[tuple[str, Parsed]] = []

    def run(self, progress: Progress | None) -> Updated:
        self.tables.name_folder(self.root.name if self.root.name.isidentifier() else "")
        stale = [path for path, stamp in self.wanted.items() if stamp == UNSURE or stamp != self._stamp(path)]
        changed = sorted(self.known.keys() - self.wanted.keys())
        done = 0
        with closing(parsed_in_order(self._changed(sorted(stale)))) as results:
            while batch := list(islice(results, BATCH)):
                self._store(batch)
                done += len(batch)
                if progress:
                    progress(STAGE, done, len(stale))
        settled = [path for path in self.unchanged if self.wanted[path] not in (UNSURE, self._stamp(path))]
        if changed or settled or self.refused:
            with self.tables.db.transaction():
                self._store(self.refused)
                for path in changed:
                    self.tables.drop(path)
                for path in settled:
                    self.tables.restamp(path, self.wanted[path], self.known[path][1])
        if progress and stale and done < len(stale):
            progress(STAGE, len(stale), len(stale))
        return Updated(tuple(sorted([*changed, *self.hashes])))

    def _stamp(self, path: str) -> str | None:
        return self.known[path][0] if path in self.known else None

    def _changed(self, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        for path in paths:
            data, reason = b"", ""
            try:
                data = read_file(self.root, path, LARGEST)
                digest = hashlib.sha256(data).hexdigest()[:32]
            except TooLargeError as error:
                digest, reason = TOO_LARGE, error.message
            except OSError:
                if path in self.known:  # its stamp stays too, so it is tried again
                    continue
                digest, reason, self.wanted[path] = UNREADABLE, "It cannot be read.", UNSURE
            if path in self.known and self.known[path][1] == digest:
                self.unchanged.append(path)
                continue
            self.hashes[path] = digest
            if reason:
                self.refused.append((path, Parsed(skipped=reason)))
            else:
                yield path, data

    def _store(self, batch: list[tuple[str, Parsed]]) -> None:
        with self.tables.db.transaction():
            for path, parsed in batch:
                self.tables.put(path, self.wanted[path], self.hashes[path], parsed)
