"""Markdown files on disk: finding a page by its id, indexing a file, and replacing one safely."""

import hashlib
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, get_args

from memfs.errors import StorageError, TooLargeError
from memfs.index.files import Seen
from memfs.markdown import frontmatter, inline
from memfs.markdown.blocks import blocks, lines_of
from memfs.markdown.escape import unescape
from memfs.records import Doc, Page
from memfs.records.pages import INBOX, LETTERS, PERSONA, WITH_BULLETS, PageKind, SkillStatus
from memfs.store import Store
from memfs.text.ids import ID, make_id
from memfs.text.redact import redact
from memfs.text.unicode import LEGACY, Decoded, decoded
from memfs.vault import files, names
from memfs.vault.scan import settled_stamp

if TYPE_CHECKING:
    from memfs.pages.revisions import Revisions

LARGEST_NOTE = 4 << 20
LARGEST_PAGE = 64 << 20
ATTEMPTS = 20
MID_SAVE_SECONDS = 10  # a page that is empty or cut short for longer is not being saved any more
KINDS = {letter: kind for kind, letter in LETTERS.items()}
FOLDERS = {"scene": "scenes", "transcript": "transcripts", "canvas": "canvases", "skill": "skills", "wiki": "wiki"}
SKILL_STATES: dict[str, SkillStatus] = {status: status for status in get_args(SkillStatus)}
FACT_BLOCK = re.compile(r"\s\^([fp]-[0-9a-z]{12})\s*$")
LINK = re.compile(r"\[\[[^\[\]|]*\|([^\[\]]*)\]\]")
STEP = re.compile(r"\bn-[0-9a-z]{6,12}\b")


@dataclass(frozen=True)
class File:
    path: str
    data: bytes
    stamp: str
    age: float = 0.0  # seconds since it was saved

    @cached_property
    def saved(self) -> Decoded:
        return decoded(self.data)

    @cached_property
    def text(self) -> str:
        """Lines that all end in CR get LF."""
        return self.saved.text.replace("\r", "\n") if self._ends_lines_in_cr else self.saved.text

    def holding(self, text: str) -> bytes:
        """Another text, saved as this file is. One in a legacy encoding becomes UTF-8, which holds any text."""
        if text == self.text:
            return self.data
        text = text.replace("\r\n", "\n").replace("\n", "\r") if self._ends_lines_in_cr else text
        return self.saved.mark + text.encode("utf-8" if self.saved.encoding in LEGACY else self.saved.encoding)

    @property
    def _ends_lines_in_cr(self) -> bool:
        """One CR alone may be half of a CRLF that is still being saved."""
        return "\n" not in self.saved.text and "\r" in self.saved.text[:-1]

    @property
    def digest(self) -> str:
        return hashlib.blake2b(self.data, digest_size=12).hexdigest()


def claimed_id(text: str) -> str | None:
    """The `memfs_id` of a page, if it is one that memfs could have written."""
    id = frontmatter.prop(text, "memfs_id")
    return id if id and ID.fullmatch(id) and (id in (PERSONA, INBOX) or id[0] in "stckw") else None


def skill_status(text: str) -> SkillStatus:
    return SKILL_STATES.get((frontmatter.prop(text, "memfs_status") or "").lower(), "draft")


class Pages:
    def __init__(self, store: Store) -> None:
        self.store = store

    @cached_property
    def revisions(self) -> "Revisions":
        from memfs.pages.revisions import Revisions

        return Revisions(self.store)

    def find(self, id: str) -> Page | None:
        return self.store.index.pages.get(id)

    def text(self, id: str) -> str | None:
        """A page as it is on disk now."""
        page = self.find(id)
        file = self.load(page.path) if page else None
        return file.text if file else None

    def update(self, id: str, kind: PageKind, name: str, change: Callable[[str], str]) -> Page:
        """Rewrite a page, wherever a person has put it. `change` gets its text, or "" if there is none yet.

        It is called again if the person saves meanwhile. `name` is used once, to choose the file's name.
        """
        with self.store.writing():
            for _ in range(ATTEMPTS):
                path = page.path if (page := self.find(id)) else self.new_path(kind, name)
                file = self.load(path)
                if self.save(id, path, file, change(file.text if file else "")) and (page := self.find(id)):
                    return page
        raise StorageError(f"{path} keeps changing.", "Try again when its editor has finished saving.")

    def new_path(self, kind: PageKind, name: str, folder: str = "") -> str:
        """A path that nothing has, in any letter case."""
        vault = self.store.vault
        if kind not in FOLDERS:
            return vault.own(kind)
        folder = folder or vault.own(FOLDERS[kind])

        def taken(path: str) -> bool:
            top = path.removesuffix("/SKILL.md")
            return self.store.index.files.has_like(path) or os.path.lexists(vault.root / top)

        pattern = f"{folder}/*/SKILL.md" if kind == "skill" else f"{folder}/*.md"
        return names.unused(pattern, names.title_name(name) if kind in ("scene", "wiki") else names.slug(name), taken)

    def load(self, path: str) -> File | None:
        place = self.store.vault.file(path)
        with files.explained("read", place):
            try:
                status = place.stat()  # before the bytes, so that a save in between is seen next time
            except (FileNotFoundError, NotADirectoryError):
                return None
        limit = LARGEST_PAGE if self.store.vault.owner_of(path) else LARGEST_NOTE
        if status.st_size > limit:
            raise TooLargeError(f"{path} is larger than {limit >> 20} MiB.", "Split it, or ignore it in memfs.yaml.")
        data = files.read(place)
        return None if data is None else File(path, data, settled_stamp(status), time.time() - status.st_mtime)

    def save(self, id: str | None, path: str, old: File | None, text: str) -> bool:
        """Write a page unless it has changed since `old` was loaded, and index it."""
        before = old.data if old else None
        data = old.holding(text) if old else text.encode()
        if data != before and not files.replace(self.store.vault.file(path), data, before):
            return False
        # No stamp: a person may have saved already, so the next scan compares the content.
        self.index(old if old and data == before else File(path, data, ""), id)
        return True

    def delete(self, old: File) -> None:
        place = self.store.vault.file(old.path)
        if files.read(place) == old.data:
            with files.explained("remove", place), suppress(FileNotFoundError):
                place.unlink()
            self.forget(old.path)

    def index(self, file: File, id: str | None, problem: str | None = None, searched: bool = True) -> None:
        """Take a file into the index, as the page with this id or as a note."""
        index, text = self.store.index, file.text
        page = (
            Page(id, KINDS[id[0]], file.path, redact(unescape(frontmatter.title_of(text, file.path)))) if id else None
        )
        lines, docs, former = _contents(file.path, text, page) if searched else ({}, [], {})
        with index.db.transaction():
            before = index.pages.at(file.path)
            if before and before.id != id:
                self.forget(file.path)
            if page:
                index.pages.put(page, redact(text) if page.kind in WITH_BULLETS else "")
            index.docs.drop(id for id in index.pages.set_blocks(file.path, lines) if id[0] == "d")
            index.pages.set_former(file.path, former)
            index.docs.put(docs)
            claim = id or claimed_id(text)
            index.files.put(Seen(file.path, file.stamp, len(file.data), 0, file.digest, claim, problem))

    def forget(self, path: str) -> None:
        index = self.store.index
        with index.db.transaction():
            if page := index.pages.at(path):
                index.pages.drop(page.id)
                index.docs.drop([page.id])
            index.docs.drop(id for id in index.pages.set_blocks(path, {}) if id[0] == "d")
            index.pages.set_former(path, {})
            index.files.drop(path)


