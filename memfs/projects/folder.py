"""One attached folder, kept in step with the index and the ledger. Only what changed is read again."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memfs.errors import MemfsError
from memfs.projects import attachments
from memfs.projects.code import CodeGraph
from memfs.projects.git import Repository
from memfs.projects.listing import UNSURE, Listing, listing, repository_of
from memfs.projects.places import Files, graph_path
from memfs.records.progress import Progress
from memfs.store import Store
from memfs.store.wikis import wiki_id

SMALL = 200  # a folder with no more files is looked at before every call
SHARE = 0.05  # of a long-lived process's time that looking at a larger one may take


class Folder:
    def __init__(self, store: Store, project: str, root: Path) -> None:
        self._store, self.project, self.root = store, project, root
        self.graph = CodeGraph(graph_path(store, project))  # as it stands: a query of it reads no folder
        self._next_look = 0.0

    @property
    def repository(self) -> Repository | None:
        return Repository(self.root) if self.root.is_dir() and repository_of(self.root) else None

    @property
    def is_here(self) -> bool:
        return self.root != attachments.NOWHERE

    @property
    def is_missing(self) -> bool:
        return not self.is_here or bool(self._store.index.sources.state(self.project, "folder problem"))

    @property
    def files(self) -> Files:
        """As they were at the last look."""
        return Files(self._store.index.sources.state(self.project, "files", {}))

    @property
    def last_changed(self) -> str:
        return str(self._store.index.sources.state(self.project, "changed", ""))

    def retry_skipped(self) -> None:
        """Have them read at the next look. A library may have been installed since, or the machine be less busy."""
        sources = self._store.index.sources
        skipped = {each.file: UNSURE for each in sources.documents(self.project).values() if each.problem}
        if skipped and (files := sources.state(self.project, "files")):
            sources.keep(self.project, "files", files | skipped)

    def is_due(self) -> bool:
        return time.monotonic() >= self._next_look

    def follow(self, progress: Progress | None = None, wait: bool = True) -> None:
        """Unless it is to `wait`, it does nothing while another process reads the folder."""
        with self._turn(wait) as mine, self._noting("folder"):
            if mine:
                self._follow(progress)

    def problems(self) -> list[str]:
        from memfs.projects.wiki import is_left_out

        sources = self._store.index.sources
        found = [sources.state(self.project, f"{part} problem") for part in ("folder", "history")]
        if not self.is_here:
            found.append("This machine does not know its folder, so it is not followed. Attach it again, or detach it.")
        if unread := sources.state(self.project, "unread documents"):
            found.append(f"{unread:,} documents are past the limit, and are not read.")
        if is_left_out(self._store, self.project):
            found.append(
                "The vault ignores its wiki's folder, so it has no wiki. Set `paths: {wiki: NAME}` in memfs.yaml."
            )
        return [f"{self.project}: {problem}" for problem in found if problem]

    def skipped(self) -> dict[str, str]:
        """Why each file was."""
        documents = self._store.index.sources.documents(self.project).values()
        return dict(
            sorted(({each.file: each.problem for each in documents if each.problem} | self.graph.skipped()).items())
        )

    def _follow(self, progress: Progress | None) -> None:
        sources, started = self._store.index.sources, time.monotonic()
        before: Listing | None = sources.state(self.project, "files")
        files = self._listing(before or {})
        self._next_look = time.monotonic() + (time.monotonic() - started) / SHARE * (len(files) > SMALL)
        changed = {file for file in files | (before or {}) if files.get(file, UNSURE) == UNSURE}
        changed |= {file for file, stamp in files.items() if stamp != (before or {}).get(file)}
        self.graph.update(self.root, files, progress)
        if changed or before is None:
            from memfs.projects.documents import read_documents

            read_documents(self._store, self.project, self.root, files, changed, progress)
        if not self._store.vault.read_only:
            self._record(files, changed, progress)
        if files != before:  # last, so that a reading that is cut short is done again
            sources.keep(self.project, "files", files)
            sources.keep(self.project, "changed", self._store.now())

    def _listing(self, before: Listing) -> Listing:
        """What is out of reach has not gone: a drive may not be mounted."""
        files = listing(self.root, before) if self.root.is_dir() else {}
        if not files and (before or not self.root.is_dir()):
            raise MemfsError(f"{self.root} is missing or empty, so what was read of it stays. Attach or detach it.")
        return files

    def _record(self, files: Listing, changed: set[str], progress: Progress | None) -> None:
        store, index, repository = self._store, self._store.index, self.repository
        after, latest = index.sources.state(self.project, "clock", ""), index.records.latest_clock()
        if repository:
            from memfs.projects import history

            with self._noting("history"):
                history.read_history(
                    store, self.project, repository, attachments.earliest_turn(store.vault.root), progress
                )
            if after and after != latest:
                history.link_late_calls(store, self.project, after)
        if changed or wiki_id(self.project) in index.work.folders.waiting():
            from memfs.projects.traps import traps_by_file
            from memfs.projects.vanishing import Names, lapsed_excerpts

            index.work.folders.done(wiki_id(self.project))  # first, since another process may add to it meanwhile
            lapsed = list(lapsed_excerpts(store, self.project, self.root, self.graph, changed, after))
            if records := [*lapsed, *Names(store, self.project, self.root, files, repository).lapsed(changed)]:
                store.append(records)
            attachments.note_traps(
                store.vault.root, self.project, traps_by_file(store, self.project, Files(files), self.graph)
            )
        if after != latest:
            index.sources.keep(self.project, "clock", latest)

    @contextmanager
    def _noting(self, part: str) -> Iterator[None]:
        """One folder's trouble stops no call on the vault. `status` reports it."""
        sources, problem = self._store.index.sources, None
        try:
            yield
        except MemfsError as error:
            problem = str(error)
        if problem != sources.state(self.project, f"{part} problem"):
            sources.keep(self.project, f"{part} problem", problem)

    @contextmanager
    def _turn(self, wait: bool) -> Iterator[bool]:
        """Take it before the vault's lock."""
        from filelock import FileLock, Timeout

        lock = FileLock(graph_path(self._store, self.project).with_suffix(".lock"))
        try:
            lock.acquire(blocking=wait)
        except Timeout:
            yield False
            return
        try:
            yield True
        finally:
            lock.release()
