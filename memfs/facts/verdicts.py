"""What a later fact means for an earlier one. A wrong replacement is worse than a missed one."""

import json
import re
from dataclasses import replace
from enum import Enum, auto

from memfs.english import places
from memfs.english.cues import SO_FAR
from memfs.english.normal import normal_words
from memfs.facts import outlines
from memfs.facts.keys import Key, key_of, wording
from memfs.facts.outlines import Match
from memfs.records import Fact

# Narrower than `english.cues`, and fixed: what a vault holds is settled by these words.
CHANGE = re.compile(
    r"\b(now|nowadays|these days|instead|any ?more|no longer|moved|moving|relocated|settled|switched|changed|"
    r"promoted|upgraded|became|renamed|been living)\b",
    re.I,
)
# "Switched from Vim" and "sold the Honda" name no attribute, so they end that value under any other.
VAGUE = frozenset({"use", "has"})
# These end only under their own attribute: to stop using Figma is not to stop liking it, or working there.
OUTLASTING = frozenset({"like", "allergy", "birthplace", "origin", "know", "speak", "home", "employer", "spouse"})
# Words in which two statements of one key and value may differ and still say the same.
FILLER = frozenset(
    normal_words(
        "still now currently really also always is are was has have been am m ve i we user in at to of for by with as "
        "and where live living based reside work working employed use using like love enjoy set called named these day"
    )
)


class Verdict(Enum):
    UNRELATED = auto()
    REPEATS = auto()
    REPLACES = auto()
    LIKELY = auto()  # it replaces this fact if it fits no other
    RIVALS = auto()


CLOSING = (Verdict.REPLACES, Verdict.LIKELY)


def judge(old: Fact, new: Fact) -> Verdict:
    """Where the writer has read both, it alone says what replaces what: the rules find only exact repeats."""
    if not (old.job or new.job) or (old.job and new.origin in ("agent", "person")):
        return _by_rules(old, new)
    if old.origin == "local" or new.origin == "local":
        settled = old.job and new.theme is not None
        return Verdict.REPLACES if not settled and _by_rules(old, new) is Verdict.REPLACES else Verdict.UNRELATED
    same = old.project == new.project and wording(old.text) == wording(new.text) and _same_occasion(old, new)
    return Verdict.REPEATS if same and not (old.into or new.into) else Verdict.UNRELATED


def _by_rules(old: Fact, new: Fact) -> Verdict:
    """A correction keeps a fact's place in time, so its former wordings count where its new one says less."""
    verdict = _by_wording(old, new)
    if verdict in (Verdict.REPEATS, Verdict.REPLACES) or not (old.former or new.former):
        return verdict
    later = [new, *(each for each, _ in former_wordings(new))]
    found = {_by_wording(old, each) for each in later}
    for earlier, past in former_wordings(old):
        if past or not old.key:
            found |= {_by_wording(earlier, each) for each in later}
        elif key_of(earlier) != key_of(old) and any(_by_wording(earlier, each) in CLOSING for each in later):
            found.add(Verdict.RIVALS)  # it is about something else now, so a person decides
    return next((each for each in (*CLOSING, Verdict.RIVALS) if each in found), Verdict.UNRELATED)


def former_wordings(fact: Fact) -> list[tuple[Fact, bool]]:
    """The fact as it was before each correction, and whether it had been replaced by then."""
    loaded = [(slots, slots.pop("past")) for slots in map(json.loads, fact.former)]
    return [(replace(fact, **slots, former=()), past) for slots, past in loaded]


def _by_wording(old: Fact, new: Fact) -> Verdict:
    verdict = _verdict(old, new)
    if verdict in (Verdict.UNRELATED, Verdict.RIVALS) and old.project == new.project:
        verdict = _by_outline(old, new) or verdict
    return Verdict.RIVALS if verdict in CLOSING and old.compound else verdict


def _by_outline(old: Fact, new: Fact) -> Verdict | None:
    before, after = outlines.loaded(old.outline), outlines.loaded(new.outline)
    found = outlines.match(before, after) if before and after else Match.NONE
    return {Match.CERTAIN: Verdict.REPLACES, Match.LIKELY: Verdict.LIKELY, Match.POSSIBLE: Verdict.RIVALS}.get(found)


def announces_change(fact: Fact) -> bool:
    return bool(fact.previous or CHANGE.search(SO_FAR.sub("", fact.text)))


