"""What reading a file gives."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    title: str  # the headings above it
    line: int | None  # from 1, in a format that has lines
    page: int | None  # from 1, in a PDF


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    text: str
    line: int | None
    page: int | None


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    pieces: tuple[Piece, ...]
    headings: tuple[Heading, ...]
    links: tuple[str, ...]  # paths from the attached folder; a wikilink's or Sphinx's has no suffix
