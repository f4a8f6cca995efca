"""The words of a later message that may have ended a fact."""

from memfs.index.tables import Index
from memfs.records import Event, Fact
from memfs.records.ledger import MASK
from memfs.text.tokens import clip

LONGEST = 160  # characters
CHANGED = "may have changed"


def later_message(index: Index, fact: Fact) -> Event | None:
    return index.events.get(fact.touched_by) if fact.touched_by and fact.status == "current" else None


def later_words(index: Index, fact: Fact, event: Event) -> str:
    """They are read from the event each time, so a purge needs to know of no copy. What was taken back stays out."""
    retracted = any(other.status == "retracted" for other in index.facts.citing([event.id]))
    amended = index.events.amendments([event.id])
    words = event.text[slice(*fact.touched_at[:2] or (0,))]
    return "" if retracted or amended or MASK in words else clip(words, LONGEST)
