"""A page as sections and lines of plain text, so that no reader has to interpret Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from memfs.errors import NotFoundError
from memfs.markdown import frontmatter, inline
from memfs.markdown.blocks import Block, blocks, fenced, lines_of
from memfs.markdown.runs import Run, runs
from memfs.pages import outline, prose
from memfs.records import Page
from memfs.text.ids import ID, short
from memfs.text.private import without_private
from memfs.text.redact import redact
from memfs.text.tokens import clip, one_line

COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
ANY_COMMENT = re.compile(f"{COMMENT.pattern}|%%.*?%%", re.S)
TICK = re.compile(r"\[(.)\](?:\s+|$)")
CALLOUT = re.compile(r"\[!([\w-]+)\][+-]?(.*)")
OWN_ANCHOR = re.compile(r"(?<!\S)\^[A-Za-z0-9-]+\Z")

Runs = tuple[Run, ...]


class Reader(Protocol):
    """How far whoever reads a page may follow it."""

    def follows(self, link: str) -> str | None:
        """A name that opens it for this reader, if any does."""

    def summed_up(self, fact: str) -> Sequence[Run]:
        """The facts from which a summary was written, as links."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    id: str | None = None  # of a fact, a persona line or a wiki's paragraph; a person's own prose has none
    text: str
    bullet: bool = False
    struck: bool = False  # no longer true
    label: str = ""  # of the link to its source: a date, or in the persona a scene
    kind: Literal["text", "quote", "code", "table"] = "text"
    depth: int = 0  # how many lists it is in
    marker: str = ""  # of a list's item: its number, `[ ]` or `[x]`
    runs: Runs = ()  # the text with its styles and links; a fact has none
    rows: tuple[tuple[Runs, ...], ...] = ()  # of a table, the header first
    cites: Runs = ()


