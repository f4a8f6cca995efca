"""Words in a form in which two spellings compare equal. Facts are settled in this form."""

import threading
import unicodedata
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from memfs.english.words import ARTICLES, GRAMMAR, POSSESSIVES
from memfs.text.patterns import lazy
from memfs.text.terms import UNSPACED_RUN

if TYPE_CHECKING:
    import apsw

_stemming = threading.Lock()
WORD = lazy(r"(?<![\w-])-\d+(?:[.:]\d+)*|\w+(?:[.:@/]\w+)*[+#]{0,2}|[$€£¥%<>=]|[^\x00-\u25ff]")
THOUSANDS = lazy(r"(?<=\d),(?=\d{3}\b)")
UNIT = lazy(r"(?<![\w.])(\d+(?:\.\d+)?)(?=[a-z]{1,4}\b)")
POSSESSIVE = lazy(r"['’]s\b")
ACCENT = lazy("[\u0300-\u036f]")
DETERMINERS = ARTICLES | (POSSESSIVES - {"your"}) | {"some"}
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
SAME_WORD = {name: str(number) for number, name in enumerate(NUMBERS, 1)} | {
    "s": "second", "sec": "second", "min": "minute", "h": "hour", "hr": "hour", "postgresql": "postgres",
    "mum": "mother", "mom": "mother", "dad": "father", "colour": "color", "favourite": "favorite",
    "children": "child", "kid": "child", "people": "person",
}  # fmt: skip


def singular(word: str) -> str:
    """Near enough for comparing: a word and its plural come out alike."""
    if len(word) <= 3 or not word.isalpha() or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes")) else word[:-1]


def folded(text: str) -> str:
    """Without case or accents."""
    return text.lower() if text.isascii() else ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()


@lru_cache(maxsize=8192)
def normal_words(text: str) -> tuple[str, ...]:
    """The words that tell one name or value from another, without case, plurals and articles."""
    plain = UNIT.sub(r"\1 ", THOUSANDS.sub("", POSSESSIVE.sub("", folded(text))))
    found = WORD.findall(plain)
    # Only a leading article is dropped: the "A" of "vitamin A" is the point.
    found = [word for at, word in enumerate(found, 1) if word not in DETERMINERS or at == len(found)]
    return tuple(SAME_WORD.get(word) or SAME_WORD.get(singular(word), singular(word)) for word in found)


@lru_cache(maxsize=20_000)
def stems(text: str) -> frozenset[str]:
    """The words that carry a text's meaning, each as `stem` cuts it. Unspaced scripts go by pairs of characters."""
    pairs = {run[at : at + 2] for run in UNSPACED_RUN.findall(text) for at in range(len(run) - 1)}
    spaced = folded(UNSPACED_RUN.sub(" ", text)).replace("’", "'").replace("n't", " not")
    return frozenset(pairs | {stem(word) for word in normal_words(spaced) if word not in GRAMMAR})


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """As keyword search stems it, by SQLite's Porter stemmer. Numbers and identifiers stay whole."""
    if not (word.isascii() and word.isalpha()):
        return word
    import apsw

    with _stemming:
        (token,) = _porter()(word.encode(), apsw.FTS5_TOKENIZE_DOCUMENT, None, include_offsets=False)
    return str(token[0])


@cache
def _porter() -> "apsw.FTS5Tokenizer":
    import apsw

    return apsw.Connection(":memory:").fts5_tokenizer("porter", ["ascii"])
