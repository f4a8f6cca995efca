"""The names of months and days, and their patterns."""

from memfs.english.normal import NUMBERS
from memfs.text.times import MONTHS

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # with their first months in the north
UNIT_DAYS = {"day": 1, "week": 7, "weekend": 7, "month": 30.44, "year": 365.25}
COUNTS = {name: number for number, name in enumerate(NUMBERS, 1)}
CALENDAR = frozenset(name.lower() for name in (*MONTHS, *(month[:3] for month in MONTHS), *WEEKDAYS))

MONTH = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|Sept)"
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
