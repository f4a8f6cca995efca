"""Taking purged words out of pages, their titles and their file names. A stray copy of a page counts as one."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from memfs.errors import StorageError
from memfs.offload.sections import erased
from memfs.pages import outline, source, transcript
from memfs.pages.identity import fact_of
from memfs.pages.shelf import ATTEMPTS, KINDS, Pages
from memfs.purge.lines import Tombstones
from memfs.purge.masking import Phrases
from memfs.records.ledger import MASK
from memfs.store.capture import purged_name
from memfs.text.ids import make_id
from memfs.vault import files, names


def surviving_words(pages: Pages, tombstones: Tombstones) -> Iterator[str]:
    """Purged words on pages that came back from before the purge."""
    for path, id in pages.store.index.files.marked().items():
        text = file.text if (file := pages.load(path)) else ""
        if id[0] == "t" and any(event in text for event in tombstones.spans):
            for block in transcript.blocks_of(text):
                if block.id in tombstones.spans and MASK not in block.text and block.raw.startswith(">"):
                    yield from tombstones.survivors({"id": block.id, "text": block.text})
        elif id[0] in "spi" and any(fact[1:] in text for fact in tombstones.facts):
            said = (bullet.said for bullet in outline.parse(text).bullets)
            yield from (s.text for s in said if s.id and fact_of(s.id) in tombstones.facts and MASK not in s.text)


def sweep_pages(pages: Pages, phrases: Phrases, sessions: set[str], renamed: Sequence[str]) -> None:
    """Masks what a person wrote on a page too. memfs's own blocks are then written again from the masked logs."""
    index = pages.store.index
    titled = {block.page for s in sessions for block in index.pages.blocks(e.id for e in index.events.of_session(s))}
    tasks = {names.slug(name)[:20] for s in sessions for name in (s, index.events.title(s) or s)}
    canvases = {make_id("c", session) for session in sessions}
    index.pages.mark("canvas", sessions)
    for path, id in index.files.marked().items():
        # A title may hold any few of the words, but only one that was made from these conversations.
        by_word = id in titled or (id[0] in "ck" and any(task in names.slug(_name(path)) for task in tasks))
        if id[0] == "c" and (id in canvases or phrases.ranges(pages.text(id) or "")):
            _change(pages, path, erased)  # a diagram clips and escapes words, so it is drawn anew
        _change(pages, path, partial(_masked_page, phrases, by_word))
        left = phrases.mask_words(_name(path)) if by_word else phrases.mask(_name(path))
        if left != _name(path) and id[0] not in "pi":
            _rename(pages, path, pages.new_path(KINDS[id[0]], f"{left.replace(MASK, ' ')} purged"))
    for name in renamed:
        for letter in "ck":
            _hand_over(pages, name, letter)


def _hand_over(pages: Pages, name: str, letter: str) -> None:
    """A renamed task keeps its canvas and its skill, whose ids come from its name."""
    if not (page := pages.find(make_id(letter, name))):
        return
    id = make_id(letter, purged_name(name))
    _change(pages, page.path, lambda text: Phrases([name]).mask(text))
    if not pages.find(id) and (file := pages.load(page.path)):
        pages.save(id, page.path, file, source.with_props(file.text, {"memfs_id": id}))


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


def _masked_page(phrases: Phrases, by_word: bool, text: str) -> str:
    text = phrases.mask(text)
    return source.TITLE.sub(lambda title: phrases.mask_words(title[0]), text, count=1) if by_word else text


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
