"""Checks on what a model says about a text: that its quote is there, and that its wording adds nothing.

They compare words, not meaning. They catch invention and a lost "not", and cannot catch every misreading.
"""

import re
from unicodedata import normalize

from memfs.english.cues import HEDGE, NEGATION
from memfs.english.dates import CALENDAR
from memfs.english.normal import normal_words, stems
from memfs.english.words import GRAMMAR
from memfs.text.terms import UNSPACED_RUN

LONGEST_QUOTE = 1500
SUPPORTED_SHARE = 0.5
SAME_MARK = str.maketrans("‘’“”–—", "''\"\"--")
# These stand in for a negation: "gave up coffee" is "no longer drinks coffee".
CONTRARY = re.compile(
    r"\b(?:stop|quit|g[ai]ve up|sold|left|avoid|dislik|hate|instead|rather|skip|drop|remov|forbid|exclud|lack|fail)",
    re.I,
)
CLAUSE_END = re.compile(r"[.!?;\n,]\s|\n|\b(?:but|and|because|so)\b")
EXACT = re.compile(r"`[^`]+`|\S*\d\S*|(?<=\s)[A-Z][\w'’-]*")  # code, numbers and names
RETOLD = stems("assistant agent not no longer said says want prefer asked told like use named called")
NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W\d_]+")


def locate(quote: str, text: str, start: int = 0, end: int | None = None) -> tuple[int, int] | None:
    """Where a quote is in a text. Spaces, case, quotation marks and how accents are encoded may differ."""
    parts = quote.translate(SAME_MARK).strip(" \"'").rstrip(".").split()
    if not parts or len(quote) > LONGEST_QUOTE or not any(map(str.isalnum, quote)):
        return None
    forms = (parts, *([normalize(form, part) for part in parts] for form in ("NFC", "NFD")))
    spellings = "|".join(dict.fromkeys(r"\s+".join(map(re.escape, form)) for form in forms))
    pattern = rf"(?<![A-Za-z0-9])(?:{spellings})(?![A-Za-z0-9])"
    found = re.search(pattern, text[start:end].translate(SAME_MARK), re.I)
    return (start + found.start(), start + found.end()) if found else None


def clause_around(text: str, start: int, end: int) -> str:
    """A quote with the start of its clause, where a "not" or an "if" that it leaves out would be."""
    return CLAUSE_END.split(text[max(0, start - 80) : start])[-1] + text[start:end]


def supported(statement: str, evidence: str) -> bool:
    """Whether every name, number and piece of code in a statement is in the evidence, and most of its other words."""
    known = {*normal_words(evidence), *normal_words(evidence.replace("_", " ").replace("/", " ").replace(".", " "))}
    exact = {word for found in EXACT.findall(statement) for word in normal_words(UNSPACED_RUN.sub(" ", found))}
    if exact - known - GRAMMAR - {"assistant", "agent"}:
        return False
    said = content(statement)
    return bool(said) and len(said & stems(evidence)) >= SUPPORTED_SHARE * len(said)


def unfounded_names(answer: str, evidence: str) -> set[str]:
    """The names in an answer that the evidence lacks. Numbers and dates may have been worked out, so they pass."""
    names = {word for name in NAME.findall(answer) for word in normal_words(name)}
    return names - set(normal_words(evidence)) - GRAMMAR - CALENDAR


def keeps_stance(statement: str, quoted: str) -> bool:
    """Whether a statement denies what its quote denies, and is no surer."""
    if HEDGE.search(quoted) and not HEDGE.search(statement):
        return False
    denies, denied = bool(NEGATION.search(statement)), bool(NEGATION.search(quoted))
    return denies == denied or bool(CONTRARY.search(quoted if denies else statement))


def content(text: str) -> frozenset[str]:
    """Its stems, without those that any retelling may add."""
    return stems(text) - RETOLD
