"""A text's words, however JSON, Markdown, Mermaid or a URL has escaped them, each with its place in the text."""

import html
import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from memfs.purge.masking import Range
from memfs.records.ledger import MASK
from memfs.text.terms import UNSPACED, UNSPACED_RUN

# In a script without spaces each character is a word. So is a mask: no phrase runs across one.
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+|{MASK}+")
ESCAPE = re.compile(
    r"\\++(?:u(?P<unit>[dD][89abAB][0-9a-fA-F]{2}\\+u[0-9a-fA-F]{4}|[0-9a-fA-F]{4})|(?P<space>[nrt])|(?P<sign>[!-/:-@\[-`{-~]))?"
    r"|(?:&#?|#)(?P<entity>quot|amp|lt|gt|\d{2,3});|%(?P<byte>[2-7][0-9A-F])"
)


class Spelt:
    def __init__(self, raw: str) -> None:
        self.raw = raw

    @cached_property
    def lower(self) -> str:
        return self.raw.lower()

    @cached_property
    def plain(self) -> str:
        """With one character for each escape."""
        return ESCAPE.sub(_meant, self.raw)

    @cached_property
    def words(self) -> list[str]:
        return [word.casefold() for word in WORD.findall(self.plain)]

    @cached_property
    def joined(self) -> str:
        """Its words, with a space on either side of each."""
        return f" {' '.join(self.words)} "

    @cached_property
    def spans(self) -> list[Range]:
        """Of its words, in `plain`."""
        return [word.span() for word in WORD.finditer(self.plain)]

    def place(self, start: int, end: int) -> Range:
        """From `plain` to the text as it is."""
        ends, shifts = self._shifts
        return start + shifts[bisect_right(ends, start) - 1], end + shifts[bisect_right(ends, end) - 1]

    def place_of_words(self, first: int, count: int) -> Range:
        return self.place(self.spans[first][0], self.spans[first + count - 1][1])

    def terms(self) -> Iterator[tuple[str, int, int]]:
        """Each word with its number and 1, or in a script without spaces each two characters in a row with 2."""
        for at, word in enumerate(self.words):
            if not UNSPACED_RUN.match(word):
                yield word, at, 1
            elif UNSPACED_RUN.match(following := "".join(self.words[at + 1 : at + 2])):
                yield word + following, at, 2

    @cached_property
    def _shifts(self) -> tuple[list[int], list[int]]:
        ends, shifts = [0], [0]
        for escape in ESCAPE.finditer(self.raw):
            shifts.append(shifts[-1] + len(escape[0]) - 1)
            ends.append(escape.end() - shifts[-1])
        return ends, shifts


def _meant(escape: re.Match[str]) -> str:
    if unit := escape["unit"]:
        return str(json.loads('"\\u' + re.sub(r"\\+", r"\\", unit) + '"'))[0]
    if entity := escape["entity"]:
        return html.unescape(f"&{'#' * entity.isdigit()}{entity};")[:1] or " "
    if escape["byte"]:
        return chr(int(escape["byte"], 16))
    return " " if escape["space"] else escape["sign"] or "\\"
