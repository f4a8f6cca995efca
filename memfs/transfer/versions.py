"""A file as digests that tell what a person wrote in it from what the logs carry anyway."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from memfs.markdown import frontmatter, inline
from memfs.markdown.blocks import lines_of
from memfs.markdown.escape import escape
from memfs.pages import outline, prose, transcript
from memfs.pages.files import File, Pages
from memfs.pages.revisions import hashed, heading_key
from memfs.text.ids import ID
from memfs.text.tokens import one_line
from memfs.transfer.manifest import digest

OWN_PROPERTY = re.compile(r"\s*(memfs_\w+|updated):")


@dataclass(frozen=True, slots=True)
class Version:
    size: int
    digest: str
    words: str  # a digest without memfs's own lines, in which line endings and the encoding do not count
    page: str | None = None
    order: tuple[str, ...] = ()  # of a page: its bullets' ids, among short hashes of the other lines

    @property
    def written(self) -> set[str]:
        return {mark for mark in self.order if not ID.fullmatch(mark)}

    def is_reordered(self, base: "Version") -> bool:
        return [mark for mark in self.order if mark in base.order] != [
            mark for mark in base.order if mark in self.order
        ]


def version_of(pages: Pages, path: str, data: bytes, page: str | None = None) -> Version:
    """A page's revision must be in the index, since that says which headings are memfs's."""
    whole = digest(data)
    if not path.lower().endswith(".md"):
        return Version(len(data), whole, whole)
    text = File(path, data, "").text
    lines = [line.rstrip("\r\n") for line in lines_of(text)]
    if not page:
        return Version(len(data), whole, digest("\n".join(lines).encode("utf-8", "replace")))
    shown = pages.revisions.shown_in(page, text)
    own = {at: id for id, start, end in _own_lines(page, text, shown) for at in range(start, end)}
    own |= {at: "" for at in range(frontmatter.body_start(text)) if lines[at] == "---" or OWN_PROPERTY.match(lines[at])}
    written = [line for at, line in enumerate(lines) if at not in own and line.strip()]
    if page[0] == "w":  # no log says that a paragraph was deleted
        written += sorted({id for id in shown if id[0] == "g"} - prose.blocks_of(text).keys())
    order = filter(None, (own.get(at, hashed(line)) for at, line in enumerate(lines) if line.strip()))
    words = digest("\n".join(written).encode("utf-8", "replace"))
    return Version(len(data), whole, words, page, tuple(dict.fromkeys(order)))


def _own_lines(page: str, text: str, shown: Mapping[str, str]) -> Iterator[tuple[str, int, int]]:
    """Where they start and end, with the id of those that a person may put in order."""
    if page[0] == "t":
        yield from (("", block.start, block.end) for block in transcript.blocks_of(text))
    elif page[0] in "spiw":
        parsed = outline.parse(text)
        yield from (("", each.start, each.end) for each in parsed.headings if heading_key(each.text) in shown)
        yield from ((b.said.id, b.start, b.boxes_end) for b in parsed.bullets if b.said.id and _is_plain(parsed, b))
        yield from (("", b.start, b.end) for b in prose.blocks_of(text).values() if not b.is_edited(shown))


def _is_plain(parsed: outline.Outline, bullet: outline.Bullet) -> bool:
    """A comment, emphasis or a link in a bullet is no part of its fact, so only the page has it."""
    typed = one_line(inline.BLOCK_LINK.sub("", inline.BLOCK_ID.sub("", parsed.content(bullet))))
    spellings = (f"~~{text}~~" if bullet.said.struck else text for text in (bullet.said.text, escape(bullet.said.text)))
    return typed in spellings and len(parsed.marker(bullet)) <= len("- ")
