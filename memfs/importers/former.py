"""How memfs 0.1 read what is now read better.

An event's id can depend on its time and text, and a conversation's name on its opening. A vault that holds an import
by 0.1 is therefore searched for the ids that 0.1 gave, or importing the file again would store copies.
"""

import re
import warnings
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import accumulate
from typing import Any

from memfs.errors import MemfsError
from memfs.importers.dating import TIME_KEYS
from memfs.records import Message
from memfs.text.times import EPOCH_NUMBER, LONGEST_SPELLING, parse_time, stamp

CITATION_MARKS = {0xE200: "\0", 0xE201: "\0", 0xE203: None, 0xE204: None, 0xE206: None}
DAY_AND_MONTH = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}")
REACH = 20_000  # characters of labels, headings and notices that can lie between two messages


def time_in(item: Mapping[str, Any]) -> str | None:
    return next(filter(None, (time_of(item.get(key)) for key in TIME_KEYS)), None)


def was_refused(message: Mapping[str, Any]) -> bool:
    """A message of a list was left out if its time could not be read."""
    return next((not time_of(message[key]) for key in TIME_KEYS if message.get(key) not in (None, "")), False)


def time_of(value: Any) -> str | None:
    """The month came first, and a zone's abbreviation was ignored."""
    try:
        if not isinstance(value, str) or EPOCH_NUMBER.fullmatch(value.strip()) or len(value) > LONGEST_SPELLING:
            return None if value is None else parse_time(value)
        return stamp(_spelt(value.strip()))
    except (MemfsError, ValueError, OverflowError, TypeError):
        return None


def log_time(when: str | None, before: str | None, day_first: bool | None) -> str | None:
    if when and (found := DAY_AND_MONTH.match(when)):
        month, day = found.groups() if day_first is False else found.groups()[::-1]
        when = f"{month}/{day}/{when[found.end(2) + 1 :]}"
    return time_of(when) or (time_of(f"{before[:10]} {when}") if before and when else None) or before


def chatgpt_text(text: str) -> str:
    """Citations were dropped, and other widgets stayed as their data."""
    if "\ue200" not in text or "\0" in text:
        return text
    parts = text.translate(CITATION_MARKS).split("\0")
    return "".join(part for part in parts if not part.startswith(("cite\ue202", "filecite\ue202", "navlist\ue202")))


def holders(messages: Sequence[Message], former: Sequence[Message]) -> list[Message]:
    """For each message, the former one that held its words, where a text is now cut in other places."""
    texts = [_letters(message.text) for message in former]
    whole, ends = "".join(texts), list(accumulate(map(len, texts)))
    found, done = [], 0
    for message in messages:
        # A memory may have its heading, or the words that lead into its list, put before it.
        forms = filter(None, map(_letters, (message.text, *(message.text.partition(gap)[2] for gap in ("\n\n", ": ")))))
        places = ((whole.find(words, done, done + len(words) + REACH), len(words)) for words in forms)
        end = next((at + size for at, size in places if at >= 0), None)
        found.append(former[bisect_right(ends, end - 1)] if end else message)
        done = end or done
    return found


def _letters(text: str) -> str:
    return re.sub(r"[\s*\u200e\u200f\u202a-\u202e\u2066-\u2069]+", "", text)


def _spelt(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil import parser

    with warnings.catch_warnings(action="ignore"):
        first, second = (parser.parse(text, default=datetime(year, 1, 1)) for year in (2000, 2004))
    if first != second:
        raise ValueError(text)
    return first
