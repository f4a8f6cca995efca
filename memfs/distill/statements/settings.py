"""Plain statements of how a project is set up, among the requests and complaints of a coding conversation."""

import re

from memfs.distill.statements.outline import outline_of
from memfs.distill.statements.slots import read
from memfs.facts.outlines import Cue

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
    if len(text) > LONGEST or not OPENING.match(text) or UNSETTLED.search(text):
        return False
    slots, outline = read(text, "user").slots, outline_of(text, "user")
    if slots:
        return slots.mode == "one" or (slots.mode == "unsure" and outline is not None)
    return outline is not None and outline.cue is not Cue.NONE and not outline.partial
