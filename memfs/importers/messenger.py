"""A messenger's export, such as WhatsApp's: each message starts with a date and time in the phone's locale."""

import re
from collections.abc import Iterator
from functools import lru_cache

from memfs.errors import MemfsError
from memfs.importers import chatlogs
from memfs.importers.dating import dated, in_any_language
from memfs.importers.drafts import Draft
from memfs.text.times import Dated, day_comes_first, year_first

DIRECTION_MARKS = re.compile("[\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069]")
SPACES = {0xA0: " ", 0x202F: " ", 0x2009: " "}
DATE = r"(?P<date>\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})"
CLOCK = (
    r"(?P<before>[^\d\[\]:]{0,14}?)(?P<hour>\d\d?)(?:[:.]| h )(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    r"(?P<after>[^\d\[\]:–-]{0,16}?)"
)
HEADERS = (
    re.compile(rf"\[{DATE}(?=\D){CLOCK}\] (?:- )?"),  # an iPhone's
    re.compile(rf"{DATE}(?=\D){CLOCK} [-–] "),  # Android's
    re.compile(rf"\[{CLOCK}, {DATE}\] "),  # copied from the web client
)
SENDER = re.compile(r"(?:~ )?(?![*#_])(?P<name>(?:[^\s:]{1,40} ){0,5}?[^\s:]{1,40}?) ?:(?: |$)")
NOTICE = "a messenger's own notice"


def recognises(text: str) -> bool:
    """The first line is a message or a notice, and notices are the lesser part."""
    lines = [line for line in text[:100_000].split("\n") if line.strip()]
    if not lines or not _header(lines[0]):
        return False
    senders = [sender for _, _, sender in _entries(lines) if sender is not None]
    return 3 * sum(map(bool, senders)) > len(senders) and (len(set(filter(None, senders))) > 1 or all(senders[1:]))


def read(text: str) -> Draft:
    draft, turns, headers = Draft(), list[chatlogs.Turn](), []
    lines: list[str] = []
    for header, words, sender in _entries(text.split("\n")):
        if header:
            lines = []
            if sender:
                turns.append(chatlogs.Turn(sender, None, lines))
                headers.append(header)
            else:
                draft.left_out.append(NOTICE)
        lines.append(words)
    day_first = day_comes_first(header["date"] for header in headers)
    times = [_when(header, day_first, draft) for header in headers]
    for place, piece in chatlogs.messages(turns):
        draft.messages += dated([piece], times[place])
    return draft


def _entries(lines: list[str]) -> Iterator[tuple[re.Match[str] | None, str, str | None]]:
    """Each line's header, words and sender. A notice's sender is empty, and a further line has none."""
    for line in lines:
        if not (header := _header(line)):
            yield None, line, None
            continue
        sender = SENDER.match(header.string, header.end())
        words = DIRECTION_MARKS.sub("", line)[(sender or header).end() :]
        yield header, words, sender["name"] if sender else ""


def _header(line: str) -> re.Match[str] | None:
    start = DIRECTION_MARKS.sub("", line[:300]).translate(SPACES)
    return next(filter(None, (pattern.match(start) for pattern in HEADERS)), None)


def _when(header: re.Match[str], day_first: bool | None, draft: Draft) -> Dated:
    day = "-".join(f"{int(number):02}" for number in re.findall(r"\d+", year_first(header["date"], day_first)))
    before, after = header["before"].strip(" ,،."), re.sub(r"\. ?", "", header["after"]).strip()
    hour = int(header["hour"])
    if (before or after) and hour <= 12 and (hour := _hour(before, hour, after)) < 0:
        draft.unread.append(MemfsError(f"Cannot read the time of day in {header[0].strip(' -–')!r}."))
        return draft.when(day)
    return draft.when(f"{day}T{hour:02}:{int(header['minute']):02}:{int(header['second'] or 0):02}")


@lru_cache(maxsize=1024)
def _hour(before: str, hour: int, after: str) -> int:
    """On a clock of 24 hours, or -1. The words around it may be "p. m." in any language."""
    moment = in_any_language(f"2000-01-01 {before} {hour}:30 {after}")
    return moment.hour if moment else -1
