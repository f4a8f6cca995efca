"""A search finds the complaint, since that has the query's words. What was decided stands further on."""

import numpy as np

from memfs.index.cards import Sort
from memfs.index.search import Search
from memfs.recall.candidates import Candidates
from memfs.recall.catalog import PEOPLE, Catalog

LIKELY = 0.15  # the share from which a message is followed
MOST_LATER = 6  # of a thread's later messages, the last
AMENDMENT, ENDING, LATER = 1.02, 0.6, 0.4  # of the matching message's share
FIRST_PARTS = 2


def follow(search: Search, catalog: Catalog, candidates: Candidates) -> str | None:
    """Make candidates of how the best message's thread went on, and return the id of its last word."""
    best = max(candidates.texts.values(), key=lambda candidate: candidate.share, default=None)
    if not best or best.share < LIKELY or catalog["sort"][best.part] > Sort.ASSISTANT:
        return None
    if catalog.settings(np.array([best.part]))[0] == PEOPLE:
        return None
    from memfs.recall.related import Related  # few recalls come this far
    from memfs.recall.threads import thread_around, turns_near

    turns = turns_near(search, catalog, candidates.allowed, best.part)
    if (at := sum(turn.prompt.position <= best.doc.position for turn in turns) - 1) < 0:
        return None
    thread = thread_around(turns, at)
    later = [turn for turn in thread.turns if turn.prompt.position > best.doc.position]
    # An everyday chat wanders, and its last reply settles nothing.
    if thread.turns[-1].more or not (best.doc.project or thread.at_work or any(turn.objects for turn in later)):
        return None
    amended = (
        Related(search, catalog, candidates.allowed).with_amendments(thread) if len(thread.turns) > 1 else [thread]
    )
    for each in amended:
        newer = each.said[-1].time > thread.said[-1].time
        said = [doc for doc in each.said if each is not thread or doc.position > best.doc.position]
        for doc in said[-MOST_LATER:]:
            share = best.share * (
                AMENDMENT if newer and doc is each.ending else ENDING if doc is each.ending else LATER
            )
            parts = [part for _, part, _ in search.parts_of([doc.id])][: FIRST_PARTS if doc is each.ending else 1]
            for candidate in (candidate for candidate in candidates.of_parts(parts) if candidate.share < share):
                candidate.share, candidate.via = share, "how it was changed" if newer else "how it ended"
    return amended[0].said[-1].id
