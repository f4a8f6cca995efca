"""A search index of some shared pages alone, in memory. One holds the pages of all the vaults that a team shares from.

Ranking weighs each word by how often an index holds it. Had a vault's own index ranked its shared pages, the scores
would tell a reader whether any guessed word occurs in the private conversations.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

from memfs.english.words import plain_words
from memfs.index.docs import with_title
from memfs.index.search import Search
from memfs.index.tables import Index
from memfs.index.vectors import Vectors
from memfs.recall import Recaller
from memfs.records import Doc, Fact, Page
from memfs.store import Store
from memfs.vault.scan import scan
from memfs.workspace import Workspace

MOST_INDEXES = 256  # one for each set of pages that somebody reads
MOST_READINGS = 8  # of one vault
IN = "@"  # between an id and its vault, since two vaults may have the same


@dataclass(frozen=True, slots=True)
class Shown:
    """All that search may see of one vault's shared pages."""

    pages: tuple[Page, ...] = ()
    docs: tuple[Doc, ...] = ()
    facts: tuple[Fact, ...] = ()


class Source(NamedTuple):
    workspace: Workspace  # it only lends its vectors
    shown: Shown


class InMemory:
    """What recall needs of a store, as long as nobody asks what was known earlier."""

    def __init__(self, store: Store, several: bool) -> None:
        self.index, self.now = Index(Path(":memory:")), store.now
        self.vault = SimpleNamespace(settings=replace(store.vault.settings, owner=None)) if several else store.vault
        self.index.create()


class SharedIndex:
    """Where it holds several vaults, each id and file in it ends in `IN` and its vault's name."""

    def __init__(self, first: Workspace, several: bool) -> None:
        self._store, self._several, embedder = InMemory(first.store, several), several, first.embedding.embedder
        self._recaller = Recaller(cast(Store, self._store), lambda: embedder)
        self._held: dict[str, Shown] = {}
        self._turn = threading.Lock()

    @contextmanager
    def holding(self, sources: Mapping[str, Source]) -> Iterator[Recaller]:
        """For what these vaults' pages show now."""
        with self._turn:
            for vault, source in sources.items():
                if source.shown is not self._held.get(vault):
                    self._follow(vault, source)
            yield self._recaller

    def _follow(self, vault: str, source: Source) -> None:
        index, end, now = self._store.index, f"{IN}{vault}" * self._several, source.shown
        before = self._held.get(vault, Shown())
        old, new, known = set(before.docs), set(now.docs), set(before.facts)
        fresh = [doc for doc in now.docs if doc not in old]
        with index.db.transaction():
            if gone := [doc.id + end for doc in old - new]:
                index.docs.drop(gone)
                index.facts.drop(gone)
                index.docs.scrub()
            index.docs.put(replace(doc, id=doc.id + end, session=doc.session and doc.session + end) for doc in fresh)
            index.facts.put([_told(f, end) for f in now.facts if f not in known or f.id + end in gone])
        if fresh:
            self._borrow(source.workspace.store.index, fresh, end)
            source.workspace.embedding.of(self._store).update()
        self._held[vault] = now

    def _borrow(self, source: Index, docs: Sequence[Doc], end: str) -> None:
        """A text's vector depends on that text alone, so those that the vault has made need not be made again."""
        from memfs.index.arrays import sign_bits, units

        own = self._store.index.db
        texts = {doc.id: with_title(doc.layer, doc.title, doc.text) for doc in docs}
        with source.db.transaction(write=False):
            state = Search(source.db).state()
            stored = filter(None, map(source.docs.get, texts))
            same = [doc.id for doc in stored if with_title(doc.layer, doc.title, doc.text) == texts[doc.id]]
            places = {part: (id + end, start) for id, part, start in Search(source.db).parts_of(same)}
            lent, words = Vectors(source.db).get(list(places)), Vectors(source.db).words_after(0)
        if not lent:
            return
        if Search(own).state().get("model") != state["model"]:
            Vectors(own).adopt(state["model"], state["origin"])
        parts = {(id, start): part for id, part, start in Search(own).parts_of(id + end for id in same)}
        Vectors(own).put((parts[places[part]], vector, bytes(sign_bits(units([vector]))[0])) for part, vector in lent)
        shown = set(plain_words(" ".join(texts.values())))
        Vectors(own).put_words(sorted((word, vector) for _, word, vector in words if word in shown))


class SharedIndexes:
    """A server's. Both what pages show and the indexes of that are kept for as long as they hold."""

    def __init__(self) -> None:
        self._shown: WeakKeyDictionary[Workspace, dict[Hashable, tuple[object, Shown]]] = WeakKeyDictionary()
        self._indexes: OrderedDict[Hashable, SharedIndex] = OrderedDict()
        self._guard = threading.Lock()

    def shown(self, workspace: Workspace, reach: Hashable, read: Callable[[], Shown]) -> Shown:
        """`read` is called if the vault's index has changed, or the file of one of those pages."""
        with self._guard:
            readings = self._shown.setdefault(workspace, {})
            stamp, shown = readings.get(reach, (None, Shown()))
        workspace.store.reopen()
        index = workspace.store.index
        version = index.db, index.db.version()
        if stamp != (now := (version, scan(workspace.vault, (page.path for page in shown.pages)).stamps)):
            shown = shown if (fresh := read()) == shown else fresh
            with self._guard:
                readings[reach] = now, shown
                if len(readings) > MOST_READINGS:
                    del readings[next(iter(readings))]
        return shown

    @contextmanager
    def holding(self, sources: Mapping[str, Source]) -> Iterator[Recaller]:
        key = tuple((vault, *(page.id for page in source.shown.pages)) for vault, source in sources.items())
        with self._guard:
            if key not in self._indexes:
                self._indexes[key] = SharedIndex(next(iter(sources.values())).workspace, len(sources) > 1)
            self._indexes.move_to_end(key)
            index = self._indexes[key]
            if len(self._indexes) > MOST_INDEXES:
                self._indexes.popitem(last=False)
        with index.holding(sources) as recaller:
            yield recaller


def _told(fact: Fact, end: str) -> Fact:
    later = fact.superseded_by and fact.superseded_by + end
    return replace(fact, id=fact.id + end, superseded_by=later, said_at=fact.valid_from, known_from=fact.valid_from)
