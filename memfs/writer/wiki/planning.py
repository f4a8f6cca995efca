"""The plan job: which pages a wiki has, and which files each is written from. Later plans only add."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from memfs.distill.coding.exchanges import TEST_PATH
from memfs.markdown import frontmatter
from memfs.pages.files import File, Pages
from memfs.pages.templating import render
from memfs.projects import wiki
from memfs.projects.excerpts import passages_in
from memfs.projects.folder import Folder
from memfs.providers.chat import NUMBER, TEXT, field, items, list_of, object_of
from memfs.records import Record
from memfs.records.ledger import MASK
from memfs.store import Store, wikis
from memfs.store.wikis import INDEX, OVERVIEW, Topic
from memfs.text.ids import fingerprint, make_id
from memfs.text.redact import redact
from memfs.text.tokens import clip, estimate_tokens
from memfs.writer.stages import Piece, Prompt, Reply, Taken, misshapen, numbered

MOST_PAGES, MOST_FILES, MOST_QUESTIONS = 40, 30, 10  # of a wiki, of a page, and of one job
LONGEST_TITLE, LONGEST_ABOUT = 60, 300
OPENING = 1500  # characters of the first document
SYMBOLS = 4  # named for a file of code
SCHEMA = object_of(pages=list_of(object_of(question=NUMBER, title=TEXT, about=TEXT, files=list_of(TEXT), words=TEXT)))


class Question(NamedTuple):
    page: str
    text: str
    file: File

    @property
    def asked(self) -> str:
        return fingerprint(self.text.casefold())


class Plan(NamedTuple):
    folder: Folder
    topics: list[Topic]
    new: list[str]  # documents, and folders of code, that no plan has seen
    questions: list[Question]


def waiting(folders: Sequence[Folder], store: Store) -> Iterator[Piece[Plan]]:
    for folder in (each for each in folders if not (each.is_missing or wiki.is_left_out(store, each.project))):
        index, id = store.index, wikis.wiki_id(folder.project)
        seen = {mark for record in index.records.about(id, "planned") for mark in record.body["seen"]}
        new = [each for each in _sources(store, folder) if _mark(each) not in seen]
        topics = wikis.topics(index, folder.project)
        if (plan := Plan(folder, topics, new, _questions(store, folder, topics)[:MOST_QUESTIONS])).questions or new:
            yield Piece(plan, (id,), 0, group=id)


def prompt(tokens: int, store: Store, plans: Sequence[Plan]) -> Prompt:
    ((folder, topics, new, questions),) = plans
    documents = [each for each in store.index.sources.documents(folder.project).values() if each.words]
    documents.sort(key=lambda each: (each.file not in new, each.file.count("/"), "readme" not in each.file.lower()))
    listed = [
        (f"{each.file} ({each.words:,} words)", clip(" · ".join(filter(None, (each.title, *each.headings))), 240))
        for each in documents
    ]
    shown = _within(listed, tokens * 2 // 5)
    code = _within(_code(folder), tokens * 4 // 5 - estimate_tokens("\n".join(shown)))
    first = passages_in(store.index, folder.project, documents[0].file) if documents and not topics else []
    text = render(
        store.vault, "write-wiki-plan.txt.j2", project=folder.project, documents=shown, code=sorted(code),
        opening="\n".join(each.text for each in first)[:OPENING], topics=topics, overview=OVERVIEW,
        new=[redact(each) for each in new[:200]] if topics else [], questions=[each.text for each in questions],
    )  # fmt: skip
    asked = [[each.page, each.asked] for each in questions]
    return Prompt(text, {"wiki": wikis.wiki_id(folder.project), "seen": list(map(_mark, new)), "asked": asked})


def take(folders: Sequence[Folder], store: Store, reply: Reply) -> Taken:
    if not isinstance(reply.data.get("pages"), list):
        raise misshapen("it has no list `pages`")
    if not (folder := next((each for each in folders if wikis.wiki_id(each.project) == reply.shown["wiki"]), None)):
        return Taken()
    project, topics = folder.project, {topic.id: topic for topic in wikis.topics(store.index, folder.project)}
    waiting = {(each.page, each.asked): each for each in _questions(store, folder, topics.values())}
    questions = [waiting.get((page, asked)) for page, asked in reply.shown["asked"]]
    known = {*_sources(store, folder), *folder.graph.paths()}
    given = [each for each in items(reply.data, "pages") if isinstance(each, dict)]
    planned = {
        each.page: Topic(each.page, project, each.text, "", (), "", each.asked) for each in filter(None, questions)
    }
    for each in given:
        question, title = numbered(questions, each.get("question")), clip(field(each, "title"), LONGEST_TITLE)
        id = question.page if question else wikis.page_id(project, title)
        asked = each.get("question") not in (None, 0, "", "0")
        fits = id in topics or len(topics | planned) < MOST_PAGES
        if question or (fits and not asked and any(map(str.isalnum, title)) and title.casefold() != INDEX.casefold()):
            planned[id] = _with(
                planned.get(id) or topics.get(id) or Topic(id, project, title, "", (), "", ""), each, known
            )
    if not topics and not any(not topic.asked for topic in planned.values()) and reply.shown["seen"]:
        raise misshapen("it plans no page")
    done = Record(type="planned", target=reply.shown["wiki"], body={"project": project, "seen": reply.shown["seen"]})
    store.append([*(_record(topic) for id, topic in planned.items() if topic != topics.get(id)), done])
    for question in filter(None, questions):
        text = frontmatter.with_props(question.file.text, wiki.properties(project, question.page))
        Pages(store).save(question.page, question.file.path, question.file, text)
    return Taken()


def _with(topic: Topic, given: object, known: set[str]) -> Topic:
    named = (field({"file": each}, "file").removeprefix("./").rstrip("/") for each in items(given, "files"))
    folders = {file[: at + 1] for file in known for at, sign in enumerate(file) if sign == "/"}
    files = [name if name in known else f"{name}/" for name in named if name in known or f"{name}/" in folders]
    about, words = (getattr(topic, name) or clip(field(given, name), LONGEST_ABOUT) for name in ("about", "words"))
    return replace(topic, about=about, words=words, files=tuple(dict.fromkeys((*topic.files, *files[:MOST_FILES]))))


def _record(topic: Topic) -> Record:
    body = {name: getattr(topic, name) for name in ("project", "title", "about", "words")}
    asked = {"asked": topic.asked} if topic.asked else {}
    return Record(type="topic", target=topic.id, body=body | {"files": list(topic.files)} | asked)


def _questions(store: Store, folder: Folder, topics: Iterable[Topic]) -> list[Question]:
    """Those that a person has put in the wiki's folder or has reworded, and that no plan has seen."""
    pages, asked, found = Pages(store), {topic.id: topic.asked for topic in topics}, []
    for path in sorted(store.index.files.stamps(wiki.folder_of(store, folder.project))):
        page, seen = store.index.pages.at(path), store.index.files.get(path)
        if (asked.get(page.id) if page else seen and not seen.page and not seen.problem) and (file := pages.load(path)):
            question = Question(page.id if page else make_id("w", path), wiki.question_in(file.text, path), file)
            is_new = not page or question.asked != asked[page.id]
            found += [question] if question.text and is_new and MASK not in question.text else []
    return found


