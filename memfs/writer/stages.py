"""What every kind of job has in common: pieces of waiting work, a prompt for some of them, and a reply to take in."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from memfs.facts.acts import members
from memfs.providers.chat import ReplyError, Schema
from memfs.records import Fact, Record
from memfs.records.ledger import WRITER
from memfs.store import Store
from memfs.text.ids import make_id

Item = TypeVar("Item")
Shown = dict[str, Any]  # what a prompt's numbers stand for. It is kept outside the vault, so it holds ids and no words


@dataclass(frozen=True, slots=True)
class Piece(Generic[Item]):
    """The least that a job can hold."""

    item: Item
    keys: tuple[str, ...]  # the first names it; two jobs that are out share none
    tokens: int
    group: str = ""  # a job holds pieces of one group
    run: str = ""  # a job that is nearly full ends where this changes


class Prompt(NamedTuple):
    text: str  # empty where the pieces hold nothing to show a model
    shown: Shown


class Reply(NamedTuple):
    job: str
    shown: Shown
    data: Mapping[str, Any]
    by: str  # the model's name


class Taken(NamedTuple):
    """What came of a reply."""

    proposed: int = 0
    kept: int = 0
    held: int = 0  # for a person's word
    dropped: int = 0
    reasons: tuple[str, ...] = ()  # for which code dropped them
    untrusted: bool = False  # the model failed the check's controls
    noun: str = "Facts"  # what the counts are of


@dataclass(frozen=True, slots=True)
class Stage(Generic[Item]):
    name: str
    kind: str  # read, check, arrange or wiki
    schema: Schema
    waiting: Callable[[Store], Iterator[Piece[Item]]]
    prompt: Callable[[Store, Sequence[Item]], Prompt]
    take: Callable[[Store, Reply], Taken]  # under the lock; it raises `ReplyError` before it writes anything


def misshapen(what: str) -> ReplyError:
    return ReplyError(f"The reply does not fit its job: {what}.", "It must follow the job's schema.")


def numbered(things: Sequence[Item], number: object, letter: str = "") -> Item | None:
    """What a reply means by 3, "3" or "F3"."""
    digits = str(number).strip().upper().removeprefix(letter.upper())
    known = digits.isascii() and digits.isdecimal() and len(digits) < 7 and 0 < int(digits) <= len(things)
    return things[int(digits) - 1] if known else None


def all_numbered(things: Sequence[Item | None], numbers: Iterable[object]) -> list[Item]:
    found = (numbered(things, number) for number in numbers)
    return list({id(each): each for each in found if each is not None}.values())


def marks(facts: Iterable[Fact]) -> list[list[str]]:
    return [[fact.id, make_id("w", fact.text)] for fact in facts]


def as_shown(store: Store, marked: Sequence[Sequence[str]]) -> list[Fact | None]:
    """The facts of a prompt, with None for each that has been reworded, ended or purged since."""
    facts = ((store.index.facts.holder(id), mark) for id, mark in marked)
    return [
        f if f and f.status in ("current", "waiting") and make_id("w", f.text) == mark else None for f, mark in facts
    ]


def in_order(facts: Iterable[Fact]) -> list[Fact]:
    """As they were said."""
    return sorted(facts, key=lambda fact: (fact.said_at, fact.position, fact.spans[0].start, fact.text))


def act(job: str, type: str, target: str, **body: Any) -> Record:
    return Record(id=make_id("l", job, type, target, *body), type=type, target=target, body=body | {"by": WRITER})


def act_on(job: str, type: str, *facts: Fact, **body: Any) -> list[Record]:
    """The same act on these facts and on their repeats."""
    return [act(job, type, id, **body) for id in members(*facts)]
