"""Where a text's headings, list items, paragraphs and code are. markdown-it-py decides. Lines count from 0."""

import io
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

ITEM_LINE = re.compile(r"(?:-|\d{1,9}\.) \S")
Kind = Literal["heading", "paragraph", "code", "table"]
KINDS: dict[str, Kind] = {
    "heading_open": "heading", "paragraph_open": "paragraph", "fence": "code", "code_block": "code",
    "table_open": "table",
}  # fmt: skip


class Block(NamedTuple):
    kind: Kind
    start: int
    end: int
    text: str  # without its markers
    markup: str  # what made it: `##`, the `=` or `-` under a heading, or a fence
    level: int = 0  # of a heading
    depth: int = 0  # how many lists it is in
    quoted: bool = False
    opens_item: bool = False
    number: str = ""  # of that item, as `2.`
    cells: tuple[tuple[str, ...], ...] = ()  # of a table, by row

    @property
    def is_underlined(self) -> bool:
        return self.markup in ("=", "-")


def lines_of(text: str) -> list[str]:
    """With their ends, split as Markdown splits them."""
    return io.StringIO(text, newline="").readlines()


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


@cache
def parser(*without: str) -> "MarkdownIt":
    """Blocks only. HTML is left to be text, or a lone tag would hide all that follows it."""
    from markdown_it import MarkdownIt

    return (
        MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "reference", "html_block", *without])
    )


def blocks(text: str, *without: str) -> list[Block]:
    """Those that hold no other block, in order. `without` names rules of markdown-it-py to leave out."""
    tokens = parser(*without).parse(text)
    found, depth, quotes = [], 0, 0
    for at, token in enumerate(tokens):
        depth += token.nesting * token.type.startswith("list_item")
        quotes += token.nesting * token.type.startswith("blockquote")
        if (kind := KINDS.get(token.type)) and token.map:
            words = tokens[at + 1].content if kind in ("heading", "paragraph") else token.content
            level = int(token.tag[1]) if kind == "heading" else 0
            first = at > 0 and tokens[at - 1].type == "list_item_open"
            number = f"{tokens[at - 1].info}." if first and tokens[at - 1].info else ""
            cells = _cells(tokens, at) if kind == "table" else ()
            start, end = token.map
            found.append(Block(kind, start, end, words, token.markup, level, depth, quotes > 0, first, number, cells))
    return found


def headings(lines: Sequence[str], body: int = 0) -> list[Block]:
    """Those from line `body` on that stand in no list or quote. The lines may have their ends or lack them."""
    # One item after another decides nothing about headings, and a canvas has thousands.
    kept = [
        at
        for at in range(body, len(lines))
        if at == body or not (ITEM_LINE.match(lines[at]) and ITEM_LINE.match(lines[at - 1]))
    ]
    found = _headings("\n".join(lines[at].rstrip("\r\n").replace("\r", " ") for at in kept))
    return [block._replace(start=kept[block.start], end=kept[block.end - 1] + 1) for block in found]


def fenced(text: str) -> set[int]:
    """The lines of fenced code, but for each block's first."""
    marked = "```" in text or "~~~" in text
    found = blocks(text, "code", "table") if marked else []
    return {at for block in found if block.kind == "code" for at in range(block.start + 1, block.end)}


@lru_cache(maxsize=16)
def _headings(text: str) -> tuple[Block, ...]:
    return tuple(block for block in blocks(text) if block.kind == "heading" and not (block.depth or block.quoted))


def _cells(tokens: Sequence["Token"], at: int) -> tuple[tuple[str, ...], ...]:
    rows: list[list[str]] = []
    while (token := tokens[at := at + 1]).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(token.content)
    return tuple(map(tuple, rows))
