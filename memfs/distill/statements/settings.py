"""Plain statements of how a project is set up, among the requests and complaints of a coding conversation."""

import re

from memfs.distill.statements.outline import outline_of
from memfs.distill.statements.slots import read
from memfs.facts.outlines import IS, NAME, PLAIN

LONGEST = 100  # characters
OPENING = re.compile(r"(?:(?:actually|fyi|btw)[,:]? )?(?:the|our|we|(?:\w+ ){1,3}(?=.*\bnow\b))\b", re.I)
# A question, an order, a complaint, or more than one sentence.
UNSETTLED = re.compile(
    r"\b(?:you|I|it|this|that|still|not|only|should|need|want|can|could|please|seems?|fail\w*|errors?|broken|bug|"
    r"shows?|returns?|says|get|getting|lines?\W+\d+)\b|n['’]t|\?|[.!:] |^(?:let|now|ok|yes|no)\b",
    re.I,
)


def is_setting(text: str) -> bool:
    """Whether one short sentence says, and says only, what something is set to or has been changed to."""
    plain = len(text) <= LONGEST and OPENING.match(text) and not UNSETTLED.search(text)
    found = outline_of(text, "user") if plain else None
    if not found or found.partial or found.adds or not (found.about or found.loose or found.cue):
        return False
    value = found.values[0]
    if value.type == PLAIN:
        return (slots := read(text, "user").slots) is not None and slots.mode == "one"
    return value.type != NAME or value.role == IS or bool(found.cue or found.speaker)
