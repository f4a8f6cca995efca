"""What the dictionary knows of a word: its classes, lemmas and verb forms. Words are given in lower case."""

import gzip
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from memfs.english.words import ADVERBS, AUXILIARIES, FUNCTION

REMEMBERED = 50_000
Form = Literal["base", "third", "past", "participle", "gerund"]
FORMS: tuple[Form, ...] = ("base", "past", "participle", "gerund", "third")  # as the table orders them
# What the table lacks, or holds in another shape.
IRREGULAR: dict[str, tuple[str, Form]] = {
    "be": ("be", "base"), "am": ("be", "third"), "is": ("be", "third"), "are": ("be", "third"), "was": ("be", "past"),
    "were": ("be", "past"), "been": ("be", "participle"), "being": ("be", "gerund"),
}  # fmt: skip
USUAL: dict[str, tuple[str, Form]] = {"quit": ("quit", "past"), "rent": ("rent", "base")}


@cache
def _table() -> dict[str, str]:
    """The lines of lemminflect's table that hold each word. Importing the package would load numpy and two models."""
    spec = find_spec("lemminflect")
    path = Path(spec.origin if spec and spec.origin else "").parent / "resources" / "infl_lu.csv.gz"
    table: dict[str, str] = {}
    for line in gzip.decompress(path.read_bytes()).decode().splitlines():
        lemma, _, *inflected = line.replace("/", ",").split(",")
        for word in {lemma, *inflected}:
            if word:
                table[word] = f"{table[word]}\n{line}" if word in table else line
    return table


def _entries(word: str) -> list[list[str]]:
    """Each has a lemma, its class and its inflections. Most processes look up few words, so they are read only now."""
    return [line.split(",") for line in _table().get(word, "").splitlines()]


def _verbs(word: str) -> Iterator[tuple[str, dict[Form, list[str]]]]:
    """The verbs of which it is a form, each with the spellings of all its forms."""
    for lemma, word_class, *inflected in _entries(word):
        if word_class == "verb" and lemma != "be" and "-" not in lemma:
            past, participle, gerund, third = inflected[:4]
            spellings = (lemma, past, participle or past, gerund, third)
            yield lemma, {form: each.split("/") for form, each in zip(FORMS, spellings, strict=True)}


def _readings(word: str) -> list[tuple[str, Form]]:
    if word in IRREGULAR:
        return [IRREGULAR[word]]
    return [(lemma, form) for lemma, forms in _verbs(word) for form in FORMS if word in forms[form]]


@lru_cache(REMEMBERED)
def classes(word: str) -> Mapping[str, list[str]]:
    """Its lemmas by class: `noun`, `verb`, `adj` or `adv`."""
    found: dict[str, list[str]] = {}
    for lemma, word_class, *_ in _entries(word):
        found.setdefault(word_class, []).append(lemma)
    return found


def is_a(word_class: str, word: str) -> bool:
    """Whether it is a word of that class, and not only a form of one."""
    return word in classes(word).get(word_class, ())


@lru_cache(REMEMBERED)
def lemmas(word: str) -> frozenset[str]:
    bare = word.removesuffix("'s")
    found = [lemma for group in classes(bare).values() for lemma in group]
    return frozenset([bare, *(found or [bare.removesuffix("s")])])


@lru_cache(REMEMBERED)
def verb_forms(word: str) -> frozenset[Form]:
    """Every form that it can be. An unknown word is told by its ending."""
    if (known := _readings(word)) or len(word) <= 4 or "noun" in classes(word):
        return frozenset(form for _, form in known)
    return frozenset(("past", "participle") if word.endswith("ed") else ("gerund",) if word.endswith("ing") else ())


@lru_cache(REMEMBERED)
def verb(word: str) -> tuple[str, Form] | None:
    """Its likeliest reading as a verb: "left" is a form of "leave". A participle counts as a past."""
    if not (readings := _readings(word)):
        plain = verb(word[2:]) if word.startswith("re") and len(word) > 5 else None
        return plain and (f"re{plain[0]}", plain[1])
    lemma, form = USUAL.get(word) or next((each for each in readings if each[0] != word), (word, "base"))
    return lemma, "past" if form == "participle" else form


def form_of(word: str) -> Form | None:
    return found[1] if (found := verb(word)) else None


def third_form(lemma: str) -> str:
    """`live` → `lives`."""
    forms = dict(_verbs(lemma)).get(lemma)
    return (forms and forms["third"][0]) or f"{lemma}s"


def is_known(word: str) -> bool:
    return word in FUNCTION or bool(classes(word) or verb(word))


def is_adverb(word: str) -> bool:
    return word in ADVERBS or (word.endswith("ly") and not {"verb", "noun"} & classes(word).keys())


def is_finite(word: str) -> bool:
    """Whether the word can be the verb of a noun subject."""
    return word in AUXILIARIES or (word not in FUNCTION and bool(verb_forms(word) & {"past", "third"}))
