"""What a purge looks for. Evidence loses only whole copies of it; what memfs made from that also loses excerpts."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from memfs.purge.masking import Range, merged
from memfs.purge.spelling import Spelt
from memfs.records.ledger import MASK
from memfs.text.terms import UNSPACED_RUN

DISTINCT = 12  # characters from which a fact's words, or a message's in its own conversation, are the same words
UNMISTAKABLE = 32  # and from which any are
PASSAGE = 6  # words in a row that make an excerpt
SHARED = 80  # characters in a row from which another text is named as sharing a passage
ENDS = 1 << 20  # of a longer text, excerpts come from this many characters at either end
SHORT = 6  # a shorter string of only letters, or only digits, is not looked for inside a longer one
SHORTEST_CUT = 4  # characters before an ellipsis


class Phrase:
    """Some words in any letter case and punctuation."""

    def __init__(self, text: str) -> None:
        spelt = Spelt(text)
        self.joined, self.count = spelt.joined, len(spelt.words)
        self.size = len(self.joined) - 2 + sum(map(len, UNSPACED_RUN.findall(self.joined)))
        self._anchor = max((word for word in spelt.words if word.isascii()), key=len, default="")

    def ranges(self, text: Spelt) -> Iterator[Range]:
        if len(text.raw) < self.count or not (self._anchor in text.lower or "%" in text.raw or not text.raw.isascii()):
            return
        at = word = 0
        while self.count and (found := text.joined.find(self.joined, at)) >= 0:
            word += text.joined.count(" ", at, found)
            yield text.place_of_words(word, self.count)
            at, word = found + len(self.joined) - 1, word + self.count


class Literal:
    """One string in any letter case, as it is or escaped."""

    def __init__(self, text: str) -> None:
        forms = {form for name in ("NFC", "NFD") for form in _forms(unicodedata.normalize(name, text))}
        either = "|".join(r"\s+".join(map(re.escape, form.split())) for form in sorted(forms, key=len, reverse=True))
        kind = r"\d" if text.isdigit() else r"[^\W\d_]" if text.isalpha() and not UNSPACED_RUN.search(text) else ""
        self.plain, self.anywhere = Spelt(text).plain.lower(), re.compile(either, re.I)
        self._pattern = (
            re.compile(f"(?<!{kind})(?:{either})(?!{kind})", re.I) if kind and len(text) < SHORT else self.anywhere
        )

    def ranges(self, text: Spelt) -> Iterator[Range]:
        yield from (found.span() for found in self._pattern.finditer(text.raw))
        if text.plain != text.raw:
            yield from (text.place(*found.span()) for found in self._pattern.finditer(text.plain))


@dataclass
class Sought:
    texts: Sequence[str] = ()  # all that goes
    copied: Sequence[str] = ()  # those of them whose copies go too
    strings: Sequence[str] = ()  # given to `--text`
    shortest: int = DISTINCT  # of a copy
    orphans: set[str] = field(default_factory=set)  # words in titles and names that no text will have afterwards

    def copies(self, text: Spelt, shortest: int | None = None) -> list[Range]:
        phrases = (phrase for phrase in self._copied if phrase.size >= (shortest or self.shortest))
        matchers: list[Phrase | Literal] = [*phrases, *self._literals]
        return merged(found for matcher in matchers for found in matcher.ranges(text))

    def excerpts(self, text: Spelt) -> list[Range]:
        """In a title, a canvas or what was recalled: those clip, quote and respell."""
        whole = (found for phrase in self._wholes for found in phrase.ranges(text))
        orphans = self.words(text, self.orphans) if self.orphans else []
        return merged([*self.copies(text), *whole, *self._passages(text), *self._cut_short(text), *orphans])

    def in_title(self, text: Spelt) -> list[Range]:
        """A title may be any few words in a row."""
        taken = len(text.words) > 2 and any(text.joined in each.joined for each in self._ends)
        return [text.place_of_words(0, len(text.words))] if taken else self.excerpts(text)

    def words(self, text: Spelt, only: set[str] | None = None) -> list[Range]:
        """Each single word that the purged text has."""
        wanted = self.terms if only is None else only
        return [text.place_of_words(at, count) for term, at, count in text.terms() if term in wanted]

    def is_echoed(self, text: Spelt) -> bool:
        """Whether a text has some of it, but nothing that counts as a copy."""
        if any(each.anywhere.search(text.raw) for each in self._literals):
            return True
        phrases = (phrase for phrase in self._phrases if phrase.size > SHORTEST_CUT)
        echoed = any(True for phrase in phrases for _ in phrase.ranges(text))
        return echoed or any(end - start >= SHARED for start, end in merged(self._passages(text)))

    @cached_property
    def terms(self) -> set[str]:
        return {term for text in self._ends for term, _, _ in text.terms() if MASK not in term}

    @cached_property
    def _literals(self) -> list[Literal]:
        return [Literal(string) for string in dict.fromkeys(self.strings)]

    @cached_property
    def _by_text(self) -> dict[str, Phrase]:
        return {part: Phrase(part) for part in _parts([*self.texts, *self.copied])}

    @cached_property
    def _phrases(self) -> list[Phrase]:
        return list(self._by_text.values())

    @cached_property
    def _copied(self) -> list[Phrase]:
        return [self._by_text[part] for part in _parts(self.copied)]

    @cached_property
    def _wholes(self) -> list[Phrase]:
        # A file's name keeps a string's words and drops its signs.
        respelt = [phrase for phrase in map(Phrase, self.strings) if phrase.size >= SHORTEST_CUT]
        return [*(phrase for phrase in self._phrases if phrase.size >= DISTINCT), *respelt]

    @cached_property
    def _ends(self) -> list[Spelt]:
        parts = _parts(self.texts)
        return [
            Spelt(end) for part in parts for end in ([part] if len(part) <= 2 * ENDS else [part[:ENDS], part[-ENDS:]])
        ]

    @cached_property
    def _runs(self) -> set[tuple[str, ...]]:
        return {run for text in self._ends for run in _runs(text.words)}

    def _passages(self, text: Spelt) -> Iterator[Range]:
        for at, run in enumerate(_runs(text.words) if self._runs else ()):
            if run in self._runs:
                clipped = at + PASSAGE < len(text.words) and text.plain.startswith("…", text.spans[at + PASSAGE][1])
                yield text.place_of_words(at, PASSAGE + clipped)

    def _cut_short(self, text: Spelt) -> Iterator[Range]:
        """The start of a phrase or a string, up to an ellipsis."""
        if "…" not in text.plain:
            return
        for last, (_, end) in enumerate(text.spans):
            for first in range(max(0, last - PASSAGE), last + 1) if text.plain.startswith("…", end) else ():
                start = " " + " ".join(text.words[first : last + 1])
                if len(start) > 2 * SHORTEST_CUT and any(phrase.joined.startswith(start) for phrase in self._wholes):
                    yield text.place_of_words(first, last + 1 - first)
        for ellipsis in re.finditer("…", text.plain):
            end = ellipsis.start()
            for literal in self._literals:
                starts = range(max(0, end - len(literal.plain)), end - SHORTEST_CUT + 1)
                yield from (
                    text.place(at, end) for at in starts if literal.plain.startswith(text.plain[at:end].lower())
                )


def _forms(text: str) -> Iterator[str]:
    """A backslash of its own cannot be told from an escape's, so it is also looked for as JSON would write it."""
    yield from (text, Spelt(text).plain.strip() or text)
    for only_ascii in (True, False) if "\\" in text else ():
        yield (once := json.dumps(text, ensure_ascii=only_ascii)[1:-1])
        yield json.dumps(once, ensure_ascii=only_ascii)[1:-1]


def _parts(texts: Iterable[str]) -> list[str]:
    """An earlier purge may have cut a text in pieces."""
    return list(dict.fromkeys(part for text in texts for part in re.split(f"{MASK}+", text) if part.strip()))


def _runs(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[skipped:] for skipped in range(PASSAGE)), strict=False)
