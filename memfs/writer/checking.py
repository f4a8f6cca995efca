"""The check job: each new line beside only what it cites. Until it has passed, a line counts for nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, Literal, NamedTuple

from memfs.index.tables import Index
from memfs.pages.templating import render
from memfs.providers.chat import NUMBER, TEXT, field, items, list_of, object_of, one_of
from memfs.records import Fact, Record, Span
from memfs.records.facts import WITHDRAWN
from memfs.store import Store
from memfs.text.ids import make_id
from memfs.text.times import local_moment
from memfs.text.tokens import estimate_tokens, one_line
from memfs.writer import effects
from memfs.writer.condensing import speaker_of
from memfs.writer.controls import CONTROLS, mixed
from memfs.writer.receipts import evidence_in, fault_in
from memfs.writer.stages import (
    Piece,
    Prompt,
    Reply,
    Stage,
    Taken,
    act,
    act_on,
    all_numbered,
    in_order,
    misshapen,
    numbered,
)

# Characters shown on each side of a quote. In a chat they must tell a paste or a joke from a statement.
IN_CHAT, IN_PROMPT, IN_REPLY = 240, 80, 40
UNTRUSTED = "the model that checked it also misjudged lines whose verdict is known"
VERDICTS = ("supported", "softer", "unsupported")
REJECTING = ("unsupported", "overtaken")
VERDICT = object_of(line=NUMBER, verdict=one_of(*VERDICTS), wording=TEXT, conflicts=list_of(NUMBER))


class Line(NamedTuple):
    """As the template gets it."""

    text: str
    sources: list[str]
    rivals: list[str]
    repeats: bool = False


def waiting(store: Store) -> Iterator[Piece[Fact]]:
    for fact in sorted(in_order(store.index.facts.unchecked()), key=lambda fact: fact.job or ""):
        yield Piece(fact, (fact.id,), estimate_tokens(repr(_line(store, fact))), run=fact.job or "")


def prompt(store: Store, facts: Sequence[Fact]) -> Prompt:
    by_id = {fact.id: fact for fact in in_order(facts)}
    order = mixed(list(by_id), "".join(fact.text for fact in by_id.values()))
    speaker, day = store.vault.settings.owner or "The user", f"{local_moment(facts[0].said_at, 0):%a %Y-%m-%d}"
    lines = [
        _line(store, by_id[each])
        if isinstance(each, str)
        else Line(CONTROLS[each].line.replace("The user", speaker), [f"{speaker}, {day}: «{CONTROLS[each].said}»"], [])
        for each in order
    ]
    rivals = {fact.id: [rival.id for rival in _rivals(store.index, fact)] for fact in facts}
    return Prompt(render(store.vault, "write-check.txt.j2", lines=lines), {"lines": order, "rivals": rivals})


def verdicts_in(reply: Reply) -> tuple[dict[str, Any], bool]:
    """What a reply says of each line, by id, and whether it judged the controls rightly."""
    order: list[str | int] = reply.shown["lines"]
    given = [each for each in items(reply.data, "verdicts") if field(each, "verdict").lower() in VERDICTS]
    verdicts = {numbered(order, each.get("line")): each for each in given}
    if missing := [number for number, each in enumerate(order, 1) if each not in verdicts]:
        raise misshapen(f"line {missing[0]} has no verdict")
    passed = {each: field(verdicts[each], "verdict").lower() == "supported" for each in order}
    trusted = all(passed[each] == CONTROLS[each].holds for each in order if isinstance(each, int))
    return {each: verdicts[each] for each in order if isinstance(each, str)}, trusted


def take(store: Store, reply: Reply) -> Taken:
    verdicts, trusted = verdicts_in(reply)
    drafts = store.index.facts.many(verdicts).values()
    kept = dropped = held = 0
    facts = in_order(fact for fact in drafts if fact.status == "unchecked")
    checks = {fact.id: _verdict(store, fact, verdicts[fact.id], trusted) for fact in facts}
    records = [Record(id=make_id("l", "check", id), type="check", target=id, body=b) for id, b in checks.items()]
    for fact in facts:
        if checks[fact.id]["verdict"] in REJECTING:
            dropped += not fact.is_summary
        elif trusted:  # what a fact that waits would do takes effect when a person confirms it
            kept += not (fact.waits or fact.is_summary)
            held += bool(fact.waits)
            conflicts = all_numbered(reply.shown["rivals"][fact.id], items(verdicts[fact.id], "conflicts"))
            records[:0] = _effects(store.index, reply.job, fact, conflicts, checks)
    # Until a model has shown that it can write, its finding nothing takes nothing off the pages.
    proven = store.index.facts.any_written()
    reads = () if proven else store.index.records.of_type("read")
    empty = {record.target for record in reads if record.body.get("empty")}
    store.append(records)  # the verdicts last, so that a write cut short leaves their lines unchecked
    if trusted and (proven or kept):
        unfinished = {fact.job for fact in store.index.facts.unchecked()}
        for job in sorted(({fact.job or "" for fact in facts} | empty) - unfinished):
            store.append(effects.passing_over(store.index, job))
    return Taken(kept=kept, held=held, dropped=dropped, untrusted=not trusted)


def _verdict(store: Store, fact: Fact, given: object, trusted: bool) -> dict[str, Any]:
    verdict, wording, index = field(given, "verdict").lower(), field(given, "wording"), store.index
    if verdict == "unsupported":
        return {"verdict": verdict}
    cited = index.facts.many(fact.cites).values()
    if verdict == "softer" and _proposed(index, fact).get("repeats"):
        return rejection("repeats")  # it would stand beside the fact that it nearly repeats
    if verdict == "softer":
        evidence = evidence_in(index.events.many(fact.sources).values(), fact.valid_at)
        if fault_in(wording, " ".join([evidence, fact.text, *(c.text for c in cited)])):
            return rejection("wording")
    if fact.cites and not trusted:
        return rejection("untrusted")
    # Its parts, or what was made of its words, may have changed since it was written. A summary sees to that itself.
    overtaken = not fact.is_summary and any(_has_changed(each, fact) for each in cited)
    overtaken |= effects.is_settled(index, effects.own_spans(index, fact))
    # A new reading must not bring back what an earlier one made of these words, and a later fact ended.
    ended = any(other.job and other.status == "superseded" for other in effects.on_same_words(index, fact))
    if overtaken or ended:
        return {"verdict": "overtaken"}
    if not trusted:
        return {"verdict": "unsure", "waits": UNTRUSTED}
    return {"verdict": verdict} | ({"text": wording} if verdict == "softer" else {})


def rejection(why: Literal["repeats", "wording", "untrusted"]) -> dict[str, str]:
    """Code's verdict on a line that the model would have let stand."""
    return {"verdict": "unsupported", "why": why}


