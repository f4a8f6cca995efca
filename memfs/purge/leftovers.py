"""What a purge leaves, named so that the person can go after it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memfs.errors import MemfsError
from memfs.pages.files import LARGEST_NOTE
from memfs.projects.excerpts import passages_in
from memfs.projects.listing import read_file
from memfs.projects.projects import Projects
from memfs.purge import logs
from memfs.purge.masking import masked
from memfs.purge.sought import SHORTEST_CUT, Phrase, Sought
from memfs.purge.spelling import Spelt
from memfs.purge.tombstones import Tombstones
from memfs.records import Fact
from memfs.store import Store
from memfs.text.unicode import decoded
from memfs.vault import files

ALWAYS = "git history, backups, the files that were imported, and copies on other machines until they sync"
MOST_NAMED = 20


def left(store: Store, sought: Sought, tombstones: Tombstones, facts: Iterable[Fact]) -> tuple[str, ...]:
    values = [] if sought.strings else [Phrase(value) for value in {fact.value for fact in facts if fact.value}]
    telling = [value for value in values if value.size >= SHORTEST_CUT]

    def mentions(text: str) -> bool:
        spelt = Spelt(text)
        return sought.is_echoed(spelt) or any(True for value in telling for _ in value.ranges(spelt))

    own, unread = list[str](), list[str]()
    for path, text in _own_files(store):
        if text is None:
            unread.append(path)
        if sought.copies(Spelt(path)) or (text and (sought.copies(Spelt(text)) or mentions(text))):
            own.append(path)
    folders = {page.path.rpartition("/")[0] for page in store.index.pages.of_kind("wiki")}
    attached = [name for name, text in _attached_files(store) if sought.copies(Spelt(text)) or mentions(text)]
    said = list(dict.fromkeys(name for name, text in _remaining(store, tombstones) if mentions(text)))
    found = (
        ("Your own files, which memfs never writes", own),
        ("Files of attached folders, which stay searched until you edit or detach them", attached),
        ("Folders of wikis, for you to rename", sorted(each for each in folders if sought.copies(Spelt(each)))),
        ("Messages, outputs and tasks that have some of the words, to purge by id or with --text", said),
        ("Files that were not searched, being binary, unreadable or larger than 4 MiB", unread),
    )
    return (*(f"{what}: {_some(names)}." for what, names in found if names), f"Out of reach: {ALWAYS}.")


def _remaining(store: Store, tombstones: Tombstones) -> Iterator[tuple[str, str]]:
    """Each text as it will be."""
    for id, text in logs.texts(store):
        note = store.index.records.get(id) if id[0] == "l" else None
        ranges = tombstones.places[id]["body", "text"] if note else tombstones.spans.get(id, set())
        yield f"the canvas of “{note.target}”" if note else id, masked(text, ranges)


def _own_files(store: Store) -> Iterator[tuple[str, str | None]]:
    """All that a purge does not write, also what is not indexed: the trash, conflict copies, ignored notes."""
    vault = store.vault
    written = {*logs.log_files(vault), *logs.ref_files(vault).values(), *map(vault.file, store.index.files.marked())}
    for folder, folders, names in os.walk(vault.root):
        folders[:] = sorted(name for name in folders if name not in (".git", ".memfs", "node_modules"))
        for place in (Path(folder, name) for name in sorted(names) if not files.is_leftover(name)):
            if place not in written and not place.is_symlink() and place.is_file():
                yield place.relative_to(vault.root).as_posix(), _text(place)


def _attached_files(store: Store) -> Iterator[tuple[str, str]]:
    """What the index has of each document, and each file of code."""
    for folder in (projects := Projects(store)).folders():
        for file in store.index.sources.documents(folder.project):
            passages = passages_in(store.index, folder.project, file)
            yield f"{folder.project}/{file}", "\n".join([file, *(f"{each.title}\n{each.text}" for each in passages)])
        for file in folder.graph.paths():
            with suppress(OSError, MemfsError):
                yield f"{folder.project}/{file}", f"{file}\n{decoded(read_file(folder.root, file, LARGEST_NOTE)).text}"
    projects.close()


def _text(place: Path) -> str | None:
    try:
        text = decoded(place.read_bytes()).text if place.stat().st_size <= LARGEST_NOTE else "\0"
    except OSError:
        return None
    return None if "\0" in text[:1000] else text


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + (f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else "")
