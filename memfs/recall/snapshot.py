"""A large vault's catalog in a file, which a process maps into memory instead of reading every card and sign.

The file is written once and never changed. It counts only after the index has named it, so it is never torn, and never
ahead of the index. What came later is caught up with as in any catalog.
"""

import json
import math
import mmap
import os
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from memfs.english.normal import stem
from memfs.index import snapshots
from memfs.index.database import Database
from memfs.index.search import Search
from memfs.index.vectors import Vectors
from memfs.recall.catalog import BATCH, COLUMNS, Catalog, Contents
from memfs.recall.held import HeldVectors
from memfs.recall.postings import NONE, Saved, looked_up
from memfs.recall.vocabulary import NEIGHBOUR

if TYPE_CHECKING:
    from memfs.store import Store

ALIGNED = 64  # bytes
WORDS_AT_ONCE = 100


def load(path: Path) -> Contents | None:
    """None if the file is gone or damaged."""
    try:
        with path.open("rb") as file:
            head = json.loads(file.readline())
            start = _aligned(file.tell())
            file.seek(0)
            # Windows cannot delete a file that is mapped, and a purge must.
            data = bytearray(file.read()) if os.name == "nt" else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        arrays = {
            name: np.frombuffer(data, kind, math.prod(shape), start + at).reshape(shape)
            for name, (shape, kind, at) in head["arrays"].items()
        }
        return _contents(head, arrays)
    except OSError:
        return None
    except (ValueError, TypeError, KeyError):
        with suppress(OSError):
            path.unlink()  # so that another is due
        return None


def save(store: "Store") -> None:
    """It reads on a connection of its own, and not under the vault's lock."""
    with store.indexing():  # so that no rebuild is under way
        db = Database(store.index.db.path)
    with closing(db), db.transaction(write=False):
        search, catalog = Search(db), Catalog(Contents())
        edition, changes = search.state()["edition"], search.changes()
        catalog.catch_up(search, Vectors(db))
        head, arrays = _described(catalog, search)
    with store.indexing():
        db = store.index.db
        if Search(db).state()["edition"] == edition:  # after a purge, it would bring words back
            snapshots.drop(db)
            try:
                _write(snapshots.path_of(db, edition, changes), head, arrays)
            except OSError:
                snapshots.drop(db)  # it may have filled the disk
                raise
            snapshots.adopt(db, changes)


def _contents(head: dict[str, Any], arrays: dict[str, np.ndarray]) -> Contents:
    contents = Contents(
        head["size"], head["last_drop"], head["last_sign"], dict(head["speakers"]), {n: arrays[n] for n in COLUMNS},
        arrays["signs"], arrays["sessions"], arrays["worked"], arrays.get("centre"),
        HeldVectors(arrays["vectors"], arrays["owners"]) if "vectors" in arrays else None,
        arrays["neighbours"].view(NEIGHBOUR),
    )  # fmt: skip
    places = dict(zip(head["stems"], range(len(head["stems"])), strict=True))
    contents.postings.saved = Saved(places, arrays["bounds"], arrays["postings"], contents.size, contents.last_drop)
    return contents


def _described(catalog: Catalog, search: Search) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    contents, words = catalog.contents, {stem(word): word for word in catalog.vocabulary.words}
    wanted = [(word, 0) for word in words.values()]
    postings = [NONE]
    for at in range(0, len(wanted), WORDS_AT_ONCE):
        postings += looked_up(search, wanted[at : at + WORDS_AT_ONCE])
    catalog.vocabulary.seek_all()
    head = {
        "size": contents.size, "last_drop": contents.last_drop, "last_sign": contents.last_sign,
        "speakers": list(contents.speakers.items()), "stems": list(words),
    }  # fmt: skip
    arrays = contents.columns | {
        "signs": contents.signs, "sessions": contents.sessions, "worked": contents.worked,
        "bounds": np.cumsum([len(parts) for parts in postings]), "postings": np.concatenate(postings),
        "neighbours": catalog.vocabulary.neighbours.view(np.int64),
    }  # fmt: skip
    if contents.centre is not None:
        held = catalog.held(len(contents.centre))
        newest = catalog.embedded.nonzero()[0][-len(held.owners) :]
        for at in range(0, len(newest), BATCH):
            held.of(newest[at : at + BATCH], Vectors(search.db))
        arrays |= {"centre": contents.centre, "vectors": held.rows, "owners": held.owners}
    return head, arrays


def _write(path: Path, head: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    places, at = {}, 0
    for name, array in arrays.items():
        places[name], at = (array.shape, array.dtype.str, at), _aligned(at + array.nbytes)
    with path.open("xb") as file:
        file.write(json.dumps(head | {"arrays": places}).encode() + b"\n")
        for array in arrays.values():
            file.write(bytes(-file.tell() % ALIGNED))
            file.write(array.data)
        file.flush()
        os.fsync(file.fileno())


def _aligned(offset: int) -> int:
    return offset + -offset % ALIGNED
