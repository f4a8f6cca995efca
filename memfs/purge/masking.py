"""Masks. One keeps the text's length, so other spans into that text still hold."""

import re
from collections.abc import Iterable

from memfs.records.ledger import MASK

KEPT = re.compile(r'\\+u[0-9a-fA-F]{4}|(\\+.?|["\r\n])', re.S)  # so that JSON inside a string stays JSON

Range = tuple[int, int]


def masked(text: str, ranges: Iterable[Range]) -> str:
    pieces, at = [], 0
    for start, end in merged(ranges):
        start, end = max(start, 0), min(end, len(text))
        if start < end:
            pieces += [text[at:start], _covered(text[start:end])]
            at = end
    return "".join([*pieces, text[at:]])


def merged(ranges: Iterable[Range]) -> list[Range]:
    """In order, with those that overlap as one."""
    found: list[Range] = []
    for start, end in sorted(ranges):
        if found and start < found[-1][1]:
            found[-1] = (found[-1][0], max(end, found[-1][1]))
        else:
            found.append((start, end))
    return found


def _covered(text: str) -> str:
    pieces, at = [], 0
    for match in KEPT.finditer(text):
        if match[1] and not (match[1][-1].isalnum() and match[1][-1] not in "nrt"):
            pieces += [MASK * (match.start() - at), match[1]]
            at = match.end()
    return "".join([*pieces, MASK * (len(text) - at)])
