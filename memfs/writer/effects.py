"""What a fact that has passed the check does to others. The model nominates; dates and people's acts decide."""

from collections.abc import Iterator, Sequence

from memfs.index.tables import Index
from memfs.records import Fact, Record, Span
from memfs.records.facts import WITHDRAWN, overlap
from memfs.writer.condensing import LEAD_IN, STRETCH
from memfs.writer.nearest import is_redone
from memfs.writer.stages import act, act_on


def in_time(one: Fact, other: Fact) -> tuple[Fact, Fact]:
    """The earlier and the later, by when each was last said or vouched for."""
    earlier, later = sorted((one, other), key=_last_said)
    return earlier, later


def ending(job: str, one: Fact, other: Fact) -> list[Record]:
    """Of two facts that cannot both hold, the later replaces the earlier. `why` is where its quote stands."""
    old, new = in_time(one, other)
    if old.status != "current" or old.id == new.id or old.kind == WITHDRAWN:
        return []
    if new.kind == WITHDRAWN:  # words alone may pick the wrong fact, so it is only put in question
        return act_on(job, "question", old, event=new.spans[0].source)
    said = max(new.said_at, new.last_said_at if new.said_at < old.said_at else "")
    on = new.valid_at if new.valid_at and old.last_said_at < new.valid_at < said else max(said, old.said_at)
    why = [new.spans[0].source, new.spans[0].start, new.spans[0].end]
    return act_on(job, "change", old, on=on, to=new.id, why=why)


def displacing(index: Index, job: str, fact: Fact) -> Iterator[Record]:
    """It takes the place of what the rules, or an earlier reading, made of the same words."""
    for other in on_same_words(index, fact):
        yield from act_on(job, "place", other, into=fact.id)
        if other.questioned and (asked := index.records.last(other.id, "question")):
            yield act(job, "question", fact.id, event=asked.body.get("event"))


def is_settled(index: Index, spans: Sequence[Span]) -> bool:
    """Whether a person has reworded, placed or deleted what was drawn from these words. That stands."""
    for fact in index.facts.citing(span.source for span in spans):
        drawn = (fact.origin in ("local", "model") or fact.repeats) and not fact.is_summary
        if drawn and fact.is_claimed and any(overlap(one, other) for one in spans for other in fact.spans):
            return True
    return False


def own_spans(index: Index, fact: Fact) -> list[Span]:
    """Without those that it holds for the facts that it cites."""
    inherited = {span for cited in index.facts.many(fact.cites).values() for span in cited.spans}
    return [] if fact.is_summary else [span for span in fact.spans if span not in inherited]


def on_same_words(index: Index, fact: Fact) -> Iterator[Fact]:
    own = own_spans(index, fact)
    sources = {span.source for span in own}
    read = {id for record in index.records.about(fact.job or "", "read") for id in record.body["events"]}
    for other in index.facts.citing(sources):
        if other.status not in ("current", "superseded", "waiting") or other.job == fact.job:
            continue
        quotes = [other.spans[0]] if other.job or not other.repeats else other.spans
        redone = is_redone(other, read | sources) and _read_again(index, other, read)
        if (other.is_rule_made or redone) and any(overlap(a, b) for a in own for b in quotes):
            yield other


def passing_over(index: Index, job: str) -> Iterator[Record]:
    """What the rules made of the turns that a job read is archived, unless a fact of the writer took its place."""
    records = index.records.about(job, "read")
    read = index.events.many(id for record in records for id in record.body["events"])
    unseen = "tool_call" if any(record.body.get("no_calls") for record in records) else None
    for session in sorted({event.session for event in read.values()}):
        places = [event.position for event in read.values() if event.session == session]
        unread = index.events.unread_of(session)
        stop = min([max(places) + STRETCH, *(place for place in unread.values() if place > max(places))])
        start = max([min(places) - LEAD_IN, *(place for place in unread.values() if place < min(places))])
        events = index.events.of_session(session, start, stop)
        ids = {event.id for event in events if event.id not in unread and event.kind != unseen}
        own = index.facts.unsettled(fact.id for fact in index.facts.citing(ids))
        for _, fact in sorted(own.items()):
            if fact.is_rule_made and fact.theme is None and fact.spans[0].source in ids:
                yield act(job, "archive", fact.id)


def _read_again(index: Index, fact: Fact, read: set[str]) -> bool:
    """A job also sees the turn before its own, and may quote it. What was made of that turn stays."""
    return any(not read.isdisjoint(record.body["events"]) for record in index.records.about(fact.job or "", "read"))


def _last_said(fact: Fact) -> tuple[str, int, int]:
    return max(fact.said_at, fact.last_said_at, fact.confirmed_at or ""), fact.position, fact.spans[0].start
