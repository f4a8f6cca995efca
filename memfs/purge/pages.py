"""Taking purged words out of pages, their titles and their file names. A stray copy of a page counts as one.

A block that stands for something purged is emptied, and then written again from the masked logs.
"""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate

from memfs.errors import StorageError
from memfs.markdown import frontmatter, inline
from memfs.markdown.blocks import lines_of, newline_of
from memfs.pages import outline, prose, transcript
from memfs.pages.files import ATTEMPTS, KINDS, Pages
from memfs.pages.identity import fact_of
from memfs.purge.masking import Range, masked, merged
from memfs.purge.names import pages_of
from memfs.purge.sought import Sought
from memfs.purge.spelling import Spelt
from memfs.purge.tombstones import Survivor, Tombstones
from memfs.records.ledger import MASK
from memfs.store.capture import purged_name
from memfs.tasks.sections import erased
from memfs.tasks.skills import resealed
from memfs.text.ids import make_id
from memfs.vault import files

# What makes a page work: properties, ids, links and seals, and on a canvas or a skill its headings and numbers.
MARKUP = re.compile(
    r"^memfs_project:|"
    r"^[ \t]*(?:memfs_\w+|updated|name|metadata):.*|^description:|<!-- /?memfs:.*?-->|#\^[a-z]-\w{12}(?:\|[^\[\]\n]*)?"
    r"|\[\[[^\[\]\n]*(?:#\^n-|\|the task's canvas)[^\[\]\n]*\]\]|\[output\]\([^()\n]*\)"
    r"|\^?\b[a-z]-[0-9a-z]{6,12}\b(?=\s*$| \^)",
    re.M,
)
TITLE = re.compile(r"^# +(.+)", re.M)  # as memfs writes it
LAYOUT = re.compile(r"^(?:## (?:Goal|Status|Findings|Phases|Steps)\s*$|\d+\. |```\w*)", re.M)
STEP = re.compile(r"\^(n-[0-9a-z]{12})")
DATED = re.compile(r"(?:\d{4}-\d\d-\d\d-)?")


def surviving_words(pages: Pages, tombstones: Tombstones) -> Iterator[Survivor]:
    """Purged words on pages that came back from before the purge."""
    for path, id in pages.store.index.files.marked().items():
        text = file.text if id[0] in "tspiw" and (file := pages.load(path)) else ""
        if id[0] == "t" and any(event in text for event in tombstones.events):
            for block in transcript.blocks_of(text):
                event = tombstones.events.get(block.id)
                if event and MASK not in block.text and MASK in event.text[: transcript.SHOWN] and block.raw[0] == ">":
                    line = {"id": block.id, "position": 0, "text": block.text}
                    aligned = tombstones.apply(dict(line))["text"] == event.text
                    yield from tombstones.survivors(line) if aligned else [Survivor()]
        elif id[0] == "w" and text:
            base = pages.revisions.shown_in(id, text)
            back = (block for block in prose.blocks_of(text).values() if block.id in tombstones.paragraphs)
            yield from (Survivor() for block in back if MASK not in block.text and not block.is_edited(base))
        elif id[0] in "spi" and any(fact[1:] in text for fact in tombstones.facts):
            said = (bullet.said for bullet in outline.parse(text).bullets)
            yield from (
                Survivor(s.text) for s in said if s.id and fact_of(s.id) in tombstones.facts and MASK not in s.text
            )


