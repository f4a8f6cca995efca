"""What people did to a fact. A fact is its claim, replayed through the acts that are still in force."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from memfs.records import Claim, Fact, Record, Span
from memfs.records.plain import defaults
from memfs.text.ids import make_id
from memfs.text.tokens import one_line

# What a correction says again. The old ones must not outlive the old wording.
SLOTS: dict[str, Any] = dict.fromkeys(("subject", "attribute", "value", "previous", "outline")) | {"mode": "one"}


def fact_id(span: Span, ordinal: int = 0) -> str:
    """From the evidence, never the wording. `ordinal` counts earlier claims on the very same span."""
    return make_id("f", span.source, span.start, span.end, ordinal)


def statement_id(event: str) -> str:
    """Of the fact that a whole statement or edit makes."""
    return make_id("f", event)


def in_force(records: Sequence[Record]) -> list[Record]:
    """Without those that a `restore` undid."""
    undone = {id for record in records if record.type == "restore" for id in record.replaces}
    return [record for record in records if record.id not in undone]


def wordings(records: Sequence[Record]) -> list[str]:
    """Every text that a fact has had, oldest first."""
    return [record.body["text"] for record in records if record.type in ("fact", "correct")]


def rival_wordings(records: Sequence[Record]) -> list[str]:
    """Corrections that lost to one made on another device without knowledge of them."""
    earlier = [record for record in in_force(records) if record.type == "correct"][:-1]
    replaced = {id for record in records for id in record.replaces}
    return [record.body["text"] for record in earlier if record.id not in replaced]


def binding(claim: Record, retractions: Iterable[Record]) -> list[Record]:
    """Earlier retractions of other facts that cover this claim's evidence: the same words never bring a fact back."""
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
    for record in in_force(records):
        fact = replace(fact, **_changes(fact, record))
    return replace(fact, text=one_line(fact.text)) if "\n" in fact.text or "\r" in fact.text else fact


def _changes(fact: Fact, act: Record) -> dict[str, Any]:
    body = act.body
    match act.type:
        case "correct":
            slots = {name: _text(body, name) or default for name, default in SLOTS.items()}
            edit = [Span(event, 0, len(body["text"]), body["text"])] if (event := _text(body, "event")) else []
            spans = (*fact.spans, *edit)
            slots["compound"] = bool(body.get("compound"))
            vouched = {} if body.get("past") else _confirmed(act)
            return slots | {"text": body["text"], "spans": spans, "edited": True} | vouched
        case "confirm":
            return _confirmed(act) | {"overrules": (*fact.overrules, *map(str, body.get("overrules") or ()))}
        case "retract" if fact.status != "retracted":
            return {"status": "retracted", "known_until": max(act.time, fact.known_from)}
        case "archive" if fact.status == "current":
            return {"status": "archived", "known_until": act.time}
        case "dismiss":
            return {"dismissed": True}
        case "place":
            place = {"page": _text(body, "page"), "section": _text(body, "section")} if "page" in body else {}
            return place | {name: bool(body[name]) for name in ("pinned", "off_persona") if name in body}
    return {}


def _confirmed(act: Record) -> dict[str, Any]:
    return {"confirmed_at": act.time, "uncertain": False}


def _text(body: Any, name: str) -> str | None:
    value = body.get(name)
    return value if isinstance(value, str) else None
