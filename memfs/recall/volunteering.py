"""What memory says unasked: nothing, or one or two whole things that a prompt names. It goes by words alone."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from memfs.english.prompts import READ, is_errand, terms
from memfs.index.cards import Sort, label
from memfs.index.search import Search
from memfs.recall import scope
from memfs.recall.beliefs import Beliefs
from memfs.recall.catalog import Catalog
from memfs.recall.commits import commits_named
from memfs.recall.muting import muted
from memfs.recall.naming import Bar, Match, Subject
from memfs.recall.related import Related
from memfs.recall.request import Request
from memfs.recall.results import Hit, Thing
from memfs.recall.retelling import hits_of_statement, hits_of_threads
from memfs.recall.vectors import best
from memfs.records import Doc
from memfs.records.facts import PAGE_WEIGHT
from memfs.records.pages import ATTACHED

if TYPE_CHECKING:
    from memfs.store import Store

STATEMENTS = 12  # facts that are read for one prompt, and as many passages
# A long prompt names a thing by many rare words, and a short one by most of its own.
AT_LENGTH = Bar(13.0, 0.12, 2)
AT_WORK = Bar(13.0, 0.25, 2)  # work on one project shares its names and logs with much other work
BY_SYMBOL = Bar(3.0, 0.04, 1, symbols=1)
BRIEFLY = Bar(7.0, 0.85, 2)
STATED = Bar(6.0, 0.6, 2)
ASKED = Bar(4.5, 0.55, 3)
ASKED_AT_WORK = Bar(4.5, 0.8, 3)  # there, most questions are about the work in hand
ASKED_BY_A_WORD = Bar(2.5, 0.99, 1)
FEW_TERMS = 6
LOG_LINES = 3
QUESTION = re.compile(r"\W*(?:wh(?:at|y|ich|ere|en|o)|how)\b.{0,200}\s*|.{0,60}？\s*", re.I)


def _names_statement(prompt: str, text: str, match: Match) -> bool:
    """For a text that says one thing. A question may name a brief one by a single word."""
    asked = [ASKED, *[ASKED_BY_A_WORD] * (len(terms(text)) <= FEW_TERMS)] if _asks(prompt) else []
    return match.clears(AT_WORK, STATED, *asked)


class Volunteer:
    """For one prompt, inside one read transaction."""

    def __init__(self, store: "Store", catalog: Catalog, request: Request) -> None:
        self._catalog, self._prompt, self._project = catalog, request.query, request.prefer_project
        self._search, self._beliefs = Search(store.index.db), Beliefs(store, request)
        self._store, self._request = store, request
        self._allowed = scope.allowed(self._search, catalog, request)
        self._in_view = frozenset(request.exclude)
        if project := request.prefer_project:
            named = [label(word) for word in re.findall(r"\w(?:[\w.-]*\w)?", request.query.casefold())]
            self._allowed &= ~scope.elsewhere(catalog, project) | np.isin(catalog["project"], named)

    def things(self) -> list[Thing]:
        subject = Subject(self._prompt, self._catalog)
        threads = [] if is_errand(self._prompt) else list(self._threads(subject))
        told = {id for thing in threads for id in thing.ids}
        # An amendment may lead to its decision where the decision does not lead to it.
        threads = [thing for thing in threads if not any(set(thing.ids) < set(other.ids) for other in threads)]
        if not is_errand(self._prompt):
            threads += self._commits()
            told |= {id for thing in threads for id in thing.ids}
        statements = [thing for thing in self._statements(subject) if not self._is_scrap(thing, told)]
        return self._unmuted(threads, statements)

    def _unmuted(self, threads: list[Thing], statements: list[Thing]) -> list[Thing]:
        """A muted message silences its whole matter, and the facts drawn from that which nobody has vouched for."""
        ids = set(muted(self._store.index))
        ids |= {id for thing in threads if not ids.isdisjoint(thing.ids) for id in thing.ids}
        return [thing for thing in (*threads, *statements) if ids.isdisjoint(thing.ids) or self._is_vouched_for(thing)]

    def _is_vouched_for(self, thing: Thing) -> bool:
        return sum(fact.is_claimed for fact in self._beliefs.get(hit.id for hit in thing.hits)) == len(thing.hits)

    def _commits(self) -> Iterator[Thing]:
        for thing in commits_named(self._store, self._request, self._catalog, self._allowed, self._beliefs):
            yield replace(thing, hits=tuple(map(self._placed, thing.hits)))

    def _placed(self, hit: Hit) -> Hit:
        foreign = hit.project and self._project and hit.project.casefold() != self._project.casefold()
        return replace(hit, via="another project") if foreign else hit

    def _is_scrap(self, thing: Thing, told: set[str]) -> bool:
        """Whether it was drawn from words that are in view, or by the rules from a thread that is told whole."""
        found = self._beliefs.get(hit.id for hit in thing.hits)
        facts = [fact for fact in found if fact.sources and not fact.is_claimed]  # a shared page's have no sources
        return any(
            self._in_view.issuperset(fact.sources) or (fact.is_rule_made and fact.project and told & set(fact.sources))
            for fact in facts
        )

    def _statements(self, subject: Subject) -> Iterator[Thing]:
        scores, sort = subject.rough(), self._catalog["sort"]
        for sorts in ((Sort.FACT,), (Sort.NOTE, Sort.PAGE, Sort.SKILL)):
            parts = best(scores, self._allowed & (scores > 0) & np.isin(sort, sorts), STATEMENTS)
            for number, part in sorted(self._search.parts(parts.tolist()).items()):
                found = subject.match(number, [part.doc.title, part.doc.text])
                named = _names_statement(self._prompt, part.doc.text, found) and self._stands_alone(part.doc)
                if named and (hits := hits_of_statement(part.doc, self._beliefs)):
                    hits = [self._placed(hit) for hit in hits]
                    yield Thing(tuple(hits), found.strength, tuple(id for hit in hits for id in (hit.id, *hit.sources)))

    def _stands_alone(self, doc: Doc) -> bool:
        """A canvas quotes tool output. At work, what the rules keep off the pages is a scrap of some conversation."""
        if doc.kind in (ATTACHED, "wiki"):  # work shares its words with its documents all the time
            return False
        if doc.layer != "fact":
            return not self._search.is_canvas(doc.session)
        return not any(
            fact.is_rule_made and fact.project and (fact.weight < PAGE_WEIGHT or fact.kind == "command")
            for fact in self._beliefs.get([doc.id])
        )

    def _threads(self, subject: Subject) -> Iterator[Thing]:
        related = Related(self._search, self._catalog, self._allowed)
        for found in related.named_by(subject):
            long, asked = (AT_WORK, ASKED_AT_WORK) if found.thread.at_work else (AT_LENGTH, ASKED)
            named = found.match.clears(long, BRIEFLY, BY_SYMBOL, *[asked] * _asks(self._prompt))
            if named and found.thread.is_settled and not _fail_differently(self._prompt, found.thread.opening.text):
                threads = related.with_amendments(found.thread)
                if hits := hits_of_threads(threads, self._beliefs):
                    hits = [self._placed(hit) for hit in hits]
                    yield Thing(tuple(hits), found.match.strength, tuple(id for each in threads for id in each.ids))


def _asks(prompt: str) -> bool:
    return bool(QUESTION.fullmatch(prompt))


def _fail_differently(*logs: str) -> bool:
    """Two logs of one program share most of their words. Only their failing lines say whether the trouble is one."""
    pasted = [log[:READ].splitlines() for log in logs]
    if min(map(len, pasted)) < LOG_LINES:
        return False
    from memfs.tasks.skim import is_trouble  # slow to import, for a hook

    first, second = (set(terms(" ".join(filter(is_trouble, lines)))) for lines in pasted)
    return 2 * len(first & second) < min(len(first), len(second))
