"""The stretches of time that a text names. English wordings, and ISO dates."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from memfs.english import dates
from memfs.english.dates import SEASONS, UNIT_DAYS
from memfs.text.patterns import lazy
from memfs.text.times import MONTHS

DAY = timedelta(days=1)
WEEKDAYS = tuple(name.lower() for name in dates.WEEKDAYS)
COUNTS = {"a": 1, "an": 1, "couple of": 2, "few": 3} | dates.COUNTS
MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}
YEARS_BACK = 10  # a month without a year may be that of any recent one
# Every wording holds one of these.
SIGNS = (*"0123456789", *MONTH_NUMBERS, *SEASONS, "day", "week", "month", "year", "night", "morning")

MONTH = rf"(?P<month>{dates.MONTH})\b\.?"
ORDINAL = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
YEAR = r"(?P<year>(?:19|20)\d\d)\b"
COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(COUNTS)})"
UNIT = "(?P<unit>day|week|month|year)"
SIDE = lazy(r"\b(?:(before|until|prior to)|(after|since)) (?:the )?$")


@dataclass(frozen=True, slots=True)
class Period:
    start: datetime
    end: datetime
    words: str = ""


def periods(query: str, now: datetime) -> list[Period]:
    """Longer wordings go first, and use up their words."""
    text, found = " ".join(query.lower().split()), []
    for pattern, read in READERS if not text.isascii() or any(sign in text for sign in SIGNS) else ():
        for match in list(pattern.finditer(text)):
            try:
                spans = [replace(period, words=match[0].strip()) for period in read(match, now)]
            except (ValueError, OverflowError):  # 31 February
                continue
            if spans and (side := SIDE.search(text[max(0, match.start() - 16) : match.start()])):
                spans = [_beside(spans[0], side)]
            found += spans
            text = text[: match.start()] + "\0" * len(match[0]) + text[match.end() :]
    return found


def _beside(period: Period, side: re.Match[str]) -> Period:
    words = side[0] + period.words
    if side[1]:
        return Period(datetime(1900, 1, 1, tzinfo=UTC), period.end if side[1] == "until" else period.start, words)
    return Period(period.start if side[2] == "since" else period.end, datetime(2200, 1, 1, tzinfo=UTC), words)


def _months(year: int, month: int, count: int = 1) -> Period:
    first, last = (divmod(year * 12 + month - 1 + more, 12) for more in (0, count))
    return Period(datetime(first[0], first[1] + 1, 1, tzinfo=UTC), datetime(last[0], last[1] + 1, 1, tzinfo=UTC))


def _today(now: datetime) -> datetime:
    return now.replace(hour=0, minute=0, second=0, microsecond=0)


def _calendar(match: re.Match[str], now: datetime) -> Iterator[Period]:
    given = match.groupdict()
    name = given.get("season") or given["month"]
    month = int(name) if name.isdigit() else SEASONS.get(name) or MONTH_NUMBERS[name[:3]]
    if not 1 <= month <= 12:
        return
    length = 3 if name in SEASONS else 1
    if given.get("year"):
        years = [int(given["year"])]
    elif given.get("which") == "last":
        years = [next(y for y in range(now.year, 0, -1) if _months(y, month, length).end <= now)]
    else:
        years = [now.year] if given.get("which") else list(range(now.year, now.year - YEARS_BACK, -1))
    for year in years:
        period = _months(year, month, length)
        start = period.start + (int(given.get("day") or 1) - 1) * DAY
        if period.start <= start < period.end:
            yield Period(start, start + DAY) if given.get("day") else period


def _year(match: re.Match[str], now: datetime) -> Iterator[Period]:
    yield _months(int(match["year"]), 1, 12)


def _ago(match: re.Match[str], now: datetime) -> Iterator[Period]:
    unit = int(UNIT_DAYS[match["unit"]]) * DAY
    middle = _today(now) + DAY / 2 - (COUNTS.get(match["count"]) or int(match["count"])) * unit
    yield Period(middle - unit / 2, middle + unit / 2)


def _past(match: re.Match[str], now: datetime) -> Iterator[Period]:
    count = COUNTS.get(match["count"] or "a") or int(match["count"])
    yield Period(_today(now) - count * int(UNIT_DAYS[match["unit"]]) * DAY, now + DAY)


def _relative(match: re.Match[str], now: datetime) -> Iterator[Period]:
    back, unit, today = int(match["which"] == "last"), match["unit"], _today(now)
    monday = today - (today.weekday() + 7 * back) * DAY
    if unit in WEEKDAYS:
        start = today - ((today.weekday() - WEEKDAYS.index(unit) - back) % 7 + back) * DAY
        yield Period(start, start + DAY)
    elif unit.startswith("week"):
        yield Period(monday + (5 if unit == "weekend" else 0) * DAY, monday + 7 * DAY)
    else:
        yield _months(now.year, now.month - back) if unit == "month" else _months(now.year - back, 1, 12)


def _near(match: re.Match[str], now: datetime) -> Iterator[Period]:
    start = _today(now) - (match[0] in ("yesterday", "last night")) * DAY
    yield Period(start, start + DAY)


_READERS: tuple[tuple[str, Callable[[re.Match[str], datetime], Iterator[Period]]], ...] = (
    (rf"{YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?(?!\d)", _calendar),
    (rf"{ORDINAL} (?:of )?{MONTH}(?:,? ?{YEAR})?", _calendar),
    (rf"{MONTH} {ORDINAL}(?:,? ?{YEAR})?", _calendar),
    (rf"{MONTH},? (?:of )?{YEAR}", _calendar),
    (rf"(?P<season>{'|'.join(SEASONS)}),? (?:of )?{YEAR}", _calendar),
    (rf"(?P<which>last|this) (?:{MONTH}|(?P<season>{'|'.join(SEASONS)})\b)", _calendar),
    # A bare "may" or "march" is usually a verb.
    (rf"(?:(?<=\bin )|(?<=\bof )|(?<=since |until |after |early )|(?<=before |during )){MONTH}", _calendar),
    (rf"(?<![-#:./]){YEAR}", _year),
    (rf"{COUNT} {UNIT}s? ago\b", _ago),
    (rf"(?:past|(?<=the )last) (?:{COUNT} )?{UNIT}s?\b(?! of)", _past),
    (rf"(?P<which>last|this|on(?= \w+day)) (?P<unit>weekend|week|month|year|{'|'.join(WEEKDAYS)})\b(?! of)", _relative),
    (r"(?:yesterday|today|last night|this morning)\b", _near),
)
READERS = tuple((lazy(rf"\b{pattern}", re.I), read) for pattern, read in _READERS)
