"""An attached folder's documents, searched as passages. The vault's files hold none until it is cited."""

import hashlib
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from memfs.errors import MemfsError
from memfs.index.sources import Document, Place
from memfs.projects import formats
from memfs.projects.listing import Listing, read_file
from memfs.records import Doc
from memfs.records.pages import ATTACHED
from memfs.records.progress import Progress
from memfs.store import Store
from memfs.text.ids import make_id
from memfs.text.tokens import word_count

MOST_DOCUMENTS = 10_000
MOST_HEADINGS, MOST_LINKS = 40, 40  # that are kept of one


def version_of(data: bytes) -> str:
    """As git names a file's content, so that `git show` finds a version that was committed."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()[:12]


def read_documents(
    store: Store, project: str, root: Path, files: Listing, changed: Collection[str], progress: Progress | None = None
) -> None:
    """Of the changed files, those whose content differs."""
    found = sorted(filter(formats.is_document, files), key=lambda file: (file.count("/"), file))
    store.index.sources.keep(project, "unread documents", max(len(found) - MOST_DOCUMENTS, 0))
    known, wanted = store.index.sources.documents(project), found[:MOST_DOCUMENTS]
    drop_documents(store, project, known.keys() - set(wanted))
    waiting = [file for file in wanted if file in changed or file not in known]
    with formats.Reader() as reader:
        for done, file in enumerate(waiting):
            if progress:
                progress("Reading documents", done, len(waiting))
            _read(store, project, root, reader, known.get(file) or Document(file, ""))


def drop_documents(store: Store, project: str, files: Collection[str]) -> None:
    if files:
        with store.indexing(), store.index.db.transaction():
            store.index.docs.drop([id for file in files for id in store.index.sources.drop(project, file)])
            store.index.work.wikis.add([project])


def _read(store: Store, project: str, root: Path, reader: formats.Reader, known: Document) -> None:
    file, version = known.file, ""
    try:
        data = read_file(root, file, formats.largest(file))
        if (version := version_of(data)) != known.version or known.problem:
            _index(store, project, file, version, reader.read(file, data))
    except OSError as error:
        _skip(store, project, known._replace(problem=f"It cannot be read ({error.strerror or error})."))
    except MemfsError as error:
        _skip(store, project, Document(file, version, error.message))


def _skip(store: Store, project: str, document: Document) -> None:
    """One that is out of reach for now keeps its passages."""
    places = store.index.sources.places_in(project, document.file) if document.words else []
    _put(store, project, document, places, [])


def _index(store: Store, project: str, file: str, version: str, read: formats.Document) -> None:
    places, docs, seen = [], [], Counter[str]()
    for position, piece in enumerate(read.pieces):
        seen[piece.text] += 1
        id = make_id("d", ATTACHED, project.casefold(), file, piece.text, seen[piece.text])
        title = " › ".join(filter(None, (file, piece.title)))
        places.append(Place(id, project, file, piece.line, piece.page))
        docs.append(
            Doc(
                id=id, layer="note", kind=ATTACHED, text=piece.text, session=f"{project}/{file}", position=position,
                project=project, title=title,
            )
        )  # fmt: skip
    headings = dict.fromkeys(each.text for each in read.headings if each.level <= 3 and each.text != read.title)
    words = sum(word_count(piece.text) for piece in read.pieces)
    document = Document(file, version, None, read.title, (*headings,)[:MOST_HEADINGS], read.links[:MOST_LINKS], words)
    _put(store, project, document, places, docs)


def _put(store: Store, project: str, document: Document, places: list[Place], docs: list[Doc]) -> None:
    with store.indexing(), store.index.db.transaction():
        index = store.index
        index.docs.drop(set(index.sources.put(project, document, places)) - {place.id for place in places})
        # One that has only moved keeps its vector.
        index.docs.put([doc for doc in docs if not (stored := index.docs.get(doc.id)) or stored.title != doc.title])
        index.work.wikis.add([project])
