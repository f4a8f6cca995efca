"""A vault's attached folders: attaching, finding, following and detaching them."""

import threading
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from memfs.errors import MemfsError, NotFoundError
from memfs.projects import attachments
from memfs.projects.listing import listing
from memfs.records import Record
from memfs.records.progress import Progress
from memfs.store import Store
from memfs.text.ids import make_id
from memfs.text.tokens import clip
from memfs.vault.scan import is_read

if TYPE_CHECKING:
    from memfs.projects.code import CodeGraph
    from memfs.projects.folder import Folder

LONGEST_NAME = 60


@dataclass(frozen=True, slots=True, kw_only=True)
class Project:
    """An attached folder, with what was read of it."""

    JSON_FIELDS: ClassVar = ("name", "path", "commits", "documents", "code_files", "skipped", "problems")

    name: str
    path: Path | None  # None where this machine has only what was read of it
    commits: int
    documents: int
    code_files: int
    skipped: Mapping[str, str]  # why each file was
    problems: tuple[str, ...]
    code: "CodeGraph" = field(repr=False, compare=False)


def code_id(project: str) -> str:
    """Stands for a project's code graph, as when it is shared."""
    return make_id("x", "code", project.casefold())


def scrub_graphs(store: Store) -> None:
    """Leave no trace in them of code that has been changed."""
    for path in store.vault.cache.glob("code-*.db"):
        from memfs.projects.code import CodeGraph

        with closing(CodeGraph(path)) as graph:
            graph.scrub()


