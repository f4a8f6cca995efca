"""From waiting parts to vectors. The model runs outside every transaction, and each batch is saved as it ends."""

import logging
from collections.abc import Callable, Sequence

import numpy as np

from memfs.english.words import plain_words
from memfs.errors import ProviderError
from memfs.index.arrays import normalized, packed, sign_bits
from memfs.index.database import Database
from memfs.index.docs import with_title
from memfs.index.search import Search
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
        raise ProviderError(f"{embedder.name} now gives vectors of another size.", "Run `memfs reindex`.")
    return normalized(vectors - start)


def embed_waiting(db: Database, embedder: Embedder, progress: Progress | None = None) -> int:
    """Embed what has no vector yet, and return how many parts that was. A failure is told once, and loses nothing."""
    search, vectors = Search(db), Vectors(db)
    done = 0
    try:
        if search.state().get("model") != embedder.name:
            origin = embedder.embed(UNRELATED).mean(axis=0).astype(np.float32).tobytes()
            vectors.adopt(embedder.name, origin)  # a model that was just fetched has a fuller name by now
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
    return done


def _embed_batch(db: Database, embedder: Embedder) -> int:
    search, vectors = Search(db), Vectors(db)
    with db.transaction(write=False):
        state, parts = search.state(), search.parts(vectors.next_waiting(BATCH))
    if not parts or state.get("model") != embedder.name:
        return 0
    texts = [with_title(part.doc.layer, part.doc.title, part.doc.text).strip() for part in parts.values()]
    distinct = {text: at for at, text in enumerate(dict.fromkeys(texts))}
    found = measured(embedder, list(distinct), state["origin"])[[distinct[text] for text in texts]]
    words = _new_words(vectors, texts) if embedder.local else []
    meanings = packed(measured(embedder, words, state["origin"]) if words else found[:0])
    with db.transaction():
        # After a purge, or a change of model by another process, these must not be stored.
        if search.state()["edition"] == state["edition"]:
            vectors.put(zip(parts, map(bytes, packed(found)), map(bytes, sign_bits(found)), strict=True))
            vectors.put_words(zip(words, map(bytes, meanings), strict=True))
    return len(parts)


def _new_words(vectors: Vectors, texts: Sequence[str]) -> list[str]:
    """Words have vectors too, so that a query's "puppy" can find "dog". Common ones turn up early."""
    room = MOST_WORDS - vectors.word_count()
    return vectors.new_words(dict.fromkeys(plain_words(" ".join(texts))))[:room] if room > 0 else []
