"""What stands between any distiller and the ledger: only a person's own words speak for them, and as they wish."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memfs.distill.authorship import Authorship
from memfs.distill.wishes import Wish, meant_by, wishes
from memfs.english.normal import normal_words
from memfs.facts.acts import members
from memfs.index.tables import Index
from memfs.records import Claim, Event, Fact, Record, Span, Window
from memfs.records.facts import ORDERS, PAGE_WEIGHT
from memfs.records.ledger import MASK
from memfs.text.ids import make_id
from memfs.text.private import MARK
from memfs.text.tags import is_tool_output

PASTED = "it may be someone else's words, which were pasted"
ASIDE = 20  # characters beside a bare "forget that", with which it still means the message before


class Screen:
    def __init__(self, window: Window) -> None:
        self._fresh = window.fresh
        self._turns = {e.id: e for e in window.events if e.kind == "message" and e.role == "user"}
        self._outputs = {id for id, event in self._turns.items() if is_tool_output(event.text)}
        self._documents = {event.id for event in window.events if event.kind == "note"}
        people = not any(event.role == "assistant" for event in window.events)
        self._authors = {id: Authorship(e.text, people and bool(e.name)) for id, e in self._turns.items()}
        self.wishes = {
            id: found for id, e in self._turns.items() if id not in self._outputs and (found := [*wishes(e.text)])
        }
        lasting = (self._turns[id].position for id, found in self.wishes.items() if any(each.lasts for each in found))
        self._closed_from = min(lasting, default=None)

    def claims(self, claims: Sequence[Claim]) -> Iterator[Claim]:
        for claim in claims:
            first = claim.spans[0]
            if MASK in claim.text or MARK in claim.text or first.source in self._outputs or self._is_withheld(claim):
                continue
            # At work, a pasted review or log is a source like any other, so long as it lays down no rule.
            speaks = not claim.project or claim.lasting or claim.kind in ORDERS
            author = self._authors.get(first.source)
            imported = first.source in self._documents and (claim.lasting or claim.kind in ORDERS)
            if not imported and not (author and speaks and author.doubt(first, order=claim.kind in ORDERS)):
                yield claim
            elif claim.weight >= PAGE_WEIGHT:
                yield replace(claim, waits=PASTED)

    def questions(self, index: Index) -> Iterator[Record]:
        """A request to forget puts facts in question. It removes none, since words alone may pick the wrong one."""
        before = dict(zip(list(self._turns)[1:], self._turns, strict=False))
        for id in (id for id in self.wishes if id in self._fresh):
            for wish in self.wishes[id]:
                if not self._authors[id].doubt(Span(id, wish.start, wish.end, ""), order=False):
                    facts = _meant(index, wish, self._turns[id], before.get(id))
                    for target in members(*facts):
                        yield Record(id=make_id("l", id, target), type="question", target=target, body={"event": id})

    def _is_withheld(self, claim: Claim) -> bool:
        cited = [(span, event) for span in claim.spans if (event := self._turns.get(span.source))]
        if self._closed_from is not None and any(event.position >= self._closed_from for _, event in cited):
            return True
        return any(
            wish.whole
            or (wish.start < span.end and span.start < wish.end)
            or wish.about & set(normal_words(span.quote))
            for span, event in cited
            for wish in self.wishes.get(event.id, ())
        )


def _meant(index: Index, wish: Wish, event: Event, before: str | None) -> list[Fact]:
    if not wish.about:
        alone = before and len(event.text) - (wish.end - wish.start) < ASIDE
        return [fact for fact in index.facts.citing([before or ""]) if alone and fact.status == "current"]
    earlier = (fact for fact in index.facts.having(["current"]) if fact.said_at <= event.time)
    own = (fact for fact in earlier if fact.project in (None, event.project) and fact.speaker in (None, event.speaker))
    return meant_by(wish, [fact for fact in own if event.id not in fact.sources])
