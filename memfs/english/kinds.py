"""The kinds of thing that names name, from `kinds.txt`: Vim is an editor."""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import takewhile
from typing import NamedTuple

from memfs.english.lexicon import is_known
from memfs.english.normal import folded

LONGEST_NAME = 3


class Kind(NamedTuple):
    name: str
    exclusive: bool  # people hold one at a time


@cache
def _kinds() -> dict[str, tuple[str, Kind]]:
    kinds: dict[str, tuple[str, Kind]] = {}
    for line in files(__package__).joinpath("kinds.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            name, _, members = line.partition(": ")
            kind = Kind(name.rstrip("!"), name.endswith("!"))
            kinds |= {folded(member): (member, kind) for member in members.split(", ")}
    return kinds


def spelling(name: str) -> str | None:
    """How a known name is written."""
    known = _kinds().get(folded(name))
    return known[0] if known else None


@lru_cache(maxsize=8192)
def may_begin_name(word: str) -> bool:
    return folded(word).partition(" ")[0] in _first_words()


@cache
def _first_words() -> frozenset[str]:
    return frozenset(name.partition(" ")[0] for name in _kinds())


def kind_of(words: Sequence[str]) -> Kind | None:
    """The kind of the longest known name in a phrase; of equal ones, the last, as English puts the head there."""
    # "A ferret called Pixel" is no phone.
    bare = [word.strip("`") for word in takewhile(lambda word: word not in ("called", "named"), words)]
    if not any(may_begin_name(word) or may_begin_name(word[:-1]) for word in bare):
        return None
    for size in range(LONGEST_NAME, 0, -1):
        for start in range(len(bare) - size, -1, -1):
            written = " ".join(bare[start : start + size])
            known = _kinds().get(folded(written)) or _kinds().get(folded(written).removesuffix("s"))
            if len(written) == 1 and len(bare) > 1:
                continue  # the "C" of "Building C" or "vitamin C"
            if known and not (known[0][0].isupper() and written.islower() and is_known(written)):
                return known[1]
    return None


def names_a(kind: str, words: Sequence[str]) -> bool:
    found = kind_of(words)
    return found is not None and found.name == kind
