"""Facts for the memories that another assistant kept: each in its own words, citing the event that holds them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from memfs.distill.authorship import reads_as_an_order
from memfs.distill.statements import describe
from memfs.editing.editor import stated
from memfs.facts.acts import statement_id
from memfs.markdown.escape import printable
from memfs.records import Claim, Event, Record
from memfs.records.facts import LONGEST_FACT
from memfs.records.ledger import MASK
from memfs.store import Store
from memfs.text.ids import make_id
from memfs.text.private import MARK
from memfs.text.tokens import one_line

LABELLED = re.compile(r"([^:`]{1,60}): (?!.*\b(?:user|I|my)\b)(.+)", re.I)


def record_memories(store: Store, events: Iterable[Event], about: str | None) -> int:
    """Record a fact for each statement that has none, and return how many. `about` is None for the vault's owner."""
    statements = {statement_id(event.id): event for event in events if event.kind == "statement"}
    with store.writing():
        known = store.index.records.known(make_id("l", "fact", id) for id in statements)
        waiting = [event for id, event in statements.items() if make_id("l", "fact", id) not in known]
        return len(store.append(_records(waiting, store.vault.settings.owner, about)))


def _records(statements: Iterable[Event], owner: str | None, about: str | None) -> Iterator[Record]:
    for event in statements:
        text = one_line(printable(one_line(event.text)))
        if 0 < len(text) <= LONGEST_FACT and MASK not in text and text != MARK:
            # The other assistant may have read an order anywhere, so the persona takes one only once it is confirmed.
            claim, order = _claim(text, owner, about, event.project), reads_as_an_order(text)
            yield stated(replace(claim, text=text, uncertain=order, lasting=claim.lasting or order), event)


def _claim(text: str, owner: str | None, about: str | None, project: str | None) -> Claim:
    """A memory without a subject is about the person, unless it has a label, as in "Mira: Lives in Oslo"."""
    if (labelled := LABELLED.match(text)) and describe(labelled[2]).kind in ("profile", "preference"):
        claim = describe(text, origin="agent", project=project, speaker=labelled[1], topic=project or "Notes")
        return replace(claim, speaker=None, lasting=False)
    other = None if (about or "").casefold() == (owner or "").casefold() else about
    return describe(text, owner, origin="agent", project=project, speaker=other, topic=other)
