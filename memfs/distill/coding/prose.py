"""Markdown as agents write it, cut into blocks and sentences that know where they stand in the source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from memfs.english.sentences import sentences

LONGEST_TEXT = 40_000  # of a message; what follows is stored and searched, but not distilled
LONGEST_LINE = 2_000  # a longer line is data, not prose

FENCE = re.compile(r"\s*(```|~~~)")
HEADING = re.compile(r"#{1,6} +|\*\*(?=[^*]{1,90}\*\*:?\s*$)")
ITEM = re.compile(r"( *)(?:[-*•✅✓]|(\d{1,2})[.)]) +")
NOT_PROSE = re.compile(r"\s*(?:[|>│├└┌─]|---|===)")
LABEL = re.compile(
    r"\*\*([^*]{1,90}?)(?::\*\*|\*\*(?: \([^()]{1,60}\))?(?::| +[-–—]))\s+"  # **Cause:** …
    r"|(`[^`]{1,90}`)(?::| +[-–—])\s+"  # `name` - …
    r"|([A-Z][\w-]{1,20}(?: [\w-]{1,20}){0,3}):\s+"  # Root cause: …
)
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


@dataclass(frozen=True, slots=True)
class Piece:
    """Plain one-line `text`, made from `[start:end]` of a message."""

    text: str
    start: int
    end: int


@dataclass(slots=True)
class Block:
    """A paragraph, list item, heading or code block. `start` is after any bullet, and `body` after any label."""

    kind: Literal["paragraph", "item", "heading", "code", "other"]
    start: int
    body: int
    end: int
    label: str = ""
    heading: str = ""  # the nearest one above
    indent: int = 0
    number: int | None = None
    parent: "Block | None" = field(default=None, repr=False)  # the item or lead-in that it stands under
    children: list["Block"] = field(default_factory=list)
    sentences: list[Piece] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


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


def _sentences(text: str, start: int, end: int) -> list[Piece]:
    grammar = "X" + masked(text[start:end].replace("\n", " ")).replace(".**", "XX.")[1:]
    pieces = (Piece(plain(text[start + a : start + b]), start + a, start + b) for a, b in sentences(grammar))
    return [piece for piece in pieces if piece.text]


def blocks(text: str, start: int = 0) -> list[Block]:
    """The blocks of `text` from `start` on, in order, each linked to the lead-in or item above it."""
    found = list(_joined(text, _lines(text, start)))
    heading = ""
    open_items: list[Block] = []
    for block in found:
        if block.kind == "heading":
            block.label = heading = plain(text[block.body : block.end].replace("**", "")).strip(": ")
        elif block.kind in ("paragraph", "item"):
            if label := LABEL.match(text, block.start, block.end):
                block.label, block.body = plain(label[1] or label[2] or label[3]), label.end()
            block.sentences = _sentences(text, block.body, block.end)
        block.heading = heading
        _attach(block, open_items)
    return found


def _attach(block: Block, above: list[Block]) -> None:
    if block.kind == "item":
        while above and above[-1].kind == "item" and above[-1].indent >= block.indent:
            above.pop()
    elif block.kind != "code":
        above.clear()
    if above:
        block.parent = above[-1]
        above[-1].children.append(block)
    if block.kind in ("paragraph", "item", "heading"):
        above.append(block)


def _lines(text: str, position: int) -> Iterator[Block]:
    code: Block | None = None
    for line in text[position:LONGEST_TEXT].split("\n"):
        start, end = position, position + len(line.rstrip())
        position += len(line) + 1
        if FENCE.match(line) and line.count("```") < 2:
            if code:
                yield code
            code = None if code else Block("code", start, position, position)
        elif code:
            code.end = end
        elif line.strip():
            yield _line(line, start, end)


def _line(line: str, start: int, end: int) -> Block:
    if len(line) > LONGEST_LINE or NOT_PROSE.match(line) or end >= LONGEST_TEXT:
        return Block("other", start, start, end)
    if item := ITEM.match(line):
        body = min(start + item.end(), end)
        return Block("item", body, body, end, indent=len(item[1]), number=int(item[2]) if item[2] else None)
    # A long line in bold is a sentence that matters, not a heading.
    if (heading := HEADING.match(line)) and (line[0] == "#" or (line.count(" ") < 7 and ".**" not in line)):
        return Block("heading", start, min(start + heading.end(), end), end)
    indent = len(line) - len(line.lstrip())
    return Block("paragraph", start + indent, start + indent, end, indent=indent)


def _joined(text: str, lines: Iterator[Block]) -> Iterator[Block]:
    """Put hard-wrapped lines, as commit messages have them, together again."""
    last: Block | None = None
    width = 0
    for line in lines:
        if last and line.kind == "paragraph" and last.kind in ("paragraph", "item"):
            adjacent = text.count("\n", last.end, line.start) == 1 and line.end - last.start < LONGEST_LINE
            if adjacent and 45 <= width <= 100 and text[last.end - 1] not in ":?`*" and text[line.start] != "*":
                last.end, width = line.end, line.end - line.start
                continue
        if last:
            yield last
        last, width = line, line.end - line.start
    if last:
        yield last
