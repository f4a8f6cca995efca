"""Conversations and tasks that were named after purged words. They get a name that says nothing."""

from collections.abc import Iterable, Mapping

from memfs.purge.masking import Phrases, Range, masked, words_of
from memfs.store import Store

GENERIC = frozenset({"memfs", "default", "chat", "note", "agent", "proxy"})  # parts of names that memfs makes up
SHORTEST = 4


def named_after(
    store: Store, phrases: Phrases, spans: Mapping[str, Iterable[Range]], texts: Iterable[tuple[str, str]]
) -> tuple[str, ...]:
    """Names that hold a purged phrase, or a word that only the purged text had. `texts` is all that is stored."""
    touched = {event.session for name in spans if (event := store.index.events.get(name))}
    shared = {session: _purged_words(session, phrases) for session in touched}
    own = set[str]().union(*shared.values())
    for name, text in texts if own else ():
        if any(word in text.casefold() for word in own):
            left = masked(text, spans.get(name, ())).casefold()
            own = {word for word in own if word not in left}
    quoting = {session for session in store.index.events.sessions() if phrases.ranges(session)}
    return tuple(sorted(quoting | {session for session, words in shared.items() if words & own}))


def _purged_words(name: str, phrases: Phrases) -> set[str]:
    hidden = phrases.mask_words(name)
    taken = "".join(own if own != shown else " " for own, shown in zip(name, hidden, strict=True)).casefold()
    return {
        word for word in words_of(taken) if not word.isascii() or (len(word) >= SHORTEST and word.isalpha())
    } - GENERIC
