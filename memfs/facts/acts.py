"""What people did to a fact. A fact is its claim, replayed through the acts that are still in force."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from memfs.records import Claim, Fact, Record, Span, compact
from memfs.records.ledger import ACTS, WRITER
from memfs.records.plain import defaults
from memfs.text.ids import make_id
from memfs.text.tokens import one_line

# What a correction says again. The old ones must not outlive the old wording.
SLOTS: dict[str, Any] = dict.fromkeys(("subject", "attribute", "value", "previous", "outline")) | {"mode": "one"}
MOST_FORMER = 4  # wordings that hold a corrected fact's place: the first, and the latest
UNCHANGED: dict[str, Any] = dict.fromkeys(("changed_on", "changed_to")) | {"overtaken": False}


def fact_id(span: Span, ordinal: int = 0) -> str:
    """From the evidence, never the wording. `ordinal` counts earlier claims on the very same span."""
    return make_id("f", span.source, span.start, span.end, ordinal)


def statement_id(event: str) -> str:
    """Of the fact that a whole statement or edit makes."""
    return make_id("f", event)


def fact_record(id: str, claim: Claim, **more: Any) -> Record:
    """The ledger's first entry for a fact."""
    return Record(id=make_id("l", "fact", id), type="fact", target=id, body=compact(claim) | more)


def members(*facts: Fact) -> list[str]:
    """The ids of these facts and of their repeats. An act on a fact is an act on them all."""
    return [id for fact in facts for id in (fact.id, *fact.repeats)]


def in_force(records: Sequence[Record]) -> list[Record]:
    """Without those that a `restore` undid. One may undo another."""
    undone: set[str] = set()
    for record in reversed(records):
        if record.type == "restore" and record.id not in undone:
            undone.update(record.replaces)
    return [record for record in records if record.id not in undone]


def wordings(records: Sequence[Record]) -> list[str]:
    """Every text that a fact has had, oldest first."""
    return [r.body["text"] for r in records if r.type in ("fact", "correct", "check") and "text" in r.body]


def rival_wordings(records: Sequence[Record]) -> list[str]:
    """Corrections that lost to one made on another device without knowledge of them."""
    earlier = [record for record in in_force(records) if record.type == "correct"][:-1]
    replaced = {id for record in records for id in record.replaces}
    return [record.body["text"] for record in earlier if record.id not in replaced]


def binding(claim: Record, retractions: Iterable[Record]) -> list[Record]:
    """Earlier retractions of other facts that cover this claim's evidence: the same words never bring a fact back."""
    if claim.body.get("cites"):
        return []  # it was written from facts that stand
    first = claim.body["spans"][0]
    return [
        record
        for record in retractions
        if record.clock < claim.clock and record.target != claim.target
        if any(s == first["source"] and a < first["end"] and first["start"] < b for s, a, b in record.body["spans"])
    ]


def resolve(records: Sequence[Record]) -> Fact | None:
    """A fact from the records about it, oldest first. None if its claim has not arrived, or it was purged."""
    claim = next((record for record in records if record.type == "fact"), None)
    if not claim or any(record.type == "purge" for record in records):
        return None
    claimed = {name: value for name, value in claim.body.items() if name in defaults(Claim)}
    fact = Fact.from_json(claimed, id=claim.target, known_from=claim.time)
    if fact.origin == "person":
        fact = replace(fact, edited=True, confirmed_at=claim.time)
    if fact.job:
        fact = _checked(fact, next((record for record in records if record.type == "check"), None))
    if fact.waits and fact.status == "current":
        fact = replace(fact, status="waiting")
    for record in in_force(records):
        done = record.type in ACTS and record.type != "question" and _text(record.body, "event")
        if record.body.get("by") == WRITER:
            fact = replace(fact, **_writers_changes(fact, record))
        else:
            acted_on = fact.acted_on or (record.type in ACTS and record.type not in ("question", "dismiss"))
            fact = replace(fact, **_changes(fact, record), act=done or fact.act, acted_on=acted_on)
    return replace(fact, text=one_line(fact.text)) if "\n" in fact.text or "\r" in fact.text else fact


