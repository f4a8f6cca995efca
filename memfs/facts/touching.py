"""Which facts a later message can put in doubt, and the words by which it finds them."""

from functools import lru_cache

from memfs.english.case import recased
from memfs.english.dates import CALENDAR
from memfs.english.kinds import kind_of
from memfs.english.normal import stems
from memfs.english.places import is_place
from memfs.english.words import FUNCTION, WORD
from memfs.records import Fact
from memfs.text.ids import fingerprint

MOST_WORDS = 24
MOMENTS = frozenset({"event", "plan", "command", "cause", "change", "open", "summary"})  # these never stop being true
UNTELLING = stems(" ".join([*FUNCTION, *CALENDAR, "assistant want"]))


def is_standing(fact: Fact) -> bool:
    """Whether it says how things are, and so can stop being true."""
    quoted = " said: “" in fact.text or fact.speaker == "assistant"
    return fact.lasting or not (fact.kind in MOMENTS or quoted or (fact.key and fact.mode == "end"))


def telling(text: str) -> frozenset[str]:
    return frozenset(word for word in stems(text) - UNTELLING if len(word) > 1 and not word.isdigit())


def kinds_in(text: str) -> str:
    """Of the things that it names, the kinds of which one is held at a time: "car" for a Corolla."""
    words = WORD.findall(recased(text))
    kinds = [
        kind.name
        for word in words
        if (kind := kind_of([word])) and (kind.name == "job" or (kind.exclusive and not word.islower()))
    ]
    return " ".join([*kinds, *["placename"] * any(is_place(word) for word in words if word.istitle())])


def subject_words(fact: Fact) -> frozenset[str]:
    """With its attribute and its kinds of thing, which a later message may share where it shares no word."""
    return _subject_words(fact.text, fact.attribute or "", fact.speaker or "")


@lru_cache(maxsize=4096)
def _subject_words(text: str, attribute: str, speaker: str) -> frozenset[str]:
    return telling(f"{text} {attribute} {kinds_in(text)}") - stems(f"{speaker} value")


def token(project: str | None, word: str) -> str:
    return fingerprint(project, "touch", word)


def tokens(fact: Fact) -> frozenset[str]:
    words = sorted(subject_words(fact))[:MOST_WORDS] if is_standing(fact) and not fact.job else []
    return frozenset(token(fact.project, word) for word in words)
