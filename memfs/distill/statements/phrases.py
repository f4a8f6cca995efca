"""The phrases after a verb, and the slots that are made of them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.nouns import KIN, PREPOSITIONS, SEVERAL, Words, head, is_name
from memfs.distill.statements.tokens import WHEN
from memfs.english.dates import MONTH, WEEKDAY
from memfs.english.normal import NUMBERS
from memfs.english.words import ARTICLES, PARTICLES, POSSESSIVES, listed
from memfs.records.facts import Mode

NUMBER = rf"(?:[$€£¥~v-]?\d|(?:{'|'.join(NUMBERS)}|fifteen|twenty|thirty|forty|fifty|sixty|ninety|once|twice)\b)"
MEASURES = {
    "time": re.compile(r"(?:\d\d?(?::\d\d)? ?[ap]\.?m\b|\d\d?:\d\d|noon|midnight|\w+ o'clock|half past)", re.I),
    "day": re.compile(
        rf"(?:(?:next|this|every) )?(?:{WEEKDAY}|(?:the )?\d\d?(?:st|nd|rd|th)\b(?! [a-np-z])|"
        rf"\d\d? {MONTH}\b|{MONTH}\b|"
        r"\d{4}-\d\d-\d\d|week(?:end|day)s\b)"
    ),
    "frequency": re.compile(rf"(?:(?:dai|week|month|year|night|quarter|hour|biweek|annual)ly$|every {NUMBER})"),
    "amount": re.compile(rf"(?:(?:about|around|roughly|nearly|over|under) )?{NUMBER}", re.I),
}
NUMBERED_NAME = re.compile(r"\d[A-Z][a-z]{3}")  # 1Password
INSIDE_NAMES = listed("of the and de del van von der da la upon for & 's")
FRESH = listed("new current latest")
DURATION = re.compile(r"\b(?:for|after) (?:\S+ ){0,4}?(?:year|month|week|decade|while|age)s?\b(?: and \w+ \w+s\b)?")
LONGEST_VALUE = 14


@dataclass(frozen=True, slots=True)
class Slots:
    subject: tuple[str, ...]
    attribute: str
    value: str | None
    mode: Mode
    previous: str | None = None
    scope: str = ""


class Phrase(NamedTuple):
    preposition: str  # empty for the object
    words: tuple[str, ...]


# Reads a clause with one of its verbs, given the phrases after the verb.
Frame = Callable[[Clause, list[Phrase]], Slots | None]


def phrases(rest: Words) -> list[Phrase]:
    """Split at prepositions, and stop at a comma unless a list goes on. "Of" belongs to the noun before it."""
    found = [Phrase("", ())]
    for at, word in enumerate(rest):
        if word in (",", ";"):
            if rest[at + 1 : at + 2] == ("not",):
                found.append(Phrase("instead-of", tuple(rest[at + 2 :])))
                break
            if word == ";" or "and" not in rest[at:]:
                break
        if word in PREPOSITIONS | {"when"} and (word != "of" or not found[-1].words):
            found.append(Phrase(word, ()))
        else:
            found[-1] = Phrase(found[-1].preposition, (*found[-1].words, word))
    return [phrase for phrase in found if phrase.words and not PARTICLES.issuperset(phrase.words)]


def undated(rest: Words) -> tuple[str, ...]:
    """Without the words that say when it happened."""
    return _without(WHEN, timeless(rest))


def timeless(rest: Words) -> tuple[str, ...]:
    """Without the words that say for how long."""
    return _without(DURATION, rest)


def _without(pattern: re.Pattern[str], rest: Words) -> tuple[str, ...]:
    line = " ".join(word.replace(" ", "\0") for word in rest)
    return tuple(word.replace("\0", " ") for word in pattern.sub("", line).split(" ") if word)


def after(parts: list[Phrase], *prepositions: str) -> tuple[str, ...]:
    return next((phrase.words for phrase in parts if phrase.preposition in prepositions), ())


def spelt(words: Words) -> str:
    return " ".join(words).replace(" 's", "'s").replace(" ,", ",")


def bare(words: Words) -> tuple[str, ...]:
    """Without a leading article, possessive or "new"."""
    at = 0
    while at < len(words) - 1 and words[at] in ARTICLES | POSSESSIVES | FRESH | {"old"}:
        at += 1
    return tuple(words[at:])


def value(words: Words) -> str | None:
    return spelt(bare(words)) if 0 < len(words) <= LONGEST_VALUE else None


def name_at(words: Words) -> tuple[str, ...]:
    """The proper name that the words begin with."""
    words, end = bare(words), 0
    for at, word in enumerate(words):
        if is_name(word) or (end and (word[0].isdigit() or word == "'s" or (word == "I" and at == len(words) - 1))):
            end = at + 1
        elif not end or word not in INSIDE_NAMES:
            break
    return words[:end]


def whole_name(words: Words) -> tuple[str, ...]:
    """The words, if they are a name and no more: "Acme", but not "an Acme fan club"."""
    return name if (name := name_at(words)) == bare(words) else ()


def measure(words: Words) -> str | None:
    """Whether the words give a time, a day, a frequency or an amount."""
    text = " ".join(words)
    if NUMBERED_NAME.match(text):
        return None
    return next((name for name, pattern in MEASURES.items() if pattern.match(text)), None)


def scope(parts: list[Phrase], *used: Words) -> str:
    """The phrases that limit a statement, such as "at work" and "for the backend"."""
    limits = (
        phrase
        for phrase in parts
        if phrase.preposition not in ("", "instead-of", "from", "since", "than", "over", "as")
        and phrase.words not in used
        and phrase.words[0] not in ("everything", "all")
    )
    return " ".join(spelt(bare(phrase.words)) for phrase in limits)


def mode_of(clause: Clause, plain: Mode, changed: Mode = "one") -> Mode:
    """`plain` is how the attribute behaves with no cue, and `changed` how it does with "now" or "switched"."""
    if clause.negated:
        return "end"
    if clause.cues.added:
        return "many"
    mode = changed if clause.cues.changed else plain
    # Two statements about "my friend" may be about two friends.
    return "unsure" if mode == "one" and len(clause.subject) == 2 and _one_of_several(clause) else mode


def _one_of_several(clause: Clause) -> bool:
    noun = head(clause.subject)
    return clause.subject[0] in ARTICLES | POSSESSIVES and noun in SEVERAL - KIN - {"project"}


def slots(
    clause: Clause, attribute: str, words: Words, plain: Mode, changed: Mode = "one", limit: str = ""
) -> Slots | None:
    """The usual reading: the clause's subject has this value, in place of any that follows "instead of"."""
    held = value(words)
    previous = value(after(phrases(clause.rest), "instead-of"))
    return Slots(clause.subject, attribute, held, mode_of(clause, plain, changed), previous, limit) if held else None
