"""Linking the pending files ahead of the questions, and keeping what was linked."""

import time
from collections.abc import Collection
from contextlib import closing, suppress
from functools import cache
from itertools import islice
from pathlib import Path

from memfs.index.database import NO_ROOM
from memfs.projects.code.link_tables import Linked
from memfs.projects.code.linking.linker import linked
from memfs.projects.code.linking.project import Project
from memfs.projects.code.tables import Tables
from memfs.records.progress import Progress

STAGE = "Linking code"
BATCH = 100


def link_until(project: Project, first: Collection[str], deadline: float) -> None:
    """No file is begun after the deadline. Call it in a transaction."""
    for path in sorted(project.tables.links.pending(), key=lambda path: path not in first):
        if time.monotonic() >= deadline:
            break
        if path not in project.unsaved:
            project.unsaved[path] = linked(project, path)


def link_all(project: Project, progress: Progress | None) -> None:
    from memfs.projects.code.workers import in_workers

    paths, done = project.tables.links.pending(), 0

    def here(database: Path, revision: int, path: str) -> Linked | None:
        return _linked_at(project, revision, path)

    jobs = ((project.tables.db.path.absolute(), project.revision, path) for path in paths)
    with closing(in_workers(_linked_in_worker, jobs, here)) as results:
        while batch := list(islice(results, BATCH)):
            _save(project, {job[-1]: found for job, found in batch if found})
            done += len(batch)
            if progress:
                progress(STAGE, done, len(paths))


def keep(project: Project) -> None:
    """Save what was linked, unless that would mean waiting or is not possible. Then it stays in memory."""
    if project.unsaved:
        with suppress(*NO_ROOM), project.tables.without_waiting():
            _save(project, project.unsaved)
            project.unsaved = {}


def _save(project: Project, found: dict[str, Linked]) -> None:
    with project.tables.db.transaction():
        if project.tables.revision() == project.revision:
            for path, each in found.items():
                project.tables.links.save(path, each)


def _linked_at(project: Project, revision: int, path: str) -> Linked | None:
    with project.tables.db.transaction(write=False):
        return linked(project, path) if project.revision == project.tables.revision() == revision else None


def _linked_in_worker(database: Path, revision: int, path: str) -> Linked | None:
    return _linked_at(_project_of_worker(database), revision, path)


@cache
def _project_of_worker(database: Path) -> Project:
    tables = Tables(database)
    with tables.db.transaction(write=False):
        return Project(tables)
