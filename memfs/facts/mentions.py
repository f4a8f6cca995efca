"""Which facts someone means by a few words."""

from collections.abc import Iterable

from memfs.facts.keys import words
from memfs.records import Fact
from memfs.text.terms import UNSPACED_RUN

GRAMMAR = frozenset(words("i me we you user that this about of to in on at is am are was have has had do and m ve"))


def holding(typed: str, facts: Iterable[Fact]) -> list[Fact]:
    """Those whose text or key has every one of the words, in any letter case and number."""
    runs, wanted = UNSPACED_RUN.findall(typed), set(words(UNSPACED_RUN.sub(" ", typed))) - GRAMMAR
    if not runs and not wanted:
        return []
    return [fact for fact in facts if wanted <= words_of(fact) and all(run in fact.text for run in runs)]


def words_of(fact: Fact) -> set[str]:
    return set(words(UNSPACED_RUN.sub(" ", f"{fact.text} {fact.attribute or ''}")))
