"""From a sentence to its slots: try each family of verbs on each clause, and keep the reading that says most."""

import logging
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from memfs.distill.statements import belongings, life, manners, tools
from memfs.distill.statements.changes import restated
from memfs.distill.statements.clauses import Clause, clauses
from memfs.distill.statements.copula import copular
from memfs.distill.statements.nouns import DETERMINERS, KIN, PRONOUNS, ROLES, SEVERAL, Words, head, is_name
from memfs.distill.statements.phrases import Frame, Phrase, Slots, bare, phrases, spelt, undated
from memfs.distill.statements.relations import related
from memfs.distill.statements.tokens import LONGEST, cues_of, is_statement, tokens
from memfs.english.case import recased

# Another sentence that begins so need not be about the same thing.
UNCLEAR_SUBJECTS = PRONOUNS | DETERMINERS - {"the", "my"}
STRENGTH = {"one": 0, "unsure": 1, "end": 2, "many": 3}


class Reading(NamedTuple):
    clause: Clause | None = None
    slots: Slots | None = None
    compound: bool = False  # another clause states something else


@lru_cache(maxsize=256)
def read(text: str, speaker: str, said: str | None = None) -> Reading:
    """`said` is the speaker's own wording, whose "today" a rewrite has turned into a date."""
    if len(text) > LONGEST:
        return Reading()
    try:
        return _read(recased(text), speaker, recased(said or text))
    except (IndexError, ValueError):
        # A fact without a key is still a fact, so no sentence may stop it from being stored.
        logging.getLogger("memfs").warning("A statement could not be parsed, and is kept without a key.")
        return Reading()


def _read(text: str, speaker: str, said: str) -> Reading:
    found = clauses(tokens(" ".join(text.split()), speaker), cues_of(said))
    readings = [(clause, slots) for clause in found if is_statement(text) and (slots := _checked(clause))]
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
    if slots.subject[0] in UNCLEAR_SUBJECTS:
        return None
    if clause.ongoing and not (clause.cues.changed or "since" in clause.rest) and slots.mode == "one":
        return replace(slots, mode="unsure")  # "is driving a Kia" may be about this week
    return slots


def _slots(clause: Clause) -> Slots | None:
    kept_for = clause.passive and not clause.personal and clause.rest[:1] == ("for",)  # "is cached for two days"
    passing = clause.cues.passing and not kept_for and (clause.tense != "past" or "for" in clause.rest)
    if clause.cues.bygone or passing:
        return None
    parts = phrases(undated(clause.rest))
    return (
        (_framed(clause, parts, life.FRAMES) if clause.personal else None)
        or restated(clause, _slots)
        or _framed(clause, parts, manners.FRAMES | tools.FRAMES | belongings.FRAMES)
        or (copular(clause) if clause.verb == "be" else related(clause))
    )


def _framed(clause: Clause, parts: list[Phrase], frames: dict[Frame, str]) -> Slots | None:
    fitting = (frame for frame, verbs in frames.items() if clause.verb in verbs.split())
    return next(filter(None, (frame(clause, parts) for frame in fitting)), None)


def subject_name(words: Words, speaker: str) -> str:
    if tuple(words) == ("I",):
        return speaker
    if words[0] != "my":
        return spelt(bare(words))
    # "My friend Ana" is Ana.
    named = len(words) > 2 and head(words[:2]) in KIN | ROLES | SEVERAL and all(map(is_name, words[2:]))
    return spelt(words[2:]) if named else f"{speaker}'s {spelt(bare(words))}"
