"""From waiting parts to vectors. The model runs outside every transaction, and each batch is saved as it ends."""

import logging
from collections.abc import Callable, Sequence

import numpy as np

from memfs.english.words import plain_words
from memfs.errors import ProviderError
from memfs.index.arrays import normalized, packed, sign_bits
from memfs.index.database import Database
from memfs.index.search import Search
from memfs.index.vector_cache import Vector, VectorCache, embedded_text
from memfs.index.vectors import Vectors
from memfs.providers.embedders import Embedder

BATCH = 64
MOST_WORDS = 12_000
# Some models put every text in one narrow cone. Measured from the mean of unrelated texts, all models look alike.
UNRELATED = (
    "The train leaves from the second platform.", "Could you send me that by Friday?", "Whisk the eggs until pale.",
    "The function returns an empty list.", "Interest rates rose again this quarter.", "I had a lovely time, thank you!",
    "Take one tablet with water.", "The river floods most springs.", "Who won the match?",
    "She plays the cello in an orchestra.", "The tenant must give a month's notice.", "Light bends near a heavy star.",
    "My neighbour is repainting his fence.", "The empire fell within a century.", "No, that is not what we meant.",
    "Press and hold the button to reset it.",
)  # fmt: skip

Progress = Callable[[int, int], None]
log = logging.getLogger("memfs")


def measured(embedder: Embedder, texts: Sequence[str], origin: bytes, queries: int = 0) -> np.ndarray:
    """The texts' vectors, as seen from the index's origin."""
    vectors, start = embedder.embed(texts, queries), np.frombuffer(origin, np.float32)
    if vectors.shape[1] != len(start):
        raise ProviderError(f"{embedder.name} now gives vectors of another size.", "Delete `.memfs/` in the vault.")
    return normalized(vectors - start)


def embed_waiting(db: Database, embedder: Embedder, progress: Progress | None = None) -> int:
    """Embed what has no vector yet, and return how many parts that was. A failure is told once, and loses nothing."""
    search, vectors, cache = Search(db), Vectors(db), VectorCache(db)
    done, cached = 0, cache.last_row()
    try:
        if search.state().get("model") != embedder.name:
            _adopt(db, embedder)
        total = vectors.waiting()
        while done < total and (count := _embed_batch(db, embedder)):
            done += count
            if progress:
                progress(min(done, total), total)
    except ProviderError as error:
        if not search.state().get("problem"):
            log.warning("%s Recall goes by keywords until then.", error)
        vectors.note("problem", str(error))
        return done
    if search.state().get("problem"):
        vectors.note("problem", None)
    cache.trim(embedder.name, cached)
    return done


def _adopt(db: Database, embedder: Embedder) -> None:
    vectors, cache = Vectors(db), VectorCache(db)
    origin = cache.origin(embedder.name) or embedder.embed(UNRELATED).mean(axis=0).astype(np.float32).tobytes()
    with db.transaction():  # so that no purge comes between reading the words and storing them
        vectors.adopt(embedder.name, origin)  # a model that was just fetched has a fuller name by now
        if not cache.predates_a_purge() or cache.scrub():
            vectors.put_words(cache.words(embedder.name, origin, MOST_WORDS))


def _embed_batch(db: Database, embedder: Embedder) -> int:
    search, vectors, cache = Search(db), Vectors(db), VectorCache(db)
    with db.transaction(write=False):
        state, parts = search.state(), search.parts(vectors.next_waiting(BATCH))
    if not parts or state.get("model") != embedder.name:
        return 0
    origin = state["origin"]
    texts = {number: embedded_text(part.doc.layer, part.doc.title, part.doc.text) for number, part in parts.items()}
    known = cache.texts(embedder.name, origin, texts.values())
    # The longest go first, so that the model's threads end together.
    new = sorted(dict.fromkeys(text for text in texts.values() if text not in known), key=len, reverse=True)
    new_words = _new_words(vectors, list(texts.values())) if embedder.local else []
    found = _made(embedder, [*new, *new_words], origin)
    made, words = {text: found[text] for text in new}, [(word, found[word][0]) for word in new_words]
    with db.transaction():
        # After a purge, or a change of model by another process, these must not be stored.
        if search.state()["edition"] == state["edition"]:
            vectors.put((number, *(known.get(text) or made[text])) for number, text in texts.items())
            vectors.put_words(words)
            if made or words:
                cache.put(embedder.name, origin, made, words)
    return len(parts)


def _made(embedder: Embedder, texts: Sequence[str], origin: bytes) -> dict[str, Vector]:
    if not texts:
        return {}
    found = measured(embedder, texts, origin)
    return dict(zip(texts, zip(map(bytes, packed(found)), map(bytes, sign_bits(found)), strict=True), strict=True))


def _new_words(vectors: Vectors, texts: Sequence[str]) -> list[str]:
    """Words have vectors too, so that a query's "puppy" can find "dog". Common ones turn up early."""
    room = MOST_WORDS - vectors.word_count()
    return vectors.new_words(dict.fromkeys(plain_words(" ".join(texts))))[:room] if room > 0 else []
