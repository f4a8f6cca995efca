"""The values in a run of words, each with its type: a day, a sum of money, a name."""

import re
from typing import NamedTuple

from memfs.distill.statements.matters import matter
from memfs.distill.statements.nouns import DETERMINERS, KIN, PREPOSITIONS, Words, head, is_name
from memfs.distill.statements.tools import POSSESSIONS
from memfs.english.dates import MONTH, WEEKDAY
from memfs.english.kinds import kind_of, spelling
from memfs.english.lexicon import is_a, is_known
from memfs.english.normal import NUMBERS, normal_words, singular
from memfs.english.words import listed
from memfs.facts.outlines import Value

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
# Kinds whose members are everyday words too: "a short walk", "the morning train".
ADJECTIVAL = listed("length tone color") | {"time of day", "hot drink", "transport", "job", "dwelling"}
NAMED = KIN | listed("called named name")
LABELLED = listed("lot gate building block room zone wing level floor hall section group tier desk bay spot unit")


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
    """The members of kinds of which one is held at a time. After "called" or "my cat is", a name is only a name."""
    found, at = [], 0
    while at < len(line):
        sizes = (size for size in (3, 2, 1) if at + size <= len(line) and spelling(" ".join(line[at : at + size])))
        size = next(sizes, 0)
        kind = (
            kind_of(line[at : at + size]) if not NAMED & {head([word]) for word in line[max(0, at - 3) : at]} else None
        )
        if (
            kind
            and kind.exclusive
            and kind.name not in ADJECTIVAL
            and (kind.name not in POSSESSIONS or {"I", "my"} & set(line))
        ):
            value = Value(kind.name, " ".join(normal_words(" ".join(line[at : at + size]))))
            found.append(Found(value, at, at + size, preposition_before(line, at)))
        at += size or 1
    return found


def preposition_before(line: Words, at: int) -> str:
    return next((word for word in reversed(line[:at]) if word in PREPOSITIONS | {"not"}), "")


def _measure_at(line: Words, at: int) -> Found | None:
    text, before = " ".join(line[at : at + 8]), line[at - 1] if at else ""
    type, match = next(((type, match) for type, pattern in MEASURES if (match := pattern.match(text))), ("", None))
    if not match or (type == "number" and _is_model(before)) or (type == "frequency" and before in DETERMINERS):
        return None
    end, noun = at + len(match[0].split()), ""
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
