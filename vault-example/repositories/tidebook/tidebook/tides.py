"""When the water is high."""

from datetime import UTC, timedelta

PERIOD = timedelta(hours=12, minutes=25)


def to_utc(local):
    return local.astimezone(UTC)


def next_high_tide(local, offset=PERIOD):
    """The moon ignores summer time, so the period is added in UTC."""
    return to_utc(local) + offset
