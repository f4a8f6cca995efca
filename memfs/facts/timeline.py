"""Supersession and repeats, computed from a set of facts. The order of arrival never matters."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import prod

from memfs.facts import outlines
from memfs.facts.acts import UNCHANGED
from memfs.facts.dating import is_misdated, is_plan, is_scheduled, moment, order
from memfs.facts.derived import derive, needed_by
from memfs.facts.keys import key_of, wording
from memfs.facts.verdicts import Verdict, announces_change, details, ended_by, former_wordings, judge, value_of
from memfs.records import Fact
from memfs.records.facts import DRAFTS, Status
from memfs.text.ids import fingerprint

VALUE_WORDS = 16  # of a longer value, only the first words can be ended by name
MOST_RIVALS = 5
MOST_COMPARED = 50  # a value that replaces nothing is compared with only so many of the latest


def links(fact: Fact) -> tuple[frozenset[str], frozenset[str]]:
    """Tokens (offers, seeks). Two facts can affect each other only if one seeks a token that the other offers.

    Values that accumulate do not seek their key, so a thousand likes are not one component.
    """
    offers, seeks = _compared(fact)
    can_be_needed = fact.follows or fact.origin != "local" or fact.is_claimed
    own = {fingerprint("fact", fact.id)} if can_be_needed else set()
    return offers | own, seeks | {fingerprint("fact", id) for id in needed_by(fact)}


def _compared(fact: Fact) -> tuple[frozenset[str], frozenset[str]]:
    wordings = () if fact.is_summary else (fact, *(earlier for earlier, _ in former_wordings(fact)))
    sides, none = [_tokens(each) for each in wordings], frozenset[str]()
    return none.union(*(offers for offers, _ in sides)), none.union(*(seeks for _, seeks in sides))


def _tokens(fact: Fact) -> tuple[frozenset[str], frozenset[str]]:
    offers: list[tuple[str, ...]] = [("wording", wording(fact.text))]
    seeks = list(offers)
    if key := key_of(fact):
        whole, value = ("key", key.subject, key.attribute), ("value", *key, *value_of(fact))
        gist = ("gist", *sorted(key.gist))
        offers += [whole, value, gist]
        offers += [("word", key.subject, word) for word in value_of(fact)[:VALUE_WORDS] if fact.value]
        # An ending must match in every word, so it need only seek the one that is likeliest to be rare.
        ended = sorted(ended_by(fact), key=lambda word: (-len(word), word))[: None if fact.previous else 1]
        seeks += [value, *(("word", key.subject, word) for word in ended)]
        if fact.mode in ("one", "unsure") or (fact.mode == "end" and not fact.value):
            seeks.append(whole)
        if fact.mode == "one" and key.gist:
            seeks.append(gist)
    if outline := outlines.loaded(fact.outline):
        about, changed = outlines.tokens(outline)
        offers, seeks = offers + about, seeks + changed
    offered, sought = (frozenset(fingerprint(fact.project, *parts) for parts in side) for side in (offers, seeks))
    return offered, sought


def touch(one: Fact, other: Fact) -> bool:
    """Whether two linked facts do affect each other. Links alone would chain most of a large vault together."""
    paired = other.id in needed_by(one) or one.id in needed_by(other)
    return paired or judge(*sorted((one, other), key=order)) is not Verdict.UNRELATED


def settle(facts: Sequence[Fact]) -> list[Fact]:
    """The same facts in order of time, with repeats merged and replaced values closed."""
    counted = {fact.id for fact in facts if fact.status not in ("retracted", "waiting", *DRAFTS)}
    # Without the fact that it changed to, a fact has not changed.
    kept = (replace(f, **UNCHANGED) if f.changed_to and f.changed_to not in counted else f for f in facts)
    ordered = sorted(kept, key=order)
    intervals = _intervals([fact for fact in ordered if fact.id in counted])
    _close_changed(intervals)
    for interval in reversed(intervals):
        interval.known_until = interval.known_until or _known_until(interval)
    settled = {fact.id: fact for interval in intervals for fact in _facts(interval)}
    return derive([settled.get(fact.id) or _alone(fact) for fact in ordered])


@dataclass(eq=False, slots=True)
class _Interval:
    """A stretch of time in which one statement held: the first fact that made it, and its repeats."""

    members: list[Fact]
    rank: int
    confirmed_at: str = ""
    successor: "_Interval | None" = None
    ended_at: str | None = None
    open_until: str | None = None  # where a person has dated its end, nothing later repeats or replaces it
    known_until: str | None = None
    rivals: list["_Interval"] = field(default_factory=list)

    @property
    def known_from(self) -> str:
        return min(fact.known_from for fact in self.members)


def _intervals(facts: Sequence[Fact]) -> list[_Interval]:
    intervals: list[_Interval] = []
    offering: defaultdict[str, list[_Interval]] = defaultdict(list)
    ending: defaultdict[str, list[_Interval]] = defaultdict(list)  # a later fact may resume what these ended
    for fact in facts:
        (offers, seeks), now = _compared(fact), moment(fact)
        recent = -MOST_COMPARED if fact.mode == "unsure" else 0
        near = {interval for token in seeks for interval in _held(offering[token], now)[recent:]}
        near.update(interval for token in offers for interval in _held(ending[token], now))
        own = _place(fact, sorted(near, key=lambda interval: interval.rank), len(intervals))
        if len(own.members) == 1:
            intervals.append(own)
        if fact.changed_on:
            own.open_until = max(fact.changed_on, now)
        for table, tokens in ((offering, offers), (ending, seeks if fact.mode == "end" else ())):
            for token in tokens:
                if len(own.members) == 1 or own not in table[token]:
                    table[token].append(own)
    return intervals


def _close_changed(intervals: Sequence[_Interval]) -> None:
    """What a person or the writer says of a change stands, whatever the words would give."""
    holding = {fact.id: interval for interval in intervals for fact in interval.members}
    for interval in intervals:
        changed = next((fact for fact in reversed(interval.members) if fact.changed_on), None)
        if changed and (successor := holding.get(changed.changed_to or "")) is not interval:
            interval.successor, interval.ended_at = successor, changed.changed_on
            interval.known_until = changed.known_until


def _held(intervals: list[_Interval], now: str) -> list[_Interval]:
    """Drops closed intervals in place, so that a long timeline is not read again for each change."""
    intervals[:] = [
        interval for interval in intervals if not interval.successor and now <= (interval.open_until or now)
    ]
    return intervals


def _place(fact: Fact, held: Sequence[_Interval], rank: int) -> _Interval:
    """Fit a fact in after everything earlier that still holds, and return its interval."""
    verdicts = _verdicts(fact, held)
    own = next((interval for interval, verdict in verdicts if verdict is Verdict.REPEATS), None) or _Interval([], rank)
    own.members.append(fact)
    own.confirmed_at = max(own.confirmed_at, _vouched_at(fact))
    # With two jobs on record, naming one of them again says nothing about the other.
    restated = len(own.members) > 1 and not announces_change(fact)
    for other, verdict in verdicts:
        if verdict not in (Verdict.REPLACES, Verdict.RIVALS) or (restated and other.members[0].mode == "many"):
            continue
        overruled = any(member.id in fact.overrules for member in other.members)
        if other.confirmed_at > max(fact.said_at, own.confirmed_at) or (_yields(fact, other) and not overruled):
            _prefer(other, own)
        elif (verdict is Verdict.RIVALS or is_plan(fact)) and not overruled:
            _prefer(own, other)
        else:
            other.successor, other.ended_at = own, max(_start(fact), moment(other.members[-1]))
    return own


def _yields(fact: Fact, other: _Interval) -> bool:
    """A date that has not come gives a statement no rank over one with a sound date."""
    last = other.members[-1]
    if is_misdated(fact):
        return not is_misdated(last) and not _vouched_at(fact)
    return is_scheduled(fact) and not is_scheduled(last) and last.said_at > max(fact.said_at, _vouched_at(fact))


def _start(fact: Fact) -> str:
    return moment(fact) if is_misdated(fact) else fact.valid_at or fact.said_at


def _verdicts(fact: Fact, held: Sequence[_Interval]) -> list[tuple[_Interval, Verdict]]:
    """ "The timeout is 60 now" replaces "the upload timeout is 30" only where no other timeout is known."""
    verdicts = [(interval, judge(interval.members[0], fact)) for interval in held]
    fitting = [verdict for _, verdict in verdicts if verdict is not Verdict.UNRELATED]
    likely = Verdict.REPLACES if len(fitting) == 1 else Verdict.RIVALS
    return [(interval, likely if verdict is Verdict.LIKELY else verdict) for interval, verdict in verdicts]


def _vouched_at(fact: Fact) -> str:
    """When a person last said that it holds. To state a fact about the past is not to say that."""
    stated = fact.origin == "person" and fact.confirmed_at == fact.known_from
    return "" if stated else fact.confirmed_at or ""


def _prefer(winner: _Interval, loser: _Interval) -> None:
    loser.rivals = [rival for rival in loser.rivals if rival is not winner]
    winner.rivals = [loser, *(rival for rival in winner.rivals if rival is not loser)][:MOST_RIVALS]


def _known_until(interval: _Interval) -> str | None:
    """Belief ended when any later value arrived, even if the next one in time was learnt afterwards."""
    successor = interval.successor
    if not successor:
        return None
    last = order(interval.members[-1])
    ended = min(fact.known_from for fact in successor.members if order(fact) > last)
    if successor.known_until and successor.successor and successor.successor.members[0].mode == "one":
        ended = min(ended, successor.successor.known_from, successor.known_until)
    return max(ended, interval.known_from)


def _alone(fact: Fact) -> Fact:
    return replace(fact, valid_from=_start(fact), last_said_at=fact.said_at)


def _facts(interval: _Interval) -> list[Fact]:
    first, *repeats = interval.members
    successor = interval.successor
    status: Status = "superseded" if interval.ended_at else "current"
    if all(fact.status == "archived" for fact in interval.members):
        status = "archived"
    whole = _merged(interval.members) if repeats else _alone(first)
    holder = replace(
        whole,
        status=status,
        valid_from=min(whole.valid_from, interval.ended_at)
        if interval.open_until and interval.ended_at
        else whole.valid_from,
        valid_until=interval.ended_at,
        known_until=interval.known_until or (first.known_until if status == "archived" else None),
        superseded_by=successor.members[0].id if successor else None,
        rivals=() if interval.ended_at else tuple(each.members[0].id for each in interval.rivals if not each.ended_at),
    )
    merged = (
        replace(_alone(fact), status="merged", merged_into=first.id, valid_until=interval.ended_at) for fact in repeats
    )
    return [holder, *merged]


def _merged(members: Sequence[Fact]) -> Fact:
    """The first fact, holding all the sources. A person's wording wins: the fullest, then the latest."""
    first = members[0]
    written = [fact for fact in members if fact.edited or fact.origin == "person"]
    worded = max(written, key=lambda fact: (len(details(fact)), fact.confirmed_at or "", order(fact)), default=first)
    weights: defaultdict[str, float] = defaultdict(float)
    for fact in members:
        weights[fact.session] = max(weights[fact.session], fact.weight)
    # The writer may have placed the fact before it read an earlier conversation that says the same.
    placed = max(members, key=lambda fact: (fact.rank, fact.theme is not None)) if first.job else first
    all_read = first.job or all(fact.theme is not None for fact in members)
    stated = any(fact.origin in ("agent", "person") for fact in members)
    return replace(
        first,
        theme=placed.theme if all_read else None,
        rank=placed.rank,
        section=placed.section,
        persona=max((fact.persona for fact in members if fact.persona is not None), default=None),
        into=None if stated else next((fact.into for fact in members if fact.into), None),
        acted_on=any(fact.acted_on for fact in members),
        text=worded.text,
        edited=worded.edited,
        origin=worded.origin,
        spans=tuple(dict.fromkeys(span for fact in members for span in fact.spans)),
        repeats=tuple(fact.id for fact in members[1:]),
        mentions=len(weights),
        # Each conversation is separate evidence that the fact is worth keeping.
        weight=round(1 - prod(1 - weight for weight in weights.values()), 6),
        lasting=any(fact.lasting for fact in members),
        pinned=any(fact.pinned for fact in members),
        uncertain=all(fact.uncertain for fact in members),
        questioned=members[-1].questioned,
        touched_by=members[-1].touched_by,
        touched_at=members[-1].touched_at,
        off_persona=any(fact.off_persona for fact in members),
        page=next((fact.page for fact in (worded, *members) if fact.page), None),
        topic=next((fact.topic for fact in (placed, *members) if fact.topic), None),
        confirmed_at=max(fact.confirmed_at or "" for fact in members) or None,
        valid_from=min(map(_start, members)),
        known_from=min(fact.known_from for fact in members),
        last_said_at=max(fact.said_at for fact in members),
    )