def _verdict(old: Fact, new: Fact) -> Verdict:
    if old.project != new.project:
        return Verdict.UNRELATED
    before, after = key_of(old), key_of(new)
    if wording(old.text) == wording(new.text) and (not before or not after or before.subject == after.subject):
        return Verdict.REPEATS if _same_occasion(old, new) else Verdict.UNRELATED
    if not before or not after:
        return Verdict.UNRELATED
    if before != after and after.gist and before.gist == after.gist and new.mode == "one" and old.mode != "end":
        return _on_one_key(old, new, after)
    if before.subject != after.subject:
        return Verdict.UNRELATED
    if _ends(old, new, before, after):
        return Verdict.REPLACES
    if before == after:
        return _on_one_key(old, new, after)
    # "Switched to Zed" may or may not be about "uses Vim at work".
    vaguer = before.attribute == after.attribute and not (before.scope and after.scope)
    changed = new.mode == "one" and old.mode != "end" and announces_change(new) and value_of(old) != value_of(new)
    return Verdict.RIVALS if vaguer and changed else Verdict.UNRELATED


def value_of(fact: Fact) -> tuple[str, ...]:
    """Where a key was given without a value, the sentence stands for it."""
    text = fact.value or fact.text
    return (wording(text),) if fact.kind == "command" else normal_words(text) or (text,)


def ended_by(fact: Fact) -> frozenset[str]:
    """The words of the value that this fact says is over."""
    return frozenset(normal_words(fact.previous or (fact.value if fact.mode == "end" else None) or ""))


def details(fact: Fact) -> frozenset[str]:
    """The words in which a fact says more than its key."""
    return frozenset(normal_words(fact.text)) - FILLER - frozenset(normal_words(f"{fact.subject} {fact.attribute}"))


def _same_occasion(old: Fact, new: Fact) -> bool:
    return new.kind != "event" or not old.valid_at or not new.valid_at or old.valid_at == new.valid_at


def _ends(old: Fact, new: Fact, before: Key, after: Key) -> bool:
    if old.mode == "end" or (after.scope and before.scope != after.scope and (before.scope or not new.previous)):
        return False
    if new.mode == "end" and not new.value:
        return before.attribute == after.attribute
    over, held = ended_by(new), frozenset(value_of(old))
    if not over or not old.value or (new.mode != "end" and value_of(old) == value_of(new)):
        return False
    if before.attribute == after.attribute:
        # "No longer drinks coffee" ends "drinks black coffee", but not the other way round.
        return over <= held or (held <= over and new.mode != "end")
    attributes = {before.attribute, after.attribute}
    # "Instead of Dr Lund" names the old value outright, under whichever attribute it was filed.
    alike = not set(before.attribute.split()).isdisjoint(after.attribute.split())
    same_purpose = alike or set(before.scope.split()) <= set(normal_words(new.text))
    named = bool(attributes & VAGUE) or (bool(new.previous) and over == held and same_purpose)
    return named and over <= held and not attributes & OUTLASTING


def _on_one_key(old: Fact, new: Fact, key: Key) -> Verdict:
    was, now = value_of(old), value_of(new)
    if (old.mode == "end") != (new.mode == "end"):
        resumed = old.mode == "end" and (not old.value or set(was) <= set(now))
        return Verdict.REPLACES if resumed else Verdict.UNRELATED
    if was == now:
        if _same_occasion(old, new) and not _adds_detail(old, new):
            return Verdict.REPEATS
        # "Now a senior engineer at Acme" changes something that the key does not cover.
        return Verdict.RIVALS if announces_change(new) and _adds_detail(new, old) else Verdict.UNRELATED
    if new.mode in ("many", "end"):
        return Verdict.UNRELATED
    if new.keyed and new.mode == "one":
        return Verdict.REPLACES
    announced = announces_change(new)
    if key.attribute == "home" and old.value and new.value:
        apart = places.apart(old.value, new.value)
        if apart is False:
            return Verdict.UNRELATED
        if apart is None and not announced:
            return Verdict.RIVALS
    narrower = old.value and new.value and (set(was) < set(now) or set(now) < set(was))
    listed = "and" in now and set(was) < set(now)  # "Stripe and PayPal now" keeps Stripe
    return Verdict.RIVALS if new.mode == "unsure" or listed or (narrower and not announced) else Verdict.REPLACES


def _adds_detail(old: Fact, new: Fact) -> bool:
    """A merge shows the earlier wording alone, so it must not hide what only the later one says."""
    if new.kind == "command":
        return False
    return not details(new) <= set(normal_words(old.text))
