# A fictional repository: the commits of tidebook, each with the files that it writes.
- time: 2026-04-18T10:00:00Z
  message: Work out the next high tide from a known one
  files:
    README.md: |
      # tidebook

      tidebook prints the coming high tides for a rowing club. It is a fictional project.

      ## Use

      Run `uv run python -m tidebook.table` for the next four high tides, and `uv run pytest` for the tests.

      ## Launching

      Boats may launch within 90 minutes of a high tide. At other times the slipway is too muddy.
    tidebook/tides.py: |
      """When the water is high."""

      from datetime import timedelta

      PERIOD = timedelta(hours=12, minutes=25)


      def next_high_tide(local, offset=PERIOD):
          return local + offset
    tidebook/table.py: |
      """The table that the club pins up."""

      from datetime import datetime, timedelta
      from zoneinfo import ZoneInfo

      from tidebook.tides import next_high_tide

      CLUB = ZoneInfo("Europe/Amsterdam")
      KNOWN_HIGH = datetime(2026, 4, 18, 4, 12, tzinfo=CLUB)
      LAUNCH_WINDOW = timedelta(minutes=90)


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
- time: 2026-04-20T19:20:00Z
  message: Add the tide's period in UTC
  files:
    tidebook/tides.py: |
      """When the water is high."""

      from datetime import UTC, timedelta

      PERIOD = timedelta(hours=12, minutes=25)


      def to_utc(local):
          return local.astimezone(UTC)


      def next_high_tide(local, offset=PERIOD):
          """The moon ignores summer time, so the period is added in UTC."""
          return to_utc(local) + offset
- time: 2026-05-02T08:00:00Z
  message: |
    Narrow the launch window to 60 minutes

    The slipway has silted up, and a four ran aground 80 minutes after high water.
  replace: {file: tidebook/table.py, old: minutes=90, new: minutes=60}
