"""From a sentence to its outline, with no parser: the values that it gives and ends, and the words around them."""

from functools import lru_cache
from itertools import groupby, pairwise

from memfs.distill.statements.matters import LIGHT_VERBS, lemma, loose, matter, sense
from memfs.distill.statements.nouns import KIN, PREPOSITIONS, PRONOUNS, ROLES, SEVERAL, UNCHANGING, Words, head, is_name
from memfs.distill.statements.phrases import undated
from memfs.distill.statements.tokens import LONGEST, cues_of, is_statement, tokens
from memfs.distill.statements.values import Found, measures, names
from memfs.english.case import recased
from memfs.english.cues import CHANGE_VERBS
from memfs.english.kinds import kind_of
from memfs.english.lexicon import form_of
from memfs.english.words import BE, MODALS, listed
from memfs.facts.outlines import IS, Cue, Outline, Value, comparable

MOST_WORDS = 6  # in what it is about; no later sentence repeats more
JOINS = listed(", ; but so because which")
TOWARDS = listed("to into onto")
FORMER = ("from", "instead-of", "not")
# These too only link a thing to its value. A person who runs, or starts work, does something in particular.
OF_THINGS = listed("run live start begin leave listen meet")
# After these, a value is no setting: it is wished for, or one of many.
UNSETTLED = (MODALS - {"can"}) | listed("want wonder try like love hate need not never know speak support integrate")


@lru_cache(maxsize=256)
def outline_of(text: str, speaker: str) -> Outline | None:
    text = recased(" ".join(text.split())) if len(text) <= LONGEST else text
    cues = cues_of(text)
    if not is_statement(text) or cues.bygone:
        return None
    line = tokens(text, speaker)
    clauses = [_timeless(list(words)) for join, words in groupby(line, JOINS.__contains__) if not join]
    giving = [at for at, words in enumerate(clauses) if _values(words)[0]]
    if not giving:
        return None
    words = clauses[giving[-1]]
    held, ended = _values(words)
    change = _change_at(words)
    said = [word for at, word in enumerate(words) if not any(each.start <= at < each.end for each in (*held, *ended))]
    if any(lemma(word) in UNSETTLED for word in said if word not in FORMER or not ended):
        return None
    if change is None and any(_is_past(words, at) for at in range(len(words))):
        return None
    if change is not None and words[change + 1 : change + 2] in (["my"], ["the"]) and not _others(words[:change]):
        said = said[change:]  # in "my landlord raised the rent" it does not matter who did it
    if not (matter(_nouns(said)) or loose(said)) and giving[-1]:
        change = _change_at(clauses[giving[-1] - 1]) if change is None else change
        said = [*clauses[giving[-1] - 1], *said]  # "I changed my number, it is now…"
    others, said = _others(said), _nouns(said)
    about, light = matter(said), loose(said)
    if len(about) > MOST_WORDS:
        return None
    changed = change is not None or bool(ended) or "instead" in text
    announced = cues.changed or "new" in said
    passing = cues.passing or (cues.added and held[0].value.type != "count")
    return Outline(
        speaker if {"I", "my"} & set(words) else "",
        frozenset(others),
        frozenset(about),
        frozenset([*matter(_first_phrase(said))[-1:], *loose(_first_phrase(said)[-1:])] or about[:1]),
        frozenset(light),
        tuple(_cast(each, words) for each in held),
        tuple(each.value for each in ended),
        Cue.NONE if passing else Cue.CHANGE if changed else Cue.NOW if announced else Cue.NONE,
        adds=bool({"a", "an"} & set(words[: held[0].start][:4])) and change is None and not BE & set(words),
        partial=len(giving) > 1,
    )


def _timeless(words: list[str]) -> list[str]:
    """Without the date of the change. In "is in May" the date is the value."""
    plain = list(undated(words))
    return plain if measures(plain) or names(plain) else words


def _values(words: Words) -> tuple[list[Found], list[Found]]:
    """Those that hold, and those that held before: measures, or else one name of a known kind."""
    found = measures(words) or names(words)
    towards = [at for at, word in enumerate(words) if word in TOWARDS]
    target = towards[-1] if towards and _change_at(words) is not None else 0
    former = FORMER if target else FORMER[1:]  # with no "to", "from" may say where something comes from
    held = [each for each in found if each.start >= target and each.preposition not in former]
    ended = [each for each in found if each not in held and any(comparable(each.value, new.value) for new in held)]
    return (held, ended) if len(held) < 2 or held[0].value.measures else ([], [])


def _cast(found: Found, words: Words) -> Value:
    """ "My cat is 5" gives no number of cats."""
    plain = found.value.type == "number" and found.start and words[found.start - 1] in BE and _others(words)
    return found.value._replace(role=IS) if plain else found.value


def _change_at(words: Words) -> int | None:
    """Where the words say that a change has happened."""
    for at, word in enumerate(words):
        done = form_of(word) == "past" or word in UNCHANGING
        moves = word in ("up", "down") and words[at + 1 : at + 2] == ["to"]
        spans = word == "from" and "to" in words[at + 1 : at + 4] and at and _is_past(words, at - 1)
        if moves or spans or (done and lemma(word) in CHANGE_VERBS):
            return at
    return None


def _is_past(words: Words, at: int) -> bool:
    """ "Is set to 20" and "are kept for a week" say how things are."""
    passive = (BE - {"was", "were"}) & set(words[max(0, at - 2) : at])
    return form_of(words[at]) == "past" and not passive and words[at - 1 : at] not in (["the"], ["my"])


def _nouns(words: Words) -> list[str]:
    """Without the verbs that only link a thing to its value."""
    linking = LIGHT_VERBS | CHANGE_VERBS | (frozenset() if "I" in words else OF_THINGS)
    return [
        word
        for at, word in enumerate(words)
        if lemma(word) not in linking
        or words[at - 1 : at] in (["the"], ["my"])
        or words[at + 1 : at + 2] == ["is"]
        or word != word.lower()
    ]


def _others(words: Words) -> list[str]:
    """The people, other than the speaker, whose matter it is."""
    return [
        sense(word)
        for word, after in pairwise([*words, ""])
        if (is_name(word) and form_of(after) in ("third", "past") and after not in BE and not kind_of([word]))
        or head([word]) in KIN | (SEVERAL - {"project", "goal"})
        or (after == "'s" and (is_name(word) or head([word]) in ROLES))
    ]


def _first_phrase(words: Words) -> Words:
    start = next((at for at, word in enumerate(words) if word not in PREPOSITIONS | PRONOUNS | {"I"}), len(words))
    return words[start : next((at for at in range(start, len(words)) if words[at] in PREPOSITIONS), len(words))]
