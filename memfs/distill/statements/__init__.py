"""Reads a plain statement for its subject, attribute and value, by grammar and with no model."""

import re
from dataclasses import replace
from typing import Any

from memfs.records import Claim

HOME = re.compile(r"(?:The )?(\w+) (?:lives? in|moved to) ([A-Z]\w+).*")


def slotted(claim: Claim) -> Claim:
    """The claim with its key and value, where the words give them safely. Slots that are given stay."""
    if not claim.attribute and (match := HOME.fullmatch(claim.text)):
        subject = (claim.speaker or "user") if match[1] == "I" else match[1]
        return replace(claim, subject=claim.subject or subject, attribute="home", value=match[2])
    return claim


def describe(text: str, owner: str | None = None, **given: Any) -> Claim:
    """A claim, without spans, for a statement that is kept word for word."""
    known = {name: value for name, value in given.items() if value is not None}
    return slotted(replace(Claim(text=text, spans=(), topic="Notes", weight=0.8, speaker=owner), **known))
