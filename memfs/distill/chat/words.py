"""Words and their classes: the closed classes, lemminflect's lexicon, and the lists in `vocabulary.txt`."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files

WORD = re.compile(r"[$€£]?\w+(?:(?:['’.:/@&+-]|,(?=\d{3}))\w+)*[+#%]{0,2}")
REMEMBERED = 50_000


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


SINGULAR = listed("i i'm i've i'll i'd me my mine myself")
PLURAL = listed("we we're we've we'll we'd us our ours ourselves")
FIRST = SINGULAR | PLURAL
SECOND = listed("you you're you've you'll you'd your yours yourself ya y'all u ur let's")
THIRD_PLURAL = listed("they they're they've they'll they'd them their theirs themselves em")
THIRD_SINGULAR = listed("he he's he'll he'd him his she she's she'll she'd her hers")
POINTERS = listed("it it's it'll it'd its this that that's that'll these those there here here's")
DETERMINERS = listed("a an the some any each every no another both all several many few much more most other")
POSSESSIVES = listed("my our your his her their its")
PREPOSITIONS = listed("""
    about above across after against along among around as at before behind below between by down during except for
    from in inside into like near of off on onto out outside over past per since through throughout till to toward
    towards under until up upon via with within without
""")
MODALS = listed("can can't cannot could couldn't will won't would wouldn't shall should shouldn't may might must")
AUXILIARIES = MODALS | listed("""
    am is are was were isn't aren't wasn't weren't has have had hasn't haven't hadn't do does did don't doesn't didn't
""")
SUBORDINATORS = listed("""
    when whenever while if unless because since although though whether where after before until once as that which who
    whose what how why
""")
ADVERBS = listed("""
    also just now still never always often sometimes already even ever too very so quite rather almost only once then
    again kinda sorta first not no longer currently both all today ago soon later yet lately anymore super pretty
""")
FUNCTION = (
    FIRST | SECOND | THIRD_PLURAL | THIRD_SINGULAR | POINTERS | DETERMINERS | PREPOSITIONS | AUXILIARIES
    | SUBORDINATORS | ADVERBS
    | listed("""
        and or but nor than be been being having doing one ones such own same there's what's let's who's how's itself
        himself herself something anything nothing everything someone anyone everyone somewhere anywhere else others
        whatever please away back together
    """)
)  # fmt: skip
NEGATIONS = listed("""
    not no never can't cannot couldn't won't wouldn't isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't
    didn't
""")
ABSTRACT = re.compile(r"(?:ness|ity|ship|ism|ence|ance|ment|[st]ion|ful|ous|ive|able|ible|less)$")


def fold(word: str) -> str:
    return word.lower().replace("’", "'")


def words_of(text: str) -> list[str]:
    """In lower case, with plain apostrophes."""
    return WORD.findall(fold(text))


@cache
def vocabulary() -> Mapping[str, frozenset[str]]:
    text = files(__package__).joinpath("vocabulary.txt").read_text(encoding="utf-8")
    parts = re.split(r"^\[(.+)\]$", re.sub(r"(?m)^#.*", "", text), flags=re.M)
    return {name: listed(words) for name, words in zip(parts[1::2], parts[2::2], strict=True)}


@lru_cache(REMEMBERED)
def classes(word: str) -> Mapping[str, tuple[str, ...]]:
    """The lemmas of a lower-case word, by part of speech."""
    import lemminflect

    return dict(lemminflect.getAllLemmas(word))


@lru_cache(REMEMBERED)
def lemmas(word: str) -> frozenset[str]:
    bare = word.removesuffix("'s")
    found = [lemma for group in classes(bare).values() for lemma in group]
    return frozenset([bare, *(found or [bare.removesuffix("s")])])


@lru_cache(REMEMBERED)
def verb_forms(word: str) -> frozenset[str]:
    """The Penn tags that the word can have as a verb: VB, VBD, VBN, VBG, VBZ."""
    import lemminflect

    tags: set[str] = set()
    for lemma in classes(word).get("VERB", ()):
        forms = lemminflect.getAllInflections(lemma, upos="VERB")
        tags |= {tag for tag, spellings in forms.items() if word in spellings}
        if "VBN" not in forms and "VBD" in tags:
            tags.add("VBN")
    if not tags and len(word) > 4 and "NOUN" not in classes(word):
        tags = {"VBD", "VBN"} if word.endswith("ed") else {"VBG"} if word.endswith("ing") else tags
    return frozenset(tags)


def singular_verb(verb: str) -> str:
    """`live` → `lives`."""
    import lemminflect

    return str(lemminflect.getInflection(verb, tag="VBZ")[0])


def among(word: str, name: str) -> bool:
    """Whether a form of the word is in one of the vocabulary's lists."""
    return not lemmas(word).isdisjoint(vocabulary()[name])


def is_known(word: str) -> bool:
    return word in FUNCTION or bool(classes(word))


def is_adverb(word: str) -> bool:
    return word in ADVERBS or (word.endswith("ly") and not {"VERB", "NOUN"} & classes(word).keys())


def is_finite(word: str) -> bool:
    """Whether the word can be the verb of a noun subject."""
    return word in AUXILIARIES or (word not in FUNCTION and bool(verb_forms(word) & {"VBD", "VBZ"}))


@lru_cache(REMEMBERED)
def is_specific(word: str) -> bool:
    """Whether it says something that small talk would not."""
    if word in FUNCTION or is_adverb(word) or not any(letter.isalnum() for letter in word):
        return False
    return not any(among(word, name) for name in ("vague", "praise", "feeling", "opener", "time"))


@lru_cache(REMEMBERED)
def is_concrete(word: str) -> bool:
    """A specific word that can name a thing or a pastime."""
    kinds = classes(word.removesuffix("'s"))
    return is_specific(word) and (not kinds or "NOUN" in kinds) and not ABSTRACT.search(word.removesuffix("s"))
