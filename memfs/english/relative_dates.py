"""Relative times, resolved against the time of the message. The result is never more precise than the words."""

import re
from datetime import datetime, time, timedelta

from memfs.english.dates import COUNTS, UNIT_DAYS, WEEKDAYS
from memfs.english.sentences import QUOTED
from memfs.english.words import listed, words_of
from memfs.text.times import MONTHS, day, local_moment, stamp

SHORT_DAYS = {name[:size].lower(): name for name in WEEKDAYS for size in (3, 4, 5, 9)}
NEAR_DAYS = {"yesterday": -1, "last night": -1, "the day before yesterday": -2, "tomorrow": 1}
PERIOD = "|".join(["weekend|week|month|year|spring|summer|autumn|fall|winter", *SHORT_DAYS, *MONTHS])
RELATIVE = re.compile(
    rf"""(?-i:{QUOTED})|\b(?:just\ (?=last|yesterday|\w+\ \w+\ ago)|earlier\ (?=today|this))?(?:
      (?P<near>the\ day\ before\ yesterday|yesterday|last\ night|tomorrow|today|tonight
        |this\ (?:morning|afternoon|evening))(?:\ (?:morning|afternoon|evening|night))?
      |(?P<which>last|this\ past|this\ coming|next|this)\ (?P<period>{PERIOD})
      |(?P<rough>about\ |around\ |almost\ |nearly\ |over\ |exactly\ )?
        (?P<count>\d{{1,2}}|an?|(?:a\ )?few|(?:a\ )?couple(?:\ of)?|several|some|{"|".join(COUNTS)})
        \ (?P<unit>day|weekend|week|month|year)s?\ (?:ago|back)
      |(?P<other>the\ other\ day)
    )\b(?!['’-])""",
    re.I | re.X,
)
UNRESOLVED = re.compile(
    r"\b(?:ago|(?:yesterday|today|tomorrow|week|month|year)['’]s"
    r"|(?:past|last|next) (?:\w+ ){0,2}(?:day|week|month|year)s?|(?:day|week|month|year)s? now)\b",
    re.I,
)
GOVERNING = listed("since from until till by for of before after on in during than to")
NOT_RELATIVE = listed("the my our their his her a every")


def resolve(text: str, said_at: str, utc_offset: int | None = None) -> tuple[str, str | None]:
    """The text with dates of the speaker's calendar, and the latest moment that its first past date can mean."""
    past: list[datetime] = []

    def replace(match: re.Match[str]) -> str:
        before = (words_of(text[max(0, match.start() - 20) : match.start()]) or [""])[-1]
        in_title = match.start() > 0 and match[0].istitle() and text[match.start() - 2].isalpha()
        if (
            not match.lastgroup
            or in_title
            or before in NOT_RELATIVE
            or (before in ("is", "are", "am") and _today(match))
        ):
            return match[0]
        preposition, phrase, moment = _meaning(match, now)
        if moment and moment < now and before not in ("until", "till", "than"):
            past.append(moment)
        governed = before in GOVERNING and text[match.start() - 2].isalpha()
        phrase = phrase if governed or not preposition else f"{preposition} {phrase}"
        return phrase[0].upper() + phrase[1:] if match.start() == 0 else phrase

    try:
        now = local_moment(said_at, utc_offset)
        resolved = RELATIVE.sub(replace, text)
        valid_at = stamp(past[0]) if past else None
    except (OverflowError, ValueError):  # a date off the calendar
        return text, None
    if UNRESOLVED.search(resolved):
        resolved = f"{resolved} (as of {_day(now)})"
    return resolved, valid_at


def _today(match: re.Match[str]) -> bool:
    """ "Who I am today" names no date."""
    return match[0].lower() == "today" and match.end() == len(match.string) and "birthday" not in match.string


Meaning = tuple[str, str, datetime | None]


def _meaning(match: re.Match[str], now: datetime) -> Meaning:
    if match["near"]:
        moment = now + timedelta(NEAR_DAYS.get(match["near"].lower(), 0))
        return "on", _day(moment), moment
    if match["other"]:
        return "", f"shortly before {_day(now)}", None
    if match["unit"]:
        return _ago(match["rough"] or "", match["count"].lower(), match["unit"].lower(), now)
    step = {"last": -1, "this past": -1, "this": 0}.get(match["which"].lower(), 1)
    return _period(match["period"].lower(), step, now)


def _ago(rough: str, count: str, unit: str, now: datetime) -> Meaning:
    number = int(count) if count.isdigit() else 1 if count in ("a", "an") else COUNTS.get(count)
    moment = now - timedelta(UNIT_DAYS[unit] * (number or 2))
    anchor = str(now.year) if unit == "year" else _month(now) if unit == "month" else _day(now)
    if number and unit == "day" and not rough:
        return "on", _day(moment), moment
    if number and unit in ("month", "year") and rough.lower() not in ("over ", "almost ", "nearly "):
        return "", f"around {moment.year if unit == 'year' else _month(moment)}", moment
    count = f"a {count}" if count.startswith(("few", "couple")) else count
    return "", f"{rough.lower()}{count} {unit}{'' if number == 1 else 's'} before {anchor}", moment


def _period(period: str, step: int, now: datetime) -> Meaning:
    moment: datetime | None
    if period == "year":
        return "in", str(now.year + step), datetime(now.year - 1, 12, 31, tzinfo=now.tzinfo) if step < 0 else None
    if period == "month":
        first = now.replace(day=1)
        moment = first - timedelta(1) if step < 0 else first + timedelta(31 * step)
        return "in", _month(moment), moment if step < 0 else None
    if period.title() in MONTHS:
        ahead = MONTHS.index(period.title()) + 1 - now.month
        return "in", f"{period.title()} {now.year + (step if ahead * step <= 0 else 0)}", None
    side = ("of", "after", "before")[step]
    if period in ("week", "weekend"):
        # Any one day of that week would be a guess, so the fact keeps the day on which it was said.
        moment = now - timedelta(milliseconds=1) if step < 0 and now.time() > time.min else None
        return "" if step else "in" if period == "week" else "on", f"the {period} {side} {_day(now)}", moment
    if period in SHORT_DAYS:
        name = SHORT_DAYS[period]
        if not step:
            return "on", f"the {name} nearest {_day(now)}", None
        moment = now - timedelta((now.weekday() - WEEKDAYS.index(name) - 1) % 7 + 1) if step < 0 else None
        return "on", f"the {name} {side} {_day(now)}", moment
    # Which months a season has depends on where the speaker lives.
    return "in", f"the {period} {side} {_month(now) if step else now.year}", None


def _day(moment: datetime) -> str:
    return day(moment.isoformat())


def _month(moment: datetime) -> str:
    return f"{MONTHS[moment.month - 1]} {moment.year}"
