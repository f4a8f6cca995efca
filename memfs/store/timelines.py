"""Finding the facts behind `history`, `doubts` and `forget --stale`."""

from memfs.errors import MemfsError, NotFoundError
from memfs.facts import doubts
from memfs.facts.dating import order
from memfs.facts.history import in_order, keys_named
from memfs.index.tables import Index
from memfs.records import Fact
from memfs.store.gone import gone_names
from memfs.text.ids import PREFIX
from memfs.text.tokens import clip

LONGEST_KEY = 500
LONGEST_AGE = 1_000_000  # days


def names_fact(key: object) -> bool:
    return isinstance(key, str) and key.startswith(("f-", "p-")) and bool(PREFIX.fullmatch(key))


def history(index: Index, key: str, fact: Fact | None = None) -> list[Fact]:
    """The facts of the keys that the words name, or of this fact's key, with whatever ended them."""
    if not isinstance(key, str) or not key.strip() or len(key) > LONGEST_KEY:
        raise MemfsError(f"A key is 1 to {LONGEST_KEY} characters of text.", "Write it like user::home.")
    named = fact.key if fact else key
    found = index.facts.under(keys_named(named, index.facts.slots())) if named else []
    if fact:
        found = [fact, *(other for other in found if other.project == fact.project)]
    if not found:
        hint = "`memfs facts --json` shows keys, and a fact's id works too."
        raise NotFoundError(f"No fact has a key or value like {clip(key, 60)!r}.", hint)
    successors = index.facts.many(other.superseded_by for other in found if other.superseded_by)
    if fact and fact.job:  # the writer links its facts one to one, and they may share no key
        return sorted(in_order([*found, *successors.values(), *_chain(index, fact)]), key=order)
    return in_order([*found, *successors.values()])


def _chain(index: Index, fact: Fact) -> list[Fact]:
    """All that led to a fact, and all that followed it."""
    found, edge = {fact.id: fact}, [fact]
    while edge:
        later = index.facts.many(each.superseded_by for each in edge if each.superseded_by).values()
        linked = (*index.facts.replaced_by([each.id for each in edge]), *later)
        edge = [each for each in linked if each.id not in found]
        found |= {each.id: each for each in edge}
    return list(found.values())


def doubtful(index: Index, now: str, below: float) -> list[doubts.Doubt]:
    if not isinstance(below, int | float) or not 0 <= below <= 1:
        raise MemfsError(f"A chance is a number from 0 to 1, not {below!r}.", "Try 0.5.")
    found = {doubt.fact.id: doubt for doubt in doubts.doubts(index.facts.keyed(), now, below)}
    for fact in index.facts.many(record.target for record in index.records.of_type("gone")).values():
        if (names := gone_names(index, fact)) and below > doubts.NAME_GONE:
            found[fact.id] = doubts.by_gone_names(fact, names, now)
    return sorted(found.values(), key=lambda doubt: (doubt.chance, doubt.fact.id))


def stale(index: Index, now: str, days: float) -> list[Fact]:
    if not isinstance(days, int | float) or not 0 <= days <= LONGEST_AGE:
        raise MemfsError(f"An age is a number of days from 0 on, not {days!r}.", f"Try {doubts.STALE_DAYS}.")
    return doubts.stale(index.facts.having(["current"]), now, days)