class Sweep:
    """A person's own prose is masked too: `everywhere`, or else on the pages that the tombstones list."""

    def __init__(
        self, pages: Pages, sought: Sought, tombstones: Tombstones, sessions: Collection[str], names: Collection[str],
        everywhere: bool = False,
    ) -> None:  # fmt: skip
        self.pages, self.sought, self.tombstones, self.names = pages, sought, tombstones, names
        self.near, self.everywhere = pages_of(pages.store, sessions), everywhere
        self._named = {_name(path) for path in pages.store.index.files.marked()}
        self.blocks = {*tombstones.events, *(event.amends for event in tombstones.events.values())}

    def pages_changed(self) -> dict[str, str]:
        """The id of each page that loses words, by its path."""
        found = ((path, id, self.pages.load(path)) for path, id in self.pages.store.index.files.marked().items())
        return {
            path: id
            for path, id, file in found
            if file and (self._swept(id, file.text) != file.text or self._new_name(path, id))
        }

    def run(self) -> None:
        pages = self.pages
        for path, id in pages.store.index.files.marked().items():
            _change(pages, path, partial(self._swept, id))
            if name := self._new_name(path, id):
                _rename(
                    pages, path, new := pages.new_path(KINDS[id[0]], name, path.rpartition("/")[0] * (id[0] == "w"))
                )
                self._named.add(_name(new))
        for name in self.names:
            for letter in "ck":
                _hand_over(pages, name, letter)

    def _swept(self, id: str, page: str) -> str:
        text, spared = self._emptied(id, page)
        if id in self.near or id in self.tombstones.pages or self.everywhere:
            spared += [found.span() for found in MARKUP.finditer(text)]
            # A link to a page follows that page's new name. One that leads nowhere may still spell an old one.
            links = inline.BLOCK_LINK.finditer(text)
            spared += [link.span() for link in links if inline.link_of(link).path.rpartition("/")[2] in self._named]
            spared += [found.span() for found in LAYOUT.finditer(text)] if id[0] in "ck" else []
            text = masked(text, self._ranges(id, text, _hidden(text, spared)))
        return resealed(page, text) if id[0] == "k" and text != page else text

    def _emptied(self, id: str, text: str) -> tuple[str, list[Range]]:
        """With a mask for each block of something purged, and the places of the other blocks."""
        if id[0] in "ck":
            return erased(text) if id[0] == "c" and id in self.near else text, []
        if id[0] == "w":
            return self._emptied_wiki(id, text), []
        if id[0] == "t":
            blocks = [(b.id, b.start, b.end, b.id in self.blocks) for b in transcript.blocks_of(text)]
        else:
            bullets = ((bullet.said.id or "", bullet) for bullet in outline.parse(text).bullets if bullet.said.id)
            blocks = [(id, b.start, b.boxes_end, fact_of(id) in self.tombstones.facts) for id, b in bullets]
        lines = lines_of(text)
        for block, start, end, _ in (each for each in blocks if each[3]):
            lines[start:end] = [f"- {MASK} ^{block}{newline_of(text)}", *[""] * (end - start - 1)]
        starts = [0, *accumulate(map(len, lines))]
        # A comment inside a bullet is no part of its fact, and may hold the string.
        own = [] if id[0] != "t" and self.sought.strings else blocks
        return "".join(lines), [(starts[start], starts[end]) for _, start, end, _ in own]

    def _emptied_wiki(self, id: str, text: str) -> str:
        """A paragraph that the person has reworded is their prose, and only loses copies."""
        lines, base = lines_of(text), self.pages.revisions.shown_in(id, text)
        for block in prose.blocks_of(text).values():
            if block.id in self.tombstones.paragraphs and not block.is_edited(base):
                emptied = f"{MASK} ^{block.id}{newline_of(text)}"
                lines[block.start : block.end] = [emptied, *[""] * (block.end - block.start - 1)]
        return "".join(lines)

    def _ranges(self, id: str, text: str, open_text: str) -> list[Range]:
        if id not in self.near:
            return self.sought.copies(Spelt(open_text))
        ranges = (self.sought.excerpts if id[0] in "ck" else self.sought.copies)(Spelt(open_text))
        if title := TITLE.search(open_text):
            ranges += _shifted(self.sought.in_title(Spelt(title[1])), title.start(1))
        for line in re.finditer(r"^.*(?:\n {4}.*)*", text, re.M) if id[0] in "ck" else ():
            cited = STEP.findall(line[0]) if id[0] == "k" else STEP.findall(line[0].rstrip()[-15:])
            if not self.tombstones.steps.isdisjoint(cited):  # it tells a purged step in a few of its words
                ranges += _shifted(self.sought.words(Spelt(open_text[line.start() : line.end()])), line.start())
        return ranges

    def _new_name(self, path: str, id: str) -> str | None:
        name = _name(path)
        start = len(found[0]) if id[0] == "t" and (found := DATED.match(name)) else 0
        if id in self.near:
            ranges = self.sought.in_title(Spelt(name[start:] + "…" * (len(name) > 40)))  # a long one was cut
        else:
            ranges = self.sought.copies(Spelt(name[start:])) if id in self.tombstones.pages or self.everywhere else []
        left = masked(name, _shifted(ranges, start))
        return f"{left.replace(MASK, ' ')} purged" if left != name and id[0] not in "pi" else None


def _hidden(text: str, ranges: list[Range]) -> str:
    """No phrase is found in these places, or across them."""
    pieces, at = [], 0
    for start, end in merged(ranges):
        pieces += [text[at:start], MASK * (end - start)]
        at = end
    return "".join([*pieces, text[at:]])


def _shifted(ranges: list[Range], by: int) -> list[Range]:
    return [(start + by, end + by) for start, end in ranges]


def _hand_over(pages: Pages, name: str, letter: str) -> None:
    """A renamed task keeps its canvas and its skill, whose ids come from its name."""
    id, page = make_id(letter, purged_name(name)), pages.find(make_id(letter, name))
    if page and not pages.find(id) and (file := pages.load(page.path)):
        text = frontmatter.with_props(file.text, {"memfs_id": id})
        pages.save(id, page.path, file, resealed(file.text, text) if letter == "k" else text)


def _change(pages: Pages, path: str, change: Callable[[str], str]) -> None:
    page = pages.store.index.pages.at(path)
    for _ in range(ATTEMPTS):
        file = pages.load(path)
        if (
            not file
            or (text := change(file.text)) == file.text
            or pages.save(page.id if page else None, path, file, text)
        ):
            return
    raise StorageError(f"{path} keeps changing.", "Close it in its editor, and run `memfs check`.")


def _rename(pages: Pages, path: str, new: str) -> None:
    index, vault = pages.store.index, pages.store.vault
    page, old = index.pages.at(path), vault.file(path)
    with files.explained("rename", old):
        files.make_folder(vault.file(new).parent)
        old.rename(vault.file(new))
        if path.endswith("/SKILL.md"):
            with suppress(OSError):
                old.parent.rmdir()
    pages.forget(path)
    if file := pages.load(new):
        pages.index(file, page.id if page else None)
    for other in index.files.marked():
        _change(pages, other, partial(_relinked, _name(path), _name(new)))


def _relinked(old: str, new: str, text: str) -> str:
    name = re.escape(old)
    return (
        re.sub(rf"(?<=[\[/(]){name}(?=[#|\]/]|\.md)|(?<=^name: ){name}$", new, text, flags=re.M)
        if old in text
        else text
    )


def _name(path: str) -> str:
    return path.removesuffix("/SKILL.md").rpartition("/")[2].removesuffix(".md")
