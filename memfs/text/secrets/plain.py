"""Text as a person would see it, so that one pattern serves a file, a JSON string and coloured terminal output."""

import re
from bisect import bisect_right

from memfs.text.secrets.patterns import regex

LETTERS = {"n": "\n", "r": "\r", "t": "\t"}


class Plain:
    """Escapes are read at any depth of quoting, colour codes are dropped, and continued lines are joined."""

    def __init__(self, source: str) -> None:
        self.coloured = False
        self._places = [0]  # where each stretch that follows an escape starts, here and in the source
        self._sources = [0]
        self._dropped: dict[int, int] = {}  # where the colour codes before a place start in the source
        self.text = regex("{encoded}").sub(self._read, source) if "\\" in source or "\x1b" in source else source

    def _read(self, match: re.Match[str]) -> str:
        place = self._places[-1] + match.start() - self._sources[-1]
        if letter := match["letter"]:
            read = LETTERS.get(letter, letter)
        elif match["code"]:
            read = chr(int(match["code"], 16))
        elif match["continued"]:
            read = " "
        else:
            read, self.coloured = "", True
            self._dropped.setdefault(place, match.start())
        self._places.append(place + len(read))
        self._sources.append(match.end())
        return read

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The same characters in the source: whole escapes, without the colour codes around them."""
        return self._source(start), self._dropped[end] if end in self._dropped else self._source(end)

    def _source(self, place: int) -> int:
        stretch = bisect_right(self._places, place) - 1
        return self._sources[stretch] + place - self._places[stretch]
