"""A paragraph as runs of plain text, each with its style and the page that it links to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal
from urllib.parse import unquote

from memfs.markdown.escape import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

WIKILINK = re.compile(r"!?\[\[([^\[\]|\n]*?)(?:\\?\|([^\[\]\n]*))?\]\]")
OUTSIDE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.I)

Style = Literal["", "code", "strong", "em", "struck"]
STYLES: dict[str, Style] = {"strong": "strong", "em": "em", "s": "struck"}


@dataclass(frozen=True, slots=True)
class Run:
    text: str
    style: Style = ""
    link: str | None = None  # a page's name, or an id


def runs(markdown: str) -> Iterator[Run]:
    """A picture is its description, and a link that leaves the vault is its words and its address."""
    styles: list[Style] = [""]
    target, label = "", ""
    for token in _parser().parseInline(printable(markdown))[0].children or ():
        if token.tag in STYLES:
            styles = [*styles, STYLES[token.tag]] if token.nesting > 0 else styles[:-1]
        elif token.type == "link_open":
            target, label = unquote(str(token.attrs["href"])), ""
        elif token.type == "link_close":
            yield from [Run(f" ({target})")] * bool(OUTSIDE.match(target) and label != target)
            target = ""
        elif token.type == "wikilink":
            yield Run(token.content, styles[-1], _inside(token.info))
        elif text := "\n" if token.type.endswith("break") else token.content:
            label += text
            style = "code" if token.type == "code_inline" else styles[-1]
            yield Run(text, style, None if OUTSIDE.match(target) else _inside(target))


def _inside(target: str) -> str | None:
    """A block of memfs's is found by its id, wherever it stands."""
    page, _, anchor = target.partition("#")
    own = re.fullmatch(r"\^([a-z]-[0-9a-z]{12})", anchor)
    return own[1] if own else re.sub(r"^(\.{0,2}/)+", "", page.strip()) or None


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    return parser


def _wikilink(state: "StateInline", silent: bool) -> bool:
    if not (found := WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("wikilink", "", 0)
        token.info, token.content = found[1], found[2] or found[1].partition("#^")[0]
    state.pos = found.end()
    return True
