"""What is known about single words: their classes, their verbs, and the kinds of thing that they name."""

import gzip
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from memfs.facts.keys import folded, singular

Form = Literal["base", "third", "past", "gerund"]
Words = Sequence[str]
LONGEST_NAME = 3
ENDINGS = {"DB": "mongodb", "SQL": "mysql", "MQ": "rabbitmq"}  # such a name is of the same kind as this one


def among(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = among("a an the")
POSSESSIVES = among("my his her their its your")
DETERMINERS = ARTICLES | POSSESSIVES | among("this that these those some any every each another all both no")
PREPOSITIONS = among(
    "in on at to from for with by of into onto as about over under near before after during until since than via "
    "through without per every around between against instead-of"
)
PRONOUNS = among(
    "it this that these those them him her he she they you me us there here what who which something anything "
    "everything nothing someone everyone one"
)
BE = among("am is are was were be been being")
AUXILIARIES = BE | among("has have had do does did")
MODALS = among("will would can cannot could may might shall should must")
UNCHANGING = among("set reset put cut hit split")  # the same in the past, which is the likelier reading
RELATIVES = among("that which who whom where when whose")
# One may have several, so "my friend" does not pick out the same one each time.
SEVERAL = among(
    "friend colleague coworker co-worker teammate neighbor neighbour cousin aunt uncle niece nephew child kid client "
    "customer student classmate buddy pal grandchild relative hobby goal dream passion project pet interest skill "
    "allergy inspiration priority strength weakness mentor hero idol member fan"
)
KIN = among(
    "sister brother son daughter mother mom mum father dad parent wife husband spouse partner girlfriend boyfriend "
    "fiance fiancee grandmother grandma grandfather grandpa family roommate flatmate baby dog cat"
)
ROLES = among(
    "manager boss supervisor landlord landlady doctor gp dentist therapist accountant lawyer advisor adviser trainer "
    "coach master director president chair captain "
    "vet physician hairdresser barber lead ceo cto owner maintainer contact wife husband spouse partner "
    "girlfriend boyfriend employer bank"
)


class Kind(NamedTuple):
    name: str
    exclusive: bool  # people hold one at a time


@cache
def _dictionary() -> tuple[dict[str, tuple[str, Form]], dict[str, frozenset[str]]]:
    """lemminflect's table of inflections. Importing the package would load numpy and two models."""
    spec = find_spec("lemminflect")
    table = Path(spec.origin if spec and spec.origin else "").parent / "resources" / "infl_lu.csv.gz"
    verbs: dict[str, tuple[str, Form]] = {}
    classes: dict[str, set[str]] = {"noun": set(), "verb": set(), "adj": set(), "adv": set()}
    forms: tuple[Form, ...] = ("past", "past", "gerund", "third")
    for line in gzip.decompress(table.read_bytes()).decode().splitlines():
        lemma, word_class, *inflected = line.split(",")
        classes[word_class].add(lemma)
        if word_class == "verb" and "-" not in lemma:
            for form, spellings in zip(forms, inflected, strict=False):
                for word in spellings.split("/"):
                    if word and word != lemma:
                        verbs.setdefault(word, (lemma, form))
    verbs = {lemma: (lemma, "base") for lemma in classes["verb"]} | verbs
    verbs |= dict.fromkeys(("am", "is", "are"), ("be", "third")) | dict.fromkeys(("was", "were"), ("be", "past"))
    verbs |= {"been": ("be", "past"), "being": ("be", "gerund"), "be": ("be", "base"), "quit": ("quit", "past")}
    verbs["rent"] = ("rent", "base")  # and not the past of "rend"
    return verbs, {name: frozenset(members) for name, members in classes.items()}


def verb(word: str) -> tuple[str, Form] | None:
    """The verb that a lower-case word could be a form of."""
    verbs = _dictionary()[0]
    if word not in verbs and word.startswith("re") and len(word) > 5 and (plain := verbs.get(word[2:])):
        return f"re{plain[0]}", plain[1]
    return verbs.get(word)


def form_of(word: str) -> Form | None:
    return found[1] if (found := verb(word)) else None


def is_a(word_class: str, word: str) -> bool:
    return word in _dictionary()[1][word_class]


def is_ordinary(word: str) -> bool:
    """In the dictionary, so not a name unless it is written as one."""
    return bool(verb(word)) or any(is_a(name, singular(word)) for name in ("noun", "adj", "adv"))


def is_name(word: str) -> bool:
    return word != "I" and (word != word.lower() or word[0] in '`"“')


def is_exact(word: str) -> bool:
    """A name, a number or an identifier."""
    return is_name(word) or not word.replace("-", "").replace("'", "").isalpha()


def head(words: Words) -> str:
    """The noun that a simple phrase is about, in the singular."""
    return singular(folded(words[-1])) if words else ""


@cache
def _kinds() -> dict[str, tuple[str, Kind]]:
    kinds: dict[str, tuple[str, Kind]] = {}
    for line in files(__package__).joinpath("kinds.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            name, _, members = line.partition(": ")
            kind = Kind(name.rstrip("!"), name.endswith("!"))
            kinds |= {folded(member): (member, kind) for member in members.split(", ")}
    return kinds


def kind_of(words: Words) -> Kind | None:
    """The kind of the longest known name in a phrase; of equal ones, the last, as English puts the head there."""
    bare = [word.strip("`") for word in words]
    for size in range(LONGEST_NAME, 0, -1):
        for start in range(len(bare) - size, -1, -1):
            written = " ".join(bare[start : start + size])
            known = _kinds().get(folded(written)) or _kinds().get(folded(written).removesuffix("s"))
            if len(written) == 1 and len(bare) > 1:
                continue  # the "C" of "Building C" or "vitamin C"
            if known and not (known[0][0].isupper() and written.islower() and is_ordinary(written)):
                return known[1]
    return next((_kinds()[like][1] for word in bare for end, like in ENDINGS.items() if word.endswith(end)), None)


def names_a(kind: str, words: Words) -> bool:
    found = kind_of(words)
    return found is not None and found.name == kind
