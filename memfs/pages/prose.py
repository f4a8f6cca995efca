"""A wiki page: paragraphs that end in an id. memfs changes one only while it says what memfs wrote."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from memfs.markdown import frontmatter, inline
from memfs.markdown.blocks import lines_of, newline_of
from memfs.markdown.escape import escape
from memfs.pages.revisions import hashed, heading_key
from memfs.records.ledger import MASK

OWN_ID = re.compile(r"(?<!\S)\^(g-[0-9a-z]{12})(?![\w-])")
HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(.*)")


class Block(NamedTuple):
    id: str
    start: int
    end: int
    raw: str
    heading: str = ""

    @property
    def text(self) -> str:
        """What it says, without its citations."""
        return inline.read(OWN_ID.sub("", self.raw), heading=True).text

    def is_edited(self, base: Mapping[str, str]) -> bool:
        """A purge leaves a lone mask, to be written again."""
        return self.text != MASK and base.get(self.id, "").partition(".")[0] != hashed(self.text)


class Wanted(NamedTuple):
    id: str
    heading: str
    markdown: str  # one line

    @property
    def line(self) -> str:
        return f"{self.markdown} ^{self.id}"

    @property
    def entry(self) -> str:
        """For the page's revision: what it says, and how it is spelt."""
        return f"{hashed(Block(self.id, 0, 0, self.line).text)}.{hashed(self.markdown, 4)}"


def blocks_of(text: str) -> dict[str, Block]:
    """A formatter may have wrapped one over several lines. Of two with one id, the second is the person's prose."""
    lines, found = lines_of(text), dict[str, Block]()
    start = body = frontmatter.body_start(text)
    headings, heading = dict(_headings(lines, body)), ""
    for at, line in enumerate(lines[body:], body):
        heading = headings.get(at, heading)
        if own := OWN_ID.search(line):
            found.setdefault(own[1], Block(own[1], start, at + 1, "".join(lines[start : at + 1]), heading))
        if own or not line.strip() or HEADING.match(line):
            start = at + 1
    return found


def patched(text: str, wanted: Sequence[Wanted], base: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The page, and its revision's entries. Those keep an edited or deleted paragraph, so that it stays so."""
    lines, newline, blocks = lines_of(text), newline_of(text), blocks_of(text)
    by_id = {each.id: each for each in wanted}
    entries = {id: entry for id, entry in base.items() if id in by_id or id in blocks or id[0] == "#"}
    for id, block in blocks.items():
        if block.is_edited(base) and not (id in by_id and block.raw.strip() == by_id[id].line):
            continue
        if id not in by_id:
            entries.pop(id, None)
            _clear(lines, block.start, block.end)
        elif base.get(id) != by_id[id].entry or block.text == MASK:
            entries[id] = by_id[id].entry
            lines[block.start : block.end] = [by_id[id].line + newline, *[""] * (block.end - block.start - 1)]
    fresh = [each for each in wanted if each.id not in blocks and each.id not in base]
    entries |= {each.id: each.entry for each in fresh}
    text, headings = _inserted("".join(lines), wanted, {each.id for each in fresh})
    entries |= dict.fromkeys(map(heading_key, headings), "")
    return _without_empty_headings(text, entries), entries


def _inserted(text: str, wanted: Sequence[Wanted], fresh: set[str]) -> tuple[str, list[str]]:
    """Each new paragraph follows the one before it, or else opens its section. Also returns the new headings."""
    lines, newline, blocks = lines_of(text), newline_of(text), blocks_of(text)
    sections = {heading: at + 1 for at, heading in reversed(list(_headings(lines, frontmatter.body_start(text))))}
    added, headings = dict[int, list[str]](), []
    first = next((blocks[each.id].start for each in wanted if each.id in blocks), len(lines))
    at, under = min([first, *(start - 1 for start in sections.values())]), ""
    for each in wanted:
        if each.id in blocks:
            at, under = blocks[each.id].end, each.heading
        elif each.id in fresh:
            if each.heading != under and each.heading in sections:
                at = sections[each.heading]
            elif each.heading != under:
                at = min([len(lines), *(start - 1 for start in sections.values() if start > at)])
                added.setdefault(at, []).append(f"## {escape(each.heading)}")
                headings.append(each.heading)
            added.setdefault(at, []).append(each.line)
            under = each.heading
    for at, parts in sorted(added.items(), reverse=True):
        before = "".join(lines[max(at - 2, 0) : at])
        gap = newline * (2 - before[len(before.rstrip()) :].count("\n")) if before else ""
        after = newline * (2 if "".join(lines[at : at + 1]).strip() else 1)
        lines.insert(at, gap + (newline * 2).join(parts) + after)
    return "".join(lines), headings


def _without_empty_headings(text: str, entries: dict[str, str]) -> str:
    lines = lines_of(text)
    starts = list(_headings(lines, frontmatter.body_start(text)))
    for (at, heading), (end, _) in zip(starts, [*starts[1:], (len(lines), "")], strict=False):
        if heading_key(heading) in entries and not "".join(lines[at + 1 : end]).strip():
            lines[at:end] = [""] * (end - at)
            del entries[heading_key(heading)]
    return "".join(lines)


def _headings(lines: Sequence[str], body: int) -> Iterator[tuple[int, str]]:
    """But for the title."""
    for at, line in enumerate(lines[body:], body):
        if not line.startswith("# ") and (found := HEADING.match(line.rstrip())):
            yield at, inline.read(found[1].rstrip(" \t#"), heading=True).text


def _clear(lines: list[str], start: int, end: int) -> None:
    """With the empty line above it."""
    start -= start > 0 and not lines[start - 1].strip()
    lines[start:end] = [""] * (end - start)
