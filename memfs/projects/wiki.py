"""What each page of a project's wiki should show, and writing that. It calls no model."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from memfs.index.sources import Document
from memfs.markdown import frontmatter, inline
from memfs.markdown.blocks import lines_of
from memfs.markdown.conflicts import has_conflict, union
from memfs.markdown.escape import escape, wikilink
from memfs.pages import prose
from memfs.pages.files import MID_SAVE_SECONDS, File, Pages
from memfs.pages.prose import Wanted
from memfs.pages.publish import is_bare
from memfs.records import Page
from memfs.store import Store, wikis
from memfs.store.wikis import INDEX, OVERVIEW, Paragraph, Topic, page_id
from memfs.text.ids import make_id
from memfs.text.redact import redact
from memfs.text.times import day
from memfs.text.tokens import clip, counted
from memfs.vault.names import title_name
from memfs.vault.scan import is_read

STALE = "*Its sources have changed since this was written:*"
DISPUTED = "**The sources disagree.**"
UNANSWERED = "The project's sources do not answer this yet."
MOST_LISTED = 2000  # documents on the index
LONGEST_QUESTION = 300
ASKS = re.compile(r"(?:how|what|why|where|when|which|who|does|do|is|are|can|should)\b", re.I)


class Touched(NamedTuple):
    """What a person has done to a page."""

    deleted: bool = False  # or made unreadable
    theirs: frozenset[str] = frozenset()  # the paragraphs that they reworded or removed


def folder_of(store: Store, project: str) -> str:
    return f"{store.vault.own('wiki')}/{title_name(project)}"


def is_left_out(store: Store, project: str) -> bool:
    """Whether the vault ignores the wiki's folder, as one may that had a `wiki/` of its own."""
    return not is_read(store.vault, f"{folder_of(store, project)}/{INDEX}.md")


def pages_of(store: Store, project: str) -> list[Page]:
    ids = [*(topic.id for topic in wikis.topics(store.index, project)), page_id(project, INDEX)]
    return list(filter(None, map(store.index.pages.get, ids)))


def touched(pages: Pages, project: str, id: str) -> Touched:
    """A page whose whole folder is gone was not synced or checked out, and is written again."""
    if _is_unreadable(pages, id):
        return Touched(deleted=True)
    if (text := pages.text(id)) is None:
        there = (pages.store.vault.root / folder_of(pages.store, project)).is_dir()
        return Touched(deleted=there and bool(pages.revisions.latest(id).entries))
    base, blocks = pages.revisions.shown_in(id, text) if text.strip() else {}, prose.blocks_of(text)
    return Touched(theirs=frozenset(each for each in base if each not in blocks or blocks[each].is_edited(base)))


def question_in(text: str, path: str) -> str:
    """A page's first line if that asks something, or else its name, in which few systems allow a question mark."""
    lines = (inline.read(line.lstrip("# "), heading=True).text for line in lines_of(frontmatter.body_of(text)))
    first, name = next(filter(None, lines), ""), path.rpartition("/")[2][:-3]
    alone = not first or first == name or bool(prose.OWN_ID.search(first)) or first.startswith(UNANSWERED)
    asked = first if first.endswith(("?", "？")) else name if name.endswith("?") or (alone and ASKS.match(name)) else ""
    return redact(asked) if len(asked) <= LONGEST_QUESTION else ""


def properties(project: str, id: str) -> dict[str, str]:
    return {"memfs_id": id, "memfs_project": json.dumps(title_name(project), ensure_ascii=False)}


