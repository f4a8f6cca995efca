"""Markdown as agents write it, cut into sentences that know where they stand, and whether one can be read alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, takewhile

from memfs.english import words as w
from memfs.english.cues import HEDGE
from memfs.english.lexicon import is_finite, verb_forms
from memfs.english.sentences import sentences
from memfs.markdown.blocks import blocks, lines_of

LONGEST_TEXT = 40_000  # characters of a message; what follows is stored and searched, but not distilled
LONGEST_LINE = 2_000  # a longer line is data, not prose
LONGEST = 45  # words in a sentence that is kept
MOST_ITEMS = 3  # in a list that completes a sentence

BREAKS_OFF = re.compile(r" (?:by|to|was|were|because):$")
MARKER = re.compile(r"[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)*")
LABEL = re.compile(r"\*\*([^*\n]{1,90}?)(?::\*\*|\*\*(?::| +[-–—]|$))\s*|([A-Z][\w-]{1,20}(?: [\w-]{1,20}){0,2}):\s+")
CODE = re.compile(r"`[^`\n]{1,300}`")
ENCLOSED = re.compile(r"`[^`\n]{1,300}`|\"[^\"\n]{1,200}\"|\([^()\n]{1,200}\)|\b(?:e\.g|i\.e|vs|etc|cf)\.")
LINK = re.compile(r"!?\[([^\[\]]{1,200})\]\([^()\s]{1,400}\)")
EMPHASIS = re.compile(r"\*\*|(?<![\w*])\*(?=\w)|(?<=[\w.])\*(?![\w*])|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]")
# Line numbers are wrong after the next edit.
LINE_NUMBERS = re.compile(
    r" ?\((?:at |around |see )?(?:lines? |L)~?\d[\d, –-]{0,30}\)"
    r"|,? (?:at|on|in|around) lines? ~?\d+(?:[-–]\d+)?(?:(?:,| and) \d+(?:[-–]\d+)?){0,4}"
    r"|(?<=\.[a-z]):\d[\d,–-]{0,20}\b|(?<=\.[a-z]{2}):\d[\d,–-]{0,20}\b|(?<=\.[a-z]{3}):\d[\d,–-]{0,20}\b"
    r"|(?<=\.[a-z]{4}):\d[\d,–-]{0,20}\b"
)
NAME = re.compile(r"`[^`]+`|(?<![\w./-])(?:[\w.-]*\w[_/.]\w[\w./-]*\w|[A-Za-z][a-z]+[A-Z]\w+|--\w[\w-]+)")
# A word that points at another sentence, a numbered item, one machine's file, or words that were left out.
POINTS_AWAY = re.compile(
    r"\b(?:above|below|earlier|the following|the same(?! \w+ (?:that|as))"
    r"|th(?:is|ese|ose) (?!is|are|was|repo|project|codebase)[a-z]+"
    r"|(?:option|approach|step|scenario|case|issue|item|point|line|phase|bug) #?\d)\b"
    r"|/(?:Users|home|tmp|var/folders)/|\[cut\]|\[?redacted|\.\.\.(?![)\]`])|…",
    re.I,
)
OPENS_BACK = w.POINTERS | w.THIRD_PLURAL | w.listed("both either neither otherwise then so but and or which also same")


@dataclass(frozen=True, slots=True)
class Sentence:
    """Plain one-line `text`, made from `[start:end]` of a message."""

    text: str
    start: int
    end: int
    label: str  # the "Cause" of "**Cause:** …"
    heading: str  # the nearest above, or the line that leads into its list
    block: int  # sentences of one paragraph share it
    depth: int  # how many lists it is in
    item: str  # the title of the outer item that it stands under


def plain(markdown: str) -> str:
    """One line without emphasis, links, emoji or line numbers. Code spans stay."""
    parts, position = [], 0
    for code in CODE.finditer(markdown):
        parts += [EMPHASIS.sub("", markdown[position : code.start()]), code[0]]
        position = code.end()
    text = "".join(parts) + EMPHASIS.sub("", markdown[position:])
    return " ".join(LINE_NUMBERS.sub("", LINK.sub(r"\1", text)).split())


def masked(text: str) -> str:
    """The same length, with code, quotations and brackets blanked, so that only the writer's grammar shows."""
    return ENCLOSED.sub(lambda match: "X" * len(match[0]), text)


