"""A stretch of one conversation, around one of its turns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from memfs.english.normal import folded, stem
from memfs.english.words import STOP_WORDS
from memfs.errors import NotFoundError
from memfs.index.tables import Index
from memfs.records import Event
from memfs.records.events import EventKind, Role
from memfs.server.views.conversations import title_of
from memfs.tasks.excerpts import finder
from memfs.text.terms import UNSPACED, UNSPACED_RUN

MOST_TEXT = 1 << 20  # characters, after which a side has no further turn
MOST_FOUND, MOST_MARKS = 1000, 100
WORD = re.compile(f"[^\\W_{UNSPACED}]+")


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    id: str
    role: Role
    kind: EventKind
    speaker: str
    time: str
    text: str  # as amended. Of an output that has a `size`, the head and tail
    amended: bool
    tool: str | None
    failed: bool
    node_id: str | None
    size: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Around:
    session: str
    title: str
    project: str | None
    before: list[Turn]
    turn: Turn
    after: list[Turn]
    more_before: bool
    more_after: bool
    marks: list[str]  # the words to mark for the query
    found: list[str]  # the ids of the turns that hold `grep`, in the whole conversation


def around(index: Index, id: str, before: int, after: int, query: str, grep: str) -> Around:
    with index.db.transaction(write=False):
        event = _event(index, id)
        earlier, later = index.events.beside(event, -before - 1), index.events.beside(event, after + 1)
        sides = [_turns(index, _fitting(side[:count])) for side, count in ((earlier, before), (later, after))]
        (turn,) = _turns(index, [event])
        return Around(
            session=event.session, title=title_of(index, event.session), project=event.project,
            before=sides[0][::-1], turn=turn, after=sides[1],
            more_before=len(earlier) > len(sides[0]), more_after=len(later) > len(sides[1]),
            marks=list(islice(_marks(query, [turn, *sides[0], *sides[1]]), MOST_MARKS)),
            found=list(islice(_found(index, event.session, grep), MOST_FOUND)),
        )  # fmt: skip


def _event(index: Index, id: str) -> Event:
    fact = index.facts.holder(f"f{id[1:]}") if id[:2] in ("f-", "p-") else None
    event = index.events.get(fact.spans[0].source if fact else id)
    if event and event.amends:
        event = index.events.get(event.amends)
    if not event or event.kind == "injected":
        raise NotFoundError(f"{id} is in no conversation.", "Give the id of a message, a step or a fact.")
    return event


def _fitting(events: Iterable[Event]) -> Iterator[Event]:
    size = 0
    for event in events:
        if size > MOST_TEXT:
            return
        size += len(event.text)
        yield event


def _turns(index: Index, events: Iterable[Event]) -> list[Turn]:
    by_id = {event.id: event for event in events}
    amended = index.events.amended(by_id)
    return [
        Turn(
            id=id, role=e.role, kind=e.kind, speaker=e.speaker, time=e.time, text=amended.get(id, e.text),
            amended=id in amended, tool=e.tool, failed=e.failed, node_id=e.node_id, size=e.size,
        )
        for id, e in by_id.items()
    ]  # fmt: skip


def _marks(query: str, turns: Sequence[Turn]) -> Iterator[str]:
    """The query's words, and each spelling here that keyword search takes for one of them."""
    typed = WORD.findall(folded(query))
    words = dict.fromkeys([word for word in typed if word not in STOP_WORDS] or typed)
    yield from words
    if wanted := set(map(stem, words)):
        for word in dict.fromkeys(word for turn in turns for word in WORD.findall(turn.text.lower())):
            if word not in words and stem(folded(word)) in wanted:
                yield word
    pairs = (run[at : at + 2] for run in UNSPACED_RUN.findall(query) for at in range(max(len(run) - 1, 1)))
    yield from dict.fromkeys(pairs)


def _found(index: Index, session: str, grep: str) -> Iterator[str]:
    find = finder(grep)
    for events in index.events.shown_in(session) if grep else ():
        yield from (turn.id for turn in _turns(index, events) if find(turn.text) is not None)
