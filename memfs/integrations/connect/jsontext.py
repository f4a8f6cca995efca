"""Changing a JSON file's value while every part that stays the same keeps its exact text."""

import json
import re
from typing import Any, NamedTuple

GAP = re.compile(r"[ \t\r\n]*")
INDENT = re.compile(r"\n([ \t]+)\S")


class Member(NamedTuple):
    lead: str  # the space before it and, in an object, its key and colon
    key: str | None
    text: str
    value: Any
    trail: str  # the space before its comma


def rewritten(text: str, value: Any) -> str:
    """`text` is valid JSON. The result holds `value`, and new parts follow the file's indentation and line ends."""
    unit = found[1] if (found := INDENT.search(text)) else "  "
    start, body = _skip(text, 0), text.strip(" \t\r\n")
    changed = _patched(body, json.loads(body), value, "\r\n" if "\r\n" in text else "\n", unit)
    return text[:start] + changed + text[start + len(body) :]


def _patched(text: str, old: Any, new: Any, margin: str, unit: str) -> str:
    """`margin` begins a line at this value's depth."""
    if old == new:
        return text
    if not (old and new and isinstance(old, dict | list) and type(old) is type(new)):
        return json.dumps(new, indent=unit, ensure_ascii=False).replace("\n", margin)
    members, closing = _members(text)
    inner, parts = margin + unit, []
    for key, value, member in _paired(members, new):
        if member:
            parts.append(member.lead + _patched(member.text, member.value, value, inner, unit) + member.trail)
        else:
            lead = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
            parts.append(inner + lead + json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", inner))
    return text[0] + ",".join(parts) + closing


def _paired(members: list[Member], new: Any) -> list[tuple[str | None, Any, Member | None]]:
    """Each new key and value, with the member whose text it can start from."""
    if isinstance(new, dict):
        by_key = {member.key: member for member in members}
        return [(key, value, by_key.get(key)) for key, value in new.items()]
    left, pairs = list(members), list[tuple[str | None, Any, Member | None]]()
    for value in new:
        at = next((at for at, member in enumerate(left) if member.value == value), None)
        pairs.append((None, value, None if at is None else left.pop(at)))
    return pairs


def _members(text: str) -> tuple[list[Member], str]:
    """Those of an object or array that is not empty, and its closing bracket with the space before it."""
    decode, members, start = json.JSONDecoder().raw_decode, [], 1
    while True:
        key, at = None, _skip(text, start)
        if text[0] == "{":
            key, at = decode(text, at)
            at = _skip(text, _skip(text, at) + 1)
        value, end = decode(text, at)
        after = _skip(text, end)
        last = text[after] != ","
        members.append(Member(text[start:at], key, text[at:end], value, "" if last else text[end:after]))
        if last:
            return members, text[end:]
        start = after + 1


def _skip(text: str, at: int) -> int:
    gap = GAP.match(text, at)
    return gap.end() if gap else at
