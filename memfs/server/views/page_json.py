"""A page as sections and lines of plain text, so that no reader has to interpret Markdown."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from memfs.errors import NotFoundError
from memfs.markdown import inline
from memfs.pages import outline, prose
from memfs.records import Page
from memfs.text.ids import short
from memfs.text.redact import redact
from memfs.text.tokens import clip

COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    id: str | None = None  # of a fact, a persona line or a wiki's paragraph; a person's own prose has none
    text: str
    bullet: bool = False
    struck: bool = False  # no longer true
    label: str = ""  # of the link to its source: a date, or in the persona a scene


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


def page_json(page: Page, text: str) -> Sheet:
    sections: list[tuple[str, list[Line]]] = [("", [])]
    for item in _items(outline.parse(COMMENT.sub(lambda found: "\n" * found[0].count("\n"), redact(text)))):
        if isinstance(item, str):
            sections.append((item, []))
        elif item.text:
            sections[-1][1].append(item)
    parts = tuple(Part(heading, tuple(lines)) for heading, lines in sections if lines)
    return Sheet(id=page.id, kind=page.kind, title=page.title, path=page.path, sections=parts)


def among(pages: Iterable[Page], id: str, typed: str) -> Page:
    if not (page := next((each for each in pages if each.id == id), None)):
        raise NotFoundError(f"`{clip(typed, 80)}` is no page of a wiki.", "The id of one begins with w-.")
    return page


def _items(page: outline.Outline) -> Iterator[str | Line]:
    """Each heading, bullet and line of prose."""
    headings, bullets = {each.start: each for each in page.headings}, {each.start: each for each in page.bullets}
    at, paragraphs = page.top, {each.start: each for each in prose.blocks_of("".join(page.lines)).values()}
    while at < len(page.lines):
        if bullet := bullets.get(at):
            said, at = bullet.said, bullet.boxes_end
            label = said.link.label if said.link else ""
            yield Line(id=said.id, text=said.text, bullet=bool(page.marker(bullet)), struck=said.struck, label=label)
        elif paragraph := paragraphs.get(at):
            at = paragraph.end
            yield Line(id=paragraph.id, text=paragraph.text)
        elif heading := headings.get(at):
            at = heading.end
            yield heading.text
        else:
            yield Line(text=inline.read(page.lines[at]).text)
            at += 1


def _shown(line: Line) -> str:
    words = ("- " if line.bullet else "", "(no longer true) " if line.struck else "", line.text)
    return "".join(words) + (f" [{short(line.id)}]" if line.id else "")
