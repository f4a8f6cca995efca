"""First person to third. Nobody's gender is guessed: after their name, a speaker is "they"."""

import re
from dataclasses import dataclass

from memfs.distill.chat.vocabulary import among
from memfs.english import words as w
from memfs.english.lexicon import classes, is_adverb, is_finite, third_form, verb_forms
from memfs.english.sentences import QUOTED

TOKEN = re.compile(rf"(\s{{0,20}})({QUOTED}|{w.WORD.pattern}|\S)")
SPELT_OUT = {
    "im": "I'm", "ive": "I've", "dont": "don't", "didnt": "didn't", "cant": "can't", "doesnt": "doesn't",
    "gonna": "going to", "wanna": "want to", "gotta": "have to", "kinda": "kind of",
}  # fmt: skip
SLANG = re.compile(rf"(?<![\w'’`/.-])(?:{'|'.join(SPELT_OUT)}|Im|Ive)(?![\w`/-])")
# "My wife and I", "me and Ana": the speaker's name goes first, so that "their" has someone to refer to.
COMPANION = r"(?:[Mm]y (?:[a-z]+ )?[a-z]+(?: [A-Z][a-z]+)?)"
COMPANY = re.compile(rf"(?:^|(?<=, ))(?:({COMPANION}) and (?:I|me)|[Mm]e and ({COMPANION}|[A-Z][a-z]+))(?= )")
SINGULAR_FORMS = {"am": "is", "have": "has", "haven't": "hasn't", "do": "does", "don't": "doesn't"}
PLURAL_FORMS = {"am": "are", "was": "were", "wasn't": "weren't"}
CONTRACTED = {"m": "am", "re": "are", "ve": "have", "ll": "will"}
LATER = {
    "my": "their", "our": "their", "mine": "theirs", "ours": "theirs", "me": "them", "us": "them",
    "myself": "themself", "ourselves": "themselves",
}  # fmt: skip
HABIT = w.listed("usually always often every daily sometimes never mostly rarely regularly typically")
# After "and" these are verbs more often than nouns.
LIKELY_VERBS = w.listed("""
    live work love like need want plan hope use hate prefer feel play study drive try go teach take eat speak wear own
    run rent manage
""")
OBJECTS = w.DETERMINERS | w.POSSESSIVES | w.listed("it them me him us this these")
NESTING = (w.SUBORDINATORS - w.PREPOSITIONS) | w.MODALS | w.listed("he she did didn't let make help helps")


@dataclass(slots=True)
class Token:
    space: str
    text: str
    word: str  # as it was said, folded


def third_person(text: str, name: str) -> str | None:
    """`I live here` → `Ana lives here`. None where the result might be ungrammatical."""
    tokens = _tokens(COMPANY.sub(_speaker_first, spelt_out(text)))
    name = "the user" if name == "The user" else name
    crowded = any(token.word in w.THIRD_PLURAL - {"them"} for token in tokens)  # "they" already means someone else
    named = ""  # how the speaker has come up so far: as "i", as "we", or only as an owner
    for at, token in enumerate(tokens):
        if token.word not in w.FIRST or _in_title(tokens, at):
            crowded |= named in ("i", "owner") and _is_crowd(token.word)
            continue
        if token.word not in ("i", "we"):
            clash = token.word in ("me", "us") and any(other.word == "them" for other in tokens)
            token.text = _oblique(token.word, name, named, crowded or clash)
            named = named or "owner"
        elif _joined(tokens, at):
            token.text, named = name, "we"
        elif token.word == "we":
            token.text = "they" if named == "we" and not crowded else f"{name} and others"
            named = "we"
        else:
            again = named == "i" and not crowded
            token.text, named = "they" if again else name, "i"
            if not _agree(tokens, at + 1, again):
                return None
    result = "".join(token.space + token.text for token in tokens).strip()
    return result if result.startswith(name) and name != "the user" else capitalised(result)


def spelt_out(text: str) -> str:
    """`im gonna` → `I'm going to`."""
    return SLANG.sub(
        lambda match: SPELT_OUT[match[0].lower()],
        text.replace("ve gotta", "ve got to").replace(" name's ", " name is ").replace(" 'cause ", " because "),
    )


def capitalised(text: str) -> str:
    first = text.split(" ", 1)[0]
    return text[:1].upper() + text[1:] if first.islower() else text


def _is_crowd(word: str) -> bool:
    return word in ("people", "folks", "others", "children") or (
        word.endswith("s") and among(word, "Family and friends")
    )


def _speaker_first(match: re.Match[str]) -> str:
    companion = match[1] or match[2]
    if any(is_finite(word) and "noun" not in classes(word) for word in w.words_of(companion)):
        return match[0]
    return f"I and {re.sub('^My ', 'my ', companion)}"


def _tokens(text: str) -> list[Token]:
    tokens: list[Token] = []
    found = TOKEN.findall(text)
    for at, (space, said) in enumerate(found):
        word = w.fold(said)
        pronoun, _, ending = word.partition("'")
        if word in w.FIRST and ending:
            following = next((w.fold(t) for _, t in found[at + 1 : at + 5] if not is_adverb(w.fold(t))), "")
            forms = verb_forms(following)
            verb = CONTRACTED.get(ending) or ("had" if following == "better" or "base" not in forms else "would")
            tokens += [Token(space, said[: len(pronoun)], pronoun), Token(" ", verb, verb)]
        else:
            tokens.append(Token(space, said, word))
    return tokens


