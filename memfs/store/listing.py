"""The facts of a vault, now or on either time axis."""

from memfs.records import Fact
from memfs.records.facts import WITHDRAWN
from memfs.store.store import Store

ALL = ("current", "superseded", "retracted", "archived", "waiting")


def list_facts(store: Store, history: bool, as_of: str | None, known_at: str | None) -> list[Fact]:
    """Oldest first. `as_of` asks what was true then, and `known_at` what memfs believed then."""
    statuses = ALL if history else ALL[:2] if as_of else ALL[:1]
    facts = store.facts_at(known_at) if known_at else store.index.facts.having(statuses)
    chosen = [fact for fact in facts if fact.status in statuses and (not as_of or _holds(fact, as_of, history))]
    chosen = [fact for fact in chosen if not fact.is_summary and (history or fact.kind != WITHDRAWN)]
    return sorted(chosen, key=lambda fact: (fact.said_at, fact.session, fact.position, fact.spans[0].start, fact.id))


def _holds(fact: Fact, time: str, history: bool) -> bool:
    # A plan for next year is known from the day on which it was told.
    start = fact.valid_from if fact.origin in ("agent", "person") else min(fact.valid_from, fact.said_at)
    return start <= time and (history or not fact.valid_until or time < fact.valid_until)
