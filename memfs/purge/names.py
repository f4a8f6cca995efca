"""Titles and names are made from a conversation's words, so they can keep one that is gone from all else."""

from collections.abc import Collection, Iterable, Mapping

from memfs.purge import logs
from memfs.purge.masking import Range, masked
from memfs.purge.sought import Sought
from memfs.purge.spelling import Spelt
from memfs.store import Store
from memfs.text.ids import make_id

GENERIC = frozenset({"memfs", "default", "chat", "note", "agent", "proxy"})  # parts of names that memfs makes up
SHORTEST = 4


def orphans(store: Store, sought: Sought, sessions: Collection[str], spans: Mapping[str, Iterable[Range]]) -> set[str]:
    """The words of these conversations' titles and names that only the purged text had."""
    index = store.index
    titled = [session for session in sessions if not session.startswith("memfs-")]
    pages = (index.pages.get(id) for id in pages_of(store, titled))
    titles = [*titled, *filter(None, map(index.events.title, titled)), *(page.title for page in pages if page)]
    found = {term for title in titles for term, _, _ in Spelt(title).terms()} & sought.terms
    found = {term for term in found if len(term) >= SHORTEST or not term.isascii()} - GENERIC
    for name, text in logs.texts(store) if found else ():
        if any(term in text.casefold() for term in found):
            left = masked(text, spans.get(name) or sought.copies(Spelt(text))).casefold()
            if not (found := {term for term in found if term not in left}):
                break
    return found


def is_named_after(session: str, sought: Sought, touched: Collection[str]) -> bool:
    name = Spelt(session)
    if session not in touched:
        return bool(sought.copies(name))
    # Dates and hashes in a name say nothing, whatever else had the same digits.
    found = [session[start:end] for start, end in sought.excerpts(name)]
    return any(sought.strings or words.isalpha() or not words.isalnum() for words in found)


def pages_of(store: Store, sessions: Collection[str]) -> set[str]:
    """The ids of their transcripts, canvases and skills."""
    index = store.index
    shown = (event.id for session in sessions for event in index.events.of_session(session))
    transcripts = {block.page for block in index.pages.blocks(shown) if block.page}
    return transcripts | {make_id(letter, session) for session in sessions for letter in "ck"}
