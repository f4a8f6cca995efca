"""Bring the stored facts in step with a folder's files."""

import hashlib
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from memfs.errors import TooLargeError
from memfs.projects.code.changes import changing
from memfs.projects.code.languages import grammar_of, is_manifest
from memfs.projects.code.parsing import LARGEST, Parsed, parse
from memfs.projects.code.tables import Tables
from memfs.projects.code.workers import in_workers
from memfs.projects.listing import UNSURE, Listing, read_file
from memfs.records.progress import Progress

STAGE = "Reading code"
BATCH = 100  # files in a transaction, so that others wait little and an interrupted run keeps its work
WORTH_WORKERS = 1 << 20  # bytes of source, below which starting them costs more than it saves
TOO_LARGE, UNREADABLE = "too large", "unreadable"  # in place of a hash


class Update:
    def __init__(self, tables: Tables, root: Path, files: Listing) -> None:
        self.tables, self.root = tables, root
        self.wanted = {path: stamp for path, stamp in files.items() if grammar_of(path) or is_manifest(path)}
        self.known = tables.stamps()
        self.hashes: dict[str, str] = {}
        self.unchanged: list[str] = []
        self.refused: list[tuple[str, Parsed]] = []
        self.is_large = False

    def run(self, progress: Progress | None) -> list[str]:
        """Return the paths that changed."""
        if (name := self.root.name if self.root.name.isidentifier() else "") != self.tables.folder():
            with changing(self.tables):
                self.tables.name_folder(name)
        stale = [path for path, stamp in self.wanted.items() if stamp == UNSURE or stamp != self._stamp(path)]
        changed = sorted(self.known.keys() - self.wanted.keys())
        done = 0
        with closing(self._parsed(self._changed(sorted(stale)))) as results:
            while batch := list(islice(results, BATCH)):
                self._store(batch)
                done += len(batch)
                if progress:
                    progress(STAGE, done, len(stale))
        settled = [path for path in self.unchanged if self.wanted[path] not in (UNSURE, self._stamp(path))]
        if changed or settled or self.refused:
            with changing(self.tables) as changes:
                for path, parsed in self.refused:
                    changes.put(path, self.wanted[path], self.hashes[path], parsed)
                for path in changed:
                    changes.drop(path)
                for path in settled:
                    self.tables.restamp(path, self.wanted[path], self.known[path][1])
        if progress and stale and done < len(stale):
            progress(STAGE, len(stale), len(stale))
        return sorted([*changed, *self.hashes])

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

    def _parsed(self, jobs: Iterator[tuple[str, bytes]]) -> Generator[tuple[str, Parsed]]:
        first, size = [], 0
        while size < WORTH_WORKERS and (job := next(jobs, None)):
            first.append(job)
            size += len(job[1])
        self.is_large = size >= WORTH_WORKERS
        if not self.is_large:
            yield from ((path, parse(path, data)) for path, data in first)
            return
        with closing(in_workers(parse, chain(first, jobs), parse)) as results:
            yield from ((path, parsed) for (path, _), parsed in results)

    def _store(self, batch: list[tuple[str, Parsed]]) -> None:
        with changing(self.tables) as changes:
            for path, parsed in batch:
                changes.put(path, self.wanted[path], self.hashes[path], parsed)
