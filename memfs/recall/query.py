"""Reading a query: the words to look for, whom and when it is about, and what sort of answer it wants."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from memfs.english.periods import Period, periods
from memfs.english.prompts import WORD, search_words
from memfs.english.words import STOP_WORDS
from memfs.recall.request import ends
from memfs.text.terms import UNSPACED_RUN

MOST_WORDS = 48
MOST_PHRASES = 12
QUOTED = re.compile(r"\"([^\"\n]{2,200})\"|“([^”\n]{2,200})”|`([^`\n]{2,200})`")
COMPOUND = re.compile(r"[^\W_]+(?:[-_./:]{1,2}[^\W_]+)*")
CODE_LIKE = re.compile(r"[a-z][A-Z]|\w[_./:]+\w\w|[^\W\d_]-?\d")
ANCHOR = re.compile(r"\b(before|after|since|until) ((?:the|my|our|his|her|their|we|i) [^,.?!;]{3,60})", re.I)
WANTS = {
    "when": r"\bwhen\b|\bhow long\b|\b(?:what|which) (?:date|day|time|week|month|year)\b|\bago\b",
    "count": r"\bhow (?:many|much|often|old|long)\b",
    "name": r"\b(?:who|whom|where|which|name|names|called)\b",
    "own": r"\b(?:i|my|me)\b",
    "yours": r"(?<!\bcan )(?<!\bdo )(?<!\bcould )(?<!\bwould )\byou\b|\b(?:your|assistant)\b",
    "shared": r"\b(?:we|our|us)\b",
    "past": r"\b(?:used to|(?:previous|former|original)(?:ly)?|before|earlier|first|history|change[ds]?|did|was)\b",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    text: str
    topic: str  # without the speakers' names, which say whose turn to look in, not what it says
    has_topic: bool  # false for "who is Ines?"
    words: tuple[str, ...]
    pairs: tuple[str, ...] = ()  # words that stand side by side
    exact: tuple[str, ...] = ()  # identifiers and quoted phrases
    speakers: tuple[int, ...] = ()  # labels, in the order named
    names: tuple[str, ...] = ()
    periods: tuple[Period, ...] = ()
    anchor: tuple[str, str] | None = None  # ("before", "the launch")
    wants: frozenset[str] = frozenset()


def parse(text: str, speakers: Mapping[int, str], now: datetime) -> Query:
    text = ends(text)
    named = _named(text, speakers)
    topic, has_topic = _topic(text, named.values())
    spans = periods(text, now)
    anchor = ANCHOR.search(text)
    return Query(
        text=text,
        topic=topic,
        has_topic=has_topic,
        words=_words(topic) or tuple(dict.fromkeys(WORD.findall(text.lower())))[:MOST_WORDS],
        pairs=_pairs(topic),
        exact=_exact(text),
        speakers=tuple(named),
        names=tuple(named.values()),
        periods=tuple(spans),
        anchor=(anchor[1].lower(), anchor[2]) if anchor and not spans else None,
        wants=frozenset(want for want, pattern in WANTS.items() if re.search(pattern, text, re.I)),
    )


def topic_of(text: str, speakers: Mapping[int, str]) -> str:
    text = ends(text)
    return _topic(text, _named(text, speakers).values())[0]


def _topic(text: str, names: Iterable[str]) -> tuple[str, bool]:
    """The text without the names, and whether that leaves anything. If not, the text as it is."""
    topic = text
    for name in names:
        topic = re.sub(rf"\b{re.escape(name)}\b(?:['’]s\b)?", " ", topic, flags=re.I)
    return (" ".join(topic.split()), True) if search_words(topic) else (text, False)


def _named(text: str, speakers: Mapping[int, str]) -> dict[int, str]:
    """The speakers that the text names, in full or by first name. "will" and "mark" need their capital."""
    found, lower = [], text.lower()
    for speaker, full in speakers.items():
        for name in (full, *full.split()[:1]):
            flags = re.I if text == lower and name.lower() not in STOP_WORDS else 0
            if len(name) > 1 and name.lower() in lower and (at := re.search(rf"\b{re.escape(name)}\b", text, flags)):
                found.append((at.start(), speaker, name))
                break
    return {speaker: name for _, speaker, name in sorted(found)}


def _words(text: str) -> tuple[str, ...]:
    distinct = list(dict.fromkeys(search_words(text)))
    longest = set(sorted(distinct, key=len, reverse=True)[:MOST_WORDS])
    return tuple(word for word in distinct if word in longest)


def _pairs(text: str) -> tuple[str, ...]:
    words = WORD.findall(UNSPACED_RUN.sub(" a ", text).lower())
    return tuple(dict.fromkeys(" ".join(two) for two in pairwise(words) if STOP_WORDS.isdisjoint(two)))[:MOST_PHRASES]


def _exact(text: str) -> tuple[str, ...]:
    quoted = ["".join(groups) for groups in QUOTED.findall(text)]
    identifiers = [word for word in COMPOUND.findall(UNSPACED_RUN.sub(" ", text)) if CODE_LIKE.search(word)]
    spaced = (UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", phrase) for phrase in (*quoted, *identifiers))
    return tuple(dict.fromkeys(spaced))[:MOST_PHRASES]
