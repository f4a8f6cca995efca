"""Known traps, by file: what went wrong there before, and what someone chose to have remembered of it."""

from collections import defaultdict
from collections.abc import Iterator

from memfs.projects.code import CodeGraph
from memfs.projects.places import FEW_FILES, Files, edited_in, names_in, turn_of
from memfs.records import Fact
from memfs.records.facts import PAGE_WEIGHT
from memfs.store import Store
from memfs.store.gone import gone_names


def traps_by_file(store: Store, project: str, files: Files, graph: CodeGraph) -> dict[str, list[Fact]]:
    """The latest first. What the rules made is often wrong about where it belongs, so it must name its place."""
    found = defaultdict[str, list[Fact]](list)
    for fact in filter(_may_be_one, store.index.facts.of_project(project)):
        places = {file for name in names_in(fact.text) if (file := files.named(name, graph))}
        if not places and fact.kind == "cause" and not fact.is_rule_made:
            places = set(_changed_with(store, fact, files))
        if len(places) <= FEW_FILES and not gone_names(store.index, fact):
            for file in places:
                found[file].append(fact)
    return found


def _may_be_one(fact: Fact) -> bool:
    stated = fact.origin in ("agent", "person") or fact.pinned
    return (stated or (fact.kind == "cause" and fact.weight >= PAGE_WEIGHT)) and not (
        fact.questioned or fact.touched_by
    )


def _changed_with(store: Store, fact: Fact, files: Files) -> Iterator[str]:
    """The files of the commit, or of the turn, that it was drawn from."""
    for event in store.index.events.many(fact.sources).values():
        commit = store.index.records.last(event.id, "commit")
        paths = commit.body["files"] if commit else edited_in(turn_of(store.index, event))
        yield from filter(None, map(files.at, paths))
