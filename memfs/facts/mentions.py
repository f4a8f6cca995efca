"""Which facts someone means by a few words."""

from collections.abc import Iterable

from memfs.english.normal import normal_words
from memfs.english.words import GRAMMAR
from memfs.records import Fact
from memfs.text.terms import UNSPACED_RUN


def holding(typed: str, facts: Iterable[Fact]) -> list[Fact]:
    """Those whose text or key has every one of the words, in any letter case and number."""
    runs, wanted = UNSPACED_RUN.findall(typed), set(normal_words(UNSPACED_RUN.sub(" ", typed))) - GRAMMAR
    if not runs and not wanted:
        return []
    return [fact for fact in facts if wanted <= words_of(fact) and all(run in fact.text for run in runs)]


def words_of(fact: Fact) -> set[str]:
    return set(normal_words(UNSPACED_RUN.sub(" ", f"{fact.text} {fact.attribute or ''}")))