class Projects:
    def __init__(self, store: Store) -> None:
        self._store, self._guard = store, threading.Lock()
        self._folders: dict[tuple[str, Path], Folder] = {}

    @cached_property
    def _list(self) -> Path:
        return attachments.list_of(self._store.vault.root)

    def folders(self) -> list["Folder"]:
        """Also those that the index has read without this machine knowing their path, as after the vault has moved."""
        attached, index = attachments.listed_in(self._list), self._store.index
        known = dict.fromkeys(index.sources.projects(), attachments.NOWHERE) | attached
        if not (wanted := [each for each in known.items() if not index.records.is_detached(each[0])]):
            return []
        from memfs.projects.folder import Folder

        with self._guard:
            self._folders = {each: self._folders.get(each) or Folder(self._store, *each) for each in wanted}
            return list(self._folders.values())

    def find(self, name: str | Path) -> "Folder":
        """By its project's name, or by a path in it."""
        folders = self.folders()
        if found := next((each for each in folders if each.project.casefold() == str(name).casefold()), None):
            return found
        if found := self.holding(Path(name)) if isinstance(name, Path) or set(name) & set("./\\~") else None:
            return found
        if not folders:
            raise NotFoundError("No folder is attached.", "`memfs attach DIR` adds one.")
        hint = f"Attached: {', '.join(each.project for each in folders)}."
        raise NotFoundError(f"`{clip(str(name), 80)}` is no attached folder.", hint)

    def chosen(self, name: str | Path | None) -> "Folder":
        """That one, or else the only one."""
        if name is not None or not (folders := self.folders()):
            return self.find("." if name is None else name)
        if folders[1:]:
            names = ", ".join(each.project for each in folders)
            raise MemfsError("Several folders are attached.", f"Name the project: {names}.")
        return folders[0]

    def holding(self, path: Path) -> "Folder | None":
        place = Path(str(path).replace("\0", "")).expanduser().resolve()
        around = (each for each in self.folders() if place.is_relative_to(each.root))
        return max(around, key=lambda each: len(each.root.parts), default=None)

    def around(self, place: str | Path) -> "Folder | None":
        """The one that someone works in there: also in another clone of it, or in a worktree."""
        from memfs.importers.projects import project_of

        if not (folders := self.folders()) or (found := self.holding(Path(place))):
            return found if folders else None
        name = (project_of(place) or "").casefold()
        return next((each for each in folders if each.project.casefold() == name), None)

    def attach(self, path: str | Path, name: str | None) -> "Folder":
        """Another clone of an attached repository takes its place."""
        root, vault = self._checked(path), self._store.vault
        attached = attachments.attached(vault.root)
        known = next((each for each, folder in attached.items() if folder == root), None)
        chosen = self._spelt(_checked_name(known or _name_of(root) if name is None else name))
        if known and known != chosen:
            raise MemfsError(f"{root} is attached already, as {known}.", f"Run `memfs detach {known}` first.")
        other = attached.get(chosen, root)
        if other != root and other.is_dir() and not all((each / ".git").exists() for each in (root, other)):
            raise MemfsError(f"The project {chosen} has the folder {other}.", "Detach that, or give another --name.")
        listing(root)  # it refuses a folder that is too large
        self._mark(chosen, attached=True)
        attachments.change(vault.root, chosen, root)
        (folder := self.find(chosen)).retry_skipped()
        return folder

    def described(self, folder: "Folder", refresh: Callable[[], object]) -> Project:
        """`refresh` comes before each query of its code."""
        from memfs.projects.code import CodeGraph
        from memfs.projects.places import graph_path

        index, name = self._store.index, folder.project
        return Project(
            name=name, path=folder.root if folder.is_here else None,
            code=CodeGraph(graph_path(self._store, name), refresh),
            commits=index.records.count_commits(name), code_files=len(folder.graph.paths()),
            documents=sum(not each.problem for each in index.sources.documents(name).values()),
            skipped=folder.skipped(), problems=tuple(folder.problems()),
        )  # fmt: skip

    def detach(self, name: str | Path) -> str:
        """Also a project whose folder another machine has. Returns its name."""
        records = self._store.index.records
        project = self._spelt(str(name))
        if project not in records.projects() or records.is_detached(project):
            project = self.find(name).project
        self._mark(project, attached=False)
        attachments.change(self._store.vault.root, project, None)
        self.drop_detached()
        return project

    def follow(self, progress: Progress | None = None, *, if_due: bool = False) -> None:
        self.drop_detached()
        for folder in self.folders():
            if folder.is_here and (folder.is_due() or not if_due):
                folder.follow(progress, wait=not if_due)

    def link_graphs(self, progress: Progress | None) -> None:
        """On a connection of its own, since it can take seconds, and questions must not wait."""
        for folder in self.folders():
            from memfs.projects.code import CodeGraph

            with closing(CodeGraph(folder.graph.database)) as graph:
                graph.link_pending(progress)

    def drop_detached(self) -> None:
        """What the index and the graphs still hold of them."""
        store = self._store
        if gone := list(filter(store.index.records.is_detached, store.index.sources.projects())):
            from memfs.projects.documents import drop_documents

            for project in gone:
                drop_documents(store, project, store.index.sources.documents(project))
                self._drop_graph(project)
                store.index.sources.forget_state(project)

    def drop_graphs(self) -> None:
        for folder in (each for each in self.folders() if each.is_here):
            self._drop_graph(folder.project)

    def _drop_graph(self, project: str) -> None:
        from memfs.projects.code.tables import throw_away
        from memfs.projects.places import graph_path

        with self._guard:
            for key in [key for key in self._folders if key[0] == project]:
                self._folders.pop(key).graph.close()
        throw_away(graph_path(self._store, project))

    def close(self) -> None:
        with self._guard:
            while self._folders:
                self._folders.popitem()[1].graph.close()

    def _checked(self, path: str | Path) -> Path:
        if not isinstance(path, str | Path) or "\0" in str(path) or not (root := Path(path).expanduser()).is_dir():
            raise MemfsError(f"{clip(str(path), 200)} is no folder.", "Give a repository, or a folder of documents.")
        root, vault = root.resolve(), self._store.vault
        inside = root.relative_to(vault.root).as_posix() if root.is_relative_to(vault.root) else None
        if inside and (inside == "." or vault.owner_of(inside) or is_read(vault, f"{inside}/note.md")):
            hint = "To attach a folder of your own there, first list it under `ignore` in memfs.yaml."
            raise MemfsError(f"{root} is in the vault, whose notes are searched where they are.", hint)
        if root in (Path.home().resolve(), Path(root.anchor)):
            raise MemfsError(f"{root} holds far more than one project.", "Attach a folder inside it.")
        return root

    def _spelt(self, name: str) -> str:
        """As the vault first spelt it."""
        known = (each for each in self._store.index.records.projects() if each.casefold() == name.casefold())
        return next(known, name)

    def _mark(self, project: str, attached: bool) -> None:
        from memfs.store.wikis import wiki_id

        with self._store.writing():
            last = self._store.index.records.last(wiki_id(project), "project")
            if not last or last.body["attached"] != attached:
                body = {"project": project, "attached": attached}
                self._store.append([Record(type="project", target=wiki_id(project), body=body)])


def _name_of(root: Path) -> str:
    """A repository is named as its conversations name it."""
    from memfs.importers.projects import project_of

    return ((root / ".git").exists() and project_of(root)) or root.name


def _checked_name(name: str) -> str:
    from memfs.store.capture import clean, require_text

    require_text(name=name)
    if not 0 < len(name.strip()) <= LONGEST_NAME or not name.isprintable() or set(name) & set("/\\"):
        cause = f"A project's name has 1 to {LONGEST_NAME} characters, and no slash."
        raise MemfsError(cause, "Give another with --name.")
    return clean(name.strip())
