"""A hybrid logical clock: `2026-06-10T09:00:00.000Z-0000-device`. It sorts as text, and never runs backwards."""

from datetime import timedelta

from memfs.text.times import moment_of, stamp

LAST_COUNT = 9999


def tick(last: str, now: str, device: str) -> str:
    """The next reading after `last`, which is the latest one seen from any device."""
    time, count = last[:24], 0
    if now > time:
        time = now
    elif (count := int(last[25:29]) + 1) > LAST_COUNT:
        time, count = stamp(moment_of(time) + timedelta(milliseconds=1)), 0
    return f"{time}-{count:04}-{device}"
