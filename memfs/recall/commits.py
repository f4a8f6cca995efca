"""The commits that a prompt names. One that gives its reason holds a whole decision, as a settled thread does."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from memfs.index.cards import Sort
from memfs.index.search import Search
from memfs.index.tables import Index
from memfs.recall.beliefs import Beliefs
from memfs.recall.catalog import Catalog
from memfs.recall.naming import Bar, Match, Subject
from memfs.recall.results import Thing
from memfs.recall.retelling import hits_of_commits
from memfs.recall.vectors import best
from memfs.records import Doc
from memfs.text.commits import holds_a_reason, without_trailers

READ = 16  # commits, for one prompt
AT_LENGTH = Bar(13.0, 0.16, 3)
BY_SYMBOL = Bar(5.0, 0.06, 2, symbols=1)
BRIEFLY = Bar(7.0, 0.7, 2)
STANDS_OUT = 1.4  # times the strength of the third best


def commits_named(
    prompt: str, index: Index, catalog: Catalog, allowed: np.ndarray, beliefs: Beliefs
) -> Iterator[Thing]:
    if not (among := allowed & (catalog["sort"] == Sort.COMMIT)).any():
        return
    subject = Subject(prompt, catalog, with_commits=True)
    scores = subject.rough()
    parts = Search(index.db).parts(best(scores, among & (scores > 0), READ).tolist())
    docs = {part.doc.id: (number, doc) for number, part in parts.items() if (doc := index.docs.get(part.doc.id))}
    found = sorted(((_match(subject, *each), each[1]) for each in docs.values()), key=lambda each: -each[0].strength)
    third = found[2][0].strength if found[2:] else 0.0
    for match, doc in found[:2]:
        named = match.clears(BY_SYMBOL) or (match.clears(AT_LENGTH, BRIEFLY) and match.strength >= STANDS_OUT * third)
        if named and holds_a_reason(doc.text) and (hits := hits_of_commits([doc], beliefs)):
            yield Thing(tuple(hits), match.strength, tuple(hit.id for hit in hits))


def _match(subject: Subject, part: int, doc: Doc) -> Match:
    said = [without_trailers(doc.text), doc.title.partition(" of ")[2]]
    return replace(subject.match(part, said), symbols=subject.symbols_in(said[:1]))
