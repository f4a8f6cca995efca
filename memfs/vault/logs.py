"""The lines of `raw/`, `ledger/` and `tasks/`: one JSON object each, with its version in `v`."""

import json
import re
from collections.abc import Iterable
from types import UnionType
from typing import Any, get_args

from memfs.config import FORMAT
from memfs.records import Claim, Event, Record, compact
from memfs.records.events import EventKind, Role
from memfs.records.pages import IN_A_NOTE
from memfs.records.plain import defaults
from memfs.text.ids import ID
from memfs.text.times import moment_of

TIME = re.compile(r"\d{4}-(0[1-9]|1[0-2])-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
CLOCK = re.compile(rf"{TIME.pattern}-\d{{4}}-\w+")
EVENT_TYPES = {"position": int, "size": int, "utc_offset": int, "failed": bool}
EVENT_IDS = {"id": "e", "node_id": "n", "result_ref": "r", "amends": "e"}
LARGEST_COUNT = 2**53
BODY_TYPES: dict[str, dict[str, type | UnionType]] = {
    "correct": {"text": str},
    "change": {"on": str, "to": str | None, "after": str | None},
    "confirm": {"overrules": list | None},
    "retract": {"spans": list, "with": list | None},
    "purge": {"spans": list},
    "distilled": {"events": list, "skipped": dict | None},
    "read": {"events": list, "dropped": dict | None},
    "check": {"verdict": str, "text": str | None},
    "rev": {"rev": str, "set": dict, "parent": str | None, "topic": str | None},
    "project": {"project": str, "attached": bool},
    "commit": {"project": str, "commit": str, "hash": str, "files": list},
    "cited": {"project": str, "file": str, "version": str, "line": int | None, "sheet": int | None},
    "gone": {"project": str, "names": list},
    "planned": {"project": str, "seen": list},
    "topic": {"project": str, "title": str, "about": str, "files": list, "words": str},
    "drafted": {"project": str, "seen": list, "related": list},
    "paragraph": {"project": str, "page": str, "heading": str, "text": str, "cites": list},
    "proof": {"project": str, "of": str, "verdict": str, "text": str | None},
}
LISTS_OF_TEXTS = ("files", "names", "seen", "related", "cites")


def encode(items: Iterable[Event] | Iterable[Record]) -> bytes:
    lines = (json.dumps({"v": FORMAT} | compact(item), ensure_ascii=False, separators=(",", ":")) for item in items)
    return "".join(f"{line}\n" for line in lines).encode("utf-8", "replace")


def decode_event(line: bytes) -> Event:
    """Raise ValueError, with the reason, if the line is no event."""
    data = _fields(line, Event)
    for name, value in data.items():
        _require(isinstance(value, EVENT_TYPES.get(name, str)), name)
    event: Event = _build(Event, data)
    for name, letter in EVENT_IDS.items():
        _require(name not in data or _is_id(data[name], letter), name)
    _require(_is_time(event.time), "time")
    _require(abs(event.utc_offset or 0) < 24 * 60, "utc_offset")
    _require(_is_count(event.position), "position")
    _require(_is_count(event.size or 0), "size")
    _require(not event.clock or _is_clock(event.clock), "clock")
    _require(event.role in get_args(Role), "role")
    _require(event.kind in get_args(EventKind), "kind")
    return event


def decode_record(line: bytes) -> Record:
    """Raise ValueError, with the reason, if the line is no record."""
    data = _fields(line, Record)
    for name, kind in (("id", str), ("type", str), ("target", str), ("clock", str)):
        _require(isinstance(data.get(name), kind), name)
    _require(_is_clock(data["clock"]), "clock")
    replaces, body = data.get("replaces", []), data.get("body", {})
    _require(isinstance(replaces, list) and all(isinstance(id, str) for id in replaces), "replaces")
    _require(isinstance(body, dict), "body")
    for name, wanted in BODY_TYPES.get(data["type"], {}).items():
        _require(isinstance(body.get(name), wanted), name)
        _require(name not in LISTS_OF_TEXTS or all(isinstance(each, str) for each in body[name]), name)
    _check_body(data["type"], data["target"], body)
    record: Record = _build(Record, data | {"replaces": tuple(replaces)})
    return record


def _check_body(type: str, target: str, body: dict[str, Any]) -> None:
    if type == "fact":
        _require(_is_id(target, "f"), "target")
        _check_claim(body)
    elif type in ("retract", "purge"):
        _require(all(isinstance(span, list) and len(span) == 3 and _is_span(*span) for span in body["spans"]), "spans")
        _require(all(_is_id(id, "f") for id in body.get("with") or ()), "with")
        _require(type == "retract" or _is_tombstone(body), "places")
    elif type == "correct":
        _require(body["text"].strip(), "text")
    elif type == "rev":
        _require(all(key[:1] == "#" or ID.fullmatch(key) for key in body["set"]), "set")
    elif type in ("place", "change"):
        _require(body.get("page") in (None, IN_A_NOTE) or _is_id(body["page"], "s"), "page")
        _require(type == "place" or (_is_time(body["on"]) and _is_time(body.get("after") or body["on"])), "on")
    elif type == "check":
        _require(_is_id(target, "f") and (body.get("text", "-") or "").strip(), "text")
    elif type == "distilled":
        _require(all(isinstance(reason, str) for reason in (body.get("skipped") or {}).values()), "skipped")


def _check_claim(body: dict[str, Any]) -> None:
    try:
        claim = Claim.from_json(body)
    except (KeyError, TypeError) as error:
        raise ValueError("its fact lacks text or spans") from error
    sound = (_is_span(span.source, span.start, span.end) and isinstance(span.quote, str) for span in claim.spans)
    _require(claim.spans and all(sound), "spans")
    for name, default in defaults(Claim).items():
        value = getattr(claim, name)
        wanted = int | float if isinstance(default, int | float) else str
        _require(name in ("spans", "cites") or value is default or isinstance(value, wanted), name)
    _require(claim.text.strip(), "text")
    _require(isinstance(claim.cites, tuple) and all(_is_id(id, "f") for id in claim.cites), "cites")
    _require(abs(claim.weight) < 10, "weight")
    _require(_is_count(claim.position), "position")
    _require(_is_time(claim.said_at), "said_at")
    _require(claim.valid_at is None or _is_time(claim.valid_at), "valid_at")


def _is_tombstone(body: dict[str, Any]) -> bool:
    def is_place(place: object) -> bool:
        match place:
            case [str(), [_, *_] as steps, start, end]:
                return all(isinstance(step, str | int) for step in steps) and _is_count(start) and _is_count(end)
        return False

    lists = {name: body.get(name, []) for name in ("places", "steps", "pages", "renamed")}
    if not all(isinstance(each, list) for each in lists.values()):
        return False
    return all(map(is_place, lists.pop("places"))) and all(isinstance(id, str) for ids in lists.values() for id in ids)


def _is_id(value: object, letters: str) -> bool:
    return isinstance(value, str) and bool(ID.fullmatch(value)) and value[0] in letters


def _is_count(value: object) -> bool:
    return isinstance(value, int) and 0 <= value < LARGEST_COUNT


def _is_span(source: object, start: object, end: object) -> bool:
    return _is_id(source, "enr") and _is_count(start) and _is_count(end)


def _is_time(text: str) -> bool:
    try:
        return bool(TIME.fullmatch(text) and moment_of(text))
    except ValueError:
        return False


def _is_clock(text: str) -> bool:
    """Every later clock must come after it, so one at the end of time would stop all writing."""
    return bool(CLOCK.fullmatch(text)) and _is_time(text[:24]) and text < "9999"


def _fields(line: bytes, kind: type) -> dict[str, Any]:
    try:
        data = json.loads(line)
        if b"\\ud" in line or b"\\uD" in line:
            data = json.loads(json.dumps(data, ensure_ascii=False).encode("utf-8", "replace"))
    except (ValueError, RecursionError) as error:
        raise ValueError("it is not JSON") from error
    if not isinstance(data, dict) or not isinstance(data.get("v"), int):
        raise ValueError("it has no version")
    if data["v"] > FORMAT:
        raise ValueError("a newer memfs wrote it")
    known = defaults(kind)
    return {name: value for name, value in data.items() if name in known and value is not None}


def _build(kind: type, data: dict[str, Any]) -> Any:
    try:
        return kind(**data)
    except TypeError as error:
        raise ValueError("it lacks a field") from error


def _require(holds: object, name: str) -> None:
    if not holds:
        raise ValueError(f"its `{name}` is not valid")
