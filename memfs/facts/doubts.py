"""Which facts have probably gone stale, and which are old and slight enough to archive. Neither hides anything."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memfs.facts.keys import Key, key_of
from memfs.records import Fact
from memfs.records.facts import PAGE_WEIGHT
from memfs.text.times import moment_of

# Changes come at an unknown steady rate, with a gamma prior on it: this many changes in this many days.
PRIOR_CHANGES = 0.15
PRIOR_DAYS = 14.0
DOUBTFUL = 0.5
STALE_DAYS = 180
NAME_GONE = 0.25  # the chance that is given to a fact whose code has gone. It is chosen, not fitted
SETTLED = re.compile(r"\b(?:(?:was|were) (?:born|\w+(?:ed|en|lt|de)) (?:by|in|on)|died|birthday|date of birth)\b")


@dataclass(frozen=True, slots=True)
class Doubt:
    fact: Fact
    chance: float  # that it is still true
    age: float  # days since anyone stated or confirmed it
    changes: int  # earlier values of its key
    gone: tuple[str, ...] = ()  # the symbols and files that it names, and that its project no longer has


def still_true(age: float, changes: int, held: float) -> float:
    """The chance of no change in `age` days, for a key that changed `changes` times in `held` days."""
    days = PRIOR_DAYS + held
    return float((days / (days + age)) ** (PRIOR_CHANGES + changes))


def doubts(facts: Iterable[Fact], now: str, below: float = DOUBTFUL) -> list[Doubt]:
    """Current values whose chance of being true is under `below`, least likely first. Give it the old values too."""
    timelines: defaultdict[tuple[str | None, Key], list[Fact]] = defaultdict(list)
    for fact in facts:
        if fact.mode in ("one", "unsure") and (key := key_of(fact)):
            timelines[fact.project, key].append(fact)
    found = (doubt for timeline in timelines.values() for doubt in _on_key(timeline, now))
    return sorted((doubt for doubt in found if doubt.chance < below), key=lambda doubt: (doubt.chance, doubt.fact.id))


def by_gone_names(fact: Fact, names: Sequence[str], now: str) -> Doubt:
    return Doubt(fact, NAME_GONE, round(_days(_last_heard(fact), now), 1), 0, tuple(names))


def stale(facts: Iterable[Fact], now: str, days: float = STALE_DAYS) -> list[Fact]:
    """Facts too slight for a page that nobody has mentioned for `days`. Never one that a person has touched."""
    return [
        fact
        for fact in facts
        if fact.status == "current"
        and fact.weight < PAGE_WEIGHT
        and not (fact.origin == "person" or fact.edited or fact.pinned or fact.confirmed_at or fact.page)
        and _days(max(_last_heard(fact), fact.valid_from), now) >= days
    ]


def _on_key(timeline: Sequence[Fact], now: str) -> Iterable[Doubt]:
    # Two wordings of one value end together, and that is one change.
    ended: dict[str, float] = {}
    for fact in timeline:
        if fact.superseded_by and fact.valid_until:
            span = _days(fact.valid_from, fact.valid_until)
            ended[fact.superseded_by] = max(span, ended.get(fact.superseded_by, 0.0))
    for fact in timeline:
        if fact.status == "current" and (ended or not SETTLED.search(fact.text)):
            heard = _last_heard(fact)
            age, held = _days(heard, now), sum(ended.values()) + _days(fact.valid_from, heard)
            yield Doubt(fact, round(still_true(age, len(ended), held), 4), round(age, 1), len(ended))


def _last_heard(fact: Fact) -> str:
    # A caller who gives the time is entering something that was known then, not today. A change says "ever since".
    if fact.valid_at and fact.origin in ("agent", "person") and not fact.repeats and not fact.follows:
        return fact.confirmed_at if fact.confirmed_at and fact.confirmed_at != fact.known_from else fact.valid_at
    return max(fact.last_said_at or fact.said_at, fact.confirmed_at or "")


def _days(start: str, end: str) -> float:
    return max((moment_of(end) - moment_of(start)).total_seconds() / 86400, 0.0)
