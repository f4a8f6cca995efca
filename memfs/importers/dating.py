"""Where sources keep a message's time. `memfs.text.times` reads what is found."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

from memfs.records import Message
from memfs.text.times import Dated

TIME_KEYS = ("time", "timestamp", "created_at", "create_time", "date")  # best first, and before any other
STAMP = "(?:timestamp|datetime|time|date|ts)"
UNIT = "(?:ms|utc|iso|unix|epoch|unixtime)?"
# For keys in lower case and without separators, best first.
TIME_NAMES = (
    re.compile(rf"(?:date)?(?:created|sent|posted)|(?:creat(?:e|ed|ion)|sen[dt]|posted)(?:at|on|{STAMP}){UNIT}"),
    re.compile(rf"(?:message|msg|event|unix|epoch|utc|iso|local|client|server)?{STAMP}{UNIT}"),
    re.compile(rf"(?:start(?:ed)?|received|recorded|inserted|logged|occurred)(?:at|on|{STAMP}){UNIT}"),
    re.compile(rf"(?:last)?(?:updated|modified)|(?:last)?(?:updated?|modified|edited)(?:at|on|{STAMP}){UNIT}"),
)
HOLDERS = ("metadata", "meta", "additionalkwargs", "responsemetadata", "extra", "info", "attributes", "properties")
WRAPPED = ("$date", "$numberLong", "seconds", "_seconds", "created")  # as MongoDB, Firestore and others write a time
EARLIEST_NUMBER = 1e8  # a smaller one is a count or a duration
CLOCK = re.compile(r"\d\d?:\d\d(?::[\d.]{2,9})?(?:\s?[AaPp]\.?[Mm]\.?)?")
DEEPEST = 2


def time_in(item: Mapping[Any, Any]) -> Any:
    """The value of the field that says when a message was said, however its key is spelt, or None."""
    values = list(_candidates(item, DEEPEST))
    if not values:
        return next((item[key] for key in TIME_KEYS if item.get(key) not in (None, "")), None)
    if is_clock(values[0]) and (day := next((value for value in values if not is_clock(value)), None)):
        return day if not isinstance(day, str) or ":" in day else f"{day} {values[0]}"
    return values[0]


def is_clock(value: object) -> bool:
    """Whether it is a time of day without a date."""
    return isinstance(value, str) and bool(CLOCK.fullmatch(value.strip()))


def filled(times: Sequence[Dated], start: Dated) -> list[Dated]:
    """Where a time is missing, the one before it, or else `start`."""
    return list(accumulate(times, lambda before, when: when if when.time else before, initial=start))[1:]


def dated(messages: Iterable[Message], when: Dated) -> list[Message]:
    return [replace(message, time=when.time, utc_offset=when.utc_offset) for message in messages]


def in_any_language(text: str) -> datetime | None:
    """A date and time with the words of any locale, such as `5 mars 2026, 10:00` or `2026/3/5 下午8:28`."""
    moment: datetime | None = _locales().get_date_data(text).date_obj
    return moment


@cache
def _locales() -> Any:
    from dateparser.date import DateDataParser

    settings = {"PARSERS": ["absolute-time"], "REQUIRE_PARTS": ["day", "month", "year"]}
    return DateDataParser(try_previous_locales=True, settings=settings)


def _candidates(item: Mapping[Any, Any], depth: int) -> Iterator[Any]:
    ranked = ((rank, key) for key in item if isinstance(key, str) and (rank := _rank(key[:40])) is not None)
    for rank, key in sorted(ranked):
        value = item[key]
        if rank < len(TIME_KEYS) + len(TIME_NAMES):
            yield from _unwrapped(value, DEEPEST)
        elif depth and isinstance(value, Mapping):
            yield from _candidates(value, depth - 1)


def _unwrapped(value: Any, depth: int) -> Iterator[Any]:
    if isinstance(value, Mapping):
        yield from (inner for key in WRAPPED if depth for inner in _unwrapped(value.get(key), depth - 1))
    elif isinstance(value, int | float):
        yield from [value] if value >= EARLIEST_NUMBER else []
    elif value is not None and not isinstance(value, list) and str(value).strip():
        yield value


@lru_cache(maxsize=1024)
def _rank(key: str) -> int | None:
    if key in TIME_KEYS:
        return TIME_KEYS.index(key)
    name = re.sub(r"[\W_]", "", key.lower())
    matches = [*(bool(pattern.fullmatch(name)) for pattern in TIME_NAMES), name in HOLDERS]
    return len(TIME_KEYS) + matches.index(True) if any(matches) else None
