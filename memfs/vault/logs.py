"""The lines of `raw/`, `ledger/` and `tasks/`: one JSON object each, with its version in `v`."""

import json
import re
from collections.abc import Iterable
from typing import Any, get_args

from memfs.config import FORMAT
from memfs.records import Claim, Event, Record, compact
from memfs.records.events import EventKind, Role
from memfs.records.plain import defaults
from memfs.text.ids import ID

TIME = re.compile(r"\d{4}-(0[1-9]|1[0-2])-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
CLOCK = re.compile(rf"{TIME.pattern}-\d{{4}}-\w+")
EVENT_TYPES = {"position": int, "size": int, "failed": bool}
BODY_TYPES: dict[str, dict[str, type]] = {
    "correct": {"text": str},
    "retract": {"spans": list},
    "purge": {"spans": list},
    "distilled": {"events": list},
    "rev": {"rev": str, "set": dict},
}


def encode(items: Iterable[Event] | Iterable[Record]) -> bytes:
    lines = (json.dumps({"v": FORMAT} | compact(item), ensure_ascii=False, separators=(",", ":")) for item in items)
    return "".join(f"{line}\n" for line in lines).encode("utf-8", "replace")


def decode_event(line: bytes) -> Event:
    """Raise ValueError, with the reason, if the line is no event."""
    data = _fields(line, Event)
    for name, value in data.items():
        _require(isinstance(value, EVENT_TYPES.get(name, str)), name)
    event: Event = _build(Event, data)
    for name in ("id", "node_id", "result_ref", "amends"):
        _require(name not in data or ID.fullmatch(data[name]), name)
    _require(TIME.fullmatch(event.time), "time")
    _require(0 <= event.position < 2**53, "position")
    _require(event.role in get_args(Role), "role")
    _require(event.kind in get_args(EventKind), "kind")
    return event


def decode_record(line: bytes) -> Record:
    """Raise ValueError, with the reason, if the line is no record."""
    data = _fields(line, Record)
    for name, kind in (("id", str), ("type", str), ("target", str), ("clock", str)):
        _require(isinstance(data.get(name), kind), name)
    _require(CLOCK.fullmatch(data["clock"]), "clock")
    replaces, body = data.get("replaces", []), data.get("body", {})
    _require(isinstance(replaces, list) and all(isinstance(id, str) for id in replaces), "replaces")
    _require(isinstance(body, dict), "body")
    for name, wanted in BODY_TYPES.get(data["type"], {}).items():
        _require(isinstance(body.get(name), wanted), name)
    if data["type"] == "fact":
        _require(ID.fullmatch(data["target"]), "target")
        _check_claim(body)
    elif data["type"] in ("retract", "purge"):
        _require(all(isinstance(s, list) and list(map(type, s)) == [str, int, int] for s in body["spans"]), "spans")
    record: Record = _build(Record, data | {"replaces": tuple(replaces)})
    return record


def _check_claim(body: dict[str, Any]) -> None:
    try:
        claim = Claim.from_json(body)
    except (KeyError, TypeError) as error:
        raise ValueError("its fact lacks text or spans") from error
    shapes = {tuple(map(type, (span.source, span.start, span.end, span.quote))) for span in claim.spans}
    _require(shapes == {(str, int, int, str)}, "spans")
    for name, default in defaults(Claim).items():
        value = getattr(claim, name)
        wanted = int | float if isinstance(default, int | float) else str
        _require(name == "spans" or value is default or isinstance(value, wanted), name)
    _require(TIME.fullmatch(claim.said_at), "said_at")
    _require(claim.valid_at is None or TIME.fullmatch(claim.valid_at), "valid_at")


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
