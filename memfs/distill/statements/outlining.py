"""From a sentence to its outline. People spread a change over several clauses: "Got a raise, I'm on 78k now"."""

import logging
import re
from dataclasses import replace
from functools import lru_cache

from memfs.distill.statements.parts import Part, part_of
from memfs.distill.statements.slots import LONGEST, read
from memfs.distill.statements.tokens import DOUBTED, cues_of, tokens
from memfs.english.dates import MONTH, WEEKDAY
from memfs.facts.outlines import IS, PLAIN, SCHEDULE, Cue, Outline, comparable

MOST_WORDS = 6  # in what it is about; no later sentence repeats more
BREAK = re.compile(
    rf"[.!;:] |, (?!\d{{4}}\b|{WEEKDAY}|{MONTH} \d)|\s?[—–]\s?| --? | (?:but|so|because|which|and then) "
    rf"| and (?=(?:I|i|we|it|now|my|our|the|they|am|have|just|then|went|got|took|bought|[a-z]+ed)\b(?<!and I))"
    r"| and (?=[a-z]+ (?:at|in|on|to|an?|for|with)\b)"
)
INSTEAD = re.compile(r"\b(?:instead|rather than|no longer|any ?more|used to)\b", re.I)
NOW = re.compile(
    r"\b(?:actually|correction|updated?|turns out|scratch that|change of plans?|i was wrong|i misspoke|"
    r"my mistake|(?:got|had) (?:that|it) wrong|i meant|was \S+(?=\))|previously|formerly|(?:up|down) from|different|"
    r"new|lately|as of|starting|from next|effective|started|these days|revised|(?:the|my|our) latest|"
    r"since (?:the|my|our|i|we))\b",
    re.I,
)
# Their keys have guards of their own: one place may lie in another, and one job beside another.
KEYED = frozenset({"home", "employer"})


@lru_cache(maxsize=256)
def outline(text: str, speaker: str, lead: str = "") -> Outline | None:
    """`lead` is what the message said just before, where a "Correction:" may stand."""
    parts = _parts(text, speaker)
    giving = _giving(parts)
    if not giving:
        return None
    main = _in_context(giving[-1] if any(part.changes for part in parts) else giving[0], parts)
    ended = (*main.ended, *(value for part in parts if not part.values for value in part.ended))
    slots = read(text, speaker).slots
    if len(main.about) > MOST_WORDS or (slots and slots.attribute in KEYED and _is_housed(main, slots.subject)):
        return None
    return Outline(
        speaker if main.own else "",
        frozenset(main.others),
        frozenset(main.about),
        frozenset(main.core),
        frozenset(main.loose),
        main.values,
        ended,
        _cue(main, bool(ended), text, lead),
        main.adds,
        partial=sum(part.states and not part.leans for part in giving) > 1,
    )


def is_one_change(first: str, second: str, speaker: str) -> bool:
    """Whether two statements are halves of one: an end and its successor, or a change and its result."""
    before, after = _parts(first, speaker), _parts(second, speaker)
    if len(before) != 1 or not after or len(giving := _giving([*before, *after])) != 1:
        return False
    main = giving[0]
    other = before[0] if main is not before[0] else after[0]
    if any(comparable(over, value) for over in other.ended for value in main.values):
        return not (main.about and other.about) or bool(set(main.about) & set(other.about))
    return other is before[0] and _explains(other, main)


def _parts(text: str, speaker: str) -> list[Part]:
    if len(text) > LONGEST or "?" in text[-3:] or " said: " in text or DOUBTED.search(text):
        return []
    cues = cues_of(text)
    if cues.bygone:
        return []
    try:
        lines = [tokens(piece, speaker) for piece in _pieces(" ".join(text.split()))]
        return [part_of(line, cues) for line in lines if line]
    except (IndexError, ValueError):
        logging.getLogger("memfs").warning("A statement could not be parsed, and is kept without an outline.")
        return []


def _pieces(text: str) -> list[str]:
    pieces, start = [], 0
    for joint in BREAK.finditer(text):
        piece = text[start : joint.start()]
        abbreviated = joint[0] == ". " and piece.endswith(("Dr", "Mr", "Mrs", "Ms", "St", "Prof"))
        if not abbreviated and not (joint[0] == " and " and len(piece.split()) < 3 and "ed " not in piece):
            pieces.append(piece)
            start = joint.end()
    return [piece for piece in (*pieces, text[start:]) if piece.strip(" .!")]


def _giving(parts: list[Part]) -> list[Part]:
    """The parts that give a value. Beside a definite one, "it's great" and "so much faster" are remarks."""
    giving = [part for part in parts if part.values]
    definite = [part for part in giving if part.values[0].type != PLAIN]
    chosen = definite or giving[:1]
    stating = [part for part in chosen if part.states]
    return stating or chosen[-1:]


def _explains(earlier: Part, main: Part) -> bool:
    needy = main.leans or not main.about
    return bool(earlier.about or earlier.loose) and (earlier.changes or earlier.begins) and needy


def _in_context(main: Part, parts: list[Part]) -> Part:
    """A clause that does not say what it is about takes that from the one before."""
    earlier = [part for part in parts[: parts.index(main)] if part.about or part.loose]
    if not earlier or (main.about and not main.leans):
        return main
    before = earlier[-1]
    if not (main.leans or _explains(before, main)) or (main.about and not before.states):
        return main
    return replace(
        main,
        about=(*before.about, *main.about),
        core=before.core or main.core,
        loose=(*before.loose, *main.loose),
        others=before.others,
        values=tuple(
            value._replace(role="") if value.role == IS and before.changes else value for value in main.values
        ),
        own=before.own or main.own,
        changes=main.changes or before.changes,
        begins=main.begins or before.begins,
    )


def _is_housed(main: Part, subject: tuple[str, ...]) -> bool:
    return not main.values[0].measures and (subject[0] in ("I", "my") or not main.values[0].type.islower())


def _cue(main: Part, ends: bool, text: str, lead: str) -> Cue:
    cues, first = cues_of(text), main.values[0]
    passing = cues.passing and (first.type in SCHEDULE or not (main.changes or main.begins) or " for " in text)
    # In "kept for a month" and "valid until May" the limit is the value.
    passing = passing and not ({"keep", "end"} & set(main.about) and first.type in ("duration", "day"))
    if (passing and not re.search(r"\b(?:as of|effective) to", text, re.I)) or (cues.added and first.type != "count"):
        return Cue.NONE
    if main.changes or ends or INSTEAD.search(text):
        return Cue.CHANGE
    # "My hair is long", then "my hair is curly now": plain words need not exclude each other.
    announced = cues.changed or main.begins or NOW.search(f"{lead} {text}")
    return Cue.NOW if announced and (first.type != PLAIN or first.role) else Cue.NONE
