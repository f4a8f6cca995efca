"""When to fold, and what to send. Between folds a request only grows at its end, so a prompt cache keeps working."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Protocol

from memfs.errors import TooLargeError
from memfs.tasks import digest, prompt
from memfs.text.ids import encode
from memfs.wire.messages import Item, Raw, parse
from memfs.wire.rewriting import own_words

FOLD_AT = 3500  # tokens of steps in view that call for a fold
FEWEST = 6  # exchanges that a fold takes, unless they are huge, since each fold costs a cache miss
KEEP = 500  # tokens of the newest steps that stay after a fold; the newest exchange always does
MESSAGE_TOKENS = 4
MEDIA_TOKENS = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class Fold:
    """The steps among the first `end` messages have given way to `text`."""

    end: int = 0
    mark: str = ""  # of those messages, so a history that was edited or rewound does not get this fold
    text: str = ""
    replies_from: int = 0  # under a ceiling, the assistant's plain replies before this message are folded too
    tight_until: int = 0  # and long texts before this message get only `tight_room` characters
    tight_room: int = 0


class Source(Protocol):
    def shown(self, index: int, room: int | None) -> Item:
        """A message as the model sees it: its long texts shortened, to `room` characters if that is given."""

    def canvas(self, end: int, in_view: str, room: int) -> str:
        """The text that stands for the steps before `end`."""


def marks(items: Sequence[Item]) -> list[str]:
    """For each length, a hash of the history up to there. System prompts are left out: they often hold the date."""
    parts = (b"" if item.side == "system" else item.mark for item in items)
    return [encode(d) for d in accumulate(parts, lambda a, b: hashlib.sha256(a + b).digest(), initial=b"")]


def tokens(item: Item, count: Callable[[str], int]) -> int:
    return MESSAGE_TOKENS + MEDIA_TOKENS * item.media + sum(count(text) for text in item.texts if text)


class Folder:
    """One request's history, cut into exchanges: runs of messages that stay or go together."""

    def __init__(self, items: Sequence[Item], source: Source, count: Callable[[str], int]) -> None:
        self.items, self.source, self.count = items, source, count
        self.marks = marks(items)
        self.exchanges = [range(a, b) for a, b in pairwise([*_cuts(items), len(items)])]
        self.working = [span for span in self.exchanges if any(items[i].calls or items[i].results for i in span)]

    def latest(self, folds: Mapping[str, Fold]) -> Fold:
        """The furthest fold that fits this history, by its mark."""
        ends = [span.start for span in self.exchanges if span.start <= self._newest]
        return next((folds[self.marks[end]] for end in reversed(ends) if self.marks[end] in folds), Fold())

    def next(self, fold: Fold, ceiling: int | None) -> Fold:
        """The same fold for as long as it will do."""
        end = self._due(fold)
        if end > fold.end:
            fold = self._fold(end, prompt.ROOM, fold.replies_from)
        if ceiling is None or self.size(fold) <= ceiling:
            return fold
        least = self.size(fold)
        for fold in self._tighter(ceiling):
            if (size := self.size(fold)) <= ceiling:
                return fold
            least = min(least, size)
        words = sum(tokens(item, self.count) for item in self.items if item.side in ("system", "user"))
        raise TooLargeError(
            f"The request cannot fit in {ceiling:,} tokens: the system prompt and the user's words take {words:,}, "
            f"and with the newest step and the shortest canvas it takes {least:,}.",
            "Raise max_tokens, or shorten those messages.",
        )

    def view(self, fold: Fold) -> list[Item]:
        working = set(self.working)
        replies_from = min(fold.replies_from, self.exchanges[-1].start if self.exchanges else 0)
        view: list[Item] = []
        for span in self.exchanges:
            if span.start == fold.end and fold.text:
                view.append(parse({"role": "user", "content": fold.text}))
                view += self._shown(self._opening(fold.end), fold)
            if span in working:
                view += self._shown(span, fold) if span.start >= fold.end else map(parse, self._words(span))
            elif self.items[span.start].side != "assistant" or span.start >= replies_from:
                view += (self.items[i] for i in span)
        return view

    def size(self, fold: Fold) -> int:
        return sum(tokens(item, self.count) for item in self.view(fold))

    @property
    def _newest(self) -> int:
        return self.working[-1].start if self.working else self.exchanges[-1].start if self.exchanges else 0

    def _shown(self, span: range, fold: Fold) -> list[Item]:
        return [self.source.shown(i, fold.tight_room if i < fold.tight_until else None) for i in span]

    def _words(self, span: range) -> Iterator[Raw]:
        for item in (self.items[i] for i in span):
            if item.side in ("user", "system"):
                yield item.raw
            elif item.side == "tool" and (words := own_words(item)):
                yield words

    def _opening(self, end: int) -> range:
        """Anthropic wants a turn to open with its thinking block, so the exchange that holds it stays in view."""
        opening, working = range(0), set(self.working)
        if self.items[end].side == "assistant" and self.items[end].thinking is None:
            for span in self.exchanges:
                first = self.items[span.start]
                if span.start >= end:
                    break
                if first.side == "user" or (first.thinking is not None and "role" in first.raw):
                    opening = span if span in working else range(0)
        return opening

    def _due(self, fold: Fold) -> int:
        """Where a new fold should end, or 0."""
        spans = [span for span in self.working if span.start >= fold.end]
        sizes = [sum(tokens(item, self.count) for item in self._shown(span, fold)) for span in spans]
        kept = max(sum(total <= KEEP for total in accumulate(reversed(sizes))), 1)
        if sum(sizes[:-kept]) < (FOLD_AT if len(spans) - kept >= FEWEST else 3 * FOLD_AT):
            return 0
        return spans[-kept - 1].stop

    def _fold(self, end: int, room: int, replies_from: int = 0, tight_room: int = 0) -> Fold:
        tight_until = len(self.items) if tight_room else 0
        settings = {"end": end, "replies_from": replies_from, "tight_until": tight_until, "tight_room": tight_room}
        in_view = "\n".join(text for item in self.view(Fold(**settings)) for text in item.texts)  # type: ignore[arg-type]
        gone = any(item.side in ("assistant", "tool") for item in self.items[:end])
        text = self.source.canvas(end, in_view, room) if gone else ""
        return Fold(**settings, mark=self.marks[end], text=text)

    def _tighter(self, ceiling: int) -> Iterator[Fold]:
        """Ever smaller views. The canvas takes a third of the free room at most, so the next steps fit unfolded."""
        end, last = self._newest, self.exchanges[-1].start
        for replies_from in (0, last):
            free = ceiling - self.size(Fold(end=end, replies_from=replies_from))
            yield self._fold(end, max(min(prompt.ROOM, free * 4 // 3), 0), replies_from)
        for room in (digest.ROOM, digest.ROOM // 2, digest.ROOM // 4):
            yield self._fold(end, 0, last, room)


def _cuts(items: Sequence[Item]) -> Iterator[int]:
    """The places between messages that part no call from its result, and no reasoning from what it led to."""
    called: dict[str, int] = {}
    reach = list(range(len(items)))
    for index, item in enumerate(items):
        called.update((id, index) for id in item.called)
        for id in item.answered:
            reach[called.get(id, index)] = index
    bound = -1
    for index, item in enumerate(items):
        joined = item.side == "tool" or (item.side == "assistant" and items[index - 1].side == "assistant")
        if index == 0 or (index > bound and not joined):
            yield index
        bound = max(bound, reach[index])
