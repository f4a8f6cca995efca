"""The lists in `vocabulary.txt`: small talk, and the subjects that facts are filed under."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files

from memfs.english.lexicon import REMEMBERED, classes, is_adverb, lemmas
from memfs.english.words import FUNCTION, listed

ABSTRACT = re.compile(r"(?:ness|ity|ship|ism|ence|ance|ment|[st]ion|ful|ous|ive|able|ible|less)$")


@cache
def vocabulary() -> Mapping[str, frozenset[str]]:
    text = files(__package__).joinpath("vocabulary.txt").read_text(encoding="utf-8")
    parts = re.split(r"^\[(.+)\]$", re.sub(r"(?m)^#.*", "", text), flags=re.M)
    return {name: listed(words) for name, words in zip(parts[1::2], parts[2::2], strict=True)}


def among(word: str, name: str) -> bool:
    """Whether a form of the word is in one of the vocabulary's lists."""
    return not lemmas(word).isdisjoint(vocabulary()[name])


@lru_cache(REMEMBERED)
def is_specific(word: str) -> bool:
    """Whether it says something that small talk would not."""
    if word in FUNCTION or is_adverb(word) or not any(letter.isalnum() for letter in word):
        return False
    return not any(among(word, name) for name in ("vague", "praise", "feeling", "opener", "time"))


@lru_cache(REMEMBERED)
def is_concrete(word: str) -> bool:
    """A specific word that can name a thing or a pastime."""
    kinds = classes(word.removesuffix("'s"))
    return is_specific(word) and (not kinds or "noun" in kinds) and not ABSTRACT.search(word.removesuffix("s"))
