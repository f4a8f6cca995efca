"""Telling when a page would say the same thing twice."""

import re
from collections import defaultdict
from functools import lru_cache

from memfs.english.normal import stems
from memfs.records import Fact

SAME = 0.6  # the share of their words that two bullets have in common
SAME_IN_ONE_CONVERSATION = 0.4
DENIES_OR_COUNTS = re.compile(r"not?|never|cannot|\d+")
CREDIT = re.compile(r"\([\w' ]{1,20}\)\.$")


@lru_cache(maxsize=4096)
def key_words(text: str) -> frozenset[str]:
    return stems(CREDIT.sub("", text)) - stems("asked said pasted")


class Shown:
    """The bullets chosen so far, indexed by word so that a new one is compared with few of them."""

    def __init__(self) -> None:
        self._by_word: defaultdict[str, list[tuple[frozenset[str], Fact]]] = defaultdict(list)

    def add(self, fact: Fact) -> None:
        entry = (key_words(fact.text), fact)
        for word in entry[0]:
            self._by_word[word].append(entry)

    def repeats(self, fact: Fact) -> bool:
        words = key_words(fact.text)
        shared = sorted(filter(None, map(self._by_word.get, sorted(words))), key=len)
        if len(shared) < len(words) * SAME_IN_ONE_CONVERSATION:
            return False
        # A twin holds most of these words, so it nearly always holds one of the rarest.
        return any(_alike(words, fact, *entry) for entries in shared[:3] for entry in entries[:20])


def _alike(words: frozenset[str], fact: Fact, other_words: frozenset[str], other: Fact) -> bool:
    common = len(words & other_words)
    if common < len(words) * SAME_IN_ONE_CONVERSATION or fact.status != other.status:
        return False
    if fact.value and other.value and fact.value != other.value:
        return False
    if len(differing := words ^ other_words) <= 2 and any(DENIES_OR_COUNTS.fullmatch(word) for word in differing):
        return False
    if words == other_words or (common == len(words) and fact.speaker == other.speaker):
        return True
    # One word can be the whole point of a short bullet: a name, a number, a "not".
    if min(len(words), len(other_words)) < 7:
        return False
    return common / len(words | other_words) >= (SAME_IN_ONE_CONVERSATION if fact.session == other.session else SAME)
