"""Context for a remark that cannot stand alone: what the talk was about, or the question that it answers."""

import re

from memfs.distill.chat.clauses import is_called
from memfs.distill.chat.vocabulary import among, is_concrete, is_specific
from memfs.english import words as w
from memfs.english.lexicon import classes, is_finite
from memfs.english.sentences import Range, sentences

TITLE = re.compile(r'"[A-Z][^"\n]{1,60}"|“[A-Z][^“”\n]{1,60}”|(?<!\w)\'[A-Z][^\n]{1,60}?\'(?!\w)')
OPENERS = w.listed("a an the my our some")
LONGEST = 5  # words
LONGEST_QUESTION = 90
TAIL = 600
OFFER = re.compile(
    r"\b(?:would you like|(?:do you )?want me to|do you want|shall I|should I|can I|anything else)\b", re.I
)
PERSONAL = re.compile(r"\b(?:where (?:do|did|are) you|your favou?rite)\b", re.I)


def main_phrase(text: str, start: int, end: int, names: frozenset[str]) -> Range | None:
    """A title in quotes, or else the first phrase that ends in a concrete noun or a name."""
    if title := TITLE.search(text, start, end):
        return title.span()
    tokens = list(w.WORD.finditer(text, start, end))
    if w.SECOND & {w.fold(token[0]) for token in tokens} or (tokens and among(w.fold(tokens[0][0]), "opener")):
        return None
    for at, token in enumerate(tokens):
        named = at and token[0][0].isupper() and is_specific(w.fold(token[0])) and not is_called(token[0], names)
        if (named or w.fold(token[0]) in OPENERS) and (last := _head(text, tokens[at : at + LONGEST + 1], bool(named))):
            return token.start(), last
    return None


def last_question(text: str) -> Range | None:
    """The question that a message ends on, if it is short and asks the listener about something in particular."""
    offset = max(0, len(text) - TAIL)
    asked = [(start + offset, end + offset) for start, end in sentences(text[offset:])[-2:] if start or not offset]
    for start, end in reversed(asked):
        question = text[start:end]
        if question.endswith("?") and len(question) <= LONGEST_QUESTION and not OFFER.search(question):
            words = w.words_of(question)
            if any(map(is_specific, words)) or (words[:1] != ["how"] and PERSONAL.search(question)):
                return start, end
    return None


def _head(text: str, tokens: list[re.Match[str]], named: bool) -> int | None:
    """Where the phrase that opens with the first token ends."""
    end, last = tokens[0].end() if named else None, tokens[0]
    for token in tokens[1:]:
        word = w.fold(token[0])
        ended = end and ((is_finite(word) and "noun" not in classes(word)) or word in ("last", "next"))
        if text[last.end() : token.start()] != " " or word in w.FUNCTION or ended or (named and token[0].islower()):
            break
        compound = end and "noun" in classes(word) and not among(word, "time")
        if is_concrete(word) or token[0][0].isupper() or compound:
            end = token.end()
        last = token
    return end
