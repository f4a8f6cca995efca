"""The table that the club pins up."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from tidebook.tides import next_high_tide

CLUB = ZoneInfo("Europe/Amsterdam")
KNOWN_HIGH = datetime(2026, 4, 18, 4, 12, tzinfo=CLUB)
LAUNCH_WINDOW = timedelta(minutes=60)


def rows(now, count=4):
    """Each coming high tide, with the start and end of its launch window, in the club's time."""
    high = KNOWN_HIGH
    while count:
        high = next_high_tide(high)
        if high > now:
            count -= 1
            yield [(high + side * LAUNCH_WINDOW).astimezone(CLUB) for side in (0, -1, 1)]


if __name__ == "__main__":
    for high, start, end in rows(datetime.now(CLUB)):
        print(f"{high:%a %H:%M}  launch {start:%H:%M} to {end:%H:%M}")
