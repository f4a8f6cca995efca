"""Passages and stretches of code that can be cited. A folder changes, so each is copied into the vault when it is."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memfs.errors import MemfsError
from memfs.index.sources import Place
from memfs.index.tables import Index
from memfs.markdown.blocks import lines_of
from memfs.markdown.escape import printable
from memfs.projects.code import CodeGraph
from memfs.projects.documents import version_of
from memfs.projects.listing import read_file
from memfs.records import Conversation, Event, Message, Record
from memfs.store import Store
from memfs.store.capture import clean, copy_id, copy_source
from memfs.text.ids import make_id
from memfs.text.private import without_private
from memfs.text.unicode import decoded

LARGEST_CODE = 4 << 20  # bytes
MOST_LINES, LONGEST_CODE = 45, 2400  # of one stretch, and its characters
OPENS_WITH_COMMENT = re.compile(r"""\s*(?:#(?![!\[])|//|/\*|r?(?:\"\"\"|'''))""")


@dataclass(frozen=True, slots=True, kw_only=True)
class Excerpt:
    key: str  # the same for the same words of the same file
    project: str
    file: str
    text: str
    version: str
    line: int | None = None
    sheet: int | None = None  # the page of a PDF
    title: str = ""  # the headings above it, or the symbol

    @property
    def id(self) -> str:
        """Of its copy."""
        return copy_id(self.key)

    @property
    def place(self) -> str:
        if self.line:
            return f"{self.file}:{self.line}"
        return f"{self.file}, page {self.sheet}" if self.sheet else self.file


def passage(index: Index, place: Place | None) -> Excerpt | None:
    if not place or not (doc := index.docs.get(place.id)):
        return None
    return Excerpt(
        key=place.id, project=place.project, file=place.file, text=doc.text, line=place.line, sheet=place.sheet,
        version=index.sources.version(place.project, place.file), title=doc.title.partition(" › ")[2],
    )  # fmt: skip


def passages_in(index: Index, project: str, file: str) -> list[Excerpt]:
    return list(filter(None, (passage(index, place) for place in index.sources.places_in(project, file))))


def code_in(project: str, root: Path, graph: CodeGraph, file: str) -> list[Excerpt]:
    """The file's opening comment, and the start of each definition with the comment above it."""
    with suppress(OSError, MemfsError):
        data = read_file(root, file, LARGEST_CODE)
        lines = [line.rstrip() for line in lines_of(without_private(decoded(data).text, keep_lines=True))]
        symbols = sorted((each.line, each.end, each.qualified) for each in graph.outline(file))
        version = version_of(data)
        return [
            Excerpt(
                key=make_id("x", project.casefold(), file, text), project=project, file=file, text=text,
                version=version, line=start + 1, title=title,
            )
            for start, end, title in _stretches(lines, symbols)
            if (text := printable(clean("\n".join(lines[start:end])))[:LONGEST_CODE].rstrip())
        ]  # fmt: skip
    return []


def copy(store: Store, excerpts: Iterable[Excerpt]) -> list[Event]:
    """Of one project. The same words are copied once."""
    if not (wanted := list({each.id: each for each in excerpts}.values())):
        return []
    project, now = wanted[0].project, store.now()
    messages = tuple(
        Message(
            role="system", kind="excerpt", text=each.text, time=now, source_id=copy_source(each.key), tool=each.place
        )
        for each in wanted
    )
    events = store.add(
        Conversation(session=f"cited-{project}", messages=messages, title=f"Cited from {project}", project=project)
    )
    store.append(map(_cited, wanted))
    return events


def _cited(excerpt: Excerpt) -> Record:
    body = {"project": excerpt.project, "file": clean(excerpt.file), "version": excerpt.version}
    where = {name: value for name in ("line", "sheet", "title") if (value := getattr(excerpt, name))}
    passage = {"of": excerpt.key} if excerpt.key[0] == "d" else {}
    return Record(id=make_id("l", "cited", excerpt.id), type="cited", target=excerpt.id, body=body | where | passage)


def _stretches(lines: Sequence[str], symbols: Sequence[tuple[int, int, str]]) -> Iterator[tuple[int, int, str]]:
    """Lines count from 0 here. None overlaps another, so a class ends where its first method begins."""
    starts: list[tuple[int, int, str]] = []
    ends = {end for _, end, _ in symbols} | {line for line, _, _ in symbols}
    for line, end, name in symbols:
        start = min(line, len(lines)) - 1
        while start > 0 and start not in ends and lines[start - 1] and line - start < MOST_LINES // 2:
            start -= 1
        starts.append((start, end, name))
    first = starts[0][0] if starts else len(lines)
    if first and OPENS_WITH_COMMENT.match(lines[0]):
        yield 0, next((at for at in range(first) if _ends_comment(lines, at)), first), ""
    for (start, end, name), (following, _, _) in zip(starts, [*starts[1:], (len(lines), 0, "")], strict=False):
        yield start, min(end, following, start + MOST_LINES), name


def _ends_comment(lines: Sequence[str], at: int) -> bool:
    """At an empty line outside a docstring."""
    quotes = sum(line.count('"""') + line.count("'''") for line in lines[:at])
    return at >= MOST_LINES or (not lines[at] and quotes % 2 == 0)
