"""Capitals for a text that was typed without them, or in nothing else. The grammar tells names by their capitals."""

import re
from functools import lru_cache

from memfs.english.dates import CALENDAR
from memfs.english.kinds import may_begin_name, spelling
from memfs.english.lexicon import is_a, is_known, verb
from memfs.english.normal import NUMBERS
from memfs.english.places import is_place, may_begin_place
from memfs.english.words import FUNCTION, WORD, listed

CODE_OR_WORD = re.compile(rf"`[^`\n]*`|{WORD.pattern}")
LONGEST_NAME = 3  # words
NAMING = listed("called named")
BEFORE_A_NAME = listed("in at to on with from for use uses is")


def unshouted(text: str) -> str:
    """In lower case, if every word has a capital that no name would explain. The length stays."""
    words = [word for word in WORD.findall(text) if word[0].isalpha()]
    little = text.isupper() or any(word.lower() in FUNCTION for word in words[1:])
    shouted = len(words) > 2 and little and all(word[0].isupper() for word in words)
    return text.lower() if shouted and len(text.lower()) == len(text) else text


@lru_cache(maxsize=512)
def recased(text: str) -> str:
    """With a capital for each word that the dictionary, or its place in the sentence, shows to be a name."""
    text = unshouted(text)
    found = list(CODE_OR_WORD.finditer(text))
    words, letters, at = [each[0] for each in found], list(text), 0
    while at < len(words):
        name = _name_at(words, at)
        for place, word in enumerate(name, at):
            letters[found[place].start() : found[place].start() + len(word)] = word
            words[place] = word + words[place][len(word) :]
        at += len(name) or 1
    return "".join(letters)


def _name_at(words: list[str], at: int) -> list[str]:
    word = words[at][:-2] if words[at].endswith(("'s", "’s")) else words[at]
    before = words[at - 1].lower() if at else ""
    if word == "i" or word.startswith(("i'", "i’")):
        return ["I"]
    if not word.islower() or word[0] == "`" or len(word.title()) != len(word):
        return []
    if listed_name := _listed([word, *words[at + 1 : at + LONGEST_NAME]], before):
        return listed_name
    if word.removesuffix("s") in CALENDAR and (not verb(word) or before in BEFORE_A_NAME or before[:1].isdigit()):
        return [word.title()]
    if not word.isalpha() or word in FUNCTION or word in NUMBERS:
        return []
    named = before in NAMING or (len(word) > 2 and not is_known(word) and _is_placed(words, at))
    return [word.title()] if named else []


def _listed(words: list[str], before: str) -> list[str]:
    """The longest name of a known place or product that the words begin with, as it is written."""
    if not (may_begin_name(words[0]) or may_begin_place(words[0])):
        return []
    for size in range(len(words), 0, -1):
        name = " ".join(words[:size])
        place = is_place(name) and FUNCTION.isdisjoint((words[0], words[size - 1]))
        written = name.title() if place else spelling(name)
        if written and len(written) == len(name) and (size > 1 or _stands_as_a_name(words, before)):
            return written.split()
    return []


def _stands_as_a_name(words: list[str], before: str) -> bool:
    """ "Go" and "Bath" are ordinary words too, so they count only where nothing else could stand."""
    word, *after = words
    alone = not after or after[0].lower() in FUNCTION or after[0][0].isdigit()
    infinitive = before == "to" and is_a("verb", word) and bool(after)
    return not is_known(word) or (word not in FUNCTION and alone and before in BEFORE_A_NAME and not infinitive)


def _is_placed(words: list[str], at: int) -> bool:
    """After "the" or a noun, an unknown word is more often a rare noun than a name."""
    if not at or (before := words[at - 1].lower()) in BEFORE_A_NAME | {"and", "by", "of"}:
        return True
    after_a_name = words[at - 1][0].isupper() and before.isalpha()
    return before not in FUNCTION and (after_a_name or bool(verb(before) and not is_a("noun", before)))
