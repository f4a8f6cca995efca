"""What a prompt is about, and whether it asks for a chore or objects to something."""

import re
from functools import lru_cache
from itertools import pairwise

from memfs.english.normal import stem
from memfs.english.words import ROUTINE, STOP_WORDS
from memfs.text.patterns import lazy
from memfs.text.terms import HUMP, UNSPACED_RUN

READ = 2400  # characters of a message
WORD = lazy(r"[^\W_]+")
# A name from code. "iPhone", "GitHub" and an exception are everybody's, and a path holds many matters.
SYMBOL = lazy(
    r"(?<![/\\])\b(?:[A-Za-z][A-Za-z0-9]*+(?:_[A-Za-z0-9]++)++|(?:[a-z]{2,}+|(?:[A-Z][a-z]++){2})(?:[A-Z][a-z0-9]++)++)\b"
    r"(?<!Error)(?<!Exception)(?!\.\w{1,4}\b(?!\())"
)
OBJECTION = lazy(
    r"\W*(?:no\b|nope|not\b|don['’]?t|but\b|wait\b|hm+\b|actually\b|revert|undo|that['’]?s (?:not|wrong))"
    r"|(?=.{0,300}$).*\b(?:instead|rather|revert|undo|still)\b",
    re.I | re.S,
)
ERRAND = lazy(
    r"\W*(?:(?:ok(?:ay)?|yes|great|thanks|now|please|and|then|also|let['’]?s|(?:can|could|would) (?:you|we))\W+){0,5}"
    r"(?:commit|push|rebase|merge|review|re-?run|run"
    r"|(?:open|create|make|raise) (?:a|the) (?:draft )?(?:pr|pull request))"
    r"(?: (?:this|that|it|them|these|the|my|our|all|everything|and|to|on|onto|with|for|again)\b|\W*$)",
    re.I,
)
SOUGHT = lazy(
    r"\W*(?:(?:what|which|how) (\w+) (?:is|are|was|were|do|does|did)|what(?:['’]s| is| was) the (\w+) (?:of|for))\b",
    re.I,
)
OWNED = lazy(r"\b(?:my|our)\b", re.I)
LONGEST_ERRAND = 200  # characters


def objects(prompt: str) -> bool:
    """Whether it turns down what the assistant has just done or proposed."""
    return bool(OBJECTION.match(prompt))


def is_errand(prompt: str) -> bool:
    """Whether it only asks for a chore, such as a commit."""
    return len(prompt) <= LONGEST_ERRAND and bool(ERRAND.match(prompt))


@lru_cache(maxsize=2048)
def terms(text: str) -> tuple[str, ...]:
    """The distinct stems that can name a subject, in order."""
    routine = _routine()
    stems = dict.fromkeys(map(stem, search_words(text[:READ])))
    return tuple([term for term in stems if term not in routine and len(term) > 1])


@lru_cache(maxsize=2048)
def symbols(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(SYMBOL.findall(text[:READ])))


def sought(prompt: str) -> tuple[str, ...]:
    """The "colour" of "What colour is my bicycle?", which an answer need not hold. "The capital of France" has none."""
    found = SOUGHT.match(prompt)
    return terms(found[1] or found[2]) if found and (OWNED.search(prompt) or len(terms(prompt)) > 2) else ()


def names_something(text: str) -> bool:
    return any(not term.isdecimal() for term in terms(text))


@lru_cache(maxsize=1)
def _routine() -> frozenset[str]:
    return frozenset(map(stem, ROUTINE))


def search_words(text: str) -> list[str]:
    """In order, in lower case, and with the parts of each identifier."""
    found, spaced, shouted = [], text, text.isupper()
    if not text.isascii() and (runs := UNSPACED_RUN.findall(text)):
        spaced = UNSPACED_RUN.sub(" ", text)
        for run in runs:  # pairs of characters stand in for words
            found += [" ".join(pair) for pair in pairwise(run)] or [run]
    for word in dict.fromkeys(WORD.findall(spaced)):
        if not word.islower():
            found += [word.lower()] if len(word) > 1 and word.isupper() and not shouted else []  # US, IT, WHO
            found += _spellings(word)
        elif word not in STOP_WORDS:
            found.append(word)
    return found


@lru_cache(maxsize=8192)
def _spellings(word: str) -> tuple[str, ...]:
    return tuple(each for each in map(str.lower, (word, *HUMP.split(word))) if each not in STOP_WORDS)
