"""What a later fact means for an earlier one. A wrong replacement is worse than a missed one."""

import re
from enum import Enum, auto

from memfs.facts import places
from memfs.facts.keys import Key, key_of, wording, words
from memfs.records import Fact

CHANGE = re.compile(
    r"\b(now|nowadays|these days|instead|any ?more|no longer|moved|relocated|switched|changed|promoted|upgraded|"
    r"became|renamed)\b",
    re.I,
)
# "Switched from Vim" and "sold the Honda" name no attribute, so they end that value under any other.
VAGUE = frozenset({"use", "has"})
# Giving a thing up does not end these.
OUTLASTING = frozenset({"like", "allergy", "birthplace", "origin", "know", "want"})
DETAIL = 2  # a restatement with more new words than this says something of its own
FILLER = frozenset(words("still now currently really also is are was has have been in at to of for and i am user"))


class Verdict(Enum):
    UNRELATED = auto()
    REPEATS = auto()
    REPLACES = auto()
    RIVALS = auto()


def judge(old: Fact, new: Fact) -> Verdict:
    if old.project != new.project:
        return Verdict.UNRELATED
    before, after = key_of(old), key_of(new)
    if wording(old.text) == wording(new.text) and (not before or not after or before.subject == after.subject):
        return Verdict.REPEATS if _same_occasion(old, new) else Verdict.UNRELATED
    if not before or not after or before.subject != after.subject:
        return Verdict.UNRELATED
    if _ends(old, new, before, after):
        return Verdict.REPLACES
    if before == after:
        return _on_one_key(old, new, after)
    # "Switched to Zed" may or may not be about "uses Vim at work".
    vaguer = before.attribute == after.attribute and not (before.scope and after.scope)
    changed = new.mode == "one" and old.mode != "end" and CHANGE.search(new.text) and value_of(old) != value_of(new)
    return Verdict.RIVALS if vaguer and changed else Verdict.UNRELATED


def value_of(fact: Fact) -> tuple[str, ...]:
    """Where a key was given without a value, the sentence stands for it."""
    text = fact.value or fact.text
    return (wording(text),) if fact.kind == "command" else words(text) or (text,)


def ended_by(fact: Fact) -> frozenset[str]:
    """The words of the value that this fact says is over."""
    return frozenset(words(fact.previous or (fact.value if fact.mode == "end" else None) or ""))


def _same_occasion(old: Fact, new: Fact) -> bool:
    return new.kind != "event" or not old.valid_at or not new.valid_at or old.valid_at == new.valid_at


def _ends(old: Fact, new: Fact, before: Key, after: Key) -> bool:
    if old.mode == "end" or (after.scope and before.scope != after.scope and (before.scope or new.mode == "end")):
        return False
    if new.mode == "end" and not new.value:
        return before.attribute == after.attribute
    over, held = ended_by(new), frozenset(value_of(old))
    if not over or not old.value or (new.mode != "end" and value_of(old) == value_of(new)):
        return False
    if before.attribute == after.attribute:
        # "No longer drinks coffee" ends "drinks black coffee", but not the other way round.
        return over <= held or (held <= over and new.mode != "end")
    vague = after.attribute in VAGUE or before.attribute in VAGUE
    return vague and over <= held and old.kind != "event" and not {before.attribute, after.attribute} & OUTLASTING


def _on_one_key(old: Fact, new: Fact, key: Key) -> Verdict:
    was, now = value_of(old), value_of(new)
    if (old.mode == "end") != (new.mode == "end"):
        resumed = old.mode == "end" and (not old.value or set(was) <= set(now))
        return Verdict.REPLACES if resumed else Verdict.UNRELATED
    if was == now:
        return Verdict.REPEATS if _same_occasion(old, new) and not _adds_detail(old, new) else Verdict.UNRELATED
    if new.mode in ("many", "end"):
        return Verdict.UNRELATED
    announced = bool(CHANGE.search(new.text))
    if key.attribute == "home" and old.value and new.value:
        apart = places.apart(old.value, new.value)
        if apart is False:
            return Verdict.UNRELATED
        if apart is None and not announced:
            return Verdict.RIVALS
    narrower = old.value and new.value and (set(was) < set(now) or set(now) < set(was))
    return Verdict.RIVALS if new.mode == "unsure" or (narrower and not announced) else Verdict.REPLACES


def _adds_detail(old: Fact, new: Fact) -> bool:
    """A merge shows the earlier wording alone, so it must not hide what only the later one says."""
    if new.edited or new.kind == "command":
        return False
    added = set(words(new.text)) - set(words(old.text)) - FILLER - set(words(new.subject or ""))
    names = {word for token in new.text.split()[1:] if not token.islower() for word in words(token)}
    return len(added) > DETAIL or bool(added & names)
