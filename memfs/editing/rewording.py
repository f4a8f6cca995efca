"""What a fact's key and value are after a correction. A fact that lost its key would revive the value it replaced."""

from dataclasses import replace
from typing import Any

from memfs.distill.statements import describe
from memfs.facts import acts
from memfs.facts.grounding import keeps_stance, stems
from memfs.facts.keys import words
from memfs.records import Claim, Fact


def correction_of(fact: Fact, text: str, owner: str | None) -> dict[str, Any]:
    """The body of the `correct` record."""
    claim = _read(fact, text, owner)
    slots = {name: value for name in (*acts.SLOTS, "compound") if (value := getattr(claim, name))}
    # To mend the wording of what was true is not to say that it holds today.
    return slots | {"text": text} | ({"past": True} if fact.status == "superseded" else {})


def _read(fact: Fact, text: str, owner: str | None) -> Claim:
    if fact.keyed:
        return describe(text, owner, speaker=fact.speaker, subject=fact.subject, attribute=fact.attribute)
    old, new = (describe(wording, owner, speaker=fact.speaker) for wording in (fact.text, text))
    if not fact.key or new.key == fact.key or not keeps_stance(text, fact.text):
        return new
    same_value = bool(fact.value) and set(words(fact.value or "")) <= set(words(text))
    # The key may be a model's or the coding distiller's, which grammar cannot find in either wording.
    retouched = new.key == old.key and 2 * len(stems(text) & stems(fact.text)) >= len(stems(fact.text))
    if not retouched and not (same_value and not new.key):
        return new
    value = fact.value if same_value else _in_place_of_value(fact, text) or new.value
    previous = fact.previous if set(words(fact.previous or "")) <= set(words(text)) else None
    return replace(new, subject=fact.subject, attribute=fact.attribute, value=value, mode=fact.mode, previous=previous)


def _in_place_of_value(fact: Fact, text: str) -> str | None:
    """What stands where the value stood, if nothing else has changed."""
    before, value, after = fact.text.partition(fact.value) if fact.value else ("", "", "")
    around = value and text.startswith(before) and text.endswith(after)
    return text[len(before) : len(text) - len(after)] if around else None
