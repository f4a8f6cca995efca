"""What a statement is about: its words, without those that any wording of it might use or leave out."""

from functools import cache, lru_cache
from importlib.resources import files

from memfs.distill.statements import lexicon
from memfs.distill.statements.lexicon import (
    AUXILIARIES,
    DETERMINERS,
    MODALS,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    Words,
    among,
    is_a,
)
from memfs.facts.keys import folded, singular
from memfs.facts.outlines import QUALIFIERS

CHANGES = among(
    "switch change move shift push pull bump raise lower increase decrease reduce cut drop rise fall grow shrink "
    "update upgrade downgrade migrate port transfer reschedule rebook postpone delay defer extend shorten lengthen "
    "rename rebrand retitle reset bring put up double triple halve trim slash boost hike jump climb slip adjust "
    "revise tweak tighten loosen relax dial scale expand relocate reassign promote demote convert transition swap "
    "replace trade dye paint repaint become settle renegotiate refinance hand rewrite flip improve knock roll revert "
    "widen turn pivot renew"
)
# These only link a thing to its value.
LIGHT_VERBS = among(
    "be have do get go come take make use set hold happen occur cost pay charge spend need require allow schedule "
    "plan book last sit stay give see find buy sign join hire choose pick decide stand fall base locate store host "
    "include contain default prefer want configure turn seem stick opt handle cap limit receive fix expect hit reach "
    "write shop invoice bill standardize standardise rely send order"
)
# So do these, of a thing. A person who runs, or starts work, does something in particular.
LIGHT_OF_THINGS = among("run live start begin leave depart kick listen point meet serve fire trigger power sit")
LIGHT_NOUNS = among(
    "time day date number amount count size length duration price cost fee value total level limit cap max maximum "
    "version slot schedule setting period window interval frequency thing stuff everything provider service server "
    "account app tool system platform company plan lesson class session appointment practice project team person "
    "member address location venue place spot dose dosage bill payment subscription membership policy rate threshold "
    "default main primary usual regular standard current new official whole entire own overall daily weekly monthly "
    "annual long big code codebase stack brand network job meeting hourly people preferred shopping gear rank layout"
)
FUNCTION = (
    DETERMINERS | PREPOSITIONS | PRONOUNS | AUXILIARIES | MODALS | RELATIVES
    | among("I 's and or but so not up down out off back away forward ahead earlier later more less most least than")
    | among("myself ourselves mine ours very quite pretty bit little about around roughly sharp now right like")
)  # fmt: skip
ENDINGS = ("ation", "ion", "ment", "er", "or", "al")
VAGUE = among(
    "time day thing stuff everything current new official whole entire own overall long big person people preferred"
)


@cache
def _senses() -> dict[str, str]:
    lines = files(__package__).joinpath("senses.txt").read_text("utf-8").splitlines()
    entries = (line.split(": ") for line in lines if not line.startswith("#"))
    return {word: sense for sense, others in entries for word in (sense, *others.split(", "))}


def lemma(word: str) -> str:
    return found[0] if (found := lexicon.verb(word)) else singular(word)


@lru_cache(maxsize=4096)
def sense(word: str) -> str:
    """One form for a word and its relatives: "caching" and "cached", "retention" and "kept"."""
    word = word.removesuffix("s") if word[:-1].isupper() and len(word) > 2 else word
    word = word[:-1] if word.endswith("ies") and is_a("noun", word[:-1]) else word  # calories
    plain = singular(folded(word).strip("`\"“”'()"))
    if plain in QUALIFIERS and plain not in _senses():
        return plain
    root = singular(lemma(folded(word))) if plain.isalpha() else plain
    return _senses().get(plain) or _senses().get(root) or _senses().get(_verb_of(root)) or _verb_of(root)


def _verb_of(noun: str) -> str:
    """Rotation, babysitter and approval come down to rotate, babysit and approve."""
    stems = (noun.removesuffix(ending) for ending in ENDINGS if noun.endswith(ending))
    verbs = (
        verb for stem in stems if len(stem) > 3 and noun not in LIGHT_NOUNS for verb in (stem, f"{stem}e", stem[:-1])
    )
    return next((verb for verb in verbs if is_a("verb", verb) and len(verb) > 3), noun)


def matter(words: Words) -> list[str]:
    """The senses of the words that tell one thing from another."""
    said = [word for word in words if word not in FUNCTION and word[0].isalnum() | (word[0] in '`"“')]
    said = [word for word in said if not (word.endswith("ly") and is_a("adv", word))]
    return [sense(word) for word in said if singular(folded(word)) not in LIGHT_NOUNS]


def loose(words: Words) -> list[str]:
    """The senses of the light nouns, which count only where nothing else says what is meant."""
    return [sense(word) for word in words if singular(folded(word)) in LIGHT_NOUNS - VAGUE]
