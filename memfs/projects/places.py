"""Which file of a project some words or a tool call mean."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from memfs.english.prompts import READ, symbols
from memfs.index.tables import Index
from memfs.records import Event
from memfs.store import Store
from memfs.text.ids import fingerprint
from memfs.wire.actions import action

if TYPE_CHECKING:
    from memfs.projects.code import CodeGraph

FEW_FILES = 4  # a change to more is about none of them in particular
MOST_NAMES = 12  # of one text
LONGEST_TURN = 400  # events
QUOTED_NAME = re.compile(r"`(?:[\w.]+\.|[\w:]+::)?([A-Za-z_]\w{3,80})(?:\([^`()]{0,80}\))?`", re.ASCII)
FILE = re.compile(r"(?<![\w./~:-])(?:\./)?((?:[\w.-]+/){0,12}[\w-]+(?:\.[\w-]+)?\.[A-Za-z]{1,5})(?![\w(/]|\.\w)")


def names_in(text: str) -> list[str]:
    """What may be a symbol, or with a dot a file."""
    return list(dict.fromkeys([*FILE.findall(text), *QUOTED_NAME.findall(text), *symbols(text)]))[:MOST_NAMES]


def ends_in(path: str, name: str) -> bool:
    return f"/{path}".endswith(f"/{name}")


class Files:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name = defaultdict[str, list[str]](list)
        self._homes: dict[str, str | None] = {}
        for path in paths:
            self._by_name[path.rpartition("/")[2]].append(path)

    def ending(self, name: str) -> list[str]:
        """Those that a person may mean by the end of a path."""
        found = [file for file in self._by_name.get(name.rpartition("/")[2], ()) if ends_in(file, name)]
        return [name] if name in found and "/" in name else found

    def at(self, path: str) -> str | None:
        """The one at a path that begins in some clone of the project, wherever that is."""
        path = path.replace("\\", "/")
        found = (file for file in self._by_name.get(path.rpartition("/")[2], ()) if ends_in(path, file))
        return max(found, key=len, default=None)

    def named(self, name: str, graph: "CodeGraph") -> str | None:
        """The only one that has this name, or that defines it."""
        if name not in self._homes:
            defined = "." not in name and graph.defined([name])
            found = {each.path for each in graph.find(name) if each.name == name} if defined else self.ending(name)
            self._homes[name] = next(iter(found)) if len(found) == 1 else None
        return self._homes[name]


def commits_of_named(store: Store, project: str, text: str) -> list[str]:
    """The ids of the commits that changed little but a file which the text names, itself or by a symbol in it."""
    if not (names := names_in(text[:READ])) or not (paths := store.index.sources.state(project, "files")):
        return []
    from memfs.projects.code import CodeGraph

    with closing(CodeGraph(graph_path(store, project))) as graph:
        files = Files(paths)
        named = {file for name in names if (file := files.named(name, graph))}
    records = store.index.records.naming("commit", named)
    own = (each.body for each in records if each.body["project"].casefold() == project.casefold())
    return [commit["commit"] for commit in own if len(commit["files"]) <= FEW_FILES]


def graph_path(store: Store, project: str) -> Path:
    return store.vault.cache / f"code-{fingerprint(project.casefold())}.db"


def turn_of(index: Index, event: Event) -> list[Event]:
    """The prompt before an event, and all that followed it."""
    events = index.events.prompt_before(event.session, event.position + 1)
    for start in [each.position + 1 for each in events]:
        for later in index.events.of_session(event.session, start, start + LONGEST_TURN):
            if later.role == "user" and later.kind == "message":
                break
            events.append(later)
    return events


def edited_in(events: Iterable[Event]) -> Iterator[str]:
    actions = (action(event.tool or "", event.text) for event in events if event.kind == "tool_call")
    return (file for each in actions if each.activity == "edit" for file in each.files)