class WikiPass:
    """Under the vault's lock, and after the transcripts, to which the citations link."""

    def __init__(self, pages: Pages, project: str) -> None:
        self._pages, self._store, self._index, self._project = pages, pages.store, pages.store.index, project
        self._on = not self._index.records.is_detached(project)
        self._topics = wikis.topics(self._index, project)
        self._paragraphs = {t.id: wikis.paragraphs(self._index, t) if self._on else [] for t in self._topics}
        self._deleted = {topic.id for topic in self._topics if touched(pages, project, topic.id).deleted}

    def run(self) -> bool:
        """Return whether every page could be written. A page that is new is linked to in a second round."""
        if is_left_out(self._store, self._project):
            return True
        before, written = None, True
        while before != (before := self._shown()):
            written = self._write_index()
            for topic in (each for each in self._topics if each.id not in self._deleted):
                written &= self._write(topic.id, topic.title, list(self._wanted(topic)))
        if not self._on:
            with suppress(OSError):  # it stays if it holds a person's words
                self._store.vault.file(folder_of(self._store, self._project)).rmdir()
        purged = {record.target for record in self._index.records.of_project("topic", self._project)}
        return all([written, *(self._write(id, "", []) for id in sorted(purged - self._paragraphs.keys()))])

    def _shown(self) -> list[Page]:
        return pages_of(self._store, self._project)

    def _wanted(self, topic: Topic) -> Iterator[Wanted]:
        others = {page.id: page for page in self._shown() if page.id != topic.id}
        paragraphs, drafted = self._paragraphs[topic.id], self._index.records.last(topic.id, "drafted")
        for each in paragraphs:
            marks = [STALE] * wikis.is_stale(self._index, each) + [DISPUTED] * each.is_disputed
            yield Wanted(each.id, each.heading, " ".join([*marks, escape(each.text), *self._citations(each)]))
        if self._on and topic.asked and drafted and not paragraphs and drafted.body.get("asked") == topic.asked:
            yield Wanted(make_id("g", topic.id, UNANSWERED), "", UNANSWERED)
        if paragraphs and topic.title == OVERVIEW:
            yield from _links(topic.id, "Pages", list(others.values()))
        elif paragraphs:
            related = [*(drafted.body["related"] if drafted else ()), page_id(self._project, OVERVIEW)]
            yield from _links(topic.id, "See also", [others[id] for id in dict.fromkeys(related) if id in others])

    def _citations(self, paragraph: Paragraph) -> Iterator[str]:
        """To the copy of a passage or of code, to a commit, and to a fact's bullet or else its message."""
        for id in paragraph.cites:
            if fact := self._index.facts.holder(id) if id[0] == "f" else None:
                ids, label = [fact.id, fact.spans[0].source], day(fact.said_at)
            elif event := self._index.events.get(id):
                place = event.tool or ""
                ids, label = [id], place.partition(" of ")[0] if event.kind == "commit" else place.rpartition("/")[2]
            else:
                continue
            if block := next((block for each in ids for block in self._index.pages.blocks([each])), None):
                yield wikilink(block.path, block.id, _label(label))

    def _write_index(self) -> bool:
        """Only a machine that has the folder knows its documents."""
        id, documents = page_id(self._project, INDEX), self._index.sources.documents(self._project)
        if self._on and self._index.sources.state(self._project, "files") is None and not documents:
            return True
        listed = dict(list(documents.items())[:MOST_LISTED]) if self._on else {}
        named = {file.rpartition(".")[0]: file for file in listed} | {file: file for file in listed}
        wanted = [Wanted(_entry_id(id, file), _top(file), _entry(id, each, named)) for file, each in listed.items()]
        if more := len(documents) - len(listed) if self._on else 0:
            wanted.append(Wanted(make_id("g", id), "More", f"And {counted(more, 'document')} more, all searched."))
        return self._write(id, INDEX, sorted(wanted, key=lambda each: (each.heading == "More", each.heading)))

    def _write(self, id: str, title: str, wanted: Sequence[Wanted]) -> bool:
        page = self._pages.find(id)
        if (not page and not wanted) or _is_unreadable(self._pages, id):  # it waits again once it can be read
            return True
        path = page.path if page else self._pages.new_path("wiki", title, folder_of(self._store, self._project))
        file, seen = self._pages.load(path), self._index.files.get(path)
        emptied = file and not file.data.strip()
        if page and not (file and seen and file.digest == seen.digest and (not emptied or file.age > MID_SAVE_SECONDS)):
            return False  # it holds an edit that is not taken in yet
        if file and not emptied:
            old = union(file.text) if has_conflict(file.text) else file.text
            text, entries = prose.patched(old, wanted, self._pages.revisions.shown_in(id, old))
        else:
            text, entries = prose.patched(f"# {escape(title)}\n", wanted, {})
        return self._save(id, path, file, text, entries)

    def _save(self, id: str, path: str, file: File | None, text: str, entries: Mapping[str, str]) -> bool:
        if file and text == file.text and entries == self._pages.revisions.shown_in(id, text):
            return True
        rev = {"memfs_rev": self._pages.revisions.record(id, entries)}
        if file and is_bare(text) and not any(topic.asked for topic in self._topics if topic.id == id):
            self._pages.delete(file)
            return True
        return self._pages.save(id, path, file, frontmatter.with_props(text, properties(self._project, id) | rev))


def _is_unreadable(pages: Pages, id: str) -> bool:
    return bool((page := pages.find(id)) and (seen := pages.store.index.files.get(page.path)) and seen.unreadable)


def _links(page: str, heading: str, pages: Sequence[Page]) -> Iterator[Wanted]:
    if pages:
        links = (wikilink(each.path, None, _label(each.title)) for each in pages)
        yield Wanted(make_id("g", page, "links"), heading, " · ".join(links))


def _label(text: str) -> str:
    """A link's label cannot be escaped."""
    return re.sub(r"[\\`*^$~#%=]|::", " ", clip(text, 80))


def _entry(page: str, document: Document, named: Mapping[str, str]) -> str:
    """`named` has each listed file by its path, with and without its suffix."""
    head = f"**{escape(redact(document.file))}**"
    if document.problem:
        return f"{head} was skipped. {escape(document.problem)}"
    targets = map(named.get, document.links)
    links = [
        f"[[#^{_entry_id(page, file)}|{_label(re.sub(r'[][|<>]', '', redact(file)))}]]" for file in targets if file
    ]
    parts = (
        f"{head}{document.title and ': '}{escape(clip(document.title, 120))} ({counted(document.words, 'word')}).",
        document.headings and f"Headings: {' · '.join(escape(clip(each, 80)) for each in document.headings)}.",
        links and f"Links to {', '.join(dict.fromkeys(links))}.",
    )
    return " ".join(str(part) for part in parts if part)


def _entry_id(page: str, file: str) -> str:
    return make_id("g", page, file)


def _top(file: str) -> str:
    return redact(file.rpartition("/")[0]) + "/" if "/" in file else ""
