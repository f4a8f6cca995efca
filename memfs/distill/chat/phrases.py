"""The noun phrase that a clause is mainly about, to give a later "it" its context."""

import re

from memfs.distill.chat import words as w
from memfs.distill.chat.clauses import is_called
from memfs.distill.chat.sentences import Range

TITLE = re.compile(r'"[A-Z][^"\n]{1,60}"|“[A-Z][^“”\n]{1,60}”|(?<!\w)\'[A-Z][^\n]{1,60}?\'(?!\w)')
OPENERS = w.listed("a an the my our some")
LONGEST = 5  # words


def main_phrase(text: str, start: int, end: int, names: frozenset[str]) -> Range | None:
    """A title in quotes, or else the first phrase that ends in a concrete noun or a name."""
    if title := TITLE.search(text, start, end):
        return title.span()
    tokens = list(w.WORD.finditer(text, start, end))
    if w.SECOND & {w.fold(token[0]) for token in tokens}:
        return None
    for at, token in enumerate(tokens):
        named = at and token[0][0].isupper() and w.is_specific(w.fold(token[0])) and not is_called(token[0], names)
        if (named or w.fold(token[0]) in OPENERS) and (last := _head(text, tokens[at : at + LONGEST + 1], bool(named))):
            return token.start(), last
    return None


def _head(text: str, tokens: list[re.Match[str]], named: bool) -> int | None:
    """Where the phrase that opens with the first token ends."""
    end, last = tokens[0].end() if named else None, tokens[0]
    for token in tokens[1:]:
        word = w.fold(token[0])
        ended = end and ((w.is_finite(word) and "NOUN" not in w.classes(word)) or word in ("last", "next"))
        if text[last.end() : token.start()] != " " or word in w.FUNCTION or ended or (named and token[0].islower()):
            break
        if w.is_concrete(word) or token[0][0].isupper() or (end and "NOUN" in w.classes(word) and not w.among(word, "time")):
            end = token.end()
        last = token
    return end
