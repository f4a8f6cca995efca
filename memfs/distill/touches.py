"""Later words that may end a fact, where the rules cannot tell: "Biscuit died", "I stopped taking it".

They replace nothing. The fact is marked, recall shows them beside it, and the inbox asks.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from memfs.distill.chat.clauses import clauses
from memfs.distill.chat.stance import is_order, is_unreal
from memfs.distill.chat.voice import own_sentences
from memfs.distill.statements.matters import LIGHT_VERBS, VAGUE
from memfs.distill.statements.nouns import UNCHANGING
from memfs.distill.statements.tokens import ADDED
from memfs.english.case import recased
from memfs.english.cues import CHANGE_VERBS, END_VERBS, HEDGE, NEGATION, PASSING, announces_change
from memfs.english.lexicon import form_of, verb
from memfs.english.normal import stems
from memfs.english.words import BE, FIRST, WORD, fold, listed, words_of
from memfs.facts.touching import kinds_in, subject_words, telling
from memfs.records import Fact
from memfs.text.unicode import plainly_spaced

LONGEST_MESSAGE = 1500  # characters; in a longer one some word always matches
MOST_TOUCHED = 2
COMMON = 3  # a word in more of the facts than this picks none of them
RESTATED = 0.6  # the share of a fact's words with which another value needs no word of change
OVER = listed("gone off away done since last old ex former used")
LIGHT = stems(" ".join(LIGHT_VERBS | CHANGE_VERBS | END_VERBS | VAGUE))


class Signal(Enum):
    NONE = auto()
    PAST = auto()
    HINT = auto()  # a denial, or a word such as "gone"
    CHANGE = auto()  # a word of change or ending


class Mention(NamedTuple):
    """A sentence that tells of something, and may tell of a change."""

    start: int
    end: int
    words: frozenset[str]
    signal: Signal
    names: bool  # it has a name or a number, which may be a new value


def mentions(text: str) -> Iterator[Mention]:
    """Questions, orders, wishes and passing states tell of no change."""
    text = plainly_spaced(text)
    for start, end in own_sentences(text) if len(text) <= LONGEST_MESSAGE else ():
        told = (text[a:b] for a, b in clauses(text, start, end, frozenset()))
        said = recased(", ".join(each for each in told if not is_unreal(each) and not HEDGE.search(each)))
        words = words_of(said)
        past = any(form_of(word) == "past" and before not in BE for before, word in pairwise(["", *words]))
        if not words or (PASSING.search(said) and not past) or ADDED.search(said.lower()):
            continue
        if "still" in words and not NEGATION.search(said):
            continue  # it says that something has not changed
        signal = _signal(said, words, past)
        if is_order(words) and not past and signal is not Signal.CHANGE:
            continue
        names = [word for word in WORD.findall(said)[1:] if not word.islower() and fold(word) not in FIRST]
        # A change may name its subject in the sentence beside it.
        about = [text, kinds_in(said)] if signal is Signal.CHANGE else [said]
        own = telling(said) - LIGHT
        # "I stopped taking it" has only its verb to go by.
        yield Mention(start, end, telling(" ".join(about)) - (LIGHT if own else frozenset()), signal, bool(names))


def _signal(said: str, words: Sequence[str], past: bool) -> Signal:
    verbs = [found for word in words if (found := verb(word)) and found[0] in CHANGE_VERBS | END_VERBS]
    if announces_change(said) or "new" in words or any(past or lemma in UNCHANGING for lemma, _ in verbs):
        return Signal.CHANGE
    return Signal.HINT if NEGATION.search(said) or OVER & set(words) else Signal.PAST if past else Signal.NONE


def touched(mention: Mention, facts: Sequence[Fact], known: Mapping[str, frozenset[str]]) -> list[Fact]:
    """The few of these facts that it is likeliest to be about. The fainter its signal, the more words it must share.

    `known` has the `subject_words` of most.
    """
    subjects = [(known.get(fact.id) or subject_words(fact), fact) for fact in facts]
    holders = Counter(word for words, _ in subjects for word in words)
    scored = []
    for words, fact in subjects:
        shared = {word for word in words & mention.words if holders[word] <= COMMON}
        if not shared:
            continue
        value = telling(fact.value or "")
        share, rest = len(shared) / len(words - LIGHT or words or "-"), words - value - LIGHT
        restates = (
            mention.names and len(rest & mention.words) > RESTATED * len(rest) and not (value and value <= shared)
        )
        if not restates and mention.signal in (Signal.NONE, Signal.PAST) and share < 0.5:
            continue
        named = bool(shared & (value | _names(fact.text)))
        matters = fact.lasting or fact.key or fact.outline
        enough = {Signal.CHANGE: matters or named, Signal.HINT: matters and (named or share >= 0.3)}.get(mention.signal)
        if enough or restates or (mention.signal is not Signal.NONE and share >= 0.5):
            scored.append((share + named, fact))
    best = max((score for score, _ in scored), default=0)
    return [fact for score, fact in scored if score == best][-MOST_TOUCHED:]


def _names(text: str) -> frozenset[str]:
    return telling(" ".join(word for word in WORD.findall(recased(text))[1:] if not word.islower()))
