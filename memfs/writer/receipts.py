"""What code can check of a model's line: its quotes are exact, the right person spoke, and it invents no name."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from memfs.distill.coding.exchanges import Call
from memfs.english.dates import CALENDAR
from memfs.english.language import is_english
from memfs.english.normal import THOUSANDS, folded, normal_words
from memfs.english.words import GRAMMAR
from memfs.errors import MemfsError
from memfs.facts.grounding import NAME, locate
from memfs.records import Event, Span
from memfs.records.facts import span_in
from memfs.records.ledger import MASK
from memfs.text.private import MARK
from memfs.text.terms import UNSPACED_RUN
from memfs.text.times import local_moment, parse_time
from memfs.wire.actions import action

LONGEST_LINE = 500
CODE = re.compile(r"`([^`]+)`")
IDENTIFIER = re.compile(r"\b[A-Za-z]+_\w+|\b[a-z]+[A-Z]\w*|(?<![\w-])--[a-z][\w-]*", re.ASCII)
PART = re.compile(r"[^\W_]+")
DIGITS = re.compile(r"\d+")
ROLES = frozenset({"user", "assistant", "agent"})


def span_of(quote: str, event: Event) -> Span | None:
    """A call's text is JSON, and the model saw the command in it."""
    if event.kind != "tool_call":
        place = locate(quote, event.text)
        return span_in(event, *place) if place else None
    call = Call(event, action(event.tool or "", event.text), True, None)
    place = locate(quote, call.action.command)
    return call.span_of(call.action.command[place[0] : place[1]]) if place else None


def evidence_in(events: Iterable[Event], *days: str | None) -> str:
    """The texts, with who spoke where and when."""
    told = []
    for event in events:
        text = action(event.tool or "", event.text).command if event.kind == "tool_call" else event.text
        said = local_moment(event.time, event.utc_offset).date().isoformat()
        told += [text, event.name or "", event.project or "", event.branch or "", said]
    return "\n".join([*told, *(day[:10] for day in days if day)])


def fault_in(line: str, evidence: str, translated: bool = False, longest: int = LONGEST_LINE) -> str | None:
    """Why a line cannot stand on this evidence. Its meaning is left to the check, as are `translated` names."""
    if not line or len(line) > longest:
        return "it is empty or too long"
    if MASK in line or MARK in line:
        return "it holds the mark of purged or private words"
    known = folded(evidence)
    exact = (*CODE.findall(line), *IDENTIFIER.findall(line))
    if missing := [part for each in exact for part in PART.findall(folded(each)) if part not in known]:
        return f"its source lacks {missing[0]}"
    if missing := sorted(_numbers(line, spelt=False) - _numbers(evidence, spelt=True)):
        return f"its source lacks the number {missing[0]}"
    # Only in English does a capital mark a name.
    if (
        not translated
        and is_english(line)
        and (missing := _unknown_names(CODE.sub("", line), normal_words(known), known))
    ):
        return f"its source lacks the name {missing[0]}"
    return None


def day_in(text: str) -> str | None:
    """When a day begins, or a month or year written as 2026-06 or 2026. None unless it is a clear date."""
    if not re.search(r"\b(?:19|2\d)\d\d\b", text):
        return None
    try:
        return parse_time((text + "-01-01")[:10] if re.fullmatch(r"\d{4}(-\d\d)?", text) else text)
    except MemfsError:
        return None


def _numbers(text: str, spelt: bool) -> set[str]:
    plain = unicodedata.normalize("NFKC", text)
    digits = DIGITS.findall(THOUSANDS.sub("", plain))
    if spelt:
        digits += [*DIGITS.findall(plain), *filter(str.isdecimal, normal_words(UNSPACED_RUN.sub(" ", plain)))]
        digits += DIGITS.findall(plain.replace("_", ""))  # as code writes 200_000
        digits += [f"{unicodedata.numeric(mark):.0f}" for mark in set(plain) if mark.isnumeric()]
    return {each.lstrip("0") or "0" for each in digits}


def _unknown_names(line: str, words: Sequence[str], evidence: str) -> list[str]:
    """People shorten names ("Wed", "postgres"), so the start of one will do. "GP" and "CI" are no names."""
    names = (word for name in NAME.findall(line) if not name.isupper() for word in normal_words(name))
    starts = tuple(word for word in set(words) if len(word) > 2 and word not in GRAMMAR)
    known = GRAMMAR | CALENDAR | ROLES | set(words)
    return [name for name in names if name not in known and name not in evidence and not name.startswith(starts)]
