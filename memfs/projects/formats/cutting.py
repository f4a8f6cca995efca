"""From a file's bytes to a document: its draft is redacted as a whole, and only then cut."""

import posixpath
import re
import zlib
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import pairwise
from urllib.parse import unquote

from memfs.markdown.blocks import Block
from memfs.markdown.escape import printable
from memfs.pages.passages import LONGEST, paragraphs_of
from memfs.projects.formats.document import Document, Heading, Piece
from memfs.projects.formats.draft import Draft
from memfs.text.passages import cut
from memfs.text.redact import redact_in_place
from memfs.text.tokens import clip, one_line
from memfs.text.unicode import encodable

LONGEST_PIECE = 1500
LONGEST_TITLE = 200
ITEM = re.compile(r" {0,3}(?:[-*+•]|\d{1,9}[.)]) ")
ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|//|www\.")


def document_of(module: str, path: str, data: bytes) -> Document:
    draft: Draft = import_module(f"{__package__}.{module}").draft(data)
    draft.lines = [line.rstrip() for line in _public("\n".join(draft.lines)).split("\n")]
    found = [
        Block("heading", at, at + 1, _title(draft.lines[at]), "", level)
        for at, level in sorted(draft.levels.items())
        if draft.lines[at]
    ]
    headings = tuple(Heading(each.level, each.text, *_place(draft, each.start)) for each in found)
    title = _title(_public(draft.title)) or (headings[0].text if headings else "")
    return Document(title, tuple(_pieces(draft, found)), headings, _links(path, draft))


def _public(text: str) -> str:
    return redact_in_place(printable(encodable(text)))


def _title(text: str) -> str:
    return clip(one_line(text), LONGEST_TITLE)


def _place(draft: Draft, at: int) -> tuple[int | None, int | None]:
    return draft.numbers[at] if draft.numbers else None, draft.pages[at] if draft.pages else None


def _pieces(draft: Draft, headings: Sequence[Block]) -> list[Piece]:
    pieces: list[Piece] = []
    starts, last = [heading.start for heading in headings], None
    for first, above, paragraph in paragraphs_of(draft.lines, headings, draft.joined):
        title = " › ".join(dict.fromkeys(above))
        for at, text in _parts(first, paragraph, draft.joined):
            line, page = _place(draft, at)
            section = bisect(starts, at), page
            if section == last and _gathers(pieces[-1].text, text):
                gap = "\n\n" if at == first else "\n"
                pieces[-1] = replace(pieces[-1], text=pieces[-1].text + gap + text)
            else:
                pieces.append(Piece(text, title, line, page))
            last = section
    return pieces


def _gathers(before: str, text: str) -> bool:
    if before.endswith(":"):
        return len(before) + len(text) < LONGEST_PIECE
    # If only lengths decided, one edit would move every later border. Some that the words choose put a stop to that.
    is_border = len(before) > LONGEST // 3 and zlib.crc32(text.encode()) % 4 == 0
    return len(before) + len(text) < LONGEST and not is_border


def _parts(first: int, paragraph: str, joined: set[int]) -> Iterator[tuple[int, str]]:
    """A long paragraph parts at its items and around its code and tables, and only then within them."""
    lines = paragraph.split("\n")
    borders = [
        at - first
        for at, line in enumerate(lines[1:] if len(paragraph) > LONGEST_PIECE else (), first + 1)
        if at not in joined and (ITEM.match(line) or at - 1 in joined or at + 1 in joined)
    ]
    for top, bottom in pairwise([0, *borders, len(lines)]):
        at, text = first + top, "\n".join(lines[top:bottom])
        for start, end in cut(text, LONGEST_PIECE):
            part = text[start:end]
            if words := part.lstrip("\n").rstrip():
                yield at + len(part) - len(part.lstrip("\n")), re.sub(r"\n{4,}", "\n", words)
            at += part.count("\n")


def _links(path: str, draft: Draft) -> tuple[str, ...]:
    targets = (re.split(r"[#?]", link)[0].strip() for link in dict.fromkeys(draft.links))
    paths = [
        posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(target).replace("\\", "/")).lstrip("/"))
        for target in targets
        if target and not ELSEWHERE.match(target)
    ]
    found = dict.fromkeys([*paths, *(posixpath.normpath(name.lstrip("/")) for name in draft.names)])
    inside = [link for link in found if link != path and link.split("/")[0] not in (".", "..") and link.isprintable()]
    return tuple(link for link, shown in zip(inside, _public("\n".join(inside)).split("\n")) if link == shown)  # noqa: B905