def _has_changed(part: Fact, fact: Fact) -> bool:
    moved_on = part.status != "current" or (part.confirmed_at or "") > fact.known_from
    return moved_on or (part.is_claimed and not _narrows(fact))


def _narrows(fact: Fact) -> bool:
    """A line that cites facts narrows them if it was read, and merges them if it was arranged onto a page."""
    return fact.theme is None


def _effects(
    index: Index, job: str, fact: Fact, conflicts: Sequence[str], checks: dict[str, dict[str, Any]]
) -> list[Record]:
    if fact.is_summary:
        earlier = index.facts.summaries(fact.project or "", fact.topic or "")
        return [act(job, "archive", each.id) for each in earlier if each.status == "current"]
    if fact.cites and not _narrows(fact):
        parts = index.facts.many(fact.cites).values()
        return act_on(job, "place", *parts, into=fact.id)
    records = [] if fact.kind == WITHDRAWN else list(effects.displacing(index, job, fact))
    for other in filter(None, map(index.facts.holder, conflicts)):
        if other.status == "unchecked" and checks.get(other.id, {}).get("verdict") not in REJECTING:
            other = replace(other, status="current")
        if other.status in ("current", "superseded", "waiting"):
            records += effects.ending(job, other, replace(fact, status="current"))
    return records


def _proposed(index: Index, fact: Fact) -> Mapping[str, Any]:
    return next((record.body for record in index.records.about(fact.id, "fact")), {})


def _rivals(index: Index, fact: Fact) -> list[Fact]:
    ends = items(_proposed(index, fact), "ends")
    return [other for id in ends if (other := index.facts.holder(str(id))) and other.status != "retracted"]


def _line(store: Store, fact: Fact) -> Line:
    cited = in_order(store.index.facts.many(fact.cites).values())
    own = effects.own_spans(store.index, fact)
    sources = [*(f"Known, {each.said_at[:10]}: {each.text}" for each in cited), *_quotes(store, own)]
    rivals = [f"{each.said_at[:10]}: {each.text}" for each in _rivals(store.index, fact)]
    return Line(fact.text, sources, rivals, bool(_proposed(store.index, fact).get("repeats")))


def _quotes(store: Store, spans: Sequence[Span]) -> Iterator[str]:
    """In the order in which they were said. Quotes that stand close together are shown as one passage."""
    events = store.index.events.many(span.source for span in spans)
    spans = [span for span in spans if span.source in events]
    ordered = sorted(spans, key=lambda span: (events[span.source].time, events[span.source].position, span.start))
    for source, own in groupby(ordered, key=lambda span: span.source):
        event, text, at = events[source], "", 0
        around = IN_REPLY if event.role != "user" else IN_PROMPT if event.project else IN_CHAT
        for span in (span for span in own if span.end > at):
            start = max(span.start, at)
            gap = event.text[at:start]
            kept = gap if len(gap) <= around * (1 + bool(text)) else f"{gap[: around * bool(text)]}…{gap[-around:]}"
            text, at = f"{text}{kept}«{event.text[start : span.end]}»", span.end
        text += event.text[at : at + around] + "…" * (len(event.text) > at + around)
        who = "The assistant ran" if event.kind == "tool_call" else speaker_of(event, store.vault.settings.owner)
        who += f" in {event.project}" if event.project else ""
        yield f"{who}, {local_moment(event.time, event.utc_offset):%a %Y-%m-%d}: {one_line(text)}"


CHECK = Stage("check", "check", object_of(verdicts=list_of(VERDICT)), waiting, prompt, take)
