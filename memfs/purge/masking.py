"""Finding words however a file spells them, and masking them. A mask keeps the length, so other spans still hold."""

import re
from collections.abc import Callable, Container, Iterable
from typing import Any

from memfs.records.ledger import MASK
from memfs.text.terms import UNSPACED_RUN

WORD = re.compile(r"[^\W_]+")
# Between two words: Markdown's and JSON's escapes, Mermaid's, a quote's "> ", a file name's dashes.
GAP = rf"(?:\\+[nrt]|#\w{{2,4}};|[^\w{MASK}]|_){{1,16}}"
KEPT = re.compile(r'\\+u[0-9a-fA-F]{4}|(\\+.?|["\r\n])', re.S)  # so that JSON inside a string stays JSON
DISTINCT = 12  # characters from which words are taken to be the same words wherever they stand
MOST_WORDS = 300
CUT_WORDS = 3
TELL_NOTHING = {"a", "an", "and", "at", "by", "for", "from", "in", "is", "of", "on", "or", "the", "to", "up", "with"}

Range = tuple[int, int]


def masked(text: str, ranges: Iterable[Range]) -> str:
    pieces, at = [], 0
    for start, end in sorted(ranges):
        start, end = max(start, at), min(end, len(text))
        if start < end:
            pieces += [text[at:start], _covered(text[start:end])]
            at = end
    return "".join([*pieces, text[at:]])


def _covered(text: str) -> str:
    mask = [MASK] * len(text)
    for match in KEPT.finditer(text):
        if match[1] and not (match[1][-1].isalnum() and match[1][-1] not in "nrt"):
            mask[match.start() : match.end()] = match[1]
    return "".join(mask)


def words_of(text: str) -> list[str]:
    return WORD.findall(re.sub(r"\\+[nrt]", " ", text))


def is_distinct(text: str) -> bool:
    """A quote such as "yes" goes where it was quoted, and not from every message that has it."""
    words = words_of(text)
    wide = sum(ord(character) > 0x2E7F for word in words for character in word)
    return sum(map(len, words)) + 2 * wide + len(words) - 1 >= DISTINCT


class Phrases:
    """Some wordings and quotes, found in any letter case and punctuation, also where an ellipsis cut them short."""

    def __init__(self, texts: Iterable[str]) -> None:
        given = {part for text in texts for part in text.split(MASK) if words_of(part)}
        self.words = {word.casefold() for text in given for word in words_of(text)} - TELL_NOTHING
        lines = {line for text in given for line in (text.splitlines() if len(words_of(text)) > MOST_WORDS else [text])}
        runs = {tuple(words_of(line)[:MOST_WORDS]) for line in lines if is_distinct(line)}
        self._whole = [(_anchor(run), _pattern(run)) for run in sorted(runs)]
        self._runs = [" ".join(run).casefold() for run in runs]
        self._openings = {run[0].casefold() for run in runs}
        # In a script without spaces, two characters in a row stand for a word.
        self._pairs = {
            run[at : at + 2] for text in given for run in UNSPACED_RUN.findall(text) for at in range(len(run) - 1)
        }

    def ranges(self, text: str) -> list[Range]:
        lower = text.lower()
        found = [m.span() for anchor, pattern in self._whole if anchor in lower for m in pattern.finditer(text)]
        return found + (list(self._cut_short(text)) if "…" in text else [])

    def mask(self, text: str) -> str:
        return masked(text, self.ranges(text))

    def mask_words(self, title: str) -> str:
        """For a title, which may hold any few of the words."""
        words = [match.span() for match in WORD.finditer(title) if match[0].casefold() in self.words]
        return masked(title, words + [(at, at + 2) for at in range(len(title)) if title[at : at + 2] in self._pairs])

    def _cut_short(self, text: str) -> Iterable[Range]:
        for ellipsis in re.finditer("…", text):
            reach = max(0, ellipsis.start() - 400)
            if self._openings.isdisjoint(WORD.findall(text[reach : ellipsis.start()].casefold())):
                continue
            words = list(WORD.finditer(text, reach, ellipsis.start()))
            for first in range(len(words) - CUT_WORDS + 1):
                if words[first][0].casefold() not in self._openings:
                    continue
                start = " ".join(word[0] for word in words[first:]).casefold()
                if len(start) >= DISTINCT and any(run.startswith(start) for run in self._runs):
                    yield words[first].start(), words[-1].end()
                    break


def everywhere(value: Any, change: Callable[[str], str], spared: Container[str] = ()) -> Any:
    """A JSON value with each of its strings changed, but for those under the `spared` keys."""
    if isinstance(value, dict):
        return {key: item if key in spared else everywhere(item, change, spared) for key, item in value.items()}
    if isinstance(value, list):
        return [everywhere(item, change, spared) for item in value]
    return change(value) if isinstance(value, str) else value


def _anchor(run: tuple[str, ...]) -> str:
    """Looked for first, since most texts lack it."""
    return max((word for word in run if word.isascii()), key=len, default="").lower()


def _pattern(run: tuple[str, ...]) -> re.Pattern[str]:
    before = r"(?:(?<![a-z0-9])|(?<=\\[nrt]))" if run[0][0].isascii() else ""
    after = "(?![a-z0-9])" if run[-1][-1].isascii() else ""
    return re.compile(before + GAP.join("".join(map(_letter, word)) for word in run) + after, re.I)


def _letter(character: str) -> str:
    if character.isascii():
        return character
    units = character.encode("utf-16-be").hex(" ", 2).split()
    escaped = "".join(rf"\\+u{unit}" for unit in units)
    return f"(?:{re.escape(character)}|{escaped})"
