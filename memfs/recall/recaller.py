"""Recall's front: one for each open vault. A recall only reads, and loads numpy and the model when it must."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from memfs.errors import ProviderError, StorageError
from memfs.index import snapshots
from memfs.index.cards import label
from memfs.index.database import Database
from memfs.index.search import Search
from memfs.index.vectors import Vectors
from memfs.providers.embedders import Embedder
from memfs.recall.render import NOTHING
from memfs.recall.request import Request, checked, ends
from memfs.recall.results import Decision, Recall, Thing
from memfs.text.times import When, moment_of

if TYPE_CHECKING:
    from memfs.recall.catalog import Catalog
    from memfs.recall.retrieval import Retrieval
    from memfs.store import Store

RETRY_SECONDS = 60

log = logging.getLogger("memfs")


class Read(NamedTuple):
    """A catalog, and the index as it was when that had caught up with it."""

    catalog: "Catalog"
    state: dict[str, Any]
    db: Database
    version: object


class Recaller:
    def __init__(self, store: "Store", embedder: Callable[[], Embedder | None]) -> None:
        self._store, self._embedder = store, embedder
        self._read: Read | None = None
        self._failed_at: float | None = None

    def recall(
        self,
        query: str,
        budget: int = 1000,
        depth: str = "auto",
        as_of: When | None = None,
        known_at: When | None = None,
        **filters: Any,
    ) -> Recall:
        """The best evidence within `budget` tokens. `Request` lists the filters."""
        request = checked(query, budget, depth, as_of, known_at, **filters)
        if not any(character.isalnum() for character in ends(query)):
            fits = request.count_tokens(NOTHING) <= budget
            return Recall(NOTHING if fits else "", [], [Decision("stop", "the query holds no word")])
        from memfs.recall.model import fitted
        from memfs.recall.pipeline import Pipeline

        with self.retrieval(request) as retrieval:
            return Pipeline(self._store, request, retrieval, fitted(bool(retrieval.meaning))).run()

    def volunteer(self, prompt: str, **filters: Any) -> list[Thing]:
        """All that the prompt names, to be chosen from. It never loads the model."""
        from memfs.recall.volunteering import Volunteer

        request, db = checked(prompt, 1, "auto", None, None, **filters), self._store.index.db
        with db.transaction(write=False):
            return Volunteer(self._store, self._caught_up(db).catalog, request).things()

    def save_snapshot(self) -> None:
        """For the next process to start from. Without one, recall is only slower."""
        from memfs.recall import snapshot

        try:
            snapshot.save(self._store)
        except (OSError, StorageError) as error:
            log.warning("The index's snapshot cannot be written, so a first recall is slow. %s", error)

    def begin(self, query: object) -> None:
        """For a caller that has other work before it recalls. The model can use that time, on another core."""
        if (read := self._read) and read.catalog.contents.centre is not None and isinstance(query, str):
            from memfs.recall.query import topic_of

            if begin := getattr(self._embedder(), "begin", None):
                begin(topic_of(query, self._speakers(read.catalog)))

    @contextmanager
    def retrieval(self, request: Request) -> Iterator["Retrieval"]:
        from memfs.recall.keywords import Keywords
        from memfs.recall.query import parse
        from memfs.recall.retrieval import Retrieval
        from memfs.recall.vectors import QueryVectors, VectorSearch, word_vectors
        from memfs.store.vectorize import measured

        db = self._store.index.db
        with db.transaction(write=False):
            read = self._caught_up(db)
            query = parse(request.query, self._speakers(read.catalog), moment_of(request.as_of or self._store.now()))
            known = {word: read.catalog.vocabulary.vector(word) for word in query.words}
        # The model runs outside the transactions, which would hold up this vault's other threads.
        vectors = keywords = None
        if embedder := self._embedder_for(read):
            with self._noting_failure(read):
                words = word_vectors(embedder, read.state["origin"], known)
                with db.transaction(write=False):  # before the topic, which may be under way
                    early = Keywords(read.catalog, query, words) if self._caught_up(db) is read else None
                topic = measured(embedder, [query.topic], read.state["origin"], queries=1)[0]
                vectors, keywords = QueryVectors(topic, words), early
        with db.transaction(write=False):
            if (later := self._caught_up(db)) is not read:
                vectors, keywords = vectors if later.state["edition"] == read.state["edition"] else None, None
            meaning = VectorSearch(Vectors(db), later.catalog, vectors) if vectors else None
            keywords = keywords or Keywords(later.catalog, query, vectors.words if vectors else None)
            yield Retrieval(query, later.catalog, keywords, meaning)

    def _speakers(self, catalog: "Catalog") -> dict[int, str]:
        owner = self._store.vault.settings.owner
        return catalog.speakers | ({label("user"): owner} if owner else {})

    def _caught_up(self, db: Database) -> Read:
        if (last := self._read) and last.db is db and last.version == db.version():
            return last
        from memfs.recall import snapshot
        from memfs.recall.catalog import Catalog, Contents

        self._read = None  # one that is interrupted while it catches up must not be used again
        state = Search(db).state()
        if last and all(last.state.get(name) == state.get(name) for name in ("edition", "snapshot")):
            catalog = last.catalog
        else:
            path = snapshots.named_in(db, state)
            catalog = Catalog((path and snapshot.load(path)) or Contents())
        catalog.catch_up(Search(db), Vectors(db))
        self._read = read = Read(catalog, state, db, db.version())
        return read

    def _embedder_for(self, read: Read) -> Embedder | None:
        resting = self._failed_at is not None and time.monotonic() < self._failed_at + RETRY_SECONDS
        embedder = self._embedder() if read.catalog.embedded.any() else None
        return embedder if embedder and embedder.name == read.state.get("model") and not resting else None

    @contextmanager
    def _noting_failure(self, read: Read) -> Iterator[None]:
        try:
            yield
        except ProviderError as error:
            if self._failed_at is None and not read.state.get("problem"):
                log.warning("%s Recall goes by keywords until then.", error)
            self._failed_at = time.monotonic()
