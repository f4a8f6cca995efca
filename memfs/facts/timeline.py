"""Supersession and repeats, computed from a set of facts. The order of arrival never matters."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from math import prod
from typing import NamedTuple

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


class Settled(NamedTuple):
    facts: list[Fact]
    closers: dict[str, Fact]  # by a fact's id, the one that closed it. Nothing later than that one bears on it


def links(fact: Fact) -> tuple[frozenset[str], frozenset[str]]:
    """Tokens (offers, seeks). Two facts can affect each other only if one seeks a token that the other offers.

    Values that accumulate do not seek their key, so a thousand likes are not one component.
    """
    offers, seeks = _compared(fact)
    can_be_needed = fact.follows or fact.origin != "local" or fact.is_claimed
    own = {fingerprint("fact", fact.id)} if can_be_needed else set()
    return offers | own, seeks | {fingerprint("fact", id) for id in needed_by(fact)}


@lru_cache(maxsize=1024)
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
    return settle_all(facts).facts


def settle_all(facts: Sequence[Fact]) -> Settled:
    return _settled(facts, {})


def settle_onward(facts: Sequence[Fact], before: Mapping[str, Fact]) -> Settled | None:
    """The same without the facts that were closed earlier, or None where that could come out differently.

    `before` is how all but the new ones were last settled.
    """
    old, new = ([fact for fact in facts if (fact.id in before) is known] for known in (True, False))
    if not all(map(_is_plain, facts)) or any(fact.valid_until for fact in before.values()):
        return None
    if old and max(map(order, old)) > min(map(order, new)):
        return None
    # Belief in a closed value ended when any later one was learnt, so none may now turn out to be known for longer.
    if old and max(fact.known_from for fact in old) > min(fact.known_from for fact in new):
        return None
    settled = _settled(facts, before)
    return None if any(fact.superseded_by in before for fact in settled.facts) else settled


def _is_plain(fact: Fact) -> bool:
    """Whether words alone decide its place, and no change or choice that a person or the writer recorded."""
    return not (needed_by(fact) or fact.changed_on or fact.theme == "")


def _settled(facts: Sequence[Fact], before: Mapping[str, Fact]) -> Settled:
    counted = {fact.id for fact in facts if fact.status not in ("retracted", "waiting", *DRAFTS)}
    # Without the fact that it changed to, a fact has not changed.
    kept = (replace(f, **UNCHANGED) if f.changed_to and f.changed_to not in counted else f for f in facts)
    ordered = sorted(kept, key=order)
    old = [fact for fact in ordered if fact.id in counted and fact.id in before]
    new = [fact for fact in ordered if fact.id in counted and fact.id not in before]
    intervals = _intervals(_resumed(old, before), new)
    _close_changed(intervals)
    for interval in reversed(intervals):
        interval.known_until = interval.known_until or _known_until(interval)
    settled = {fact.id: fact for interval in intervals for fact in _facts(interval)}
    plain = {fact.id for fact in facts if _is_plain(fact)}
    closers = {fact.id: each.closer for each in intervals if each.closer for fact in each.members if fact.id in plain}
    return Settled(derive([settled.get(fact.id) or _alone(fact) for fact in ordered]), closers)


@dataclass(eq=False, slots=True)
class _Interval:
    """A stretch of time in which one statement held: the first fact that made it, and its repeats."""

    members: list[Fact]
    rank: int
    confirmed_at: str = ""
    successor: "_Interval | None" = None
    closer: Fact | None = None  # the successor's member whose words replaced it
    ended_at: str | None = None
    open_until: str | None = None  # where a person has dated its end, nothing later repeats or replaces it
    known_until: str | None = None
    rivals: list["_Interval"] = field(default_factory=list)

    @property
    def known_from(self) -> str:
        return min(fact.known_from for fact in self.members)

    @property
    def changed(self) -> Fact | None:
        """The last member of which a person or the writer said that it changed."""
        return next((fact for fact in reversed(self.members) if fact.changed_on), None)

    def add(self, fact: Fact) -> None:
        self.members.append(fact)
        self.confirmed_at = max(self.confirmed_at, _vouched_at(fact))


def _resumed(facts: Sequence[Fact], before: Mapping[str, Fact]) -> list[_Interval]:
    """The intervals in which these facts were left, none of which has ended."""
    intervals: dict[str, _Interval] = {}
    for fact in facts:
        intervals.setdefault(before[fact.id].merged_into or fact.id, _Interval([], len(intervals))).add(fact)
    for id, interval in intervals.items():
        interval.rivals = [intervals[rival] for rival in before[id].rivals]
    return list(intervals.values())


def _intervals(intervals: list[_Interval], facts: Sequence[Fact]) -> list[_Interval]:
    """These intervals, and those that later facts begin. Each is found and judged by its first fact."""
    offering: defaultdict[str, list[_Interval]] = defaultdict(list)
    ending: defaultdict[str, list[_Interval]] = defaultdict(list)  # a later fact may resume what these ended

    def file(interval: _Interval, offers: Iterable[str], seeks: Iterable[str]) -> None:
        for table, tokens in ((offering, offers), (ending, seeks if interval.members[0].mode == "end" else ())):
            for token in tokens:
                table[token].append(interval)

    for interval in intervals:
        file(interval, *_compared(interval.members[0]))
    for fact in facts:
        offers, seeks = _compared(fact)
        verdicts = _verdicts(fact, [offering[token] for token in seeks], [ending[token] for token in offers])
        own = _place(fact, verdicts, len(intervals))
        if len(own.members) == 1:
            intervals.append(own)
            file(own, offers, seeks)
        if fact.changed_on:
            own.open_until = max(fact.changed_on, moment(fact))
    return intervals


def _close_changed(intervals: Sequence[_Interval]) -> None:
    """What a person or the writer says of a change stands, whatever the words would give."""
    holding = {fact.id: interval for interval in intervals for fact in interval.members}
    for interval in intervals:
        changed = interval.changed
        if changed and (successor := holding.get(changed.changed_to or "")) is not interval:
            interval.successor, interval.ended_at = successor, changed.changed_on
            interval.known_until = changed.known_until


def _held(intervals: list[_Interval], now: str) -> list[_Interval]:
    """Drops closed intervals in place, so that a long timeline is not read again for each change."""
    intervals[:] = [
        interval for interval in intervals if not interval.successor and now <= (interval.open_until or now)
    ]
    return intervals


def _place(fact: Fact, verdicts: Sequence[tuple[_Interval, Verdict]], rank: int) -> _Interval:
    """Fit a fact in after everything earlier that still holds, and return its interval."""
    repeated = (interval for interval, verdict in verdicts if verdict is Verdict.REPEATS)
    # Not the one whose place the writer's fact has taken, which would then stand beside that again.
    own = min(repeated, key=lambda interval: bool(interval.members[0].into), default=None) or _Interval([], rank)
    own.add(fact)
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
            other.successor, other.closer, other.ended_at = own, fact, max(_start(fact), moment(other.members[-1]))
    return own


def _yields(fact: Fact, other: _Interval) -> bool:
    """A date that has not come gives a statement no rank over one with a sound date."""
    last = other.members[-1]
    if is_misdated(fact):
        return not is_misdated(last) and not _vouched_at(fact)
    return is_scheduled(fact) and not is_scheduled(last) and last.said_at > max(fact.said_at, _vouched_at(fact))


def _start(fact: Fact) -> str:
    return moment(fact) if is_misdated(fact) else fact.valid_at or fact.said_at


def _verdicts(
    fact: Fact, sought: Iterable[list[_Interval]], ended: Iterable[list[_Interval]]
) -> list[tuple[_Interval, Verdict]]:
    """What a fact means for each interval that it bears on, the earliest first."""
    now, judged = moment(fact), dict[_Interval, Verdict]()

    def related(intervals: list[_Interval]) -> Iterator[_Interval]:
        for interval in reversed(_held(intervals, now)):
            judged[interval] = judged.get(interval) or judge(interval.members[0], fact)
            if judged[interval] is not Verdict.UNRELATED:
                yield interval

    most = MOST_COMPARED if fact.mode == "unsure" else None
    near = {interval for each in sought if each for interval in islice(related(each), most)}
    near.update(interval for each in ended if each for interval in related(each))
    # "The timeout is 60 now" replaces "the upload timeout is 30" only where no other timeout is known.
    likely = Verdict.REPLACES if len(near) == 1 else Verdict.RIVALS
    ranked = sorted(near, key=lambda interval: interval.rank)
    return [(interval, likely if judged[interval] is Verdict.LIKELY else judged[interval]) for interval in ranked]


def _vouched_at(fact: Fact) -> str:
    """When a person last said that it holds. To state a fact about the past is not to say that."""
    stated = fact.origin == "person" and fact.confirmed_at == fact.known_from
    return "" if stated else fact.confirmed_at or ""


def _prefer(winner: _Interval, loser: _Interval) -> None:
    loser.rivals = [rival for rival in loser.rivals if rival is not winner]
    others = (rival for rival in winner.rivals if rival is not loser and not rival.successor)
    winner.rivals = [loser, *others][:MOST_RIVALS]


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
        overtaken=_is_overtaken(interval),
        rivals=() if interval.ended_at else tuple(each.members[0].id for each in interval.rivals if not each.ended_at),
    )
    merged = (
        replace(_alone(fact), status="merged", merged_into=first.id, valid_until=interval.ended_at) for fact in repeats
    )
    return [holder, *merged]


def _is_overtaken(interval: _Interval) -> bool:
    if changed := interval.changed:
        return changed.overtaken
    if not (closer := interval.closer) or closer.origin == "person" or closer.known_from < interval.known_from:
        return False
    return not any(fact.id in closer.overrules for fact in interval.members)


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
