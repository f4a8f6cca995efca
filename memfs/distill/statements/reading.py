"""From a sentence to its slots: try each family of verbs on each clause, and keep the reading that says most."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from memfs.distill.statements import life, things
from memfs.distill.statements.changes import restated
from memfs.distill.statements.clauses import Clause, clauses
from memfs.distill.statements.copula import copular
from memfs.distill.statements.lexicon import KIN, PRONOUNS, ROLES, SEVERAL, Words, head, is_name
from memfs.distill.statements.phrases import Slots, bare, phrases, spelt, undated
from memfs.distill.statements.relations import related
from memfs.distill.statements.tokens import DOUBTED, cues_of, tokens

LONGEST = 400  # characters; a longer text is not one statement
STRENGTH = {"one": 0, "unsure": 1, "end": 2, "many": 3}


class Reading(NamedTuple):
    clause: Clause | None = None
    slots: Slots | None = None
    compound: bool = False  # another clause states something else


@lru_cache(maxsize=256)
def read(text: str, speaker: str) -> Reading:
    if len(text) > LONGEST or "?" in text.replace("?=", "")[-3:] or " said: " in text:
        return Reading()
    found = clauses(tokens(" ".join(text.split()), speaker), cues_of(text))
    readings = [] if DOUBTED.search(text) else [(clause, slots) for clause in found if (slots := _checked(clause))]
    if not readings:
        return Reading(found[0] if found else None)
    clause, best = min(readings, key=lambda reading: STRENGTH[reading[1].mode])
    others = [slots for _, slots in readings if slots is not best]
    if pair := _handover([slots for _, slots in readings]):
        return Reading(clause, pair)
    more = any(other.attribute not in ("is", best.attribute) and other.mode != "end" for other in others)
    return Reading(clause, best, more)


def _handover(found: list[Slots]) -> Slots | None:
    """ "Sold the Honda and bought a Kia" is one change."""
    for ended in (slots for slots in found if slots.mode == "end"):
        for begun in (slots for slots in found if slots.mode != "end" and slots.subject == ended.subject):
            if begun.attribute == ended.attribute or (begun.mode != "many" and ended.attribute in ("has", "uses")):
                mode = "one" if begun.mode == "unsure" and begun.attribute == ended.attribute else begun.mode
                return replace(begun, mode=mode, previous=ended.value)
    return None


def _checked(clause: Clause) -> Slots | None:
    slots = _slots(clause)
    if not slots or not slots.subject or not slots.attribute or (slots.mode != "end" and not slots.value):
        return None
    if slots.subject[0] in PRONOUNS and (
        len(slots.subject) == 1 or slots.subject[0] in ("this", "that", "these", "those")
    ):
        return None
    return None if slots.subject[0] in ("a", "an", "your", "his", "her", "their", "some") else slots


def _slots(clause: Clause) -> Slots | None:
    if clause.cues.bygone or (clause.cues.passing and (clause.tense != "past" or "for" in clause.rest)):
        return None
    parts = phrases(undated(clause.rest))
    for frame in life.FRAMES.get(clause.verb, ()) if clause.personal else ():
        if found := frame(clause, parts):
            return found
    if found := restated(clause, _slots):
        return found
    for frame, verbs in things.VERBS:
        if clause.verb in verbs.split() and (found := frame(clause, parts)):
            return found
    return copular(clause) if clause.verb == "be" else related(clause)


def subject_name(words: Words, speaker: str) -> str:
    if tuple(words) == ("I",):
        return speaker
    if words[0] != "my":
        return spelt(bare(words))
    # "My friend Ana" is Ana.
    named = len(words) > 2 and head(words[:2]) in KIN | ROLES | SEVERAL and all(map(is_name, words[2:]))
    return spelt(words[2:]) if named else f"{speaker}'s {spelt(bare(words))}"
