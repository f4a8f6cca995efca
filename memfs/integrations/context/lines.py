"""What an id in the log of injections says now."""

from typing import NamedTuple

from memfs.index.tables import Index
from memfs.text.tokens import clip

LONGEST = 400  # characters of a message or a passage


class Line(NamedTuple):
    id: str  # of a fact that was merged, the one that took its place
    text: str
    status: str = "current"


def line_in(index: Index, id: str) -> Line | None:
    if fact := index.facts.holder(id):
        return Line(fact.id, fact.text, fact.status)
    found = index.docs.get(id) or index.events.get(id)
    return Line(id, clip(found.text, LONGEST)) if found else None
