"""Times. Stored ones are UTC with milliseconds, in one spelling, so that they sort as text."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

from memfs.errors import MemfsError

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
EPOCH_NUMBER = re.compile(r"\d{9,}(\.\d+)?")
LAST_EPOCH_SECOND = 1e11  # a larger number counts milliseconds, microseconds or nanoseconds
LONGEST_SPELLING = 100
YEAR_LAST = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-] ?| )(\d\d?)(?:[/.-] ?(\d{4}|\d\d)| (\d{4}))(?![\d/:])")
# dateutil reads `GMT+1` as POSIX does, an hour behind. People and JavaScript mean an hour ahead.
ZONE_LABEL = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([^()]*\)$")
SHARED_ABBREVIATIONS = ("CST", "IST")  # Chicago and China; India, Ireland and Israel

When = str | int | float | date | datetime


class Dated(NamedTuple):
    """When something was said. `utc_offset` is as in `Message`."""

    time: str | None = None
    utc_offset: int | None = None


def now() -> str:
    return stamp(datetime.now(UTC))


def stamp(moment: datetime) -> str:
    """`2026-06-10T09:00:00.000Z`. A time without a zone is taken as UTC."""
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return moment.isoformat(timespec="milliseconds") + "Z"


def moment_of(time: str) -> datetime:
    """The inverse of `stamp`."""
    return datetime.fromisoformat(time)


def parse_time(value: When) -> str:
    """Any usual spelling of a time, as `stamp` spells it."""
    return str(read_time(value).time)


def read_time(value: When, day_first: bool | None = None) -> Dated:
    """The same, with the speaker's offset. A time without a zone is taken as UTC, and shows their clock as it is."""
    try:
        moment = _moment(year_first(value, day_first) if isinstance(value, str) else value)
        return Dated(stamp(moment), offset_of(moment) or None if moment.tzinfo else 0)
    except (ValueError, OverflowError, OSError, TypeError) as error:
        shown = repr(value)[:LONGEST_SPELLING]
        raise MemfsError(f"Cannot read {shown} as a time.", "Write it like 2026-06-10 or 2026-06-10T09:00Z.") from error


def day_comes_first(values: Iterable[object]) -> bool | None:
    """What a source's own dates show of its order: `25/04/2026` settles `03/04/2026`."""
    dates = (YEAR_LAST.search(value[:LONGEST_SPELLING]) for value in values if isinstance(value, str))
    return next((int(found[1]) > 12 for found in dates if found and max(int(found[1]), int(found[3])) > 12), None)


def year_first(text: str, day_first: bool | None = None) -> str:
    """The text with a date such as `25/04/2026` as `2026-04-25`. Wherever dates have dots, the day comes first."""
    if not (found := YEAR_LAST.search(text[:LONGEST_SPELLING])):
        return text
    first, second, year = int(found[1]), int(found[3]), int(found[4] or found[5])
    if max(first, second) > 12:
        day_first = first > 12
    elif day_first is None and first != second and "." not in found[2]:
        raise MemfsError(f"Cannot tell the day from the month in {found[0]}.", "Write dates like 2026-06-10.")
    month, day = (first, second) if day_first is False else (second, first)
    year += 0 if year > 99 else 2000 if year < 69 else 1900
    return f"{text[: found.start()]}{year:04}-{month:02}-{day:02}{text[found.end() :]}"


def offset_of(moment: datetime) -> int:
    """Minutes ahead of UTC."""
    return round((moment.utcoffset() or timedelta()) / timedelta(minutes=1))


def local_moment(time: str, utc_offset: int | None) -> datetime:
    """A stored time on its speaker's clock."""
    return moment_of(time).astimezone(timezone(timedelta(minutes=utc_offset or 0)))


@lru_cache(maxsize=256)
def abbreviated_zone(name: str) -> timezone | None:
    """The offset that `PST` or `MEZ` stands for, if it is one."""
    import dateparser

    moment = None if name in SHARED_ABBREVIATIONS else dateparser.parse(f"2000-01-01 12:00 {name}", languages=["en"])
    return timezone(timedelta(minutes=offset_of(moment))) if moment and moment.tzinfo else None


def parse_cutoff(value: When) -> str:
    """A time to look back from. A bare date means the end of that day."""
    time = parse_time(value)
    bare = not isinstance(value, (datetime, int, float)) and ":" not in str(value) and time[11:] == "00:00:00.000Z"
    return f"{time[:11]}23:59:59.999Z" if bare else time


def is_ahead(time: str, now: str) -> bool:
    """A day's difference is no more than a missing zone or a slow clock."""
    return bool(now) and time > now and (moment_of(time) - moment_of(now)).days >= 1


def day(time: str, year: bool = True) -> str:
    """`10 Jun 2026`, in any locale."""
    shown = f"{int(time[8:10])} {MONTHS[int(time[5:7]) - 1][:3]}"
    return f"{shown} {time[:4]}" if year else shown


def _moment(value: When) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day)
    if isinstance(value, str):
        return _spelt(value.strip())
    if isinstance(value, bool) or value == float("inf"):
        raise ValueError(value)
    while value >= LAST_EPOCH_SECOND:
        value /= 1000
    return datetime.fromtimestamp(value, UTC)


def _spelt(text: str) -> datetime:
    if len(text) > LONGEST_SPELLING:
        raise ValueError(text)
    if EPOCH_NUMBER.fullmatch(text):
        return _moment(float(text))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil import parser

    # A spelling without a year would take it from the default, so two defaults must agree.
    text = ZONE_LABEL.sub("", text)
    first, second = (parser.parse(text, default=datetime(year, 1, 1), tzinfos=_zone) for year in (2000, 2004))
    if first != second:
        raise ValueError(text)
    return first


def _zone(name: str | None, seconds: int | None) -> timezone | None:
    if seconds is not None:
        return timezone(timedelta(seconds=seconds))
    return abbreviated_zone(name) if name else None
