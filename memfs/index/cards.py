"""A part's card: the few bytes about it that ranking and filtering need, so that all cards fit in memory."""

import hashlib
import struct
from enum import IntEnum
from functools import lru_cache

from memfs.english.counts import CUES, cues
from memfs.records import Doc
from memfs.records.events import SCRIPT
from memfs.text.times import moment_of


class Sort(IntEnum):
    """What a part is a part of. The first three are the turns of a conversation."""

    USER = 0
    ASSISTANT = 1
    SUMMARY = 2
    STATEMENT = 3
    CALL = 4
    OUTPUT = 5
    NOTE = 6
    PAGE = 7
    SKILL = 8
    DRAFT = 9
    FACT = 10
    COMMIT = 11


FIELDS = (
    ("part", "I"), ("doc", "I"), ("session", "q"), ("speaker", "q"), ("project", "q"), ("position", "q"),
    ("time", "d"), ("length", "H"), ("sort", "B"), ("named", "?"), ("first", "?"), ("whole", "?"),
)  # fmt: skip
LAYOUT = struct.Struct("<" + "".join(code for _, code in FIELDS) + f"{len(CUES)}s")
NO_CUES = bytes(len(CUES))
UNNAMED = ("", "user", "assistant", "system", "tool", SCRIPT)
EVENT_SORTS = {
    "tool_call": Sort.CALL, "tool_result": Sort.OUTPUT, "summary": Sort.SUMMARY, "statement": Sort.STATEMENT,
    "commit": Sort.COMMIT,
}  # fmt: skip


def sort_of(doc: Doc) -> Sort:
    if doc.layer == "event":
        return EVENT_SORTS.get(doc.kind, Sort.USER if doc.role == "user" else Sort.ASSISTANT)
    return Sort.DRAFT if (doc.layer, doc.kind) == ("skill", "draft") else Sort[doc.layer.upper()]


@lru_cache(maxsize=1024)
def label(name: str | None) -> int:
    """A name as a number. No name is 0."""
    digest = hashlib.blake2b((name or "").encode("utf-8", "replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True) if name else 0


def seconds(time: str) -> float:
    return moment_of(time).timestamp() if time else float("nan")


def card(part: int, number: int, doc: Doc, start: int, text: str) -> bytes:
    sort = sort_of(doc)
    return LAYOUT.pack(
        part,
        number,
        label(doc.session),
        label(doc.speaker.casefold()),
        label((doc.project or "").casefold()),
        doc.position,
        seconds(doc.time),
        len(text),
        sort,
        doc.speaker not in UNNAMED and not (doc.layer == "event" and doc.kind in ("note", "commit")),
        start == 0,
        len(text) == len(doc.text),
        NO_CUES if sort in (Sort.CALL, Sort.OUTPUT) else cues(text),
    )
