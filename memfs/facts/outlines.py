"""Changes that no key catches: "logs are kept for 30 days", then "log retention is 90 days now".

An outline is a statement without its grammar: what it is about, and its values with their types. A statement that
announces a change replaces one that is about the same thing and has another value of the same type.
"""

import json
from enum import Enum, IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from memfs.english import places

SCHEDULE = frozenset({"day", "time", "frequency"})
AMOUNTS = frozenset({"number", "count", "money", "duration", "mass", "distance", "volume", "data", "share", "heat"})
NAME, PLACE, PLAIN = "name", "place", "plain"
IS = "is"  # the role of a value that says who or which the subject is
# "The staging port" is one of several, so a later "the port" need not mean it.
QUALIFIERS = frozenset(
    "work home personal office staging production dev test local backup secondary spare emergency weekend weekday "  # noqa: SIM905
    "summer winter holiday travel guest return old first second last next other minimum read write".split()
)
# After "the small room", "the main room" is another one.
SINGLING = frozenset(
    {"main", "primary", "default", "regular", "standard", "usual", "limit", "daily", "weekly", "monthly"}
)
# Either may be left out, but a statement with one is not about the other: "the team lead", "the project lead".
CONTRASTS = [
    frozenset(group.split())
    for group in (
        "team project company",
        "hourly daily weekly monthly annual",
        "app server platform system network tool service job",
        "lesson practice appointment meet",
        "number code version address account",
        "default limit total",
        "fee price deposit",
    )
]


class Cue(IntEnum):
    NONE = 0
    NOW = 1  # "now" may also announce one more of something
    CHANGE = 2  # "switched", "instead"


class Match(Enum):
    NONE = auto()
    POSSIBLE = auto()
    LIKELY = auto()  # the later one says less, so it counts only if it fits no other fact
    CERTAIN = auto()


class Value(NamedTuple):
    type: str  # of a measure, or NAME, PLACE, PLAIN, or a kind of thing such as "editor"
    text: str
    role: str = ""  # the rate of an amount, or how a name takes part: "with", "at", "by"

    @property
    def measures(self) -> bool:
        return self.type in SCHEDULE or self.type in AMOUNTS


class Outline(NamedTuple):
    speaker: str  # empty unless it says "I" or "my"
    others: frozenset[str]  # the other people whom it is about
    about: frozenset[str]
    core: frozenset[str]  # the heads of its phrases, which a restatement cannot leave out
    loose: frozenset[str]  # words that any wording might use or leave out, such as "team" and "size"
    values: tuple[Value, ...]
    ended: tuple[Value, ...] = ()
    cue: Cue = Cue.NONE
    adds: bool = False  # one of many, as with "likes" and "supports"
    partial: bool = False  # the sentence says something else too

    def stored(self) -> str:
        sets = (" ".join(sorted(words)) for words in (self.others, self.about, self.core, self.loose))
        flags = (int(self.cue), int(self.adds), int(self.partial))
        return json.dumps(
            [self.speaker, *sets, self.values, self.ended, *flags], ensure_ascii=False, separators=(",", ":")
        )


@lru_cache(maxsize=4096)
def loaded(stored: str | None) -> Outline | None:
    """None for what cannot be read, such as a purged one."""
    try:
        speaker, *sets, values, ended, cue, adds, partial = json.loads(stored or "")
        others, about, core, loose = (frozenset(words.split()) for words in sets)
        values, ended = (tuple(Value(*map(str, value)) for value in side) for side in (values, ended))
        return Outline(str(speaker), others, about, core, loose, values, ended, Cue(cue), bool(adds), bool(partial))
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
        return None


def tokens(outline: Outline) -> tuple[list[tuple[str, ...]], list[tuple[str, ...]]]:
    """What it offers and seeks. Only a change seeks, so statements that merely share a word are never compared."""
    named = [value for value in outline.values if not value.measures]
    kinds: list[tuple[str, ...]] = [("kind", value.type) for value in named if _is_kind(value)]
    sorts = {value.measures for value in outline.values}
    offers = [("about", str(sort), word) for sort in sorts for word in outline.core | outline.loose] + kinds
    offers += [("named", word) for value in named for word in value.text.split()]
    seeks = [("about", str(sort), word) for sort in sorts for word in outline.about or outline.loose] + kinds
    seeks += [("named", word) for value in outline.ended for word in value.text.split()]
    return offers, seeks if outline.cue else []


def match(old: Outline, new: Outline) -> Match:
    """Whether the later statement gives a new value to what the earlier one was about."""
    if not new.cue or (old.speaker and new.speaker and old.speaker != new.speaker):
        return Match.NONE
    changed = _changed(old, new)
    if (
        not changed
        or _of_different_people(old, new, *changed)
        or any(group & (old.loose - new.loose) and group & (new.loose - old.loose) for group in CONTRASTS)
    ):
        return Match.NONE
    found = Match.CERTAIN if _names_old_value(old, new, *changed) else _same_matter(old, new, *changed)
    return Match.POSSIBLE if old.partial and found is not Match.NONE else found


