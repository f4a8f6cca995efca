"""When a change is retracted, the value before it holds again. Nobody should find that out by surprise."""

from collections.abc import Callable, Iterable, Sequence

from memfs.facts.acts import members
from memfs.index.tables import Index
from memfs.records import Fact


class Forgotten(list[Fact]):
    """The facts that were retracted, and in `revived` the older ones that are current again."""

    def __init__(self, facts: Iterable[Fact], revived: Iterable[Fact] = (), by_words: bool = False) -> None:
        super().__init__(facts)
        self.revived, self.by_words = list(revived), by_words


def revived_by(index: Index, facts: Sequence[Fact], removal: Callable[[], object]) -> list[Fact]:
    """Run what removes these facts, and return those that it made current again."""
    replaced = index.facts.replaced_by(set(members(*facts)))
    removal()
    return [fact for fact in index.facts.many(old.id for old in replaced).values() if fact.status == "current"]


def told(fact: Fact) -> str:
    return f"{fact.id} is current again: {fact.text}"
