"""Keeping an index's vectors up to date. numpy and the model load only when there is something to embed."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Protocol

from memfs.index.search import Search
from memfs.index.tables import Index
from memfs.index.vectors import Vectors
from memfs.providers.embedders import Embedder

TOP_UP = 32  # parts without a vector that are embedded before a recall
BACKLOG = 200  # parts without a vector, from which it pays to embed them beside other work
LOOK_SECONDS = 0.05
SWITCH_SECONDS = 0.0005


class _StoppedError(Exception):
    pass


class Indexed(Protocol):
    index: Index


class Embedding:
    """`sharing` wraps the embedder for the index's own texts, and never for what somebody asks."""

    def __init__(
        self,
        store: Indexed,
        embedder: Callable[[], Embedder | None],
        sharing: Callable[[Embedder], Embedder] | None = None,
    ) -> None:
        self._store, self._load, self._sharing = store, embedder, sharing

    def of(self, other: Indexed) -> "Embedding":
        """For another index of some of the same texts."""
        return Embedding(other, lambda: self.embedder, self._sharing)

    @cached_property
    def embedder(self) -> Embedder | None:
        return self._load()

    def update(self, progress: Callable[[int, int], None] | None = None) -> int:
        """Return how many vectors were made. `progress` is told how many of how many."""
        db, embedder = self._store.index.db, self.embedder
        if not embedder:
            return 0
        model = Search(db).state().get("model")
        if not Vectors(db).next_waiting(1) and model in (None, embedder.name):
            return 0
        from memfs.store.vectorize import embed_waiting

        return embed_waiting(db, self._sharing(embedder) if self._sharing else embedder, progress)

    @contextmanager
    def meanwhile(self) -> Iterator[None]:
        """Embed any backlog on another thread while the block runs. That thread never takes the vault's lock."""
        ended = threading.Event()
        thread = threading.Thread(target=self._follow, args=[ended], name="memfs-embedding")
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()

    def top_up(self) -> None:
        """What was just remembered or edited is found by meaning too. A backlog is left to `distill`."""
        db = self._store.index.db
        few = 0 < len(Vectors(db).next_waiting(TOP_UP + 1)) <= TOP_UP
        if few and self.embedder and not Search(db).state().get("problem"):
            self.update()

    def status(self) -> dict[str, Any]:
        """The embedder in use, how many parts wait for a vector, and why it last failed."""
        db, embedder = self._store.index.db, self.embedder
        if not embedder:
            return {"embedder": "off", "waiting": 0, "problem": None}
        return {
            "embedder": embedder.name,
            "waiting": Vectors(db).waiting(),
            "problem": Search(db).state().get("problem"),
        }

    def _follow(self, ended: threading.Event) -> None:
        def check(*_: int) -> None:
            if ended.is_set():
                raise _StoppedError

        with suppress(Exception):  # the next `update` meets it again, on a thread that can tell of it
            while not ended.wait(LOOK_SECONDS):
                db = self._store.index.db
                if len(Vectors(db).next_waiting(BACKLOG)) == BACKLOG:
                    if not self.embedder or Search(db).state().get("problem"):
                        return
                    with _switching_often():
                        self.update(check)


@contextmanager
def _switching_often() -> Iterator[None]:
    """A model runs without the interpreter's lock, and would wait for it between texts for longer than it runs."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(min(usual, SWITCH_SECONDS))
    try:
        yield
    finally:
        if usual > SWITCH_SECONDS:
            sys.setswitchinterval(usual)
