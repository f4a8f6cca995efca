"""Reads a plain English statement for its subject, attribute and value, by grammar and with no model."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from memfs.distill.statements.filing import filing
from memfs.distill.statements.outline import outline_of
from memfs.distill.statements.settings import is_setting
from memfs.distill.statements.slots import Reading, read, subject_name
from memfs.distill.statements.tokens import uncontracted
from memfs.english.dates import MONTH
from memfs.english.normal import normal_words
from memfs.english.periods import periods
from memfs.facts.keys import parse_key
from memfs.records import Claim
from memfs.records.facts import Mode
from memfs.text.times import stamp

__all__ = ["STATED_WEIGHT", "describe", "is_setting", "slotted", "uncontracted"]

STATED_WEIGHT = 0.8  # someone chose to write it down
YEAR_NAMED = re.compile(rf"\b(?:in|on) (?:(?:\d\d? )?{MONTH} )?((?:19|20)\d\d)\b", re.I)


def slotted(claim: Claim, said: str | None = None) -> Claim:
    """The claim with its key, value and outline, where the words give them safely. Slots that are given stay.

    `said` is the speaker's own wording, if the text is a rewrite.
    """
    speaker = _name(claim.speaker)
    # A caller who names the key has said what may replace it.
    outline = None if claim.attribute or claim.subject else outline_of(said or claim.text, speaker)
    return _keyed(replace(claim, outline=outline.stored()) if outline else claim, speaker, said)


def _keyed(claim: Claim, speaker: str, said: str | None) -> Claim:
    reading = read(claim.text, speaker, said)
    if not (slots := reading.slots):
        return replace(claim, subject=speaker) if claim.attribute and not claim.subject else claim
    subject = subject_name(slots.subject, speaker)
    attribute = f"{slots.attribute} ({slots.scope})" if slots.scope else slots.attribute
    if claim.attribute:
        return _under_given_key(replace(claim, subject=claim.subject or subject), reading, attribute)
    if claim.subject and normal_words(claim.subject) == normal_words(subject):
        subject = claim.subject
    elif claim.subject and _name(claim.subject) != speaker:
        # The caller's subject stands, so the sentence's own must tell its attributes apart.
        subject, attribute = claim.subject, f"{_as_typed(subject, claim.text)} {attribute}".removesuffix(" value")
    return replace(
        claim,
        subject=_as_typed(subject, claim.text) if slots.subject[0] != "I" and not claim.subject else subject,
        attribute=attribute,
        value=claim.value or _as_typed(slots.value, claim.text),
        mode=slots.mode if claim.mode == "one" else claim.mode,
        previous=claim.previous or _as_typed(slots.previous, claim.text),
        compound=reading.compound,
        valid_at=claim.valid_at or _dated(claim.text, reading),
    )


def describe(text: str, owner: str | None = None, **given: Any) -> Claim:
    """A claim, without spans, for a statement that is kept word for word. `given` fields that are not None win."""
    known = {name: value for name, value in given.items() if value is not None}
    speaker = _name(known.get("speaker", owner))
    reading = read(text, speaker)
    kind, lasting, topic, section = filing(text, reading, speaker)
    if project := known.get("project"):
        topic, section, lasting = project, "Conventions" if kind == "instruction" else None, False
    claim = Claim(text=text, spans=(), kind=kind, lasting=lasting, topic=topic, section=section, weight=STATED_WEIGHT)
    claim = replace(claim, keyed=bool(known.get("attribute")), **known)
    return replace(slotted(replace(claim, speaker=speaker)), speaker=claim.speaker)


def _name(speaker: str | None) -> str:
    return "user" if not speaker or speaker.lower() in ("user", "the user", "assistant", "agent") else speaker


def _under_given_key(claim: Claim, reading: Reading, attribute: str) -> Claim:
    """A caller who names the key means it to hold one value, unless the words add one or end one."""
    slots, clause = reading.slots, reading.clause
    if not slots or not clause or claim.value or not claim.subject or not claim.attribute:
        return claim
    given, own = parse_key(claim.subject, claim.attribute), parse_key(claim.subject, attribute)
    accumulates = clause.cues.added or given.attribute in ("like", "allergy", "hobby", "interest", "skill")
    mode: Mode = "end" if slots.mode == "end" and accumulates else "many" if accumulates else "one"
    # The value that the grammar found may belong to another attribute than the caller's.
    agreed = accumulates or (given.attribute == own.attribute and slots.mode != "end")
    return replace(claim, value=slots.value if agreed else None, mode=mode if claim.mode == "one" else claim.mode)


def _as_typed(words: str | None, text: str) -> str | None:
    """Capitals that were added for the grammar's sake are not stored."""
    found = words and words not in text and re.search(re.escape(words), text, re.I)
    return found[0] if found else words


def _dated(text: str, reading: Reading) -> str | None:
    """A move in 2015 must not displace a later home, whenever it is mentioned."""
    clause, slots = reading.clause, reading.slots
    dated = YEAR_NAMED.search(text) if clause and slots and clause.tense == "past" else None
    if not dated or not slots or dated[1] in (slots.value or ""):
        return None
    return next((stamp(period.start) for period in periods(dated[0], datetime(int(dated[1]), 1, 1, tzinfo=UTC))), None)
