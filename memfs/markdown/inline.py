"""What a bullet says, apart from how an editor happens to spell it."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from memfs.markdown.escape import ESCAPED, printable
from memfs.text.patterns import lazy
from memfs.text.private import MARK, without_private
from memfs.text.tokens import one_line

BLOCK = r"[efp]-[0-9a-z]{12}"
BLOCK_ID = lazy(r"[ \t]{0,40}(?<![^\s\]).])\^([fpi]-[0-9a-z]{12})(?![\w-])")
BLOCK_LINK = lazy(
    rf"\[\[(?P<path>[^\[\]|#]*)#\^(?P<block>{BLOCK})(?:\\?\|(?P<label>[^\[\]]*))?\]\]"
    rf"|\[(?P<md_label>[^\[\]]*)\]\(<?(?P<md_path>[^\[\]#]{{0,500}})#(?:\^|%5[Ee])(?P<md_block>{BLOCK})>?\)"
)
WIKILINK = lazy(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
LINK = lazy(r"!?\[([^\[\]]*)\]\(<?([^\s()<>]*)>?\)")
EMPHASIS = lazy(r"(?<![\w*=])(\*{1,3}|_{1,3}|==)(?=[^\s*_=])(.{1,400}?)(?<=[^\s*_=])\1(?![\w*=])")
STRUCK = lazy(r"~~(.*)~~\.?", re.S)
STRUCK_PART = lazy(r"~~[^~]{1,400}~~")
COMMENT = lazy(r"%%[^%]{0,2000}%%|<!--[^<>]{0,2000}-->")
HIDDEN = "\x00"


class Link(NamedTuple):
    path: str  # without `.md`; an editor may have cut it to the bare name
    block: str
    label: str

    def same(self, wanted: "Link") -> bool:
        return self[1:] == wanted[1:] and f"/{wanted.path}".endswith(f"/{self.path}")


class Said(NamedTuple):
    text: str
    struck: bool
    id: str | None
    link: Link | None


def masked(markdown: str) -> str:
    """The same length, with escapes and code hidden, so that markup is found only where it is live."""
    return ESCAPED.sub(lambda match: HIDDEN * len(match[0]), markdown)


@lru_cache(maxsize=4096)
def read(markdown: str, heading: bool = False) -> Said:
    """A bullet's content, without its marker."""
    markdown = one_line(printable(markdown))
    # Like a comment, what is private stays on the page and is no part of the fact.
    if (public := without_private(markdown)) != markdown:
        markdown = " ".join(
            [public.replace(MARK, ""), *(f"^{id}" for id in BLOCK_ID.findall(markdown)[-1:] if id not in public)]
        )
    literal = iter([match[1] or match[2] for match in ESCAPED.finditer(markdown)])
    links = list(BLOCK_LINK.finditer(masked(markdown)))
    text = ESCAPED.sub(lambda _: f"{HIDDEN}{next(literal).encode().hex()}{HIDDEN}", markdown)
    ids = BLOCK_ID.findall(text)
    text = one_line(BLOCK_LINK.sub("", BLOCK_ID.sub("", COMMENT.sub("", text))))
    struck = STRUCK.fullmatch(text)
    text = struck[1] if struck else STRUCK_PART.sub("", text)  # "lives in ~~Berlin~~ Lisbon"
    if not (ids or links or heading) and not any(map(str.isalnum, LINK.sub("", WIKILINK.sub("", text)))):
        text = ""  # a list of links or pictures states nothing
    text = LINK.sub(_link_text, WIKILINK.sub(r"\1", text))
    text = EMPHASIS.sub(r"\2", text)
    text = re.sub(f"{HIDDEN}([0-9a-f]*){HIDDEN}", lambda match: bytes.fromhex(match[1]).decode(), text)
    return Said(one_line(text), bool(struck), ids[-1] if ids else None, link_of(links[-1]) if links else None)


def link_of(match: re.Match[str]) -> Link:
    path = match["path"] if match["block"] else unquote(match["md_path"])
    path = re.sub(r"^(\.{0,2}/)+", "", path).removesuffix(".md")
    return Link(path, match["block"] or match["md_block"], one_line(match["label"] or match["md_label"] or ""))


def relabel(markdown: str, link: str, id: str, own_link: bool) -> str:
    """A person's own spelling of a bullet, ending in this link and id. `own_link`: its last link is ours."""
    found = list(BLOCK_ID.finditer(masked(markdown)))
    if own_link:
        found += list(BLOCK_LINK.finditer(masked(markdown)))[-1:]
    for match in sorted(found, key=lambda match: -match.start()):
        markdown = markdown[: match.start()] + markdown[match.end() :]
    return " ".join(filter(None, (markdown.rstrip(), link, f"^{id}")))


def last_link(markdown: str) -> str:
    found = list(BLOCK_LINK.finditer(masked(markdown)))
    return markdown[found[-1].start() : found[-1].end()] if found else ""


def _link_text(match: re.Match[str]) -> str:
    label, target = match[1], match[2]
    return f"{label} ({target})" if "://" in target and label != target else label
