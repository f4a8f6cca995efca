"""Checks on what a model says about a text: that its quote is there, and that its wording adds nothing.

They compare words, not meaning. They catch invention and a lost "not", and cannot catch every misreading.
"""

import re

from memfs.facts.keys import words
from memfs.text.terms import UNSPACED
from memfs.text.times import MONTHS

LONGEST_QUOTE = 1500
SUPPORTED_SHARE = 0.5
STEM = 4  # letters that two forms of a word share
SAME_MARK = str.maketrans("‘’“”–—", "''\"\"--")
NEGATION = re.compile(r"\b(?:not|never|no(?![,.!:])|nobody|nothing|none|neither|without|cannot|dont)\b|n['’]t\b", re.I)
# These stand in for a negation: "gave up coffee" is "no longer drinks coffee".
CONTRARY = re.compile(
    r"\b(?:stop|quit|g[ai]ve up|sold|left|avoid|dislik|hate|instead|rather|skip|drop|remov|forbid|exclud|lack|fail)",
    re.I,
)
HEDGE = re.compile(
    r"\b(?:might|(?-i:may)|maybe|perhaps|probably|possibly|if|consider\w*|think\w*|thought|hop\w+|wish\w*|unsure)\b",
    re.I,
)
CLAUSE_END = re.compile(r"[.!?;\n,]\s|\n|\b(?:but|and|because|so)\b")
EXACT = re.compile(r"`[^`]+`|\S*\d\S*|(?<=\s)[A-Z][\w'’-]*")  # code, numbers and names
NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W\d_]+")
CALENDAR = frozenset(
    words(
        " ".join(
            [*MONTHS, *(month[:3] for month in MONTHS), "monday tuesday wednesday thursday friday saturday sunday"]
        )
    )
)
RUN = re.compile(f"[{UNSPACED}]+")
# Words that a retelling adds.
RETELLING = frozenset(
    words(
        "user assistant agent i he she they it them this that these is are was were be been has have had do does did "
        "will would should to of in on at for from with by as and or but because so when which who about now no not "
        "longer said says wants want prefers asked told likes uses named called"
    )
)


def locate(quote: str, text: str, start: int = 0, end: int | None = None) -> tuple[int, int] | None:
    """Where a quote is in a text. Models tidy spaces, case and quotation marks, and nothing else is forgiven."""
    parts = quote.translate(SAME_MARK).strip(" \"'").rstrip(".").split()
    if not parts or len(quote) > LONGEST_QUOTE or not any(map(str.isalnum, quote)):
        return None
    pattern = r"(?<![A-Za-z0-9])" + r"\s+".join(map(re.escape, parts)) + r"(?![A-Za-z0-9])"
    found = re.search(pattern, text[start:end].translate(SAME_MARK), re.I)
    return (start + found.start(), start + found.end()) if found else None


def clause_around(text: str, start: int, end: int) -> str:
    """A quote with the start of its clause, where a "not" or an "if" that it leaves out would be."""
    return CLAUSE_END.split(text[max(0, start - 80) : start])[-1] + text[start:end]


def supported(statement: str, evidence: str) -> bool:
    """Whether every name, number and piece of code in a statement is in the evidence, and most of its other words."""
    known = {*words(evidence), *words(evidence.replace("_", " ").replace("/", " ").replace(".", " "))}
    exact = {word for found in EXACT.findall(statement) for word in words(RUN.sub(" ", found))}
    if exact - known - RETELLING:
        return False
    said = stems(statement)
    return bool(said) and len(said & stems(evidence)) >= SUPPORTED_SHARE * len(said)


def unfounded_names(answer: str, evidence: str) -> set[str]:
    """The names in an answer that the evidence lacks. Numbers and dates may have been worked out, so they pass."""
    names = {word for name in NAME.findall(answer) for word in words(name)}
    return names - set(words(evidence)) - RETELLING - CALENDAR


def keeps_stance(statement: str, quoted: str) -> bool:
    """Whether a statement denies what its quote denies, and is no surer."""
    if HEDGE.search(quoted) and not HEDGE.search(statement):
        return False
    denies, denied = bool(NEGATION.search(statement)), bool(NEGATION.search(quoted))
    return denies == denied or bool(CONTRARY.search(quoted if denies else statement))


def stems(text: str) -> set[str]:
    """The words that carry a text's meaning, cut so that their forms compare equal. Unspaced scripts go by pairs."""
    pairs = {run[at : at + 2] for run in RUN.findall(text) for at in range(len(run) - 1)}
    plain = (word for word in words(RUN.sub(" ", text)) if word not in RETELLING)
    return pairs | {word.removesuffix("ing").removesuffix("ed").rstrip("e")[:STEM] or word for word in plain}
