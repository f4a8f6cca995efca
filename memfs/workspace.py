"""One open vault's parts, wired together. `Memory` is its public face, and the doors are handed it for the rest."""

import logging
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from memfs.config import MachineSettings, machine_settings
from memfs.errors import MemfsError, StorageError
from memfs.index import snapshots
from memfs.pages.files import Pages
from memfs.projects.projects import Project, Projects
from memfs.providers.embedders import Embedder, embedder_for
from memfs.publishing import Publisher
from memfs.records import Conversation, Fact
from memfs.records.pages import INBOX, PERSONA
from memfs.records.progress import Progress
from memfs.store import Store
from memfs.store.embedding import Embedding
from memfs.store.resolve import resolve
from memfs.sync import Change, Syncer
from memfs.text.times import now
from memfs.vault import Vault

if TYPE_CHECKING:
    from memfs.editing import Editor
    from memfs.projects.folder import Folder
    from memfs.recall import Recall, Recaller

Result = TypeVar("Result")

log = logging.getLogger("memfs")


class Workspace:
    """Settings are read when they are needed, so a long-lived process follows a change, and a mistake in them stops
    only what depends on it. `embeds_on_recall` is off where something else embeds in the background.
    """

    def __init__(
        self,
        path: str | Path,
        *,
        settings: Callable[[], MachineSettings] = machine_settings,
        embedder: Callable[[MachineSettings], Embedder | None] = embedder_for,
        clock: Callable[[], str] = now,
        device: str | None = None,
        embeds_on_recall: bool = True,
    ) -> None:
        self.settings, self._embeds_on_recall, self._closed = settings, embeds_on_recall, False
        self.vault = Vault(Path(path), device)
        self.store = Store(self.vault, clock)
        self.pages = Pages(self.store)
        self.syncer = Syncer(self.pages)
        self.publisher = Publisher(self.syncer)
        self.projects = Projects(self.store)
        origin = self.vault.origin
        self.embedding = Embedding(self.store, lambda: embedder(settings()), origin.sharing if origin else None)
        try:
            if origin:
                self.recovering(lambda: origin.serve(self))
            self.recovering(self.sync)
        except BaseException:
            self.store.close()
            raise

    @property
    def path(self) -> Path:
        return self.vault.root

    def close(self) -> None:
        try:
            if not self._closed:
                self.publisher.flush()
        finally:
            self._closed = True
            self.projects.close()
            self.store.close()

    def write_first_pages(self) -> None:
        self.store.index.work.pages.add([PERSONA, INBOX])
        self.publisher.publish()

    def sync(self, paths: Iterable[str | Path] | None = None) -> list[Change]:
        """Take in changes to these files and folders, or to the whole vault, and mend the pages that they affect."""
        changes, repairs = self.syncer.take_in(paths)
        self.publisher.finish_purges()
        return changes + self.publisher.write() if repairs else changes

    def sync_pages(self, paths: Iterable[str | Path] | None = None) -> list[Change]:
        """The same, and write the pages that were put off."""
        changes = self.recovering(lambda: self.sync(paths))
        self.recovering(self.publisher.flush)
        return changes

    def follow(self, progress: Progress | None = None, *, if_due: bool = False) -> None:
        """Take in what changed in the attached folders, and mark what rested on it. Never under the vault's lock."""
        clock = self.store.index.records.latest_clock()
        self.projects.follow(progress, if_due=if_due)
        stored = self.store.index.records.latest_clock() != clock and self.projects.folders()
        if (stored or self.store.index.work.wikis.waiting()) and not self.vault.read_only:
            self.afterwards(partial(self.publisher.publish, progress))

    def recovering(self, call: Callable[[], Result]) -> Result:
        """If the index proves damaged, rebuild it and call once more."""
        return self.store.recovering(call, self.sync)

    def current(self, call: Callable[[], Result]) -> Result:
        """The same, after catching up with the files."""
        if self._closed:
            raise MemfsError("This memory is closed.", "Open the vault again.")

        def attempt() -> Result:
            if self.syncer.is_due():
                self.sync()
            return call()

        return self.recovering(attempt)

    def afterwards(self, upkeep: Callable[[], object]) -> None:
        """For what follows a write. The write is stored, and an error now would have the caller repeat it."""
        try:
            self.recovering(upkeep)
        except StorageError as error:
            log.warning("That is stored, and the pages will follow later. %s", error.message)

    def add(self, conversation: Conversation, *, resent: bool = False) -> list[str]:
        """Store messages as `Store.add` does, and return their events' ids."""
        events = self.current(lambda: self.store.add(conversation, resent=resent))
        self.afterwards(self.publisher.finish_purges)
        return [event.id for event in events]

    def catch_up(self, progress: Progress | None = None) -> None:
        """Bring pages, canvases, vectors and the links in code up to date."""
        from memfs.tasks.drawing import draw_stale
        from memfs.tasks.skills import redraft

        self.publisher.publish(progress)
        told = [
            task for task in self.store.index.work.canvases.waiting() if self.store.index.records.last(task, "account")
        ]
        draw_stale(self.pages)
        for task in told:
            redraft(self.pages, task)
        self.embed(progress)
        self.projects.link_graphs(progress)

    def embed(self, progress: Progress | None = None) -> None:
        self.embedding.update(partial(progress, "Embedding") if progress else None)
        if snapshots.is_due(self.store.index.db):
            self.recaller.save_snapshot()

    def recall(self, /, query: str, *args: Any, **filters: Any) -> "Recall":
        if self._embeds_on_recall:
            self.embedding.top_up()
        return self.recaller.recall(query, *args, **filters)

    @cached_property
    def recaller(self) -> "Recaller":
        from memfs.recall import Recaller

        return Recaller(self.store, lambda: self.embedding.embedder)

    def described(self, folder: "Folder") -> Project:
        return self.projects.described(folder, self.follow_if_due)

    def follow_if_due(self) -> None:
        """`follow`, for a caller that is not within `current`."""
        self.current(lambda: self.follow(if_due=True))

    def folder(self, project: str) -> "Folder":
        """An attached one, read again if that is due."""
        self.follow_if_due()
        return self.projects.chosen(project)

    def editor(self, by: str | None = None) -> "Editor":
        from memfs.editing import Editor

        return Editor(self.store, by)

    def resolve(self, name: str) -> str:
        return resolve(self.store.index, name, self.path)

    def fact(self, name: str) -> Fact:
        id = self.resolve(name)
        if id[:2] not in ("f-", "p-") or not (fact := self.store.index.facts.holder(f"f{id[1:]}")):
            raise MemfsError(f"{id} is not a fact.", "A fact's id begins with f-; `memfs facts` lists them.")
        return fact