def _checked(fact: Fact, check: Record | None) -> Fact:
    if not check:
        return replace(fact, status="unchecked")
    if check.body.get("verdict") not in ("supported", "softer", "unsure"):
        return replace(fact, status="rejected")
    if softer := _text(check.body, "text"):
        fact = replace(fact, **SLOTS, text=softer)
    waits = fact.waits or _text(check.body, "waits")
    return replace(fact, waits=waits, known_from=check.time)


def _writers_changes(fact: Fact, act: Record) -> dict[str, Any]:
    """Whichever came first, and on whichever device, a person's act outranks the writer's."""
    body = act.body
    if act.type == "place":
        names = ("into", "theme", "persona", *(() if fact.page else ("topic", "section")))
        placed: dict[str, Any] = {name: body[name] for name in names if isinstance(body.get(name), str)}
        return placed | ({"rank": body["rank"]} if isinstance(body.get("rank"), int) else {})
    if act.type == "change" and ((fact.confirmed_at or "") > body["on"] or (fact.changed_on and fact.acted_on)):
        return {}
    if act.type == "archive" and not fact.is_summary:
        return {"theme": ""}  # it keeps its place in time, so that what it replaced stays replaced
    return {} if act.type == "archive" and fact.edited else _changes(fact, act)


def _changes(fact: Fact, act: Record) -> dict[str, Any]:
    body = act.body
    match act.type:
        case "correct":
            return _corrected(fact, act)
        case "change" if after := _text(body, "after"):
            return _placed(body) | _admitted(fact) | {"valid_at": body["on"], "follows": max(after, body["on"])}
        case "change" if fact.status == "current":
            changed = {"changed_on": body["on"], "changed_to": _text(body, "to"), "known_until": act.time}
            return changed | {"overtaken": body.get("by") == WRITER}
        case "confirm":
            overrules = (*fact.overrules, *map(str, body.get("overrules") or ()))
            return _confirmed(fact, act) | UNCHANGED | {"overrules": overrules, "change_seen": False}
        case "question" if "touches" in body:
            place = body["touches"] if isinstance(body["touches"], list) else []
            return {
                "touched_by": _text(body, "event"),
                "touched_at": tuple(at for at in place if isinstance(at, int)),
                "dismissed": False,
            }
        case "question":
            return {"questioned": True, "dismissed": False}
        case "retract" if fact.status != "retracted":
            return {"status": "retracted", "known_until": max(act.time, fact.known_from)}
        case "archive" if fact.status == "current":
            return {"status": "archived", "known_until": act.time}
        case "dismiss":
            return {"dismissed": True, "change_seen": not body.get("current")}
        case "place":
            return _placed(body) | _admitted(fact)
    return {}


def _corrected(fact: Fact, act: Record) -> dict[str, Any]:
    body = act.body
    slots = {name: _text(body, name) or default for name, default in SLOTS.items()}
    slots["compound"] = bool(body.get("compound"))
    edit = [Span(event, 0, len(body["text"]), body["text"])] if (event := _text(body, "event")) else []
    was = {name: getattr(fact, name) for name in ("text", *slots)} | {"past": bool(body.get("past"))}
    # To go back to an earlier wording is to take back those that came after it.
    former = [*takewhile(lambda each: json.loads(each)["text"] != body["text"], (*fact.former, json.dumps(was)))]
    former[1 : -MOST_FORMER + 1] = []
    worded = {"text": body["text"], "spans": (*fact.spans, *edit), "edited": True, "former": tuple(former)}
    return slots | worded | ({} if body.get("past") else _confirmed(fact, act))


def _placed(body: Any) -> dict[str, Any]:
    place = {"page": _text(body, "page"), "section": _text(body, "section")} if "page" in body else {}
    return place | {name: bool(body[name]) for name in ("pinned", "off_persona") if name in body}


def _confirmed(fact: Fact, act: Record) -> dict[str, Any]:
    return _admitted(fact) | {
        "confirmed_at": act.time,
        "uncertain": False,
        "questioned": False,
        "touched_by": None,
        "touched_at": (),
    }


def _admitted(fact: Fact) -> dict[str, Any]:
    return {"status": "current", "waits": None} if fact.status == "waiting" else {}


def _text(body: Any, name: str) -> str | None:
    value = body.get(name)
    return value if isinstance(value, str) else None