def comparable(was: Value, now: Value) -> bool:
    """Whether one could take the other's place."""
    if was.role and now.role and was.role != now.role:
        return False
    types = {was.type, now.type}
    if was.measures or now.measures:
        return len(types) == 1 or ("number" in types and types <= AMOUNTS | {"time"})
    if PLAIN in types and len(types) > 1:
        return was.role == now.role or {was.role, now.role} == {"", IS}
    return len(types) == 1 or NAME in types


def _of_different_people(old: Outline, new: Outline, was: Value, now: Value) -> bool:
    """Or "my manager is Lena" says who she is, and "my manager switched to Vim" something about her."""
    if (was.role == IS or was.type == "count") and now.role != was.role and new.others - old.others:
        return True
    return bool(old.others - new.others - new.about or new.others - old.others - old.about)


def _is_kind(value: Value) -> bool:
    return not value.measures and value.type not in (NAME, PLACE, PLAIN)


def _changed(old: Outline, new: Outline) -> tuple[Value, Value] | None:
    """The one value that differs. Where two do, as in "5 km on Mondays" and "9 km on Sundays", both may hold."""
    pairs = []
    for now in new.values:
        earlier = [was for was in old.values if comparable(was._replace(role="") if _is_ended(was, new) else was, now)]
        if not earlier and (now.type == "day" or now.type not in SCHEDULE):
            return None
        if earlier and not any(_same(was, now) for was in earlier):
            pairs.append((earlier[0], now))
    return pairs[0] if len(pairs) == 1 or (pairs and all(now.type in SCHEDULE for _, now in pairs)) else None


def _same(was: Value, now: Value) -> bool:
    """Or one lies within the other: Berlin and Germany, "Dr Lund" and "Lund", "May" and "3 May"."""
    one, other = set(was.text.split()), set(now.text.split())
    if was.type == now.type == PLACE:
        return not places.apart(was.text, now.text)
    return one == other or (was.type != "day" and (one < other or other < one))


def _extras(old: Outline, new: Outline, was: Value, now: Value) -> tuple[frozenset[str], frozenset[str]]:
    """What only the earlier one is about, and what only the later one is. "My editor is Zed" says "editor" twice."""
    implied = frozenset(was.type.lower().split() if was.type == now.type or now.type in (NAME, PLAIN) else ())
    implied |= frozenset(now.type.lower().split() if was.type in (NAME, PLAIN) else ())
    said = {word for word in old.about ^ new.about if any(kind.startswith(word) for kind in implied - {NAME})}
    said |= {NAME} if was.role == IS else set()  # to rename a thing is to say anew which it is
    return old.about - new.about - said, new.about - old.about - said


def _is_ended(was: Value, new: Outline) -> bool:
    held = set(was.text.split())
    return any(held <= (over := set(each.text.split())) or over <= held for each in new.ended)


def _names_old_value(old: Outline, new: Outline, was: Value, now: Value) -> bool:
    if not _is_ended(was, new):
        return False
    left, added = _extras(old, new, was, now)
    shared = old.about & new.about or old.loose & new.loose
    elsewhere = added and (left or old.loose - new.loose) and was.role != IS
    if elsewhere or (old.adds and not shared):
        return False
    return bool(shared) or not (was.measures or was.type == PLACE)


def _loosely(old: Outline, new: Outline, was: Value, now: Value) -> Match:
    """ "The dentist appointment is on Monday", then "my appointment moved to Friday"."""
    nested = new.loose <= old.loose or (not old.about and (old.loose <= new.loose or bool(now.role)))
    if new.about or old.adds or new.adds or not (nested and old.loose & new.loose):
        return Match.NONE
    if old.about and (old.about & QUALIFIERS or was.type != now.type or not new.loose & old.core):
        return Match.POSSIBLE
    return Match.LIKELY


def _same_matter(old: Outline, new: Outline, was: Value, now: Value) -> Match:
    left, added = _extras(old, new, was, now)
    shared, of_a_kind = old.about & new.about, was.type == now.type and _is_kind(was)
    if left and added:
        return Match.NONE
    if not (shared or of_a_kind):
        return _loosely(old, new, was, now)
    if (old.adds or new.adds) and (new.cue < Cue.CHANGE or (old.adds and left)):
        return Match.NONE
    if not shared and not new.about and new.loose - old.loose - {"number", "account", "provider", "plan"}:
        return Match.POSSIBLE  # "I'm on macOS", then "the servers moved to Fedora"
    if not left and not added:
        return Match.CERTAIN
    if added or left & QUALIFIERS or SINGLING & (new.loose - old.loose):
        return Match.POSSIBLE if old.core <= new.about | old.loose else Match.NONE
    if not shared:
        return Match.LIKELY if new.cue is Cue.CHANGE else Match.POSSIBLE
    if left & old.core:
        return Match.NONE
    return Match.LIKELY if was.type == now.type or was.measures else Match.POSSIBLE
