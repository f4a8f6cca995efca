"""What a process keeps in memory about every part: its card, its neighbours and its vector's signs.

Each array is indexed by part number. Number 0 is no part.
"""

from collections.abc import Sequence

import numpy as np

from memfs.english.counts import CUES
from memfs.index.arrays import agreement, sign_bits, units
from memfs.index.cards import FIELDS, Sort
from memfs.index.search import Search
from memfs.index.vectors import Vectors

CARD = np.dtype([*((name, "<" + code) for name, code in FIELDS), ("cues", "u1", (len(CUES),))])
# Evidence looks different in talk between people, a chat with an assistant, an agent's work, and notes or facts.
SETTINGS = ("people", "chat", "work", "written")
PEOPLE, CHAT, WORK, WRITTEN = range(len(SETTINGS))
BATCH = 50_000
KEPT_POSTINGS = 5_000_000
POSTING_COST = 100
SAMPLE = 400
SAMPLE_DOUBT = 30  # with few vectors, their mean would cancel the very thing that is asked for


class Vocabulary:
    """The vault's words, with a vector for each."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self._places: dict[str, int] = {}
        self._blobs: list[bytes] = []
        self._signs = np.zeros((0, 0), np.uint64)

    def extend(self, words: Sequence[str], blobs: Sequence[bytes]) -> None:
        signs = sign_bits(np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), -1)).T
        self._signs = np.concatenate([self._signs, signs], axis=1) if self.words else signs.copy()
        self._blobs += blobs
        self._places |= {word: place for place, word in enumerate(words, len(self.words))}
        self.words += words

    def vector(self, word: str) -> np.ndarray | None:
        return units([self._blobs[self._places[word]]])[0] if word in self._places else None

    def nearest(self, vector: np.ndarray, count: int) -> list[tuple[float, str]]:
        """The closest words first, each with its cosine."""
        rough, some = agreement(self._signs, vector), min(count * 10, len(self.words))
        places = np.argpartition(rough, -some)[-some:].tolist()
        cosines = (units([self._blobs[place] for place in places]) @ vector).tolist()
        return sorted(zip(cosines, (self.words[place] for place in places), strict=True), reverse=True)[:count]


class Catalog:
    def __init__(self, edition: str) -> None:
        self.edition = edition
        self._last_drop = self._last_sign = self._last_word = 0
        self._postings: dict[str, tuple[np.ndarray, int]] = {}
        self._kept = 0
        self._threads: dict[int, int] = {}
        self._columns = {name: np.zeros((1, *CARD[name].shape), CARD[name].base) for name in CARD.names or ()}
        self.alive = np.zeros(1, bool)
        self.embedded = np.zeros(1, bool)
        self.thread = np.zeros(1, np.int32)  # a small number for each conversation or file
        self.before = np.zeros(1, np.int32)  # a part without a neighbour is its own
        self.after = np.zeros(1, np.int32)
        self.worked = np.zeros(1, bool)  # by thread: whether tools were used in it
        self.signs = np.zeros((0, 1), np.uint64)  # a row for each 64 dimensions
        self.centre: np.ndarray | None = None
        self.speakers: dict[int, str] = {}
        self.vocabulary = Vocabulary()

    def __len__(self) -> int:
        return len(self.alive)

    def __getitem__(self, column: str) -> np.ndarray:
        return self._columns[column]

    @property
    def threads(self) -> int:
        return len(self._threads) + 1

    def settings(self, parts: np.ndarray) -> np.ndarray:
        """Each part's place in `SETTINGS`."""
        sort = self["sort"][parts]
        spoken = (sort <= Sort.SUMMARY) | (sort == Sort.CALL) | (sort == Sort.OUTPUT)
        return np.select(
            [~spoken, self.worked[self.thread[parts]], self["named"][parts]], [WRITTEN, WORK, PEOPLE], CHAT
        )

    def holding(self, phrase: str) -> np.ndarray:
        """The sorted parts that hold a phrase. For a recent phrase, only new parts are looked up."""
        parts, seen = self._postings.pop(phrase, (np.zeros(0, np.int32), 0))
        self._kept -= len(parts) + POSTING_COST * (seen > 0)
        if seen < len(self):
            parts = np.concatenate([parts, np.fromstring(self._search.holding(phrase, seen), np.int32, sep=" ")])
        self._postings[phrase] = (parts, len(self))
        self._kept += len(parts) + POSTING_COST
        while self._kept > KEPT_POSTINGS:  # the longest unused goes first
            self._kept -= len(self._postings.pop(next(iter(self._postings)))[0]) + POSTING_COST
        return np.asarray(parts[self.alive[parts]])

    def catch_up(self, search: Search, vectors: Vectors) -> None:
        """Read what was added or dropped since last time. Call it inside a transaction."""
        self._search, self._vectors = search, vectors
        touched = np.concatenate([self._add_cards(), self._drop()])
        if len(touched):
            self._link(touched)
        if self._add_signs() or len(touched):
            self._find_centre()
        if rows := self._vectors.words_after(self._last_word):
            self.vocabulary.extend([row[1] for row in rows], [row[2] for row in rows])
            self._last_word = rows[-1][0]

    def _add_cards(self) -> np.ndarray:
        batches, last = [], len(self) - 1
        while packed := self._search.cards_after(last, BATCH):
            batches.append(np.frombuffer(packed, CARD))
            last = int(batches[-1]["part"][-1])
        if not batches:
            return np.zeros(0, np.intp)
        self._grow(last + 1)
        for cards in batches:
            parts = cards["part"].astype(np.intp)
            for name, column in self._columns.items():
                column[parts] = cards[name]
            self.alive[parts] = True
            sessions, where = np.unique(cards["session"], return_inverse=True)
            numbers = [self._threads.setdefault(session, len(self._threads) + 1) for session in sessions.tolist()]
            self.thread[parts] = np.array(numbers)[where]
            self._meet_speakers(cards[cards["named"] & (cards["sort"] <= Sort.ASSISTANT)])
        return np.concatenate([cards["part"] for cards in batches]).astype(np.intp)

    def _grow(self, size: int) -> None:
        def grown(array: np.ndarray) -> np.ndarray:
            return np.concatenate([array, np.zeros((size - len(array), *array.shape[1:]), array.dtype)])

        fresh = np.arange(len(self), size, dtype=np.int32)
        self.before, self.after = np.concatenate([self.before, fresh]), np.concatenate([self.after, fresh])
        self.signs = np.concatenate([self.signs, np.zeros((len(self.signs), len(fresh)), np.uint64)], axis=1)
        self._columns = {name: grown(column) for name, column in self._columns.items()}
        self.alive, self.embedded, self.thread = grown(self.alive), grown(self.embedded), grown(self.thread)

    def _meet_speakers(self, cards: np.ndarray) -> None:
        labels, first = np.unique(cards["speaker"], return_index=True)
        met = zip(labels.tolist(), cards["part"][first].tolist(), strict=True)
        unknown = {part: speaker for speaker, part in met if speaker not in self.speakers}
        for number, part in self._search.parts(unknown).items():
            self.speakers[unknown[number]] = part.doc.speaker

    def _drop(self) -> np.ndarray:
        rows = self._search.dropped_after(self._last_drop)
        self._last_drop = rows[-1][0] if rows else self._last_drop
        parts = np.array([part for _, part in rows if part < len(self)], np.intp)
        self.alive[parts] = self.embedded[parts] = False
        return parts

    def _link(self, touched: np.ndarray) -> None:
        """Chain the turns of each touched conversation, and the passages of each touched note, in order."""
        changed = np.zeros(self.threads, bool)
        changed[self.thread[touched]] = True
        parts = np.flatnonzero(changed[self.thread] & self.alive)
        self.worked = np.pad(self.worked, (0, self.threads - len(self.worked))) & ~changed
        self.worked[self.thread[parts[np.isin(self["sort"][parts], (Sort.CALL, Sort.OUTPUT))]]] = True
        parts = parts[np.isin(self["sort"][parts], (Sort.USER, Sort.ASSISTANT, Sort.SUMMARY, Sort.NOTE))]
        parts = parts[np.lexsort((self["position"][parts], self.thread[parts]))]
        self.before[parts] = self.after[parts] = parts
        joined = self.thread[parts[1:]] == self.thread[parts[:-1]]
        self.before[parts[1:][joined]] = parts[:-1][joined]
        self.after[parts[:-1][joined]] = parts[1:][joined]

    def _add_signs(self) -> bool:
        before = self._last_sign
        while rows := self._vectors.signs_after(self._last_sign, BATCH):
            numbers, parts, blobs = zip(*rows, strict=True)
            bits = np.frombuffer(b"".join(blobs), np.uint64).reshape(len(rows), -1)
            if not len(self.signs):
                self.signs = np.zeros((bits.shape[1], len(self)), np.uint64)
            where = np.array(parts)
            self.signs[:, where] = bits.T
            self.embedded[where] = True
            self._last_sign = numbers[-1]
        return self._last_sign != before

    def _find_centre(self) -> None:
        """What this vault's texts have in common, from an even sample. It tells none of them from another."""
        parts = np.flatnonzero(self.embedded & (self["sort"] != Sort.FACT))
        rows = self._vectors.get(parts[:: len(parts) // SAMPLE + 1].tolist())
        self.centre = units([row[1] for row in rows]).sum(axis=0) / (len(rows) + SAMPLE_DOUBT) if rows else None
