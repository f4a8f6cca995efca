"""What a statement is about: its words, without those that any wording of it might use or leave out."""

from functools import cache, lru_cache
from importlib.resources import files

from memfs.distill.statements.nouns import AUXILIARIES, DETERMINERS, PREPOSITIONS, PRONOUNS, RELATIVES, Words
from memfs.english import lexicon
from memfs.english.lexicon import is_a
from memfs.english.normal import folded, singular
from memfs.english.words import MODALS, listed
from memfs.facts.outlines import QUALIFIERS

# These only link a thing to its value.
LIGHT_VERBS = listed(
    "allow base be bill book buy cap catch charge choose come configure contain cost decide default do expect fall "
    "find fix get give go handle happen have hire hit hold host include invoice join last limit locate make need "
    "occur opt order pay pick plan prefer price reach receive rely require schedule see seem send set shop sign sit "
    "spend stand standardise standardize stay stick store take turn use want write"
)
LIGHT_NOUNS = listed(
    "account address amount annual app appointment bill brand cap class code codebase company cost count current "
    "daily date day default dosage dose duration entire everything fee frequency gear hourly interval job layout "
    "length lesson level limit location main max maximum meeting member membership monthly network new number "
    "official overall own payment people period person place plan platform policy practice preferred price primary "
    "project provider rank rate regular schedule server service session setting shopping size slot speed spot stack "
    "standard stuff subscription supplier system team thing threshold time tool total usual value vendor venue "
    "version weekly whole window"
)
FUNCTION = (
    DETERMINERS | PREPOSITIONS | PRONOUNS | AUXILIARIES | MODALS | RELATIVES
    | listed("I 's and or but so not up down out off back away forward ahead earlier later more less most least than")
    | listed("myself ourselves mine ours very quite pretty bit little about around roughly sharp now right like")
)  # fmt: skip
VAGUE = listed("current day entire everything new official overall own people person preferred stuff thing time whole")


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
    plain = singular(folded(word).strip("`\"“”'()"))
    root = singular(lemma(folded(word))) if plain.isalpha() and plain not in QUALIFIERS else plain
    return _senses().get(plain) or _senses().get(root) or root


def matter(words: Words) -> list[str]:
    """The senses of the words that tell one thing from another."""
    said = [word for word in words if word not in FUNCTION and word[0].isalnum() | (word[0] in '`"“')]
    said = said[:-1] if said[-1:] == ["long"] else said  # "two weeks long", but "the long run"
    said = [word for word in said if not (word.endswith("ly") and is_a("adv", word))]
    return [sense(word) for word in said if singular(folded(word)) not in LIGHT_NOUNS]


def loose(words: Words) -> list[str]:
    """The senses of the light nouns, which count only where nothing else says what is meant."""
    return [sense(word) for word in words if singular(folded(word)) in LIGHT_NOUNS - VAGUE]
