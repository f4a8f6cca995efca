"""A request's filters, as masks over the parts."""

from collections.abc import Iterable

import numpy as np

from memfs.index.cards import Sort, label, seconds
from memfs.index.search import Search
from memfs.recall.catalog import Catalog
from memfs.recall.request import Request

SORTS = {
    "event": (Sort.USER, Sort.ASSISTANT, Sort.SUMMARY, Sort.STATEMENT, Sort.CALL, Sort.COMMIT),
    "output": (Sort.OUTPUT,),
    "note": (Sort.NOTE,),
    "fact": (Sort.FACT,),
    "page": (Sort.PAGE,),
    "skill": (Sort.SKILL,),
}
COMPACT = ("fact", "page", "skill")
RAW = ("event", "output", "note")


def layers(request: Request) -> tuple[str, ...]:
    """The layers that may be shown. Naming some overrules the depth."""
    return request.layer or {"compact": COMPACT, "raw": RAW}.get(request.depth, COMPACT + RAW)


def in_layers(catalog: Catalog, names: Iterable[str]) -> np.ndarray:
    return catalog.of_sorts(*(sort for name in names for sort in SORTS[name]))


def allowed(search: Search, catalog: Catalog, request: Request) -> np.ndarray:
    """The parts that pass every filter but the layer."""
    mask = in_layers(catalog, SORTS).copy()
    if request.as_of:
        mask &= ~(catalog["time"] > seconds(request.as_of))  # a text without a time passes
    if request.as_of or request.known_at:  # a skill or a canvas has none, but its task has
        late = search.pages_of_tasks_after(request.as_of or "~", request.known_at or "~")
        mask &= ~np.isin(catalog["session"], [label(path) for path in late])
    if request.since:
        mask &= catalog["time"] >= seconds(request.since)
    if request.until:
        mask &= catalog["time"] <= seconds(request.until)
    if request.speaker:
        mask &= _spoken_by(catalog, [name.casefold() for name in request.speaker])
    if request.project:
        mask &= np.isin(catalog["project"], [label(name.casefold()) for name in request.project])
    if request.session:
        mask &= np.isin(catalog["session"], [label(name) for name in request.session])
    if request.exclude_sessions:
        mask &= ~np.isin(catalog["session"], [label(name) for name in request.exclude_sessions])
    if request.exclude:
        mask &= ~_of_docs(search, catalog, request.exclude)
    if request.only is not None:
        mask &= _of_docs(search, catalog, request.only)
    if request.known_at:
        mask[search.stored_after(request.known_at)] = False
    return np.asarray(mask)


def elsewhere(catalog: Catalog, project: str) -> np.ndarray:
    """The parts that belong to some other project."""
    return np.asarray((catalog["project"] != 0) & (catalog["project"] != label(project.casefold())))


def _spoken_by(catalog: Catalog, names: list[str]) -> np.ndarray:
    mask = np.isin(catalog["speaker"], [label(name) for name in names])
    for role in {"user", "assistant"}.intersection(names):  # a role also stands for those who have a name
        mask |= (catalog["sort"] == Sort[role.upper()]) & catalog["named"]
    return mask


def _of_docs(search: Search, catalog: Catalog, ids: Iterable[str]) -> np.ndarray:
    mask = np.zeros(len(catalog), bool)
    mask[[part for _, part, _ in search.parts_of(ids)]] = True
    return mask