def _contents(path: str, text: str, page: Page | None) -> tuple[dict[str, int], list[Doc], dict[str, str]]:
    """The line of each id in a file, what search should see of it, and what earlier releases called its passages."""
    from memfs.pages.passages import passages_of

    if page and page.kind == "skill":
        status = "accepted" if skill_status(text) == "accepted" else "draft"
        body = frontmatter.body_of(text)
        words = redact(unescape(LINK.sub(r"\1", body)))
        return {}, [Doc(id=page.id, layer="skill", kind=status, text=words, session=path, title=page.title)], {}
    if page and page.kind == "wiki":
        return *_wiki_contents(page, text), {}
    ranges = _own_ranges(text, page)
    lines = {id: start + 1 for id, start, _ in reversed(ranges) if id}
    passages = passages_of(path, text, {at for _, start, end in ranges for at in range(start, end)}, note=not page)
    docs = [
        Doc(id=p.id, layer="page" if page else "note", text=p.text, session=path, position=position, title=p.title)
        for position, p in enumerate(passages)
    ]
    former = {id: passage.id for passage in passages for id in passage.former}
    return lines | {passage.id: passage.line for passage in passages}, docs, former


def _wiki_contents(page: Page, text: str) -> tuple[dict[str, int], list[Doc]]:
    """A paragraph is searched as a passage on the same line. One that cites nothing only leads elsewhere."""
    from memfs.pages import prose
    from memfs.pages.passages import Passage, passages_of

    blocks, project = prose.blocks_of(text).values(), (frontmatter.value(text, "memfs_project") or "").strip("\"'")
    skipped = {at for block in blocks for at in range(block.start, block.end)}
    passages = passages_of(page.path, text, skipped, note=False)
    for block in (block for block in blocks if inline.BLOCK_LINK.search(block.raw)):
        title = " › ".join(filter(None, (page.title, block.heading)))
        passages.append(Passage(make_id("d", page.path, block.id), block.start + 1, redact(title), redact(block.text)))
    docs = [
        Doc(id=p.id, layer="page", kind="wiki", text=p.text, session=page.path, project=project or None, title=p.title)
        for p in passages
    ]
    return {block.id: block.start + 1 for block in blocks} | {p.id: p.line for p in passages}, docs


def _own_ranges(text: str, page: Page | None) -> list[tuple[str | None, int, int]]:
    """The lines that memfs wrote, with their ids. What they say is searched as events and facts already."""
    from memfs.pages import outline, transcript

    if not page:
        lines = lines_of(text) if "^" in text else []
        return [(found[1], at, at + 1) for at, line in enumerate(lines) if (found := FACT_BLOCK.search(line[-40:]))]
    if page.kind == "transcript":
        return [(block.id, block.start, block.end) for block in transcript.blocks_of(text)]
    if page.kind == "canvas":
        lines = lines_of(text)
        code = (
            block
            for block in blocks("".join("\n" if STEP.search(line) else line for line in lines))
            if block.kind == "code"
        )
        diagrams = [(block.start, block.end) for block in code if lines[block.start].startswith("```mermaid")]
        steps = [(at, at + 1) for at, line in enumerate(lines) if STEP.search(line)]
        return [(None, start, end) for start, end in diagrams + steps]
    return [(b.said.id, b.start, b.boxes_end) for b in outline.parse(text).bullets if b.said.id]