@lru_cache(maxsize=8)
def sentences_of(text: str) -> tuple[Sentence, ...]:
    """Those of its paragraphs and list items, in order."""
    text, found, heading = text[:LONGEST_TEXT], list[Sentence](), ""
    item = ""
    for number, (start, end, depth) in enumerate(_paragraphs(text)):
        label = LABEL.match(text, start, end)
        body, name = (label.end(), plain(label[1] or label[2])) if label else (start, "")
        leads_in = text[start:end].endswith(":") and not BREAKS_OFF.search(text, start, end)
        if depth > 0 and (body >= end or (leads_in and length(text[start:end]) < 6)):
            heading, item = (
                (plain(text[start:end]).strip(": "), "") if depth == 1 else (heading, name or plain(text[start:end]))
            )
            continue
        item = name if 0 < depth <= 2 else item if depth else ""
        if depth < 0 or body >= end or (not depth and leads_in and end - start < 40):
            heading = plain(text[start:end]).strip("#: ")
            continue
        grammar = "X" + masked(text[body:end].replace("\n", " ")).replace(".**", "XX.")[1:]
        for a, b in sentences(grammar):
            if words := plain(text[body + a : body + b]):
                found.append(Sentence(words, body + a, body + b, name, heading, number, depth, item))
    return tuple(_with_lists(found))


def _with_lists(found: list[Sentence]) -> Iterator[Sentence]:
    """A sentence that breaks off, as "made it stable by:" does, takes in the few items that complete it."""
    at = 0
    while at < len(found):
        lead, at = found[at], at + 1
        items = list(takewhile(lambda each: each.depth > lead.depth, found[at : at + MOST_ITEMS + 1]))  # noqa: B023
        if BREAKS_OFF.search(lead.text) and 0 < len(items) <= MOST_ITEMS and items[0].start - lead.end < 12:
            words = "; ".join(f"{each.label} {each.text}".strip(" .") for each in items)
            lead, at = replace(lead, text=f"{lead.text} {words}.", end=items[-1].end), at + len(items)
        yield lead


def _paragraphs(text: str) -> Iterator[tuple[int, int, int]]:
    """Where each starts and ends, and how many lists it is in; a heading has -1. A label begins a paragraph."""
    lines = lines_of(text)
    starts = [0, *accumulate(map(len, lines))]
    for block in blocks(text):
        own = range(block.start, min(block.end, len(lines)))
        if (
            block.kind not in ("paragraph", "heading")
            or block.quoted
            or any(len(lines[at]) > LONGEST_LINE for at in own)
        ):
            continue
        begins = [at for at in own if at == block.start or LABEL.match(lines[at].strip())]
        for first, last in zip(begins, [*begins[1:], own.stop], strict=True):
            marker = MARKER.match(lines[first])
            start = starts[first] + (marker.end() if marker else 0)
            yield start, start + len(text[start : starts[last]].rstrip()), -1 if block.level else block.depth


def names(text: str) -> set[str]:
    """The identifiers, commands and paths that a text mentions."""
    return {name.strip("`") for name in NAME.findall(text)}


def length(text: str) -> int:
    return len(text.split())


def as_sentence(text: str) -> str:
    first = text.partition(" ")[0]
    text = text[0].upper() + text[1:] if first.replace("'", "").isalpha() and first.islower() else text
    return text if text.endswith('."') else text.rstrip(" .!:;,") + "."


def is_whole(text: str) -> bool:
    """Whether it is complete and sure, and points at nothing outside itself."""
    grammar = masked(text)
    words = w.words_of(grammar)
    closed = text.count("`") % 2 == text.count('"') % 2 == 0 and text.count("(") == text.count(")")
    # "Added a check for symlinks:" is whole without the code below it, and "the error was:" is not.
    leads_on = text.endswith(":") and (len(words) < 6 or words[-1] in w.FUNCTION or "gerund" in verb_forms(words[-1]))
    if not (words and closed and length(text) <= LONGEST) or leads_on or text.endswith("?"):
        return False
    return words[0] not in OPENS_BACK and not (
        POINTS_AWAY.search(text) or HEDGE.search(re.sub(r"\b(?:if|If|could|unless|whether)\b", "", grammar))
    )


def stands_alone(text: str) -> bool:
    """The same, of a statement with a verb that is about the work, and not about the talk."""
    words = w.words_of(masked(text))
    has_verb = any(is_finite(word) or "base" in verb_forms(word) for word in words[1:]) or any(
        map(is_finite, words[:1])
    )
    dependent = words[:1] in (["when"], ["if"]) and "," not in text
    return (
        is_whole(text) and not dependent and len(words) >= 5 and has_verb and not (w.SINGULAR | w.SECOND) & set(words)
    )
