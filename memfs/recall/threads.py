"""A thread is one matter in a conversation, from the words that raised it to those that settled it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, takewhile

import numpy as np

from memfs.english.prompts import terms
from memfs.index.cards import Sort, seconds
from memfs.index.search import Search
from memfs.recall.catalog import Catalog
from memfs.recall.turns import FEWEST_TERMS, Turn, turns_of
from memfs.records import Doc

BEFORE, AFTER = 10, 20  # turns that are read around a match
PAUSE = 12 * 3600  # seconds after which a prompt begins anew
RELATED = 0.4  # the share of its terms that a prompt repeats, when it goes on with a matter
ASIDE, RETURNS = 2, 0.25  # a question is an aside if, within these turns, one repeats this share of its terms


@dataclass(frozen=True)
class Thread:
    turns: tuple[Turn, ...]

    @property
    def opening(self) -> Doc:
        return self.turns[0].prompt

    @cached_property
    def ending(self) -> Doc | None:
        """The last reply that says more than "you are welcome"."""
        reports = [report for turn in reversed(self.turns) if (report := turn.report)]
        telling = (report for report in reports[:2] if len(terms(report.text)) > FEWEST_TERMS)
        return next(telling, reports[0] if reports else None)

    @property
    def at_work(self) -> bool:
        return any(turn.calls for turn in self.turns)

    @property
    def is_settled(self) -> bool:
        """Whether it came to something. At work that takes a change or an exchange: a lone answer is found anew."""
        if self.turns[-1].more:
            return False
        if self.at_work:
            return bool(self.ending) and (len(self.turns) > 1 or self.turns[0].edits)
        return bool(self.ending) or not (self.opening.project or "?" in self.opening.text)

    @property
    def said(self) -> list[Doc]:
        """What tells it, in order: the person's words and the ending. A proposal on the way may have been refused."""
        docs = [*(turn.prompt for turn in self.turns), *filter(None, [self.ending])]
        return sorted(docs, key=lambda doc: doc.position)

    @property
    def messages(self) -> list[Doc]:
        return [doc for turn in self.turns for doc in (turn.prompt, *turn.replies)]

    @property
    def ids(self) -> list[str]:
        return [doc.id for doc in self.messages]


def turns_near(search: Search, catalog: Catalog, allowed: np.ndarray, part: int) -> list[Turn]:
    """Those of a part's conversation, as far as they lie within reach of it."""
    sort, position = catalog["sort"], catalog["position"]
    parts = np.flatnonzero((catalog.thread == catalog.thread[part]) & allowed)
    prompts = sorted(set(position[parts[sort[parts] == Sort.USER]].tolist()))
    at = bisect_right(prompts, position[part])
    start, stop = prompts[max(at - BEFORE, 0) :][:1], prompts[at + AFTER :][:1]
    if not start:
        return []
    spoken = sort[parts] <= Sort.ASSISTANT
    calls = (sort[parts] == Sort.CALL) & catalog["first"][parts]
    within = (position[parts] >= start[0]) & (position[parts] < (stop[0] if stop else np.inf))
    found = sorted(search.parts(parts[within & (spoken | calls)].tolist()).items())
    docs = []
    for _, group in groupby((each.doc for _, each in found), lambda doc: doc.id):
        pieces = list(group)
        docs.append(replace(pieces[0], text="".join(piece.text for piece in pieces)) if pieces[1:] else pieces[0])
    turns = turns_of(sorted(docs, key=lambda doc: doc.position))
    return [*turns[:-1], *(replace(last, more=bool(stop)) for last in turns[-1:])]


def thread_around(turns: Sequence[Turn], at: int) -> Thread:
    """The one that holds this turn."""
    start = at
    # An answer or an objection means little without what it is to, and mere talk is one matter from its start.
    while start and not turns[start - 1].is_errand and _goes_on(turns[:start], turns[start:]):
        talk = not (turns[start - 1].calls or turns[start].calls)
        if not (talk or turns[start].objects or turns[start].is_brief):
            break
        start -= 1
    kept, closed = list(turns[start : at + 1]), False
    for index, turn in enumerate(turns[at + 1 :], at + 1):
        if turn.is_errand:  # a commit closes the matter, unless the person then takes it back
            closed = True
        elif turn.objects or (not closed and _goes_on(kept, turns[index:])):
            kept, closed = [*kept, turn], False
        else:
            break
    return Thread(tuple(kept))


def _goes_on(earlier: Sequence[Turn], later: Sequence[Turn]) -> bool:
    """Work that is done closes a matter, unless the person objects. Talk leaves it open."""
    last, turn = earlier[-1], later[0]
    if turn.objects:
        return True
    if last.edits or seconds(turn.prompt.time) - seconds((last.report or last.prompt).time) > PAUSE:
        return False
    own = set(terms(turn.prompt.text))
    known = {term for each in earlier for term in each.terms}
    if turn.is_brief or len(own & known) >= RELATED * len(own):
        return True
    answers = bool(last.report and last.report.text.rstrip().endswith("?"))
    asks_anew = not answers and own.isdisjoint(known) and turn.prompt.text.rstrip().endswith("?")
    after = (each.terms for each in takewhile(lambda each: not each.calls, later[1 : ASIDE + 1]))
    return not last.calls and (not asks_anew or any(len(said & known) > RETURNS * len(said) for said in after))
