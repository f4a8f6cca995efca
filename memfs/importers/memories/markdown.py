"""Memories written as Markdown: each bullet or short paragraph that stands alone is one, and the rest are notes."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memfs.importers.memories.drafts import Entry
from memfs.markdown.blocks import parser
from memfs.text.private import without_private
from memfs.text.tokens import one_line

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

LONGEST_STATEMENT = 600  # characters
LONGEST_LEAD = 200
LISTS = ("bullet_list", "ordered_list")
BOLD = re.compile(r"(`[^`\n]*`)|(?<![\w*/])\*\*(?=[^\s*/])([^*\n]{1,600})(?<=\S)\*\*")
EMPHASISED_LINE = re.compile(r"^ ?(\*\*?|__?)([^\s*_][^*_\n]{0,80}?)(?<![.!\s])\1:?[ \t]*$", re.M)
BULLET = re.compile(r"^([ \t]*)[•◦▪] ?", re.M)
# These need what stands before them, or only point to another file.
LEANS = re.compile(
    r"(?:it|its|this(?= (?:is|was|means|\w+s)\b)|that|these|those|otherwise|however|see)\b|(?:why|how to apply):"
    r"|\[[^\]]+\]\([^)]+\.md\)|\[\[|\[[ x]\] |\|",
    re.I,
)
REVERSES = re.compile(r"\b(?:don['’]?ts?|not|never|avoid|dislikes?|anti|rejected|deprecated)\b", re.I)
TITLE = re.compile(r"(?:(?:my|saved|chatgpt) ){0,3}memories|model set context", re.I)
NAMES_THE_LIST = re.compile(r"memories|remember", re.I)


def entries(text: str, each_is_one: bool = False) -> list[Entry]:
    """With `each_is_one`, the text is a list of memories, so every item or line counts however it is worded."""
    from markdown_it.tree import SyntaxTreeNode

    text = EMPHASISED_LINE.sub(r"## \2", BULLET.sub(r"\1- ", without_private(text)))
    blocks = SyntaxTreeNode(parser("lheading", "code").parse(text)).children
    by_line = each_is_one and not any(block.type in LISTS for block in blocks)
    return list(_Walk(text.split("\n"), each_is_one, by_line).through(blocks, ""))


class _Walk:
    def __init__(self, lines: list[str], each_is_one: bool, by_line: bool) -> None:
        self._lines, self._each_is_one, self._by_line = lines, each_is_one, by_line
        self._heading = ""

    def through(self, blocks: list["SyntaxTreeNode"], lead: str, depth: int = 0) -> Iterator[Entry]:
        """Words that lead into a list, such as "Never do these:", go before each of its items."""
        own = ""
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            words = block.children[0].content if block.type in ("paragraph", "heading") else ""
            if block.type == "heading":
                self._heading = _plain(words)[:LONGEST_LEAD]
            elif block.type in LISTS and depth < 4:
                for item in block.children:
                    yield from self.through(item.children, own or lead, depth + 1)
            elif following and following.type in LISTS and _leads(label := _plain(words), depth):
                own = lead + self._as_lead(label)
                continue
            elif block.type == "paragraph":
                yield from (self._entry(part, lead) for part in (words.split("\n") if self._by_line else [words]))
            elif block.type != "hr" and block.map:
                yield self._note("\n".join(self._lines[block.map[0] : block.map[1]]))
            own = ""

    def _entry(self, words: str, lead: str) -> Entry:
        text = _plain(words)
        if not lead and self._heading and (_is_fragment(text) or REVERSES.search(self._heading)):
            lead = self._as_lead(self._heading)
        doubtful = len(text) > LONGEST_STATEMENT or LEANS.match(text) or (_is_fragment(text) and not lead)
        says_nothing = text.endswith(":") or TITLE.fullmatch(text) or not any(map(str.isalpha, text))
        if says_nothing or (doubtful and not self._each_is_one):
            return self._note(lead + words)
        return Entry(lead + text)

    def _as_lead(self, label: str) -> str:
        is_title = self._each_is_one and NAMES_THE_LIST.search(label) and not REVERSES.search(label)
        return "" if is_title else f"{label.removesuffix(':')}: "

    def _note(self, text: str) -> Entry:
        return Entry(f"{self._heading}\n\n{text}", stands_alone=False)


def _plain(words: str) -> str:
    return one_line(BOLD.sub(lambda found: found[1] or found[2], words))


def _leads(text: str, depth: int) -> bool:
    return 0 < len(text) <= LONGEST_LEAD and (text.endswith(":") or (depth > 0 and _is_fragment(text)))


def _is_fragment(text: str) -> bool:
    """Scripts without spaces say a sentence in one "word"."""
    return len(text.split()) < 3 and len(text.encode()) < 2 * len(text) and not text.endswith(".")
