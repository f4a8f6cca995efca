"""What a fact's key and value are in other words. It keeps its key unless the new words are about something else."""

from dataclasses import replace
from typing import Any

from memfs.distill.statements import STATED_WEIGHT, describe
from memfs.english.normal import normal_words
from memfs.facts import acts
from memfs.facts.grounding import content, keeps_stance
from memfs.records import Claim, Fact
from memfs.records.facts import Origin

FILING = ("kind", "keyed", "speaker", "project", "topic", "section", "lasting", "pinned")


def correction_of(fact: Fact, text: str, owner: str | None) -> dict[str, Any]:
    """The body of the `correct` record."""
    # To mend the wording of what was true is not to say that it holds today.
    return _slots(fact, text, owner) | {"text": text} | ({"past": True} if fact.status == "superseded" else {})


def successor_of(fact: Fact, text: str, owner: str | None, origin: Origin) -> Claim:
    """What a fact has changed to. It is filed where that one was."""
    filed = {name: getattr(fact, name) for name in FILING}
    weight = max(fact.weight, STATED_WEIGHT)
    return Claim(text=text, spans=(), origin=origin, weight=weight, **filed, **_slots(fact, text, owner))


def _slots(fact: Fact, text: str, owner: str | None) -> dict[str, Any]:
    claim = _read(fact, text, owner)
    return {name: value for name in (*acts.SLOTS, "compound") if (value := getattr(claim, name))}


def _read(fact: Fact, text: str, owner: str | None) -> Claim:
    if fact.keyed:
        return describe(text, owner, speaker=fact.speaker, subject=fact.subject, attribute=fact.attribute)
    old, new = (describe(wording, owner, speaker=fact.speaker) for wording in (fact.text, text))
    if not fact.key or new.key == fact.key or not keeps_stance(text, fact.text):
        return new
    same_value = bool(fact.value) and set(normal_words(fact.value or "")) <= set(normal_words(text))
    # The key may be a model's or the coding distiller's, which grammar cannot find in either wording.
    retouched = new.key == old.key and 2 * len(content(text) & content(fact.text)) >= len(content(fact.text))
    named = content(f"{fact.subject} {fact.attribute}") - content(f"value {fact.speaker} {owner}")
    on_topic = fact.mode in ("one", "unsure") and (not new.key or bool(named & content(text)))
    if not retouched and not on_topic and not (same_value and not new.key):
        return new
    value = fact.value if same_value else _in_place_of_value(fact, text) or new.value
    previous = fact.previous if set(normal_words(fact.previous or "")) <= set(normal_words(text)) else None
    return replace(new, subject=fact.subject, attribute=fact.attribute, value=value, mode=fact.mode, previous=previous)


def _in_place_of_value(fact: Fact, text: str) -> str | None:
    """What stands where the value stood, if nothing else has changed."""
    before, value, after = fact.text.partition(fact.value) if fact.value else ("", "", "")
    around = value and text.startswith(before) and text.endswith(after)
    return text[len(before) : len(text) - len(after)] if around else None
