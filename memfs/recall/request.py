"""A recall's arguments, checked."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, get_args

from memfs.errors import MemfsError
from memfs.records.pages import Layer
from memfs.text.times import When, parse_cutoff, parse_time
from memfs.text.tokens import TokenCounter, estimate_tokens
from memfs.text.unicode import encodable

LONGEST_QUERY = 2000
DEPTHS = ("auto", "compact", "raw")
LAYERS = get_args(Layer)
LISTS = ("speaker", "session", "project", "layer", "exclude", "exclude_sessions", "only")


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    query: str
    budget: int = 1000
    depth: str = "auto"
    as_of: str | None = None
    known_at: str | None = None

    since: str | None = None
    until: str | None = None
    speaker: tuple[str, ...] = ()
    session: tuple[str, ...] = ()
    project: tuple[str, ...] = ()
    layer: tuple[str, ...] = ()
    prefer_project: str | None = None  # others' memories show only where they match far better
    exclude: tuple[str, ...] = ()  # ids, such as those that a prompt already holds
    exclude_sessions: tuple[str, ...] = ()
    only: tuple[str, ...] | None = None  # the ids that may be shown; nothing else is ranked, quoted or named
    count_tokens: TokenCounter = estimate_tokens


def checked(query: str, budget: int, depth: str, as_of: When | None, known_at: When | None, **filters: Any) -> Request:
    names = [field.name for field in fields(Request)][5:]
    if unknown := sorted(set(filters) - set(names)):
        raise MemfsError(f"Recall has no filter `{unknown[0]}`.", f"Choose from {', '.join(names)}.")
    if not isinstance(query, str):
        raise MemfsError(f"The query must be text, not {type(query).__name__}.")
    if isinstance(budget, bool) or not isinstance(budget, int) or budget < 1:
        raise MemfsError(f"The budget must be a number of tokens above 0, not {budget!r}.", "1000 is the default.")
    if depth not in DEPTHS:
        raise MemfsError(f"Unknown depth `{depth}`.", f"Choose {', '.join(DEPTHS)}.")
    given: dict[str, Any] = {
        name: value for name, value in (filters | {"as_of": as_of, "known_at": known_at}).items() if value is not None
    }
    for name, value in given.items():
        if name in LISTS:
            given[name] = _texts(name, value)
        elif name in ("as_of", "known_at", "until", "since"):
            given[name] = parse_time(value) if name == "since" else parse_cutoff(value)
    if unknown := sorted(set(given.get("layer", ())) - set(LAYERS)):
        raise MemfsError(f"Unknown layer `{unknown[0]}`.", f"Choose from {', '.join(LAYERS)}.")
    return Request(query=query, budget=budget, depth=depth, **given)


def ends(query: str) -> str:
    """The query as it is read: valid Unicode in one spelling, and of a long one only the start and the end."""
    if len(query) > LONGEST_QUERY:
        query = f"{query[: LONGEST_QUERY // 2]} {query[-LONGEST_QUERY // 2 :]}"
    return unicodedata.normalize("NFKC", encodable(query))


def _texts(name: str, value: object) -> tuple[str, ...]:
    values = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
    if not all(isinstance(item, str) for item in values):
        raise MemfsError(f"The filter `{name}` takes a text or a list of texts.")
    return values