@dataclass(frozen=True, slots=True)
class Part:
    heading: str
    lines: tuple[Line, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Sheet:
    id: str
    kind: str
    title: str
    path: str
    sections: tuple[Part, ...]

    @property
    def lines(self) -> list[Line]:
        return [line for section in self.sections for line in section.lines]

    def __str__(self) -> str:
        parts = (filter(None, [s.heading and f"## {s.heading}", *map(_shown, s.lines)]) for s in self.sections)
        return "\n\n".join([f"# {self.title}", *map("\n".join, parts)]) + "\n"


def page_json(page: Page, text: str, reader: Reader) -> Sheet:
    sections: list[tuple[str, int, list[Line]]] = [("", 0, [])]
    for item in _Reading(_without_comments(redact(text)), reader).items():
        if isinstance(item, outline.Heading):
            sections.append((item.text, item.level, []))
        elif item.text:
            sections[-1][2].append(item)
    following = [*(level for _, level, _ in sections[1:]), 0]
    parts = tuple(
        Part(heading, tuple(lines))
        for (heading, level, lines), below in zip(sections, following, strict=True)
        if lines or (heading and below > level)
    )
    return Sheet(id=page.id, kind=page.kind, title=page.title, path=page.path, sections=parts)


def note_json(path: str, text: str, reader: Reader) -> Sheet:
    """A person's own note. Its properties come first, since many notes hold nothing else."""
    shown = redact(without_private(text))
    sheet = page_json(Page(path, "scene", path, frontmatter.title_of(shown, path)), text, reader)
    rows = [((Run(name),), tuple(runs(value))) for name, value in frontmatter.properties(shown) if value]
    table = (Part("", (_table((((Run("Property"),), (Run("Value"),)), *rows)),)),) if rows else ()
    return replace(sheet, kind="note", sections=(*table, *sheet.sections))


def among(pages: Iterable[Page], id: str, typed: str) -> Page:
    if not (page := next((each for each in pages if each.id == id), None)):
        raise NotFoundError(f"`{clip(typed, 80)}` is no page of a wiki.", "The id of one begins with w-.")
    return page


class _Reading:
    """Markdown decides what a block is, except that a line with an id is a fact or a paragraph wherever it stands."""

    def __init__(self, text: str, reader: Reader) -> None:
        self._page, self._reader = outline.parse(text), reader
        self._own: dict[int, outline.Bullet | prose.Block] = {
            each.start: each for each in prose.blocks_of(text).values()
        }
        self._own |= {each.start: each for each in self._page.bullets if each.said.id}
        top = self._page.top
        self._lines = ["\n"] * top + lines_of(without_private(text, keep_lines=True))[top:]

    def items(self) -> Iterator[outline.Heading | Line]:
        at = 0
        for block in blocks("".join(self._lines)):
            at = max(at, block.start)
            for start in range(at, block.end):
                if start >= at and (own := self._own.get(start)):
                    yield from self._written(block, at, start)
                    if isinstance(own, outline.Bullet):
                        yield self._fact(own, block.depth)
                        at = own.boxes_end
                    else:
                        yield self._paragraph(own)
                        at = own.end
            yield from self._written(block, at, block.end)

    def _fact(self, bullet: outline.Bullet, depth: int) -> Line:
        said, listed = bullet.said, bool(self._page.marker(bullet))
        return Line(
            id=said.id, text=said.text, bullet=listed, struck=said.struck, label=said.link.label if said.link else "",
            depth=depth, cites=() if listed else tuple(self._reader.summed_up(said.id or "")),
        )  # fmt: skip

    def _paragraph(self, paragraph: prose.Block) -> Line:
        """The links to blocks at its end are its citations."""
        found = [*runs(one_line(prose.OWN_ID.sub("", "".join(self._lines[paragraph.start : paragraph.end]))))]
        cites = list[Run]()
        while found and (not found[-1].text.strip() or ID.fullmatch(found[-1].link or "")):
            cites.append(found.pop())
        followed = [run for run in self._followed(reversed(cites)) if run.link]
        return Line(id=paragraph.id, text=paragraph.text, runs=self._followed(found), cites=tuple(followed))

    def _written(self, block: Block, start: int, end: int) -> Iterator[outline.Heading | Line]:
        """These lines of a block, which a person wrote."""
        whole = (start, end) == (block.start, block.end)
        text = block.text if whole else "".join(self._lines[start:end])
        if block.kind == "code":
            yield Line(text=text.rstrip(), kind="code", depth=block.depth)
        elif block.kind == "table" and whole:
            yield _table(tuple(tuple(self._followed(runs(cell)) for cell in row) for row in block.cells))
        elif block.kind == "heading" and whole and not (block.depth or block.quoted):
            yield outline.Heading(inline.read(text, heading=True).text, block.level, start, end)
        elif start < end:
            yield self._prose(block, text.strip(), block.opens_item and whole)

    def _prose(self, block: Block, text: str, listed: bool) -> Line:
        if block.quoted and (callout := CALLOUT.match(text)):
            text = f"**{callout[2].strip() or callout[1].capitalize()}**{text[callout.end() :]}"
        tick = TICK.match(text) if listed else None
        marker = ("[ ]" if tick[1] == " " else "[x]") if tick else block.number * listed
        shown = self._followed(runs(text := OWN_ANCHOR.sub("", text[tick.end() if tick else 0 :]).rstrip()))
        leads_nowhere = not inline.read(text).text and not any(run.link for run in shown)
        return Line(
            text="" if leads_nowhere else one_line(_words(shown)), bullet=listed, runs=shown,
            kind="quote" if block.quoted else "text", depth=block.depth, marker=marker,
        )  # fmt: skip

    def _followed(self, found: Iterable[Run]) -> Runs:
        """A link that the reader cannot follow is only its words. Those of one to a message say where it is from."""
        followed = ((run, run.link and self._reader.follows(run.link)) for run in found)
        return tuple(
            replace(run, link=to) for run, to in followed if to or not re.fullmatch(inline.BLOCK, run.link or "")
        )


def _without_comments(text: str) -> str:
    """In code they are none. The lines keep their numbers."""
    lines, code = lines_of(text), fenced(text) if "<!--" in text or "%%" in text else None
    if code is None:
        return text
    live = "".join(" " * len(line) if at in code else inline.masked(line) for at, line in enumerate(lines))
    kept, at = [], 0
    for found in ANY_COMMENT.finditer(live, len(text) - len(frontmatter.body_of(text))):
        kept += [text[at : found.start()], "\n" * text.count("\n", *found.span())]
        at = found.end()
    return "".join([*kept, text[at:]])


def _table(rows: tuple[tuple[Runs, ...], ...]) -> Line:
    return Line(text="\n".join(" | ".join(map(_words, row)) for row in rows), kind="table", rows=rows)


def _words(found: Iterable[Run]) -> str:
    return "".join(f"`{run.text}`" if run.style == "code" else run.text for run in found)


def _shown(line: Line) -> str:
    if line.kind == "code":
        return "\n".join(f"    {each}" for each in line.text.split("\n"))
    words = (
        "- " if line.bullet else "",
        line.marker and f"{line.marker} ",
        "(no longer true) " * line.struck,
        line.text,
    )
    return "".join(words) + (f" [{short(line.id)}]" if line.id else "")