def _in_title(tokens: list[Token], at: int) -> bool:
    """`the US`, `Call Me Maybe`, `World War I`, `a coal mine`."""
    token, before = tokens[at], tokens[at - 1] if at else None
    if before is None or not before.text[0].isalnum():
        return token.text == "US"
    if token.word == "i":
        return before.word in ("war", "part", "type", "phase", "chapter", "level", "class") and before.text[0].isupper()
    return token.text[0].isupper() or (token.word == "mine" and before.word in ("a", "the", "coal", "gold", "salt"))


def _joined(tokens: list[Token], at: int) -> bool:
    """Whether this "I" is half of a plural subject."""
    if tokens[at].word != "i":
        return False
    if tokens[at + 1 : at + 2] and tokens[at + 1].word == "and":
        return True
    if at < 2 or tokens[at - 1].word != "and" or not tokens[at - 2].word[0].isalnum():
        return False
    if tokens[at + 1 : at + 2] and tokens[at + 1].word in ("am", "was"):
        return False
    start = at - 2
    while start and tokens[start - 1].word not in w.SUBORDINATORS | {",", "-", "and", "but", "so"}:
        start -= 1
    other = tokens[start : at - 1]
    verbs = [t for t in other if t.word in ("i", "we") or (is_finite(t.word) and "noun" not in classes(t.word))]
    return len(other) <= 5 and not verbs and (other[0].word in w.POSSESSIVES | {"a"} or other[-1].text[0].isupper())


def _oblique(word: str, name: str, named: str, crowded: bool) -> str:
    if word in ("myself", "ourselves"):
        return LATER[word] if named else name
    if word == "us":
        return "them" if named == "we" and not crowded else f"{name} and others"
    if word == "me":
        return "them" if named == "i" and not crowded else name
    return LATER[word] if named and not crowded else f"{name}'s"


def _agree(tokens: list[Token], at: int, plural: bool) -> bool:
    """Make the verb at `at`, and those joined to it, agree with their new subject."""
    at = _past_adverbs(tokens, at)
    if at >= len(tokens):
        return plural or len(tokens) > 2  # "so do I"
    verb = tokens[at]
    forms = verb_forms(verb.word)
    if verb.word not in w.AUXILIARIES and not forms & {"base", "past"}:
        return False
    habitual = any(token.word in HABIT for token in tokens) and verb.word in classes(verb.word).get("verb", ())[:1]
    present = "base" in forms and ("past" not in forms or habitual or verb.word == "rent") and verb.word not in w.MODALS
    if present or verb.word in w.AUXILIARIES:
        _inflect(verb, plural)
    if verb.word not in w.MODALS | {"did", "didn't"}:
        for other in _joined_verbs(tokens, at + 1, present or verb.word in ("am", "don't")):
            _inflect(other, plural)
    return True


def _past_adverbs(tokens: list[Token], at: int) -> int:
    while at < len(tokens):
        if [token.word for token in tokens[at : at + 2]] in (["kind", "of"], ["sort", "of"]):
            at += 1
        elif not is_adverb(tokens[at].word):
            break
        at += 1
    return at


def _inflect(verb: Token, plural: bool) -> None:
    if plural:
        verb.text = PLURAL_FORMS.get(verb.word, verb.text)
    elif verb.word in w.AUXILIARIES:
        verb.text = SINGULAR_FORMS.get(verb.word, verb.text)
    else:
        verb.text = third_form(verb.word)


def _joined_verbs(tokens: list[Token], start: int, present: bool) -> list[Token]:
    """The `work` of "I live in Oslo and work at home", but not the `swim` of "I like to run and swim"."""
    found, infinitive, nested = [], False, False
    words = [token.word for token in tokens] + ["", ""]
    for at in range(start, len(tokens)):
        if words[at] in ("i", "we", "they", "you") and not nested:
            break
        nested |= words[at] in NESTING and words[at - 1] != "a"  # "for a while"
        infinitive |= words[at] == "to" and "base" in verb_forms(words[at + 1]) and tokens[at + 1].text.islower()
        if words[at] not in ("and", "but", ",") or words[at + 1] == "so":
            continue
        verb = _past_adverbs(tokens, at + 1)
        word, after = words[verb], words[verb + 1]
        if word in ("am", "don't", "haven't") or (word in ("have", "was") and not infinitive and not nested):
            found.append(tokens[verb])
        elif nested:
            continue
        elif verb_forms(word) & {"base", "past"} == {"base"} and tokens[verb].text.islower() and word not in w.FUNCTION:
            marked = verb > at + 1 and bool({"now", "still", "usually"} & set(words[at:verb]))
            likely = (
                classes(word).keys() == {"verb"}
                or after in OBJECTS
                or (word in LIKELY_VERBS and after.isalnum() and after not in ("and", "or"))
            )
            if marked or (present and likely and not infinitive):
                found.append(tokens[verb])
    return found
