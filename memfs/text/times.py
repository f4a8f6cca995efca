"""Times. Stored ones are UTC with milliseconds, in one spelling, so that they sort as text."""

import re
from datetime import UTC, date, datetime

from memfs.errors import MemfsError

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
EPOCH_NUMBER = re.compile(r"\d{9,}(\.\d+)?")
LAST_EPOCH_SECOND = 1e11  # a larger number counts milliseconds, microseconds or nanoseconds
LONGEST_SPELLING = 100

When = str | int | float | date | datetime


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
    try:
        return stamp(_moment(value))
    except (ValueError, OverflowError, OSError, TypeError) as error:
        shown = repr(value)[:LONGEST_SPELLING]
        raise MemfsError(f"Cannot read {shown} as a time.", "Write it like 2026-06-10 or 2026-06-10T09:00Z.") from error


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
    first, second = (parser.parse(text, default=datetime(year, 1, 1)) for year in (2000, 2004))
    if first != second:
        raise ValueError(text)
    return first
