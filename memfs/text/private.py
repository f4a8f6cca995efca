"""What a person puts between `<private>` and `</private>` becomes `[private]` before anything is written.

A tag that is never closed hides the rest of the text, if it stands where private words would begin. Anywhere else it
is a mention, or a value that Apple's logs left out.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from memfs.text.patterns import lazy

MARK = "[private]"
TAG = lazy(r"<(/?)private ?>(?!(?:(?<=`<private>)|(?<=`</private>))`)", re.I)  # but not as code: `<private>`
CLOSING = lazy(r"</private ?>(?!(?<=`</private>)`)", re.I)
SENTENCE_START = lazy(r"(?:[\r\n]|\\n|[.!?。]\s)[ \t>*-]{0,20}\Z")
CONTEXT = 24  # characters around a tag that decide what it is
REACH = 1 << 20  # characters within which a tag in mid-sentence must be closed


def without_private(text: str, keep_lines: bool = False) -> str:
    """With `keep_lines`, what follows stays on its line."""
    if not TAG.search(text):
        return text
    parts = ((hidden, "".join(piece for _, piece in run)) for hidden, run in groupby(_pieces([text]), lambda p: p[0]))
    return "".join(MARK + "\n" * (keep_lines and part.count("\n")) if hidden else part for hidden, part in parts)


def without_private_chunks(chunks: Iterable[str]) -> Iterator[str]:
    """The same for text that arrives in pieces, in bounded memory."""
    for hidden, run in groupby(_pieces(chunks), lambda piece: piece[0]):
        yield from [MARK] if hidden else (piece for _, piece in run)


def _pieces(chunks: Iterable[str]) -> Iterator[tuple[bool, str]]:
    """The whole text in order, each piece with whether it is private."""
    text, done, depth, nests = "\n", 1, 0, False  # `text[:done]` was passed on, and is kept as context
    rest = iter(chunks)
    following = next(rest, None)
    while following is not None:
        text, following = text + following, next(rest, None)
        unfinished = text.find("<", max(done, len(text) - CONTEXT))
        stop, closing = len(text) if following is None or unfinished < 0 else unfinished, 0
        for tag in TAG.finditer(text, done):
            if tag.start() >= stop:
                break
            if depth:
                depth += -1 if tag[1] else nests
                if not depth:
                    yield True, text[done : tag.end()]
                    done = tag.end()
            elif not tag[1]:
                if closing < tag.end():
                    found = CLOSING.search(text, tag.end())
                    closing = found.start() if found and found.start() < stop else len(text) + REACH
                if (nests := _begins_words(text, tag)) or closing - tag.end() < REACH:
                    yield from [(False, text[done : tag.start()])] * (done < tag.start())
                    done, depth = tag.start(), 1
                elif following is not None and len(text) - tag.end() < REACH + CONTEXT:
                    stop = tag.start()
        if done < stop:
            yield bool(depth), text[done:stop]
        kept = max(0, max(done, stop) - CONTEXT)
        text, done = text[kept:], max(done, stop) - kept


def _begins_words(text: str, tag: re.Match[str]) -> bool:
    before = text[max(0, tag.start() - CONTEXT) : tag.start()]
    return text[tag.end() : tag.end() + 1].isalnum() or bool(SENTENCE_START.search(before))
