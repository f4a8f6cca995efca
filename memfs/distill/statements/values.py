"""The values in a run of words, each with its type: a day, a sum of money, a name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memfs.distill.statements.matters import matter
from memfs.distill.statements.nouns import DETERMINERS, PREPOSITIONS, Words, head, is_name, kind_of
from memfs.distill.statements.phrases import name_at
from memfs.distill.statements.tools import POSSESSIONS
from memfs.english.dates import MONTH, WEEKDAY
from memfs.english.lexicon import is_a, is_known
from memfs.english.normal import NUMBERS, normal_words, singular
from memfs.english.places import is_place
from memfs.english.words import listed
from memfs.facts.outlines import NAME, PLACE, Value

SPELT = "|".join((*NUMBERS, "fifteen twenty thirty forty fifty sixty ninety hundred zero".replace(" ", "|")))
NUMBER = rf"(?:\d[\d,]*(?:\.\d+)*|{SPELT})"
PERIOD = r"(?:second|minute|hour|day|night|week|fortnight|month|quarter|year|sprint)"
DAY = rf"(?:(?i:{WEEKDAY})s?|Mon|Tues?|Wed|Thu(?:rs?)?|Fri|Sat|Sun)"
STREET = "Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Boulevard|Blvd|Way|Square|Court|Place|Close|Terrace"
ADDRESS = "address"
HALF = r"(?: (?:morning|afternoon|evening|night)s?)?"
NTH = r"\d\d?(?:st|nd|rd|th)?"
UNITS = {
    "money": "dollars? euros? bucks quid usd eur gbp yen francs? cents? grand",
    "duration": "ms s secs? seconds? milliseconds? mins? minutes? h hrs? hours? days? nights? weeks? months? years?",
    "mass": "mg mcg g kg kgs kilos? kilograms? grams? milligrams? lbs? stone iu units",
    "distance": "km kilomet(?:er|re)s? miles? met(?:er|re)s? cm mm feet ft inch(?:es)?",
    "volume": "ml l lit(?:er|re)s? gallons? oz ounces?",
    "data": "kb mb gb tb kib mib gib gigs? bytes? mbps gbps",
    "share": "% percent",
    "heat": "°[cf]? degrees?",
    "number": "k m million thousand pounds? x px pt",
}
RATE = rf"(?:(?: (?:an?|per|each|every) |/)(?P<rate>{PERIOD}|mo|yr|min|visit|session|lesson|head|seat)\b)?"
# The first that fits wins. Each must end where a word does.
MEASURES = [
    (type, re.compile(rf"(?:{pattern})(?= |$)", flags))
    for type, pattern, flags in (
        (ADDRESS, rf"\d+[a-zA-Z]? (?:[A-Z]\w+ ){{1,3}}(?:{STREET})\.?", 0),
        ("time", rf"(?:\d\d?(?:[:.]\d\d)?|{SPELT}) ?(?:[ap]\.?m\.?|o'clock)|\d\d?(?::\d\d){{1,2}}|noon|midnight", re.I),
        ("day", rf"(?:every (?:other )?|next )?{DAY}(?: (?:and|,|or|to|through) {DAY})*{HALF}", 0),
        ("day", rf"(?:{NTH} (?:of )?)?(?:mid-)?{MONTH}(?: {NTH})?(?:(?: ,)? \d{{4}})?|\d{{4}}-\d\d-\d\d|Q[1-4]", 0),
        ("day", r"\d\d?(?:st|nd|rd|th)(?: of (?:the|each|every) month|$)|\d\d?/\d\d?(?:/\d+)?", 0),
        ("day", r"(?:first|last|end|middle)(?: day)? of (?:the|each|every) month", 0),
        ("frequency", rf"(?:once|twice|{NUMBER} times|\dx) (?:(?:an?|per|every) {PERIOD}|daily|weekly)", re.I),
        ("frequency", rf"every (?:other |{NUMBER} )?{PERIOD}s?|(?:bi-?)?(?:dai|night|week|month|quarter|hour)ly", re.I),
        ("frequency", r"yearly|annually|fortnightly", re.I),
        ("money", rf"[$€£¥]{NUMBER}(?:[km]| million)?{RATE}", re.I),
        *(
            (type, rf"(?:{NUMBER}|half an)[ -]?(?:{units.replace(' ', '|')}){RATE}", re.I)
            for type, units in UNITS.items()
        ),
        ("duration", r"an? (?:hour|week|month|year|minute)(?: and a half)?", 0),
        ("number", r"\+?\d[\d-]{2,}(?: \d[\d-]+)+|\d[\d.:/-]*\d|v\d[\d.]*|\d+(?:st|nd|rd|th)|\d+[A-Z]|[A-HJ-Z]\d*", 0),
        ("number", rf"{NUMBER}|(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth)(?= [a-z])", re.I),
    )
]
HOURS = re.compile(r"(?:1?\d(?::\d\d)?(?:[ap]m)?)(?: to |-)(?:1?\d(?::\d\d)?(?:[ap]m)?)(?=$| on )")
TRAILING_RATE = re.compile(rf"(?:an?|per|each|every) {PERIOD}$")
ROLES = {"with": "with", "by": "by", "at": "at", "in": "at", "on": "at", "for": "for", "about": "about"}
# Kinds whose members are everyday words too: "a short walk", "the morning train".
ADJECTIVAL = listed("length tone color") | {"time of day", "hot drink", "transport", "job", "dwelling"}
LABELLED = listed("lot gate building block room zone wing level floor hall section group tier desk bay spot unit")
# Their members say little about a name: "Saffron House" is no dwelling, and Sony makes many things.
UNTELLING = ADJECTIVAL | {"company", "pastime"}


class Found(NamedTuple):
    value: Value
    start: int
    end: int
    preposition: str  # the nearest one before it
    noun: str = ""  # what it counts or numbers: "8 engineers", "room 12"


def measures(line: Words) -> list[Found]:
    found: list[Found] = []
    at = 0
    while at < len(line):
        if measure := _measure_at(line, at):
            found.append(measure)
        at = measure.end if measure else at + 1
    return found


def names(line: Words) -> list[Found]:
    """Proper names, identifiers and the members of known kinds."""
    return list(_names(line))


def preposition_before(line: Words, at: int) -> str:
    return next((word for word in reversed(line[:at]) if word in PREPOSITIONS | {"not"}), "")


def _measure_at(line: Words, at: int) -> Found | None:
    text, before = " ".join(line[at : at + 8]), line[at - 1] if at else ""
    type, match = next(((type, match) for type, pattern in MEASURES if (match := pattern.match(text))), ("", None))
    if not match or (type == "number" and _is_model(before)) or (type == "frequency" and before in DETERMINERS):
        return None
    end, noun = at + len(match[0].split()), ""
    if before != "from" and (hours := HOURS.match(text)):
        return Found(
            Value("time", hours[0].replace("-", " to ")), at, at + len(hours[0].split()), preposition_before(line, at)
        )
    if type == "duration" and match[0].startswith("a") and at > 1 and before not in PREPOSITIONS:
        return None  # a rate, as in "nine pages a week"
    if type == "number":
        type, noun = _numbered(line, at, end)
    if line[at][0].isupper() and type in ("number", "count") and noun not in LABELLED:
        return None  # "gate B" is numbered, and "vitamin B" named
    if (
        end < len(line)
        and is_name(line[end])
        and type not in ("day", "time")
        and {"a", "an"} & set(line[max(0, at - 3) : at])
    ):
        return None  # "a 2019 Honda"
    if line[at] == "one" and type in ("number", "time"):
        return None
    rate = match.groupdict().get("rate") or ""
    said = (
        match[0][: match.start("rate")].rstrip("/ ").removesuffix(" a").removesuffix(" an").removesuffix(" per")
        if rate
        else match[0]
    )
    role = "".join(matter([noun])) if type == "count" else rate[:2].replace("yr", "ye")
    value = Value(type, " ".join(normal_words(said.removeprefix("every "))), role)
    return Found(value, at, end, preposition_before(line, at), noun)


def _is_model(word: str) -> bool:
    """The 9 of "Pixel 9" is part of a name, while that of "Java 9" is a version."""
    kind = kind_of([word]) if word else None
    return bool(kind and kind.name in POSSESSIONS)


def _numbered(line: Words, at: int, end: int) -> tuple[str, str]:
    before = line[at - 1] if at else ""
    run = list(line[end : end + 2])
    nouns = run[: next((n for n, word in enumerate(run) if not _is_noun(word)), len(run))]
    ordinal = line[at].endswith(("st", "nd", "rd", "th"))
    if nouns and not _is_noun(before) | ordinal:
        return "count", nouns[-1]
    if nouns and ordinal:
        return "number", nouns[0]
    if before in ("at", "by", "until", "around") and (line[at].isalpha() or (line[at].isdigit() and len(line[at]) < 3)):
        return "time", ""
    return "number", before if _is_noun(before) else ""


def _is_noun(word: str) -> bool:
    function = word in PREPOSITIONS | DETERMINERS | {"and", "but", "not", "up", "down", "back", "me"}
    return word.isalpha() and not function and (is_a("noun", singular(word)) or not is_known(word))


def _names(line: Words) -> Iterator[Found]:
    at = 0
    while at < len(line):
        name = _name_at(line[at:]) or _uncapitalised(line, at)
        if name:
            kind, text = kind_of(name), " ".join(name)
            kind = None if kind and kind.name in UNTELLING and is_name(text) else kind
            type = PLACE if is_place(text) else "email" if "@" in text[1:] else kind.name if kind else NAME
            preposition = preposition_before(line, at)
            role = "" if kind and type != PLACE else ROLES.get(preposition, "")
            yield Found(Value(type, " ".join(normal_words(text)), role), at, at + len(name), preposition)
        at += len(name) or 1


def _uncapitalised(line: Words, at: int) -> Words:
    """The "helix" of "switched to helix"."""
    word = line[at].title()
    kind = kind_of([word]) if at == len(line) - 1 and line[at - 1] not in DETERMINERS else None
    plain = is_a("verb", line[at]) or is_a("adj", line[at])
    return [word] if kind and kind.exclusive and kind.name not in ADJECTIVAL and not plain else ()


def _name_at(line: Words) -> Words:
    word = line[0]
    for size in (3, 2):
        if len(line) >= size and kind_of(line[:size]) not in (None, kind_of(line[1:size]), kind_of(line[: size - 1])):
            return line[:size]
    if is_name(word):
        name = name_at(line)
        return name[: name.index("'s")] if "'s" in name[:-1] else name
    if len(word) > 3 and re.search(r"\w[./@_:]\w|^[/#@~]|[a-z]-?\d", word):
        return line[:1]
    kind = kind_of(line[:1])
    last = len(line) == 1 or not _is_noun(line[1]) or head(line[1:2]) in ("zone", "time")
    return line[:1] if kind and (last or kind.name not in ADJECTIVAL) and kind.name != "job" else ()
