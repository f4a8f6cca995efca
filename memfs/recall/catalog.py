"""What a process keeps in memory about every part: its card, its neighbours and its vector's signs.

Each column is indexed by part number. Number 0 is no part.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from memfs.english.counts import CUES
from memfs.index.arrays import units
from memfs.index.cards import FIELDS, Sort
from memfs.index.search import Search
from memfs.index.vectors import Vectors
from memfs.recall.held import HeldVectors
from memfs.recall.postings import Postings
from memfs.recall.vocabulary import Vocabulary

CARD = np.dtype([*((name, "<" + code) for name, code in FIELDS), ("cues", "u1", (len(CUES),))])
FROM_CARDS = [name for name in CARD.names or () if name != "part"]
COLUMNS = {name: CARD[name] for name in FROM_CARDS} | {
    "alive": np.dtype(bool),
    "embedded": np.dtype(bool),
    "thread": np.dtype(np.int32),  # a small number for each conversation or file
    "before": np.dtype(np.int32),  # a part without a neighbour is its own
    "after": np.dtype(np.int32),
}
# Evidence looks different in talk between people, a chat with an assistant, an agent's work, and notes or facts.
SETTINGS = ("people", "chat", "work", "written")
PEOPLE, CHAT, WORK, WRITTEN = range(len(SETTINGS))
TOOLS = np.array([sort in (Sort.CALL, Sort.OUTPUT) for sort in Sort])
SPOKEN = np.array([sort <= Sort.SUMMARY for sort in Sort]) | TOOLS
CHAINED = np.array([sort <= Sort.SUMMARY or sort == Sort.NOTE for sort in Sort])
BATCH = 50_000
SPARE = 0.125  # of the arrays' length, so that a new part seldom has them copied
SAMPLE = 400
SAMPLE_DOUBT = 30  # with few vectors, their mean would cancel the very thing that is asked for

Value = TypeVar("Value")


@dataclass(slots=True)
class Contents:
    """All that a catalog has read of the parts. `columns` and `signs` have room for more than `size` of them."""

    size: int = 1
    last_drop: int = 0
    last_sign: int = 0
    speakers: dict[int, str] = field(default_factory=dict)
    columns: dict[str, np.ndarray] = field(default_factory=lambda: {n: np.zeros(1, of) for n, of in COLUMNS.items()})
    signs: np.ndarray = field(default_factory=lambda: np.zeros((0, 1), np.uint64))  # a row for each 64 dimensions
    sessions: np.ndarray = field(default_factory=lambda: np.zeros(1, np.int64))  # by thread: its label
    worked: np.ndarray = field(default_factory=lambda: np.zeros(1, bool))  # by thread: whether tools were used in it
    centre: np.ndarray | None = None
    held: HeldVectors | None = None
    neighbours: np.ndarray | None = None  # of each word of the vocabulary, as long as that has not grown
    postings: Postings = field(default_factory=Postings)


class Catalog:
    def __init__(self, contents: Contents) -> None:
        self.contents, self.speakers = contents, contents.speakers
        self.vocabulary, self._last_word = Vocabulary(), 0
        self._derived: dict[Hashable, Any] = {}
        self._show()

    def __len__(self) -> int:
        return self.contents.size

    def __getitem__(self, column: str) -> np.ndarray:
        return self._columns[column]

    @property
    def threads(self) -> int:
        return len(self.contents.sessions)

    @property
    def worked(self) -> np.ndarray:
        return self.contents.worked

    def derived(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Something that depends on the parts alone, and is made again when they change. Nobody may alter it."""
        if key not in self._derived:
            self._derived[key] = make()
        return self._derived[key]  # type: ignore[no-any-return]

    def of_sorts(self, *sorts: Sort) -> np.ndarray:
        """A mask of the living parts of these sorts."""
        wanted = sum(1 << sort for sort in set(sorts))
        return self.derived(wanted, lambda: np.asarray(self.alive & (np.uint16(1) << self["sort"] & wanted != 0)))

    def settings(self, parts: np.ndarray) -> np.ndarray:
        """Each part's place in `SETTINGS`."""
        talk = np.where(self.worked[self.thread[parts]], WORK, np.where(self["named"][parts], PEOPLE, CHAT))
        return np.where(SPOKEN[self["sort"][parts]], talk, WRITTEN)

    def holding(self, phrases: Sequence[str]) -> list[np.ndarray]:
        """For each phrase, the sorted parts that hold it."""
        return self.contents.postings.of(phrases, self._search, self.alive, self.contents.last_drop)

    def held(self, dimensions: int) -> HeldVectors:
        contents = self.contents
        if not (contents.held and contents.held.suffices_for(len(self))):
            contents.held = HeldVectors.empty(contents.signs.shape[1], dimensions)
        return contents.held

    def catch_up(self, search: Search, vectors: Vectors) -> None:
        """Read what was added or dropped since last time. Call it inside a transaction."""
        self._search, self._vectors = search, vectors
        touched = np.concatenate([self._add_cards(), self._drop()])
        if len(touched):
            self._link(touched)
            self._derived.clear()
        if self._add_signs() or len(touched):
            self._find_centre()
        if rows := self._vectors.words_after(self._last_word):
            self.vocabulary.extend([row[1] for row in rows], [row[2] for row in rows])
            self._last_word = rows[-1][0]
            if self.contents.neighbours is not None and len(self.contents.neighbours) == len(self.vocabulary.words):
                self.vocabulary.neighbours = self.contents.neighbours

    def make_room(self, room: int) -> None:
        contents, size = self.contents, len(self)
        for name, column in self._columns.items():
            contents.columns[name] = np.zeros(room, COLUMNS[name])
            contents.columns[name][:size] = column
        contents.signs = np.zeros((len(self.signs), room), np.uint64)
        contents.signs[:, :size] = self.signs
        self._show()

    def _show(self) -> None:
        size = len(self)
        self._columns = {name: column[:size] for name, column in self.contents.columns.items()}
        self.alive, self.embedded, self.thread = self["alive"], self["embedded"], self["thread"]
        self.before, self.after, self.signs = self["before"], self["after"], self.contents.signs[:, :size]

    def _add_cards(self) -> np.ndarray:
        first = len(self)
        if (last := self._search.last_part()) < first:
            return np.zeros(0, np.intp)
        if last >= self.contents.signs.shape[1]:
            self.make_room(last + 1 + int(last * SPARE))
        self.contents.size = last + 1
        self._show()
        self.before[first:] = self.after[first:] = np.arange(first, last + 1)
        for start in range(first, last + 1, BATCH):
            cards = np.frombuffer(self._search.cards(start, start + BATCH), CARD)
            parts = cards["part"].astype(np.intp)
            for name in FROM_CARDS:
                self[name][parts] = cards[name]
            self.alive[parts], self.thread[parts] = True, self._threads_of(cards["session"])
            self._meet_speakers(cards[cards["named"] & (cards["sort"] <= Sort.ASSISTANT)])
        return first + self.alive[first:].nonzero()[0]

    def _threads_of(self, sessions: np.ndarray) -> np.ndarray:
        labels, where = np.unique(sessions, return_inverse=True)
        known, threads = self.contents.sessions, np.zeros(len(labels), np.int32)
        met = 1 + np.isin(known[1:], labels, assume_unique=True).nonzero()[0]
        threads[labels.searchsorted(known[met])] = met
        new = (threads == 0).nonzero()[0]
        threads[new] = np.arange(len(known), len(known) + len(new))
        self.contents.sessions = np.concatenate([known, labels[new]])
        return np.asarray(threads[where])

    def _meet_speakers(self, cards: np.ndarray) -> None:
        labels, first = np.unique(cards["speaker"], return_index=True)
        met = zip(labels.tolist(), cards["part"][first].tolist(), strict=True)
        unknown = {part: speaker for speaker, part in met if speaker not in self.speakers}
        for number, part in self._search.parts(unknown).items():
            self.speakers[unknown[number]] = part.doc.speaker

    def _drop(self) -> np.ndarray:
        if rows := self._search.dropped_after(self.contents.last_drop):
            self.contents.last_drop = rows[-1][0]
        parts = np.array([part for _, part in rows if part < len(self)], np.intp)
        self.alive[parts] = self.embedded[parts] = False
        return parts

    def _link(self, touched: np.ndarray) -> None:
        """Chain the turns of each touched conversation, and the passages of each touched note, in order."""
        changed, worked = np.zeros((2, self.threads), bool)
        changed[self.thread[touched]] = True
        parts = (changed.take(self.thread) & self.alive).nonzero()[0]
        worked[: len(self.worked)] = self.worked
        self.contents.worked = worked & ~changed
        self.worked[self.thread[parts[TOOLS[self["sort"][parts]]]]] = True
        parts = parts[CHAINED[self["sort"][parts]]]
        parts = parts[np.lexsort((self["position"][parts], self.thread[parts]))]
        self.before[parts] = self.after[parts] = parts
        joined = self.thread[parts[1:]] == self.thread[parts[:-1]]
        self.before[parts[1:][joined]] = parts[:-1][joined]
        self.after[parts[:-1][joined]] = parts[1:][joined]

    def _add_signs(self) -> bool:
        contents, before = self.contents, self.contents.last_sign
        while rows := self._vectors.signs_after(contents.last_sign, BATCH):
            numbers, parts, blobs = zip(*rows, strict=True)
            bits = np.frombuffer(b"".join(blobs), np.uint64).reshape(len(rows), -1)
            if not len(self.signs):
                contents.signs = np.zeros((bits.shape[1], contents.signs.shape[1]), np.uint64)
                self._show()
            where = np.array(parts)
            self.signs[:, where] = bits.T
            self.embedded[where] = True
            contents.last_sign = numbers[-1]
        return contents.last_sign != before

    def _find_centre(self) -> None:
        """What this vault's texts have in common, from an even sample. It tells none of them from another."""
        parts = (self.embedded & (self["sort"] != Sort.FACT)).nonzero()[0]
        rows = [row[1] for row in self._vectors.get(parts[:: len(parts) // SAMPLE + 1].tolist())]
        self.contents.centre = units(rows).sum(axis=0) / (len(rows) + SAMPLE_DOUBT) if rows else None