def _sources(store: Store, folder: Folder) -> list[str]:
    documents = (each.file for each in store.index.sources.documents(folder.project).values() if each.words)
    code = ("/".join(path.split("/")[:-1][:2]) + "/" for path in folder.graph.paths() if not TEST_PATH.search(path))
    return list(dict.fromkeys([*documents, *code]))


def _mark(source: str) -> str:
    return fingerprint(source, length=6)


def _code(folder: Folder) -> list[tuple[str, str]]:
    """Each file with its best-known names, those that are used most first."""
    names: dict[str, list[str]] = {}
    for symbol in folder.graph.ranked(None, 3000):
        names.setdefault(symbol.path, []).append(symbol.qualified)
    tests = Counter(path.partition("/")[0] for path in folder.graph.paths() if TEST_PATH.search(path))
    paths = [path for path in dict.fromkeys([*names, *folder.graph.paths()]) if not TEST_PATH.search(path)]
    counted = [(f"{top}/ ({count:,} files of tests)", "") for top, count in tests.most_common(3) if count > 1]
    return [*counted, *((path, ", ".join(names.get(path, [])[:SYMBOLS])) for path in paths)]


def _within(entries: Sequence[tuple[str, str]], tokens: int) -> list[str]:
    """As many names as fit in most of the room, and then details for the first of them."""
    names, room = [], tokens
    for name, _ in entries:
        if room < tokens // 4:
            break
        names.append(name)
        room -= estimate_tokens(name) + 1
    for at, (name, details) in enumerate(entries[: len(names)]):
        if details and (room := room - estimate_tokens(details)) >= 0:
            names[at] = f"{name}: {details}"
    return list(map(redact, names))
