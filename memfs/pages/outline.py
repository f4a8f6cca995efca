"""A scene, the persona or the inbox as lines, with the places of its headings and bullets."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from memfs.markdown import frontmatter, inline
from memfs.markdown.blocks import blocks, lines_of
from memfs.text.private import without_private

MARKER = re.compile(r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t\xa0]+(?:\[[ xX]\][ \t]+)?)?")
OWN_LINE = re.compile(r"(|##? [^#\s][^#\n]*|- .* \^[fpi]-\w{12}|  - \[ \] .*|<!--.*-->)\n")
CHECKBOX = re.compile(r"[ \t]*[-*+][ \t]+\[(.)\](?:[ \t]+(\w*)|\s*$)")


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    level: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Bullet:
    """Its own lines are `start` to `end`. In the inbox, checkboxes follow up to `boxes_end`."""

    said: inline.Said
    heading: str
    start: int
    end: int
    boxes_end: int
    ticked: tuple[str, ...]  # the first word of each ticked box


@dataclass(frozen=True, slots=True)
class Outline:
    lines: tuple[str, ...]
    top: int  # the first line after the front matter and the title
    headings: tuple[Heading, ...]
    bullets: tuple[Bullet, ...]

    def marker(self, bullet: Bullet) -> str:
        return _marker(self.lines[bullet.start])

    def content(self, bullet: Bullet) -> str:
        return "".join(self.lines[bullet.start : bullet.end])[len(self.marker(bullet)) :].rstrip()


@lru_cache(maxsize=16)
def parse(text: str) -> Outline:
    lines, body = lines_of(text), frontmatter.body_start(text)
    untouched = all(OWN_LINE.fullmatch(line) for line in lines[body:])
    headings, items = _own_structure(lines, body) if untouched else _structure(lines, body)
    titled = headings and headings[0].level == 1 and not "".join(lines[body : headings[0].start]).strip()
    top = headings.pop(0).end if titled else body
    starts = [heading.start for heading in headings]
    bullets, public = [], [*lines_of(without_private(text, keep_lines=True)), *[""] * len(lines)]
    for start, end in _ranges(lines, body, items):
        said = inline.read("".join(lines[start:end])[len(_marker(lines[start])) :])
        boxes = list(_boxes(lines, end)) if (said.id or "").startswith("i-") else []
        above = bisect_left(starts, start)
        ticked = tuple((box[2] or "").lower() for box in boxes if box[1] != " ")
        if said.id or (said.text and public[start].strip()):
            bullets.append(
                Bullet(said, headings[above - 1].text if above else "", start, end, end + len(boxes), ticked)
            )
    return Outline(tuple(lines), top, tuple(headings), tuple(bullets))


def _structure(lines: list[str], body: int) -> tuple[list[Heading], dict[int, int]]:
    """The headings, and where the first paragraph of each list item starts and ends."""
    found = [each for each in blocks("\n" * body + "".join(lines[body:]), "table") if not each.quoted]
    headings = [
        Heading(inline.read(each.text, heading=True).text, each.level, each.start, each.end)
        for each in found
        if each.kind == "heading" and not each.depth
    ]
    return headings, {each.start: each.end for each in found if each.kind == "paragraph" and each.opens_item}


def _own_structure(lines: list[str], body: int) -> tuple[list[Heading], dict[int, int]]:
    """The same for a page with only the kinds of line that memfs writes, in a tenth of the time."""
    marked = ((at, line.partition(" ")) for at, line in enumerate(lines[body:], body) if line[0] == "#")
    headings = [
        Heading(inline.read(words, heading=True).text, len(marks), at, at + 1) for at, (marks, _, words) in marked
    ]
    return headings, {}


def _ranges(lines: list[str], at: int, items: dict[int, int]) -> Iterator[tuple[int, int]]:
    """A line with an id is a bullet wherever it stands, so that an open code fence deletes nothing."""
    while at < len(lines):
        paragraph = range(at, items.get(at, at + 1))
        if with_id := [n for n in paragraph if "^" in lines[n] and _has_id(lines[n])]:
            end = with_id[0] + 1
        elif at in items and not CHECKBOX.match(lines[at]):
            # Markdown would also take an unindented next line, but people mean that as prose.
            end = next((n for n in paragraph[1:] if not lines[n].startswith((" ", "\t"))), paragraph.stop)
        else:
            at += 1
            continue
        yield at, end
        at = end


@lru_cache(maxsize=4096)
def _has_id(line: str) -> bool:
    return bool(inline.BLOCK_ID.search(inline.masked(line)))


def _boxes(lines: list[str], at: int) -> Iterator[re.Match[str]]:
    while at < len(lines) and lines[at].startswith((" ", "\t")) and (box := CHECKBOX.match(lines[at])):
        yield box
        at += 1


def _marker(line: str) -> str:
    found = MARKER.match(line)
    return found[0] if found else ""
