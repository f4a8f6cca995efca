"""The commits that a prompt names. One that gives its reason holds a whole decision, as a settled thread does."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from memfs.index.cards import Sort
from memfs.index.search import Search
from memfs.recall.beliefs import Beliefs
from memfs.recall.catalog import Catalog
from memfs.recall.naming import Bar, Match, Subject
from memfs.recall.request import Request
from memfs.recall.results import Thing
from memfs.recall.retelling import hits_of_commit
from memfs.recall.vectors import best
from memfs.records import Doc
from memfs.text.commits import holds_a_reason, without_trailers

if TYPE_CHECKING:
    from memfs.store import Store

READ = 16  # commits, for one prompt, and as many of the files that it names
# People write commits in other words than prompts, so everyday words are rare among them, and a long one shares
# several with any prompt. What it is about stands in its first line and its paths.
AT_LENGTH, IN_HEAD = Bar(12.0, 0.16, 3), Bar(6.0, 0.0, 2)
ALONE = (Bar(30.0, 0.25, 6), Bar(10.0, 0.7, 3))
BY_SYMBOL = Bar(5.0, 0.06, 2, symbols=1)
OF_ITS_FILE = Bar(7.0, 0.1, 2)  # for a commit to a file that the prompt names, itself or by a symbol in it
STANDS_OUT = 1.3  # times the strength of the third best


class Found(NamedTuple):
    doc: Doc
    whole: Match
    head: Match  # with its first line and its paths
    message: Match

    def is_named(self, near: bool) -> bool:
        by_words = self.whole.clears(*ALONE) or (self.whole.clears(AT_LENGTH) and self.head.clears(IN_HEAD))
        return by_words or (near and self.message.clears(OF_ITS_FILE))


def commits_named(
    store: "Store", request: Request, catalog: Catalog, allowed: np.ndarray, beliefs: Beliefs
) -> Iterator[Thing]:
    if not (among := allowed & (catalog["sort"] == Sort.COMMIT)).any():
        return
    search, subject = Search(store.index.db), Subject(request.query, catalog, with_commits=True)
    scores, near = subject.rough(), np.zeros(len(catalog), bool)
    near[[part for _, part, _ in search.parts_of(_of_files_named(store, request))]] = True
    for parts in (among, among & near):
        read = search.parts(best(scores, parts & (scores > 0), READ).tolist())
        docs = ((number, store.index.docs.get(part.doc.id)) for number, part in read.items())
        found = {doc.id: _found(subject, number, doc) for number, doc in docs if doc and holds_a_reason(doc.text)}
        ranked = sorted(found.values(), key=lambda each: (-each.whole.strength, each.doc.id))
        least = STANDS_OUT * ranked[2].whole.strength if ranked[2:] else 0.0
        for each in ranked[:2]:
            named = each.message.clears(BY_SYMBOL) or (
                each.whole.strength >= least and each.is_named(parts is not among)
            )
            if named and (hits := hits_of_commit(each.doc, beliefs)):
                yield Thing(tuple(hits), each.whole.strength, (each.doc.id,))


def _found(subject: Subject, part: int, doc: Doc) -> Found:
    message, paths = without_trailers(doc.text), doc.title.partition(" of ")[2].rpartition(", by ")[0]
    return Found(
        doc, subject.match(part, [message, paths]), subject.match(part, [message.partition("\n")[0], paths]),
        replace(subject.match(part, [message]), symbols=subject.symbols_in([message])),
    )  # fmt: skip


def _of_files_named(store: "Store", request: Request) -> list[str]:
    from memfs.projects.places import commits_of_named

    return commits_of_named(store, request.prefer_project, request.query) if request.prefer_project else []
